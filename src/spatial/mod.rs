//! Who is near: the index that a tick sorts its agents into, and the searches and queries that use it.

pub(crate) mod index;
pub(crate) mod lookup;
mod nearby;
mod query;
mod volume;

pub use query::{Area, Filter, RayHit};

pub(crate) use index::Index;
