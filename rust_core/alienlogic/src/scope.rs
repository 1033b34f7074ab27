//! Finds a proof's subproofs from the ranges that it cites, so that indentation means nothing.

use crate::proof::{Line, Reason};
use crate::{Error, fail};

/// For each line, how many assumptions are open on it.
pub(crate) fn depths(lines: &[Line]) -> Result<Vec<usize>, Error> {
    let last_lines = last_lines(lines)?;
    let mut scopes = Scopes::default();
    let mut depths = Vec::with_capacity(lines.len());
    for (number, line) in (1..).zip(lines) {
        (scopes.enter(number, line, &last_lines)).map_err(|error| error.at(number))?;
        depths.push(scopes.open.len());
        while (scopes.open.pop_if(|it| last_lines[*it - 1] == Some(number))).is_some() {}
    }
    Ok(depths)
}

/// For each line that is an assumption, where its subproof ends.
fn last_lines(lines: &[Line]) -> Result<Vec<Option<usize>>, Error> {
    let mut last_lines = vec![None; lines.len()];
    for (number, line) in (1..).zip(lines) {
        let Reason::Rule { subproofs, .. } = &line.reason else {
            continue;
        };
        for &(first, last) in subproofs {
            let why = if first == 0 || first > last || last >= number {
                format!("{first}-{last} is no range of earlier lines")
            } else if lines[first - 1].reason != Reason::Assumption {
                format!("the subproof {first}-{last} must start with `assume`")
            } else if *last_lines[first - 1].get_or_insert(last) != last {
                format!("the subproof from line {first} was cited with another last line")
            } else {
                continue;
            };
            return Err(Error::Line(number, why));
        }
    }
    Ok(last_lines)
}

/// A subproof is known by the number of its first line.
#[derive(Default)]
struct Scopes {
    open: Vec<usize>,
    /// For each line so far, the subproof that it stands in directly.
    homes: Vec<Option<usize>>,
    /// The same, but an assumption counts as standing where its subproof does.
    surroundings: Vec<Option<usize>>,
}

impl Scopes {
    fn enter(&mut self, number: usize, line: &Line, ends: &[Option<usize>]) -> Result<(), Error> {
        let here = self.open.last().copied();
        match &line.reason {
            Reason::Premise if here.is_some() => return fail("a premise is inside a subproof"),
            Reason::Premise => {}
            Reason::Assumption => {
                let Some(last) = ends[number - 1] else {
                    return fail(format!(
                        "the assumption is never discharged. Cite its subproof as `{number}-LAST`"
                    ));
                };
                if here.is_some_and(|outer| ends[outer - 1] <= Some(last)) {
                    return fail("this subproof must end before the one around it does");
                }
                self.open.push(number);
            }
            Reason::Rule {
                lines, subproofs, ..
            } => {
                for &cited in lines {
                    match self.homes.get(cited.wrapping_sub(1)) {
                        None => return fail(format!("{cited} is no earlier line")),
                        Some(Some(home)) if !self.open.contains(home) => {
                            return fail(format!("line {cited} is in a subproof that has ended"));
                        }
                        Some(_) => {}
                    }
                }
                for &(first, last) in subproofs {
                    if self.surroundings[first - 1] != here {
                        return fail(format!(
                            "the subproof {first}-{last} can be cited only from the level at \
                             which it stands"
                        ));
                    }
                }
            }
        }
        self.surroundings.push(here);
        self.homes.push(self.open.last().copied());
        Ok(())
    }
}
