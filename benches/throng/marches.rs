//! Ordinary situations that must not cost much more than a march of as many agents.

use crate::crowd::world;
use crate::time;
use throng::{Content, EntityId, Placement, World};

const AGENTS: usize = 10_000;
const TEAMS: &str = "teams = { red = {}, blue = {} }";

fn world_of(text: &str) -> World {
    world(&Content::from_text("bench.toml", &format!("{TEAMS}\n{text}")).unwrap())
}

/// Spawns a block whose low corner is at a point, with `gap` metres between neighbours.
fn block(world: &mut World, unit: &str, team: usize, size: [usize; 2], corner: [f32; 2], gap: f32) -> Vec<EntityId> {
    let count = size[0] * size[1];
    let point = |at: usize| [corner[0] + gap * (at % size[0]) as f32, 0.0, corner[1] + gap * (at / size[0]) as f32];
    world.spawn(unit, count as u32, Placement::each((0..count).map(point).collect(), team)).unwrap()
}

/// Men in close order, who have been sent across a plain.
fn march(units: &str) -> World {
    let mut world = world_of(units);
    let men = block(&mut world, "man", 0, [100, 100], [0.0, 0.0], 1.2);
    world.move_to(&men, &[[2000.0, 0.0, 0.0]], Default::default()).unwrap();
    world
}

/// Two armies that see each other, or would but for what lies between them.
fn stand_off(barrier: &str, sight: u32) -> World {
    let mut world = world_of(&format!(
        "units.man = {{ sight = {sight}, attack = {{}} }}
        ground = {{ size = [260, 100], shapes = [{{ at = [130, 50], size = [300, 4], kind = '{barrier}' }}] }}"
    ));
    block(&mut world, "man", 0, [250, 20], [2.0, 27.0], 1.0);
    block(&mut world, "man", 1, [250, 20], [2.0, 54.0], 1.0);
    world
}

fn healers() -> World {
    let mut world = world_of("units.man = { sight = 20, attack = { targets = 'friends', heal = 5 } }");
    block(&mut world, "man", 0, [100, 100], [0.0, 0.0], 1.0);
    world
}

fn march_beside_coins() -> World {
    let mut world = march("units = { man.sight = 0, coin = { sight = 0, radius = 0.05 } }");
    block(&mut world, "coin", 0, [100, 40], [-300.0, 0.0], 1.0);
    world
}

/// The worlds take turns, so that the machine's noise falls on all.
pub fn marches() {
    let mut cases = [
        ("a march", march("units.man.sight = 0")),
        ("idle armies across a river", stand_off("water", 20)),
        ("idle armies across a wall", stand_off("wall", 40)),
        ("healers with nobody hurt", healers()),
        ("a march, with 4,000 tiny agents far away", march_beside_coins()),
        ("a march of very light agents", march("units.man = { sight = 0, mass = 0.001 }")),
    ]
    .map(|(name, world)| (name, world, 0.0));
    for _ in 0..12 {
        for (_, world, total) in &mut cases {
            *total += time(|| (0..10).for_each(|_| world.step()));
        }
    }
    let control = cases[0].2;
    println!("A tick of {AGENTS} who march takes {:.2} ms. As a multiple of that:", control / 120.0);
    for (name, world, total) in &cases[1..] {
        assert!(world.agents().count() >= AGENTS);
        println!("  {name:<42} {:.2}", total / control);
    }
}
