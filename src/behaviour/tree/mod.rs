//! State trees: what each agent decides to do. Task statuses live in completion masks, and properties behind latent handles.
//!
//! The global tasks are node 0, the root. The active states are the path from there to one leaf, so an agent stores only
//! the leaf. Siblings share their mask bits and their memory.

pub(crate) mod actions;
mod answers;
mod broadcast;
mod claiming;
mod compile;
mod deeds;
mod def;
mod forecast;
mod inspect;
mod node;
mod sources;
mod task_compiler;
mod tasks;
mod think;
mod variables;

pub use inspect::{ActiveState, LastTransition, TransitionCause, TreeStatus};

pub(crate) use compile::Library;
pub(crate) use deeds::{Deed, GroupOrder, Mission};
pub(crate) use def::TreeDef;
pub(crate) use node::{Tree, UnitTree};
pub(crate) use think::run;
pub(crate) use variables::{Match, VariableDef, Variables};
