//! How far a predicted video or game state is from the true one.
//!
//! Evidence is replayed on other machines, so every answer has the same bits on every code path
//! and any number of threads. Sums are of integers or have a fixed order, no multiply is fused
//! with an add where that could round differently, and special functions come from `libm`.
//!
//! A kernel is `#[inline(always)]`, so that it is compiled anew inside each arm of `dispatch!`.

#![forbid(unsafe_code)]

mod blobs;
mod calibration;
mod contrasts;
mod error;
mod frames;
mod latents;
mod machine;
mod matrix;
mod motion;
mod objects;
mod psnr;
mod ridge;
mod ssim;
mod states;
mod window;

pub use calibration::{Calibration, calibration};
pub use contrasts::{counterfactual_divergence, failure_faithfulness};
pub use error::Error;
pub use frames::{Frames, Samples};
pub use latents::{action_recoverability, latent_error};
pub use machine::{CodePath, Machine};
pub use matrix::Matrix;
pub use motion::{Region, dynamic_mask};
pub use objects::{count_conservation, object_counts, object_permanence};
pub use psnr::{psnr, psnr_cap};
pub use ssim::ssim;
pub use states::{EntitySums, Real, entity_sums};
pub use window::usable_window;
pub use worldboard_stats::Threads;
