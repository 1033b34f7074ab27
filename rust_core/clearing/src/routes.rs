//! The visibility graph from a body to the far side.

use crate::{Point, Shape, World};

/// The cosines of a 32nd of a turn and its multiples, in millionths, over the cosine of a 64th:
/// the corners of a polygon whose sides touch the unit circle.
const CORNERS: [i64; 9] = [
    1_004_839, 985_531, 928_350, 835_493, 710_529, 558_259, 384_536, 196_035, 0,
];
/// Cutting a leg into steps rounds their ends, by less than this.
const LEG_MARGIN_MM: i64 = 1;
/// Corners are rounded too.
const CORNER_MARGIN_MM: i64 = 2;
const RIM_SPACING_MM: i64 = 20;

/// Straight legs that the body can walk, with a millimetre to spare.
#[derive(Debug, Clone, Default)]
pub struct RouteGraph {
    /// The first is where the body is.
    pub places: Vec<Point>,
    /// Two places, and the micrometres between them. Only legs that a taut route could use.
    pub legs: Vec<(usize, usize, u64)>,
    /// The places that are on the far side.
    pub arrivals: Vec<usize>,
}

struct Corner {
    at: Point,
    neighbours: [Point; 2],
}

impl Corner {
    /// A taut route only grazes a polygon.
    fn is_grazed_towards(&self, other: Point) -> bool {
        let side = |of: Point| (other - self.at).cross(of - self.at).signum();
        side(self.neighbours[0]) * side(self.neighbours[1]) >= 0
    }
}

impl RouteGraph {
    pub fn of(world: &World) -> Self {
        let radius = world.body.radius + LEG_MARGIN_MM;
        let is_clear = |from, to| {
            let sweep = Shape { from, to, radius };
            !world.obstacles().iter().any(|it| it.shape.overlaps(&sweep))
        };
        let mut corners = corners(world, radius + CORNER_MARGIN_MM);
        corners.retain(|corner| is_clear(corner.at, corner.at));
        let mut rim = world.far_side.rim(RIM_SPACING_MM);
        rim.retain(|&place| is_clear(place, place));

        let mut graph = Self::default();
        graph.places.extend(corners.iter().map(|corner| corner.at));
        for (here, corner) in corners.iter().enumerate() {
            if world.far_side.contains(corner.at) {
                graph.arrivals.push(here);
            }
            for (there, other) in corners.iter().enumerate().skip(here + 1) {
                if corner.is_grazed_towards(other.at)
                    && other.is_grazed_towards(corner.at)
                    && is_clear(corner.at, other.at)
                {
                    graph.join(here, there);
                }
            }
            let last_legs = rim.iter().filter(|&&end| corner.is_grazed_towards(end));
            let mut ends: Vec<Point> = last_legs.copied().collect();
            ends.sort_by_key(|&end| (end - corner.at).dot(end - corner.at));
            if let Some(&end) = ends.iter().find(|&&end| is_clear(corner.at, end)) {
                graph.arrivals.push(graph.places.len());
                graph.places.push(end);
                graph.join(here, graph.places.len() - 1);
            }
        }
        graph
    }

    fn join(&mut self, here: usize, there: usize) {
        let length = (self.places[there] - self.places[here]).micrometres();
        self.legs.push((here, there, length));
    }
}

/// The body's place, then those of a polygon round each end of each obstacle.
fn corners(world: &World, clearance: i64) -> Vec<Corner> {
    let at = world.position();
    let neighbours = [at; 2];
    let mut found = vec![Corner { at, neighbours }];
    for obstacle in world.obstacles() {
        let (from, to) = obstacle.shape.ends();
        let reach = obstacle.shape.radius() + clearance;
        for &centre in &[from, to][..if from == to { 1 } else { 2 }] {
            let corner = |number: usize| centre + spoke(number % 32).fraction(reach, 1_000_000);
            found.extend((0..32).map(|number| Corner {
                at: corner(number),
                neighbours: [corner(number + 31), corner(number + 1)],
            }));
        }
    }
    found
}

fn spoke(number: usize) -> Point {
    let first = Point::new(CORNERS[number % 8], CORNERS[8 - number % 8]);
    (0..number / 8).fold(first, |it, _| Point::new(-it.north, it.east))
}
