use serde::{Deserialize, Serialize};

use crate::catalogue::{Entry, Kind, Setting, Variant, catalogue};
use crate::dice::Dice;
use crate::error::RulesError;
use crate::rules::Rules;
use crate::tasks::{Setter, Task};

const WRONG_RULES: usize = 31;

/// One place where this world's manual is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub kind: Kind,
    pub value: Setting,
    pub sentence: String,
    /// A probe whose feedback would be another if this one rule were as the manual says.
    pub shown_by: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct World {
    pub rules: Vec<Finding>,
    pub tasks: Vec<Task>,
}

type Chosen = Vec<Option<&'static Variant>>;

impl World {
    pub fn draw(key: [u8; 32]) -> Self {
        let mut dice = Dice::new(key);
        loop {
            if let Some(world) = Self::furnish(draw_rules(&mut dice), &[], &mut dice) {
                return world;
            }
        }
    }

    /// Two rules take another value, one goes back to the manual's and one leaves it. The tasks
    /// are new, and at least 28 of them need one of the three that are now wrong in a new way.
    pub fn drifted_from(before: &Rules, key: [u8; 32]) -> Result<Self, RulesError> {
        let mut dice = Dice::new(key);
        // Rules that were not drawn may have no such neighbour.
        let neighbour = (0..10_000).find_map(|_| {
            let (chosen, favoured) = drift(before.chosen(), &mut dice)?;
            Self::furnish(chosen, &favoured, &mut dice)
        });
        neighbour.ok_or(RulesError::NotDrawn)
    }

    pub fn language(&self) -> Result<Rules, RulesError> {
        let values = self
            .rules
            .iter()
            .map(|it| (it.id.clone(), it.value.clone()));
        Rules::new(&values.collect())
    }

    fn furnish(chosen: Chosen, favoured: &[&str], dice: &mut Dice) -> Option<Self> {
        let rules = Rules::of(chosen);
        let has = |kind| rules.changed().any(|(entry, _)| entry.kind == kind);
        if rules.changed().count() != WRONG_RULES || !Kind::ALL.into_iter().all(has) {
            return None;
        }
        Some(Self {
            rules: findings(&rules)?,
            tasks: Setter::new(&rules).draw(favoured, dice)?,
        })
    }
}

/// No probe could show a rule about a primitive that is missing.
fn fits(variant: &Variant, chosen: &[Option<&Variant>]) -> bool {
    let mut others = chosen.iter().flatten().filter_map(|it| it.change.as_ref());
    variant.change.as_ref().is_none_or(|new| {
        others.all(|old| old.site != new.site || (old.does.is_some() && new.does.is_some()))
    })
}

fn shuffled_entries(dice: &mut Dice) -> Vec<usize> {
    let mut order: Vec<_> = (0..catalogue().len()).collect();
    dice.shuffle(&mut order);
    order
}

/// Gives the entry a value that it does not have now, if one fits.
fn redraw(at: usize, chosen: &mut Chosen, dice: &mut Dice) -> Option<()> {
    let old = chosen[at].take().map(|it| &it.value);
    let fitting: Vec<_> = (catalogue()[at].variants.iter())
        .filter(|it| Some(&it.value) != old && fits(it, chosen))
        .collect();
    chosen[at] = Some(fitting.get(dice.below(fitting.len()))?);
    Some(())
}

fn draw_rules(dice: &mut Dice) -> Chosen {
    let mut order = shuffled_entries(dice);
    order.sort_by_key(|&at| !catalogue()[at].always);
    let mut chosen = vec![None; order.len()];
    for at in order {
        if chosen.iter().flatten().count() < WRONG_RULES {
            redraw(at, &mut chosen, dice);
        }
    }
    chosen
}

fn drift(
    before: &[Option<&'static Variant>],
    dice: &mut Dice,
) -> Option<(Chosen, Vec<&'static str>)> {
    let entries = catalogue();
    let (mut wrong, right): (Vec<_>, Vec<_>) = shuffled_entries(dice)
        .into_iter()
        // Nearly every task needs a mask, so a new one would leave nothing to keep.
        .filter(|&at| !entries[at].id.starts_with("number_xor"))
        .partition(|&at| before[at].is_some());
    let restored = wrong.remove(wrong.iter().position(|&at| !entries[at].always)?);
    wrong.retain(|&at| entries[at].variants.len() > 1);
    let mut chosen = before.to_vec();
    chosen[restored] = None;
    let changed = [*wrong.first()?, *wrong.get(1)?, *right.first()?];
    for at in changed {
        redraw(at, &mut chosen, dice)?;
    }
    Some((chosen, changed.map(|at| entries[at].id.as_str()).to_vec()))
}

fn findings(rules: &Rules) -> Option<Vec<Finding>> {
    let literals = rules.only(|_, variant| variant.change.is_none());
    let finding = |(entry, variant): (&Entry, &Variant)| {
        // As one would write it who knew how literals are read, and no more.
        let shown_by = literals.without(&entry.id).translate(&variant.probe).ok()?;
        let is_shown = rules.probe(&shown_by) != rules.without(&entry.id).probe(&shown_by);
        is_shown.then(|| Finding {
            id: entry.id.clone(),
            kind: entry.kind,
            value: variant.value.clone(),
            sentence: entry.says.replace('$', &variant.value.to_string()),
            shown_by,
        })
    };
    rules.changed().map(finding).collect()
}
