//! The integer geometry against plain floating point, and against its own mirror image.

mod common;

use common::{BODY, Tree, world_of};
use proptest::prelude::*;
use worldboard_clearing::{
    EXTENT_MM, Error, LARGEST_RADIUS_MM, Point, RouteGraph, Shape, Side, Step, World,
};

const SIDES: [Side; 4] = [Side::North, Side::East, Side::South, Side::West];

fn point(reach: i64) -> impl Strategy<Value = Point> + Clone {
    // Round numbers make shapes touch exactly, and lie along one line.
    let number = prop_oneof![
        -reach..=reach,
        (-reach / 100..=reach / 100).prop_map(|it| it * 100)
    ];
    (number.clone(), number).prop_map(|(east, north)| Point::new(east, north))
}

fn trees(reach: i64, girth: i64) -> impl Strategy<Value = Vec<Tree>> {
    let radius = prop_oneof![1..=girth, Just(200)];
    let tree = (point(reach), radius, point(reach), point(reach), 0..3);
    prop::collection::vec(tree, 1..8)
        .prop_map(|all| {
            let trees = all.into_iter().enumerate();
            let tree = |(number, (at, radius, butt, tip, fate))| Tree {
                at,
                radius,
                trunk: (number == 0 || fate == 0).then_some((butt, tip)),
            };
            trees.map(tree).collect::<Vec<_>>()
        })
        .prop_filter("the start is clear", |trees| {
            world_of(trees, Side::North).is_ok()
        })
}

fn steps() -> impl Strategy<Value = Vec<Point>> {
    prop::collection::vec(point(1414), 1..40)
}

fn floats(point: Point) -> (f64, f64) {
    (point.east as f64, point.north as f64)
}

/// From a place to the shape's surface.
fn clearance((x, y): (f64, f64), shape: &Shape) -> f64 {
    let ((ax, ay), (bx, by)) = (floats(shape.ends().0), floats(shape.ends().1));
    let (dx, dy) = (bx - ax, by - ay);
    let along = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
    (ax + along * dx - x).hypot(ay + along * dy - y) - shape.radius() as f64
}

/// The room that the body has at each of many places on its way, 2 mm apart at most.
fn room(from: Point, by: Point, shape: &Shape) -> Vec<f64> {
    let ((x, y), (dx, dy)) = (floats(from), floats(by));
    let parts = (dx.hypot(dy) / 2.0) as u32 + 1;
    let shares = (0..=parts).map(|part| f64::from(part) / f64::from(parts));
    let room = |share: f64| clearance((x + share * dx, y + share * dy), shape) - BODY.radius as f64;
    shares.map(room).collect()
}

fn is_clear(world: &World, from: Point, by: Point) -> bool {
    let mut all = world.obstacles().iter();
    all.all(|it| room(from, by, &it.shape).iter().all(|&gap| gap > -1e-6))
}

fn oriented(point: Point, turns: usize, mirrored: bool) -> Point {
    let point = Point::new(if mirrored { -point.east } else { point.east }, point.north);
    (0..turns).fold(point, |it, _| Point::new(it.north, -it.east))
}

