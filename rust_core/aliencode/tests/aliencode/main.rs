mod bad_input;
mod manual;
mod promises;
mod rules;
mod worlds;

use std::sync::LazyLock;

use worldboard_aliencode::{Rules, Setting, World};

static WORLD: LazyLock<World> = LazyLock::new(|| World::draw([7; 32]));

fn drawn() -> Rules {
    WORLD.language().unwrap()
}

fn with(id: &str, value: &Setting) -> Rules {
    Rules::new(&[(id.to_owned(), value.clone())].into()).unwrap()
}

/// The line that a probe prints, or `None` if it fails.
fn printed(rules: &Rules, source: &str) -> Option<String> {
    let feedback = rules.probe(source);
    assert_eq!(feedback.syntax, None, "{source}");
    (!feedback.failed).then(|| feedback.output.join("\n"))
}

/// The manual's example of each primitive, and its value.
fn examples() -> Vec<(&'static str, &'static str)> {
    let rows = worldboard_aliencode::MANUAL.lines().filter_map(|line| {
        let cells: Vec<_> = line.split(" | ").collect();
        let [_, _, example, value] = cells[..] else {
            return None;
        };
        let code = |cell: &'static str| cell.split('`').nth(1);
        Some((code(example)?, code(value)?))
    });
    rows.collect()
}
