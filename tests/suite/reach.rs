//! Whom agents choose to fight, and whether their blows can land.

use crate::support::*;
use throng::{Command, EventKind, TaskOptions, World};

const SIDES: &str = "
teams = { a = {}, b = {} }
trees.fight.states = [
  { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },
  { name = 'stand', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'fight' }] },
]
units.foe = { sight = 0 }
units.man = { tree = 'fight', attack = {} }
units.archer = { sight = 26, attack = { range = 24, projectile_speed = 28 } }
";

/// A river that runs along z, whose far bank is at x = 62.
fn river(width: f32) -> World {
    let shape = format!("{{ at = [{}, 40], size = [{width}, 80], kind = 'water' }}", 62.0 - width / 2.0);
    world_of(&format!("{SIDES}ground = {{ size = [80, 80], shapes = [{shape}] }}"))
}

#[test]
fn an_attack_move_passes_an_enemy_whom_it_can_neither_hit_nor_reach() {
    let mut world = river(4.0);
    spawn(&mut world, "foe", 1, 63.0, 40.0);
    let squad = block(&mut world, "man", 0, [2, 5], [55.0, 3.0], 1.2);
    let mut options = TaskOptions::default();
    options.settings.interruptible = true;
    world.move_to(&squad, &[[54.0, 0.0, 72.0]], options).unwrap();
    assert_eq!(count_in(&mut world, 40, EventKind::TaskSuccess), squad.len());
}

#[test]
fn an_enemy_on_its_own_bank_comes_before_an_army_that_is_nearer_on_the_other() {
    let mut world = river(2.0);
    block(&mut world, "foe", 1, [5, 10], [63.0, 35.0], 1.0);
    let own_bank = spawn(&mut world, "foe", 1, 51.0, 40.0);
    spawn(&mut world, "man", 0, 59.0, 40.0);
    until(&mut world, 30 * 30, |world| named(world, EventKind::Death) == [own_bank]);
}

#[test]
fn an_archer_walks_to_where_it_can_shoot_over_a_river_and_fails_if_there_is_no_such_place() {
    for (width, outcome) in [(4.0, EventKind::TaskSuccess), (22.0, EventKind::TaskSuccess), (24.0, EventKind::TaskFail)]
    {
        let mut world = river(width);
        let (archer, foe) = (spawn(&mut world, "archer", 0, 5.0, 10.0), spawn(&mut world, "foe", 1, 64.0, 60.0));
        world.chase(archer, foe, Default::default()).unwrap();
        assert_eq!(count_in(&mut world, 60, outcome), 1, "{width} m");
    }
}

#[test]
fn blows_land_on_a_slower_runner() {
    for (speed, windup) in [(4.0, 0.4), (1.5, 1.0), (8.0, 0.8)] {
        let mut world = world_of(&format!(
            "teams = {{ a = {{}}, b = {{}} }}
            units = {{ man = {{ speed = {}, attack.windup = {windup} }}, foe = {{ speed = {speed}, health = 1e6 }} }}",
            2.0 * speed
        ));
        let (man, foe) = (spawn(&mut world, "man", 0, 0.0, 0.0), spawn(&mut world, "foe", 1, 0.0, 4.0));
        send(&mut world, &[foe], 0.0, 1000.0);
        world.chase(man, foe, Default::default()).unwrap();
        let (mut swings, mut landed) = (0, 0);
        for _ in 0..30 * 60 {
            world.step();
            swings += named(&world, EventKind::Attack).len();
            landed += named(&world, EventKind::Damage).len();
        }
        assert!(landed >= 15 && 2 * landed >= swings, "{landed} of {swings} at {speed} m/s");
    }
}

#[test]
fn an_army_behind_a_wall_hides_no_enemy_in_the_open_be_that_nearer_or_further() {
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        for distance in [1.1, 22.0] {
            let size = if z == 0.0 { "[2, 60]" } else { "[60, 2]" };
            let wall = format!("{{ at = [{}, {}], size = {size} }}", 3.0 * x, 3.0 * z);
            let mut world =
                world_of(&format!("{SIDES}ground = {{ size = [80, 80], origin = [-40, -40], shapes = [{wall}] }}"));
            block(&mut world, "foe", 1, [10, 10], [10.0 * x - 4.5, 10.0 * z - 4.5], 1.0);
            let seen = spawn(&mut world, "foe", 1, -distance * x, -distance * z);
            let archer = spawn(&mut world, "archer", 0, 0.0, 0.0);
            assert_eq!(world.agent(archer).unwrap().target, seen);
        }
    }
}

#[test]
fn reach_and_blasts_count_height() {
    let maul = "units.maul = { tree = 'fight', attack.area = 2 }";
    let cases = [
        ("man", 1.0, true),
        ("man", 4.0, false),
        ("man", -20.0, false),
        ("archer", 20.0, true),
        ("archer", 30.0, false),
    ];
    for (unit, height, hurt) in cases.into_iter().chain([("maul", 1.0, true), ("maul", 20.0, false)]) {
        let mut world = world_of(&format!("{SIDES}{maul}\nunits.player = {{ host_moved = true, health = 1e6 }}"));
        let player = spawn(&mut world, "player", 1, 0.0, 0.0);
        order(
            &mut world,
            Command::SetPositions { agents: player.into(), positions: vec![[0.0, height, 0.0]], yaws: vec![] },
        );
        spawn(&mut world, unit, 0, 2.0, 0.0);
        if unit == "maul" {
            spawn(&mut world, "foe", 1, 1.0, 0.0);
        }
        run(&mut world, 300);
        assert_eq!(world.agent(player).unwrap().health < 1e6, hurt, "{unit} and {height} m");
    }
}