proptest! {
    #[test]
    fn no_step_passes_through_an_obstacle_and_a_refusal_names_the_first(
        trees in trees(5000, 500), steps in steps()
    ) {
        let mut world = world_of(&trees, Side::North).unwrap();
        for by in steps {
            let from = world.position();
            let Step::Refused(blocker) = world.step(by).unwrap() else {
                prop_assert!(is_clear(&world, from, by));
                prop_assert_eq!(world.position(), from + by);
                continue;
            };
            // A graze between two of the places leaves under 0.01 mm at both.
            let met = room(from, by, &blocker.shape).iter().position(|&gap| gap < 0.01);
            prop_assert!(met.is_some());
            let blocker = room(from, by, &blocker.shape);
            let inside = blocker.iter().position(|&gap| gap < -1e-6).or(met).unwrap();
            for other in world.obstacles() {
                let before = &room(from, by, &other.shape)[..inside.saturating_sub(1)];
                prop_assert!(before.iter().all(|&gap| gap > -1e-6));
            }
            prop_assert_eq!(world.position(), from);
        }
    }

    #[test]
    fn turning_or_mirroring_keeps_every_answer(
        trees in trees(7000, 500), steps in steps(), turns in 0..4_usize, mirrored: bool
    ) {
        let moved = |point| oriented(point, turns, mirrored);
        let turned = |tree: &Tree| Tree {
            at: moved(tree.at),
            radius: tree.radius,
            trunk: tree.trunk.map(|(butt, tip)| (moved(butt), moved(tip))),
        };
        let mut world = world_of(&trees, Side::North).unwrap();
        let mut twin = world_of(&trees.iter().map(turned).collect::<Vec<_>>(), SIDES[turns]).unwrap();
        let blocker = |step: Step| match step {
            Step::Taken => None,
            Step::Refused(by) => Some((by.kind, by.cause.id.clone())),
        };
        for by in steps {
            prop_assert_eq!(blocker(world.step(by).unwrap()), blocker(twin.step(moved(by)).unwrap()));
            prop_assert_eq!((world.is_across(), world.walked()), (twin.is_across(), twin.walked()));
            let (ours, theirs) = (world.look(), twin.look());
            prop_assert_eq!(ours.len(), theirs.len());
            for (ours, theirs) in ours.iter().zip(theirs) {
                prop_assert_eq!(&ours.obstacle.cause.id, &theirs.obstacle.cause.id);
                prop_assert_eq!(
                    ours.edges.map(|edge| (moved(edge.offset), edge.is_end)),
                    theirs.edges.map(|edge| (edge.offset, edge.is_end))
                );
            }
        }
    }

    #[test]
    fn look_gives_all_that_is_in_range_and_no_more(trees in trees(12_000, 500), steps in steps()) {
        let mut world = world_of(&trees, Side::North).unwrap();
        for by in steps {
            world.step(by).unwrap();
        }
        let (eye, all, range) = (world.position(), world.obstacles().to_vec(), BODY.sight as f64);
        let seen = world.look();
        for obstacle in &all {
            let to_line = |place| clearance(floats(place), &obstacle.shape) + obstacle.shape.radius() as f64;
            let Some(sighting) = seen.iter().find(|it| it.obstacle == obstacle) else {
                prop_assert!(to_line(eye) > range - 2.0);
                continue;
            };
            prop_assert!((sighting.distance as f64 - to_line(eye)).abs() < 3.0);
            let (from, to) = obstacle.shape.ends();
            for (edge, end) in sighting.edges.iter().zip([from, to]) {
                let distance = floats(edge.offset).0.hypot(floats(edge.offset).1);
                prop_assert!(distance <= range && to_line(eye + edge.offset) < 1.0);
                prop_assert_eq!(edge.is_end, eye + edge.offset == end);
                prop_assert!(edge.is_end || distance > range - 3.0);
            }
        }
    }

    #[test]
    fn nothing_overflows_in_the_largest_world(
        trees in trees(EXTENT_MM, LARGEST_RADIUS_MM), heading in point(1414), wild: (i64, i64)
    ) {
        let mut world = world_of(&trees, Side::North).unwrap();
        for extreme in [wild, (i64::MIN, i64::MIN), (i64::MAX, 0)] {
            prop_assume!(extreme.0.unsigned_abs() > 2000);
            prop_assert_eq!(world.step(Point::new(extreme.0, extreme.1)), Err(Error::StepTooLong));
        }
        for _ in 0..300 {
            world.step(heading).unwrap();
        }
        let here = floats(world.position());
        let clear = |shape| clearance(here, shape) > BODY.radius as f64 - 1e-6;
        prop_assert!(world.obstacles().iter().all(|it| clear(&it.shape)));
        prop_assert!(world.look().iter().all(|it| it.distance <= BODY.sight));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn every_leg_of_the_route_graph_is_clear(trees in trees(5000, 500)) {
        let world = world_of(&trees, Side::North).unwrap();
        let graph = RouteGraph::of(&world);
        for (here, there, _) in graph.legs {
            let from = graph.places[here];
            prop_assert!(is_clear(&world, from, graph.places[there] - from));
        }
    }
}
