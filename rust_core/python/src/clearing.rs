//! Bindings for the `embodied` track. Bad input is a `ValueError`.

use pyo3::prelude::*;
use worldboard_clearing::{
    Body, Deed, Edge, Error, Event, Goal, History, LONGEST_STEP_MM, Point, RouteGraph, Shape, Step,
    World,
};

use crate::errors::value_error;

/// East and north.
type Place = (i64, i64);
/// Two ends and a radius.
type Outline = (Place, Place, i64);
/// Id, kind, by whom and days ago.
type Told = (String, String, String, u32);
/// Tree, kind, radius, distance, and each edge with whether it is an end.
type Seen = (String, &'static str, i64, i64, [(Place, bool); 2]);
/// Places, legs and arrivals.
type Routes = (Vec<Place>, Vec<(usize, usize, u64)>, Vec<usize>);

fn point((east, north): Place) -> Point {
    Point::new(east, north)
}

fn place(point: Point) -> Place {
    (point.east, point.north)
}

fn shape((from, to, radius): Outline) -> PyResult<Shape> {
    Shape::new(point(from), point(to), radius).map_err(value_error)
}

fn told(event: &Event) -> Told {
    let kind = event.deed.name().to_owned();
    (event.id.clone(), kind, event.by.clone(), event.days_ago)
}

fn event(tree: String, (id, kind, by, days_ago): Told, made: Option<Outline>) -> PyResult<Event> {
    let deed = match (kind.as_str(), made) {
        ("planted", Some(tree)) => Deed::Planted(shape(tree)?),
        ("felled", Some(trunk)) => Deed::Felled(shape(trunk)?),
        ("planted" | "felled", None) | (_, Some(_)) => {
            let why = "a planting and a felling have a shape, and nothing else has";
            return Err(value_error(Error::Impossible { event: id, why }));
        }
        (_, None) => Deed::Tended(kind),
    };
    Ok(Event {
        id,
        tree,
        by,
        days_ago,
        deed,
    })
}

#[pyclass]
struct ClearingWorld(World);

#[pymethods]
impl ClearingWorld {
    #[new]
    fn new(
        events: Vec<(String, Told, Option<Outline>)>,
        body: (i64, i64),
        goal: (String, String, i64),
    ) -> PyResult<Self> {
        let mut history = History::default();
        for (tree, told, made) in events {
            (history.append(event(tree, told, made)?)).map_err(value_error)?;
        }
        let ((radius, sight), (tree, side, within)) = (body, goal);
        let side = side.parse().map_err(value_error)?;
        let world = World::new(history, Body { radius, sight }, Goal { tree, side, within });
        world.map(Self).map_err(value_error)
    }

    fn look(&mut self) -> Vec<Seen> {
        let edge = |edge: Edge| (place(edge.offset), edge.is_end);
        let seen = self.0.look().into_iter().map(|it| {
            let (tree, kind) = (it.obstacle.cause.tree.clone(), it.obstacle.kind.name());
            let radius = it.obstacle.shape.radius();
            (tree, kind, radius, it.distance, it.edges.map(edge))
        });
        seen.collect()
    }

    /// The blocker's tree, kind and cause, or `None` if the step was taken.
    fn step(&mut self, by: Place) -> PyResult<Option<(String, &'static str, Told)>> {
        Ok(match self.0.step(point(by)).map_err(value_error)? {
            Step::Taken => None,
            Step::Refused(by) => Some((by.cause.tree.clone(), by.kind.name(), told(&by.cause))),
        })
    }

    fn examine(&self, tree: &str) -> PyResult<Vec<Told>> {
        let events = self.0.examine(tree).map_err(value_error)?;
        Ok(events.into_iter().map(told).collect())
    }

    #[getter]
    fn is_across(&self) -> bool {
        self.0.is_across()
    }

    #[getter]
    fn position(&self) -> Place {
        place(self.0.position())
    }

    #[getter]
    fn walked_mm(&self) -> u64 {
        self.0.walked()
    }

    fn obstacles(&self) -> Vec<(String, &'static str, Outline)> {
        let all = self.0.obstacles().iter().map(|it| {
            let (from, to) = it.shape.ends();
            let outline = (place(from), place(to), it.shape.radius());
            (it.cause.tree.clone(), it.kind.name(), outline)
        });
        all.collect()
    }

    fn route_graph(&self, py: Python<'_>) -> Routes {
        let graph = py.detach(|| RouteGraph::of(&self.0));
        let places = graph.places.into_iter().map(place).collect();
        (places, graph.legs, graph.arrivals)
    }
}

#[pyfunction]
fn clearing_overlap(first: Outline, second: Outline) -> PyResult<bool> {
    Ok(shape(first)?.overlaps(&shape(second)?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CLEARING_LONGEST_STEP_MM", LONGEST_STEP_MM)?;
    module.add_class::<ClearingWorld>()?;
    module.add_function(wrap_pyfunction!(clearing_overlap, module)?)
}
