//! The agents' columns, and the ways in which they are read and changed.
//!
//! The systems are plain functions over these columns. In a parallel pass an agent writes only its own row. What it would
//! do to others goes into its chunk's [`Outbox`], and the outboxes are applied in slot order.

pub(crate) mod activity;
mod columns;
mod context;
mod game;
mod outbox;
mod sight;
mod sleep;
mod store;
mod surroundings;
#[cfg(test)]
pub(crate) mod test_crowd;
mod unit;

pub(crate) use activity::Activity;
pub(crate) use columns::{
    Agents, Body, Fight, FightFlags, Intent, IntentFlags, Post, RowWidths, TreeState, VitalFlags, Vitals, Walk,
};
pub(crate) use context::Context;
pub(crate) use outbox::{Action, Outbox, Report, Reports, Update};
pub(crate) use sight::{Blast, is_hit};
pub(crate) use store::{AgentMut, Crowd, CrowdState, System, TreeRows, TreeSystem};
pub(crate) use surroundings::{Destination, Figure};
pub(crate) use unit::{Gait, Unit};
