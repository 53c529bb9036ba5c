//! Thin walls, closed keeps, and groups on large ground.

use crate::crowd::*;
use crate::support::*;
use glam::Vec2;
use throng::nav::{Cell, Ground, Obstacle, Shape};
use throng::{Command, Content, LoadOptions, World};

fn can_cross(world: &World, from: Vec2, to: Vec2) -> bool {
    world.route(0, [from.x, 0.0, from.y], [to.x, 0.0, to.y]).unwrap().is_some()
}

#[test]
fn a_pen_of_walls_holds_however_thin_they_are_and_however_they_lie() {
    let mut dice = Dice(5);
    for round in 0..60 {
        let (thickness, yaw) = (
            dice.pick(&[0.0, 0.1, 0.5, 0.9]),
            if round < 8 { std::f32::consts::FRAC_PI_4 * round as f32 } else { dice.within(3.2) },
        );
        let centre =
            Vec2::splat(20.0) + if round % 2 == 0 { Vec2::ZERO } else { Vec2::new(dice.within(1.0), dice.within(1.0)) };
        let ahead = Vec2::new(libm::sinf(yaw), libm::cosf(yaw));
        let walls = [
            (ahead, [14.0, thickness]),
            (-ahead, [14.0, thickness]),
            (ahead.perp(), [thickness, 14.0]),
            (-ahead.perp(), [thickness, 14.0]),
        ];
        let walls = walls.map(|(side, size)| Shape::Box { centre: (centre + side * 7.0).into(), size, yaw });

        let mut built = world_of("ground.size = [40, 40]\nunits.man = {}");
        let mut ground = Ground::new([0.0; 2], 1.0, [40; 2], Cell::OPEN).unwrap();
        for shape in walls {
            order(&mut built, Command::AddObstacle(Obstacle { shape, blocks_sight: true }));
            ground.paint(shape, Cell::WALL).unwrap();
        }
        let (mut files, mut options) = (throng::files::MemoryFiles::default(), LoadOptions::default());
        files.insert("a.toml", "units.man = {}");
        options.ground = Some(ground.into());
        let mut painted = world(&Content::load_from(&files, "a.toml", &options).unwrap());
        let reopened = replay(&painted.save_with_content().unwrap()).2;
        for world in [&built, &painted, &reopened] {
            assert!(!can_cross(world, centre, Vec2::ONE), "{thickness} m at {yaw}");
        }
        order(&mut built, Command::RemoveObstacle(throng::nav::ObstacleId(2)));
        assert!(can_cross(&built, centre, Vec2::ONE));
    }
}

#[test]
fn armies_start_on_the_side_of_a_closed_wall_where_they_were_put() {
    let mut world = world_of(
        "units.man = {}
        ground = { size = [80, 80], shapes = [{ at = [40, 40], size = [16, 16] }, { at = [40, 40], size = [12, 12], kind = 'open' }] }
        scenario.armies = [
          { name = 'garrison', prefab = 'man', count = 60, at = [40, 38] },
          { name = 'siege', prefab = 'man', count = 40, at = [40, 40], formation = 'ring', radius = 20 },
          { name = 'country', prefab = 'man', count = 99, at = [40, 40], formation = 'scatter', radius = 38 },
        ]",
    );
    world.step();
    for (army, wanted) in [("garrison", 60), ("siege", 0), ("country", 0)] {
        let agents = world.ticket_agents(world.army(army).unwrap()).unwrap();
        assert_eq!(agents.filter(|&agent| (position(&world, agent) - 40.0).abs().max_element() < 6.0).count(), wanted);
    }
}

#[test]
fn any_group_on_large_ground_walks_the_right_way_within_half_a_second_and_its_save_stays_small() {
    // A cup whose mouth faces away from the goal.
    let content = Content::from_text(
        "cup.toml",
        "units.man = {}
        [ground]
        size = [1024, 1024]
        shapes = [{ at = [150, 100], size = [2, 102] }, { at = [100, 150], size = [102, 2] }, { at = [512, 512], size = [824, 4] }]",
    );
    for size in [[4, 2], [10, 10], [30, 30]] {
        let mut world = world(content.as_ref().unwrap());
        let squad = block(&mut world, "man", 0, size, [105.0, 105.0], 1.3);
        send(&mut world, &squad, 974.0, 974.0);
        run(&mut world, 15);
        let heads_out = |&agent: &throng::EntityId| {
            let [x, _, z] = world.agent(agent).unwrap().velocity;
            x < 0.0 || z < 0.0
        };
        assert!(squad.iter().all(heads_out), "{size:?}");
        assert!(world.save().unwrap().len() < 100_000);
    }
}

