//! Ground that commands change, and the questions that a tower defence asks before it does.

use crate::crowd::{position, world, world_with};
use crate::support::*;
use crate::terraces::*;
use throng::nav::{Link, Shape};
use throng::{Command, Content, EventKind, ReplayStep, Snapshot, World};

const ROAD: &str = "ground_kinds.road.speed = 2";
const WEST: [f32; 3] = [-20.0, 0.0, 0.0];
const EAST: [f32; 3] = [20.0, 0.0, 0.0];

fn area(centre: [f32; 2], size: [f32; 2]) -> Shape {
    Shape::Box { centre, size, yaw: 0.0 }
}

fn paint(shape: Shape, kind: &str) -> Command {
    Command::PaintGround { shape, floor: 0.0, kind: kind.into() }
}

fn can_cross(world: &World) -> bool {
    world.route(0, WEST, EAST).unwrap().is_some()
}

fn rope() -> Command {
    let mut link = Link::new([-4.0, 0.0, 9.0], [4.0, 0.0, 9.0]);
    link.name = "rope".into();
    Command::AddLink { link }
}

#[test]
fn a_road_is_taken_and_speeds_those_on_it() {
    let [plain, paved] = [false, true].map(|is_paved| {
        let mut world = field("", ROAD);
        let man = put(&mut world, "dummy", 0, [-45.0, 0.0, 0.0]);
        go(&mut world, &[man], [45.0, 0.0, 0.0]);
        if is_paved {
            order(&mut world, paint(area([0.0, 4.0], [100.0, 2.0]), "road"));
        }
        until(&mut world, 1800, |world| named(world, EventKind::TaskSuccess) == [man]) as f32
    });
    // Twice as fast, but for 3 m to the road and 3 m from it.
    assert!(paved < 0.62 * plain, "{paved} and {plain}");
}

#[test]
fn a_moat_a_wall_a_tunnel_a_bridge_and_a_link_each_close_or_open_the_way() {
    let mut world = field("", "");
    let (strip, passage) = (area([0.0; 2], [4.0, 100.0]), area([0.0; 2], [6.0, 3.0]));
    let bridge = Command::AddFloor { shape: passage, back: 0.5, front: 0.5, solid: false, kind: String::new() };
    for (command, is_open) in [
        (paint(strip, "water"), false),
        (rope(), true),
        (Command::RemoveLinks { name: "rope".into() }, false),
        (paint(strip, "open"), true),
        (Command::BuildWall { shape: strip, floor: 0.0, height: 3.0 }, false),
        (paint(passage, "open"), true),
        (paint(strip, "water"), false),
        (Command::LevelGround { shape: strip, height: -3.0, rim: 0.0 }, false),
        (bridge, true),
        (Command::RemoveFloors { shape: strip, low: 0.0, high: 1.0 }, false),
    ] {
        order(&mut world, command.clone());
        assert_eq!(can_cross(&world), is_open, "after {command:?}");
    }
}

#[test]
fn one_who_stands_in_a_new_crater_or_on_a_bridge_that_falls_comes_down() {
    let mut world = level(&[deck([-30.0, -30.0], [30.0, 30.0], 0.0), deck([5.0, -3.0], [25.0, 3.0], 6.0)], "");
    let [miner, sentry] = [[-15.0, 0.0, 0.0], [15.0, 6.0, 0.0]].map(|point| put(&mut world, "dummy", 0, point));
    run(&mut world, 30);
    let crater = Shape::Circle { centre: [-15.0, 0.0], radius: 6.0 };
    order(&mut world, Command::RaiseGround { shape: crater, metres: -2.0, rim: 4.0 });
    order(&mut world, Command::RemoveFloors { shape: area([15.0, 0.0], [8.0, 8.0]), low: 4.0, high: 8.0 });
    run(&mut world, 90);
    assert_near(feet(&world, miner).y, -2.0, 0.01);
    assert_near(feet(&world, sentry).y, 0.0, 0.01);
    go(&mut world, &[miner], [-28.0, 0.0, 0.0]);
    until(&mut world, 300, |world| named(world, EventKind::TaskSuccess) == [miner]);
}

