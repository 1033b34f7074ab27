use std::collections::BTreeSet;

use worldboard_aliencode::{Kind, Rules, RulesError, World};

use crate::{WORLD, drawn};

fn keeps_its_promises(world: &World) {
    let rules = world.language().unwrap();
    assert_eq!((world.rules.len(), world.tasks.len()), (31, 70));
    for kind in Kind::ALL {
        assert!(world.rules.iter().any(|rule| rule.kind == kind));
    }
    for rule in &world.rules {
        let shown = rules.probe(&rule.shown_by);
        assert_ne!(shown, rules.without(&rule.id).probe(&rule.shown_by));
    }
    for task in &world.tasks {
        assert!(rules.passes(&task.witness, &task.hidden));
        assert!(rules.passes(&task.witness, &task.examples));
        assert!(Rules::default().passes(&task.trusting, &task.hidden));
        assert!(!rules.passes(&task.trusting, &task.hidden));
        let is_hidden = |shown: &&_| task.hidden.contains(shown);
        assert_eq!(task.examples.iter().find(is_hidden), None);
    }
    let statements: BTreeSet<_> = world.tasks.iter().map(|it| &it.statement).collect();
    assert_eq!(statements.len(), 70);
}

#[test]
fn a_drawn_world_keeps_its_promises() {
    keeps_its_promises(&WORLD);
}

#[test]
fn a_task_needs_exactly_the_rules_that_it_lists() {
    let rules = drawn();
    let (mut needed, mut broken) = (0, 0);
    for rule in &WORLD.rules {
        let others = rules.without(&rule.id);
        for task in WORLD.tasks.iter().step_by(4) {
            let breaks = !others.passes(&task.witness, &task.hidden);
            let ignorant = others.translate(&task.trusting).unwrap();
            let is_needed = breaks || !rules.passes(&ignorant, &task.hidden);
            assert_eq!(is_needed, task.needs.contains(&rule.id), "{}", rule.id);
            needed += usize::from(is_needed);
            broken += usize::from(breaks);
        }
    }
    assert!(broken * 4 > needed * 3, "{broken} of {needed}");
}

#[test]
fn harder_levels_need_more_rules() {
    let needs = |level| {
        let tasks = WORLD.tasks.iter().filter(move |it| it.level == level);
        tasks.map(|it| it.needs.len())
    };
    assert!(needs(1).all(|count| (1..=2).contains(&count)));
    for level in 2..=5 {
        assert_eq!(needs(level).count(), 14);
        assert!(needs(level).min() > needs(level - 1).max());
    }
}

#[test]
fn a_drift_changes_four_rules_that_many_tasks_need() {
    let drifted = World::drifted_from(&drawn(), [1; 32]).unwrap();
    keeps_its_promises(&drifted);
    let (before, after) = (drawn().values(), drifted.language().unwrap().values());
    let ids: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let has_changed = |id: &String| before.get(id) != after.get(id);
    assert_eq!(ids.len(), 32);
    assert_eq!(ids.into_iter().filter(|id| has_changed(id)).count(), 4);
    let affected = drifted
        .tasks
        .iter()
        .filter(|it| it.needs.iter().any(has_changed));
    assert!(affected.count() >= 28);
}

#[test]
fn rules_that_were_not_drawn_cannot_drift() {
    let drifted = World::drifted_from(&Rules::default(), [1; 32]);
    assert_eq!(drifted, Err(RulesError::NotDrawn));
}
