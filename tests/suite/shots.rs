//! An agent shoots only when its missile can arrive.

use crate::support::*;
use crate::terraces::*;
use throng::{Command, EntityId, EventKind, World};

/// The missiles that are launched until an agent is dead, which must be within a minute.
#[track_caller]
fn shots_to_kill(world: &mut World, victim: EntityId) -> usize {
    let mut shots = 0;
    until(world, 1800, |world| {
        shots += named(world, EventKind::Launch).len();
        is_dead(world, victim)
    });
    shots
}

#[test]
fn a_gunner_goes_to_where_it_has_a_shot_over_a_ridge_of_any_kind_of_ground() {
    for (height, side) in [(2.5, 1.0), (4.0, -1.0)] {
        for mut world in ridges(height, "") {
            let victim = put(&mut world, "dummy", 1, [10.0 * side, 0.0, 3.0]);
            let gunner = put(&mut world, "gunner", 0, [-22.0 * side, 0.0, -2.0]);
            set_on(&mut world, gunner, victim);
            assert_eq!(shots_to_kill(&mut world, victim), 4);
        }
    }
}

#[test]
fn a_gun_that_bombards_a_point_behind_a_ridge_hits_it() {
    let gun = "units.gun = { sight = 0, attack = { range = 30, damage = 25, area = 2, projectile_speed = 40, flight = 'straight' } }";
    for mut world in ridges(4.0, gun) {
        let victim = put(&mut world, "dummy", 1, [-10.0, 0.0, 0.0]);
        let agents = put(&mut world, "gun", 0, [22.0, 0.0, 4.0]).into();
        let points = vec![[-10.0, 0.0, 0.0]];
        order(
            &mut world,
            Command::Bombard { agents, points, attack: String::new(), once: false, options: Default::default() },
        );
        assert_eq!(shots_to_kill(&mut world, victim), 4);
    }
}

#[test]
fn a_mortar_wastes_no_shell_on_a_wall() {
    let mortar = "units.mortar = { line_of_sight = false, attack = { range = 30, damage = 25, area = 2, cooldown = 4, projectile_speed = 15, flight = 'ballistic' } }";
    for height in [2, 6, 12] {
        let mut world = field(&format!("{{ at = [0, 0], size = [2, 20], height = {height} }}"), mortar);
        let victim = put(&mut world, "dummy", 1, [-5.0, 0.0, 0.0]);
        let mortar = put(&mut world, "mortar", 0, [18.0, 0.0, 0.0]);
        set_on(&mut world, mortar, victim);
        assert_eq!(shots_to_kill(&mut world, victim), 4, "{height} m");
    }
}

#[test]
fn an_archer_wastes_no_arrow_on_a_ceiling() {
    let archer =
        "units.archer.attack = { range = 35, damage = 25, cooldown = 2, projectile_speed = 15, flight = 'ballistic' }";
    let mut world = level(&[0.0, 3.5].map(|height| deck([-40.0, -10.0], [40.0, 10.0], height)), archer);
    let victim = put(&mut world, "dummy", 1, [-14.0, 0.0, 0.0]);
    let archer = put(&mut world, "archer", 0, [14.0, 0.0, 0.0]);
    set_on(&mut world, archer, victim);
    assert_eq!(shots_to_kill(&mut world, victim), 4);
}

#[test]
fn a_gunner_steps_round_a_house_of_either_side() {
    for team in [0, 1] {
        let mut world = field("", "units.house = { footprint.size = [8, 8], height = 5, sight = 0 }");
        let house = put(&mut world, "house", team, [0.0; 3]);
        let victim = put(&mut world, "dummy", 1, [-7.0, 0.0, 0.0]);
        let gunner = put(&mut world, "gunner", 0, [14.0, 0.0, 0.0]);
        set_on(&mut world, gunner, victim);
        assert_eq!((shots_to_kill(&mut world, victim), health(&world, house)), (4, 100.0));
    }
}

#[test]
fn every_shot_at_one_who_stands_back_from_a_cliff_hits() {
    let mut all_shots = 0;
    for back in [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 5.0] {
        let mut world = level(&[deck([0.0, -4.0], [30.0, 4.0], 0.0), deck([-12.0, -4.0], [0.0, 4.0], 5.0)], "");
        let victim = put(&mut world, "dummy", 1, [-back, 5.0, 0.0]);
        let gunner = put(&mut world, "gunner", 0, [14.0, 0.0, 0.0]);
        hold(&mut world, gunner);
        let shots = count_in(&mut world, 2, EventKind::Launch);
        order(&mut world, Command::Remove(gunner.into()));
        run(&mut world, 30);
        assert_eq!(health(&world, victim), 100.0 - 25.0 * shots as f32, "{back} m back");
        all_shots += shots;
    }
    assert!(all_shots > 0);
}

#[test]
fn a_flyer_finds_a_shot_at_one_under_a_bridge() {
    let drake = "units.drake = { altitude = 4, speed = 6, attack = { range = 20, damage = 25, projectile_speed = 40, flight = 'straight' } }";
    let mut world = level(&[deck([-40.0, -30.0], [40.0, 30.0], 0.0), deck([-40.0, -2.5], [40.0, 2.5], 5.0)], drake);
    let victim = put(&mut world, "dummy", 1, [0.0; 3]);
    let drake = put(&mut world, "drake", 0, [28.0, 5.0, 0.0]);
    set_on(&mut world, drake, victim);
    assert_eq!(shots_to_kill(&mut world, victim), 4);
}

#[test]
fn an_order_to_attack_one_whom_no_shot_can_reach_fails() {
    let mut world = field("{ at = [0, 0], size = [10, 10] }, { at = [0, 0], size = [6, 6], kind = 'open' }", "");
    let victim = put(&mut world, "dummy", 1, [0.0; 3]);
    let gunner = put(&mut world, "gunner", 0, [14.0, 0.0, 0.0]);
    set_on(&mut world, gunner, victim);
    until(&mut world, 300, |world| {
        assert_eq!(named(world, EventKind::Launch), []);
        named(world, EventKind::TaskFail) == [gunner]
    });
}

#[test]
fn one_who_has_no_shot_at_the_nearest_enemy_takes_another() {
    let fence = "units.net = { footprint = { size = [1, 6], lets_through = ['sight'] }, height = 4, sight = 0 }";
    let mut world = field("", fence);
    put(&mut world, "net", 0, [3.0, 0.0, 0.0]);
    let [covered, exposed] = [6.0, -15.0].map(|x| put(&mut world, "dummy", 1, [x, 0.0, 0.0]));
    let gunner = put(&mut world, "gunner", 0, [0.0; 3]);
    hold(&mut world, gunner);
    assert_eq!((shots_to_kill(&mut world, exposed), health(&world, covered)), (4, 100.0));
}

#[test]
fn a_tower_shoots_a_large_hall_whose_middle_it_cannot_see() {
    let units = "units.hall = { footprint.size = [24, 24], height = 6, sight = 0 }
        units.tower = { footprint.size = [2, 2], height = 6, sight = 14, attack = { range = 12, damage = 25, projectile_speed = 30 } }";
    let mut world = field("", units);
    let hall = put(&mut world, "hall", 1, [-22.0, 0.0, 0.0]);
    put(&mut world, "tower", 0, [0.0; 3]);
    assert_eq!(shots_to_kill(&mut world, hall), 4);
}
