//! Targets, attacks, death, and finding agents by where they are.

use crate::crowd::{position, positions};
use crate::support::*;
use glam::Vec2;
use throng::{Area, Command, EntityId, EventKind, Filter, World};

fn arena(attack: &str) -> World {
    world_of(&format!(
        "teams = {{ a.hostile = 'b', b = {{}}, c = {{}} }}\nunits.dummy = {{ sight = 0, dying_seconds = 1 }}\nunits.u = {{ sight = 20, attack = {{ {attack} }} }}\nground = {{ size = [80, 80], origin = [-40, -40], shapes = [{{ at = [0, -5], size = [30, 2] }}] }}"
    ))
}

fn next(world: &mut World, kind: EventKind) -> usize {
    until(world, 99, |world| !named(world, kind).is_empty())
}

#[test]
fn blows_follow_windup_and_cooldown_and_the_dead_are_removed_later() {
    let mut world = arena("damage = 60, windup = 0.5, cooldown = 2");
    let (attacker, victim) = (spawn(&mut world, "u", 0, 0.0, 0.0), spawn(&mut world, "dummy", 1, 0.0, 5.0));
    order(&mut world, Command::SetPositions { agents: victim.into(), positions: vec![[0.0, 0.0, 1.2]], yaws: vec![] });
    next(&mut world, EventKind::Attack);
    assert_eq!((next(&mut world, EventKind::Damage), health(&world, victim)), (15, 40.0));
    assert_eq!(next(&mut world, EventKind::Death), 60);
    assert!(world.events().any(|event| event.kind == EventKind::Death && event.others == [attacker]));
    assert!(world.agent(victim).unwrap().dying && world.living() == [1, 0, 0]);
    assert_eq!(next(&mut world, EventKind::Removed), 30);
    assert!(!world.contains(victim));
}

#[test]
fn only_hostile_agents_in_sight_are_targets() {
    let mut world = arena("");
    let watcher = spawn(&mut world, "u", 0, 0.0, 0.0);
    let [neutral, ..] =
        [(2, 3.0), (1, 25.0), (1, -8.0), (0, 2.0)].map(|(team, z)| spawn(&mut world, "dummy", team, 0.0, z));
    run(&mut world, 40);
    assert_eq!(world.agent(watcher).unwrap().target, EntityId::NONE);
    order(&mut world, Command::SetHostile { team: 0, other: 2, hostile: true });
    until(&mut world, 30, |world| world.agent(watcher).unwrap().target == neutral);
}

#[test]
fn a_projectile_flies_and_then_hurts_and_shoves_enemies_in_its_area() {
    let mut world = arena("range = 19, projectile_speed = 15, area = 2, knockback = 4, cooldown = 9");
    let victims = spawn_each(&mut world, "dummy", 1, &[[0.0, 15.0], [1.5, 15.5], [6.0, 16.0]]);
    let friend = spawn(&mut world, "dummy", 0, -1.2, 15.0);
    spawn(&mut world, "u", 0, 0.0, 0.0);
    next(&mut world, EventKind::Launch);
    assert_eq!(world.projectiles(1.0).unwrap().len(), 1);
    assert_eq!(next(&mut world, EventKind::Damage), 30);
    assert_eq!(
        [victims[0], victims[1], victims[2], friend].map(|agent| health(&world, agent)),
        [90.0, 90.0, 100.0, 100.0]
    );
    run(&mut world, 20);
    assert!(position(&world, victims[1]).distance(Vec2::new(1.5, 15.5)) > 0.1);
}

#[test]
fn the_host_heals_up_to_full_health_with_an_event() {
    let mut world = arena("");
    let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    order(&mut world, Command::Damage { agents: agent.into(), amounts: vec![30.0], source: EntityId::NONE });
    order(&mut world, Command::Heal { agents: agent.into(), amounts: vec![50.0], source: EntityId::NONE });
    world.step();
    assert_eq!(
        Vec::from_iter(world.events().map(|event| (event.kind, event.values[0]))),
        [(EventKind::Damage, 30.0), (EventKind::Heal, 30.0)]
    );
}

