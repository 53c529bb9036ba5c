//! Tickets in a world: they create and own every agent.

use super::memory::{self, Allowance, SLOT_BYTES};
use super::{Setting, Simulation, State};
use crate::agents::{Body, Context, Crowd, FightFlags, Intent, Report, Reports, VitalFlags, Vitals};
use crate::content::{self, Prefab};
use crate::error::{ensure, item};
use crate::event::{EventKind, Events, Heading, Item};
use crate::memory::{allocator_has, check_allocator, check_limit};
use crate::ticket::{Backend, Places, Pool, Reference, Request, Spawn, Ticket, TicketEvent};
use crate::{Content, EntityId, Result, limits, math};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// Where a request's agents go. One that would stand in a wall takes the nearest open place.
///
/// "Spawn all" lays the prefab out around `position`. "Spawn indices" makes a block whose front rank is centred there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placement {
    /// Its height picks the floor. On an open plain, it is the height of that.
    pub position: [f32; 3],
    /// Radians about +Y. 0 faces +Z.
    pub yaw: f32,
    /// The agents' team.
    pub team: u32,
    /// Between neighbours in a block. 0 means three radii.
    pub spacing: f32,
    /// The width of a block. 0 makes it square.
    pub columns: u32,
    /// If there are any, each agent takes the next of these instead.
    pub positions: Vec<[f32; 3]>,
}

impl Placement {
    /// At a point, facing +Z, on a team.
    pub fn at(position: [f32; 3], team: usize) -> Self {
        Self { position, team: team.try_into().unwrap_or(u32::MAX), ..Self::default() }
    }

    pub(super) fn digest(&self, digest: &mut crate::storage::Digest) {
        let Self { position, yaw, team, spacing, columns, positions } = self;
        digest.value(&(position, yaw, team, spacing, columns)).slice(positions);
    }

    /// At a point for each agent, on a team.
    pub fn each(positions: Vec<[f32; 3]>, team: usize) -> Self {
        Self { positions, ..Self::at([0.0; 3], team) }
    }
}

impl Places for Placement {
    fn keep_first(&mut self, count: usize) {
        // Halving at a time keeps the cost of a death constant. One is kept, as none would mean a block.
        if self.positions.len() > 2 * count.max(1) {
            self.positions.truncate(count.max(1));
            self.positions.shrink_to_fit();
        }
    }
}

/// A request to a world's ticket. A prefab is given by its name.
pub type WorldRequest = Request<String, Placement>;
/// A ticket of a world.
pub type WorldTicket = Ticket<String, Placement>;

pub(super) fn check_request(content: &Content, request: &WorldRequest) -> Result<()> {
    match request {
        Request::Reload(prefab) => content.prefab(prefab).map(drop),
        Request::SpawnAll(placement) | Request::SpawnIndices { placement, .. } => check_placement(content, placement),
        _ => Ok(()),
    }
}

fn check_placement(content: &Content, placement: &Placement) -> Result<()> {
    let Placement { position, yaw, team, spacing, columns: _, positions } = placement;
    item("team", &content.teams, *team as usize)?;
    ensure!(positions.len() <= limits::ENTITIES, Limit, "a placement may have at most {} positions", limits::ENTITIES);
    math::check_point("a spawn position", position)?;
    math::check_point("a spawn position", positions.as_flattened())?;
    math::check_finite("the yaw", &[*yaw])?;
    math::check_range("the spacing", *spacing, 0.0, 1e4)
}

/// Also refuses a spawn that is too large by itself. Whether it fits beside all else is known only when it runs.
pub(crate) fn check_new_request(content: &Content, limit: usize, prefab: &str, request: &WorldRequest) -> Result<()> {
    check_request(content, request)?;
    let prefab = content.prefab(prefab)?;
    let (count, bytes) = match request {
        Request::SpawnAll(_) => {
            (prefab.prototypes.len(), memory::spawn_bytes(content, prefab, prefab.prototypes.len()))
        }
        Request::SpawnIndices { indices, .. } => {
            let known = indices.iter().map(|&index| index as usize).filter(|&index| index < prefab.prototypes.len());
            (indices.len(), known.map(|index| SLOT_BYTES + memory::row_bytes(content, prefab, index)).sum())
        }
        _ => return Ok(()),
    };
    check_limit(format_args!("spawning {count} agents"), bytes, limit)?;
    check_allocator(format_args!("spawning {count} agents"), bytes)
}

impl Simulation {
    pub(super) fn run_tickets(&mut self) {
        if self.state.tickets.has_requests() {
            let budget = match self.state.globals.spawn_budget {
                0 => usize::MAX,
                budget => budget as usize,
            };
            self.with_spawner(|tickets, spawner| {
                spawner.expected = tickets.queued_spawns(spawner, budget.min(limits::ENTITIES));
                tickets.process(budget, spawner);
            });
        }
    }

