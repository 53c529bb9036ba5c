//! Seeded games of random orders on random levels, and what must hold in all of them.

use crate::commands::any_order;
use crate::support::*;
use glam::Vec3;
use std::fmt::Write;
use std::sync::Arc;
use throng::task::TaskKind;
use throng::{Command, Content, EntityId, Placement, VectorWidth, World};

/// Gives the command for a tick, if there is one.
type Commander<'a> = Box<dyn FnMut(&World) -> Option<Command> + 'a>;

const RULES: &str = "teams = { a = {}, b = {} }
fog = {}
stats.mana = {}
effects.slow = { seconds = 2, modifiers.speed.scale = 0.3 }
effects.burn = { seconds = 2, damage = 5, on_death = { spawn = 'scout', after = 1 } }
zones.flames = { radius = 2, seconds = 3, effects = 'burn' }
units.scout = { radius = 0.25, speed = 5, sight = 4, attack = { damage = 30, lift = 4, knockback = 5 } }
units.archer = { stats.mana = 5, attack = { range = 9, min_range = 2, projectile_speed = 15, flight = 'ballistic', effects = 'slow' } }
units.ogre = { radius = 0.9, mass = 8, speed = 2, sight = 4, attack = { damage = 40, area = 1, knockback = 1 } }
units.bat = { altitude = 5, sight = 0 }
units.gate = { footprint.size = [4, 1], sight = 0 }
";

/// Walls, ponds, platforms with ramps or ladders, and bridges, on 48 by 48 metres.
fn level(dice: &mut Dice) -> String {
    let (mut shapes, mut floors, mut links) = (String::new(), String::new(), String::new());
    for _ in 0..dice.below(9) {
        let (at, size) = ([dice.within(22.0), dice.within(22.0)], [9.0 + dice.within(8.0), 1.6 + dice.within(1.5)]);
        let kind = dice.pick(&["kind = 'wall'", "kind = 'water'", "height = 2"]);
        write!(shapes, "{{ at = {at:?}, size = {size:?}, yaw = {}, {kind} }},", dice.within(3.0)).unwrap();
    }
    for _ in 0..dice.below(3) {
        let (x, z, height) = (dice.within(14.0).round(), dice.within(10.0).round(), 3 + dice.below(4));
        write!(floors, "{{ at = [{x}, {z}], size = [10, 6], height = {height}, solid = {} }},", dice.below(2) == 0)
            .unwrap();
        if dice.below(2) == 0 {
            write!(floors, "{{ at = [{x}, {}], size = [4, 10], height = [{height}, 0], solid = true }},", z + 8.0)
                .unwrap();
        } else {
            write!(links, "{{ from = [{x}, 0, {}], to = [{x}, {height}, {}], capacity = 1 }},", z - 4.0, z - 2.0)
                .unwrap();
        }
    }
    format!(
        "ground = {{ size = [48, 48], origin = [-24, -24], shapes = [{shapes}], floors = [{floors}], links = [{links}] }}"
    )
}

/// Those who are neither on a link nor in the air stand on a floor. Returns what is wrong.
fn misplaced(world: &World, aloft: &[EntityId]) -> Option<String> {
    world.agents().find_map(|agent| {
        let own = world.agent(agent).unwrap();
        if !own.position.iter().chain(&own.velocity).chain([&own.yaw, &own.health]).all(|number| number.is_finite()) {
            return Some(format!("{own:?} is not finite"));
        }
        let walks =
            !["bat", "gate"].contains(&world.content().units().nth(own.unit).unwrap()) && !aloft.contains(&agent);
        let floor = world.floor_at(own.position).unwrap();
        let stands = world.is_walkable(own.position) && (floor[1] - own.position[1]).abs() < 0.05;
        (walks && !own.dying && !stands).then(|| format!("{own:?} is off the floor at {floor:?}"))
    })
}

/// A level that loads, and its text.
fn any_level(dice: &mut Dice) -> (Arc<Content>, String) {
    // A ladder may end in a wall, which is refused.
    let load = |level: String| Some((Content::from_text("random.toml", &format!("{RULES}{level}")).ok()?, level));
    std::iter::repeat_with(|| level(dice)).take(20).find_map(load).unwrap()
}

fn play(seed: u64) -> Result<(), String> {
    let mut dice = Dice(seed);
    let (content, level) = any_level(&mut dice);
    play_on(crate::crowd::world(&content), dice).map_err(|fault| format!("{fault}\n{level}"))
}

