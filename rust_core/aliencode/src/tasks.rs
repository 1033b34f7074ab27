//! Draws the held-out tasks, and checks each promise that is made of them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::feedback::{Case, Solution};
use crate::limits::FUEL;
use crate::parser::parse;
use crate::rules::Rules;
use crate::steps::{Chain, Sort};
use crate::translate::translate;
use crate::value::Value;

const EXAMPLES: usize = 3;
const HIDDEN_CASES: usize = 24;
const TASKS_PER_LEVEL: usize = 14;
const TRIES_PER_LEVEL: usize = 2_000;
/// Leaves room for answers that are far less thrifty than the witness.
const WITNESS_FUEL: usize = FUEL / 10;

struct Level {
    needs: RangeInclusive<usize>,
    steps: [i64; 2],
}

const LEVELS: [Level; 5] = [
    Level {
        needs: 1..=2,
        steps: [1, 2],
    },
    Level {
        needs: 3..=4,
        steps: [1, 2],
    },
    Level {
        needs: 5..=7,
        steps: [2, 3],
    },
    Level {
        needs: 8..=10,
        steps: [3, 4],
    },
    Level {
        needs: 11..=usize::MAX,
        steps: [4, 5],
    },
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// From 1. It follows from how many rules the task needs.
    pub level: usize,
    pub statement: String,
    pub examples: Vec<Case>,
    pub hidden: Vec<Case>,
    /// Passes under the manual's rules, and fails in the world.
    pub trusting: String,
    /// Passes in the world.
    pub witness: String,
    /// Each rule without which the witness fails, or which a solution cannot be written in
    /// ignorance of. The second covers primitives that the witness has to avoid.
    pub needs: Vec<String>,
}

pub(crate) struct Setter<'a> {
    rules: &'a Rules,
    manual: Rules,
    /// For each rule, the world without it.
    near_misses: Vec<(&'static str, Rules)>,
}

impl<'a> Setter<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let ids = rules.changed().map(|(entry, _)| entry.id.as_str());
        Self {
            rules,
            manual: Rules::default(),
            near_misses: ids.map(|id| (id, rules.without(id))).collect(),
        }
    }

    /// Above the first level, every other task needs one of `favoured`, if there are any.
    /// `None` if these rules leave too few tasks of some level.
    pub fn draw(&self, favoured: &[&str], dice: &mut Dice) -> Option<Vec<Task>> {
        let mut tasks: Vec<Task> = Vec::new();
        let mut shapes: Vec<Vec<&str>> = Vec::new();
        for (level, number) in LEVELS.iter().zip(1..) {
            let mut tries = 0..TRIES_PER_LEVEL;
            while tasks.len() < number * TASKS_PER_LEVEL {
                tries.next()?;
                let [fewest, most] = level.steps;
                let chain = Chain::draw(dice.between(fewest, most) as usize, dice);
                let shape = chain.0.iter().map(|it| it.family.id.as_str()).collect();
                if shapes.contains(&shape) {
                    continue;
                }
                let is_free = number == 1 || tasks.len() % 2 == 1 || favoured.is_empty();
                let suits = |needs: &[&str]| {
                    level.needs.contains(&needs.len())
                        && (is_free || needs.iter().any(|id| favoured.contains(id)))
                };
                if let Some(task) = self.task(&chain, number, suits, dice) {
                    tasks.push(task);
                    shapes.push(shape);
                }
            }
        }
        dice.shuffle(&mut tasks);
        Some(tasks)
    }

    fn task(
        &self,
        chain: &Chain,
        level: usize,
        suits: impl Fn(&[&str]) -> bool,
        dice: &mut Dice,
    ) -> Option<Task> {
        let program = parse(&chain.source()).expect("valid steps");
        let witness = translate(&program, self.rules);
        // A rule that leaves the text as it is cannot be needed, and most others are.
        let suspects: Vec<_> = (self.near_misses.iter())
            .map(|(id, near_miss)| (*id, near_miss, translate(&program, near_miss)))
            .filter(|(_, _, ignorant)| *ignorant != witness)
            .collect();
        if !suits(&suspects.iter().map(|it| it.0).collect::<Vec<_>>()) {
            return None;
        }
        let trusting = translate(&program, &self.manual);
        let mut hidden = self.cases(chain, &trusting, dice)?;
        let examples = hidden.split_off(HIDDEN_CASES);
        let is_sound = is_varied(&hidden, chain.gives())
            && self.has_no_idle_step(chain, &hidden)
            && !self.rules.passes(&trusting, &hidden)
            && (self.rules).passes_within(WITNESS_FUEL, &witness, &hidden)
            && self.rules.passes(&witness, &examples);
        if !is_sound {
            return None;
        }
        let needs: Vec<_> = (suspects.iter())
            .filter(|(_, near_miss, ignorant)| {
                !near_miss.passes(&witness, &hidden) || !self.rules.passes(ignorant, &hidden)
            })
            .map(|it| it.0)
            .collect();
        suits(&needs).then(|| Task {
            level,
            statement: chain.statement(),
            examples,
            hidden,
            trusting,
            witness,
            needs: needs.into_iter().map(str::to_owned).collect(),
        })
    }

    /// With inputs that all differ. `None` if the chain has no meaning for too many.
    fn cases(&self, chain: &Chain, trusting: &str, dice: &mut Dice) -> Option<Vec<Case>> {
        let solution = Solution::new(trusting, &self.manual)?;
        let wanted = HIDDEN_CASES + EXAMPLES;
        let mut cases: Vec<Case> = Vec::new();
        let mut tries = 0..wanted * 3 / 2;
        while cases.len() < wanted {
            tries.next()?;
            let inputs: Vec<_> = chain.takes().iter().map(|it| it.draw(dice)).collect();
            let is_new = cases.iter().all(|case| case.inputs != inputs);
            match solution.run(&inputs, WITNESS_FUEL) {
                // Larger numbers would not survive JSON in a browser.
                Ok(output) if is_new && is_modest(&output) => cases.push(Case { inputs, output }),
                _ => {}
            }
        }
        Some(cases)
    }

    fn has_no_idle_step(&self, chain: &Chain, cases: &[Case]) -> bool {
        let is_idle = |at: usize| {
            let mut rest = chain.clone();
            let family = rest.0.remove(at).family;
            family.takes == [family.gives]
                && !rest.0.is_empty()
                && self.manual.passes(&rest.source(), cases)
        };
        !(0..chain.0.len()).any(is_idle)
    }
}

fn is_modest(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.unsigned_abs() < 1 << 53,
        other => other.size() <= 200 && other.list().unwrap_or(&[]).iter().all(is_modest),
    }
}

/// Neither a constant nor the input itself is right for most cases.
fn is_varied(cases: &[Case], gives: Sort) -> bool {
    let most = if gives == Sort::Truth { 16 } else { 12 };
    let count = |holds: &dyn Fn(&Case) -> bool| cases.iter().filter(|it| holds(it)).count();
    count(&|case| case.inputs[0] == case.output) <= 18
        && (cases.iter()).all(|one| count(&|case| case.output == one.output) <= most)
}
