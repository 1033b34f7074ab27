use worldboard_games::{Entity, Field};

use crate::steps::{close, rules, wrapped};

const ROAD: f32 = 1.0;
const RIVER: f32 = 2.0;

fn beside<'a>(frog: &Entity, others: &'a [Entity], margin: f32) -> Option<&'a Entity> {
    let is_near = |other: &&Entity| wrapped(other.x - frog.x) < other.half_width + margin;
    others
        .iter()
        .filter(|other| other.y == frog.y)
        .find(is_near)
}

rules! { "frogger";
    fn traffic_keeps_its_lane_and_speed_and_wraps(step) {
        for (was, is) in (1..23).map(|slot| step.slot(slot)) {
            assert!(is.alive && is.y == was.y && is.vx == was.vx);
            assert!(close(wrapped(was.x + was.vx - is.x), 0.0));
        }
    }

    fn a_living_frog_is_clear_of_cars_and_on_a_log(step) {
        for (_, frog) in step.survivors(0..1) {
            assert!(beside(frog, &step.after[1..13], frog.half_width - 1e-5).is_none());
            assert_eq!(frog[Field::LaneType] == RIVER, beside(frog, &step.after[13..23], 1e-5).is_some());
        }
    }

    fn each_death_has_its_cause(step) {
        let frog = &step.after[0];
        if step.saw("run_over") {
            assert_eq!(frog[Field::LaneType], ROAD);
            assert!(beside(frog, &step.after[1..13], frog.half_width + 1e-5).is_some());
        }
        if step.saw("drowned") {
            assert_eq!(frog[Field::LaneType], RIVER);
            assert!(beside(frog, &step.after[13..23], -1e-5).is_none());
        }
        let causes = ["run_over", "drowned", "swept_away", "home_missed"];
        assert_eq!(step.lives_lost == 1, causes.iter().any(|cause| step.saw(cause)));
    }

    fn the_frog_rides_its_log_and_hops_one_cell_as_told(step) {
        for (was, is) in step.survivors(0..1) {
            let drift = beside(was, &step.before[13..23], 1e-5).map_or(0.0, |log| log.vx);
            let (across, down) = (11.0 * (is.x - was.x - drift), 11.0 * (is.y - was.y));
            assert!(close(across, 0.0) || close(across, step.buttons.across()));
            assert!(close(down, 0.0) || (close(down, step.buttons.downwards()) && close(across, 0.0)));
        }
    }

    fn a_home_is_filled_once_by_a_frog_in_it(step) {
        for (was, is) in (23..28).map(|slot| step.slot(slot)).filter(|(was, is)| was != is) {
            assert_eq!((was[Field::Reached], is[Field::Reached], step.world.points), (0.0, 1.0, 5));
            assert!(beside(&step.after[0], &[*is], 1e-5).is_some());
        }
        let are_full = step.after[23..].iter().all(|home| home[Field::Reached] == 1.0);
        assert_eq!(step.world.over, are_full || step.world.lives == 0);
    }
}
