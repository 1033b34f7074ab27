//! The manual states each of these, and a test holds it to them.

/// Values are paid for by size, so this also bounds a run's memory.
pub const FUEL: usize = 200_000;
pub const ITEMS_PER_FUEL: usize = 4;
pub const CALLS: usize = 200;
/// Bounds the recursion of all that walks a syntax tree.
pub const NESTING: usize = 48;
pub const VALUE_SIZE: usize = 10_000;
/// Bounds the recursion of comparing, printing and dropping values.
pub const VALUE_DEPTH: usize = 16;
pub const PROBE_BYTES: usize = 400;
pub const LINES_SHOWN: usize = 3;
pub const LINE_WIDTH: usize = 60;
pub const ANSWER_BYTES: usize = 12_000;
