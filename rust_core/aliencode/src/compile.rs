//! Flattens a program into instructions, so that running it needs no native recursion.

use std::collections::HashMap;

use crate::catalogue::Site;
use crate::error::Stop;
use crate::rules::{Dialect, Rules};
use crate::syntax::{Block, Expression, Program, Scope, Statement};
use crate::value::Value;

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    /// An error for a literal that is too large.
    Push(Result<Value, Stop>),
    Load(usize),
    Store(usize),
    Drop,
    List(usize),
    /// To so many arguments.
    Apply(Site, usize),
    Call(usize),
    Return,
    Emit,
    Jump(usize),
    JumpUnless(usize),
    /// Pushes the next item of the sequence in `slot`, whose position is in the slot after it.
    Next {
        slot: usize,
        exit: usize,
    },
}

pub(crate) struct Routine<'a> {
    pub dialect: &'a Dialect,
    pub parameters: usize,
    pub slots: usize,
    pub code: Vec<Instruction>,
}

/// A routine for each function, in order, and then one for the top level.
pub(crate) fn compile<'a>(program: &Program, rules: &'a Rules) -> Vec<Routine<'a>> {
    let names = program.functions.iter().map(|it| it.name.as_str());
    let functions = names.zip(0..).collect();
    let routine = |parameters: &[String], body: &Block, scope: Scope| {
        let mut compiler = Compiler {
            dialect: rules.dialect(scope),
            functions: &functions,
            variables: parameters.iter().cloned().zip(0..).collect(),
            slots: parameters.len(),
            breaks: Vec::new(),
            code: Vec::new(),
        };
        compiler.block(body);
        compiler.push(Value::Number(0));
        compiler.add(Instruction::Return);
        Routine {
            dialect: compiler.dialect,
            parameters: parameters.len(),
            slots: compiler.slots,
            code: compiler.code,
        }
    };
    (program.functions.iter())
        .map(|it| routine(&it.parameters, &it.body, Scope::Inside))
        .chain([routine(&[], &program.main, Scope::Top)])
        .collect()
}

struct Compiler<'a, 'b> {
    dialect: &'a Dialect,
    functions: &'b HashMap<&'b str, usize>,
    variables: HashMap<String, usize>,
    slots: usize,
    /// The jumps out of the loops that are still open.
    breaks: Vec<usize>,
    code: Vec<Instruction>,
}

impl Compiler<'_, '_> {
    fn add(&mut self, instruction: Instruction) -> usize {
        self.code.push(instruction);
        self.code.len() - 1
    }

    fn push(&mut self, value: Value) -> usize {
        self.add(Instruction::Push(Ok(value)))
    }

    /// Points the jump at whatever is added next.
    fn land(&mut self, jump: usize) {
        let here = self.code.len();
        match &mut self.code[jump] {
            Instruction::Jump(to) | Instruction::JumpUnless(to) => *to = here,
            Instruction::Next { exit, .. } => *exit = here,
            other => unreachable!("{other:?} is no jump"),
        }
    }

    fn slot(&mut self, name: &str) -> usize {
        let slot = *self.variables.entry(name.to_owned()).or_insert(self.slots);
        self.slots = self.slots.max(slot + 1);
        slot
    }

    fn store(&mut self, name: &str) {
        let slot = self.slot(name);
        self.add(Instruction::Store(slot));
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Set(name, value) => {
                self.expression(value);
                self.store(name);
            }
            Statement::Emit(value) => self.consume(value, Instruction::Emit),
            Statement::Return(value) => self.consume(value, Instruction::Return),
            Statement::Call(call) => self.consume(call, Instruction::Drop),
            Statement::Break => {
                let jump = self.add(Instruction::Jump(0));
                self.breaks.push(jump);
            }
            Statement::If(branches, otherwise) => {
                let mut exits = Vec::new();
                for (test, body) in branches {
                    self.consume(test, Instruction::Apply(Site::If, 1));
                    let skip = self.add(Instruction::JumpUnless(0));
                    self.block(body);
                    exits.push(self.add(Instruction::Jump(0)));
                    self.land(skip);
                }
                self.block(otherwise);
                exits.into_iter().for_each(|exit| self.land(exit));
            }
            Statement::While(test, body) => {
                let start = self.code.len();
                self.consume(test, Instruction::Apply(Site::While, 1));
                let exit = self.add(Instruction::JumpUnless(0));
                self.loop_body(body, start, exit);
            }
            Statement::For(name, sequence, body) => {
                let slot = self.slots;
                self.slots += 2;
                self.consume(sequence, Instruction::Apply(Site::For, 1));
                self.add(Instruction::Store(slot));
                self.push(Value::Number(0));
                self.add(Instruction::Store(slot + 1));
                let start = self.add(Instruction::Next { slot, exit: 0 });
                self.store(name);
                self.loop_body(body, start, start);
            }
        }
    }

    fn loop_body(&mut self, body: &Block, start: usize, exit: usize) {
        let outer = std::mem::replace(&mut self.breaks, vec![exit]);
        self.block(body);
        self.add(Instruction::Jump(start));
        for jump in std::mem::replace(&mut self.breaks, outer) {
            self.land(jump);
        }
    }

    fn consume(&mut self, value: &Expression, by: Instruction) {
        self.expression(value);
        self.add(by);
    }

    fn expression(&mut self, expression: &Expression) {
        let reading = &self.dialect.reading;
        let (parts, instruction): (&[Expression], _) = match expression {
            &Expression::Number { minus, digits } => {
                let number = Value::Number(reading.number(minus, digits));
                (&[], Instruction::Push(Ok(number)))
            }
            Expression::Truth(truth) => {
                let truth = Value::Truth(reading.truth(*truth));
                (&[], Instruction::Push(Ok(truth)))
            }
            Expression::Text(text) => (&[], Instruction::Push(Value::of_text(&reading.text(text)))),
            Expression::Variable(name) => (&[], Instruction::Load(self.slot(name))),
            Expression::List(items) => (items, Instruction::List(items.len())),
            Expression::Primitive(primitive, args) => {
                let site = Site::Primitive(*primitive);
                (args, Instruction::Apply(site, args.len()))
            }
            Expression::Call(name, args) => {
                (args, Instruction::Call(self.functions[name.as_str()]))
            }
        };
        for part in parts {
            self.expression(part);
        }
        self.add(instruction);
    }
}
