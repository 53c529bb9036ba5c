//! The shapes that a call's result can have, beside one plain value, struct or object.

use super::*;
use crate::Command;
use std::marker::PhantomData;

/// Any number of items. In C they go to a buffer with a capacity, and their number to `count`.
pub trait List<T>: IntoIterator<Item = T, IntoIter: ExactSizeIterator> {}
impl<T, Items: IntoIterator<Item = T, IntoIter: ExactSizeIterator>> List<T> for Items {}

/// One item for each in the first array that the call takes.
pub trait Each<T>: IntoIterator<Item = T> {}
impl<T, Items: IntoIterator<Item = T>> Each<T> for Items {}

/// A list for each agent that the call takes, one after another.
pub struct Rows<T> {
    pub lengths: Vec<u32>,
    pub items: Vec<T>,
}

/// The index of what a call added. In C its place may be null.
pub type NewIndex = u32;

/// A command for a world or an outbox, with the type of the id that running it gives.
pub struct Order<Id = ()>(pub Command, PhantomData<Id>);

pub(super) fn order<Id>(command: Command) -> Result<Order<Id>> {
    Ok(Order(command, PhantomData))
}

/// A list from an iterator that does not know its own length.
pub(super) fn counted<T>(length: usize, mut items: impl Iterator<Item = T>) -> impl List<T> {
    (0..length).map(move |_| items.next().expect("the items were counted"))
}

/// Calls `read` with the position and the id of each agent that exists. It may fail for some unit types, such as those
/// with no tree. If it fails for all, the request is taken for a mistake.
fn read_present(world: &World, agents: &[EntityId], mut read: impl FnMut(usize, EntityId) -> Result<()>) -> Result<()> {
    let mut is_lacking = vec![false; world.content().units().len()];
    let mut first_error = None;
    let mut any_answered = false;
    for (at, &agent) in agents.iter().enumerate().filter(|&(_, &agent)| world.contains(agent)) {
        if first_error.is_some() && is_lacking[world.agent(agent)?.unit] {
            continue;
        }
        match read(at, agent) {
            Ok(()) => any_answered = true,
            Err(error) => {
                is_lacking[world.agent(agent)?.unit] = true;
                first_error.get_or_insert(error);
            }
        }
    }
    first_error.filter(|_| !any_answered).map_or(Ok(()), Err)
}

/// What `read` gives for each agent, or `nothing`.
pub(super) fn each<T: Copy>(
    world: &World,
    agents: &[EntityId],
    nothing: T,
    read: impl Fn(EntityId) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = vec![nothing; agents.len()];
    read_present(world, agents, |at, agent| read(agent).map(|item| items[at] = item))?;
    Ok(items)
}

/// What `read` lists for each agent.
pub(super) fn rows<T, Row: List<T>>(
    world: &World,
    agents: &[EntityId],
    read: impl Fn(EntityId) -> Result<Row>,
) -> Result<Rows<T>> {
    let mut rows = Rows { lengths: vec![0; agents.len()], items: Vec::new() };
    read_present(world, agents, |at, agent| {
        let row = read(agent)?.into_iter();
        rows.lengths[at] = row.len() as u32;
        rows.items.extend(row);
        Ok(())
    })?;
    Ok(rows)
}
