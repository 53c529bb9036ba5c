//! Whom an area catches, when it stops at so many victims or jumps from one to the next.

use super::Resolver;
use glam::Vec3;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spread {
    /// The nearest are taken first. With `None`, it takes all.
    pub most: Option<u16>,
    /// Whether each victim is the centre from which the next is sought.
    pub chains: bool,
}

impl Resolver<'_> {
    /// Calls `act` for each victim in turn, with its place in that order and the centre that it was caught from. `seek`
    /// calls its last argument for each who may be caught from a centre.
    pub(super) fn for_each_victim(
        &mut self,
        spread: Spread,
        mut centre: Vec3,
        seek: impl Fn(&mut Self, Vec3, &mut dyn FnMut(&mut Self, usize)),
        mut act: impl FnMut(&mut Self, usize, usize, Vec3),
    ) {
        let Some(most) = spread.most.map(usize::from) else {
            return seek(self, centre, &mut |this, slot| act(this, slot, 0, centre));
        };
        let mut struck = SmallVec::<[usize; 16]>::new();
        loop {
            let wanted = if spread.chains { 1 } else { most };
            let mut nearest = SmallVec::<[(f32, usize); 16]>::new();
            seek(self, centre, &mut |this, slot| {
                let found = (this.crowd.agents.bodies[slot].point().distance_squared(centre), slot);
                let rank = nearest.partition_point(|&other| other < found);
                if rank < wanted && !struck.contains(&slot) {
                    nearest.truncate(wanted - 1);
                    nearest.insert(rank, found);
                }
            });
            for &(_, slot) in &nearest {
                act(self, slot, struck.len(), centre);
                struck.push(slot);
            }
            let Some(&(_, last)) = nearest.last().filter(|_| spread.chains && struck.len() < most) else { return };
            centre = self.crowd.agents.bodies[last].point();
        }
    }
}
