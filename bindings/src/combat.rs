//! Stats, effects, zones, missiles and the fog of war.

use crate::common::{Vec3, ids};
use crate::world::World;
use ffi::{Effect, Fog, Missile, Zone};
use throng::{EntityId, Result};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    /// As `throng_effect` in throng.h.
    struct Effect {
        name: String,
        source: u64,
        stacks: u32,
        seconds_left: f32,
    }

    /// As `throng_zone` in throng.h.
    struct Zone {
        name: String,
        centre: Vec3,
        radius: f32,
        team: usize,
        seconds_left: f32,
    }

    /// What else is known of each of `World::projectiles`.
    struct Missile {
        position: Vec3,
        velocity: Vec3,
        attack: usize,
        team: usize,
    }

    /// As `throng_fog_grid` and `throng_world_fog` in throng.h.
    #[derive(Default)]
    struct Fog {
        origin: [f32; 2],
        cell_size: f32,
        columns: usize,
        rows: usize,
        cells: Vec<u8>,
    }

    extern "C++" {
        include!("throng-cxx/src/world.rs.h");
        type Vec3 = crate::common::Vec3;
        type World = crate::world::World;
    }

    extern "Rust" {
        /// What can be asked of a world's combat.
        type Combat;
        /// One stat of each agent, with all that modifies it.
        #[Self = "Combat"]
        fn stats(world: &World, agents: &[u64], stat: &str) -> Result<Vec<f32>>;
        /// An agent's effects, the oldest first.
        #[Self = "Combat"]
        fn effects(world: &World, agent: u64) -> Result<Vec<Effect>>;
        #[Self = "Combat"]
        fn zones(world: &World) -> Result<Vec<Zone>>;
        #[Self = "Combat"]
        fn missiles(world: &World, alpha: f32) -> Result<Vec<Missile>>;
        /// What a team and its allies know. It has no cells if the content has no fog.
        #[Self = "Combat"]
        fn fog(world: &World, team: usize) -> Result<Fog>;
    }
}

struct Combat;

impl Combat {
    fn stats(world: &World, agents: &[u64], stat: &str) -> Result<Vec<f32>> {
        world.inner.read(|world| {
            let mut values = vec![0.0; agents.len()];
            world.stats(ids(agents), stat, &mut values)?;
            Ok(values)
        })
    }

    fn effects(world: &World, agent: u64) -> Result<Vec<Effect>> {
        world.inner.read(|world| {
            let effect = |own: throng::EffectInfo| Effect {
                name: own.name.into(),
                source: own.source.to_bits(),
                stacks: own.stacks,
                seconds_left: own.seconds_left.unwrap_or(-1.0),
            };
            Ok(world.effects(EntityId::from_bits(agent))?.map(effect).collect())
        })
    }

    fn zones(world: &World) -> Result<Vec<Zone>> {
        world.inner.read(|world| {
            let zone = |own: throng::ZoneInfo| Zone {
                name: own.name.into(),
                centre: Vec3::from(own.centre),
                radius: own.radius,
                team: own.team,
                seconds_left: own.seconds_left.unwrap_or(-1.0),
            };
            Ok(world.zones().map(zone).collect())
        })
    }

    fn missiles(world: &World, alpha: f32) -> Result<Vec<Missile>> {
        world.inner.read(|world| {
            let missile = |own: throng::Projectile| Missile {
                position: own.position.into(),
                velocity: own.velocity.into(),
                attack: own.attack,
                team: own.team,
            };
            Ok(world.projectiles(alpha)?.map(missile).collect())
        })
    }

    fn fog(world: &World, team: usize) -> Result<Fog> {
        world.inner.read(|world| {
            let Some(grid) = world.content().fog() else { return Ok(Fog::default()) };
            let [columns, rows] = grid.size;
            let mut cells = vec![0; columns * rows];
            world.fog(team, &mut cells)?;
            Ok(Fog { origin: grid.origin, cell_size: grid.cell_size, columns, rows, cells })
        })
    }
}
