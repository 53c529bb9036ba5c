//! Groups that march in formation.

use crate::crowd::position;
use crate::support::*;
use glam::Vec2;
use std::f32::consts::FRAC_PI_2;
use throng::task::Formation;
use throng::{Command, EntityId, EventKind, World};

fn form(agents: &[EntityId], at: [f32; 2], yaw: f32, shape: Formation, width: f32) -> Command {
    let (point, options) = ([at[0], 0.0, at[1]], Default::default());
    Command::FormUp {
        agents: agents.into(),
        point,
        yaw,
        shape,
        width,
        spacing: 1.0,
        slots: vec![],
        stay: false,
        options,
    }
}

fn positions(world: &World, agents: &[EntityId]) -> Vec<Vec2> {
    agents.iter().map(|&agent| position(world, agent)).collect()
}

/// Plays until the order is over, in which all must succeed, and returns the seconds.
#[track_caller]
fn finish(world: &mut World, most_seconds: usize, mut watch: impl FnMut(&World)) -> f32 {
    let ticks = until(world, 30 * most_seconds, |world| {
        watch(world);
        assert_eq!(named(world, EventKind::TaskFail), []);
        world.tasks().len() == 0
    });
    ticks as f32 / 30.0
}

/// How many stand at each whole metre behind the front, which lies at `front` along `facing`.
fn ranks(world: &World, agents: &[EntityId], front: f32, facing: Vec2) -> Vec<usize> {
    let mut ranks = Vec::new();
    for point in positions(world, agents) {
        let depth = front - point.dot(facing);
        assert_near(depth, depth.round().abs(), 0.25);
        ranks.resize(ranks.len().max(depth.round() as usize + 1), 0);
        ranks[depth.round() as usize] += 1;
    }
    ranks
}

#[test]
fn a_mob_takes_each_shape_where_it_was_sent_and_faces_that_way() {
    for (shape, width, wanted) in [
        (Formation::Line, 11.0, vec![12; 3]),
        (Formation::Column, 2.0, vec![3; 12]),
        (Formation::Square, 0.0, vec![6; 6]),
        (Formation::Wedge, 0.0, Vec::from_iter(1..=8)),
    ] {
        let (mut world, mut dice) = (duel(""), Dice(3));
        let agents =
            spawn_each(&mut world, "dummy", 0, &Vec::from_iter((0..36).map(|_| [dice.within(8.0), dice.within(8.0)])));
        order(&mut world, form(&agents, [40.0, 10.0], FRAC_PI_2, shape, width));
        finish(&mut world, 30, |_| {});
        assert_eq!(ranks(&world, &agents, 40.0, Vec2::X), wanted, "{shape:?}");
        agents.iter().for_each(|&agent| assert_near(world.agent(agent).unwrap().yaw, FRAC_PI_2, 0.11));
    }
}

#[test]
fn a_ring_faces_outward_and_the_hosts_own_slots_are_all_filled() {
    let mut world = duel("");
    let agents = block(&mut world, "dummy", 0, [5, 4], [0.0, 0.0], 1.0);
    order(&mut world, form(&agents, [0.0, 25.0], 0.0, Formation::Ring, 10.0));
    finish(&mut world, 20, |_| {});
    for &agent in &agents {
        let (outward, yaw) = (position(&world, agent) - Vec2::new(0.0, 25.0), world.agent(agent).unwrap().yaw);
        assert_near(outward.dot(Vec2::new(libm::sinf(yaw), libm::cosf(yaw))), 5.0, 0.25);
    }

    let slots = Vec::from_iter((0..20).map(|at| [at as f32 - 10.0, 0.0, (at % 3) as f32 * 2.0]));
    let with = |slots: &[[f32; 3]]| {
        let (point, shape, options) = ([30.0, 0.0, 0.0], Formation::Slots, Default::default());
        Command::FormUp {
            agents: agents[..].into(),
            point,
            yaw: 0.0,
            shape,
            width: 0.0,
            spacing: 0.0,
            slots: slots.into(),
            stay: false,
            options,
        }
    };
    let before = world.checksum();
    fails(world.execute(with(&slots[1..])), "a formation of 20 agents needs 20 slots, not 19");
    assert_eq!(world.checksum(), before);
    order(&mut world, with(&slots));
    finish(&mut world, 30, |_| {});
    for slot in slots {
        assert!(
            positions(&world, &agents).iter().any(|point| point.distance(Vec2::new(30.0 + slot[0], slot[2])) < 0.25)
        );
    }
}

