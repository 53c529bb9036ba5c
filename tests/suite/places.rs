//! Each member of a group is given a place that it can get to.

use crate::crowd::position;
use crate::support::*;
use crate::terraces::field;
use throng::task::Formation;
use throng::{Command, EventKind};

#[test]
fn those_whose_points_fall_on_a_wall_or_a_pond_stand_beside_the_rest() {
    for shape in ["size = [30, 8]", "size = [8, 30], yaw = 0.5", "radius = 9, kind = 'water'"] {
        let mut world = field(&format!("{{ at = [0, 25], {shape} }}"), "");
        let men = block(&mut world, "dummy", 0, [25, 16], [-15.0, -40.0], 1.2);
        let points = Vec::from_iter(men.iter().map(|&man| position(&world, man)).map(|at| [at.x, 0.0, at.y + 55.0]));
        world.move_to(&men, &points, Default::default()).unwrap();
        assert_eq!(count_in(&mut world, 90, EventKind::TaskSuccess), men.len(), "{shape}");
        assert!(men.iter().all(|&man| position(&world, man).distance([0.0, 25.0].into()) < 25.0), "{shape}");
    }
}

#[test]
fn a_group_whose_points_all_lie_out_of_reach_fails() {
    let mut world = field("{ at = [0, 0], size = [100, 4], kind = 'water' }", "");
    let men = block(&mut world, "dummy", 0, [5, 4], [0.0, -20.0], 1.2);
    let points = Vec::from_iter(men.iter().map(|&man| position(&world, man)).map(|at| [at.x, 0.0, at.y + 40.0]));
    world.move_to(&men, &points, Default::default()).unwrap();
    assert_eq!(count_in(&mut world, 2, EventKind::TaskFail), men.len());
}

#[test]
fn every_shape_of_formation_finds_room_beside_a_block() {
    for shape in [Formation::Line, Formation::Column, Formation::Square, Formation::Wedge, Formation::Ring] {
        let mut world = field("{ at = [5, 18], size = [7, 9] }", "");
        let men = block(&mut world, "dummy", 0, [10, 6], [-10.0, -20.0], 1.2);
        let (agents, point, options) = ((&men).into(), [0.0, 0.0, 20.0], Default::default());
        let (yaw, width, spacing, slots, stay) = (0.0, 0.0, 0.0, vec![], false);
        order(&mut world, Command::FormUp { agents, point, yaw, shape, width, spacing, slots, stay, options });
        assert_eq!(count_in(&mut world, 90, EventKind::TaskSuccess), men.len(), "{shape:?}");
        // One who has not quite got into its slot faces that.
        let faces_ahead = |&&man: &&_| world.agent(man).unwrap().yaw.abs() < 0.5;
        assert!(shape == Formation::Ring || 10 * men.iter().filter(faces_ahead).count() >= 9 * men.len(), "{shape:?}");
    }
}
