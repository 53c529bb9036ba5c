//! Seeded games under the referee. `docs/testing.md` says how to play more, and what to do with a finding.

pub mod game;
pub mod level;
pub mod make;
pub mod shrink;
