//! What holds for every table, however small or odd.

use std::collections::HashSet;

use proptest::prelude::*;
use worldboard_stats::{
    Aggregate, Bounds, Error, Over, Resampling, Standings, Table, best_at_k, compare, estimate,
    probability_of_improvement, standings,
};

const AGGREGATES: [Aggregate; 5] = [
    Aggregate::Iqm,
    Aggregate::Mean,
    Aggregate::Median,
    Aggregate::OptimalityGap,
    Aggregate::BestRun,
];

fn unit_tables(tasks: usize) -> impl Strategy<Value = Table> {
    let score = prop_oneof![Just(0.0), Just(0.1), Just(1.0), 0.0..1.0];
    (1..6usize).prop_flat_map(move |runs| {
        prop::collection::vec(score.clone(), runs * tasks)
            .prop_map(move |scores| Table::new(&scores, runs, tasks, Some(Bounds::UNIT)).unwrap())
    })
}

fn boards(entries: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Table>> {
    (1..6usize)
        .prop_flat_map(move |tasks| prop::collection::vec(unit_tables(tasks), entries.clone()))
}

/// Boards on which some entries separate and some do not.
fn spread_boards() -> impl Strategy<Value = Vec<Table>> {
    let entry =
        (0..8, 0.0..3.0, prop::collection::vec(-1.0..1.0, 24)).prop_map(|(skill, noise, luck)| {
            let scores: Vec<f64> = luck
                .iter()
                .map(|luck| f64::from(skill) + luck * noise)
                .collect();
            Table::new(&scores, 6, 4, None).unwrap()
        });
    prop::collection::vec(entry, 0..12)
}

fn overs() -> impl Strategy<Value = Over> {
    prop::sample::select(vec![Over::Episodes, Over::Runs, Over::Tasks])
}

fn few_resamples(over: Over, seed: u64) -> Resampling {
    Resampling {
        reps: 50,
        seed,
        over,
        threads: None,
    }
}

fn ranked(board: &[Table], aggregate: Aggregate, over: Over) -> Result<Standings, Error> {
    standings(&board.iter().collect::<Vec<_>>(), aggregate, over, 0, None)
}

proptest! {
    #[test]
    fn interval_has_width_holds_the_value_and_keeps_in_bounds(
        pair in boards(2..3),
        over in overs(),
        seed: u64,
    ) {
        let (table, how) = (&pair[0], few_resamples(over, seed));
        let mut estimates = AGGREGATES.map(|aggregate| estimate(table, aggregate, how)).to_vec();
        let best_run = estimates.pop().unwrap();
        prop_assert_eq!(best_run.interval.is_none(), table.runs() == 1);
        estimates.extend((1..=table.runs()).map(|k| best_at_k(table, k, how).unwrap()));
        let units = if over == Over::Tasks { table.tasks() } else { table.runs() };
        prop_assert!(estimates.iter().all(|found| found.interval.is_none() == (units == 1)));
        estimates.push(best_run);
        estimates.push(probability_of_improvement(table, &pair[1], how).unwrap());
        estimates.push(compare(table, &pair[1], over).unwrap().improvement);
        for found in estimates {
            if let Some((low, high)) = found.interval {
                prop_assert!(0.0 <= low && low < high && high <= 1.0, "{found:?}");
                prop_assert!((low..=high).contains(&found.value), "{found:?}");
            }
        }
    }

    #[test]
    fn comparing_the_other_way_mirrors_the_answer(pair in boards(2..3), over in overs()) {
        let forward = compare(&pair[0], &pair[1], over).unwrap();
        let backward = compare(&pair[1], &pair[0], over).unwrap();
        prop_assert!((forward.improvement.value + backward.improvement.value - 1.0).abs() < 1e-12);
        let mirrored = backward.difference.interval.map(|(low, high)| (-high, -low));
        prop_assert_eq!(forward.difference.interval, mirrored);
    }

    #[test]
    fn ranks_lie_in_their_intervals_whatever_the_order(
        board in prop_oneof![boards(0..5), spread_boards()],
        aggregate in prop::sample::select(AGGREGATES.to_vec()),
        over in overs(),
    ) {
        let mut ranks = ranked(&board, aggregate, over).unwrap().ranks;
        for entry in &ranks {
            prop_assert!(1 <= entry.best && entry.best <= entry.rank);
            prop_assert!(entry.rank <= entry.worst && entry.worst <= board.len());
        }
        let reversed: Vec<Table> = board.into_iter().rev().collect();
        let mut again = ranked(&reversed, aggregate, over).unwrap().ranks;
        again.iter_mut().for_each(|rank| rank.entry = reversed.len() - 1 - rank.entry);
        ranks.sort_by_key(|rank| rank.entry);
        again.sort_by_key(|rank| rank.entry);
        prop_assert_eq!(ranks, again);
    }

    #[test]
    fn leads_are_transitive_and_essential_ones_have_no_detour(board in spread_boards()) {
        let found = ranked(&board, Aggregate::Mean, Over::Episodes).unwrap();
        let leads: HashSet<(usize, usize)> = found.leads().collect();
        for a in 0..board.len() {
            for b in 0..board.len() {
                let by_way_of = |c| leads.contains(&(a, c)) && leads.contains(&(c, b));
                let (detour, lead) = ((0..board.len()).any(by_way_of), leads.contains(&(a, b)));
                prop_assert!(lead || !detour);
                prop_assert_eq!(found.essential_leads.contains(&(a, b)), lead && !detour);
            }
        }
    }
}

#[test]
fn tables_that_cannot_be_scored_are_refused() {
    let refusal = |scores: &[f64], runs, tasks| {
        Table::new(scores, runs, tasks, Some(Bounds::UNIT)).unwrap_err()
    };
    assert!(matches!(refusal(&[], 0, 3), Error::Empty { .. }));
    assert!(matches!(refusal(&[0.5], 2, 2), Error::Shape { .. }));
    assert!(matches!(
        refusal(&[0.5, f64::NAN], 2, 1),
        Error::NotFinite {
            run: 1,
            task: 0,
            ..
        }
    ));
    assert!(matches!(
        refusal(&[0.5, 2.0], 1, 2),
        Error::OutOfBounds {
            run: 0,
            task: 1,
            ..
        }
    ));
    assert!(Bounds::new(1.0, 1.0).is_err() && Bounds::new(f64::NAN, 1.0).is_err());
}

#[test]
fn tables_of_different_tasks_are_not_ranked() {
    let board = [1, 2].map(|tasks| Table::new(&[0.5; 4], 4 / tasks, tasks, None).unwrap());
    let mismatch = Error::TaskMismatch {
        expected: 1,
        found: 2,
    };
    assert_eq!(
        ranked(&board, Aggregate::Mean, Over::Episodes),
        Err(mismatch)
    );
}
