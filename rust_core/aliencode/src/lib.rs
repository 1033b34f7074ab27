//! AlienCode.
