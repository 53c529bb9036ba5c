//! Routes that are looked up in a level's corner graph, held to those that are searched for.

use crate::crowd::world;
use crate::support::*;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::fmt::Write;
use throng::files::MemoryFiles;
use throng::nav::{Link, Obstacle, ObstacleId, Shape};
use throng::{Command, Content, EventKind, World};

const ROOMS: usize = 12;

/// A level of slanting quadrangles, of which a third are missing, and points all over it.
fn ruins(dice: &mut Dice) -> (String, Vec<Vec3>) {
    let turn = Vec2::from_angle(dice.within(1.0));
    let mut vertices = Vec::new();
    for at in 0..(ROOMS + 1) * (ROOMS + 1) {
        let place = 4.0 * Vec2::new((at % (ROOMS + 1)) as f32, (at / (ROOMS + 1)) as f32);
        let Vec2 { x, y } = turn.rotate(place + Vec2::new(dice.within(0.9), dice.within(0.9)));
        vertices.push(Vec3::new(x, 0.0, y));
    }
    let (mut text, mut points) = (String::new(), Vec::new());
    for vertex in &vertices {
        writeln!(text, "v {} 0 {}", vertex.x, vertex.z).unwrap();
    }
    for room in 0..ROOMS * ROOMS {
        let first = room / ROOMS * (ROOMS + 1) + room % ROOMS;
        let [a, b, c, d] = [first, first + 1, first + ROOMS + 2, first + ROOMS + 1];
        if dice.below(3) > 0 {
            writeln!(text, "f {} {} {} {}", a + 1, b + 1, c + 1, d + 1).unwrap();
            let [across, down] = [(); 2].map(|()| 0.5 + dice.within(0.5));
            points.push(vertices[a].lerp(vertices[b], across).lerp(vertices[d].lerp(vertices[c], across), down));
        }
    }
    (text, points)
}

/// The world that looks routes up, and its twin that searches, as all ground does once a link has been added to it.
fn twins(mesh: &str, point: Vec3, more: &str) -> [World; 2] {
    let mut files = MemoryFiles::default();
    let ground = "ground.navmesh = { file = 'level.obj', baked_radius = 0.5 }";
    files.insert("a.toml", format!("units = {{ man = {{}}, ogre.radius = 0.9 }}\n{ground}\n{more}"));
    files.insert("level.obj", mesh);
    let content = Content::load_from(&files, "a.toml", &Default::default()).unwrap();
    let mut link = Link::new(point.into(), (point + 0.1 * Vec3::X).into());
    link.open = false;
    let mut searching = world(&content);
    order(&mut searching, Command::AddLink { link });
    [world(&content), searching]
}

/// The length of a route, which must keep to open ground.
fn length(world: &World, unit: usize, from: Vec3, to: Vec3) -> Option<f32> {
    let route = world.route(unit, from.into(), to.into()).unwrap()?;
    let mut length = 0.0;
    for leg in route.windows(2) {
        let (start, end) = (Vec3::from(leg[0]), Vec3::from(leg[1]));
        let steps = (start.distance(end) / 0.05) as usize;
        for point in (0..steps).map(|step| start.lerp(end, step as f32 / steps as f32)) {
            // Ends may lie at the very edge, from where a route grazes the nearest cells.
            let is_at_an_end = point.distance(from) < 1.0 || point.distance(to) < 1.0;
            assert!(is_at_an_end || world.is_walkable(point.into()), "{route:?} leaves the ground at {point}");
        }
        length += start.xz().distance(end.xz());
    }
    Some(length)
}

#[test]
fn a_route_that_is_looked_up_keeps_off_walls_and_is_as_short_as_one_that_is_searched_for() {
    let (mut sums, mut different) = ([0.0; 2], 0);
    for seed in 0..4 {
        let mut dice = Dice(seed);
        let (mesh, points) = ruins(&mut dice);
        let worlds = twins(&mesh, points[0], "");
        for _ in 0..300 {
            let (unit, from, to) = (dice.below(2), dice.pick(&points), dice.pick(&points));
            let [looked_up, searched] = worlds.each_ref().map(|world| length(world, unit, from, to));
            assert_eq!(looked_up.is_some(), searched.is_some());
            let (looked_up, searched) = (looked_up.unwrap_or(0.0), searched.unwrap_or(0.0));
            // Either may be a cell out at each end.
            assert!(looked_up <= searched + 0.5, "level {seed}, from {from} to {to}: {looked_up} m, not {searched}");
            sums = [sums[0] + looked_up, sums[1] + searched];
            different += usize::from(looked_up != searched);
        }
    }
    assert!(sums[0] <= sums[1] && different > 0, "{sums:?}");
}