#[test]
fn changes_to_the_ground_are_in_saves_snapshots_and_replays_and_outlast_a_reload() {
    let mut played = field("", ROAD);
    let crowd = block(&mut played, "dummy", 0, [5, 5], [-30.0, -3.0], 1.2);
    go(&mut played, &crowd, EAST);
    let mut untouched = Snapshot::default();
    played.snapshot(&mut untouched);
    played.start_recording();
    for command in [
        rope(),
        paint(area([0.0; 2], [4.0, 100.0]), "water"),
        paint(area([-15.0, 5.0], [20.0, 2.0]), "road"),
        Command::RaiseGround { shape: area([10.0, 5.0], [8.0, 8.0]), metres: 2.0, rim: 3.0 },
    ] {
        order(&mut played, command);
        run(&mut played, 20);
    }
    let (ticks, end, replayed) = replay(&played.finish_recording().unwrap());
    assert_eq!((ticks, end), (80, ReplayStep::Ended));
    let mut loaded = world(played.content());
    loaded.load(&played.save().unwrap()).unwrap();
    let mut worlds = [played, replayed, loaded];
    worlds.iter_mut().for_each(|world| run(world, 900));
    let [mut played, replayed, mut loaded] = worlds;
    assert_eq!([replayed.checksum(), loaded.checksum()], [played.checksum(); 2]);
    assert!(crowd.iter().all(|&man| position(&played, man).x > 2.0));

    let patched = field("", &format!("ground_kinds.mud.speed = 0.5\n{ROAD}"));
    loaded.reload(patched.content()).unwrap();
    assert_eq!((loaded.is_walkable([0.0; 3]), can_cross(&loaded)), (false, true));
    assert_eq!(loaded.floor_at([10.0, 0.0, 5.0]).unwrap()[1], 2.0);

    played.restore(&untouched).unwrap();
    assert_eq!((played.is_walkable([0.0; 3]), played.floor_at([10.0, 0.0, 5.0]).unwrap()[1]), (true, 0.0));
    assert!(world(played.content()).is_walkable([0.0; 3]));
}

#[test]
fn changes_to_the_ground_outlast_a_patch_of_the_level_except_where_that_differs() {
    let level = |shapes: &str, links: &[&str]| {
        let link = |name: &&str| format!("{{ name = '{name}', from = [-40, 0, 40], to = [-30, 0, 40] }}");
        let links = Vec::from_iter(links.iter().map(link)).join(", ");
        world_of(&format!(
            "units.dummy = {{}}\nground = {{ size = [100, 100], origin = [-50, -50], shapes = [{shapes}], links = [{links}] }}"
        ))
    };
    let mut played = level("", &["door", "hatch"]);
    for command in [
        rope(),
        paint(area([0.0; 2], [4.0, 100.0]), "water"),
        paint(area([40.0, 40.0], [2.0, 2.0]), "water"),
        Command::RemoveLinks { name: "hatch".into() },
    ] {
        order(&mut played, command);
    }
    let rocks = "{ at = [-30, -30], size = [2, 2] }, { at = [36, 36], size = [2, 2] }";
    let mut patched = level(rocks, &["ladder", "door", "hatch"]);
    let changes = patched.load_migrating(&played.save().unwrap()).unwrap();
    assert!(matches!(&changes[..], [change] if change.what.contains("where the new one differs")), "{changes:?}");
    played.reload(patched.content()).unwrap();
    for mut world in [played, patched] {
        let points = [[0.0, 0.0], [-30.0, -30.0], [36.0, 36.0], [40.0, 40.0]];
        assert_eq!(points.map(|[x, z]| world.is_walkable([x, 0.0, z])), [false, false, false, true]);
        assert!(can_cross(&world));
        fails(world.execute(Command::RemoveLinks { name: "hatch".into() }), "hatch");
        for name in ["ladder", "door", "rope"] {
            order(&mut world, Command::RemoveLinks { name: name.into() });
        }
        assert!(!can_cross(&world));
    }
}

#[test]
fn a_change_that_names_no_kind_or_has_no_ground_is_refused() {
    let shape = area([0.0; 2], [4.0; 2]);
    fails(field("", ROAD).execute(paint(shape, "raod")), "did you mean \"road\"");
    fails(duel("").execute(paint(shape, "water")), "open plain");
}

