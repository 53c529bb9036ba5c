//! An order that gets nowhere ends, unless its agent is waiting its turn.

use crate::crowd::position;
use crate::support::*;
use throng::{Command, EventKind};

#[test]
fn a_swordsman_under_a_flyer_gives_up_once_he_is_there() {
    let mut world = duel("units.man.attack = {}\nunits.bat = { altitude = 9, sight = 0 }");
    let (man, bat) = (spawn(&mut world, "man", 0, 0.0, 0.0), spawn(&mut world, "bat", 1, 1.0, 0.0));
    world.chase(man, bat, Default::default()).unwrap();
    assert_eq!(count_in(&mut world, 2, EventKind::TaskFail), 1);
}

#[test]
fn one_whose_goal_is_held_by_another_stops_beside_that() {
    for (x, z) in [(6.0, 0.0), (0.0, -6.0), (-5.0, -3.0), (3.0, 5.0)] {
        let mut world = duel("units.scout = { radius = 0.25, speed = 5, sight = 0 }");
        let holders = [(0.06, 0.0), (-0.99, 1.17)].map(|(x, z)| spawn(&mut world, "scout", 0, x, z));
        order(&mut world, Command::Hold { agents: holders.into_iter().collect(), options: Default::default() });
        let scout = spawn(&mut world, "scout", 0, x, z);
        let task = world.move_to(scout, &[[0.0; 3]], Default::default()).unwrap();
        // Two seconds for its way there, and one in which it finds the place taken.
        assert_eq!(count_in(&mut world, 3, EventKind::TaskSuccess), 1, "from {x}, {z}");
        assert!(world.task_status(task).is_err() && crate::crowd::position(&world, scout).length() < 1.0);
    }
}

#[test]
fn a_file_behind_a_long_duel_keeps_its_order() {
    let mut world = duel(
        "units.man = { sight = 0, attack.damage = 0.1 }
        units.post = { speed = 0, mass = 1000, sight = 0 }
        ground = { size = [30, 3], shapes = [{ at = [15, 0.5], size = [30, 1] }, { at = [15, 2.5], size = [30, 1] }] }",
    );
    let post = spawn(&mut world, "post", 1, 20.0, 1.5);
    let file = block(&mut world, "man", 0, [12, 1], [2.0, 1.5], 1.0);
    world.chase(&file, post, Default::default()).unwrap();
    assert_eq!(count_in(&mut world, 70, EventKind::TaskFail), 0);
}

#[test]
fn a_few_who_wait_for_a_slow_link_all_get_across() {
    let mut world = duel(
        "[ground]
        size = [30, 30]
        shapes = [{ at = [15, 15], size = [30, 4], kind = 'water' }]
        links = [{ from = [15, 0, 12], to = [15, 0, 18], seconds = 30, capacity = 1 }]",
    );
    let few = block(&mut world, "dummy", 0, [3, 1], [14.0, 8.0], 1.0);
    send(&mut world, &few, 15.0, 25.0);
    assert_eq!(count_in(&mut world, 110, EventKind::TaskSuccess), 3);
}

#[test]
fn one_of_a_patrol_whose_place_lies_behind_a_wall_goes_on_with_the_rest() {
    let mut world = duel("ground = { size = [60, 30], shapes = [{ at = [48.5, 15], size = [1, 8] }] }");
    let squad = block(&mut world, "dummy", 0, [5, 5], [10.0, 12.0], 1.5);
    let points = vec![[49.5, 0.0, 15.0], [10.0, 0.0, 15.0]];
    order(&mut world, Command::Patrol { agents: (&squad).into(), points, options: Default::default() });
    run(&mut world, 60 * 30);
    // Any 40 seconds are more than a round.
    let mut have_been_home = vec![false; squad.len()];
    for _ in 0..40 {
        run(&mut world, 30);
        for (has_been, &agent) in have_been_home.iter_mut().zip(&squad) {
            *has_been |= position(&world, agent).x < 20.0;
        }
    }
    assert_eq!(have_been_home, vec![true; squad.len()]);
    assert!(squad.iter().all(|&agent| world.agent(agent).unwrap().task.is_some()));
}
