//! Throng runs the gameplay of very large crowds inside a game engine, and gives the same result on every machine.
//!
//! Five building blocks each work alone: completion [`mask`]s, [`latent`] property handles, spawn [`ticket`]s, batch
//! [`task`]s and animation state [`machine`]s. A [`World`] joins them into one tick.
//!
//! ```
//! use throng::ticket::{Priority, Request};
//! use throng::{Content, Placement, Selection, World};
//!
//! let content = Content::from_text("game.toml", "[units.villager]\nspeed = 2.0")?;
//! let mut world = World::new(&content, &Default::default())?;
//! let ticket = world.create_ticket("villager")?;
//! let placement = Placement::at([0.0, 0.0, 0.0], 0);
//! ticket.request(Request::SpawnIndices { indices: vec![0; 100], fresh_map: false, placement }, Priority::Regular)?;
//! world.step();
//!
//! let task = world.move_to(Selection::ticket(ticket.id()), &[[30.0, 0.0, 0.0]], Default::default())?;
//! while world.task_status(task).is_ok() {
//!     world.step();
//! }
//! assert!(world.agents().all(|agent| world.agent(agent).is_ok_and(|agent| agent.position[0] > 20.0)));
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! Units are metres, seconds and radians. Y is up and the axes are right-handed, as in glTF.
#![warn(missing_docs)]
#![cfg_attr(test, allow(dead_code, unused_imports, unused_macros, reason = "unit tests leave the C API out"))]

#[macro_use]
mod ffi;

// Exported functions are always compiled, with all that they call. The unit tests need none, and build twice as fast.
#[cfg(not(test))]
#[doc(hidden)]
pub mod api;
#[cfg(not(test))]
mod exports;

pub mod anim;
pub mod expr;
pub mod files;
pub mod latent;
pub mod limits;
pub mod lockstep;
pub mod machine;
pub mod mask;
pub mod nav;
pub mod server;
pub mod task;
pub mod ticket;
pub mod units;

mod agents;
mod animation;
mod behaviour;
mod builtin;
mod column;
mod combat;
mod content;
mod document;
mod entity;
mod error;
mod event;
mod float_env;
mod ground;
mod lanes;
mod link;
mod math;
mod memory;
mod motion;
mod name;
mod parallel;
mod persistence;
mod places;
mod referee;
mod routes;
mod simd;
mod spatial;
mod storage;
mod value;
mod world;

pub use behaviour::tree;
pub use builtin::builtin_scenarios;
pub use combat::fog::FogGrid;
pub use content::{Checked, Content, LoadOptions};
pub use entity::EntityId;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, EventKind};
pub use parallel::ParallelFor;
pub use referee::Fault;
pub use simd::VectorWidth;
pub use spatial::{Area, Filter, RayHit};
pub use value::{Value, ValueType};
pub use world::*;
