//! The proof checker.

use crate::formula::{Formula, parts_and_negations};
use crate::problem::Problem;
use crate::proof::{Proof, REITERATION, Reason};
use crate::system::{Step, System};
use crate::{Error, fail};

pub const MAX_PROBE_BYTES: usize = 4096;
/// Each step tells one bit, so this and the number of probes are the budget of exploring.
pub const MAX_PROBE_STEPS: usize = 6;

/// The numbers of the lines that were refused, or an error that is the same in every world.
pub type Feedback = Result<Vec<usize>, Error>;

pub(crate) fn steps(proof: &Proof) -> impl Iterator<Item = Step<'_>> {
    let formula = |number: usize| &proof.lines()[number - 1].formula;
    (1..).zip(proof.lines()).filter_map(move |(number, line)| {
        let Reason::Rule {
            name,
            lines,
            subproofs,
        } = &line.reason
        else {
            return None;
        };
        let ends = |&(from, to): &(usize, usize)| (formula(from), formula(to));
        Some(Step {
            number,
            rule: name,
            lines: lines.iter().map(|line| formula(*line)).collect(),
            subproofs: subproofs.iter().map(ends).collect(),
            conclusion: &line.formula,
            depth: proof.depths()[number - 1],
        })
    })
}

impl System {
    pub(crate) fn accepts(&self, step: &Step, anchors: &[Formula]) -> bool {
        if step.rule.eq_ignore_ascii_case(REITERATION) {
            return step.lines == [step.conclusion] && step.subproofs.is_empty();
        }
        self.clauses.iter().any(|it| it.accepts(step, anchors))
    }

    fn refused_lines(&self, proof: &Proof, anchors: &[Formula]) -> Feedback {
        let mut refused = Vec::new();
        for step in steps(proof) {
            // A barred rule keeps its clause, so every world knows the same names.
            let mut names = self.clauses.iter().map(|it| it.rule()).chain([REITERATION]);
            if !names.any(|name| name.eq_ignore_ascii_case(step.rule)) {
                let why = format!("the manual has no rule called `{}`", step.rule);
                return Err(Error::Line(step.number, why));
            }
            if !self.accepts(&step, anchors) {
                refused.push(step.number);
            }
        }
        Ok(refused)
    }

    /// Judges each line by itself, so that a refused line may still be cited.
    pub fn check(&self, proof: &Proof) -> Feedback {
        self.refused_lines(proof, &parts_and_negations(proof.premises()))
    }

    /// Checks a short proof from premises of its own choice.
    pub fn probe(&self, source: &str) -> Feedback {
        if source.len() > MAX_PROBE_BYTES {
            return fail(format!("a probe has at most {MAX_PROBE_BYTES} bytes"));
        }
        let proof: Proof = source.parse()?;
        if proof.steps() > MAX_PROBE_STEPS {
            return fail(format!(
                "a probe has at most {MAX_PROBE_STEPS} steps, and this has {}",
                proof.steps()
            ));
        }
        self.check(&proof)
    }

    /// Succeeds if `proof` solves `problem` within its bound.
    pub fn judge(&self, problem: &Problem, proof: &Proof) -> Result<(), Error> {
        for (number, (line, depth)) in (1..).zip(proof.lines().iter().zip(proof.depths())) {
            let formula = &line.formula;
            let why = if line.reason == Reason::Premise && !problem.premises().contains(formula) {
                "the task has no such premise"
            } else if !problem.formulas().contains(formula) {
                "the formula is outside the task's bound"
            } else if *depth > problem.max_depth() {
                "more assumptions are open than the task's bound allows"
            } else if number == proof.lines().len() && formula != problem.goal() {
                "the last line is not the goal"
            } else {
                continue;
            };
            return Err(Error::Line(number, why.into()));
        }
        match self.refused_lines(proof, problem.anchors())?.first() {
            Some(number) => Err(Error::Line(*number, "the step is refused".into())),
            None => Ok(()),
        }
    }
}
