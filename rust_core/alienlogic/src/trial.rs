//! Writes probes that try single steps, each on premises of its own.

use crate::catalogue::Catalogue;
use crate::check::MAX_PROBE_STEPS;
use crate::dice::Dice;
use crate::form::{LETTERS, letter_index};
use crate::formula::{Connective, Formula, Shape};
use crate::proof::{Line, Proof, REITERATION, Reason};
use crate::system::Clause;

const SHAPES: [Shape; 3] = [Shape::Atom, Shape::Negation, Shape::Binary];

struct Trial<'a> {
    clause: &'a Clause,
    shapes: [Shape; LETTERS.len()],
    is_inside: bool,
}

impl Trial<'_> {
    fn steps(&self) -> usize {
        1 + usize::from(self.is_inside)
    }

    fn filled(&self, pattern: &Formula) -> Formula {
        pattern.substituted(&|letter| {
            let atom = Formula::atom(&letter.to_lowercase());
            match self.shapes[letter_index(letter)] {
                Shape::Atom => atom,
                Shape::Negation => atom.negated(),
                Shape::Binary => Formula::binary(Connective::And, atom, Formula::atom("e")),
            }
        })
    }

    fn append_to(&self, proof: &mut Vec<Line>) {
        let mut write = |formula: Formula, reason: Reason| {
            proof.push(Line { formula, reason });
            proof.len()
        };
        let rule = |name: &str, lines, subproofs| Reason::Rule {
            name: name.to_owned(),
            lines,
            subproofs,
        };
        let form = &self.clause.form;
        let mut give = |pattern| write(self.filled(pattern), Reason::Premise);
        let lines = form.lines().iter().map(&mut give).collect();
        let given: Vec<_> = form.subproofs().iter().map(|(_, to)| give(to)).collect();
        let outer = (self.is_inside).then(|| write(Formula::atom("h"), Reason::Assumption));
        let subproofs = form
            .subproofs()
            .iter()
            .zip(given)
            .map(|((from, to), given)| {
                let first = write(self.filled(from), Reason::Assumption);
                let repeated = rule(REITERATION, vec![given], Vec::new());
                (first, write(self.filled(to), repeated))
            });
        let reason = rule(self.clause.rule(), lines, subproofs.collect());
        let conclusion = self.filled(form.conclusion());
        let last = write(conclusion.clone(), reason);
        if let Some(first) = outer {
            let conditional = Formula::binary(Connective::Implies, Formula::atom("h"), conclusion);
            write(conditional, rule("ImpI", Vec::new(), vec![(first, last)]));
        }
    }
}

fn source(trials: &[Trial]) -> String {
    let mut lines = Vec::new();
    trials.iter().for_each(|trial| trial.append_to(&mut lines));
    let proof = Proof::new(lines).expect("a trial cites only its own lines");
    proof.to_string()
}

/// Probes of one step, the plainest first, among which each side condition refuses some.
pub(crate) fn probes_of(clause: &Clause) -> impl Iterator<Item = String> {
    [false, true].into_iter().flat_map(move |is_inside| {
        SHAPES.map(|shape| {
            source(&[Trial {
                clause,
                shapes: [shape; LETTERS.len()],
                is_inside,
            }])
        })
    })
}

/// Full probes of the manual's steps, on formulas of random shapes.
pub fn random_probes(key: [u8; 32], count: usize) -> Vec<String> {
    let (mut dice, manual) = (Dice::new(key), Catalogue::get().manual_system());
    let mut probe = || {
        let (mut trials, mut steps_left) = (Vec::new(), MAX_PROBE_STEPS);
        while steps_left > 0 {
            let trial = Trial {
                clause: dice.pick(&manual.clauses),
                shapes: LETTERS.map(|_| *dice.pick(&SHAPES)),
                is_inside: steps_left > 1 && dice.one_in(4),
            };
            steps_left -= trial.steps();
            trials.push(trial);
        }
        source(&trials)
    };
    (0..count).map(|_| probe()).collect()
}
