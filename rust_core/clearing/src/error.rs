use crate::{EXTENT_MM, LARGEST_RADIUS_MM, LONGEST_STEP_MM};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("A distance of {0} mm is out of range. Keep it within {EXTENT_MM} mm.")]
    Distance(i64),
    #[error("A radius of {0} mm is out of range. Give one from 1 to {LARGEST_RADIUS_MM} mm.")]
    Radius(i64),
    #[error("Event {event} cannot be added to the history: {why}.")]
    Impossible { event: String, why: &'static str },
    #[error("The goal is tree {0}, which has not been felled. Name a fallen tree.")]
    NotFallen(String),
    #[error("There is no side {0:?}. Use north, east, south or west.")]
    Side(String),
    #[error("The body would start inside tree {0}. Keep the origin clear.")]
    StartBlocked(String),
    #[error(
        "That step is too long. Keep its length, the root of east_mm squared plus north_mm \
         squared, within {LONGEST_STEP_MM} mm."
    )]
    StepTooLong,
    /// Says the same of a tree that does not exist, so that guessing at names finds nothing.
    #[error("You have seen no such tree. Give a `tree` that `look` or a refusal has named.")]
    Unseen,
}
