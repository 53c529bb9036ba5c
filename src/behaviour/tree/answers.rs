//! Tasks that wait for the host or the world to answer them. Each has a token, so a late answer finishes no later task.

use super::deeds::Pending;
use super::node::{Node, Tree};
use super::tasks::Kind;
use crate::EntityId;
use crate::agents::{Report, Reports, TreeRows, TreeState};
use crate::event::Item;
use crate::mask::Status;
use crate::task::TaskId;

#[derive(Clone, Copy)]
struct Waiter<'a> {
    node: &'a Node,
    /// Among its tasks.
    index: u32,
    token: u32,
}

impl Waiter<'_> {
    fn host_name(&self) -> Option<u16> {
        if let Kind::Host { name, .. } = self.node.tasks[self.index as usize].kind { Some(name) } else { None }
    }

    fn finish(self, mask: &mut [u32], success: bool) {
        self.node.group.set_task(mask, self.index, if success { Status::Succeeded } else { Status::Failed });
    }
}

impl Tree {
    /// Those of the active states from depth `from`.
    fn waiters<'a, 'b>(
        &'a self,
        state: &TreeState,
        from: usize,
        mask: &'b [u32],
        memory: &'b [u8],
    ) -> impl Iterator<Item = Waiter<'a>> + use<'a, 'b> {
        self.path(state).iter().skip(from).map(|&index| &self.nodes[index]).flat_map(move |node| {
            let running =
                node.tasks.iter().zip(0..).filter(move |&(_, at)| node.group.task(mask, at) == Status::Running);
            running.filter_map(move |(task, index)| {
                Some(Waiter { node, index, token: task.token(&memory[node.memory.clone()])? })
            })
        })
    }

    fn waiter(&self, rows: &TreeRows, token: u32, is_of_host: bool) -> Option<Waiter<'_>> {
        let mut waiters = self.waiters(rows.state, 0, rows.mask, rows.memory);
        waiters.find(|waiter| waiter.token == token && waiter.host_name().is_some() == is_of_host)
    }

    /// Tells the host of each unfinished host task in the active states from depth `from`.
    pub fn cancel_host_tasks(
        &self,
        agent: EntityId,
        state: &TreeState,
        from: usize,
        mask: &[u32],
        memory: &[u8],
        reports: &mut Reports,
    ) {
        for waiter in self.waiters(state, from, mask, memory) {
            if let Some(name) = waiter.host_name() {
                reports.add(Report::HostTaskCancelled, name, Item { agent, detail: waiter.token, ..Item::default() });
            }
        }
    }

    /// Does nothing if the agent has left the task, which a host cannot always know.
    pub fn finish_host_task(&self, rows: TreeRows, token: u32, success: bool) {
        if let Some(waiter) = self.waiter(&rows, token, true) {
            waiter.finish(rows.mask, success);
        }
    }

    pub fn finish_deed(&self, rows: TreeRows, token: u32, success: bool) {
        if let Some(waiter) = self.waiter(&rows, token, false) {
            waiter.finish(rows.mask, success);
        }
    }

    /// Tells an `order` task which task carries its order out.
    pub fn note_order(&self, rows: TreeRows, token: u32, task: TaskId) {
        if let Some(Waiter { node, index, .. }) = self.waiter(&rows, token, false) {
            let data = &mut rows.memory[node.memory.start + node.tasks[index as usize].data..];
            data[..size_of::<Pending>()].copy_from_slice(bytemuck::bytes_of(&Pending { token, value: task.0 }));
        }
    }
}
