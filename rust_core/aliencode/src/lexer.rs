use std::fmt;

use worldboard_wrapping::{is_blank, lines};

use crate::error::SyntaxError;
use crate::value::is_printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A keyword or a primitive.
    Capitals(&'a str),
    Name(&'a str),
    Number {
        minus: bool,
        digits: i64,
    },
    Text(Vec<u8>),
    Mark(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capitals(word) | Self::Name(word) => write!(out, "`{word:.32}`"),
            Self::Number { .. } => out.write_str("a number"),
            Self::Text(_) => out.write_str("a text"),
            Self::Mark(mark) => write!(out, "`{mark}`"),
            Self::End => out.write_str("the end of the program"),
        }
    }
}

/// Each token with its line. The last is `End`.
pub(crate) fn tokens(source: &str) -> Result<Vec<(Token<'_>, usize)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut last = 1;
    for (mut rest, number) in lines(source) {
        while let Some(token) = next(&mut rest).map_err(|why| SyntaxError::new(number, why))? {
            tokens.push((token, number));
            last = number;
        }
    }
    tokens.push((Token::End, last));
    Ok(tokens)
}

fn take<'a>(rest: &mut &'a str, belongs: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `None` at the end of the line.
fn next<'a>(rest: &mut &'a str) -> Result<Option<Token<'a>>, String> {
    take(rest, |c| is_blank(c) || c == ';');
    let Some(first) = rest.chars().next().filter(|first| *first != '#') else {
        return Ok(None);
    };
    Ok(Some(match first {
        'A'..='Z' => Token::Capitals(take(rest, is_word)),
        'a'..='z' | '_' => Token::Name(take(rest, is_word)),
        '0'..='9' | '-' => number(rest)?,
        '"' => text(rest)?,
        '(' | ')' | '[' | ']' | ',' | '=' => {
            *rest = &rest[1..];
            Token::Mark(first)
        }
        '+' | '*' | '/' | '%' | '<' | '>' | '!' => return Err(no_operator(first)),
        '\'' | '‘' | '’' | '“' | '”' => {
            return Err("a text stands between straight double quotes, as in \"abc\"".into());
        }
        _ => return Err(format!("{first:?} has no meaning here. Remove it")),
    }))
}

fn no_operator(mark: char) -> String {
    format!("there is no operator `{mark}`. Use a primitive")
}

fn number<'a>(rest: &mut &'a str) -> Result<Token<'a>, String> {
    let minus = rest.starts_with('-');
    *rest = &rest[usize::from(minus)..];
    if !rest.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(no_operator('-'));
    }
    match take(rest, is_word).parse() {
        Ok(digits) => Ok(Token::Number { minus, digits }),
        Err(_) => Err(format!("a number is digits only, up to {}", i64::MAX)),
    }
}

fn text<'a>(rest: &mut &'a str) -> Result<Token<'a>, String> {
    let mut text = Vec::new();
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        text.push(match byte {
            b'"' => {
                *rest = &rest[at + 1..];
                return Ok(Token::Text(text));
            }
            b'\\' => match bytes.next() {
                Some((_, escaped @ (b'"' | b'\\'))) => escaped,
                _ => return Err("a backslash must be followed by `\"` or `\\`".into()),
            },
            _ if is_printable(byte) => byte,
            _ => return Err("a text can hold only printable ASCII".into()),
        });
    }
    Err("a text must be closed with `\"` on the same line".into())
}
