//! A task is a chain of steps from `data/steps.toml`, with drawn parameters.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::dice::Dice;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sort {
    Number,
    Numbers,
    Text,
    Words,
    Truth,
}

impl Sort {
    fn described(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Numbers => "a list of numbers",
            Self::Text => "a text",
            Self::Words => "a list of texts",
            Self::Truth => "TRUE or FALSE",
        }
    }

    fn domain(self) -> &'static str {
        match self {
            Self::Number => "a number from 1 to 999",
            Self::Numbers => "a list of 4 to 10 numbers from -9 to 30",
            Self::Text => "a text of 2 to 5 words, with one space between them",
            Self::Words => "a list of 2 to 5 words",
            Self::Truth => self.described(),
        }
    }

    pub fn draw(self, dice: &mut Dice) -> Value {
        let text = |text: &String| Value::of_text(text.as_bytes()).expect("a short text");
        let list = |items| Value::of_list(items).expect("a short list");
        match self {
            Self::Number => Value::Number(dice.between(1, 999)),
            Self::Numbers => {
                let length = dice.between(4, 10);
                list(
                    (0..length)
                        .map(|_| Value::Number(dice.between(-9, 30)))
                        .collect(),
                )
            }
            Self::Text => text(&words(dice).join(" ")),
            Self::Words => list(words(dice).iter().map(text).collect()),
            Self::Truth => Value::Truth(dice.below(2) == 0),
        }
    }
}

fn words(dice: &mut Dice) -> Vec<String> {
    let count = dice.between(2, 5);
    let word = |_| {
        let letters = dice.word(2, 7).into_bytes().into_iter();
        let cased = letters.map(|it| match dice.below(5) {
            0 => it.to_ascii_uppercase(),
            _ => it,
        });
        cased.map(char::from).collect()
    };
    (0..count).map(word).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Family {
    pub id: String,
    pub takes: Vec<Sort>,
    pub gives: Sort,
    #[serde(default)]
    first: bool,
    says: String,
    j: Option<[i64; 2]>,
    k: Option<[i64; 2]>,
    code: String,
}

pub(crate) fn families() -> &'static [Family] {
    #[derive(Deserialize)]
    struct File {
        step: Vec<Family>,
    }
    static FILE: LazyLock<File> =
        LazyLock::new(|| toml::from_str(include_str!("../data/steps.toml")).expect("valid steps"));
    &FILE.step
}

#[derive(Clone)]
pub(crate) struct Step {
    pub family: &'static Family,
    says: String,
    code: String,
}

impl Step {
    pub fn draw(family: &'static Family, dice: &mut Dice) -> Self {
        let mut number = |range: Option<[i64; 2]>| {
            range.map_or_else(String::new, |[least, most]| {
                dice.between(least, most).to_string()
            })
        };
        let (j, k) = (number(family.j), number(family.k));
        let (letter, word) = (dice.word(1, 1), dice.word(3, 5));
        let fill = |text: &str| {
            let text = text.replace("{j}", &j).replace("{k}", &k);
            text.replace("{letter}", &letter).replace("{word}", &word)
        };
        let (says, code) = (fill(&family.says), fill(&family.code));
        Self { family, says, code }
    }
}

/// One or more steps, each of which takes what the one before gives.
#[derive(Clone)]
pub(crate) struct Chain(pub Vec<Step>);

impl Chain {
    /// Shorter than `length` where no step can follow.
    pub fn draw(length: usize, dice: &mut Dice) -> Self {
        let mut steps = vec![Step::draw(dice.pick(families()), dice)];
        while steps.len() < length {
            let given = [steps[steps.len() - 1].family.gives];
            let is_used = |it: &Family| steps.iter().any(|step| step.family.id == it.id);
            let fitting: Vec<_> = (families().iter())
                .filter(|it| !it.first && it.takes == given && !is_used(it))
                .collect();
            if fitting.is_empty() {
                break;
            }
            steps.push(Step::draw(fitting[dice.below(fitting.len())], dice));
        }
        Self(steps)
    }

    pub fn takes(&self) -> &'static [Sort] {
        &self.0[0].family.takes
    }

    pub fn gives(&self) -> Sort {
        self.0[self.0.len() - 1].family.gives
    }

    pub fn statement(&self) -> String {
        let inputs = match self.takes() {
            [only] => format!("v is {}", only.domain()),
            both => format!("Each of v and w is {}", both[0].domain()),
        };
        let mut statement = format!(
            "Write a function solve({}) that returns {}. {inputs}. \
             Start from the input, and give each step the result of the one before:\n",
            parameters(self.takes()),
            self.gives().described(),
        );
        for (step, number) in self.0.iter().zip(1..) {
            statement += &format!("{number}. {}\n", step.says);
        }
        statement + "No input asks a step for an item that does not exist."
    }

    /// A solution that trusts the manual.
    pub fn source(&self) -> String {
        let define = |name: &str, step: &Step| {
            let (parameters, code) = (parameters(&step.family.takes), &step.code);
            format!(
                "DEF {name}({parameters})\n{}\nEND\n",
                code.replace("{self}", name)
            )
        };
        if let [only] = &self.0[..] {
            return define("solve", only);
        }
        let inputs = parameters(self.takes());
        let (mut source, mut result) = (String::new(), inputs.to_owned());
        for (step, number) in self.0.iter().zip(1..) {
            source += &define(&format!("step{number}"), step);
            result = format!("step{number}({result})");
        }
        source + &format!("DEF solve({inputs})\nRETURN {result}\nEND\n")
    }
}

fn parameters(takes: &[Sort]) -> &'static str {
    if takes.len() == 1 { "v" } else { "v, w" }
}
