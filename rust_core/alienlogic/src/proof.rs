//! A proof as it is written. Reading one knows no rule, so its errors give none away.

use std::fmt;
use std::str::FromStr;

use worldboard_wrapping::{self as wrapping, is_blank};

use crate::formula::{Connective, Formula};
use crate::syntax::{Token, Tokens};
use crate::{Error, fail, scope};

pub(crate) const MAX_PROOF_BYTES: usize = 32_768;
pub(crate) const MAX_PROOF_LINES: usize = 200;
const MAX_CITATIONS: usize = 5;
pub(crate) const REITERATION: &str = "Reit";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Premise,
    Assumption,
    /// Lines are counted from 1. A subproof is its first line and its last.
    Rule {
        name: String,
        lines: Vec<usize>,
        subproofs: Vec<(usize, usize)>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub formula: Formula,
    pub reason: Reason,
}

/// Lines whose subproofs nest, are all discharged, and cite only what is in scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    lines: Vec<Line>,
    depths: Vec<usize>,
}

impl Proof {
    pub fn new(lines: Vec<Line>) -> Result<Self, Error> {
        if lines.is_empty() {
            return fail("the proof is empty. A line looks like `1. p & q  premise`");
        }
        let depths = scope::depths(&lines)?;
        Ok(Self { lines, depths })
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// For each line, the number of assumptions that are open on it.
    pub fn depths(&self) -> &[usize] {
        &self.depths
    }

    pub fn premises(&self) -> impl Iterator<Item = &Formula> {
        let premises = self.lines.iter().filter(|it| it.reason == Reason::Premise);
        premises.map(|line| &line.formula)
    }

    /// The number of lines that apply a rule, other than by repeating a line.
    pub fn steps(&self) -> usize {
        let is_step = |line: &&Line| match &line.reason {
            Reason::Rule { name, .. } => !name.eq_ignore_ascii_case(REITERATION),
            _ => false,
        };
        self.lines.iter().filter(is_step).count()
    }
}

fn read_line(text: &str, number: usize) -> Result<Line, Error> {
    // Some draw the margin of a subproof with bars.
    const BAR: Token = Token::Binary(Connective::Or);
    let mut tokens = Tokens::new(text)?;
    tokens.skip(&[BAR, Token::Open]);
    if !tokens.take_if(Token::Number(number)) {
        return fail(format!("it must start with its number, `{number}.`"));
    }
    tokens.skip(&[Token::Pause, Token::Close, BAR]);
    let formula = tokens.formula()?;
    tokens.skip(&[Token::Pause, Token::Open, Token::Dash, Token::Word("by")]);
    // `v` spells "or", so a line with a rule of that name could not be written out again.
    let Some(Token::Word(name)) = tokens.take().filter(|it| *it != Token::Word("v")) else {
        return fail("the formula must be followed by `premise`, `assume` or a rule's name");
    };
    let (mut lines, mut subproofs) = (Vec::new(), Vec::new());
    while let Some(token) = tokens.take() {
        match token {
            Token::Pause | Token::Open | Token::Close => {}
            Token::Number(first) if tokens.take_if(Token::Dash) => match tokens.take() {
                Some(Token::Number(last)) => subproofs.push((first, last)),
                _ => return fail("cite a subproof by its first line and its last, as in `2-5`"),
            },
            Token::Number(line) => lines.push(line),
            _ => return fail(format!("only line numbers may follow `{name}`")),
        }
    }
    let reason = match (&*name.to_ascii_lowercase(), lines.len() + subproofs.len()) {
        ("premise", 0) => Reason::Premise,
        ("assume" | "assumption", 0) => Reason::Assumption,
        ("premise" | "assume" | "assumption", _) => return fail(format!("`{name}` cites nothing")),
        (_, 0..=MAX_CITATIONS) => Reason::Rule {
            name: name.to_owned(),
            lines,
            subproofs,
        },
        _ => return fail(format!("a line has at most {MAX_CITATIONS} citations")),
    };
    Ok(Line { formula, reason })
}

impl FromStr for Proof {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        if source.len() > MAX_PROOF_BYTES {
            return fail(format!("a proof has at most {MAX_PROOF_BYTES} bytes"));
        }
        let mut lines = Vec::new();
        for (text, _) in wrapping::lines(source) {
            let text = text.split('#').next().unwrap_or_default();
            let text = text.trim_matches(is_blank);
            if text.is_empty() {
                continue;
            }
            let number = lines.len() + 1;
            if number > MAX_PROOF_LINES {
                return fail(format!("a proof has at most {MAX_PROOF_LINES} lines"));
            }
            lines.push(read_line(text, number).map_err(|error| error.at(number))?);
        }
        Self::new(lines)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Premise => out.write_str("premise"),
            Self::Assumption => out.write_str("assume"),
            Self::Rule {
                name,
                lines,
                subproofs,
            } => {
                let ranges = subproofs.iter().map(|(from, to)| format!("{from}-{to}"));
                let cited: Vec<_> = lines.iter().map(usize::to_string).chain(ranges).collect();
                out.write_str(format!("{name} {}", cited.join(", ")).trim_end())
            }
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, (line, depth)) in self.lines.iter().zip(&self.depths).enumerate() {
            let margin = "  ".repeat(*depth);
            let start = format!("{}. {margin}{}", index + 1, line.formula);
            writeln!(out, "{start:<22}  {}", line.reason)?;
        }
        Ok(())
    }
}
