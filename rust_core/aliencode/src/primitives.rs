//! What each primitive does according to the manual.

use crate::error::Stop::{self, Fault, Limit};
use crate::limits::VALUE_SIZE;
use crate::value::{Value, is_printable};

macro_rules! primitives {
    ($($variant:ident $name:literal $arguments:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Primitive { $($variant),* }

        impl Primitive {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// A letter for each: number, truth (b), sequence, list, text, character, words or any.
            pub fn arguments(self) -> &'static str {
                match self { $(Self::$variant => $arguments),* }
            }
        }
    };
}

primitives! {
    Add "FUSE" "nn",
    Subtract "SEVER" "nn",
    Multiply "SWARM" "nn",
    Divide "SHATTER" "nn",
    Modulo "DREGS" "nn",
    Power "SURGE" "nn",
    Negate "INVERT" "n",
    Absolute "TEMPER" "n",
    Larger "CREST" "nn",
    Smaller "TROUGH" "nn",
    Equal "MIRROR" "aa",
    Less "BELOW" "nn",
    Greater "ABOVE" "nn",
    Not "DENY" "b",
    And "CHORUS" "bb",
    Or "WHISPER" "bb",
    Length "GAUGE" "s",
    Item "PLUCK" "sn",
    Slice "CARVE" "snn",
    Concatenate "WEAVE" "ss",
    Reverse "FLIP" "s",
    Find "SEEK" "sa",
    Count "TALLY" "sa",
    Repeat "ECHO" "sn",
    Append "GRAFT" "la",
    Replace "MORPH" "lna",
    Range "SPAN" "nn",
    Sort "SETTLE" "l",
    Sum "HOARD" "l",
    Code "CIPHER" "c",
    Character "RUNE" "n",
    Upper "ROAR" "t",
    Lower "HUSH" "t",
    Write "ETCH" "n",
    Read "DIVINE" "t",
    Split "CLEAVE" "tc",
    Join "KNOT" "wt",
}

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name)
    }

    /// The parser has checked how many arguments there are.
    pub fn apply(self, args: &[Value]) -> Result<Value, Stop> {
        let number = |at: usize| args[at].number();
        let checked = |result: Option<i64>| result.map(Value::Number).ok_or(Fault);
        let a = &args[0];
        match self {
            Self::Add => checked(number(0)?.checked_add(number(1)?)),
            Self::Subtract => checked(number(0)?.checked_sub(number(1)?)),
            Self::Multiply => checked(number(0)?.checked_mul(number(1)?)),
            Self::Divide => checked(floor_divide(number(0)?, number(1)?)),
            Self::Modulo => checked(modulo(number(0)?, number(1)?)),
            Self::Power => checked(power(number(0)?, number(1)?)),
            Self::Negate => checked(number(0)?.checked_neg()),
            Self::Absolute => checked(number(0)?.checked_abs()),
            Self::Larger => Ok(Value::Number(number(0)?.max(number(1)?))),
            Self::Smaller => Ok(Value::Number(number(0)?.min(number(1)?))),
            Self::Equal => Ok(Value::Truth(*a == args[1])),
            Self::Less => Ok(Value::Truth(number(0)? < number(1)?)),
            Self::Greater => Ok(Value::Truth(number(0)? > number(1)?)),
            Self::Not => Ok(Value::Truth(!a.truth()?)),
            Self::And => Ok(Value::Truth(a.truth()? & args[1].truth()?)),
            Self::Or => Ok(Value::Truth(a.truth()? | args[1].truth()?)),
            Self::Length => Ok(Value::Number(a.length()? as i64)),
            Self::Item => a.item(position(&args[1])?),
            Self::Slice => slice(a, number(1)?, number(2)?),
            Self::Concatenate => match a {
                Value::Text(_) => Value::of_text(&[a.text()?, args[1].text()?].concat()),
                _ => Value::of_list([a.list()?, args[1].list()?].concat()),
            },
            Self::Reverse => rearranged(a, (0..a.length()?).rev()),
            Self::Find => {
                let first = matches(a, &args[1])?.next();
                Ok(Value::Number(first.map_or(-1, |at| at as i64)))
            }
            Self::Count => Ok(Value::Number(matches(a, &args[1])?.count() as i64)),
            Self::Repeat => repeat(a, number(1)?),
            Self::Append => Value::of_list([a.list()?, &args[1..]].concat()),
            Self::Replace => {
                let mut items = a.list()?.to_vec();
                *items.get_mut(position(&args[1])?).ok_or(Fault)? = args[2].clone();
                Value::of_list(items)
            }
            Self::Range => range(number(0)?, number(1)?),
            Self::Sort => {
                let mut numbers = numbers(a)?;
                numbers.sort_unstable();
                Value::of_list(numbers.into_iter().map(Value::Number).collect())
            }
            Self::Sum => {
                let sum: i128 = numbers(a)?.into_iter().map(i128::from).sum();
                checked(sum.try_into().ok())
            }
            Self::Code => Ok(Value::Number(character(a)?.into())),
            Self::Character => match u8::try_from(number(0)?) {
                Ok(code) if is_printable(code) => Value::of_text(&[code]),
                _ => Err(Fault),
            },
            Self::Upper => Value::of_text(&a.text()?.to_ascii_uppercase()),
            Self::Lower => Value::of_text(&a.text()?.to_ascii_lowercase()),
            Self::Write => Value::of_text(number(0)?.to_string().as_bytes()),
            Self::Read => checked(String::from_utf8_lossy(a.text()?).parse().ok()),
            Self::Split => {
                let cut = character(&args[1])?;
                let pieces = a.text()?.split(|&byte| byte == cut).map(Value::of_text);
                Value::of_list(pieces.collect::<Result<_, _>>()?)
            }
            Self::Join => join(a, args[1].text()?),
        }
    }
}

