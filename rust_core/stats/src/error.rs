use crate::table::LARGEST_SCORE;

/// Input that no statistic can be computed from. Runs and tasks count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the table has {runs} runs and {tasks} tasks. Give at least one of each.")]
    Empty { runs: usize, tasks: usize },
    #[error("{scores} scores do not fill {runs} runs of {tasks} tasks. Give one per episode.")]
    Shape {
        scores: usize,
        runs: usize,
        tasks: usize,
    },
    #[error(
        "the score at run {run}, task {task} is {score}. Scores must be finite: \
         give a failed or missing episode the lowest possible score."
    )]
    NotFinite { run: usize, task: usize, score: f64 },
    #[error(
        "the score at run {run}, task {task} is {score:e}. \
         Rescale the scores to within ±{LARGEST_SCORE:e}."
    )]
    TooLarge { run: usize, task: usize, score: f64 },
    #[error(
        "the score at run {run}, task {task} is {score}, outside the bounds ({floor}, {ceiling}). \
         Correct the score or widen the bounds."
    )]
    OutOfBounds {
        run: usize,
        task: usize,
        score: f64,
        floor: f64,
        ceiling: f64,
    },
    #[error("the bounds ({floor}, {ceiling}) hold no range. Give a floor below the ceiling.")]
    Bounds { floor: f64, ceiling: f64 },
    #[error("unknown aggregate {0:?}. Use iqm, mean, median, optimality_gap or best_run.")]
    UnknownAggregate(String),
    #[error("over is {0:?}. Use episodes, runs or tasks.")]
    UnknownUnit(String),
    #[error("the best of {k} runs cannot be told from {runs}. Give a k from 1 to {runs}.")]
    BestOf { k: usize, runs: usize },
    #[error("threshold {0} is NaN. Give numbers.")]
    Threshold(usize),
    #[error(
        "the numerators have the shape {numerators:?} and the denominators {denominators:?}. \
         Give one denominator for each numerator."
    )]
    RatioShape {
        numerators: (usize, usize),
        denominators: (usize, usize),
    },
    #[error("the denominator at run {run}, task {task} is {value}. Give none below 0.")]
    NegativeDenominator { run: usize, task: usize, value: f64 },
    #[error(
        "the denominators sum to {0:?}, which leaves no ratio. Give at least one well above 0."
    )]
    NoDenominator(f64),
    #[error("one list has {0} scores and the other {1}. Give both the same entries, in one order.")]
    LengthMismatch(usize, usize),
    #[error(
        "one table has {expected} tasks and another has {found}. \
         Give each the same tasks in the same order, as [runs, tasks]."
    )]
    TaskMismatch { expected: usize, found: usize },
}
