//! Missiles that fly freely.

use crate::support::*;
use throng::{Command, EntityId, EventKind, World};

fn range(attack: &str, more: &str) -> World {
    duel(&format!(
        "units.u = {{ sight = 60, line_of_sight = false, attack = {{ range = 50, cooldown = 60, projectile_speed = 20, {attack} }} }}\n{more}"
    ))
}

fn fire(world: &mut World, aims: Vec<[f32; 3]>) -> throng::Result<throng::Reply> {
    let (unit, muzzles) = ("u".into(), vec![[0.0, 1.0, 0.0]]);
    world.execute(Command::Fire { unit, attack: String::new(), muzzles, aims, team: 0, source: EntityId::NONE })
}

#[test]
fn a_missile_hits_the_first_enemies_in_its_way_as_far_as_it_pierces() {
    for (attack, wanted) in [
        ("", [100.0, 90.0, 100.0, 100.0]),
        ("pierce = 1", [100.0, 90.0, 90.0, 100.0]),
        ("friendly_fire = true", [90.0, 100.0, 100.0, 100.0]),
    ] {
        let mut world = range(&format!("flight = 'straight', {attack}"), "");
        let row = [(0, 5.0), (1, 10.0), (1, 11.0), (1, 20.0)].map(|(team, x)| spawn(&mut world, "dummy", team, x, 0.0));
        fire(&mut world, vec![[20.0, 1.0, 0.0]]).unwrap();
        run(&mut world, 120);
        assert_eq!(row.map(|agent| health(&world, agent)), wanted, "{attack}");
        assert_eq!(world.projectiles(1.0).unwrap().len(), 0);
    }
}

#[test]
fn a_runner_is_hit_only_with_lead_and_dodges_by_stopping() {
    for (attack, stops, is_hit) in [("lead = 1", false, true), ("lead = 0", false, false), ("lead = 1", true, false)] {
        for flight in ["straight", "ballistic"] {
            let mut world = range(&format!("flight = '{flight}', {attack}"), "");
            let runner = spawn(&mut world, "dummy", 1, 30.0, -10.0);
            let task = world.move_to(&[runner], &[[30.0, 0.0, 90.0]], Default::default()).unwrap();
            run(&mut world, 60);
            spawn(&mut world, "u", 0, 0.0, 0.0);
            until(&mut world, 30, |world| !named(world, EventKind::Launch).is_empty());
            if stops {
                order(&mut world, Command::CancelTask(task));
            }
            run(&mut world, 120);
            assert_eq!(health(&world, runner) < 100.0, is_hit, "{flight}, {attack}, {stops}");
        }
    }
}

#[test]
fn a_wall_gives_cover_from_a_straight_missile_but_not_from_one_that_homes() {
    for (flight, wanted) in [("straight", (0, 100.0)), ("homing", (1, 90.0))] {
        let ground = "ground = { size = [80, 40], origin = [-20, -20], shapes = [{ at = [15, 0], size = [1, 10] }] }";
        let mut world = range(&format!("flight = '{flight}'"), ground);
        let victim = spawn(&mut world, "dummy", 1, 20.0, 0.0);
        let archer = spawn(&mut world, "u", 0, 0.0, 0.0);
        order(&mut world, Command::Hold { agents: archer.into(), options: Default::default() });
        assert_eq!((count_in(&mut world, 4, EventKind::Launch), health(&world, victim)), wanted);
    }
}

#[test]
fn a_ballistic_missile_follows_its_parabola_over_those_between() {
    let mut world = range("flight = 'ballistic', gravity = 10, area = 1", "");
    let victims = spawn_each(&mut world, "dummy", 1, &[[20.0, 0.0], [40.5, 0.0]]);
    fire(&mut world, vec![[40.0, 1.0, 0.0]]).unwrap();
    run(&mut world, 30);
    let at = |alpha: f32| world.projectiles(alpha).unwrap().next().unwrap();
    // Halfway through two seconds of flight it has risen by g t t / 8.
    assert_near(at(1.0).position[1], 1.0 + 5.0, 0.01);
    assert_near(at(1.0).velocity[1], 0.0, 0.01);
    assert_near(at(0.5).position[0], 20.0 - 20.0 / 60.0, 0.01);
    run(&mut world, 40);
    assert_eq!([health(&world, victims[0]), health(&world, victims[1])], [100.0, 90.0]);
}

#[test]
fn scatter_spreads_missiles_evenly_over_a_disc() {
    let mut world = range("flight = 'ballistic', scatter = 0.1", "");
    fire(&mut world, vec![[40.0, 0.0, 0.0]; 1000]).unwrap();
    let misses = Vec::from_iter(
        world.projectiles(1.0).unwrap().map(|own| glam::Vec2::new(own.to[0] - 40.0, own.to[2]).length()),
    );
    assert!(misses.iter().all(|&miss| miss <= 4.001));
    assert_near(misses.iter().filter(|&&miss| miss < 2.0).count() as f32, 250.0, 50.0);
}

#[test]
fn firing_what_cannot_fly_is_refused() {
    let mut world = duel("units.u.attack = {}");
    fails(fire(&mut world, vec![[1.0; 3]]), "has no `projectile_speed`");
    fails(fire(&mut range("", ""), vec![[f32::NAN; 3]]), "an aim");
}
