//! Who is near: the index that a tick sorts its agents into, and the searches and queries that use it.

mod index;
pub(crate) mod lookup;
mod nearby;
mod neighbours;
mod query;
mod volume;

pub use query::{Area, Filter, RayHit};

pub(crate) use index::{Index, Moves, News, Sought, Source, Vicinity, drop_anchors};
pub(crate) use nearby::Search;
pub(crate) use neighbours::Neighbours;
