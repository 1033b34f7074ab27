//! Reads one line of text as tokens, and tokens as a formula.

use std::str::FromStr;

use worldboard_wrapping::is_blank;

use crate::formula::{Connective, Formula};
use crate::{Error, fail};

/// Of atoms and connectives, and also of open brackets. It bounds every recursion on a formula.
pub(crate) const MAX_FORMULA_SIZE: usize = 64;
const MAX_WORD_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    Number(usize),
    Binary(Connective),
    Not,
    False,
    Open,
    Close,
    Dash,
    /// Punctuation that only separates.
    Pause,
}

/// A spelling stands before any that it starts with.
const SPELLINGS: &[(&[&str], Token)] = &[
    (&["_|_", "⊥"], Token::False),
    (
        &["<->", "<=>", "↔", "⇔", "⟷", "≡"],
        Token::Binary(Connective::Iff),
    ),
    (
        &["->", "=>", "→", "⇒", "⟶", "⊃"],
        Token::Binary(Connective::Implies),
    ),
    (
        &["&&", "&", "/\\", "^", "∧"],
        Token::Binary(Connective::And),
    ),
    (&["||", "|", "\\/", "∨", "│"], Token::Binary(Connective::Or)),
    (&["~", "!", "¬", "∼"], Token::Not),
    (&["(", "["], Token::Open),
    (&[")", "]"], Token::Close),
    (&["...", "..", "-", "–", "—", "−"], Token::Dash),
    (&[",", ".", ":", ";"], Token::Pause),
];

fn first_token(text: &str) -> Result<(Token<'_>, usize), Error> {
    let run = |is_part: fn(char) -> bool| &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())];
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        let digits = run(|c| c.is_ascii_digit());
        return match digits.parse::<u16>() {
            Ok(number) => Ok((Token::Number(number.into()), digits.len())),
            Err(_) => fail("a number is too large to be a line's"),
        };
    }
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return match run(|c| c.is_ascii_alphanumeric() || c == '_') {
            word if word.len() > MAX_WORD_BYTES => {
                fail(format!("a name has at most {MAX_WORD_BYTES} letters"))
            }
            // The report's questions have such ids, and the digit would pass for a citation.
            word if matches!(text.as_bytes()[word.len()..], [b'.', b'0'..=b'9', ..]) => {
                fail(format!(
                    "a rule's name takes no number. Write `{word}`, a space, and the lines cited"
                ))
            }
            word if word.eq_ignore_ascii_case("false") => Ok((Token::False, word.len())),
            word => Ok((Token::Word(word), word.len())),
        };
    }
    for (spellings, token) in SPELLINGS {
        if let Some(spelling) = spellings.iter().find(|it| text.starts_with(**it)) {
            return Ok((*token, spelling.len()));
        }
    }
    let letter = text.chars().next().unwrap_or_default();
    fail(format!("{letter:?} is no part of a proof"))
}

/// The tokens of a line that are still to be read.
pub(crate) struct Tokens<'a> {
    reversed: Vec<Token<'a>>,
    size: usize,
    open_brackets: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(line: &'a str) -> Result<Self, Error> {
        let mut reversed = Vec::new();
        let mut rest = line.trim_start_matches(is_blank);
        while !rest.is_empty() {
            let (token, length) = first_token(rest)?;
            reversed.push(token);
            rest = rest[length..].trim_start_matches(is_blank);
        }
        reversed.reverse();
        Ok(Self {
            reversed,
            size: 0,
            open_brackets: 0,
        })
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.reversed.pop()
    }

    pub fn take_if(&mut self, token: Token) -> bool {
        self.reversed.pop_if(|next| *next == token).is_some()
    }

    pub fn skip(&mut self, tokens: &[Token]) {
        while tokens.iter().any(|token| self.take_if(*token)) {}
    }

    pub fn is_empty(&self) -> bool {
        self.reversed.is_empty()
    }

    /// Reads as far as a formula goes.
    pub fn formula(&mut self) -> Result<Formula, Error> {
        self.size = 0;
        self.joined_by(Connective::Iff)
    }

    fn count_symbol(&mut self) -> Result<(), Error> {
        self.size += 1;
        if self.size > MAX_FORMULA_SIZE {
            return fail(format!(
                "a formula has at most {MAX_FORMULA_SIZE} atoms and connectives"
            ));
        }
        Ok(())
    }

    /// Reads a formula whose connectives bind at least as tightly as `loosest`.
    fn joined_by(&mut self, loosest: Connective) -> Result<Formula, Error> {
        let mut left = self.operand()?;
        loop {
            let connective = match self.reversed.last() {
                Some(Token::Binary(connective)) if *connective <= loosest => *connective,
                Some(Token::Word("v")) if Connective::Or <= loosest => Connective::Or,
                _ => return Ok(left),
            };
            self.take();
            self.count_symbol()?;
            let right = match connective {
                Connective::And => self.operand()?,
                Connective::Or => self.joined_by(Connective::And)?,
                arrow => self.joined_by(arrow)?,
            };
            left = Formula::binary(connective, left, right);
        }
    }

    fn operand(&mut self) -> Result<Formula, Error> {
        if self.take_if(Token::Open) {
            self.open_brackets += 1;
            if self.open_brackets > MAX_FORMULA_SIZE {
                return fail(format!("brackets nest at most {MAX_FORMULA_SIZE} deep"));
            }
            let inner = self.joined_by(Connective::Iff)?;
            self.open_brackets -= 1;
            if !self.take_if(Token::Close) {
                return fail("a bracket is not closed");
            }
            return Ok(inner);
        }
        self.count_symbol()?;
        match self.take() {
            Some(Token::Word(name)) => Ok(Formula::atom(name)),
            Some(Token::False) => Ok(Formula::False),
            Some(Token::Not) => Ok(self.operand()?.negated()),
            _ => fail("a formula is missing or unfinished"),
        }
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut tokens = Tokens::new(text)?;
        let formula = tokens.formula()?;
        if !tokens.is_empty() {
            return fail("text follows the formula");
        }
        Ok(formula)
    }
}
