use worldboard_games::{Buttons, Entity};

use crate::steps::{close, rules};

fn surface(girder: &Entity, x: f32) -> f32 {
    girder.top() + (x - girder.x) * girder.facing.0 * girder.facing.1
}

fn girder_under<'a>(body: &Entity, all: &'a [Entity]) -> Option<&'a Entity> {
    let spans = |girder: &&Entity| (body.x - girder.x).abs() <= girder.half_width;
    all[12..]
        .iter()
        .filter(spans)
        .find(|girder| (surface(girder, body.x) - body.bottom()).abs() < 2e-7)
}

fn is_on_ladder(body: &Entity, all: &[Entity]) -> bool {
    all[9..12].iter().any(|ladder| {
        ladder.x == body.x && (ladder.top()..ladder.bottom()).contains(&body.bottom())
    })
}

rules! { "kong";
    fn barrels_roll_downhill_and_only_blue_ones_take_ladders(step) {
        for slot in 1..7 {
            for (was, is) in step.survivors(slot..slot + 1).filter(|(was, is)| is.y > was.y - 0.3) {
                assert!(is.y >= was.y - 1e-5);
                let takes_ladder = slot >= 5 && is_on_ladder(is, step.after);
                if let Some(girder) = girder_under(was, step.before).filter(|_| !takes_ladder) {
                    assert!((is.x - was.x) * girder.facing.0 > 0.0);
                }
            }
        }
    }

    fn nothing_passes_through_a_girder_but_by_a_ladder(step) {
        for (was, is) in step.survivors(0..7).filter(|(was, is)| is.y > was.y - 0.3) {
            let spans = |girder: &&Entity| [was.x, is.x].iter().all(|x| (x - girder.x).abs() < girder.half_width);
            for girder in step.after[12..].iter().filter(spans) {
                let [was_below, is_below] = [was, is].map(|at| at.bottom() > surface(girder, at.x) + 1e-4);
                assert!(was_below == is_below || is_on_ladder(was, step.before) || is_on_ladder(is, step.after));
            }
        }
    }

    fn the_climber_jumps_from_girders_and_falls_ever_faster(step) {
        for (was, is) in step.survivors(0..1) {
            let [stood, stands] = [was, is].map(|at| girder_under(at, step.after).is_some());
            if stood {
                assert_eq!(step.buttons.has(Buttons::JUMP), close(is.vy, -0.028));
            } else if !stands && !is_on_ladder(was, step.before) {
                assert!(close(is.vy, was.vy + 0.005));
            }
        }
    }

    fn a_barrel_kills_and_the_prize_wins(step) {
        let climber = &step.after[0];
        assert!(!step.after[1..7].iter().any(|barrel| barrel.touches(climber)));
        let victim = Entity { alive: true, ..*climber };
        assert!(step.lives_lost == 0 || step.after[1..7].iter().any(|barrel| barrel.touches(&victim)));
        assert_eq!(step.world.over, climber.touches(&step.after[8]) || step.world.lives == 0);
    }
}
