//! Brings a pool's tickets over to other content.

use super::holding::Owner;
use super::pool::{Places, Pool, Record};
use super::{Request, TicketId};

/// Something of a ticket that other content has no place for.
pub(crate) enum Loss<P> {
    /// The ticket is gone, and its entities live on as claimed.
    Ticket(TicketId, P),
    /// A request to reload as this prefab, which now only reports that it is done.
    Reload(TicketId, P),
    /// A spawn, which now ends without spawning any more.
    Spawn(TicketId),
}

impl<P: Clone, A: Places> Pool<P, A> {
    /// `convert` changes a placement to suit the other content, and returns whether it could.
    pub fn migrate(&mut self, has_prefab: impl Fn(&P) -> bool, convert: impl Fn(&mut A) -> bool) -> Vec<Loss<P>> {
        let mut losses = Vec::new();
        for (ticket, mut record) in self.tickets.extract_if(.., |_, record| !has_prefab(&record.prefab)) {
            for (entity, _) in record.members.iter() {
                self.owners[entity.slot()] = Owner::CLAIMED;
            }
            record.map.refresh(&mut self.ids);
            self.ready.retain(|head| head.2 != ticket);
            losses.push(Loss::Ticket(ticket, record.prefab));
        }
        for (&ticket, record) in &mut self.tickets {
            record.migrate(ticket, &has_prefab, &convert, &mut losses);
        }
        losses
    }
}

impl<P: Clone, A: Places> Record<P, A> {
    fn migrate(
        &mut self,
        ticket: TicketId,
        has_prefab: impl Fn(&P) -> bool,
        convert: impl Fn(&mut A) -> bool,
        losses: &mut Vec<Loss<P>>,
    ) {
        // Whether the last spawn before the request in hand can no longer be made. A reload would repeat it.
        let mut lost = !convert(&mut self.placement);
        if let Some(job) = self.job.as_mut().filter(|job| lost && job.spawned < job.plan.len()) {
            job.plan.truncate(job.spawned);
            losses.push(Loss::Spawn(ticket));
        }
        let begun = usize::from(self.job.is_some());
        for (position, queued) in self.queue.iter_mut().enumerate() {
            let loss = match &mut queued.request {
                Some(Request::SpawnAll(placement) | Request::SpawnIndices { placement, .. }) => {
                    lost = !convert(placement);
                    lost.then_some(Loss::Spawn(ticket))
                }
                Some(Request::Reload(prefab)) if !has_prefab(prefab) => Some(Loss::Reload(ticket, prefab.clone())),
                Some(Request::Reload(_)) if lost => Some(Loss::Spawn(ticket)),
                _ => None,
            };
            // The request stays in the queue, so that those after it keep their ids.
            if let Some(loss) = loss {
                queued.request = Some(Request::Barrier);
                if position >= begun {
                    losses.push(loss);
                }
            }
        }
    }
}
