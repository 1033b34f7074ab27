//! The pattern of a step: what it cites and what it gives, over the letters A to D.

use std::fmt;
use std::str::FromStr;

use crate::formula::{Formula, atoms};
use crate::syntax::{Token, Tokens};
use crate::{Error, fail};

pub(crate) const LETTERS: [&str; 4] = ["A", "B", "C", "D"];
const MAX_LINES: usize = 3;
const MAX_SUBPROOFS: usize = 2;
pub(crate) const MAX_PATTERNS: usize = 1 + MAX_LINES + 2 * MAX_SUBPROOFS;

/// What each letter stands for.
pub(crate) type Binding<'a> = [Option<&'a Formula>; LETTERS.len()];

pub(crate) fn letter_index(name: &str) -> usize {
    usize::from(name.as_bytes()[0] - b'A')
}

/// Extends `binding` so that `pattern` becomes `formula`.
pub(crate) fn bind<'a>(
    pattern: &Formula,
    formula: &'a Formula,
    mut binding: Binding<'a>,
) -> Option<Binding<'a>> {
    match (pattern, formula) {
        (Formula::False, Formula::False) => Some(binding),
        (Formula::Atom(name), _) => {
            (*binding[letter_index(name)].get_or_insert(formula) == formula).then_some(binding)
        }
        (Formula::Not(pattern), Formula::Not(inner)) => bind(pattern, inner, binding),
        (Formula::Binary(wanted, first, second), Formula::Binary(found, left, right))
            if wanted == found =>
        {
            bind(second, right, bind(first, left, binding)?)
        }
        _ => None,
    }
}

/// Every way to make all of `patterns` members of `formulas`, with the places of those members.
pub(crate) fn instances<'a, 'p>(
    patterns: impl IntoIterator<Item = &'p Formula>,
    formulas: &'a [Formula],
) -> Vec<(Binding<'a>, Vec<usize>)> {
    let mut found = vec![(Binding::default(), Vec::new())];
    for pattern in patterns {
        let mut longer = Vec::new();
        for (binding, places) in &found {
            for (place, formula) in formulas.iter().enumerate() {
                if let Some(binding) = bind(pattern, formula, *binding) {
                    longer.push((binding, [places, &[place][..]].concat()));
                }
            }
        }
        found = longer;
    }
    found
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    lines: Vec<Formula>,
    subproofs: Vec<(Formula, Formula)>,
    conclusion: Formula,
    is_valid: bool,
}

impl Form {
    pub fn lines(&self) -> &[Formula] {
        &self.lines
    }

    /// Each is an assumption and a last line.
    pub fn subproofs(&self) -> &[(Formula, Formula)] {
        &self.subproofs
    }

    pub fn conclusion(&self) -> &Formula {
        &self.conclusion
    }

    /// Whether classical logic allows the step.
    pub fn is_valid(&self) -> bool {
        self.is_valid
    }

    /// The conclusion, the lines, and both ends of each subproof.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Formula> {
        let ends = self.subproofs.iter().flat_map(|(from, to)| [from, to]);
        [&self.conclusion]
            .into_iter()
            .chain(&self.lines)
            .chain(ends)
    }

    /// Whether the step leads from truths to a truth, whatever the letters of no value stand for.
    pub(crate) fn keeps_truth(&self, values: [Option<bool>; LETTERS.len()]) -> bool {
        (0..1 << LETTERS.len()).all(|row: u32| {
            let is_true = |name: &str| {
                let letter = letter_index(name);
                values[letter].unwrap_or(row >> letter & 1 == 1)
            };
            let holds = |formula: &Formula| formula.holds(&is_true);
            holds(&self.conclusion)
                || !self.lines.iter().all(holds)
                || (self.subproofs.iter()).any(|(from, to)| holds(from) && !holds(to))
        })
    }

    pub(crate) fn has_letter(&self, letter: usize) -> bool {
        atoms(self.patterns()).contains(&LETTERS[letter])
    }

    /// What stands before `|-`.
    pub(crate) fn citations(&self) -> String {
        let lines = self.lines.iter().map(Formula::to_string);
        let subproofs = (self.subproofs.iter()).map(|(from, to)| format!("[{from} ... {to}]"));
        lines.chain(subproofs).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Form {
    type Err = Error;

    /// As in `A | B, [A ... C], [B ... C] |- C`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let Some((cited, conclusion)) = text.split_once("|-") else {
            return fail(format!("the step `{text}` has no `|-`"));
        };
        let (mut lines, mut subproofs) = (Vec::new(), Vec::new());
        for item in cited.split(',').filter(|item| !item.trim().is_empty()) {
            let mut tokens = Tokens::new(item)?;
            if item.contains("...") && tokens.take_if(Token::Open) {
                let assumption = tokens.formula()?;
                tokens.skip(&[Token::Dash]);
                subproofs.push((assumption, tokens.formula()?));
            } else {
                lines.push(item.parse()?);
            }
        }
        let mut form = Self {
            lines,
            subproofs,
            conclusion: conclusion.parse()?,
            is_valid: false,
        };
        let has_only_letters = atoms(form.patterns()).iter().all(|it| LETTERS.contains(it));
        if !has_only_letters || form.lines.len() > MAX_LINES || form.subproofs.len() > MAX_SUBPROOFS
        {
            return fail(format!(
                "the step `{text}` may use only the letters A to D, {MAX_LINES} lines and \
                 {MAX_SUBPROOFS} subproofs"
            ));
        }
        form.is_valid = form.keeps_truth([None; LETTERS.len()]);
        Ok(form)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(format!("{} |- {}", self.citations(), self.conclusion).trim_start())
    }
}
