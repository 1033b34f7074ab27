mod common;

use common::{Tree, event, world_of};
use worldboard_clearing::{Deed, Error, History, Kind, Point, Shape, Side, Step, World};

const fn at(east: i64, north: i64) -> Point {
    Point::new(east, north)
}

/// A trunk 2 m to the north with its stump at the west end, and a tree out of sight.
fn clearing() -> World {
    let tree = |at, trunk| Tree {
        at,
        radius: 200,
        trunk,
    };
    let fallen = tree(at(-1500, 2000), Some((at(-1000, 2000), at(1000, 2000))));
    world_of(&[fallen, tree(at(0, -6001), None)], Side::North).unwrap()
}

fn walk(world: &mut World, steps: &[(i64, i64)]) {
    for &(east, north) in steps {
        assert_eq!(world.step(at(east, north)), Ok(Step::Taken));
    }
}

fn blocker(world: &mut World, by: Point) -> (Kind, String) {
    match world.step(by).unwrap() {
        Step::Refused(by) => (by.kind, by.cause.id.clone()),
        Step::Taken => panic!("the step was taken"),
    }
}

#[test]
fn a_felling_leaves_a_stump_and_a_trunk_that_both_name_it() {
    let (mut world, felling) = (clearing(), String::from("felled 0"));
    let trunk = blocker(&mut world, at(0, 2000));
    assert_eq!(trunk, (Kind::FallenTrunk, felling.clone()));
    walk(&mut world, &[(-1600, 0)]);
    assert_eq!(blocker(&mut world, at(0, 2000)), (Kind::Stump, felling));
    walk(&mut world, &[(1600, 0), (0, -2000), (0, -2000)]);
    let tree = blocker(&mut world, at(0, -2000));
    assert_eq!(tree, (Kind::StandingTree, "planted 1".into()));
}

#[test]
fn the_body_may_touch_but_not_enter() {
    let mut world = clearing();
    walk(&mut world, &[(0, 1500), (500, 0), (0, 0)]);
    assert_eq!(blocker(&mut world, at(0, 1)).0, Kind::FallenTrunk);
    assert_eq!(world.walked(), 2000);
}

#[test]
fn a_step_is_at_most_two_metres() {
    let mut world = clearing();
    assert_eq!(world.step(at(1200, -1601)), Err(Error::StepTooLong));
    walk(&mut world, &[(1200, -1600)]);
}

#[test]
fn the_far_side_is_directly_behind_the_trunk_and_near_it() {
    let mut world = clearing();
    walk(&mut world, &[(2000, 0), (0, 2000), (0, 1000)]);
    let moves = [
        ((-999, 0), false),
        ((-1, 0), true),
        ((0, 2000), true),
        ((0, 1), false),
        ((-1999, -1), true),
        ((-2, 0), false),
    ];
    for (by, is_across) in moves {
        walk(&mut world, &[by]);
        assert_eq!(world.is_across(), is_across, "after {by:?}");
    }
    assert!(!clearing().is_across());
}

#[test]
fn only_a_tree_that_was_named_can_be_examined() {
    let mut world = clearing();
    assert_eq!(world.examine("0"), Err(Error::Unseen));
    world.look();
    assert_eq!(world.examine("0").unwrap().len(), 2);
    assert_eq!(world.examine("1"), Err(Error::Unseen));
    walk(&mut world, &[(0, -2000), (0, -2000)]);
    blocker(&mut world, at(0, -2000));
    assert_eq!(world.examine("1").unwrap().len(), 1);
}

#[test]
fn the_history_takes_no_impossible_event() {
    let round = Shape::new(at(0, 0), at(0, 0), 100).unwrap();
    let long = Shape::new(at(0, 0), at(900, 0), 100).unwrap();
    let mut history = History::default();
    history
        .append(event("a", "oak", Deed::Planted(round)))
        .unwrap();
    history
        .append(event("b", "oak", Deed::Felled(long)))
        .unwrap();
    let mut early = event("c", "ash", Deed::Planted(round));
    early.days_ago += 1;
    let impossible = [
        event("a", "ash", Deed::Planted(round)),
        event("c", "oak", Deed::Planted(round)),
        event("c", "oak", Deed::Felled(long)),
        event("c", "ash", Deed::Felled(long)),
        event("c", "ash", Deed::Planted(long)),
        early,
    ];
    let before = history.obstacles();
    for event in impossible {
        assert!(matches!(
            history.append(event),
            Err(Error::Impossible { .. })
        ));
    }
    assert_eq!(history.obstacles(), before);
}

#[test]
fn a_world_that_is_out_of_range_or_has_no_goal_is_refused() {
    let refusal = |at, radius, trunk| world_of(&[Tree { at, radius, trunk }], Side::North).err();
    let far = at(i64::MIN, 0);
    assert_eq!(refusal(far, 1, None), Some(Error::Distance(i64::MIN)));
    assert_eq!(refusal(at(0, 900), 0, None), Some(Error::Radius(0)));
    let (inside, standing) = (
        Error::StartBlocked("0".into()),
        Error::NotFallen("0".into()),
    );
    assert_eq!(refusal(at(0, 300), 1, None), Some(inside));
    assert_eq!(refusal(at(0, 301), 1, None), Some(standing));
}
