//! The steps that a world accepts.

use std::fmt;
use std::str::FromStr;

use crate::form::{Binding, Form, LETTERS, bind};
use crate::formula::{Formula, Shape};
use crate::{Error, fail};

/// When a step is accepted. A letter is its index, from 0 for A.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Never,
    OutsideSubproofs,
    InsideSubproofs,
    Atom(usize),
    NoAtom(usize),
    NoNegation(usize),
    NoBinary(usize),
}

impl Condition {
    pub(crate) const ON_PLACE: [Self; 2] = [Self::OutsideSubproofs, Self::InsideSubproofs];

    pub(crate) fn on_letter(letter: usize) -> [Self; 4] {
        [Self::Atom, Self::NoAtom, Self::NoNegation, Self::NoBinary].map(|make| make(letter))
    }

    pub(crate) fn allows_depth(self, depth: usize) -> bool {
        match self {
            Self::Never => false,
            Self::OutsideSubproofs => depth == 0,
            Self::InsideSubproofs => depth > 0,
            _ => true,
        }
    }

    pub(crate) fn allows_shapes(self, shape_of: impl Fn(usize) -> Option<Shape>) -> bool {
        match self {
            Self::Atom(letter) => shape_of(letter) == Some(Shape::Atom),
            Self::NoAtom(letter) => shape_of(letter) != Some(Shape::Atom),
            Self::NoNegation(letter) => shape_of(letter) != Some(Shape::Negation),
            Self::NoBinary(letter) => shape_of(letter) != Some(Shape::Binary),
            _ => true,
        }
    }

    pub(crate) fn allows(self, binding: &Binding) -> bool {
        self.allows_shapes(|letter| binding[letter].map(Formula::shape))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Always => write!(out, "always"),
            Self::Never => write!(out, "never"),
            Self::OutsideSubproofs => write!(out, "only outside subproofs"),
            Self::InsideSubproofs => write!(out, "only inside a subproof"),
            Self::Atom(it) => write!(out, "only if {} is an atom", LETTERS[it]),
            Self::NoAtom(it) => write!(out, "unless {} is an atom", LETTERS[it]),
            Self::NoNegation(it) => write!(out, "unless {} is a negation", LETTERS[it]),
            Self::NoBinary(it) => write!(out, "unless {} is binary", LETTERS[it]),
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut all = [Self::Always, Self::Never]
            .into_iter()
            .chain(Self::ON_PLACE)
            .chain((0..LETTERS.len()).flat_map(Self::on_letter));
        match all.find(|it| it.to_string() == text) {
            Some(condition) => Ok(condition),
            None => fail(format!("`{text}` is no condition")),
        }
    }
}

/// A line of a proof, with the formulas that it cites.
pub(crate) struct Step<'a> {
    pub number: usize,
    pub rule: &'a str,
    pub lines: Vec<&'a Formula>,
    pub subproofs: Vec<(&'a Formula, &'a Formula)>,
    pub conclusion: &'a Formula,
    pub depth: usize,
}

/// One pattern that a rule accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The rule's name, and after a dot which of its patterns this is.
    pub id: String,
    pub form: Form,
    pub condition: Condition,
}

impl Clause {
    pub fn rule(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }

    /// `anchors` are the parts of the premises, and their negations. An invalid step may cite no
    /// other line: classical logic with any invalid step that applies freely proves everything.
    pub(crate) fn accepts(&self, step: &Step, anchors: &[Formula]) -> bool {
        let form = &self.form;
        let is_possible = self.rule().eq_ignore_ascii_case(step.rule)
            && self.condition.allows_depth(step.depth)
            && step.lines.len() == form.lines().len()
            && step.subproofs.len() == form.subproofs().len()
            && (form.is_valid() || step.lines.iter().all(|line| anchors.contains(line)));
        if !is_possible {
            return false;
        }
        let mut bindings = Vec::from_iter(bind(form.conclusion(), step.conclusion, [None; 4]));
        bindings = in_any_order(form.lines(), &step.lines, bindings, &|pattern, line, it| {
            bind(pattern, line, it)
        });
        bindings = in_any_order(
            form.subproofs(),
            &step.subproofs,
            bindings,
            &|pattern, (from, to), it| bind(&pattern.1, to, bind(&pattern.0, from, it)?),
        );
        bindings.iter().any(|it| self.condition.allows(it))
    }
}

/// Extends each binding in every way that pairs the patterns off with what is cited.
fn in_any_order<'a, P, C: Copy>(
    patterns: &[P],
    cited: &[C],
    bindings: Vec<Binding<'a>>,
    pair: &impl Fn(&P, C, Binding<'a>) -> Option<Binding<'a>>,
) -> Vec<Binding<'a>> {
    let Some((pattern, later)) = patterns.split_first() else {
        return bindings;
    };
    let starting_with = |index: usize| {
        let mut rest = cited.to_vec();
        let first = rest.remove(index);
        let paired = bindings.iter().filter_map(|it| pair(pattern, first, *it));
        in_any_order(later, &rest, paired.collect(), pair)
    };
    (0..cited.len()).flat_map(starting_with).collect()
}

/// As text, it has a line such as `AndE.1: A & B |- A; never` for each clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct System {
    pub clauses: Vec<Clause>,
}

impl fmt::Display for System {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (self.clauses.iter())
            .try_for_each(|it| writeln!(out, "{}: {}; {}", it.id, it.form, it.condition))
    }
}

impl FromStr for System {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let clause = |line: &str| {
            let parts = line.split_once(": ");
            let parts = parts.and_then(|(id, rest)| Some((id, rest.split_once("; ")?)));
            let Some((id, (form, condition))) = parts else {
                return fail(format!("`{line}` is not `RULE: STEP; CONDITION`"));
            };
            Ok(Clause {
                id: id.to_owned(),
                form: form.parse()?,
                condition: condition.parse()?,
            })
        };
        let clauses = text.lines().map(clause).collect::<Result<_, _>>()?;
        Ok(Self { clauses })
    }
}