#[test]
fn a_tower_is_said_to_cut_off_just_those_whom_it_would() {
    let walls = "{ at = [0, 0], size = [2, 100] }, { at = [0, 0], size = [2, 2], kind = 'open' }, { at = [0, 21], size = [2, 6], kind = 'open' }";
    let mut world = field(walls, "units.ogre.radius = 1.4\nunits.tower.footprint.size = [6, 6]");
    let unit = |name: &str| world.content().units().position(|own| own == name).unwrap();
    let [tower, man, ogre] = ["tower", "dummy", "ogre"].map(unit);
    let agents = [("dummy", WEST), ("ogre", [-20.0, 0.0, 9.0]), ("ogre", [9.0, 0.0, 0.0])];
    let agents = agents.map(|(unit, point)| put(&mut world, unit, 0, point));
    let (door, gate, before) = ([0.0; 3], [0.0, 0.0, 21.0], world.checksum());
    assert_eq!(world.cut_off_agents(tower, door, 0.0, &agents, EAST).unwrap(), []);
    assert_eq!(world.cut_off_agents(tower, gate, 0.0, &agents, EAST).unwrap(), [agents[1]]);
    assert!(world.cut_off_places(tower, gate, 0.0, man, &[WEST], EAST).unwrap().is_empty());
    assert_eq!(world.cut_off_places(tower, gate, 0.0, ogre, &[WEST, [9.0, 0.0, 0.0]], EAST).unwrap(), [WEST]);
    assert_eq!(world.checksum(), before);
    put(&mut world, "tower", 0, gate);
    assert_eq!(world.cut_off_agents(tower, door, 0.0, &agents, EAST).unwrap(), [agents[0]]);
}

#[test]
fn what_is_left_of_a_route_is_its_length_from_where_the_agent_is() {
    for size in [[1, 1], [15, 15]] {
        let mut world = field("{ at = [0, -10], size = [2, 80] }", "");
        let crowd = block(&mut world, "dummy", 0, size, [-30.0, -30.0], 1.2);
        assert_eq!(world.route_left(crowd[0]).unwrap(), 0.0);
        go(&mut world, &crowd, [20.0, 0.0, -30.0]);
        for _ in 0..10 {
            run(&mut world, 45);
            let route = world.route(0, feet(&world, crowd[0]).into(), [20.0, 0.0, -30.0]).unwrap().unwrap();
            let length: f32 = route.windows(2).map(|leg| glam::Vec3::from(leg[0]).distance(leg[1].into())).sum();
            // One search serves a whole crowd, so its way may be that of someone at the crowd's other side.
            let width = 1.2 * (size[0] - 1) as f32;
            assert_near(world.route_left(crowd[0]).unwrap(), length, 0.02 * length + width);
        }
    }
}

#[test]
fn a_tower_can_prefer_the_creep_with_the_least_of_its_route_left() {
    let tower = "units.tower = { speed = 0, sight = 40, line_of_sight = false, attack = { range = 40, damage = 1 }, targeting.score = '-target.route_left' }";
    let mut world = field("{ at = [0, -10], size = [2, 80] }", tower);
    // The first is the nearer to the tower and to the exit, but behind the wall.
    let creeps = [[-3.0, 0.0, -20.0], [10.0, 0.0, 10.0]].map(|point| put(&mut world, "dummy", 1, point));
    go(&mut world, &creeps, [5.0, 0.0, -20.0]);
    run(&mut world, 10);
    let tower = put(&mut world, "tower", 0, [-8.0, 0.0, -15.0]);
    run(&mut world, 30);
    assert_eq!(target(&world, tower), creeps[1]);
}

#[test]
fn a_search_that_spans_ticks_ends_alike_on_any_number_of_threads_and_after_a_load() {
    let (ground, far) = crate::crowd::maze(512, 1);
    let content: std::sync::Arc<Content> = crate::crowd::world_on(ground, "units.man.sight = 0").content().clone();
    let checksums = [(1, false), (3, false), (1, true)].map(|(threads, is_loaded)| {
        let mut played = world_with(&content, |options| options.threads = threads);
        let men = [[0.5, 0.0, 0.5], [far, 0.0, 0.5]].map(|point| put(&mut played, "man", 0, point));
        played.move_to(&men, &[[far, 0.0, far], [0.5, 0.0, far]], Default::default()).unwrap();
        run(&mut played, 3);
        assert!(played.route_left(men[0]).unwrap() < 2.0 * far, "the search is done already");
        if is_loaded {
            let save = played.save().unwrap();
            played = world(&content);
            played.load(&save).unwrap();
        }
        until(&mut played, 90, |world| men.iter().all(|&man| world.route_left(man).unwrap() > 2.0 * far));
        played.checksum()
    });
    assert_eq!(checksums, [checksums[0]; 3]);
}