#[test]
fn unit_types_keep_their_own_ranks_at_the_pace_of_the_slowest() {
    let mut world = duel("units.pike = { speed = 1.5, rank = -1 }\nunits.bow = { speed = 5, rank = 1 }");
    let bows = block(&mut world, "bow", 0, [8, 2], [-3.5, 0.0], 1.0);
    let pikes = block(&mut world, "pike", 0, [6, 2], [-2.5, -2.0], 1.0);
    order(&mut world, form(&[&bows[..], &pikes].concat(), [0.0, 60.0], 0.0, Formation::Line, 7.0));
    run(&mut world, 450);
    let all = [&bows[..], &pikes].concat();
    let before = positions(&world, &all);
    run(&mut world, 300);
    for (before, now) in before.iter().zip(positions(&world, &all)) {
        assert_near((now.y - before.y) / 10.0, 1.5, 0.15);
    }
    finish(&mut world, 35, |_| {});
    assert_eq!(
        [ranks(&world, &pikes, 60.0, Vec2::Y), ranks(&world, &bows, 60.0, Vec2::Y)],
        [vec![8, 4], vec![0, 0, 8, 8]]
    );
}

#[test]
fn a_line_wheels_round_a_corner_and_everyone_keeps_their_neighbours() {
    let mut world = duel("");
    let agents = block(&mut world, "dummy", 0, [20, 3], [-9.5, 0.0], 1.0);
    order(&mut world, form(&agents, [60.0, 25.0], FRAC_PI_2, Formation::Line, 19.0));
    finish(&mut world, 45, |world| {
        let points = positions(world, &agents);
        for rank in points.chunks(20) {
            assert_near(rank[0].distance(rank[19]), 19.0, 1.0);
            assert!(rank.windows(2).all(|pair| pair[0].distance(pair[1]) < 1.5));
        }
    });
    assert_eq!(ranks(&world, &agents, 60.0, Vec2::X), [20; 3]);
}

#[test]
fn a_regiment_narrows_for_a_gate_and_forms_again() {
    for (west, east) in [(5.0, 10.0), (-10.0, -5.0), (-2.0, 2.0), (3.0, 10.0), (-16.0, -8.0)] {
        pass_gate(west, east);
    }
}

fn pass_gate(west: f32, east: f32) {
    let walls =
        [west - 50.0, east + 50.0].map(|middle| format!("{{ at = [{middle}, 40], size = [100, 2] }}")).join(", ");
    let mut world = duel(&format!("ground = {{ size = [120, 120], origin = [-60, -20], shapes = [{walls}] }}"));
    let agents = block(&mut world, "dummy", 0, [20, 5], [-9.5, 0.0], 1.0);
    order(&mut world, form(&agents, [0.0, 80.0], 0.0, Formation::Line, 19.0));
    let (mut close, mut deep) = (0, 0);
    finish(&mut world, 70, |world| {
        let points = positions(world, &agents);
        for (at, point) in points.iter().enumerate() {
            for apart in points[..at].iter().map(|other| other.distance(*point)) {
                assert!(apart > 0.4, "a centre is inside someone at the gate from {west} to {east}");
                close += usize::from(apart < 0.9);
                deep += usize::from(apart < 0.64);
            }
        }
    });
    // As at any gate in `press.rs`.
    assert!(50 * deep <= close, "{deep} of {close} close pairs are deep in each other, from {west} to {east}");
    assert_eq!(ranks(&world, &agents, 80.0, Vec2::Y), [20; 5]);
}

