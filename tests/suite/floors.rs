//! Floors above each other, and walls with a height.

use crate::crowd::*;
use crate::support::*;
use throng::nav::{Cell, Floor, Ground, Link, Shape};
use throng::{Command, Content, EntityId, EventKind, Filter, LoadOptions, Placement, World};

const BRIDGE: &str = "teams = { a = {}, b = {} }
    units = { man.attack = {}, archer = { sight = 30, attack.range = 25 }, foe = { sight = 0 } }
    [ground]
    size = [60, 60]
    floors = [{ at = [30, 30], size = [6, 30], height = 4 }, { at = [30, 9], size = [6, 12], height = [0, 4], solid = true }]";

pub fn put(world: &mut World, unit: &str, team: usize, point: [f32; 3]) -> EntityId {
    let before = Vec::from_iter(world.agents());
    order(world, Command::Spawn { prefab: unit.into(), count: 1, placement: Placement::at(point, team) });
    world.agents().find(|agent| !before.contains(agent)).unwrap()
}

pub fn height(world: &World, agent: EntityId) -> f32 {
    world.agent(agent).unwrap().position[1]
}

#[test]
fn one_crowd_crosses_a_bridge_while_another_passes_under_it_and_a_third_climbs_onto_it() {
    let mut world = world(&builtin("crowds/bridge", None));
    world.step();
    let [over, under, up] =
        ["over", "under", "up"].map(|name| Vec::from_iter(world.ticket_agents(world.army(name).unwrap()).unwrap()));
    let (mut at_once, mut climbed) = (false, 0);
    until(&mut world, 30 * 120, |world| {
        let is_at_it = |&&agent: &&EntityId| position(world, agent).abs().cmplt([24.0, 5.0].into()).all();
        assert!(over.iter().filter(is_at_it).all(|&agent| height(world, agent) > 4.99));
        assert!(under.iter().all(|&agent| height(world, agent) == 0.0));
        climbed += named(world, EventKind::LinkEnd).len();
        at_once |= climbed > 0 && [&over, &under].iter().all(|army| army.iter().filter(is_at_it).count() > 20);
        assert!(named(world, EventKind::TaskFail).is_empty());
        world.scenario_status().unwrap().over && world.tasks().len() == 0
    });
    assert!(at_once && climbed >= up.len() / 2, "{climbed}");
    assert!(
        over.iter().all(|&agent| position(&world, agent).x > 30.0)
            && up.iter().all(|&agent| height(&world, agent) > 0.0)
    );
}

#[test]
fn those_on_two_floors_do_not_push_see_or_strike_each_other() {
    let mut world = world_of(BRIDGE);
    let agents = [("man", 0, 4.0), ("archer", 0, 3.5), ("foe", 1, 0.5)]
        .map(|(unit, team, y)| put(&mut world, unit, team, [30.0, y, if unit == "archer" { 33.0 } else { 30.0 }]));
    assert_eq!(count_in(&mut world, 5, EventKind::Attack), 0);
    assert_eq!(
        agents.map(|agent| world.agent(agent).unwrap().position),
        [[30.0, 4.0, 30.0], [30.0, 4.0, 33.0], [30.0, 0.0, 30.0]]
    );
    // From the deck, the archer can shoot at one who stands well out from under it.
    let outside = put(&mut world, "foe", 1, [50.0, 0.0, 33.0]);
    until(&mut world, 90, |world| named(world, EventKind::Damage) == [outside]);
}

#[test]
fn a_chase_leads_round_by_the_ramp_to_one_who_is_right_overhead() {
    let mut world = world_of(BRIDGE);
    let (man, foe) = (put(&mut world, "man", 0, [30.0, 0.0, 30.0]), put(&mut world, "foe", 1, [30.0, 4.0, 30.0]));
    world.chase(man, foe, Default::default()).unwrap();
    until(&mut world, 30 * 25, |world| named(world, EventKind::Damage) == [foe]);
    assert_eq!(height(&world, man), 4.0);
}

#[test]
fn nobody_is_pushed_off_a_deck() {
    let mut world = world_of(BRIDGE);
    let man = put(&mut world, "man", 0, [30.0, 4.0, 30.0]);
    order(&mut world, Command::Shove { agents: man.into(), velocities: vec![[40.0, 0.0, 0.0]] });
    run(&mut world, 60);
    assert!(height(&world, man) == 4.0 && (position(&world, man).x - 32.6).abs() < 0.01);
}

#[test]
fn floors_and_walls_stop_rays_up_to_their_tops() {
    let mut world = world_of(&format!("{BRIDGE}\nshapes = [{{ at = [10, 30], size = [2, 20], height = 3 }}]"));
    let cast = |from, to| world.cast_ground(from, to).unwrap();
    assert_eq!(cast([30.0, 8.0, 30.0], [30.0, 0.0, 30.0]), Some(0.5));
    assert_eq!(cast([20.0, 2.0, 30.0], [40.0, 2.0, 30.0]), None);
    assert_eq!(
        (cast([5.0, 2.0, 30.0], [13.0, 2.0, 30.0]), cast([5.0, 3.5, 30.0], [13.0, 3.5, 30.0])),
        (Some(0.5), None)
    );
    let foe = put(&mut world, "foe", 1, [30.0, 0.0, 30.0]);
    let hit = |walls| {
        world.raycast([30.0, 9.0, 30.0], [30.0, 0.0, 30.0], Filter::default(), walls).unwrap().map(|hit| hit.agent)
    };
    assert_eq!((hit(false), hit(true)), (Some(foe), None));
}

#[test]
fn a_save_brings_the_floors_and_links_of_the_hosts_ground() {
    let mut ground = Ground::new([0.0; 2], 0.5, [80; 2], Cell::OPEN).unwrap();
    ground.paint_wall(Shape::Circle { centre: [5.0, 5.0], radius: 2.0 }, 2.0).unwrap();
    ground.add_floors(&[Floor::new(Shape::Circle { centre: [20.0, 20.0], radius: 6.0 }, 5.0)]).unwrap();
    ground.add_link(Link::new([20.0, 0.0, 13.0], [20.0, 5.0, 15.0])).unwrap();
    let (mut files, mut options) = (throng::files::MemoryFiles::default(), LoadOptions::default());
    files.insert("a.toml", "units.man = {}");
    options.ground = Some(ground.into());
    let mut world = world(&Content::load_from(&files, "a.toml", &options).unwrap());
    let man = put(&mut world, "man", 0, [20.0, 0.0, 8.0]);
    world.move_to(man, &[[20.0, 5.0, 22.0]], Default::default()).unwrap();
    until(&mut world, 300, |world| height(world, man) > 1.0);
    let mut reopened = replay(&world.save_with_content().unwrap()).2;
    for world in [&mut world, &mut reopened] {
        assert_eq!(count_in(world, 10, EventKind::TaskSuccess), 1);
    }
    assert_eq!((reopened.checksum(), height(&reopened, man)), (world.checksum(), 5.0));
}

#[test]
fn a_grounds_blocks_cover_each_of_its_surfaces_once() {
    let world = world_of(BRIDGE);
    let blocks = world.content().ground().unwrap().blocks();
    let area = |is_upper: bool| -> f32 {
        let own = blocks.iter().filter(|block| block.is_upper == is_upper);
        own.map(|block| (block.high[0] - block.low[0]) * (block.high[1] - block.low[1])).sum()
    };
    assert_eq!((area(false), area(true), blocks.iter().filter(|block| block.is_upper).count()), (3600.0, 180.0, 1));
}
