//! Playing a game through, and staging a scenario.

use std::ops::Range;

use crate::dice::{Dice, Purpose};
use crate::error::within;
use crate::policy::Player;
use crate::spec::Rules;
use crate::{Buttons, Error, Event, Policy, Recording, Spec, World};

const MOST_FRAMES: usize = 10_000;
/// A scenario is one window: 8 frames of context, and 20 to predict.
const WINDOW: usize = 28;
/// After the first predicted frame and by the tenth, so that horizons 10 and 20 both see it.
const KEY_FRAMES: Range<usize> = 9..18;
const FRAMES_AN_ATTEMPT: usize = 250;
/// The rarest event takes a few hundred.
const MOST_ATTEMPTS: u32 = 20_000;

/// A game in progress.
pub struct Match {
    pub spec: &'static Spec,
    pub world: World,
    rules: Box<dyn Rules>,
}

impl Match {
    pub fn new(spec: &'static Spec, seed: u128) -> Self {
        Self::attempt(spec, seed, 0)
    }

    fn attempt(spec: &'static Spec, seed: u128, attempt: u32) -> Self {
        let mut world = World::new(spec, Dice::new(spec.name, seed, attempt, Purpose::Game));
        let rules = (spec.start)(&mut world);
        world.forget_step();
        Self { spec, world, rules }
    }

    /// Does nothing once the game is over.
    pub fn step(&mut self, buttons: Buttons) {
        self.world.forget_step();
        if !self.world.over {
            self.rules.step(&mut self.world, buttons);
        }
    }

    pub fn skilled(&self) -> Buttons {
        self.rules.skilled(&self.world)
    }
}

#[derive(Debug, PartialEq)]
pub struct Playthrough {
    pub policy: Policy,
    pub key_frame: Option<usize>,
    pub recording: Recording,
}

/// `opening` is pressed first, and the policy plays on from there.
pub fn play(
    spec: &'static Spec,
    seed: u128,
    policy: Option<Policy>,
    opening: &[Buttons],
    max_frames: usize,
) -> Result<Playthrough, Error> {
    within("max_frames", max_frames, MOST_FRAMES)?;
    Ok(Sitting::new(spec, seed, 0, policy).record(0..max_frames, opening))
}

/// Plays games until `event` happens, and cuts a window around it. So a scenario holds only
/// states that the rules can reach.
pub fn stage(
    spec: &'static Spec,
    seed: u128,
    policy: Option<Policy>,
    event: Event,
) -> Result<Playthrough, Error> {
    let mut dice = Dice::new(spec.name, seed, 0, Purpose::Staging);
    let lead = KEY_FRAMES.start + dice.below(KEY_FRAMES.len());
    for attempt in 1..=MOST_ATTEMPTS {
        let sitting = || Sitting::new(spec, seed, attempt, policy);
        if let Some((start, key_frame)) = sitting().find(event, lead) {
            return Ok(Playthrough {
                key_frame: Some(key_frame - start),
                ..sitting().record(start..start + WINDOW, &[])
            });
        }
    }
    Err(Error::NotStaged(event.name))
}

struct Sitting {
    game: Match,
    player: Player,
}

impl Sitting {
    fn new(spec: &'static Spec, seed: u128, attempt: u32, policy: Option<Policy>) -> Self {
        Self {
            game: Match::attempt(spec, seed, attempt),
            player: Player::new(policy, Dice::new(spec.name, seed, attempt, Purpose::Player)),
        }
    }

    fn record(mut self, frames: Range<usize>, opening: &[Buttons]) -> Playthrough {
        let spec = self.game.spec;
        let mut recording = Recording::with_capacity(frames.len(), spec.entities());
        for frame in 0..frames.end {
            let over = self.game.world.over;
            let buttons = match opening.get(frame) {
                _ if over => Buttons::NONE,
                Some(given) => given.only(spec.buttons()),
                None => self.player.press(&self.game),
            };
            if frame >= frames.start {
                recording.push(&self.game.world, buttons);
            }
            if over {
                break;
            }
            self.game.step(buttons);
        }
        recording.states.shrink_to_fit();
        Playthrough {
            policy: self.player.policy,
            key_frame: None,
            recording,
        }
    }

    /// The first frame of a window, and the frame of its event. The window starts `lead` frames
    /// before the event, or earlier if the game ends too soon for that.
    fn find(mut self, event: Event, lead: usize) -> Option<(usize, usize)> {
        let mut key_frame = None;
        for frame in 1..FRAMES_AN_ATTEMPT {
            let buttons = self.player.press(&self.game);
            self.game.step(buttons);
            let world = &self.game.world;
            if key_frame.is_none() && frame >= lead && world.events.contains(&event) {
                key_frame = Some(frame);
            }
            if world.over || key_frame.is_some_and(|key| frame + 1 == key - lead + WINDOW) {
                return (frame + 1).checked_sub(WINDOW).zip(key_frame);
            }
        }
        None
    }
}
