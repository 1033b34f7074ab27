//! What a world does with a probe, and with an answer.

use serde::{Deserialize, Serialize};

use crate::compile::{Routine, compile};
use crate::error::Stop;
use crate::limits::{ANSWER_BYTES, FUEL, LINE_WIDTH, PROBE_BYTES};
use crate::machine::Machine;
use crate::parser::parse;
use crate::rules::Rules;
use crate::syntax::Program;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feedback {
    pub output: Vec<String>,
    /// Says nothing of why: a missing primitive fails as a division by zero does.
    pub failed: bool,
    /// What is wrong with a text that is no program. It is the same in every world.
    pub syntax: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub inputs: Vec<Value>,
    pub output: Value,
}

/// An editor's line endings, byte order mark and outer blank lines do not count towards a limit.
fn read(source: &str, most_bytes: usize) -> Result<Program, String> {
    let counted = source.trim_start_matches('\u{feff}').trim();
    if counted.len() - counted.matches("\r\n").count() > most_bytes {
        return Err(format!(
            "the program is over {most_bytes} bytes. Shorten it"
        ));
    }
    parse(source).map_err(|error| error.to_string())
}

fn line(value: &Value) -> String {
    let mut line = value.to_string();
    if line.len() > LINE_WIDTH {
        line.replace_range(LINE_WIDTH - 3.., "...");
    }
    line
}

impl Rules {
    pub fn probe(&self, source: &str) -> Feedback {
        let failure = |syntax| Feedback {
            output: Vec::new(),
            failed: true,
            syntax,
        };
        let program = match read(source, PROBE_BYTES) {
            Ok(program) => program,
            Err(problem) => return failure(Some(problem)),
        };
        let routines = compile(&program, self);
        let mut machine = Machine::new(&routines, FUEL);
        match machine.run(program.functions.len(), &[]) {
            Err(Stop::Limit) => failure(None),
            outcome => Feedback {
                output: machine.emitted.iter().map(line).collect(),
                failed: outcome.is_err(),
                syntax: None,
            },
        }
    }

    /// Whether the answer's `solve` gives the output of every case.
    pub fn passes(&self, answer: &str, cases: &[Case]) -> bool {
        self.passes_within(FUEL, answer, cases)
    }

    pub(crate) fn passes_within(&self, fuel: usize, answer: &str, cases: &[Case]) -> bool {
        Solution::new(answer, self).is_some_and(|solution| {
            let holds = |case: &Case| solution.run(&case.inputs, fuel).as_ref() == Ok(&case.output);
            cases.iter().all(holds)
        })
    }
}

pub(crate) struct Solution<'a> {
    routines: Vec<Routine<'a>>,
    solve: usize,
}

impl<'a> Solution<'a> {
    pub fn new(answer: &str, rules: &'a Rules) -> Option<Self> {
        let program = read(answer, ANSWER_BYTES).ok()?;
        let solve = program.functions.iter().position(|it| it.name == "solve")?;
        let routines = compile(&program, rules);
        Some(Self { routines, solve })
    }

    pub fn run(&self, inputs: &[Value], fuel: usize) -> Result<Value, Stop> {
        Machine::new(&self.routines, fuel).run(self.solve, inputs)
    }
}
