//! The fog of war.

use crate::support::*;
use throng::{Area, Command, EntityId, EventKind, Filter, World};

const SEEN: u8 = 255;
const EXPLORED: u8 = 128;

fn country(ground: &str) -> World {
    world_of(&format!(
        "teams = {{ a.allies = 'c', b = {{}}, c.allies = 'a' }}
         fog.cell_size = 1
         units.scout.sight = 15
         units.dummy.sight = 0
         units.gun = {{ sight = 3, line_of_sight = false, targeting.fog = true, attack = {{ range = 60, damage = 1 }} }}
         ground = {{ size = [100, 60], {ground} }}"
    ))
}

fn known(world: &World, team: usize, places: &[[usize; 2]]) -> Vec<u8> {
    let mut cells = vec![0; 100 * 60];
    world.fog(team, &mut cells).unwrap();
    places.iter().map(|[x, z]| cells[z * 100 + x]).collect()
}

#[test]
fn a_team_and_its_allies_see_a_disc_and_remember_it() {
    let mut world = country("");
    let scout = spawn(&mut world, "scout", 0, 20.5, 30.5);
    let places = [[20, 30], [34, 30], [37, 30], [30, 40], [32, 42], [80, 30]];
    assert_eq!(known(&world, 0, &places), [SEEN, SEEN, 0, SEEN, 0, 0]);
    assert_eq!([known(&world, 2, &places), known(&world, 1, &places)], [known(&world, 0, &places), vec![0; 6]]);
    order(&mut world, Command::SetPositions { agents: scout.into(), positions: vec![[80.0, 0.0, 30.0]], yaws: vec![] });
    run(&mut world, 20);
    assert_eq!(known(&world, 0, &places), [EXPLORED, EXPLORED, 0, EXPLORED, 0, SEEN]);
    order(&mut world, Command::SetAllied { team: 2, other: 0, allied: false });
    assert_eq!(known(&world, 2, &places), [0; 6]);
}

#[test]
fn walls_hide_what_is_behind_them_for_as_long_as_they_stand() {
    let mut world = country("shapes = [{ at = [25, 30], size = [2, 6] }]");
    spawn(&mut world, "scout", 0, 20.5, 30.5);
    let places = [[23, 30], [30, 30], [28, 40], [10, 30]];
    assert_eq!(known(&world, 0, &places), [SEEN, 0, SEEN, SEEN]);
    let shape = throng::nav::Shape::Circle { centre: [16.0, 30.0], radius: 2.0 };
    order(&mut world, Command::AddObstacle(throng::nav::Obstacle { shape, blocks_sight: true }));
    run(&mut world, 20);
    assert_eq!(known(&world, 0, &places), [SEEN, 0, SEEN, EXPLORED]);
}

#[test]
fn high_ground_sees_low_ground_but_not_the_other_way() {
    let heights = Vec::from_iter((0..6000).map(|at| if at % 100 < 50 { 0 } else { 6 }));
    let mut world = country(&format!("heights = {heights:?}"));
    spawn(&mut world, "scout", 0, 43.0, 30.0);
    spawn(&mut world, "scout", 1, 52.0, 30.0);
    run(&mut world, 10);
    assert_eq!([known(&world, 0, &[[56, 30]]), known(&world, 1, &[[42, 30]])], [[0], [SEEN]]);
}

#[test]
fn guns_and_queries_take_only_what_a_spotter_shows() {
    let mut world = country("");
    let (gun, foe) = (spawn(&mut world, "gun", 0, 10.0, 30.0), spawn(&mut world, "dummy", 1, 60.0, 30.0));
    let mut filter = Filter::default();
    filter.seen_by = Some(0);
    let shown = |world: &World| {
        let mut found = Vec::new();
        world.select(Area::Everywhere, filter, &mut found).unwrap();
        let hit = world.raycast([30.0, 1.0, 30.0], [90.0, 1.0, 30.0], filter, false).unwrap();
        assert_eq!(hit.is_some(), found.contains(&foe));
        found
    };
    assert_eq!((count_in(&mut world, 2, EventKind::Attack), shown(&world)), (0, vec![gun]));
    let spotter = spawn(&mut world, "scout", 2, 55.0, 35.0);
    assert!(count_in(&mut world, 2, EventKind::Attack) > 0);
    assert_eq!(shown(&world), [gun, foe, spotter]);
    order(&mut world, Command::Remove(spotter.into()));
    run(&mut world, 60);
    assert_eq!((target(&world, gun), shown(&world)), (EntityId::NONE, vec![gun]));
}

#[test]
fn fog_that_cannot_be_laid_out_says_why() {
    fails(throng::Content::from_text("a.toml", "fog = {}"), "a.toml:1: on an open plain, fog needs a `size`");
    fails(throng::Content::from_text("a.toml", "fog.size = [9, 9]\nunits.u.sight = 500"), "use a larger `cell_size`");
    fails(country("").fog(0, &mut [0; 9]), "needs 6000 bytes");
}
