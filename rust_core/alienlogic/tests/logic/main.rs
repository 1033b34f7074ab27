//! One program, so that the tests share a drawn world.

mod checker;
mod decision;
mod draws;
mod random_proofs;

use std::sync::LazyLock;

use worldboard_alienlogic::{Catalogue, Changes, Problem, System, Task, World};

static WORLD: LazyLock<World> = LazyLock::new(|| World::draw([7; 32]));

fn world_system() -> System {
    WORLD.system.parse().unwrap()
}

fn problem_of(task: &Task) -> Problem {
    Problem::parse(&task.premises, &task.goal, task.max_depth).unwrap()
}

fn system_with(changes: &[(&str, &str)]) -> System {
    let changes = changes
        .iter()
        .map(|(id, to)| (id.to_string(), to.to_string()));
    Catalogue::get()
        .system(&Changes::from_iter(changes))
        .unwrap()
}
