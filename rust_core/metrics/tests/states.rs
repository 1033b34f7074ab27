//! The state kernel equals a plain loop, with the same bits on every path and number of threads.

use std::num::NonZero;

use ndarray::{Array2, Array3};
use proptest::prelude::*;
use worldboard_metrics::{CodePath, EntitySums, Machine, entity_sums};

fn plain(prediction: &Array3<f32>, truth: &Array3<f64>, mask: &Array2<bool>) -> EntitySums {
    let mut sums = EntitySums::default();
    for ((window, entity), _) in mask.indexed_iter().filter(|(_, counts)| **counts) {
        let [x, y, alive] = [0, 1, 2].map(|at| f64::from(prediction[[window, entity, at]]));
        let [true_x, true_y, lives] = [0, 1, 2].map(|at| truth[[window, entity, at]]);
        sums.distance += (x - true_x).abs() + (y - true_y).abs();
        sums.entities += 1;
        sums.predicted_alive += u64::from(alive > 0.5);
        sums.truly_alive += u64::from(lives > 0.5);
        sums.both_alive += u64::from(alive > 0.5 && lives > 0.5);
    }
    sums
}

fn check(windows: usize, entities: usize, channels: [usize; 2], values: &[f32]) {
    let mut values = values.iter().copied().cycle();
    let mut next = || values.next().unwrap();
    let prediction = Array3::from_shape_simple_fn((windows, entities, channels[0]), &mut next);
    let truth =
        Array3::from_shape_simple_fn((windows, entities, channels[1]), || f64::from(next()) / 0.9);
    let mask = Array2::from_shape_simple_fn((windows, entities), || next() > 0.3);
    let sums =
        |machine| entity_sums(prediction.view(), truth.view(), mask.view(), machine).unwrap();

    let (found, expected) = (sums(Machine::default()), plain(&prediction, &truth, &mask));
    assert!((found.distance - expected.distance).abs() <= 1e-10 * expected.distance);
    let distance = found.distance;
    assert_eq!(
        found,
        EntitySums {
            distance,
            ..expected
        }
    );
    for path in CodePath::available() {
        let threads = NonZero::new(1);
        assert_eq!(sums(Machine { path, threads }), found, "on {}", path.name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn sums_equal_a_plain_loop(
        windows in 0..20usize,
        entities in 0..60usize,
        channels in [3..6usize, 3..6usize],
        values in prop::collection::vec(0.0..1.0f32, 101),
    ) {
        check(windows, entities, channels, &values);
    }
}

#[test]
fn a_batch_that_is_shared_among_threads_gives_the_same_bits() {
    check(3_500, 53, [23, 23], &[0.1, 0.9, 0.5, 0.37, 0.62, 0.2, 0.8]);
}
