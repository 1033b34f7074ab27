//! Takes random steps by a plain reading of the rules, which shares nothing with the crate's.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;
use worldboard_alienlogic::{Clause, Condition, Formula, Line, Problem, Reason, System};

type Letters = BTreeMap<String, Formula>;

fn fits(pattern: &Formula, formula: &Formula, letters: &mut Letters) -> bool {
    match (pattern, formula) {
        (Formula::Atom(name), _) => {
            letters.entry(name.to_string()).or_insert(formula.clone()) == formula
        }
        (Formula::Not(a), Formula::Not(b)) => fits(a, b, letters),
        (Formula::Binary(x, a, b), Formula::Binary(y, c, d)) => {
            x == y && fits(a, c, letters) && fits(b, d, letters)
        }
        _ => pattern == formula,
    }
}

fn fit_in_some_order(patterns: &[Formula], cited: &[&Formula], letters: &Letters) -> bool {
    let Some((pattern, later)) = patterns.split_first() else {
        return cited.is_empty();
    };
    (0..cited.len()).any(|index| {
        let (mut rest, mut letters) = (cited.to_vec(), letters.clone());
        fits(pattern, rest.remove(index), &mut letters) && fit_in_some_order(later, &rest, &letters)
    })
}

/// Whether `line`, with what it cites in `proof`, has a pattern of the rule that it names.
pub fn has_a_form_of_its_rule(system: &System, proof: &[Line], line: &Line) -> bool {
    let Reason::Rule {
        name,
        lines,
        subproofs,
    } = &line.reason
    else {
        return false;
    };
    let formula = |number: &usize| &proof[number - 1].formula;
    let cited = Vec::from_iter(lines.iter().map(formula));
    let mut clauses = system.clauses.iter().filter(|it| it.rule() == name);
    clauses.any(|Clause { form, .. }| {
        let letters = &mut Letters::new();
        fits(form.conclusion(), &line.formula, letters)
            && form.subproofs().len() == subproofs.len()
            && (form.subproofs().iter().zip(subproofs)).all(|((from, to), (first, last))| {
                fits(from, formula(first), letters) && fits(to, formula(last), letters)
            })
            && fit_in_some_order(form.lines(), &cited, letters)
    })
}

fn is_part(part: &Formula, whole: &Formula) -> bool {
    part == whole
        || match whole {
            Formula::Not(inner) => is_part(part, inner),
            Formula::Binary(_, left, right) => is_part(part, left) || is_part(part, right),
            _ => false,
        }
}

fn is_met(condition: Condition, letters: &Letters, depth: usize) -> bool {
    let value = |letter: usize| &letters[["A", "B"][letter]];
    let is_atom = |letter| matches!(value(letter), Formula::Atom(_) | Formula::False);
    match condition {
        Condition::Always => true,
        Condition::Never => false,
        Condition::OutsideSubproofs => depth == 0,
        Condition::InsideSubproofs => depth > 0,
        Condition::Atom(letter) => is_atom(letter),
        Condition::NoAtom(letter) => !is_atom(letter),
        Condition::NoNegation(letter) => !matches!(value(letter), Formula::Not(_)),
        Condition::NoBinary(letter) => !matches!(value(letter), Formula::Binary(..)),
    }
}

struct Walk<'a> {
    rng: &'a mut TestRng,
    system: &'a System,
    problem: &'a Problem,
    lines: Vec<Line>,
}

/// An accepted proof within the problem's bound, which ends wherever chance takes it.
pub fn random_proof(rng: &mut TestRng, system: &System, problem: &Problem) -> Vec<Line> {
    let mut walk = Walk {
        rng,
        system,
        problem,
        lines: Vec::new(),
    };
    let premises = problem.premises().iter();
    let mut scope = premises
        .map(|it| walk.write(it.clone(), Reason::Premise))
        .collect();
    walk.wander(&mut scope, 0);
    walk.lines
}

impl Walk<'_> {
    fn write(&mut self, formula: Formula, reason: Reason) -> usize {
        self.lines.push(Line { formula, reason });
        self.lines.len()
    }

    fn wander(&mut self, scope: &mut Vec<usize>, depth: usize) {
        for _ in 0..[120, 60, 40][depth] {
            let clause = &self.system.clauses[self.rng.random_range(0..self.system.clauses.len())];
            let length = self.lines.len();
            match self.step(clause, scope, depth) {
                Some(number) => scope.push(number),
                None => self.lines.truncate(length),
            }
        }
    }

    fn choose(
        &mut self,
        pattern: &Formula,
        among: &[Formula],
        letters: &mut Letters,
    ) -> Option<usize> {
        let start = self.rng.random_range(0..among.len());
        let mut order = (start..among.len()).chain(0..start);
        let index = order.find(|it| fits(pattern, &among[*it], &mut letters.clone()))?;
        fits(pattern, &among[index], letters).then_some(index)
    }

    fn formulas(&self, scope: &[usize]) -> Vec<Formula> {
        scope
            .iter()
            .map(|it| self.lines[it - 1].formula.clone())
            .collect()
    }

    fn step(&mut self, clause: &Clause, scope: &[usize], depth: usize) -> Option<usize> {
        let (form, bound, known) = (&clause.form, self.problem.formulas(), self.formulas(scope));
        let (mut letters, mut lines, mut subproofs) = (Letters::new(), Vec::new(), Vec::new());
        for pattern in form.lines() {
            let index = self.choose(pattern, &known, &mut letters)?;
            let is_anchor = |it: &Formula| self.problem.premises().iter().any(|p| is_part(it, p));
            let is_negated_anchor = matches!(&known[index], Formula::Not(it) if is_anchor(it));
            if !(form.is_valid() || is_anchor(&known[index]) || is_negated_anchor) {
                return None;
            }
            lines.push(scope[index]);
        }
        let conclusion = &bound[self.choose(form.conclusion(), bound, &mut letters)?];
        let is_too_deep = !form.subproofs().is_empty() && depth == self.problem.max_depth();
        if known.contains(conclusion) || is_too_deep || !is_met(clause.condition, &letters, depth) {
            return None;
        }
        let rule = |name: &str, lines, subproofs| Reason::Rule {
            name: name.into(),
            lines,
            subproofs,
        };
        for (from, to) in form.subproofs() {
            let assumption = &bound[self.choose(from, bound, &mut letters)?];
            let first = self.write(assumption.clone(), Reason::Assumption);
            let mut inner = [scope, &[first]].concat();
            self.wander(&mut inner, depth + 1);
            let reached = self.formulas(&inner);
            let index = self.choose(to, &reached, &mut letters)?;
            let last = self.write(
                reached[index].clone(),
                rule("Reit", vec![inner[index]], vec![]),
            );
            subproofs.push((first, last));
        }
        Some(self.write(conclusion.clone(), rule(clause.rule(), lines, subproofs)))
    }
}
