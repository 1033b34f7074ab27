//! The places where a manual can be wrong, and what may be true there instead.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

use crate::form::Form;
use crate::system::{Clause, Condition, System};
use crate::{Error, fail};

/// For the id of each place that has changed, the value of its change.
pub type Changes = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A valid step is refused, always or under a condition.
    Barred,
    /// A rule also accepts an invalid step.
    Allowed,
    /// A step gives something else.
    Altered,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: Kind,
    /// How a report names it.
    pub value: String,
    pub clause: Clause,
}

/// One step of the manual, or the room beside a rule's steps for one more.
#[derive(Clone, Debug)]
pub struct Place {
    pub id: String,
    pub rule: &'static str,
    pub title: &'static str,
    pub is_basic: bool,
    pub manual: Option<Clause>,
    pub changes: Vec<Change>,
}

impl Place {
    pub fn manual_value(&self) -> &'static str {
        if self.manual.is_some() {
            "always"
        } else {
            "none"
        }
    }

    pub fn question(&self) -> String {
        let rule = self.rule;
        match &self.manual {
            Some(Clause { form, .. }) => {
                format!("When does {rule} accept `{form}`, or what does it give instead?")
            }
            None => format!("Which further step does {rule} accept?"),
        }
    }

    pub fn sentence(&self, change: &Change) -> String {
        let (rule, Clause { form, .. }) = (self.rule, &change.clause);
        let mut sentence = match (&self.manual, change.kind, change.clause.condition) {
            (None, ..) => format!("{rule} also accepts `{form}`"),
            (Some(manual), Kind::Altered, _) => {
                format!("{rule} accepts `{form}` instead of `{}`", manual.form)
            }
            (.., Condition::Never) => format!("{rule} never accepts `{form}`"),
            (.., condition) => format!("{rule} accepts `{form}` {condition}"),
        };
        if !form.is_valid() {
            sentence += ", where each line cited is a part of a premise or the negation of one";
        }
        sentence + "."
    }

    pub fn change(&self, value: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.value == value)
    }

    fn offer(&mut self, kind: Kind, value: String, form: Form, condition: Condition) {
        let id = self.id.clone();
        let clause = Clause {
            id,
            form,
            condition,
        };
        self.changes.push(Change {
            kind,
            value,
            clause,
        });
    }

    fn hold_step(&mut self, form: Form) {
        let letters = (0..2).filter(|letter| form.has_letter(*letter));
        let bars = [Condition::Never].into_iter().chain(Condition::ON_PLACE);
        for condition in bars.chain(letters.flat_map(Condition::on_letter)) {
            self.offer(Kind::Barred, condition.to_string(), form.clone(), condition);
        }
        self.manual = Some(Clause {
            id: self.id.clone(),
            form,
            condition: Condition::Always,
        });
    }
}

pub struct Catalogue {
    pub places: Vec<Place>,
}

impl Catalogue {
    pub fn get() -> &'static Self {
        static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
            Catalogue::read(include_str!("catalogue.txt")).expect("the catalogue is well formed")
        });
        &CATALOGUE
    }

    fn read(text: &'static str) -> Result<Self, Error> {
        let entries = text.lines().filter(|line| !line.starts_with('#'));
        let entries: Vec<_> = entries.filter_map(|it| it.trim().split_once(' ')).collect();
        let mut places = Vec::new();
        for rule in entries.chunk_by(|_, (word, _)| !["basic", "derived"].contains(word)) {
            places.extend(places_of_rule(rule[0], &rule[1..])?);
        }
        Ok(Self { places })
    }

    /// The manual's system, with `changes` made.
    pub fn system(&self, changes: &Changes) -> Result<System, Error> {
        for (id, value) in changes {
            let place = self.places.iter().find(|place| place.id == *id);
            if place.and_then(|place| place.change(value)).is_none() {
                return fail(format!("the catalogue has no change `{value}` for `{id}`"));
            }
        }
        Ok(self.changed(changes))
    }

    pub(crate) fn changed(&self, changes: &Changes) -> System {
        let clause = |place: &Place| {
            let change = changes.get(&place.id).and_then(|value| place.change(value));
            change
                .map(|it| &it.clause)
                .or(place.manual.as_ref())
                .cloned()
        };
        System {
            clauses: self.places.iter().filter_map(clause).collect(),
        }
    }

    pub fn manual_system(&self) -> System {
        self.changed(&Changes::new())
    }
}

fn places_of_rule(
    (section, heading): (&str, &'static str),
    entries: &[(&str, &str)],
) -> Result<Vec<Place>, Error> {
    let (rule, title) = heading.split_once(": ").unwrap_or((heading, ""));
    let new_place = |id: String| Place {
        id,
        rule,
        title,
        is_basic: section == "basic",
        manual: None,
        changes: Vec::new(),
    };
    let has_one_step = entries.iter().filter(|(word, _)| *word == "step").count() == 1;
    let (mut places, mut extra) = (Vec::<Place>::new(), new_place(format!("{rule}.extra")));
    for (word, text) in entries {
        match (*word, places.last_mut()) {
            ("step", _) => {
                let numbered = format!("{rule}.{}", places.len() + 1);
                let mut place = new_place(if has_one_step { rule.into() } else { numbered });
                place.hold_step(text.parse()?);
                places.push(place);
            }
            ("gives", Some(place)) => {
                let cited = place.manual.as_ref().map(|it| it.form.citations());
                let form = format!("{} |- {text}", cited.unwrap_or_default()).parse()?;
                let value = format!("gives {text}");
                place.offer(Kind::Altered, value, form, Condition::Always);
            }
            ("also", _) => {
                extra.offer(
                    Kind::Allowed,
                    (*text).into(),
                    text.parse()?,
                    Condition::Always,
                );
            }
            _ => return fail(format!("`{word} {text}` is out of place")),
        }
    }
    places.extend((!extra.changes.is_empty()).then_some(extra));
    Ok(places)
}
