//! The columns of a snapshot. They had a row for every slot, as long as the longest that any unit type needed.

use super::{Entity, Vec2};
use crate::Result;
use crate::column::{Record, fields_of, record};
use crate::error::ensure;
use crate::persistence::table::{StoredColumn, Table};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),+ })+) => {$(
        #[derive(Clone, Copy, Pod, Zeroable, Deserialize)]
        #[repr(C, packed)]
        pub(super) struct $name { $($field: $type),+ }

        record!($name { $($field),+ });
    )+};
}

records! {
    Vitals { generation: u32, health: f32, unit: u16, team: u8, flags: u8 }
    Body { position: Vec2, velocity: Vec2, facing: Vec2, speed: f32, height: f32, travelled: f32 }
    Fight { target: Entity, last_known: Vec2, windup: u16, cooldown: u16, flags: u32 }
    Lock { chase: u32, move_to: u32, target: Entity, destination: Vec2, hard: u16, interruptible: u16 }
    Intent { point: Vec2, follows: Entity, stop: f32, pace: u16, goal: u8, flags: u8 }
    Route { goal: Vec2, corners: [u32; 4], mode: u8, field: u8, waited: u16 }
    TreeState { leaf: u16, left: u16, transition_tick: u32, inbox: u32, token: u16, cause: u8, any_event: u8 }
    Entry { snapshot_taken: u8, flags: u8, state: u16, values: [f32; 3], time: f32 }
    Fade { amount: f32, rate: f32 }
    Upper { entry: Entry, fade: Fade }
    Base { uppers: u8, interrupt: u8, source: u16, weight: f32, bottom: Entry }
    Stack { base: Base, first: u32 }
    Owner { ticket: u32, position: u32 }
    TaskRow { agent: Entity, anchor: Vec2, window: u32, tracked: u8, failure: u8, latched: u8, signals: u8 }
    Blow { attacker: Entity, target: Entity, from: Vec2, to: Vec2, flight: u16, flown: u16, unit: u16, team: u16 }
}

const PRESENT: u8 = 1;

#[derive(Deserialize)]
struct Column<T> {
    stride: usize,
    items: Vec<T>,
}

#[derive(Deserialize)]
pub(super) struct Agents {
    vitals: Column<Vitals>,
    bodies: Column<Body>,
    homes: Column<Vec2>,
    fights: Column<Fight>,
    locks: Column<Lock>,
    intents: Column<Intent>,
    /// They are found again.
    _routes: Column<Route>,
    variables: Column<u8>,
    tree_states: Column<TreeState>,
    masks: Column<u32>,
    memory: Column<u8>,
    stacks: Column<Stack>,
    parameters: Column<u32>,
    uppers: Vec<Vec<Upper>>,
}

#[derive(Serialize)]
pub(super) struct NewAgents {
    slots: usize,
    living: Table,
    columns: BTreeMap<&'static str, StoredColumn>,
    uppers: Vec<Table>,
    hostile: [u32; 32],
}

impl<T: Record> Column<T> {
    fn stored(&self, slots: usize, living: &[u32]) -> Result<StoredColumn> {
        ensure!(slots.checked_mul(self.stride) == Some(self.items.len()), Format, "its columns differ in length");
        let row = |&slot: &u32| bytemuck::cast_slice(&self.items[slot as usize * self.stride..][..self.stride]);
        Ok(StoredColumn::new(&fields_of::<T>(), size_of::<T>(), living.iter().map(row)))
    }
}

impl Agents {
    /// Rows keep their length. They are cut to what each unit type needs when they meet the content.
    pub fn upgrade(&self, hostile: [u32; 32]) -> Result<NewAgents> {
        let slots = self.vitals.items.len();
        let living: Vec<u32> =
            (0..slots as u32).filter(|&slot| self.vitals.items[slot as usize].flags & PRESENT != 0).collect();
        let columns = BTreeMap::from([
            ("vitals", self.vitals.stored(slots, &living)?),
            ("bodies", self.bodies.stored(slots, &living)?),
            ("homes", self.homes.stored(slots, &living)?),
            ("fights", self.fights.stored(slots, &living)?),
            ("locks", self.locks.stored(slots, &living)?),
            ("intents", self.intents.stored(slots, &living)?),
            ("variables", self.variables.stored(slots, &living)?),
            ("tree_states", self.tree_states.stored(slots, &living)?),
            ("masks", self.masks.stored(slots, &living)?),
            ("memory", self.memory.stored(slots, &living)?),
            ("stacks", self.stacks.stored(slots, &living)?),
            ("parameters", self.parameters.stored(slots, &living)?),
        ]);
        let uppers = self.uppers.iter().map(|list| Table::of(list)).collect();
        Ok(NewAgents { slots, living: Table::of(&living), columns, uppers, hostile })
    }
}