#[test]
fn queries_find_what_a_look_at_every_agent_finds() {
    let (mut world, mut dice, mut found) = (world_of("units.u = {}"), Dice(3), Vec::new());
    let agents = spawn_each(&mut world, "u", 0, &[(); 900].map(|()| [dice.within(40.0), dice.within(40.0)]));
    let points = positions(&world);
    let those = |test: &dyn Fn(Vec2) -> bool| {
        Vec::from_iter(agents.iter().zip(&points).filter(|(_, at)| test(**at)).map(|(&agent, _)| agent))
    };
    for _ in 0..60 {
        let (a, b, size) = (
            Vec2::new(dice.within(50.0), dice.within(50.0)),
            Vec2::new(dice.within(50.0), dice.within(50.0)),
            9.0 + dice.within(9.0),
        );
        world.select(Area::Circle { centre: [a.x, 0.0, a.y], radius: size }, Filter::default(), &mut found).unwrap();
        assert_eq!(found, those(&|at| at.distance(a) <= size + 0.4));
        world
            .select(
                Area::Box { low: [a.x, -1.0, a.y], high: [a.x + size, 1.0, a.y + size] },
                Filter::default(),
                &mut found,
            )
            .unwrap();
        assert_eq!(found, those(&|at| at.distance(at.clamp(a, a + size)) <= 0.4));
        world.select(Area::Planes(&[[1.0, 0.0, 0.0, -a.x]]), Filter::default(), &mut found).unwrap();
        assert_eq!(found, those(&|at| at.x >= a.x - 1.8));

        let hit = world.raycast([a.x, 1.0, a.y], [b.x, 1.0, b.y], Filter::default(), true).unwrap();
        let end = hit.map_or(b, |hit| Vec2::new(hit.point[0], hit.point[2]));
        let nearest = |at: Vec2| a.lerp(end, ((at - a).dot(end - a) / (end - a).length_squared()).clamp(0.0, 1.0));
        assert!(those(&|at| at.distance(nearest(at)) < 0.39 && at.distance(a) > 0.4).is_empty());
        assert!(hit.is_none_or(|hit| position(&world, hit.agent).distance(end) < 0.41));
    }
}

#[test]
fn a_wall_stops_a_ray_and_a_filter_picks_teams() {
    let mut world = arena("");
    let (_, behind) = (spawn(&mut world, "dummy", 0, 0.0, -1.0), spawn(&mut world, "dummy", 1, 0.0, -9.0));
    let mut filter = Filter::default();
    filter.teams = 0b10;
    let hit = |walls| world.raycast([0.0, 1.0, 5.0], [0.0, 1.0, -20.0], filter, walls).unwrap().map(|hit| hit.agent);
    assert_eq!((hit(true), hit(false)), (None, Some(behind)));
}

#[test]
fn the_nearest_few_are_those_that_measuring_everyone_gives() {
    let mut world = world_of("teams = { a = {}, b = {} }\nunits.small.radius = 0.25\nunits.large.radius = 3");
    for index in 0..300 {
        let [x, z] = [index * 37 % 211, index * 59 % 197].map(|step| step as f32 * 0.9 - 90.0);
        spawn(&mut world, if index % 9 == 0 { "large" } else { "small" }, index % 2, x, z);
    }
    let mut filter = Filter::default();
    filter.teams = 0b10;
    let mut found = Vec::new();
    for (centre, range, most) in
        [([0.0; 3], 500.0, 5), ([70.0, 9.0, -40.0], 20.0, 100), ([900.0, 0.0, 0.0], 1e6, 1), ([0.0; 3], 50.0, 0)]
    {
        let gap = |agent: &throng::EntityId| {
            let info = world.agent(*agent).unwrap();
            let apart = glam::Vec2::new(info.position[0] - centre[0], info.position[2] - centre[2]);
            apart.length() - world.content().unit_radius(info.unit).unwrap()
        };
        let mut wanted = Vec::from_iter(
            world.agents().filter(|agent| world.agent(*agent).unwrap().team == 1 && gap(agent) <= range),
        );
        wanted.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        assert!(wanted.len() > 1);
        wanted.truncate(most);
        world.select_nearest(centre, range, most, filter, &mut found).unwrap();
        assert_eq!(found, wanted);
    }
}
