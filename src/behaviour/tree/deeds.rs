//! Tasks that change the world: they move goods, spawn, remove, transform, order and paint.
//!
//! A tree only says what it wants done. The world does that at the end of the combat stage, and answers by a token.

use super::tasks::Memory;
use super::think::Thinker;
use crate::EntityId;
use crate::agents::Action;
use crate::combat::{Holder, Stat, Transfer, Yield};
use crate::expr::Property;
use crate::mask::Status::{self, Running, Succeeded};
use crate::task::{Formation, TaskId};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::ffi::CStr;
use std::sync::Arc;

/// The most that one task spawns.
const MOST_SPAWNED: f32 = 10_000.0;

#[derive(Debug)]
pub(super) enum Party {
    Agent(Property),
    Team,
    Nobody,
}

/// A [`Transfer`] whose numbers are yet to be read.
#[derive(Debug)]
pub(super) struct Dealing {
    pub stat: Stat,
    pub from: Party,
    pub to: Party,
    pub amount: Property,
    pub gives: Yield,
    pub rate: f32,
    pub up_to: Property,
    pub is_whole: bool,
    pub every: Option<Property>,
}

#[derive(Debug)]
pub(super) struct Recruiting {
    pub prefab: Arc<str>,
    pub count: Property,
    pub at: Property,
    pub rally: Option<Property>,
    pub group: Option<Arc<str>>,
}

#[derive(Debug)]
pub(crate) struct GroupOrder {
    /// The entity variable by which members refer to their leader.
    pub group: Arc<str>,
    pub formation: Option<Formation>,
    pub template: Option<String>,
    pub includes_leader: bool,
}

#[derive(Debug)]
pub(super) enum DeedKind {
    Transfer(Dealing),
    Spawn(Recruiting),
    Remove,
    Become { unit: u16, label: u16 },
    March(Arc<GroupOrder>, Property),
    Attack(Arc<GroupOrder>, Property),
    Paint { kind: Arc<str>, radius: Property, at: Property },
}

#[derive(Clone, Copy)]
pub(crate) enum Mission {
    March(Vec3),
    Attack(EntityId),
}

pub(crate) enum Deed {
    /// One that `repeats` ends only when it falls short.
    Transfer {
        transfer: Transfer,
        token: u32,
        repeats: bool,
    },
    Spawn {
        prefab: Arc<str>,
        count: u32,
        at: Vec3,
        rally: Option<Vec3>,
        group: Option<Arc<str>>,
    },
    Remove,
    Become {
        unit: u16,
        label: u16,
    },
    Order {
        order: Arc<GroupOrder>,
        mission: Mission,
        token: u32,
    },
    Paint {
        kind: Arc<str>,
        radius: f32,
        at: Vec3,
    },
}

/// The data of a task that waits for an answer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pending {
    pub token: u32,
    /// For a transfer, the ticks from its state's entry to its last round. For an order, the id of its task.
    pub value: u32,
}

impl DeedKind {
    pub fn name(&self) -> &'static CStr {
        match self {
            Self::Transfer(_) => c"transfer",
            Self::Spawn(_) => c"spawn",
            Self::Remove => c"remove",
            Self::Become { .. } => c"become",
            Self::March(..) | Self::Attack(..) => c"order",
            Self::Paint { .. } => c"paint",
        }
    }

    pub fn waits_for_answer(&self) -> bool {
        matches!(self, Self::Transfer(_) | Self::March(..) | Self::Attack(..))
    }

    /// Those that end their agent's tree run until they have.
    pub fn is_instant(&self) -> bool {
        matches!(self, Self::Spawn(_) | Self::Paint { .. })
    }
}

impl Thinker<'_> {
    pub(super) fn do_deed(&mut self, kind: &DeedKind, mut memory: Memory) -> Status {
        let deed = match kind {
            DeedKind::Transfer(dealing) => return memory.with(|memory, pending| self.deal(dealing, memory, pending)),
            DeedKind::March(order, point) => {
                return memory.with(|memory, pending| self.order(order, Mission::March(memory.point(point)), pending));
            }
            DeedKind::Attack(order, target) => {
                return memory
                    .with(|memory, pending| self.order(order, Mission::Attack(memory.entity(target)), pending));
            }
            DeedKind::Spawn(Recruiting { prefab, count, at, rally, group }) => Deed::Spawn {
                prefab: prefab.clone(),
                count: crate::math::min(memory.float(count), MOST_SPAWNED) as u32,
                at: memory.point(at),
                rally: rally.as_ref().map(|rally| memory.point(rally)),
                group: group.clone(),
            },
            DeedKind::Remove => Deed::Remove,
            DeedKind::Become { unit, label } => Deed::Become { unit: *unit, label: *label },
            DeedKind::Paint { kind, radius, at } => {
                Deed::Paint { kind: kind.clone(), radius: memory.float(radius), at: memory.point(at) }
            }
        };
        self.outbox.actions.push(Action::Deed(self.slot, deed));
        if kind.is_instant() { Succeeded } else { Running }
    }

    fn deal(&mut self, dealing: &Dealing, memory: &Memory, pending: &mut Pending) -> Status {
        let cx = self.around.cx;
        match &dealing.every {
            Some(every) => {
                let (last, seconds) = (memory.entered.wrapping_add(pending.value), memory.float(every));
                if !self.has_passed(last, crate::math::max(seconds, cx.seconds)) {
                    return Running;
                }
                pending.value = cx.tick.wrapping_sub(memory.entered);
                self.restless = true;
            }
            None if pending.token != 0 => return Running,
            None => {}
        }
        let holder = |party: &Party| match party {
            Party::Agent(agent) => Holder::Agent(memory.entity(agent)),
            Party::Team => Holder::Team(self.around.vitals[self.slot].team),
            Party::Nobody => Holder::Nobody,
        };
        let transfer = Transfer {
            stat: dealing.stat,
            from: holder(&dealing.from),
            to: holder(&dealing.to),
            amount: memory.float(&dealing.amount),
            gives: dealing.gives,
            rate: dealing.rate,
            up_to: memory.float(&dealing.up_to),
            is_whole: dealing.is_whole,
        };
        pending.token = self.new_token();
        let deed = Deed::Transfer { transfer, token: pending.token, repeats: dealing.every.is_some() };
        self.outbox.actions.push(Action::Deed(self.slot, deed));
        Running
    }

    fn order(&mut self, order: &Arc<GroupOrder>, mission: Mission, pending: &mut Pending) -> Status {
        self.restless = true;
        if pending.token == 0 {
            pending.token = self.new_token();
            let deed = Deed::Order { order: order.clone(), mission, token: pending.token };
            self.outbox.actions.push(Action::Deed(self.slot, deed));
        }
        if pending.value == 0 || self.tasks.contains(TaskId(pending.value)) { Running } else { Succeeded }
    }
}