fn play_on(mut world: World, mut dice: Dice) -> Result<(), String> {
    for (unit, most) in [("gate", 2), ("scout", 12), ("archer", 8), ("ogre", 2), ("bat", 2)] {
        for team in 0..2 {
            let placement = Placement::at([dice.within(20.0), dice.pick(&[0.0, 5.0]), dice.within(20.0)], team);
            world.spawn(unit, 1 + dice.below(most) as u32, placement).unwrap();
        }
    }
    let mut on_links = Vec::new();
    let mut play_for = |world: &mut World, seconds: usize, mut command: Commander| {
        for _ in 0..30 * seconds {
            if let Some(command) = command(world) {
                _ = world.execute(command);
            }
            world.step();
            on_links.extend(named(world, throng::EventKind::LinkStart));
            on_links.retain(|agent| !named(world, throng::EventKind::LinkEnd).contains(agent));
            // One that is thrown has no speed until it lands.
            let thrown = world.agents().filter(|&agent| world.stat(agent, "speed").unwrap() == 0.0);
            if let Some(fault) = misplaced(world, &Vec::from_iter(thrown.chain(on_links.iter().copied()))) {
                return Err(format!("tick {}: {fault}", world.tick()));
            }
        }
        Ok(())
    };
    // Modifiers are left out, as one who is made slow or huge need not get anywhere.
    let is_fair = |command: &Command| !matches!(command, Command::ModifyStat { .. } | Command::ModifyTeamStat { .. });
    play_for(
        &mut world,
        8,
        Box::new(|world| (dice.below(8) == 0).then(|| any_order(&mut dice, world, 23.0)).filter(is_fair)),
    )?;
    play_for(&mut world, 30, Box::new(|_| None))?;

    // Those who have been under one move for half a minute must have got somewhere, or have been at a fight.
    let is_moving = |own: &throng::AgentInfo| {
        own.task.is_some_and(|task| world.task_status(task).unwrap().kind == TaskKind::MoveTo)
    };
    let is_fighting = |own: &throng::AgentInfo| own.in_range && own.target.is_some();
    let mut idle = Vec::from_iter(world.agents().map(|agent| world.agent(agent).unwrap()).filter(is_moving));
    for _ in 0..30 {
        if idle.is_empty() {
            break;
        }
        play_for(&mut world, 1, Box::new(|_| None))?;
        let fighters = Vec::from_iter(world.agents().map(|agent| world.agent(agent).unwrap()).filter(is_fighting));
        idle.retain(|before| {
            // `docs/tasks.md` lets one wait within 3.5 m of a fight.
            let is_near = |other: &throng::AgentInfo| Vec3::from(other.position).distance(before.position.into()) < 3.5;
            let is_as_before = |now: throng::AgentInfo| {
                now.task == before.task
                    && !now.in_range
                    && !fighters.iter().any(is_near)
                    && Vec3::from(now.position).distance(before.position.into()) < 2.0
            };
            world.agent(before.id).is_ok_and(is_as_before)
        });
    }
    let Some(own) = idle.first() else { return Ok(()) };
    let mut lines = Vec::new();
    world.debug_lines(0.0, &mut lines).unwrap();
    let goal = lines.iter().find(|line| Some(line.task) == own.task).map(|line| line.to);
    let settings = world.task_status(own.task.unwrap()).unwrap().settings;
    Err(format!("{own:?} gets no nearer to {goal:?} with {settings:?}"))
}

fn play_all(seeds: std::ops::Range<u64>) {
    let faults = Vec::from_iter(seeds.filter_map(|seed| play(seed).err().map(|fault| format!("seed {seed}: {fault}"))));
    assert!(faults.is_empty(), "{} games went wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn nobody_is_in_a_wall_or_between_floors_and_every_move_gets_on() {
    play_all(0..20);
}

/// Portable code steers agents one by one, and the rest takes eight at a time.
#[test]
fn steering_in_groups_gives_the_bits_of_steering_one_by_one() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let (content, _) = any_level(&mut dice);
        let mut worlds = [VectorWidth::Widest, VectorWidth::Portable]
            .map(|width| crate::crowd::world_with(&content, |options| options.vector_width = width));
        for (unit, count) in [("scout", 45), ("archer", 11), ("ogre", 2), ("bat", 3)] {
            for team in 0..2 {
                let place = [dice.within(20.0), dice.pick(&[0.0, 5.0]), dice.within(20.0)];
                for world in &mut worlds {
                    world.spawn(unit, count, Placement::at(place, team)).unwrap();
                }
            }
        }
        for tick in 0..500 {
            let order = (tick > 0 && dice.below(8) == 0).then(|| any_order(&mut dice, &worlds[0], 23.0));
            for world in &mut worlds {
                if let Some(order) = &order {
                    _ = world.execute(order.clone());
                }
                world.step();
            }
            assert_eq!(worlds[0].checksums(), worlds[1].checksums(), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
#[ignore = "slow; CI runs it"]
fn a_thousand_games_hold_the_same() {
    play_all(20..1020);
}
