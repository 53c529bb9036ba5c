//! Whom a client may know of: those near its viewpoint whom neither the fog nor a stranger's carrier hides.

use super::census::Candidate;
use super::frame::order_of;
use crate::agents::{Context, Figure, Vitals};
use crate::combat::Side;
use crate::error::ensure;
use crate::ground::Shape;
use crate::ground::grid::cells_in;
use crate::world::simulation::State;
use crate::{EntityId, Result, limits, math};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Metres beyond its radius for which an agent stays in a view, so that one on the edge does not come and go.
pub(super) const MARGIN: f32 = 1.0;

/// What a server shows one client.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// Its height does not count.
    pub centre: [f32; 3],
    /// An agent with whom the centre moves, if any.
    pub follows: EntityId,
    /// Metres on the ground plane.
    pub radius: f32,
    /// If more agents are in view, it has the nearest.
    pub most_agents: usize,
    /// Whether the centre stays as it is set here, wherever the client asks to look.
    pub fixed: bool,
    /// Whether it sees through the fog of war and into every carrier, as a spectator may.
    pub ignores_fog: bool,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            centre: [0.0; 3],
            follows: EntityId::NONE,
            radius: 60.0,
            most_agents: 2000,
            fixed: false,
            ignores_fog: false,
        }
    }
}

impl Viewpoint {
    pub(crate) fn check(&self) -> Result<()> {
        math::check_point("the viewpoint", &self.centre)?;
        math::check_range("the radius of a view", self.radius, 0.0, 4.0 * limits::COORDINATE)?;
        ensure!(self.most_agents <= limits::ENTITIES, Limit, "a view may have at most {} agents", limits::ENTITIES);
        Ok(())
    }
}

/// One client's view at one tick.
pub(super) struct Sight<'a> {
    pub cx: &'a Context<'a>,
    pub state: &'a State,
    pub viewpoint: Viewpoint,
    /// A bit for each team through whose eyes it looks.
    pub teams: u32,
    /// A bit for each team whose own affairs it may know.
    privy: u32,
}

impl<'a> Sight<'a> {
    pub fn new(cx: &'a Context<'a>, state: &'a State, player: u32, viewpoint: Viewpoint) -> Self {
        let teams = state.globals.players.get(&player).copied().unwrap_or(0);
        let is_open_game = state.globals.players.is_empty() && cx.rulebook.fog.is_none();
        let friends = crate::lanes::each(teams.into()).fold(0, |all, team| all | Side::Friends.teams(cx, team as u8));
        let privy = if viewpoint.ignores_fog || is_open_game { u32::MAX } else { friends };
        Self { cx, state, viewpoint, teams, privy }
    }

    /// Whether it may know what a team has in stock, who is hidden in its carriers, and what places its agents head for.
    #[inline]
    pub fn is_privy_to_team(&self, team: u8) -> bool {
        self.privy >> (team % limits::TEAMS as u8) & 1 != 0
    }

    #[inline]
    pub fn is_privy_to(&self, agent: &Vitals) -> bool {
        self.is_privy_to_team(agent.team)
    }

    pub fn is_fogged(&self) -> bool {
        self.cx.rulebook.fog.is_some() && !self.viewpoint.ignores_fog
    }

    /// Whether there can be agents that are hidden from it.
    pub fn may_hide(&self) -> bool {
        self.is_fogged() || (self.cx.rulebook.has_carriers && self.privy != u32::MAX)
    }

    fn centre(&self) -> Vec2 {
        math::flat(self.viewpoint.centre)
    }

    /// Whether the fog, and any carrier that it is inside, leave an agent in sight.
    #[inline]
    pub fn shows(&self, agent: Figure) -> bool {
        if self.cx.unit(agent.vitals).is_hidden && !self.is_privy_to(agent.vitals) {
            return false;
        }
        let mut teams = crate::lanes::each(self.teams.into());
        !self.is_fogged() || teams.any(|team| self.state.crowd.fog.shows(self.cx, team as u8, agent))
    }

    pub fn shows_point(&self, point: Vec3) -> bool {
        !self.is_fogged() || self.state.crowd.fog.shows_point(self.cx, self.teams, point)
    }

    /// Whether it sees any floor of a shape, or right beside that: a wall hides its own cells. Unless it `looks_far`, the
    /// fog hides all that lies beyond the view.
    pub fn shows_area(&self, shape: Shape, looks_far: bool) -> bool {
        let (Some(fog), Some(terrain), true) = (&self.cx.rulebook.fog, self.cx.terrain, self.is_fogged()) else {
            return true;
        };
        let centre = shape.centre();
        let reach = match shape.grown(1.5 * fog.cell_size) {
            Shape::Box { size, .. } => 0.5 * Vec2::from(size).length(),
            Shape::Circle { radius, .. } => radius,
        };
        if !looks_far && !self.reaches(Vec3::new(centre.x, 0.0, centre.y), reach) {
            return false;
        }
        let (origin, last) = (Vec2::from(fog.origin), IVec2::from(fog.size.map(|cells| cells as i32 - 1)));
        let cell_at = |place: Vec2| ((place - origin) / fog.cell_size).floor().as_ivec2().clamp(IVec2::ZERO, last);
        let cells = cells_in(cell_at(centre - reach), cell_at(centre + reach));
        cells.map(|cell| origin + (cell.as_vec2() + 0.5) * fog.cell_size).any(|place| {
            let point = |height| Vec3::new(place.x, math::min(height, limits::COORDINATE), place.y);
            terrain.ground.surfaces_at(place.into()).any(|surface| self.shows_point(point(surface.height)))
                && shape.nearest_point(place).distance(place) <= 1.5 * fog.cell_size
        })
    }

    /// Whether a circle reaches into the view.
    #[inline]
    pub fn reaches(&self, centre: Vec3, radius: f32) -> bool {
        let reach = self.viewpoint.radius + radius;
        centre.xz().distance_squared(self.centre()) <= reach * reach
    }

    /// Replaces `out` with the agents in view, in slot order. `near` is from the census, and `known` are those of the last
    /// frame, as [`order_of`] has them.
    pub fn find_agents(&self, near: &[Candidate], known: &[u64], out: &mut Vec<EntityId>) {
        let (crowd, most_agents) = (&self.state.crowd, self.viewpoint.most_agents);
        // Both lists are in order.
        let mut unmet = known;
        let mut was_in_view = |agent: EntityId| {
            unmet = &unmet[unmet.iter().take_while(|&&own| own < order_of(agent)).count()..];
            unmet.first() == Some(&order_of(agent))
        };
        out.clear();
        out.extend(near.iter().filter(|own| was_in_view(own.agent) | own.is_inside).map(|own| own.agent));
        if self.is_fogged() || self.cx.rulebook.has_carriers {
            out.retain(|agent| self.shows(crowd.agents.figure(agent.slot())));
        }
        let is_known = |agent: EntityId| known.binary_search(&order_of(agent)).is_ok();
        if out.len() > most_agents {
            let distance = |agent: &EntityId| {
                let metres = crowd.agents.bodies[agent.slot()].position.distance(self.centre());
                // The bits of a number that is not negative rise with it.
                (metres + if is_known(*agent) { 0.0 } else { MARGIN }).to_bits()
            };
            out.sort_by_cached_key(distance);
            out.truncate(most_agents);
            out.sort_unstable_by_key(|agent| agent.slot());
        }
    }
}
