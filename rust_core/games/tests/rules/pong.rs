use crate::steps::{close, rules};

rules! { "pong";
    fn the_ball_flies_straight_until_it_hits_something(step) {
        for (was, is) in step.survivors(2..3) {
            assert!(is.top() >= 0.03 - 1e-5 && is.bottom() <= 0.97 + 1e-5);
            if step.world.events.is_empty() {
                assert_eq!((is.x, is.y, is.vx, is.vy), (was.x + was.vx, was.y + was.vy, was.vx, was.vy));
            }
        }
    }

    fn a_paddle_in_the_way_returns_the_ball_faster_and_aimed(step) {
        for (was, is) in step.survivors(2..3) {
            let paddle = &step.after[usize::from(was.vx > 0.0)];
            let [was_out, is_out] = [was.x, was.x + was.vx].map(|x| !(0.105..=0.895).contains(&x));
            let is_met = !was_out && is_out && (is.y - paddle.y).abs() <= 0.125;
            assert_eq!(is.vx * was.vx < 0.0, is_met);
            assert!(!is_met || (is.vx.abs() >= was.vx.abs() && close(is.vy, 0.36 * (is.y - paddle.y))));
        }
    }

    fn paddles_slide_between_the_walls(step) {
        for (was, is) in step.survivors(0..2) {
            assert!(is.x == was.x && is.top() >= 0.03 - 1e-5 && is.bottom() <= 0.97 + 1e-5);
        }
        let (was, is) = step.slot(0);
        assert!(close(is.y, (was.y + 0.035 * step.buttons.downwards()).clamp(0.13, 0.87)));
    }

    fn a_ball_that_gets_past_scores_for_the_other_side(step) {
        let (was, is) = step.slot(2);
        assert_eq!(step.world.points == 1, was.alive && is.x == 1.0);
        assert_eq!(step.lives_lost == 1, was.alive && is.x == 0.0);
        assert_eq!(step.world.over, step.world.score == 3 || step.world.lives == 0);
    }
}