fn floor_divide(a: i64, b: i64) -> Option<i64> {
    let towards_zero = a.checked_div(b)?;
    Some(towards_zero - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

fn modulo(a: i64, b: i64) -> Option<i64> {
    let rest = (b != 0).then(|| a.wrapping_rem(b))?;
    let has_wrong_sign = rest != 0 && (rest < 0) != (b < 0);
    Some(if has_wrong_sign { rest + b } else { rest })
}

fn power(base: i64, exponent: i64) -> Option<i64> {
    // Past 64, only -1, 0 and 1 do not overflow, and only the exponent's parity matters to them.
    let exponent = exponent.min(64 + (exponent & 1));
    base.checked_pow(exponent.try_into().ok()?)
}

fn position(value: &Value) -> Result<usize, Stop> {
    value.number()?.try_into().map_err(|_| Fault)
}

fn character(value: &Value) -> Result<u8, Stop> {
    match value.text()? {
        [only] => Ok(*only),
        _ => Err(Fault),
    }
}

fn numbers(list: &Value) -> Result<Vec<i64>, Stop> {
    list.list()?.iter().map(Value::number).collect()
}

fn matches(sequence: &Value, wanted: &Value) -> Result<impl Iterator<Item = usize>, Stop> {
    let is_match = move |&at: &usize| match sequence.text() {
        Ok(text) => wanted.text() == Ok(&text[at..=at]),
        Err(_) => sequence.list().is_ok_and(|items| items[at] == *wanted),
    };
    Ok((0..sequence.length()?).filter(is_match))
}

fn rearranged(sequence: &Value, positions: impl Iterator<Item = usize>) -> Result<Value, Stop> {
    if let Ok(text) = sequence.text() {
        return Value::of_text(&positions.map(|at| text[at]).collect::<Vec<_>>());
    }
    let items = sequence.list()?;
    Value::of_list(positions.map(|at| items[at].clone()).collect())
}

fn slice(sequence: &Value, from: i64, to: i64) -> Result<Value, Stop> {
    let length = sequence.length()? as i64;
    let [from, to] = [from, to].map(|end| end.clamp(0, length) as usize);
    rearranged(sequence, from..to)
}

fn repeat(sequence: &Value, times: i64) -> Result<Value, Stop> {
    let (length, times) = (sequence.length()?, usize::try_from(times).unwrap_or(0));
    if sequence.size().saturating_mul(times) > VALUE_SIZE {
        return Err(Limit);
    }
    rearranged(sequence, (0..length * times).map(|at| at % length))
}

fn range(from: i64, to: i64) -> Result<Value, Stop> {
    if to.saturating_sub(from) > VALUE_SIZE as i64 {
        return Err(Limit);
    }
    Value::of_list((from..to).map(Value::Number).collect())
}

fn join(list: &Value, between: &[u8]) -> Result<Value, Stop> {
    let texts: Vec<_> = (list.list()?.iter().map(Value::text)).collect::<Result<_, _>>()?;
    if texts.len().saturating_sub(1) * between.len() > VALUE_SIZE {
        return Err(Limit);
    }
    Value::of_text(&texts.join(between))
}