#[test]
fn routes_on_a_level_go_round_what_is_put_there_and_are_as_before_once_it_is_gone() {
    let mut dice = Dice(7);
    let (mesh, mut points) = ruins(&mut dice);
    let mut worlds = twins(&mesh, points[0], "");
    let centres = [(); 8].map(|()| dice.pick(&points).xz() + 2.0);
    points.retain(|point| centres.iter().all(|centre| centre.distance(point.xz()) > 2.0));
    let pairs = Vec::from_iter((0..200).map(|_| (dice.pick(&points), dice.pick(&points))));
    let lengths = |world: &World| Vec::from_iter(pairs.iter().map(|&(from, to)| length(world, 0, from, to)));
    let before = lengths(&worlds[0]);
    let mut obstacles = Vec::new();
    for centre in centres {
        let shape = Shape::Circle { centre: centre.into(), radius: 1.0 };
        let add = |world: &mut World| order(world, Command::AddObstacle(Obstacle { shape, blocks_sight: false }));
        obstacles.push(worlds.each_mut().map(add)[0]);
    }
    let [during, searched] = worlds.each_ref().map(lengths);
    assert_ne!(during, before);
    for (own, searched) in during.iter().zip(searched) {
        assert_eq!(own.is_some(), searched.is_some());
        assert!(own.unwrap_or(0.0) <= 1.02 * searched.unwrap_or(0.0) + 0.5);
    }
    let mut loaded = world(worlds[0].content());
    loaded.load(&worlds[0].save().unwrap()).unwrap();
    assert_eq!(lengths(&loaded), during);
    for obstacle in obstacles {
        order(&mut worlds[0], Command::RemoveObstacle(ObstacleId(obstacle)));
    }
    assert_eq!(lengths(&worlds[0]), before);
}

#[test]
fn routes_over_links_and_round_dear_ground_are_as_short_as_those_that_are_searched_for() {
    let (mut jumps, mut different) = (0, 0);
    for seed in 0..4 {
        let mut dice = Dice(seed);
        let (mesh, points) = ruins(&mut dice);
        let mut links = String::new();
        for at in 0..10 {
            let (from, to) = (dice.pick(&points), dice.pick(&points));
            let rule = ["", "one_way = true,", "open = false,", "units = 'ogre',", ""][at % 5];
            // Each costs what it spans, so a route's length is its cost.
            write!(links, "{{ from = {from}, to = {to}, {rule} cost = {} }},", from.distance(to)).unwrap();
        }
        let swamp = dice.pick(&points).xz();
        let swamp = format!("ground.shapes = [{{ at = {swamp}, radius = 0.5, cost = 30 }}]");
        let worlds = twins(&mesh, points[0], &format!("ground.links = [{links}]\n{}", ["", &swamp][seed as usize % 2]));
        let [unlinked, _] = twins(&mesh, points[0], "");
        for _ in 0..300 {
            let (from, to) = (dice.pick(&points), dice.pick(&points));
            let length = |world: &World| {
                let route = world.route(0, from.into(), to.into()).unwrap();
                route.map_or(1e6, |route| {
                    route.windows(2).map(|leg| Vec3::from(leg[0]).distance(leg[1].into())).sum::<f32>()
                })
            };
            let [looked_up, searched] = worlds.each_ref().map(length);
            let (shorter, longer) = if looked_up < searched { (looked_up, searched) } else { (searched, looked_up) };
            // A link's end may be moved by a cell, and so may each end of the route.
            assert!(longer <= 1.02 * shorter + 1.0, "level {seed}, from {from} to {to}: {looked_up} m and {searched}");
            jumps += usize::from(looked_up < 0.9 * length(&unlinked));
            different += usize::from(looked_up != searched);
        }
    }
    assert!(jumps > 0 && different > 0);
}

#[test]
fn agents_walk_the_routes_that_are_looked_up() {
    let mut dice = Dice(3);
    let (mesh, points) = ruins(&mut dice);
    let [mut world, _] = twins(&mesh, points[0], "");
    for _ in 0..20 {
        let (from, to) = (dice.pick(&points), dice.pick(&points));
        if world.route(0, from.into(), to.into()).unwrap().is_some() {
            let man = spawn(&mut world, "man", 0, from.x, from.z);
            send(&mut world, &[man], to.x, to.z);
            until(&mut world, 30 * 120, |world| named(world, EventKind::TaskSuccess) == [man]);
            order(&mut world, Command::Remove(man.into()));
        }
    }
}
