//! Crowds under pressure: they stay solid, stand still, and keep their orders.

use crate::crowd::*;
use crate::support::*;
use glam::Vec2;
use std::f32::consts::{PI, TAU};
use throng::{EntityId, EventKind, World};

/// The share of all agents whose `pose` turns back by `least` or more each way, over four times a second.
fn share_that_wobbles(world: &mut World, least: f32, change: impl Fn(&Pose, &Pose) -> Vec2) -> f32 {
    const SECONDS: usize = 2;
    let agents = Vec::from_iter(world.agents());
    let mut watched = Vec::from_iter(agents.iter().map(|&agent| (Pose::of(world, agent).unwrap(), Vec2::ZERO, 0)));
    for _ in 0..30 * SECONDS {
        world.step();
        for (&agent, (before, last_change, turns)) in agents.iter().zip(&mut watched) {
            let Some(now) = Pose::of(world, agent).filter(|now| change(before, now).length() >= least) else {
                continue;
            };
            *turns += usize::from(change(before, &now).dot(*last_change) < 0.0);
            (*last_change, *before) = (change(before, &now), now);
        }
    }
    watched.iter().filter(|(.., turns)| *turns > 4 * SECONDS).count() as f32 / agents.len() as f32
}

struct Pose {
    position: Vec2,
    yaw: f32,
}

impl Pose {
    fn of(world: &World, agent: EntityId) -> Option<Self> {
        let found = world.agent(agent).ok()?;
        Some(Self { position: Vec2::new(found.position[0], found.position[2]), yaw: found.yaw })
    }
}

/// At most one in a hundred shakes by 5 mm, or wags by a degree.
#[track_caller]
fn assert_steady(world: &mut World) {
    let shaking = share_that_wobbles(world, 0.005, |before, now| now.position - before.position);
    let turn = |before: &Pose, now: &Pose| Vec2::X * ((now.yaw - before.yaw + PI).rem_euclid(TAU) - PI);
    let wagging = share_that_wobbles(world, 1f32.to_radians(), turn);
    assert!(shaking <= 0.01 && wagging <= 0.01, "{shaking} of them shake, and {wagging} wag");
}

#[test]
fn nobody_shakes_in_a_battle_or_at_a_door() {
    for scenario in ["battle", "crowds/door"] {
        let mut world = world(&builtin(scenario, None));
        // The battle is at its worst as the rear ranks run into those who have stopped to fight.
        run(&mut world, 30 * 20);
        for _ in 0..4 {
            assert_steady(&mut world);
        }
    }
}

#[test]
fn a_horde_round_a_hero_comes_to_rest() {
    for (rows, radius) in [(15, 0.35), (4, 0.15), (8, 1.0)] {
        let mut world = duel(&format!(
            "units.hero = {{ health = 1e9, sight = 0, host_moved = true }}
            units.ghoul = {{ radius = {radius}, sight = 0, attack = {{}} }}"
        ));
        let hero = spawn(&mut world, "hero", 1, 0.0, 0.0);
        let ghouls = block(&mut world, "ghoul", 0, [20, rows], [-30.0 * radius, 6.0], 3.0 * radius);
        world.chase(&ghouls, hero, Default::default()).unwrap();
        run(&mut world, 30 * 30);
        assert_steady(&mut world);
        let before = positions(&world);
        run(&mut world, 30);
        let moved = largest(before.iter().zip(positions(&world)).map(|(before, now)| before.distance(now)));
        assert!(moved < 0.005, "radius {radius}: one has moved {moved} m");
    }
}

#[test]
fn bodies_stay_apart_at_a_gate() {
    for (rows, width, are_hunting) in [(44, 4.0, false), (15, 2.0, false), (20, 4.0, true)] {
        let mut world = duel(&format!(
            "units.man = {{ sight = 0, attack = {{}} }}
            [ground]
            size = [120, 160]
            origin = [-60, -80]
            shapes = [{{ at = [0, 0], size = [120, 2] }}, {{ at = [0, 0], size = [{width}, 4], kind = 'open' }}]"
        ));
        let men = block(&mut world, "man", 0, [45, rows], [-27.0, -8.0 - 1.2 * rows as f32], 1.2);
        if are_hunting {
            let quarry = spawn(&mut world, "dummy", 1, 0.0, 75.0);
            world.chase(&men, quarry, Default::default()).unwrap();
        } else {
            send(&mut world, &men, 0.0, 50.0);
        }
        run(&mut world, 30 * 30);
        let all = positions(&world);
        let gaps = all.iter().enumerate().flat_map(|(at, one)| all[..at].iter().map(|&other| one.distance(other)));
        let close = Vec::from_iter(gaps.filter(|&gap| gap < 0.9));
        // A pair is deep when a fifth of their two radii overlaps.
        let deep = close.iter().filter(|&&gap| gap < 0.64).count();
        assert!(50 * deep <= close.len(), "{width} m: {deep} of {} close pairs are deep in each other", close.len());
        assert!(all.iter().filter(|point| point.y > 1.0).count() as f32 >= 50.0 * width);
    }
}

#[test]
fn those_who_queue_keep_their_order() {
    for (rows, door, goal) in [(8, 0.5, -40.0), (3, 0.5, -40.0), (8, 0.75, -8.0)] {
        let mut world = world_of(&format!(
            "units.person = {{ radius = 0.2, speed = 1.34, time_gap = 1 }}
            [ground]
            size = [8, 62]
            origin = [-4, -50]
            cell_size = 0.25
            shapes = [{{ at = [0, -0.5], size = [9, 1] }}, {{ at = [0, -0.5], size = [{door}, 2], kind = 'open' }}]"
        ));
        let people = block(&mut world, "person", 0, [12, rows], [-3.3, 1.0], 0.6);
        send(&mut world, &people, 0.0, goal);
        assert_eq!(count_in(&mut world, 300, EventKind::TaskSuccess), people.len(), "{rows} rows at {door} m");
    }
}

#[test]
fn nobody_leaks_through_a_row_of_posts() {
    // The last three leave a gap at each end that is narrower than a man.
    for (radius, gap) in [(1.0, 0.0), (0.5, 0.0), (2.0, 0.0), (0.5, 0.5), (1.2, 0.4), (0.9, 0.3)] {
        let mut world = duel(&format!(
            "units.post = {{ host_moved = true, radius = {radius}, sight = 0 }}
            [ground]
            size = [60, 130]
            origin = [-30, -100]
            cell_size = 0.5
            shapes = [{{ at = [0, 0], size = [60, 2] }}, {{ at = [0, 0], size = [{}, 2], kind = 'open' }}]",
            6.0 * radius + 2.0 * gap
        ));
        block(&mut world, "post", 1, [3, 1], [-2.0 * radius, 0.0], 2.0 * radius);
        let men = block(&mut world, "dummy", 0, [22, 22], [-13.0, -35.0], 1.2);
        send(&mut world, &men, 0.0, 20.0);
        run(&mut world, 60 * 30);
        assert!(men.iter().all(|&man| position(&world, man).y < radius), "radius {radius}, gap {gap}");
    }
}
