use crate::catalogue::Site;
use crate::compile::{Instruction, Routine};
use crate::error::Stop;
use crate::limits::{CALLS, ITEMS_PER_FUEL, LINES_SHOWN};
use crate::primitives::Primitive;
use crate::value::Value;

#[derive(Clone, Copy)]
struct Frame<'a> {
    routine: &'a Routine<'a>,
    next: usize,
    /// Where its variables start.
    base: usize,
}

/// One run of compiled code.
pub(crate) struct Machine<'a> {
    routines: &'a [Routine<'a>],
    fuel: usize,
    operands: Vec<Value>,
    variables: Vec<Option<Value>>,
    /// As many as a probe shows.
    pub emitted: Vec<Value>,
}

impl<'a> Machine<'a> {
    pub fn new(routines: &'a [Routine<'a>], fuel: usize) -> Self {
        Self {
            routines,
            fuel,
            operands: Vec::with_capacity(16),
            variables: Vec::with_capacity(16),
            emitted: Vec::new(),
        }
    }

    /// Calls a routine as the top level would.
    pub fn run(&mut self, routine: usize, args: &[Value]) -> Result<Value, Stop> {
        if args.len() != self.routines[routine].parameters {
            return Err(Stop::Fault);
        }
        self.operands.extend_from_slice(args);
        let mut frame = self.enter(routine)?;
        let mut callers: Vec<Frame<'a>> = Vec::new();
        loop {
            self.burn(1)?;
            let Frame { routine, base, .. } = frame;
            let reading = &routine.dialect.reading;
            frame.next += 1;
            match routine.code[frame.next - 1] {
                Instruction::Push(ref value) => self.operands.push(value.clone()?),
                Instruction::Load(slot) => {
                    let value = self.load(base + slot)?.clone();
                    self.operands.push(value);
                }
                Instruction::Store(slot) => self.variables[base + slot] = Some(self.pop()),
                Instruction::Drop => drop(self.pop()),
                Instruction::List(length) => {
                    let mut items = self.operands.split_off(self.operands.len() - length);
                    reading.list.apply(&mut items);
                    self.operands.push(Value::of_list(items)?);
                }
                Instruction::Apply(site, count) => self.apply(routine, site, count)?,
                Instruction::Call(callee) => {
                    if callers.len() == CALLS {
                        return Err(Stop::Limit);
                    }
                    let first = self.operands.len() - self.routines[callee].parameters;
                    reading.arguments.apply(&mut self.operands[first..]);
                    callers.push(frame);
                    frame = self.enter(callee)?;
                }
                Instruction::Return => {
                    self.variables.truncate(base);
                    match callers.pop() {
                        Some(caller) => frame = caller,
                        None => return Ok(self.pop()),
                    }
                }
                Instruction::Emit => {
                    let value = self.pop();
                    if self.emitted.len() < LINES_SHOWN {
                        self.emitted.push(value);
                    }
                }
                Instruction::Jump(to) => frame.next = to,
                Instruction::JumpUnless(to) => {
                    if !self.pop().truth()? {
                        frame.next = to;
                    }
                }
                Instruction::Next { slot, exit } => match self.next_item(base + slot)? {
                    Some(item) => self.operands.push(item),
                    None => frame.next = exit,
                },
            }
        }
    }

    fn burn(&mut self, fuel: usize) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Stop::Limit)?;
        Ok(())
    }

    fn pop(&mut self) -> Value {
        self.operands.pop().expect("compiled code pushes first")
    }

    fn load(&self, slot: usize) -> Result<&Value, Stop> {
        self.variables[slot].as_ref().ok_or(Stop::Fault)
    }

    fn enter(&mut self, routine: usize) -> Result<Frame<'a>, Stop> {
        let routine = &self.routines[routine];
        self.burn(routine.slots / ITEMS_PER_FUEL)?;
        let (base, next) = (self.variables.len(), 0);
        let first = self.operands.len() - routine.parameters;
        (routine.dialect.reading.parameters).apply(&mut self.operands[first..]);
        self.variables
            .extend(self.operands.drain(first..).map(Some));
        self.variables.resize(base + routine.slots, None);
        Ok(Frame {
            routine,
            next,
            base,
        })
    }

    fn apply(&mut self, routine: &Routine<'_>, site: Site, count: usize) -> Result<(), Stop> {
        let first = self.operands.len() - count;
        let args = &self.operands[first..];
        let result = routine.dialect.apply(site, args)?;
        let items = match site {
            Site::Primitive(Primitive::Length | Primitive::Item) => 0,
            Site::Primitive(Primitive::Slice) => result.size(),
            _ => args.iter().map(Value::size).sum::<usize>() + result.size(),
        };
        self.operands.truncate(first);
        self.operands.push(result);
        self.burn(items / ITEMS_PER_FUEL)
    }

    fn next_item(&mut self, slot: usize) -> Result<Option<Value>, Stop> {
        let at = self.load(slot + 1)?.number()?;
        self.variables[slot + 1] = Some(Value::Number(at + 1));
        let (sequence, at) = (self.load(slot)?, at as usize);
        (at < sequence.length()?)
            .then(|| sequence.item(at))
            .transpose()
    }
}
