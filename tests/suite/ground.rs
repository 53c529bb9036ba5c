//! Ground, obstacles and routes.

use crate::crowd::{position, positions, world};
use crate::support::*;
use throng::nav::{Obstacle, ObstacleId, Shape};
use throng::{Command, Content, EventKind, LoadOptions, World};

fn crosses_at(world: &World, unit: &str) -> Option<f32> {
    let route = world.route(world.content().find_unit(unit).unwrap(), [10.0, 0.0, 5.0], [10.0, 0.0, 35.0]).unwrap()?;
    Some(crate::crowd::largest(route.iter().map(|corner| corner[0])))
}

const TWO_DOORS: &str = "units = { small = {}, large.radius = 1.4, huge.radius = 4 }\nground = { size = [60, 40], shapes = [{ at = [30, 20], size = [60, 2] }, { at = [10.5, 20], size = [1, 2], kind = 'open' }, { at = [40, 20], size = [6, 2], kind = 'open' }] }";

#[test]
fn routes_respect_an_agents_radius() {
    let world = world_of(TWO_DOORS);
    assert!(crosses_at(&world, "small").unwrap() < 12.0 && crosses_at(&world, "large").unwrap() > 37.0);
    assert_eq!(crosses_at(&world, "huge"), None);
}

#[test]
fn agents_go_round_an_obstacle_that_comes_and_through_again_when_it_goes() {
    let mut world = world_of(TWO_DOORS);
    let agents = spawn_each(&mut world, "small", 0, &Vec::from_iter((0..20).map(|at| [at as f32 + 1.0, 3.0])));
    world.move_to(&agents, &[[10.0, 0.0, 33.0]], Default::default()).unwrap();
    run(&mut world, 60);
    let gate = order(
        &mut world,
        Command::AddObstacle(Obstacle {
            shape: Shape::Circle { centre: [10.5, 20.0], radius: 2.0 },
            blocks_sight: true,
        }),
    );
    until(&mut world, 600, |world| positions(world).iter().all(|at| at.x > 25.0));
    until(&mut world, 900, |world| world.tasks().len() == 0);
    assert!(positions(&world).iter().all(|at| at.y > 27.0));
    order(&mut world, Command::RemoveObstacle(ObstacleId(gate)));
    assert!(crosses_at(&world, "small").unwrap() < 12.0);
}

#[test]
fn a_route_goes_round_costly_ground() {
    let world =
        world_of("units.u = {}\nground = { size = [60, 40], shapes = [{ at = [10, 20], size = [24, 10], cost = 9 }] }");
    assert!(crosses_at(&world, "u").unwrap() > 21.0);
}

#[test]
fn agents_stand_on_the_heights_of_a_navigation_mesh() {
    let mut world = world_of(
        "units.u = {}\nground.mesh = { vertices = [[0, 0, 0], [20, 5, 0], [20, 5, 6], [0, 0, 6]], triangles = [[0, 1, 2], [0, 2, 3]] }",
    );
    let agent = spawn(&mut world, "u", 0, 2.0, 3.0);
    world.move_to(agent, &[[16.0, 0.0, 3.0]], Default::default()).unwrap();
    run(&mut world, 200);
    let [x, y, _] = world.agent(agent).unwrap().position;
    assert!((x - 16.0).abs() < 0.3 && (y - x / 4.0).abs() < 0.01 && !world.is_walkable([5.0, 0.0, 7.0]));
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn hundreds_with_goals_of_their_own_all_arrive_through_rooms() {
    let mut files = throng::files::MemoryFiles::default();
    files.insert("a.toml", "units.u.speed = 6\nground.map = 'rooms.map'");
    files.insert("rooms.map", std::fs::read(asset("maps/16room_000.map")).unwrap());
    let mut world = world(&Content::load_from(&files, "a.toml", &Default::default()).unwrap());
    let scen = std::fs::read_to_string(asset("maps/16room_000.map.scen")).unwrap();
    let rows = scen
        .lines()
        .skip(200)
        .take(400)
        .map(|row| Vec::from_iter(row.split('\t').skip(4).map(|word| word.trim().parse::<f32>().unwrap() + 0.5)));
    let (starts, goals): (Vec<_>, Vec<_>) = rows.map(|row| ([row[0], row[1]], [row[2], 0.0, row[3]])).unzip();
    let (agents, mut arrived) = (spawn_each(&mut world, "u", 0, &starts), 0);
    world.move_to(&agents, &goals, Default::default()).unwrap();
    until(&mut world, 30 * 60, |world| {
        arrived += named(world, EventKind::TaskSuccess).len();
        arrived == 400
    });
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn the_battle_runs_on_a_real_map_with_a_real_character() {
    let mut options = LoadOptions::default();
    (options.map, options.character_file, options.agents) =
        (Some(asset("maps/battleground.map")), Some(asset("characters/Knight.glb")), Some(2000));
    let mut world = world(&Content::load_from(&throng::files::Disk, "builtin:battle.toml", &options).unwrap());
    until(&mut world, 30 * 150, |world| {
        assert!(
            world.tick() % 60 != 1
                || world.agents().map(|agent| position(world, agent)).all(|at| world.is_walkable([at.x, 0.0, at.y]))
        );
        world.living().iter().sum::<usize>() < 1200
    });
}

#[test]
fn a_mesh_in_content_keeps_its_floors_and_takes_heights_for_its_grown_bounds() {
    let square = |height: u32| format!("[0, {height}, 0], [4, {height}, 0], [4, {height}, 4], [0, {height}, 4]");
    let two_floors =
        format!("vertices = [{}, {}], triangles = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]", square(0), square(3));
    let world = world_of(&format!("units.u = {{}}\nground.mesh = {{ {two_floors} }}"));
    assert_eq!([0.5, 2.5].map(|y| world.floor_at([2.0, y, 2.0]).unwrap()[1]), [0.0, 3.0]);

    // Six cells each way, from -1. Each is as high as its centre's x.
    let heights = Vec::from_iter((0..36).map(|at| (at % 6) as f32 - 0.5));
    let mesh = format!("vertices = [{}], triangles = [[0, 1, 2], [0, 2, 3]], grow = 1", square(0));
    let world = world_of(&format!("units.u = {{}}\nground = {{ mesh = {{ {mesh} }}, heights = {heights:?} }}"));
    assert_eq!(world.content().ground().unwrap().height_at([2.5, 2.5]), 2.5);
}

#[test]
fn one_who_is_sent_to_the_very_edge_of_a_wall_arrives_beside_it() {
    for goal in [[-4.0, 0.5], [4.0, 0.0], [0.5, -2.0], [1.0, 2.0], [-4.0, -2.0], [4.0, 2.0]] {
        let mut world =
            duel("ground = { size = [40, 40], origin = [-20, -20], shapes = [{ at = [0, 0], size = [8, 4] }] }");
        let man = spawn(&mut world, "dummy", 0, 3.0 * goal[0], 3.0 * goal[1]);
        send(&mut world, &[man], goal[0], goal[1]);
        assert_eq!(count_in(&mut world, 8, EventKind::TaskSuccess), 1, "{goal:?}");
    }
}
