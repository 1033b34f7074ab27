use proptest::prelude::*;
use worldboard_games::{
    ACTIONS, Buttons, Entity, Field, GAMES, Policy, STATE, Spec, play, render, stage,
};

use crate::steps::{config, scripts};

fn games() -> impl Strategy<Value = usize> {
    0..GAMES.len()
}

fn total_score(spec: &'static Spec, policy: Policy) -> f32 {
    let rewards = (0..20).flat_map(|seed| {
        play(spec, seed, Some(policy), &[], 128)
            .unwrap()
            .recording
            .rewards
    });
    rewards.sum()
}

#[test]
fn skill_outscores_chance() {
    for spec in GAMES {
        let (skilled, random) = (
            total_score(spec, Policy::Skilled),
            total_score(spec, Policy::Random),
        );
        assert!(
            skilled > 1.4 * random,
            "{}: {skilled} to {random}",
            spec.name
        );
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn states_stay_within_the_published_ranges(game in games(), script in scripts()) {
        let most = [1.0, 15.0, 3.0, 1.0, 4.0, 1.0, 0.0, 1.0, 0.0, 15.0, 46.0, 2.0, 0.0, 0.0];
        script.check(GAMES[game].name, |step| {
            for (entity, (_, kind)) in step.after.iter().zip(GAMES[game].slots()) {
                assert!((0.0..=1.0).contains(&entity.x) && (0.0..=1.0).contains(&entity.y));
                for (index, value) in entity.fields.iter().enumerate() {
                    let is_declared = kind.fields.iter().any(|&field| field as usize == index);
                    let most = if is_declared { most[index] } else { 0.0 };
                    assert!((0.0..=most).contains(value), "{}", Field::NAMES[index]);
                }
            }
        });
    }

    #[test]
    fn scenery_and_the_dead_keep_still(game in games(), script in scripts()) {
        script.check(GAMES[game].name, |step| {
            for (slot, (_, kind)) in GAMES[game].slots().enumerate() {
                let (was, is) = step.slot(slot);
                if !kind.is_mutable() || (!was.alive && !is.alive && !step.world.spawned) {
                    assert_eq!(was, is);
                }
            }
        });
    }

    #[test]
    fn flags_and_events_tell_what_happened(game in games(), script in scripts()) {
        script.check(GAMES[game].name, |step| {
            assert_eq!(step.lives_lost, u32::from(step.world.died));
            assert_eq!(step.world.lives == 0, step.saw("game_over") && step.world.over);
            let is_born = |(was, is): (&Entity, &Entity)| is.alive && !was.alive;
            assert!(step.world.spawned || !step.before.iter().zip(step.after).any(is_born));
            assert!(step.world.events.iter().all(|event| GAMES[game].events.contains(event)));
        });
    }

    #[test]
    fn recorded_actions_alone_replay_an_episode(game in games(), seed: u128) {
        let first = play(GAMES[game], seed, None, &[], 60).unwrap().recording;
        let pressed = |row: &[f32]| Buttons::from_channels(&row.iter().map(|&on| on > 0.5).collect::<Vec<_>>());
        let actions: Vec<_> = first.actions.chunks(ACTIONS).map(pressed).collect();
        let again = play(GAMES[game], seed, Some(Policy::Random), &actions, 60).unwrap().recording;
        prop_assert_eq!(first, again);
    }

    #[test]
    fn every_bit_of_the_seed_counts(game in games(), seed: u128, bit in 0..128) {
        let [a, b] = [seed, seed ^ (1_u128 << bit)].map(|seed| play(GAMES[game], seed, None, &[], 20).unwrap());
        prop_assert_ne!(a.recording.states, b.recording.states);
    }

    #[test]
    fn a_scenario_is_one_window_with_its_event_after_the_context(
        game in games(), event: prop::sample::Index, seed: u128,
    ) {
        let staged = stage(GAMES[game], seed, None, *event.get(GAMES[game].events)).unwrap();
        let (key_frame, terminals) = (staged.key_frame.unwrap(), staged.recording.terminals);
        prop_assert_eq!(terminals.len(), 28);
        let latest = if terminals[27] { 27 } else { 17 };
        prop_assert!((9..=latest).contains(&key_frame));
        prop_assert!(!terminals[..27].contains(&true));
    }

    #[test]
    fn any_floats_can_be_drawn(game in games(), state in [prop::num::f32::ANY; STATE]) {
        let states = state.repeat(GAMES[game].entities());
        prop_assert_eq!(render(GAMES[game], &states, 8).unwrap().len(), 8 * 8 * 3);
    }
}
