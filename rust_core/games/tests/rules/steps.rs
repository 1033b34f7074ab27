use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use worldboard_games::{Buttons, Entity, Match, World, find};

/// A seed, and spells of play: each some frames of any buttons at all, or of skill.
#[derive(Clone, Debug)]
pub struct Script {
    pub seed: u128,
    spells: Vec<(Option<[bool; 6]>, usize)>,
}

pub fn scripts() -> impl Strategy<Value = Script> {
    let spell = prop_oneof![
        (any::<[bool; 6]>().prop_map(Some), 1..8_usize),
        (Just(None), 1..25_usize)
    ];
    (any::<u128>(), prop::collection::vec(spell, 1..40))
        .prop_map(|(seed, spells)| Script { seed, spells })
}

/// Seeded, as a float can land within a property's tolerance of a threshold by chance.
pub fn config() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (48, RngSeed::Fixed(0));
    }
    config
}

pub struct Step<'a> {
    pub before: &'a [Entity],
    pub buttons: Buttons,
    pub after: &'a [Entity],
    pub world: &'a World,
    pub lives_lost: u32,
}

impl Step<'_> {
    pub fn saw(&self, event: &str) -> bool {
        self.world.events.iter().any(|each| each.name == event)
    }

    pub fn slot(&self, slot: usize) -> (&Entity, &Entity) {
        (&self.before[slot], &self.after[slot])
    }

    /// Those that were alive on both sides of the step.
    pub fn survivors(
        &self,
        slots: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (&Entity, &Entity)> {
        slots
            .map(|slot| self.slot(slot))
            .filter(|(was, is)| was.alive && is.alive)
    }
}

impl Script {
    pub fn check(&self, game: &str, mut property: impl FnMut(&Step)) {
        let mut game = Match::new(find(game).unwrap(), self.seed);
        for held in self
            .spells
            .iter()
            .flat_map(|&(held, frames)| std::iter::repeat_n(held, frames))
        {
            if game.world.over {
                return;
            }
            let buttons = held.map_or_else(|| game.skilled(), |on| Buttons::from_channels(&on));
            let (before, lives) = (game.world.entities.clone(), game.world.lives);
            game.step(buttons);
            let world = &game.world;
            property(&Step {
                before: &before,
                buttons,
                after: &world.entities,
                world,
                lives_lost: lives - world.lives,
            });
        }
    }
}

pub fn close(a: f32, b: f32) -> bool {
    (a - b).abs() < 1e-4
}

/// The distance, where the edges are joined.
pub fn wrapped(gap: f32) -> f32 {
    (gap - gap.round()).abs()
}

pub fn alive(entities: &[Entity]) -> usize {
    entities.iter().filter(|entity| entity.alive).count()
}

/// Each becomes a test that the body holds at every step of the game.
macro_rules! rules {
    ($game:expr; $(fn $name:ident($step:ident) $body:block)+) => {
        proptest::proptest! {
            #![proptest_config(crate::steps::config())]
            $(
                #[test]
                fn $name(script in crate::steps::scripts()) {
                    script.check($game, |$step| $body);
                }
            )+
        }
    };
}
pub(crate) use rules;
