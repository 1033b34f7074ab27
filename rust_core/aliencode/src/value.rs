use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::Stop;
use crate::limits::{VALUE_DEPTH, VALUE_SIZE};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Number(i64),
    Truth(bool),
    Text(Text),
    List(List),
}

/// Printable ASCII, so a position is a byte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Text(Arc<[u8]>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Value>", into = "Vec<Value>")]
pub struct List {
    // Shared parts count each time they occur, as comparing and printing visit them each time.
    size: u16,
    depth: u8,
    items: Arc<[Value]>,
}

pub(crate) fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

impl Text {
    fn new(bytes: &[u8]) -> Result<Self, Stop> {
        if bytes.len() > VALUE_SIZE {
            return Err(Stop::Limit);
        }
        Ok(Self(bytes.into()))
    }
}

impl List {
    fn new(items: Vec<Value>) -> Result<Self, Stop> {
        let size: usize = items.iter().map(|item| 1 + item.size()).sum();
        let depth = 1 + items.iter().map(Value::depth).max().unwrap_or(0);
        if size > VALUE_SIZE || depth > VALUE_DEPTH {
            return Err(Stop::Limit);
        }
        let (size, depth, items) = (size as u16, depth as u8, items.into());
        Ok(Self { size, depth, items })
    }
}

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if !text.bytes().all(is_printable) {
            return Err("a text must be printable ASCII");
        }
        Self::new(text.as_bytes()).map_err(|_| "the text is too long")
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0.iter().copied().map(char::from).collect()
    }
}

impl TryFrom<Vec<Value>> for List {
    type Error = &'static str;

    fn try_from(items: Vec<Value>) -> Result<Self, Self::Error> {
        Self::new(items).map_err(|_| "the list is too large or too deep")
    }
}

impl From<List> for Vec<Value> {
    fn from(list: List) -> Self {
        list.items.to_vec()
    }
}

impl Value {
    pub(crate) fn of_text(bytes: &[u8]) -> Result<Self, Stop> {
        Text::new(bytes).map(Self::Text)
    }

    pub(crate) fn of_list(items: Vec<Self>) -> Result<Self, Stop> {
        List::new(items).map(Self::List)
    }

    /// Items at any depth.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.0.len(),
            Self::List(list) => list.size.into(),
            _ => 0,
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::List(list) => list.depth.into(),
            _ => 0,
        }
    }

    pub(crate) fn number(&self) -> Result<i64, Stop> {
        match self {
            Self::Number(number) => Ok(*number),
            _ => Err(Stop::Fault),
        }
    }

    pub(crate) fn truth(&self) -> Result<bool, Stop> {
        match self {
            Self::Truth(truth) => Ok(*truth),
            _ => Err(Stop::Fault),
        }
    }

    pub(crate) fn text(&self) -> Result<&[u8], Stop> {
        match self {
            Self::Text(text) => Ok(&text.0),
            _ => Err(Stop::Fault),
        }
    }

    pub(crate) fn list(&self) -> Result<&[Self], Stop> {
        match self {
            Self::List(list) => Ok(&list.items),
            _ => Err(Stop::Fault),
        }
    }

    pub(crate) fn length(&self) -> Result<usize, Stop> {
        match self {
            Self::Text(text) => Ok(text.0.len()),
            other => other.list().map(<[Self]>::len),
        }
    }

    pub(crate) fn item(&self, at: usize) -> Result<Self, Stop> {
        match self {
            Self::Text(text) => Self::of_text(&[*text.0.get(at).ok_or(Stop::Fault)?]),
            other => other.list()?.get(at).cloned().ok_or(Stop::Fault),
        }
    }
}

pub(crate) fn quoted(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Truth(truth) => out.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Self::Text(text) => out.write_str(&quoted(&text.0)),
            Self::List(list) => {
                let items: Vec<_> = list.items.iter().map(Self::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
        }
    }
}
