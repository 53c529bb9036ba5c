//! A round of points that each agent walks by itself, keeping its place in the group.

use super::lock::{Crowd, Lock};
use super::order::PACKING;
use crate::error::ensure;
use crate::persistence::table;
use crate::{EntityId, Result, limits, math};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// The shares of its offset from a point that a member tries.
const CLOSING_UP: [f32; 3] = [1.0, 0.5, 0.25];
/// In a member's radii.
const SHORT_LEG: f32 = 7.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patrol {
    points: Vec<[f32; 3]>,
    /// By row: the point that it is on its way to, and where it keeps from the middle of the group.
    #[serde(with = "table")]
    legs: Vec<u16>,
    #[serde(with = "table")]
    offsets: Vec<Vec2>,
}

impl Patrol {
    pub fn new(points: Vec<[f32; 3]>, agents: &[EntityId], crowd: &impl Crowd) -> Self {
        let subjects = || agents.iter().filter_map(|&agent| crowd.subject(agent).ok());
        let count = subjects().count().max(1) as f32;
        let middle = subjects().fold(Vec2::ZERO, |sum, own| sum + own.position / count);
        let spread = subjects().fold(0.0, |sum, own| sum + own.position.distance_squared(middle) / count);
        // A scattered group draws together, to twice the room that it needs. A disc's mean square is half its radius squared.
        let room = subjects().fold(0.0, |sum, own| sum + own.radius * own.radius / PACKING);
        let scale = math::min((room / math::max(spread, 1e-6)).sqrt(), 1.0);
        let offset = |&agent: &EntityId| {
            crowd.subject(agent).map_or(Vec2::ZERO, |own| math::confine((own.position - middle) * scale))
        };
        Self { points, legs: vec![0; agents.len()], offsets: agents.iter().map(offset).collect() }
    }

    pub(super) fn next_leg(&mut self, row: usize) {
        self.legs[row] = ((usize::from(self.legs[row]) + 1) % self.points.len()) as u16;
    }

    pub(super) fn is_next_leg_short(&self, row: usize, radius: f32) -> bool {
        let point = |leg: usize| Vec3::from(self.points[leg % self.points.len()]).xz();
        let leg = usize::from(self.legs[row]);
        point(leg).distance(point(leg + 1)) < SHORT_LEG * radius
    }

    /// Where a wall stands in its place, it keeps nearer to the point itself.
    pub(super) fn send(&self, lock: &mut Lock, agent: EntityId, row: usize, crowd: &impl Crowd) {
        let (point, offset) = (Vec3::from(self.points[usize::from(self.legs[row])]), self.offsets[row]);
        let place =
            CLOSING_UP.into_iter().find_map(|share| crowd.straight_walk(agent, point, point.xz() + offset * share));
        lock.set_destination(place.unwrap_or(point));
    }

    pub(super) fn validate(&self, rows: usize) -> Result<()> {
        let (count, most) = (self.points.len(), limits::PATROL_POINTS);
        ensure!((2..=most).contains(&count), Argument, "a patrol takes from 2 to {most} points, not {count}");
        math::check_point("a point of the patrol", self.points.as_flattened())?;
        let on_a_leg = self.legs.iter().all(|&leg| usize::from(leg) < count);
        ensure!(
            self.legs.len() == rows && self.offsets.len() == rows && on_a_leg,
            Format,
            "a patrol's rows are corrupt"
        );
        math::check_point("a place in the patrol", bytemuck::cast_slice(&self.offsets))
    }
}
