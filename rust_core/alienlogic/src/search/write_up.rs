//! Turns a search that reached its goal into numbered lines.

use super::{Event, Search};
use crate::proof::{Line, Proof, REITERATION, Reason};

/// The proof's outermost level, or a subproof. It lists indices of `Writer::lines`.
#[derive(Default)]
struct Level {
    /// With those of its subproofs.
    all: Vec<usize>,
    /// Those that stand in it directly, each with the number of its formula.
    own: Vec<(usize, usize)>,
}

struct Writer<'a> {
    search: &'a Search<'a>,
    /// In the order of writing, which is also how they cite each other.
    lines: Vec<Line>,
    levels: Vec<Level>,
}

pub(super) fn proof(search: &Search) -> Proof {
    let mut writer = Writer {
        search,
        lines: Vec::new(),
        levels: vec![Level::default()],
    };
    for premise in search.problem.premises() {
        writer.write(search.place(premise), Reason::Premise);
    }
    writer.end_with(search.place(search.problem.goal()));
    let order = &writer.levels[0].all;
    let mut numbers = vec![0; order.len()];
    for (number, index) in (1..).zip(order) {
        numbers[*index] = number;
    }
    let mut ordered: Vec<_> = order.iter().map(|it| writer.lines[*it].clone()).collect();
    for line in &mut ordered {
        if let Reason::Rule {
            lines, subproofs, ..
        } = &mut line.reason
        {
            let ends = subproofs.iter_mut().flat_map(|(from, to)| [from, to]);
            (lines.iter_mut().chain(ends)).for_each(|cited| *cited = numbers[*cited]);
        }
    }
    Proof::new(ordered).expect("the search cites only what is in scope")
}

impl<'a> Writer<'a> {
    fn innermost(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the outermost level stays")
    }

    fn write(&mut self, formula: usize, reason: Reason) -> usize {
        let index = self.lines.len();
        self.lines.push(Line {
            formula: self.search.problem.formulas()[formula].clone(),
            reason,
        });
        self.innermost().all.push(index);
        self.innermost().own.push((index, formula));
        index
    }

    /// The first derivation that this context can see. What it cites is earlier still.
    fn first_event(&self, formula: usize) -> &'a Event {
        let assumption = |depth: usize| Some(self.levels.get(depth)?.own[0].1);
        let is_visible = |event: &Event| {
            let has_outer = assumption(1).is_some_and(|it| event.contexts >> it & 1 == 1);
            match event.row {
                0 => true,
                1 => has_outer,
                row => has_outer && assumption(2) == Some(row - 2),
            }
        };
        (self.search.events.iter())
            .find(|event| event.instance.conclusion() == formula && is_visible(event))
            .expect("what is neither given nor assumed was derived")
    }

    fn derive(&mut self, formula: usize) -> usize {
        let mut in_scope = self.levels.iter().flat_map(|level| &level.own);
        if let Some((index, _)) = in_scope.find(|(_, it)| *it == formula) {
            return *index;
        }
        let Event { instance, row, .. } = self.first_event(formula);
        // The step is written at the depth where it was found, ahead of the subproofs now open.
        let deeper = self.levels.split_off(1 + row.min(&2));
        let lines = instance.lines().map(|line| self.derive(line)).collect();
        let (mut subproofs, mut inner_lines) = (Vec::new(), Vec::new());
        for (from, to) in instance.subproofs() {
            self.levels.push(Level::default());
            subproofs.push((self.write(from, Reason::Assumption), self.end_with(to)));
            inner_lines.extend(self.levels.pop().into_iter().flat_map(|level| level.all));
        }
        self.innermost().all.extend(inner_lines);
        let clause = &self.search.system.clauses[usize::from(instance.clause)];
        let reason = Reason::Rule {
            name: clause.rule().to_owned(),
            lines,
            subproofs,
        };
        let index = self.write(formula, reason);
        self.levels.extend(deeper);
        index
    }

    fn end_with(&mut self, formula: usize) -> usize {
        let index = self.derive(formula);
        if self.innermost().all.last() == Some(&index) {
            return index;
        }
        let reason = Reason::Rule {
            name: REITERATION.to_owned(),
            lines: vec![index],
            subproofs: Vec::new(),
        };
        self.write(formula, reason)
    }
}