#[test]
fn a_hundred_squads_with_a_hundred_goals_in_a_huge_maze_all_walk_the_right_way_within_half_a_second() {
    let (mut dice, mut world) = (Dice(2), world_on(maze(4096, 63).0, "units.man.sight = 0"));
    let mut squads = Vec::new();
    for squad in 0..100 {
        let start = [squad % 10, squad / 10].map(|room| (room * 384 + 30) as f32);
        let goal = [dice.below(64), 0, dice.below(64)].map(|room| (room * 64 + 30) as f32);
        squads.push((block(&mut world, "man", 0, [3, 3], start, 1.5), goal));
    }
    for (squad, goal) in &squads {
        world.move_to(squad, &[*goal], Default::default()).unwrap();
    }
    run(&mut world, 15);
    for (agent, goal) in squads.iter().map(|(squad, goal)| (world.agent(squad[4]).unwrap(), *goal)) {
        let [x, _, z] = world.route(0, agent.position, goal).unwrap().unwrap()[1];
        let right = Vec2::new(x - agent.position[0], z - agent.position[2]).normalize();
        assert!(Vec2::new(agent.velocity[0], agent.velocity[2]).normalize().dot(right) > 0.5);
    }
}

#[test]
fn thirty_two_sizes_of_unit_each_take_the_nearest_gap_that_is_wide_enough() {
    let units = (1..=32).map(|cells| format!("units.u{cells:02}.radius = {}\n", 0.5 * cells as f32));
    let gap = |cells: usize| {
        format!("{{ at = [512, {}], size = [2, {cells}], kind = 'open' }},", (60 * cells) as f32 + 0.5 * cells as f32)
    };
    let shapes = format!("{{ at = [512, 1024], size = [2, 2048] }}, {}", String::from_iter((1..=32).map(gap)));
    let world =
        world_of(&format!("{}ground = {{ size = [1024, 2048], shapes = [{shapes}] }}", String::from_iter(units)));
    for unit in 0..32 {
        let route = world.route(unit, [400.0, 0.0, 20.0], [600.0, 0.0, 20.0]).unwrap().unwrap();
        assert_eq!(largest(route.iter().map(|point| point[2])) as usize / 60, unit + 1);
    }
}

#[test]
fn the_save_of_a_crowd_is_no_larger_on_a_larger_map() {
    let [small, large] = [256, 4096].map(|side| {
        let mut world = world_of(&format!(
            "units.man = {{}}\nground = {{ size = [{side}, {side}], shapes = [{{ at = [60, 80], size = [120, 2] }}] }}"
        ));
        let crowd = block(&mut world, "man", 0, [30, 30], [20.0, 20.0], 1.2);
        send(&mut world, &crowd, 30.0, side as f32 - 9.0);
        run(&mut world, 300);
        world.save().unwrap().len()
    });
    assert!(large < small + small / 10, "{small}, {large}");
}

#[test]
fn an_army_that_does_not_fit_where_it_was_put_is_reported() {
    let content = Content::from_text(
        "a.toml",
        "units.man = {}
        ground = { size = [60, 60], shapes = [{ at = [9, 9], size = [8, 8] }, { at = [9, 9], size = [4, 4], kind = 'open' }] }
        scenario.armies = [{ name = 'few', prefab = 'man', count = 9, at = [9, 9] }, { name = 'many', prefab = 'man', count = 100, at = [9, 9] }]",
    );
    let wanted = "army \"many\": its 100 agents need 64 square metres, and the ground at [9, 9] has 16, so they start on other ground";
    assert_eq!(Vec::from_iter(content.unwrap().warnings()), [wanted]);
}
