use worldboard_games::{Buttons, Entity, Field};

use crate::steps::{alive, close, rules};

fn stands(body: &Entity, all: &[Entity]) -> bool {
    all[15..]
        .iter()
        .any(|under| under.is_in_line_with(body) && close(under.top(), body.bottom()))
}

rules! { "platformer";
    fn the_runner_is_on_the_ground_only_on_a_platform_and_else_falls(step) {
        for (was, is) in step.survivors(0..1).filter(|_| !step.saw("enemy_stomped")) {
            if is[Field::OnGround] == 1.0 {
                assert!(stands(is, step.after) && is.vy == 0.0);
            } else if was[Field::OnGround] == 1.0 && step.buttons.has(Buttons::JUMP) {
                assert!(close(is.y - was.y, -0.06));
            } else {
                assert!(close(is.y - was.y, (was.vy + 0.008).min(0.06)));
            }
        }
    }

    fn the_runner_falls_through_a_platform_only_on_purpose(step) {
        for (was, is) in step.survivors(0..1).filter(|_| !step.buttons.has(Buttons::DOWN)) {
            for platform in step.after[15..].iter().filter(|each| each.is_in_line_with(is)) {
                assert!(!(was.bottom()..is.bottom() - 1e-4).contains(&platform.top()));
            }
        }
    }

    fn enemies_patrol_their_platforms_and_die_only_from_above(step) {
        for (was, is) in (1..5).map(|slot| step.slot(slot)).filter(|(was, _)| was.alive) {
            assert!(stands(is, step.after) && close((is.x - was.x).abs(), was.vx.abs()));
            assert!(is.alive || (step.before[0].bottom() <= is.y && step.after[0].vy < 0.0));
        }
    }

    fn coins_go_when_touched_and_score(step) {
        let runner = &step.after[0];
        for (was, is) in (5..15).map(|slot| step.slot(slot)) {
            assert_eq!(is.alive, was.alive && !(step.before[0].alive && runner.touches(was)));
        }
        let gone = |slots: std::ops::Range<usize>| alive(&step.before[slots.clone()]) - alive(&step.after[slots]);
        assert_eq!(step.world.points as usize, gone(5..15) + 2 * gone(1..5));
    }
}
