//! What agents want: their trees, their orders, and what expressions read of them.

pub(crate) mod goal;
mod orders;
pub(crate) mod scope;
pub mod tree;
mod waiting;

pub(crate) use orders::Ordered;
