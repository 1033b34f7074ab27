//! Invents a problem by growing a derivation backwards from an unknown goal.

use crate::dice::Dice;
use crate::form::{Form, letter_index};
use crate::formula::{Connective, Formula};
use crate::problem::{MAX_DEPTH, Problem};

/// No `v`, which may be read as `or`.
const ATOMS: [&str; 8] = ["p", "q", "r", "s", "t", "u", "w", "x"];
const MAX_PREMISES: usize = 6;
const MAX_SIZE: usize = 12;

/// A formula with holes. Its parts are indices of `Sketch::terms`.
#[derive(Clone, Copy)]
enum Term {
    Hole,
    Same(usize),
    False,
    Not(usize),
    Binary(Connective, usize, usize),
}

struct Sketch<'a> {
    dice: &'a mut Dice,
    forms: &'a [&'a Form],
    /// Each is used at the first chance after so many other steps.
    planted: Vec<(usize, &'a Form)>,
    steps_taken: usize,
    terms: Vec<Term>,
}

/// A problem that `forms` and all of `planted` may solve in about `steps` steps.
pub(super) fn sketch(
    dice: &mut Dice,
    forms: &[&Form],
    planted: &[&Form],
    steps: usize,
) -> Option<Problem> {
    let planted = planted.iter().map(|it| (dice.below(steps), *it)).collect();
    let mut sketch = Sketch {
        dice,
        forms,
        planted,
        steps_taken: 0,
        terms: vec![Term::Hole],
    };
    let leaves = sketch.grow(0, steps);
    if !sketch.planted.is_empty() || leaves.len() > MAX_PREMISES {
        return None;
    }
    let mut filler = Filler {
        atoms: sketch.dice.shuffled(ATOMS),
        atoms_used: 0,
        holes: vec![None; sketch.terms.len()],
    };
    let goal = filler.formula(&mut sketch, 0, &mut 0)?;
    let mut premises = Vec::new();
    for leaf in leaves {
        let premise = filler.formula(&mut sketch, leaf, &mut 0)?;
        if !premises.contains(&premise) {
            premises.push(premise);
        }
    }
    Problem::new(sketch.dice.shuffled(premises), goal, MAX_DEPTH).ok()
}

