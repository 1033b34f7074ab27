use crate::steps::{close, rules};

rules! { "racer";
    fn no_two_cars_overlap(step) {
        for (slot, car) in step.after.iter().enumerate() {
            assert!(!step.after[..slot].iter().any(|other| other.touches(car)));
        }
    }

    fn traffic_keeps_its_lane_and_comes_faster_the_faster_the_car(step) {
        for (was, is) in step.survivors(1..6) {
            assert!(is.x == was.x && is.vy > 0.0 && close(is.y, was.y + is.vy));
        }
        for (before, after) in step.survivors(0..1).filter(|(was, is)| is.y < was.y - 0.01 && was.vy < 0.0) {
            assert!(step.survivors(1..6).all(|(was, is)| is.vy > was.vy), "{before:?} {after:?}");
        }
    }

    fn traffic_enters_at_the_top_and_scores_at_the_bottom_unless_it_is_hit(step) {
        let slots = || (1..6).map(|slot| step.slot(slot));
        assert!(slots().all(|(was, is)| was.alive || !is.alive || is.y == 0.0));
        let gone = || slots().filter(|(was, is)| was.alive && !is.alive);
        assert_eq!(step.world.points as usize, gone().filter(|(_, is)| is.y == 1.0).count());
        assert_eq!(step.lives_lost as usize, gone().filter(|(_, is)| is.y < 1.0).count());
    }

    fn the_car_steers_with_inertia_and_stays_on_the_road(step) {
        for (was, is) in step.survivors(0..1) {
            let wanted = was.x + 0.6 * was.vx + 0.014 * step.buttons.across();
            assert!(close(is.x, wanted.clamp(0.185, 0.815)));
            assert!(!step.saw("barrier_scrape") || is.y >= was.y);
        }
    }
}
