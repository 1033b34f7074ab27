//! Formulas of propositional logic.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

impl Connective {
    pub const ALL: [Self; 4] = [Self::And, Self::Or, Self::Implies, Self::Iff];

    fn symbol(self) -> &'static str {
        match self {
            Self::And => "&",
            Self::Or => "|",
            Self::Implies => "->",
            Self::Iff => "<->",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Formula {
    False,
    Atom(Arc<str>),
    Not(Arc<Formula>),
    Binary(Connective, Arc<Formula>, Arc<Formula>),
}

/// What a side condition can ask of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `false` is one too.
    Atom,
    Negation,
    Binary,
}

impl Formula {
    pub fn atom(name: &str) -> Self {
        Self::Atom(name.into())
    }

    pub fn binary(connective: Connective, left: Self, right: Self) -> Self {
        Self::Binary(connective, Arc::new(left), Arc::new(right))
    }

    pub fn negated(&self) -> Self {
        Self::Not(Arc::new(self.clone()))
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::False | Self::Atom(_) => Shape::Atom,
            Self::Not(_) => Shape::Negation,
            Self::Binary(..) => Shape::Binary,
        }
    }

    /// Visits every subformula, each after its own.
    pub(crate) fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        match self {
            Self::False | Self::Atom(_) => {}
            Self::Not(inner) => inner.visit(visitor),
            Self::Binary(_, left, right) => {
                left.visit(visitor);
                right.visit(visitor);
            }
        }
        visitor(self);
    }

    /// The number of atoms and connectives.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    pub fn holds(&self, is_true: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::False => false,
            Self::Atom(name) => is_true(name),
            Self::Not(inner) => !inner.holds(is_true),
            Self::Binary(connective, left, right) => match (connective, left.holds(is_true)) {
                (Connective::And, left) => left && right.holds(is_true),
                (Connective::Or, left) => left || right.holds(is_true),
                (Connective::Implies, left) => !left || right.holds(is_true),
                (Connective::Iff, left) => left == right.holds(is_true),
            },
        }
    }

    pub fn substituted(&self, value_of: &impl Fn(&str) -> Self) -> Self {
        match self {
            Self::False => Self::False,
            Self::Atom(name) => value_of(name),
            Self::Not(inner) => Self::Not(Arc::new(inner.substituted(value_of))),
            Self::Binary(connective, left, right) => Self::binary(
                *connective,
                left.substituted(value_of),
                right.substituted(value_of),
            ),
        }
    }
}

/// The names of the atoms, in the order of their first use.
pub(crate) fn atoms<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for formula in formulas {
        formula.visit(&mut |part| match part {
            Formula::Atom(name) if !names.contains(&&**name) => names.push(&**name),
            _ => {}
        });
    }
    names
}

/// Every subformula and its negation, once, each after its own subformulas.
pub(crate) fn parts_and_negations<'a>(
    formulas: impl IntoIterator<Item = &'a Formula>,
) -> Vec<Formula> {
    let mut parts: Vec<&Formula> = Vec::new();
    for formula in formulas {
        formula.visit(&mut |part| {
            if !parts.contains(&part) {
                parts.push(part);
            }
        });
    }
    let negations = parts.iter().map(|part| part.negated());
    let negations = negations.filter(|negation| !parts.contains(&negation));
    parts.iter().copied().cloned().chain(negations).collect()
}

struct Operand<'a>(&'a Formula);

impl fmt::Display for Operand<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Formula::Binary(..) => write!(out, "({})", self.0),
            plain => plain.fmt(out),
        }
    }
}

/// Brackets every inner connective, so that a reader needs no precedence.
impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::False => out.write_str("false"),
            Self::Atom(name) => out.write_str(name),
            Self::Not(inner) => write!(out, "~{}", Operand(inner)),
            Self::Binary(connective, left, right) => {
                let symbol = connective.symbol();
                write!(out, "{} {symbol} {}", Operand(left), Operand(right))
            }
        }
    }
}