impl Sketch<'_> {
    fn add(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    fn resolved(&self, mut index: usize) -> usize {
        while let Term::Same(other) = self.terms[index] {
            index = other;
        }
        index
    }

    /// `letters` is the first of four holes, for A to D.
    fn term(&mut self, pattern: &Formula, letters: usize) -> usize {
        let term = match pattern {
            Formula::Atom(name) => return letters + letter_index(name),
            Formula::False => Term::False,
            Formula::Not(inner) => Term::Not(self.term(inner, letters)),
            Formula::Binary(by, left, right) => {
                Term::Binary(*by, self.term(left, letters), self.term(right, letters))
            }
        };
        self.add(term)
    }

    fn contains(&self, outer: usize, hole: usize) -> bool {
        match self.terms[outer] {
            Term::Hole | Term::False => outer == hole,
            Term::Same(inner) | Term::Not(inner) => self.contains(inner, hole),
            Term::Binary(_, left, right) => self.contains(left, hole) || self.contains(right, hole),
        }
    }

    fn unify(&mut self, first: usize, second: usize) -> bool {
        let (first, second) = (self.resolved(first), self.resolved(second));
        match (self.terms[first], self.terms[second]) {
            _ if first == second => true,
            (Term::False, Term::False) => true,
            // `false` belongs in proofs, and would look odd in a task.
            (Term::False, _) | (_, Term::False) => false,
            (Term::Hole, _) if self.contains(second, first) => false,
            (Term::Hole, _) => {
                self.terms[first] = Term::Same(second);
                true
            }
            (_, Term::Hole) => self.unify(second, first),
            (Term::Not(a), Term::Not(b)) => self.unify(a, b),
            (Term::Binary(one, a, b), Term::Binary(other, c, d)) => {
                one == other && self.unify(a, c) && self.unify(b, d)
            }
            _ => false,
        }
    }

    fn try_to_unify(&mut self, first: usize, second: usize) -> bool {
        let before = self.terms.clone();
        let is_unified = self.unify(first, second);
        if !is_unified {
            self.terms = before;
        }
        is_unified
    }

    /// The letters of `form`, if it can give `goal`.
    fn aim(&mut self, form: &Form, goal: usize) -> Option<usize> {
        let letters = self.terms.len();
        self.terms.extend([Term::Hole; 4]);
        let conclusion = self.term(form.conclusion(), letters);
        if self.try_to_unify(conclusion, goal) {
            return Some(letters);
        }
        self.terms.truncate(letters);
        None
    }

    /// Returns what is left to be given as premises.
    fn grow(&mut self, goal: usize, steps: usize) -> Vec<usize> {
        let is_false = matches!(self.terms[self.resolved(goal)], Term::False);
        if steps == 0 && !is_false {
            return vec![goal];
        }
        let due = (self.planted.iter()).position(|(after, _)| *after <= self.steps_taken);
        self.steps_taken += 1;
        if let Some(index) = due
            && let Some(letters) = self.aim(self.planted[index].1, goal)
        {
            let (_, form) = self.planted.remove(index);
            return self.grow_citations(form, letters, steps);
        }
        for form in self.dice.shuffled(self.forms) {
            if let Some(letters) = self.aim(form, goal) {
                return self.grow_citations(form, letters, steps);
            }
        }
        vec![goal]
    }

    fn grow_citations(&mut self, form: &Form, letters: usize, steps: usize) -> Vec<usize> {
        let mut shares = vec![0; form.lines().len() + form.subproofs().len()];
        if !shares.is_empty() {
            for _ in 1..steps {
                let lucky = self.dice.below(shares.len());
                shares[lucky] += 1;
            }
        }
        let mut leaves = Vec::new();
        for (line, share) in form.lines().iter().zip(&shares) {
            let goal = self.term(line, letters);
            leaves.extend(self.grow(goal, *share));
        }
        for ((from, to), share) in form.subproofs().iter().zip(&shares[form.lines().len()..]) {
            let (assumption, goal) = (self.term(from, letters), self.term(to, letters));
            let inner = self.grow(goal, *share);
            let mut inner = self.dice.shuffled(inner);
            // The assumption takes the place of a premise, or else leads to one.
            if let Some(leaf) = inner.pop()
                && (*share == 0 || !self.try_to_unify(assumption, leaf))
            {
                inner.push(self.add(Term::Binary(Connective::Implies, assumption, leaf)));
            }
            leaves.extend(inner);
        }
        leaves
    }
}

/// Fills each hole with a small formula, of any shape that a side condition may ask about.
struct Filler {
    atoms: Vec<&'static str>,
    atoms_used: usize,
    holes: Vec<Option<Formula>>,
}

impl Filler {
    fn atom(&mut self) -> Formula {
        self.atoms_used += 1;
        Formula::atom(self.atoms[self.atoms_used % self.atoms.len()])
    }

    fn filling(&mut self, dice: &mut Dice) -> Formula {
        match dice.below(7) {
            0 => self.atom().negated(),
            1 => Formula::binary(*dice.pick(&Connective::ALL), self.atom(), self.atom()),
            _ => self.atom(),
        }
    }

    /// None if it is too large to read, or holds `false`.
    fn formula(&mut self, sketch: &mut Sketch, index: usize, size: &mut usize) -> Option<Formula> {
        let index = sketch.resolved(index);
        *size += 1;
        let formula = match sketch.terms[index] {
            _ if *size > MAX_SIZE => return None,
            Term::False | Term::Same(_) => return None,
            Term::Hole => {
                if self.holes[index].is_none() {
                    self.holes[index] = Some(self.filling(sketch.dice));
                }
                let filling = self.holes[index].clone()?;
                *size += filling.size() - 1;
                filling
            }
            Term::Not(inner) => self.formula(sketch, inner, size)?.negated(),
            Term::Binary(by, left, right) => {
                let left = self.formula(sketch, left, size)?;
                Formula::binary(by, left, self.formula(sketch, right, size)?)
            }
        };
        Some(formula)
    }
}