    /// Spawns all of `count` agents at once, or none. A count of 0 stands for the whole prefab.
    pub(super) fn spawn_now(&mut self, name: String, count: usize, placement: Placement) -> Result<Vec<EntityId>> {
        let content = &self.setting.content;
        let prefab = content.prefab(&name)?;
        check_placement(content, &placement)?;
        ensure!(!prefab.prototypes.is_empty(), Argument, "prefab {name:?} has no members to spawn");
        let count = if count == 0 { prefab.prototypes.len() } else { count };
        ensure!(count <= limits::ENTITIES, Limit, "a world may have at most {} agents, not {count}", limits::ENTITIES);
        let reused = count.min(self.state.tickets.free_slots());
        let bytes = memory::spawn_bytes(content, prefab, count) - reused * SLOT_BYTES;
        self.state.check_room(content, format_args!("spawning {count} agents"), bytes)?;
        self.with_spawner(|tickets, spawner| {
            spawner.expected = count;
            spawner.allowance = None;
            let event = tickets.spawn_now(name, count, placement, spawner)?;
            let agents = event.entities.clone();
            spawner.report(event);
            Ok(agents)
        })
    }

    fn with_spawner<R>(&mut self, work: impl FnOnce(&mut Pool<String, Placement>, &mut AgentSpawner) -> R) -> R {
        let Self { setting, state, scratch, .. } = self;
        let mut spawner = AgentSpawner {
            cx: setting.context(state),
            content: &setting.content,
            allowance: Some(Allowance::new(state, &setting.content)),
            crowd: &mut state.crowd,
            world_variables: &state.globals.variables,
            reports: &mut scratch.casualties.reports,
            newcomers: &mut scratch.casualties.newcomers,
            teams_are_modified: !state.combat.team_modifiers.is_empty()
                || !setting.content.rulebook.team_modifiers.is_empty(),
            events: &mut state.pending,
            heading: (0.0, Vec2::Y),
            expected: 0,
            prefab: Cell::new(None),
        };
        let result = work(&mut state.tickets, &mut spawner);
        state.crowd.set_slots(state.tickets.slots());
        result
    }
}

/// Removes an agent that exists, other than by a ticket's request.
pub(super) fn remove(setting: &Setting, state: &mut State, agent: EntityId, reports: &mut Reports) {
    reports.add(Report::Removed, 0, Item { agent, ..Item::default() });
    reports.note_departure(&state.crowd.agents, agent.slot());
    state.tickets.remove(agent);
    stop_tree(&setting.content, &mut state.crowd, agent.slot(), reports);
    state.crowd.edit(agent.slot()).clear();
}

/// Takes an agent out of its tree, and tells the host of the tasks that it leaves.
pub(super) fn stop_tree(content: &Content, crowd: &mut Crowd, slot: usize, reports: &mut Reports) {
    let agents = &crowd.agents;
    if let Some(own) = &content.trees[usize::from(agents.vitals[slot].unit)] {
        let (mask, memory) = (agents.masks.row(slot), agents.memory.row(slot));
        own.tree.cancel_host_tasks(agents.id(slot), &agents.tree_states[slot], 0, mask, memory, reports);
        crowd.edit(slot).tree().stop();
    }
}

/// Carries out what tickets decide.
struct AgentSpawner<'a> {
    cx: Context<'a>,
    content: &'a Content,
    /// `None` if the room has been checked beforehand.
    allowance: Option<Allowance>,
    crowd: &'a mut Crowd,
    world_variables: &'a [u8],
    reports: &'a mut Reports,
    /// Those whose stats or effects are yet to be seen to.
    newcomers: &'a mut Vec<EntityId>,
    teams_are_modified: bool,
    events: &'a mut Events,
    /// The last yaw, and its heading.
    heading: (f32, Vec2),
    /// About how many more agents it will spawn.
    expected: usize,
    /// The last that was looked up.
    prefab: Cell<Option<(&'a String, &'a Prefab)>>,
}

