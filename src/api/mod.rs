//! The API, declared once. `tools/generate` writes the C functions from it, and C++, C#, cxx, GDScript and Blueprints.
//!
//! A public function here is a call, and has its C name without `throng_`. Doc comments are those of every surface. Its
//! types say how it crosses: see `units`, `objects` and `results`. The orders are the variants of `Command`.
//! A doc comment may end in `Output: name.`, which names its result in C.
#![allow(missing_docs, non_camel_case_types, clippy::upper_case_acronyms, reason = "the structs have C's names")]
#![allow(
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every function has one contract: a pointer is null, or good for the count that comes with it"
)]

mod generated;
mod objects;
mod results;
mod sizes;
mod value;

// The families, in the order of the header.
mod library;

mod character;
mod evaluator;
mod latent;
mod machine;
mod mask;
mod task;
mod ticket;

mod agent;
mod combat;
mod content;
mod draw;
mod draw_list;
mod event;
mod floors;
mod ground;
mod migration;
mod order;
mod places;
mod query;
mod rules;
mod session;

mod server;

mod snapshot;
mod spawn;
mod sprites;
mod world;

pub use self::{
    agent::*, combat::*, content::*, draw::*, draw_list::*, event::*, floors::*, ground::*, migration::*, order::*,
    places::*, query::*, rules::*, server::*, session::*, snapshot::*, spawn::*, sprites::*, world::*,
};
pub use self::{
    character::*, evaluator::*, generated::*, latent::*, library::*, machine::*, mask::*, objects::*, results::*,
    task::*, ticket::*, value::*,
};

use crate::error::{bail, ensure, error, item};
pub use crate::ffi::args::{FromC, Options};
use crate::ffi::args::{Items, Out, number, pick};
use crate::ffi::growth::zeros;
use crate::ffi::handle::Handle;
use crate::name::Name;
use crate::task::TaskId;
use crate::ticket::{RequestId, TicketId};
use crate::units::*;
use crate::{Content, EntityId, Result, Value, World};
use libc::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::Arc;
