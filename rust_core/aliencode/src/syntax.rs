//! A program as it is written. Nothing here depends on a world's rules.

use crate::primitives::Primitive;

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    /// The sign is kept apart, since `-0` is not 0 once its digits are XORed.
    Number {
        minus: bool,
        digits: i64,
    },
    Truth(bool),
    Text(Vec<u8>),
    List(Vec<Expression>),
    Variable(String),
    Primitive(Primitive, Vec<Expression>),
    Call(String, Vec<Expression>),
}

pub(crate) type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Set(String, Expression),
    Emit(Expression),
    /// The branches with their tests, and what follows ELSE.
    If(Vec<(Expression, Block)>, Block),
    While(Expression, Block),
    For(String, Expression, Block),
    Break,
    Return(Expression),
    Call(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: Block,
}

/// Every call in it names one of its functions, with the right number of arguments.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub main: Block,
}

/// Where code stands, which some rules depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Top,
    Inside,
}