impl<'a> AgentSpawner<'a> {
    fn prefab(&self, name: &String) -> Option<&'a Prefab> {
        if self.prefab.get().is_none_or(|last| last.0 != name) {
            self.prefab.set(self.content.prefabs.get_key_value(name));
        }
        self.prefab.get().map(|found| found.1)
    }

    /// Makes room for the rest at once. What is not used is cut off afterwards.
    fn add_slots(&mut self, slot: usize) {
        let affordable = self.allowance.as_ref().map_or(usize::MAX, Allowance::most_slots);
        let mut more = self.expected.min(affordable);
        while !allocator_has(2 * more * SLOT_BYTES) {
            more /= 2;
        }
        self.crowd.set_slots(slot + more.max(1));
    }

    fn place(&mut self, spawn: &Spawn<String, Placement>, prefab: &Prefab, radius: f32) -> (Vec2, f32) {
        let Spawn { placement, ordinal, count, .. } = *spawn;
        if self.heading.0 != placement.yaw {
            self.heading = (placement.yaw, math::heading(placement.yaw));
        }
        if let Some(&point) = ordinal.checked_rem(placement.positions.len()).map(|at| &placement.positions[at]) {
            return (math::flat(point), point[1]);
        }
        let columns =
            if placement.columns == 0 { content::columns(count, 1.0) } else { count.min(placement.columns as usize) };
        let spacing = Vec2::splat(if placement.spacing == 0.0 { 3.0 * radius } else { placement.spacing });
        let offset = if spawn.whole {
            prefab.prototypes[spawn.prototype as usize].1
        } else {
            content::block(ordinal, columns, spacing)
        };
        (math::confine(math::flat(placement.position) + math::turn(offset, self.heading.1)), placement.position[1])
    }
}

impl Backend<String, Placement> for AgentSpawner<'_> {
    fn prototypes(&self, prefab: &String) -> usize {
        self.prefab(prefab).map_or(0, |prefab| prefab.prototypes.len())
    }

    fn references<'a>(&'a self, prefab: &'a String, prototype: u32) -> &'a [Reference] {
        self.prefab(prefab).map_or(&[], |prefab| &prefab.members[prefab.prototypes[prototype as usize].0].references)
    }

    fn reserve(&mut self, prefab: &String, prototype: u32, new_slots: usize) -> bool {
        let Some(prefab) = self.prefab(prefab) else { return false };
        let bytes = new_slots * SLOT_BYTES + memory::row_bytes(self.content, prefab, prototype as usize);
        self.allowance.as_mut().is_none_or(|allowance| allowance.spend(bytes))
    }

    fn spawn(&mut self, spawn: Spawn<String, Placement>) {
        let Some(prefab) = self.prefab(spawn.prefab) else { return };
        let member = &prefab.members[prefab.prototypes[spawn.prototype as usize].0];
        let unit = &self.content.units[member.unit];
        let host_moved = self.content.species[member.unit].host_moved;
        let (position, height) = self.place(&spawn, prefab, unit.radius);
        let mut feet = Vec3::new(position.x, height, position.y);
        if !host_moved {
            feet = self.cx.settle(unit, feet + Vec3::Y * unit.altitude);
        }
        let (position, height) = (feet.xz(), feet.y);
        let slot = spawn.entity.slot();
        if slot >= self.crowd.agents.slots() {
            self.add_slots(slot);
        }
        self.expected = self.expected.saturating_sub(1);

        let mut agent = self.crowd.edit(slot);
        agent.claim_rows(&self.content.widths[member.unit]);
        *agent.vitals() = Vitals {
            generation: spawn.entity.generation(),
            health: unit.max_health,
            unit: member.unit as u16,
            team: spawn.placement.team as u8,
            flags: if host_moved { VitalFlags::PRESENT | VitalFlags::HOST_MOVED } else { VitalFlags::PRESENT },
            variant: 0,
        };
        *agent.body() = Body { position, facing: self.heading.1, height, ..bytemuck::Zeroable::zeroed() };
        *agent.home() = position;
        *agent.intent() = Intent::initial();
        agent.fight().flags = FightFlags::SEARCH;
        agent.variables().copy_from_slice(&member.variables);
        for (holder, &entity) in member.holders.iter().zip(spawn.references) {
            holder.set(agent.variables(), entity.into());
        }
        if let Some(animator) = &self.content.animators[member.unit] {
            animator.start(&self.cx, &mut agent, self.world_variables);
        }
        if self.teams_are_modified || !unit.combatant.first_effects.is_empty() || unit.carries {
            self.newcomers.push(spawn.entity);
        }
    }

    fn despawn(&mut self, entity: EntityId) {
        stop_tree(self.content, self.crowd, entity.slot(), self.reports);
        self.reports.note_departure(&self.crowd.agents, entity.slot());
        self.crowd.edit(entity.slot()).clear();
    }

    fn report(&mut self, event: TicketEvent) {
        let kind = EventKind::Ticket { kind: event.kind, outcome: event.outcome, despawned: event.despawned as u32 };
        let items = event.entities.into_iter().zip(event.prototypes).map(|(agent, detail)| Item {
            agent,
            detail,
            ..Item::default()
        });
        self.events.add(Heading { kind, id: event.ticket.0, request: event.request.0, name: "" }, items);
    }
}
