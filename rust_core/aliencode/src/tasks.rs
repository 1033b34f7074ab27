//! Draws the held-out tasks, and checks each promise that is made of them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::catalogue::Site;
use crate::dice::Dice;
use crate::feedback::{Case, Solution};
use crate::limits::FUEL;
use crate::parser::parse;
use crate::rules::Rules;
use crate::steps::{Chain, Sort};
use crate::translate::{Translation, translate};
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
    near_misses: Vec<NearMiss>,
}

/// The world without one of its rules.
struct NearMiss {
    id: &'static str,
    site: Option<Site>,
    rules: Rules,
}

impl<'a> Setter<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let near_misses = rules.changed().map(|(entry, variant)| NearMiss {
            id: &entry.id,
            site: variant.change.as_ref().map(|it| it.site),
            rules: rules.without(&entry.id),
        });
        Self {
            rules,
            manual: Rules::default(),
            near_misses: near_misses.collect(),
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
                let is_free = number == 1 || tasks.len() % 2 == 1;
                let wanted = if is_free { &[] } else { favoured };
                if let Some(task) = self.task(&chain, number, wanted, dice) {
                    tasks.push(task);
                    shapes.push(shape);
                }
            }
        }
        dice.shuffle(&mut tasks);
        Some(tasks)
    }

    /// `None` unless the chain makes a sound task of that level, which needs one of `wanted`.
    fn task(&self, chain: &Chain, level: usize, wanted: &[&str], dice: &mut Dice) -> Option<Task> {
        let counts = &LEVELS[level - 1].needs;
        let is_wanted = |rules: &[&NearMiss]| {
            wanted.is_empty() || rules.iter().any(|it| wanted.contains(&it.id))
        };
        let suits = |rules: &[&NearMiss]| counts.contains(&rules.len()) && is_wanted(rules);
        let program = parse(&chain.source()).expect("valid steps");
        let Translation {
            source: witness,
            visited,
        } = translate(&program, self.rules);
        let ignorant = |of: &NearMiss| translate(&program, &of.rules).source;

        // Most chains do not suit, so the cheapest signs of that come first.
        let mut needs: Vec<_> = (self.near_misses.iter())
            .filter(|it| it.site.is_none_or(|site| visited[site.index()]))
            .collect();
        let repairs = needs.iter().filter(|it| it.site.is_some()).count();
        if repairs > *counts.end() || needs.len() < *counts.start() || !is_wanted(&needs) {
            return None;
        }
        needs.retain(|it| it.site.is_some() || ignorant(it) != witness);
        if !suits(&needs) {
            return None;
        }

        let trusting = translate(&program, &self.manual).source;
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
        needs.retain(|it| {
            !it.rules.passes(&witness, &hidden) || !self.rules.passes(&ignorant(it), &hidden)
        });
        suits(&needs).then(|| Task {
            level,
            statement: chain.statement(),
            examples,
            hidden,
            trusting,
            witness,
            needs: needs.iter().map(|it| it.id.to_owned()).collect(),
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
