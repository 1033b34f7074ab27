#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("There is no {what} named {name:?}. Choose from {}.", known.join(", "))]
    Unknown {
        what: &'static str,
        name: String,
        known: Vec<&'static str>,
    },
    #[error("{what} is {value}, but must be from 1 to {most}.")]
    OutOfRange {
        what: &'static str,
        value: usize,
        most: usize,
    },
    #[error("This policy does not bring {0} about. Leave the policy out.")]
    NotStaged(&'static str),
}

pub(crate) fn named<T: Copy>(
    what: &'static str,
    name: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    let found = choices.iter().find(|&&each| name_of(each) == name);
    found.copied().ok_or_else(|| Error::Unknown {
        what,
        name: name.to_owned(),
        known: choices.iter().map(|&each| name_of(each)).collect(),
    })
}

pub(crate) fn within(what: &'static str, value: usize, most: usize) -> Result<(), Error> {
    if (1..=most).contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange { what, value, most })
    }
}
