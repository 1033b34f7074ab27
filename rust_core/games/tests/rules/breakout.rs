use worldboard_games::Field;

use crate::steps::{alive, close, rules};

rules! { "breakout";
    fn the_ball_is_never_inside_a_brick(step) {
        assert!(!step.after[2..].iter().any(|brick| brick.touches(&step.after[1])));
    }

    fn a_brick_loses_half_a_point_to_a_ball_beside_it_and_breaks_at_none(step) {
        for (was, is) in (2..52).map(|slot| step.slot(slot)) {
            assert_eq!(is.alive, is[Field::Hp] > 0.0);
            assert!(close(is.x, 0.05 + 0.1 * is[Field::Col]) && close(is.y, 0.2 + 0.05 * is[Field::Row]));
            if was != is {
                assert_eq!(is[Field::Hp], was[Field::Hp] - 0.5);
                assert!((step.after[1].x - is.x).hypot(step.after[1].y - is.y) < 0.15);
            }
        }
        let broken = alive(&step.before[2..]) - alive(&step.after[2..]);
        assert_eq!(step.world.points as usize, broken);
    }

    fn only_the_paddle_changes_the_speed_and_it_aims_by_where_it_is_hit(step) {
        for (was, is) in step.survivors(1..2) {
            let speed = is.vx.hypot(is.vy);
            if step.saw("paddle_hit") {
                assert!(was.vy > 0.0 && is.vy < 0.0);
                assert!(close(is.vx / speed, 0.8 * (is.x - step.after[0].x) / 0.12));
            } else {
                assert!(close(speed, was.vx.hypot(was.vy)));
            }
        }
    }

    fn a_life_is_lost_at_the_bottom_and_the_game_is_won_with_the_last_brick(step) {
        let (was, is) = step.slot(1);
        assert_eq!(step.lives_lost == 1, was.alive && is.y == 1.0);
        assert_eq!(step.world.over, step.world.lives == 0 || alive(&step.after[2..]) == 0);
    }
}
