//! What a server tells a client of its world, and how the client's world comes to show that.
//!
//! Every few ticks, a client's `feed` compares what the client may know with what it has been told, and writes the
//! difference as a `frame`. Frames reach the client in order, and its `mirror` plays each over the ticks that it spans.
//! A feed reads nothing of an agent that is hidden from its client, so no byte can depend on one.

mod bits;
mod census;
mod chart;
mod feed;
mod feeds;
mod frame;
mod happenings;
mod mirror;
mod numbers;
mod orders;
mod outfit;
mod rewind;
mod scenery;
mod seat;
mod stocks;
mod things;
mod track;
mod turrets;
mod view;

pub(crate) use feeds::Feeds;
pub(crate) use frame::LONGEST_FRAME;
pub(crate) use mirror::Mirror;
pub use view::Viewpoint;