#[test]
fn a_regiment_that_wheels_through_a_gate_uses_its_width() {
    for (side, gate, far) in [(1.0, 6.0, 23.0), (-1.0, 6.0, 45.0), (1.0, 9.0, 30.0), (-1.0, 4.0, 23.0)] {
        let walls = [-1.0, 1.0].map(|sign| format!("{{ at = [{}, 35], size = [80, 2] }}", sign * (40.0 + 0.5 * gate)));
        let mut world =
            duel(&format!("ground = {{ size = [160, 110], origin = [-80, -20], shapes = [{}] }}", walls.join(", ")));
        let agents = block(&mut world, "dummy", 0, [24, 5], [side * far - 11.5, 0.0], 1.0);
        order(&mut world, form(&agents, [side * far, 70.0], 0.0, Formation::Line, 23.0));
        let mut halves = [0, 0];
        finish(&mut world, 150, |world| {
            for point in positions(world, &agents).into_iter().filter(|point| (point.y - 35.0).abs() < 0.5) {
                halves[usize::from(point.x > 0.0)] += 1;
            }
        });
        let [west, east] = halves;
        assert!(3 * west.min(east) > west.max(east), "{halves:?} in the halves of a gate of {gate} m");
    }
}

#[test]
fn a_formation_that_stays_closes_up_after_losses() {
    let mut world = duel("");
    let agents = block(&mut world, "dummy", 0, [10, 4], [-4.5, -3.0], 1.0);
    let mut command = form(&agents, [0.0, 0.0], 0.0, Formation::Line, 9.0);
    if let Command::FormUp { stay, .. } = &mut command {
        *stay = true;
    }
    order(&mut world, command);
    run(&mut world, 60);
    order(&mut world, Command::Remove(agents[33..].into()));
    run(&mut world, 150);
    assert_eq!((ranks(&world, &agents[..33], 0.0, Vec2::Y), world.tasks().len()), (vec![10, 10, 10, 3], 1));
}

#[test]
fn no_two_would_have_shorter_ways_if_they_swapped_slots() {
    for (seed, shape) in [(1, Formation::Line), (2, Formation::Square), (3, Formation::Wedge), (4, Formation::Column)] {
        let (mut world, mut dice) = (duel("units.speck.radius = 0.05"), Dice(seed));
        let agents = spawn_each(
            &mut world,
            "speck",
            0,
            &Vec::from_iter((0..300).map(|_| [dice.within(15.0), dice.within(15.0)])),
        );
        let starts = positions(&world, &agents);
        order(&mut world, form(&agents, [0.0, 5.0], 0.0, shape, 0.0));
        finish(&mut world, 40, |_| {});
        let ends = positions(&world, &agents);
        // Two cross if one ends on the side of the other that it did not start on. Slots are taken to within 0.2 m.
        let crossed = |a: usize, b: usize| (starts[a] - starts[b]).normalize().dot(ends[a] - ends[b]) < -0.4;
        let crossings: usize = (0..300).map(|a| (0..a).filter(|&b| crossed(a, b)).count()).sum();
        assert_eq!(crossings, 0, "{shape:?}");
    }
}

#[test]
fn hundreds_of_squads_that_are_sent_at_once_all_set_out_within_half_a_second_and_a_save_changes_nothing() {
    let mut worlds = [(); 2].map(|()| world_of("units.man.sight = 0"));
    let mut men = Vec::new();
    for world in &mut worlds {
        men = block(world, "man", 0, [1200, 1], [0.0, 0.0], 1.5);
        for (number, squad) in men.chunks(4).enumerate() {
            order(world, form(squad, [6.0 * number as f32 + 2.25, 30.0], 0.0, Formation::Line, 4.0));
        }
    }
    for tick in 0..15 {
        let save = worlds[1].save().unwrap();
        worlds[1].load(&save).unwrap();
        worlds.iter_mut().for_each(World::step);
        assert_eq!(worlds[0].checksums(), worlds[1].checksums(), "tick {tick}");
    }
    assert!(positions(&worlds[0], &men).iter().all(|at| at.y > 0.0));
    finish(&mut worlds[0], 30, |_| {});
}
