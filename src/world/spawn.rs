//! Tickets in a world: they create and own every agent.

use super::{Command, Reply, World, context};
use crate::content::{self, Prefab};
use crate::crowd::scope::{AgentScope, Surroundings};
use crate::crowd::{Body, Fight, Intent, Vitals};
use crate::error::{ensure, item};
use crate::event::{EventKind, Heading, Item};
use crate::ticket::{Backend, Reference, Request, Spawn, Ticket, TicketEvent, TicketId, TicketStatus};
use crate::{Content, EntityId, Result, limits, math};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::sync::Arc;

/// Where a request's agents go. One that would stand in a wall takes the nearest open place.
///
/// "Spawn all" lays the prefab out around `position`. "Spawn indices" makes a block whose front rank is centred there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placement {
    /// Its height counts only where the ground gives none.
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

/// A request to a world's ticket. A prefab is given by its name.
pub type WorldRequest = Request<String, Placement>;
/// A ticket of a world.
pub type WorldTicket = Ticket<String, Placement>;

pub(super) fn check_request(content: &Content, request: &WorldRequest) -> Result<()> {
    match request {
        Request::Reload(prefab) => content.prefab(prefab).map(drop),
        Request::SpawnAll(placement) | Request::SpawnIndices { placement, .. } => {
            item("team", &content.teams, placement.team as usize)?;
            ensure!(
                placement.positions.len() <= limits::ENTITIES,
                Limit,
                "a placement may have at most {} positions",
                limits::ENTITIES
            );
            math::check_point("a spawn position", &placement.position)
                .and(math::check_point("a spawn position", placement.positions.as_flattened()))?;
            math::check_finite("the yaw", &[placement.yaw]).and(math::check_range(
                "the spacing",
                placement.spacing,
                0.0,
                1e4,
            ))
        }
        _ => Ok(()),
    }
}

impl World {
    /// Has the desk check requests against the present content.
    pub(super) fn watch_requests(&self) {
        let content = Arc::downgrade(&self.content);
        self.desk.set_check(Arc::new(move |request| {
            content.upgrade().map_or(Ok(()), |content| check_request(&content, request))
        }));
    }

    /// A new ticket for a prefab or a unit type, with a count of 1.
    pub fn create_ticket(&mut self, prefab: &str) -> Result<WorldTicket> {
        self.check_direct()?;
        let id = self.open_ticket(prefab, false)?;
        self.journal(|| Command::CreateTicket { prefab: prefab.into() });
        self.desk.find(id)
    }

    pub(super) fn open_ticket(&mut self, prefab: &str, held: bool) -> Result<TicketId> {
        self.content.prefab(prefab)?;
        let id = self.state.tickets.create(prefab.into(), held)?;
        self.desk.open(&self.state.tickets, id);
        Ok(id)
    }

    /// Looks a ticket up and retains it. After a restore, the first look-up of a host's ticket takes over its reference.
    pub fn find_ticket(&self, id: TicketId) -> Result<WorldTicket> {
        self.desk.find(id)
    }

    /// How far a ticket has got.
    pub fn ticket_status(&self, id: TicketId) -> Result<TicketStatus> {
        self.state.tickets.status(id)
    }

    /// A ticket's agents, in the order in which they were spawned.
    pub fn ticket_agents(&self, id: TicketId) -> Result<impl Iterator<Item = EntityId>> {
        self.state.tickets.entities(id)
    }

    pub(super) fn submit_request(
        &mut self,
        ticket: TicketId,
        request: Option<WorldRequest>,
        priority: crate::ticket::Priority,
    ) -> Result<Reply> {
        let id = self.desk.submit(ticket, request, priority)?;
        self.collect_requests();
        Ok(Reply::Request(id))
    }

    /// Moves what has been asked of tickets, on any thread, into the state. This is where requests become commands.
    pub(super) fn collect_requests(&mut self) {
        for (ticket, request, priority) in self.desk.collect() {
            self.journal(|| {
                request.clone().map_or(Command::CloseTicket(ticket), |request| Command::Request {
                    ticket,
                    request,
                    priority,
                })
            });
            self.state.tickets.enqueue(ticket, request, priority);
        }
    }

    pub(super) fn run_tickets(&mut self) {
        let budget = Some(self.state.globals.spawn_budget as usize).filter(|&budget| budget > 0);
        let (content, mut tickets) = (self.content.clone(), std::mem::take(&mut self.state.tickets));
        let mut nursery =
            Nursery { world: self, content: &content, heading: (0.0, Vec2::Y), expected: 0, prefab: Cell::new(None) };
        nursery.expected = tickets.queued_spawns(&nursery, budget.unwrap_or(limits::ENTITIES));
        tickets.process(budget.unwrap_or(usize::MAX), &mut nursery);
        self.state.columns_mut().for_each(|column| column.resize(tickets.slots()));
        self.state.tickets = tickets;
    }

