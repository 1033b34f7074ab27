//! Lists every step that stays within a problem's bound, as numbers of formulas.

use crate::form::{LETTERS, MAX_PATTERNS, letter_index};
use crate::formula::{Connective, Formula};
use crate::problem::Problem;
use crate::system::{Clause, System};

#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub clause: u16,
    /// In the order of `Form::patterns`.
    formulas: [u8; MAX_PATTERNS],
    lines: u8,
    subproofs: u8,
    is_allowed_outside: bool,
    is_allowed_inside: bool,
}

impl Instance {
    pub fn conclusion(&self) -> usize {
        self.formulas[0].into()
    }

    pub fn lines(&self) -> impl Iterator<Item = usize> {
        let lines = &self.formulas[1..=self.lines.into()];
        lines.iter().map(|line| usize::from(*line))
    }

    pub fn subproofs(&self) -> impl Iterator<Item = (usize, usize)> {
        let ends = self.formulas[1 + usize::from(self.lines)..].chunks(2);
        (ends.take(self.subproofs.into())).map(|ends| (ends[0].into(), ends[1].into()))
    }

    pub fn cites_subproofs(&self) -> bool {
        self.subproofs > 0
    }

    pub fn allows_depth(&self, depth: usize) -> bool {
        match depth {
            0 => self.is_allowed_outside,
            _ => self.is_allowed_inside,
        }
    }
}

#[derive(Clone, Copy)]
enum Node {
    False,
    Atom,
    Not(u8),
    Binary(Connective, u8, u8),
}

type Binding = [Option<u8>; LETTERS.len()];

struct Grounder<'a> {
    formulas: &'a [Formula],
    nodes: Vec<Node>,
    is_anchor: Vec<bool>,
    found: Vec<Instance>,
}

pub(super) fn ground(system: &System, problem: &Problem) -> Vec<Instance> {
    let formulas = problem.formulas();
    let number = |part: &Formula| {
        let place = formulas.iter().position(|it| it == part);
        place.expect("a bound holds the parts of its formulas") as u8
    };
    let node = |formula: &Formula| match formula {
        Formula::False => Node::False,
        Formula::Atom(_) => Node::Atom,
        Formula::Not(inner) => Node::Not(number(inner)),
        Formula::Binary(by, left, right) => Node::Binary(*by, number(left), number(right)),
    };
    let is_anchor = |formula| problem.anchors().contains(formula);
    let mut grounder = Grounder {
        formulas,
        nodes: formulas.iter().map(node).collect(),
        is_anchor: formulas.iter().map(is_anchor).collect(),
        found: Vec::new(),
    };
    for (index, clause) in (0..).zip(&system.clauses) {
        let blank = Instance {
            clause: index,
            formulas: [0; MAX_PATTERNS],
            lines: clause.form.lines().len() as u8,
            subproofs: clause.form.subproofs().len() as u8,
            is_allowed_outside: clause.condition.allows_depth(0),
            is_allowed_inside: clause.condition.allows_depth(1),
        };
        // The largest pattern binds most letters, and fits fewest formulas.
        let mut patterns: Vec<_> = clause.form.patterns().enumerate().collect();
        patterns.sort_by_key(|(_, pattern)| std::cmp::Reverse(pattern.size()));
        grounder.fill(clause, &patterns, blank, Binding::default());
    }
    grounder.found
}

impl Grounder<'_> {
    fn fill(
        &mut self,
        clause: &Clause,
        patterns: &[(usize, &Formula)],
        mut instance: Instance,
        binding: Binding,
    ) {
        let Some(((slot, pattern), later)) = patterns.split_first() else {
            let shape_of = |letter: usize| Some(self.formulas[binding[letter]? as usize].shape());
            if clause.condition.allows_shapes(shape_of)
                && (clause.form.is_valid() || instance.lines().all(|line| self.is_anchor[line]))
            {
                self.found.push(instance);
            }
            return;
        };
        let known = match pattern {
            Formula::Atom(name) => binding[letter_index(name)],
            _ => None,
        };
        for formula in known.map_or(0..self.nodes.len() as u8, |only| only..only + 1) {
            let mut binding = binding;
            if self.bind(pattern, formula, &mut binding) {
                instance.formulas[*slot] = formula;
                self.fill(clause, later, instance, binding);
            }
        }
    }

    fn bind(&self, pattern: &Formula, formula: u8, binding: &mut Binding) -> bool {
        match (pattern, self.nodes[usize::from(formula)]) {
            (Formula::False, Node::False) => true,
            (Formula::Atom(name), _) => {
                *binding[letter_index(name)].get_or_insert(formula) == formula
            }
            (Formula::Not(pattern), Node::Not(inner)) => self.bind(pattern, inner, binding),
            (Formula::Binary(wanted, first, second), Node::Binary(found, left, right)) => {
                *wanted == found
                    && self.bind(first, left, binding)
                    && self.bind(second, right, binding)
            }
            _ => false,
        }
    }
}
