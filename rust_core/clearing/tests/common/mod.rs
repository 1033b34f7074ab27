//! Builds worlds from a list of trees.

use worldboard_clearing::{Body, Deed, Error, Event, Goal, History, Point, Shape, Side, World};

pub const BODY: Body = Body {
    radius: 300,
    sight: 6000,
};

#[derive(Debug, Clone, Copy)]
pub struct Tree {
    pub at: Point,
    pub radius: i64,
    /// The ends of its trunk, if it was felled.
    pub trunk: Option<(Point, Point)>,
}

pub fn event(id: &str, tree: &str, deed: Deed) -> Event {
    Event {
        id: id.into(),
        tree: tree.into(),
        by: "someone".into(),
        days_ago: 1,
        deed,
    }
}

/// Trees are named by their place in the list, and the first is the goal.
pub fn world_of(trees: &[Tree], side: Side) -> Result<World, Error> {
    let mut history = History::default();
    for (number, tree) in trees.iter().enumerate() {
        let name = number.to_string();
        let planted = Deed::Planted(Shape::new(tree.at, tree.at, tree.radius)?);
        history.append(event(&format!("planted {name}"), &name, planted))?;
        if let Some((butt, tip)) = tree.trunk {
            let felled = Deed::Felled(Shape::new(butt, tip, tree.radius)?);
            history.append(event(&format!("felled {name}"), &name, felled))?;
        }
    }
    let (tree, within) = ("0".into(), 3000);
    World::new(history, BODY, Goal { tree, side, within })
}