    pub(super) fn clear_slot(&mut self, slot: usize) {
        self.activity.stir(slot);
        self.stop_tree(slot);
        self.state.columns_mut().for_each(|column| column.zero(slot));
    }

    /// Sets the parameters that an agent's machine takes from it and, if asked, puts the machine in its default states.
    pub(super) fn bind_machine(&mut self, slot: usize, restart: bool) {
        let cx = &context!(self);
        let super::State { ref agents, ref mut playback, ref globals, .. } = self.state;
        if let Some(animator) = &self.content.animators[usize::from(agents.vitals[slot].unit)] {
            let around = &Surroundings {
                cx,
                vitals: &agents.vitals,
                bodies: &agents.bodies,
                homes: &agents.homes,
                locks: &agents.locks,
                world_variables: &globals.variables,
            };
            let scope = AgentScope {
                around,
                slot,
                fight: &agents.fights[slot],
                variables: agents.variables.row(slot),
                was_hit: false,
                entered: cx.tick,
                dice: cx.tick,
            };
            if restart {
                animator.start(&scope, playback)
            } else {
                animator.bind(&scope, playback.parameters.row_mut(slot))
            }
        }
    }
}

/// Carries out what tickets decide.
struct Nursery<'a> {
    world: &'a mut World,
    content: &'a Content,
    /// The last yaw, and its heading.
    heading: (f32, Vec2),
    /// About how many more agents this tick will spawn.
    expected: usize,
    /// The last that was looked up.
    prefab: Cell<Option<(&'a String, &'a Prefab)>>,
}

impl<'a> Nursery<'a> {
    fn prefab(&self, name: &String) -> Option<&'a Prefab> {
        self.prefab
            .set(self.prefab.get().filter(|last| last.0 == name).or_else(|| self.content.prefabs.get_key_value(name)));
        self.prefab.get().map(|found| found.1)
    }

    fn place(&mut self, spawn: &Spawn<String, Placement>, prefab: &Prefab, radius: f32) -> (Vec2, f32) {
        let (placement, (ordinal, count)) = (spawn.placement, spawn.ordinal);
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

impl Backend<String, Placement> for Nursery<'_> {
    fn prototypes(&self, prefab: &String) -> usize {
        self.prefab(prefab).map_or(0, |prefab| prefab.prototypes.len())
    }

    fn references<'a>(&'a self, prefab: &'a String, prototype: u32) -> &'a [Reference] {
        self.prefab(prefab).map_or(&[], |prefab| &prefab.members[prefab.prototypes[prototype as usize].0].references)
    }

    fn spawn(&mut self, spawn: Spawn<String, Placement>) {
        let (Some(prefab), slot) = (self.prefab(spawn.prefab), spawn.entity.slot()) else { return };
        let member = &prefab.members[prefab.prototypes[spawn.prototype as usize].0];
        let (unit, species) = (&self.content.units[member.unit], &self.content.species[member.unit]);
        let (mut position, height) = self.place(&spawn, prefab, unit.radius);
        if let Some(terrain) = self.world.terrain.as_ref().filter(|_| !species.host_moved) {
            position = terrain.spawn_place(unit.footprint, position, unit.radius);
        }
        let state = &mut self.world.state;
        if slot >= state.agents.slots() {
            // Room for the rest at once. What is not used is cut off after the stage.
            state.columns_mut().for_each(|column| column.resize(slot + self.expected.max(1)));
        }
        self.expected = self.expected.saturating_sub(1);
        let agents = &mut state.agents;
        let flags = Vitals::PRESENT | if species.host_moved { Vitals::HOST_MOVED } else { 0 };
        agents.vitals[slot] = Vitals {
            generation: spawn.entity.generation(),
            health: unit.max_health,
            unit: member.unit as u16,
            team: spawn.placement.team as u8,
            flags,
        };
        agents.bodies[slot] =
            Body { position, velocity: Vec2::ZERO, facing: self.heading.1, speed: 0.0, height, travelled: 0.0 };
        agents.homes[slot] = position;
        agents.fights[slot].flags = Fight::SEARCH;
        agents.intents[slot].flags = Intent::ENGAGE;
        let variables = agents.variables.row_mut(slot);
        variables[..member.variables.len()].copy_from_slice(&member.variables);
        member.holders.iter().zip(spawn.references).for_each(|(holder, &entity)| holder.set(variables, entity.into()));
        self.world.activity.stir(slot);
        self.world.bind_machine(slot, true);
    }

    fn despawn(&mut self, entity: EntityId) {
        self.world.clear_slot(entity.slot());
    }

    fn report(&mut self, event: TicketEvent) {
        let kind = EventKind::Ticket { kind: event.kind, outcome: event.outcome, despawned: event.despawned as u32 };
        let items = event.entities.into_iter().zip(event.prototypes).map(|(agent, detail)| Item {
            agent,
            detail,
            ..Item::default()
        });
        self.world.state.pending.add(Heading { kind, id: event.ticket.0, request: event.request.0, name: "" }, items);
    }
}
