//! Draws a world from a key: its changed rules, and its held-out tasks.

mod changes;
mod pool;
mod sketch;
mod tasks;

use serde::Serialize;

use crate::Error;
use crate::catalogue::{Catalogue, Changes, Kind, Place};
use crate::certificate::Certificate;
use crate::dice::Dice;
use crate::formula::Formula;
use crate::problem::Problem;
use crate::search::{Decision, decide};
use crate::system::System;
use crate::trial::probes_of;
use pool::Candidate;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    pub id: String,
    pub kind: Kind,
    pub value: String,
    pub sentence: String,
    /// A probe whose feedback would be another if this one rule were as the manual says.
    pub shown_by: String,
}

/// It has a witness or a certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Task {
    pub id: String,
    pub level: usize,
    pub premises: Vec<String>,
    pub goal: String,
    pub max_depth: usize,
    /// The changed rules that the witness uses, and those that refuse the manual's own proof.
    pub needs: Vec<String>,
    pub witness: Option<String>,
    pub certificate: Option<Certificate>,
}

impl Task {
    /// Whether its witness or its certificate checks, against the task as an agent reads it.
    pub fn is_settled(&self, system: &System) -> bool {
        let Ok(problem) = Problem::parse(&self.premises, &self.goal, self.max_depth) else {
            return false;
        };
        match (&self.witness, &self.certificate) {
            (Some(witness), None) => witness
                .parse()
                .is_ok_and(|proof| system.judge(&problem, &proof).is_ok()),
            (None, Some(certificate)) => certificate.refutes(system, &problem),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct World {
    /// A `System` as text, so that checking needs no catalogue.
    pub system: String,
    pub rules: Vec<Rule>,
    pub tasks: Vec<Task>,
}

impl World {
    pub fn draw(key: [u8; 32]) -> Self {
        let mut dice = Dice::new(key);
        loop {
            let changes = changes::draw(&mut dice);
            if let Some(world) = Self::build(&mut dice, &changes, None) {
                return world;
            }
        }
    }

    /// The world with `before`, after a few of its rules have changed. Its tasks are new.
    pub fn drifted(before: &Changes, key: [u8; 32]) -> Result<Self, Error> {
        let stale = Catalogue::get().system(before)?;
        if before.len() != changes::CHANGES {
            return crate::fail(format!("a world has {} changed rules", changes::CHANGES));
        }
        let mut dice = Dice::new(key);
        loop {
            let changes = changes::drift(&mut dice, before);
            if let Some(world) = Self::build(&mut dice, &changes, Some(&stale)) {
                return Ok(world);
            }
        }
    }

    pub fn changes(&self) -> Changes {
        let entry = |rule: &Rule| (rule.id.clone(), rule.value.clone());
        self.rules.iter().map(entry).collect()
    }

    /// None if these changes make no good world.
    fn build(dice: &mut Dice, changes: &Changes, stale: Option<&System>) -> Option<Self> {
        let catalogue = Catalogue::get();
        let system = catalogue.changed(changes);
        let changed = (catalogue.places.iter()).filter(|it| changes.contains_key(&it.id));
        let rules = changed.map(|place| rule(place, changes, &system));
        let rules = rules.collect::<Option<Vec<_>>>()?;
        let chosen = tasks::draw(dice, &system, stale)?;
        let tasks = (1..)
            .zip(chosen)
            .map(|(number, it)| task(number, it, &system));
        Some(Self {
            tasks: tasks.collect(),
            system: system.to_string(),
            rules,
        })
    }
}

fn rule(place: &Place, changes: &Changes, system: &System) -> Option<Rule> {
    let change = place.change(&changes[&place.id])?;
    let mut others = changes.clone();
    others.remove(&place.id);
    let without = Catalogue::get().changed(&others);
    let shown_by = probes_of(&change.clause).find(|it| system.probe(it) != without.probe(it))?;
    Some(Rule {
        id: place.id.clone(),
        kind: change.kind,
        value: change.value.clone(),
        sentence: place.sentence(change),
        shown_by,
    })
}

fn task(number: usize, candidate: Candidate, system: &System) -> Task {
    let problem = &candidate.problem;
    let (witness, certificate) = match decide(system, problem) {
        Decision::Proved(proof) => (Some(proof.to_string()), None),
        Decision::Unprovable(certificate) => (None, Some(certificate)),
    };
    let task = Task {
        id: format!("logic-{number:02}"),
        level: candidate.sort.level + 1,
        premises: problem.premises().iter().map(Formula::to_string).collect(),
        goal: problem.goal().to_string(),
        max_depth: problem.max_depth(),
        needs: Vec::from_iter(candidate.needs),
        witness,
        certificate,
    };
    // Nobody looks at a hidden world, so a fault of the search must not pass unseen.
    assert!(task.is_settled(system), "no evidence holds for {problem}");
    task
}
