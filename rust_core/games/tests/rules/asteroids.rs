use worldboard_games::{Buttons, Entity, Field};

use crate::steps::{alive, close, rules, wrapped};

fn pieces(rocks: &[Entity]) -> u32 {
    let alive = rocks.iter().filter(|rock| rock.alive);
    alive.map(|rock| 1 << rock[Field::SizeClass] as u32).sum()
}

rules! { "asteroids";
    fn bullets_fly_straight_wrap_and_age(step) {
        for (was, is) in step.survivors(1..5).filter(|(_, is)| is[Field::Age] > 0.0) {
            assert!(close(wrapped(was.x + was.vx - is.x) + wrapped(was.y + was.vy - is.y), 0.0));
            assert_eq!(is[Field::Age], was[Field::Age] + 1.0 / 16.0);
            assert!(is[Field::Age] < 1.0);
        }
    }

    fn bullets_come_only_from_firing(step) {
        if alive(&step.after[1..5]) > alive(&step.before[1..5]) {
            assert!(step.buttons.has(Buttons::FIRE) && step.before[0].alive);
        }
    }

    fn rocks_drift_and_wrap_until_they_are_shot(step) {
        if step.world.points == 0 {
            assert!(alive(&step.after[5..]) >= alive(&step.before[5..]));
            for (was, is) in step.survivors(5..20) {
                assert!(close(wrapped(was.x + was.vx - is.x) + wrapped(was.y + was.vy - is.y), 0.0));
                assert_eq!(is[Field::Hp] < was[Field::Hp], is[Field::Hp] != was[Field::Hp] && step.saw("rock_cracked"));
            }
        }
    }

    fn a_split_gives_two_of_the_next_size(step) {
        if !step.saw("rock_destroyed") {
            // A large rock, which holds four small ones, may arrive in the same step.
            let gained = pieces(&step.after[5..]) - pieces(&step.before[5..]);
            assert!([0, 4].contains(&gained));
            let more = alive(&step.after[5..]) - alive(&step.before[5..]) - gained as usize / 4;
            assert_eq!(more > 0, step.saw("rock_split"));
        }
    }

    fn the_ship_speeds_up_only_under_thrust_and_never_rests_in_a_rock(step) {
        for (was, is) in step.survivors(0..1) {
            assert!(close(is.facing.0.hypot(is.facing.1), 1.0));
            assert!(step.buttons.has(Buttons::UP) || is.vx.hypot(is.vy) <= was.vx.hypot(was.vy));
            for rock in step.after[5..].iter().filter(|rock| rock.alive) {
                assert!(wrapped(rock.x - is.x).hypot(wrapped(rock.y - is.y)) > rock.half_width);
            }
        }
    }
}
