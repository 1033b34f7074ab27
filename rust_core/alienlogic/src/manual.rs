//! What every agent is told, in every world.

use crate::catalogue::Catalogue;
use crate::check::MAX_PROBE_STEPS;
use crate::proof::MAX_PROOF_LINES;

/// Probes whose feedback comes with the manual.
pub const EXAMPLES: [&str; 5] = [
    "\
1. a & b       premise
2. a -> c      premise
3. a           AndE 1
4. c           MP 2, 3
5. c | d       OrI 4
",
    "\
1. a -> b      premise
2.   ~b        assume
3.     a       assume
4.     b       MP 1, 3
5.     false   NotE 4, 2
6.   ~a        NotI 3-5
7. ~b -> ~a    ImpI 2-6
",
    "\
1. a | b       premise
2.   a         assume
3.   b | a     OrI 2
4.   b         assume
5.   b | a     OrI 4
6. b | a       OrE 1, 2-3, 4-5
",
    "\
1. a -> b      premise
2. b           premise
3. a           MP 1, 2
4. a & b       AndI 3, 2
",
    "\
1. a           premise
2.   b         assume
3.   a & b     AndI 1, 2
",
];

pub fn manual() -> String {
    let mut rules = String::new();
    let places = &Catalogue::get().places;
    for section in places.chunk_by(|a, b| a.is_basic == b.is_basic) {
        let kind = if section[0].is_basic {
            "Basic"
        } else {
            "Derived"
        };
        rules += &format!("### {kind} rules\n\n");
        for rule in section.chunk_by(|a, b| a.rule == b.rule) {
            let steps = rule.iter().filter_map(|place| place.manual.as_ref());
            let steps: Vec<_> = steps.map(|it| format!("`{}`", it.form)).collect();
            let (name, title) = (rule[0].rule, rule[0].title);
            rules += &format!("- `{name}`, {title}: {}\n", steps.join(" or "));
        }
        rules += "\n";
    }
    include_str!("manual.md")
        .replace("{rules}\n", &rules)
        .replace("{steps}", &MAX_PROBE_STEPS.to_string())
        .replace("{lines}", &MAX_PROOF_LINES.to_string())
}
