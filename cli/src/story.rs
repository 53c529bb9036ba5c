//! Keeps moments of a scenario, for a picture or a movie.
//!
//! How long it will last is not known in advance. So moments are kept at a fixed interval, which doubles whenever there
//! are too many.

use throng::{EventKind, World};

/// Dots in all moments together, unless that would leave fewer moments than the second.
const MOST_DOTS: usize = 6_000_000;
const LEAST_MOMENTS: usize = 18;

#[derive(Clone, Copy)]
pub struct Dot {
    pub position: [f32; 3],
    pub yaw: f32,
    pub unit: u16,
    pub team: u8,
}

pub struct Moment {
    pub tick: u64,
    /// From the lowest up.
    pub living: Vec<Dot>,
    pub missiles: Vec<[f32; 3]>,
    /// How many had fallen by then.
    pub fallen: usize,
}

pub struct Story {
    pub moments: Vec<Moment>,
    pub fallen: Vec<Dot>,
    most_moments: usize,
    /// Ticks between two moments.
    pub interval: u64,
    seen: u64,
}

fn dot(agent: throng::AgentInfo) -> Dot {
    Dot { position: agent.position, yaw: agent.yaw, unit: agent.unit as u16, team: agent.team as u8 }
}

impl Story {
    pub fn new(most_moments: usize, interval: u64) -> Self {
        Self { moments: Vec::new(), fallen: Vec::new(), most_moments, interval, seen: 0 }
    }

    fn add_moment(&mut self, world: &World) {
        let agents = world.agents().flat_map(|agent| world.agent(agent));
        let mut living: Vec<Dot> = agents.filter(|agent| !agent.dying).map(dot).collect();
        living.sort_by(|a, b| a.position[1].total_cmp(&b.position[1]));
        let missiles = world.projectiles(1.0).into_iter().flatten().map(|missile| missile.position).collect();
        self.moments.push(Moment { tick: world.tick(), living, missiles, fallen: self.fallen.len() });
    }

    /// Call this after each tick.
    pub fn watch(&mut self, world: &World) {
        let dead = world.events().filter(|event| event.kind == EventKind::Death).flat_map(|event| event.agents);
        self.fallen.extend(dead.flat_map(|&agent| world.agent(agent)).map(dot));
        if self.seen.is_multiple_of(self.interval) {
            self.add_moment(world);
            let dots: usize = self.moments.iter().map(|moment| moment.living.len()).sum();
            if self.moments.len() > self.most_moments || (dots > MOST_DOTS && self.moments.len() > LEAST_MOMENTS) {
                self.moments = std::mem::take(&mut self.moments).into_iter().step_by(2).collect();
                self.interval *= 2;
            }
        }
        self.seen += 1;
    }

    /// Makes the present its last moment.
    pub fn end(&mut self, world: &World) {
        self.moments.pop_if(|last| last.tick == world.tick());
        self.add_moment(world);
    }

    pub fn dots(&self) -> impl Iterator<Item = &Dot> + Clone {
        self.moments.iter().flat_map(|moment| &moment.living).chain(&self.fallen)
    }
}
