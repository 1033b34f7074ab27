//! Every place where the manual can be wrong, from `data/rules.toml`.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::parser::parse_formula;
use crate::primitives::Primitive;
use crate::syntax::Expression;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Operator,
    Literal,
    Index,
    Missing,
    /// Holds only inside a function.
    Function,
    Control,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Operator,
        Self::Literal,
        Self::Index,
        Self::Missing,
        Self::Function,
        Self::Control,
    ];
}

/// The value of a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Number(i64),
    Choice(String),
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Choice(choice) => choice.fmt(out),
        }
    }
}

/// What a rule with formulas acts on. A statement's is its test or its sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    If,
    While,
    For,
    Primitive(Primitive),
}

impl Site {
    pub const COUNT: usize = 3 + Primitive::ALL.len();

    fn named(name: &str) -> Self {
        match name {
            "IF" => Self::If,
            "WHILE" => Self::While,
            "FOR" => Self::For,
            _ => Self::Primitive(Primitive::named(name).expect("a primitive's name")),
        }
    }

    pub fn index(self) -> usize {
        match self {
            Self::If => 0,
            Self::While => 1,
            Self::For => 2,
            Self::Primitive(primitive) => 3 + primitive as usize,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Change {
    pub site: Site,
    /// `None` if the primitive is missing.
    pub does: Option<Expression>,
    pub repair: Expression,
}

/// One way for the manual to be wrong in one place.
#[derive(Debug, Serialize)]
pub struct Variant {
    pub value: Setting,
    /// A probe that shows it, written as the manual says.
    #[serde(skip)]
    pub probe: String,
    /// `None` for a rule about how the text is read.
    #[serde(skip)]
    pub(crate) change: Option<Change>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub id: String,
    pub kind: Kind,
    /// Whether every draw holds it.
    pub always: bool,
    /// The rule in words, with `$` for its value.
    pub says: String,
    pub manual: Setting,
    pub variants: Vec<Variant>,
}

pub fn catalogue() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let file: File = toml::from_str(include_str!("../data/rules.toml")).expect("valid rules");
        file.rule.into_iter().map(Written::entry).collect()
    });
    &ENTRIES
}

#[derive(Deserialize)]
struct File {
    rule: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: String,
    kind: Kind,
    #[serde(default)]
    always: bool,
    on: Option<String>,
    says: String,
    manual: Setting,
    numbers: Option<[i64; 2]>,
    #[serde(default)]
    choices: Vec<Choice>,
    does: Option<String>,
    repair: Option<String>,
    #[serde(default)]
    setup: String,
    show: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    is: Setting,
    does: Option<String>,
    repair: Option<String>,
    show: Option<String>,
}

impl Written {
    fn entry(self) -> Entry {
        let numbers = self.numbers.iter().flat_map(|&[first, last]| first..=last);
        let numbers = numbers.map(|number| Choice {
            is: Setting::Number(number),
            does: self.does.clone(),
            repair: self.repair.clone(),
            show: None,
        });
        let variants = (numbers.chain(self.choices.iter().cloned()))
            .filter(|choice| choice.is != self.manual)
            .map(|choice| self.variant(choice))
            .collect();
        Entry {
            id: self.id,
            kind: self.kind,
            always: self.always,
            says: self.says,
            manual: self.manual,
            variants,
        }
    }

    fn variant(&self, choice: Choice) -> Variant {
        let value = choice.is.to_string();
        let formula = |text: String| parse_formula(&text.replace('$', &value)).expect("a formula");
        let change = choice.repair.map(|repair| Change {
            site: Site::named(self.on.as_ref().unwrap_or(&value)),
            does: choice.does.map(formula),
            repair: formula(repair),
        });
        let show = (choice.show.as_ref().or(self.show.as_ref())).expect("something to show");
        let setup = &self.setup;
        let probe = match self.kind {
            Kind::Function if setup.starts_with("DEF") => {
                format!("{setup} DEF f() RETURN {show} END EMIT(f())")
            }
            Kind::Function => format!("DEF f() {setup} RETURN {show} END EMIT(f())"),
            _ => format!("{setup} EMIT({show})"),
        };
        Variant {
            value: choice.is,
            probe,
            change,
        }
    }
}
