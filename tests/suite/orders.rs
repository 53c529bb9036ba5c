//! Queues, and the orders beyond chase and move.

use crate::crowd::position;
use crate::support::*;
use glam::Vec2;
use throng::task::{FailReason, TaskId};
use throng::{Command, EntityId, EventKind, TaskOptions, World, limits};

fn queued() -> TaskOptions {
    let mut options = TaskOptions::default();
    options.queued = true;
    options
}

/// Steps until an agent fails a task, and says why.
#[track_caller]
fn failure(world: &mut World, most: usize) -> u32 {
    until(world, most, |world| !named(world, EventKind::TaskFail).is_empty());
    world.events().find(|event| event.kind == EventKind::TaskFail).unwrap().details[0]
}

#[test]
fn each_agent_goes_through_its_queue_without_waiting_for_the_slowest() {
    let mut world = duel("units.snail.speed = 0.3");
    let agents = [spawn(&mut world, "dummy", 0, 0.0, 0.0), spawn(&mut world, "snail", 0, 0.0, -3.0)];
    let corners = [[12.0, 0.0, 0.0], [12.0, 0.0, 12.0], [0.0, 0.0, 12.0]];
    let tasks = corners.map(|corner| world.move_to(&agents, &[corner], queued()).unwrap());
    assert_eq!(Vec::from_iter(world.queue(agents[0]).unwrap()), tasks[1..]);
    for corner in corners {
        until(&mut world, 140, |world| position(world, agents[0]).distance(Vec2::new(corner[0], corner[2])) < 0.5);
    }
    assert_eq!(world.agent(agents[1]).unwrap().task, Some(tasks[0]));
    assert_eq!(count_in(&mut world, 130, EventKind::TaskFail), 0);
    assert_eq!(world.tasks().len(), 0);
    assert!(position(&world, agents[1]).distance(Vec2::new(0.0, 12.0)) < 1.5);
}

#[test]
fn a_queue_passes_over_what_is_cancelled_or_dead_and_a_plain_order_empties_it() {
    let mut world = duel("units.u = { sight = 0, attack.damage = 200 }");
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    let foes = spawn_each(&mut world, "dummy", 1, &[[9.0, 0.0], [-5.0, 0.0]]);
    let first = world.move_to(agent, &[[0.0, 0.0, 90.0]], queued()).unwrap();
    let [_, second] = [foes[0], foes[1]].map(|foe| world.chase(agent, foe, queued()).unwrap());
    let last = world.move_to(agent, &[[0.0, 0.0, -90.0]], queued()).unwrap();
    world.move_to(agent, &[[0.0; 3]], queued()).unwrap();
    order(&mut world, Command::Remove(foes[0].into()));
    world.step();
    order(&mut world, Command::CancelTask(first));
    assert_eq!(world.agent(agent).unwrap().task, Some(second));
    until(&mut world, 120, |world| world.agent(agent).unwrap().task == Some(last));
    assert_eq!(world.living(), [1, 0]);

    order(&mut world, Command::Halt { agents: agent.into(), options: Default::default() });
    run(&mut world, 30);
    assert_eq!((world.tasks().len(), world.agent(agent).unwrap().velocity), (0, [0.0; 3]));
}

#[test]
fn orders_that_make_no_sense_are_refused_and_change_nothing() {
    let mut world = duel("units.u.attack.name = 'slash'");
    let agents = spawn_each(&mut world, "u", 0, &[[0.0, 0.0], [2.0, 0.0]]);
    for _ in 0..=limits::QUEUED_ORDERS {
        world.move_to(agents[1], &[[9.0; 3]], queued()).unwrap();
    }
    let before = world.checksum();
    fails(world.move_to(&agents, &[[1.0; 3]], queued()), "has 32 orders waiting");
    let (all, options) = (|| agents[..].into(), TaskOptions::default);
    fails(
        world.execute(Command::Patrol { agents: all(), points: vec![[0.0; 3]], options: options() }),
        "from 2 to 4096 points, not 1",
    );
    fails(
        world.execute(Command::Guard { agents: all(), ward: agents[0], distance: -1.0, options: options() }),
        "the distance",
    );
    let attack =
        Command::Attack { agents: all(), target: agents[0], attack: "slsh".into(), once: true, options: options() };
    fails(world.execute(attack), "did you mean \"slash\"?");
    assert_eq!(world.checksum(), before);
}

#[test]
fn one_who_holds_is_not_pushed_away_and_strikes_only_what_is_in_range() {
    let mut world = duel("units.u.attack.damage = 1");
    let holder = spawn(&mut world, "u", 0, 0.0, 0.0);
    order(&mut world, Command::Hold { agents: holder.into(), options: Default::default() });
    let lure = spawn(&mut world, "dummy", 1, 0.0, 9.0);
    let herd = block(&mut world, "dummy", 0, [10, 9], [-14.0, -4.0], 1.0);
    send(&mut world, &herd, 30.0, 0.0);
    for _ in 0..400 {
        world.step();
        assert!(position(&world, holder).length() < 0.02);
    }
    assert_eq!(health(&world, lure), 100.0);
    send(&mut world, &[lure], 0.0, 1.0);
    assert!(count_in(&mut world, 6, EventKind::Damage) > 0);
}

#[test]
fn a_patrol_goes_round_and_round_as_a_group_and_fights_on_the_way() {
    let mut world = duel("units.u = { sight = 4, attack.damage = 50 }");
    let agents = block(&mut world, "u", 0, [5, 5], [-2.0, -2.0], 1.0);
    spawn(&mut world, "dummy", 1, 15.0, 3.0);
    let points = vec![[20.0, 0.0, 0.0], [20.0, 0.0, 20.0], [0.0, 0.0, 0.0]];
    order(&mut world, Command::Patrol { agents: agents[..].into(), points: points.clone(), options: fighting() });
    for point in points.iter().cycle().take(9) {
        let mut late = agents.clone();
        until(&mut world, 600, |world| {
            late.retain(|&agent| position(world, agent).distance(Vec2::new(point[0], point[2])) > 5.0);
            late.len() < 5
        });
    }
    assert_eq!((world.living(), world.tasks().len()), (vec![25, 0], 1));
}

#[test]
fn guards_keep_near_their_ward_fight_for_it_and_fail_when_it_dies() {
    for (options, foes_left) in [(fighting(), 0), (TaskOptions::default(), 1)] {
        let mut world = duel("units.u = { speed = 4, attack.damage = 50 }");
        let (ward, guards) =
            (spawn(&mut world, "dummy", 0, 0.0, 0.0), block(&mut world, "u", 0, [3, 2], [-9.0, 0.0], 1.0));
        spawn(&mut world, "dummy", 1, 30.0, 5.0);
        order(&mut world, Command::Guard { agents: guards[..].into(), ward, distance: 2.0, options });
        send(&mut world, &[ward], 60.0, 0.0);
        run(&mut world, 800);
        assert_eq!(world.living()[1], foes_left);
        assert!(guards.iter().all(|&guard| position(&world, guard).distance(Vec2::new(60.0, 0.0)) < 4.5));
        order(&mut world, Command::Remove(ward.into()));
        assert_eq!(failure(&mut world, 1), FailReason::InvalidTarget as u32);
    }
}

const WIZARD: &str = "units.u = { sight = 0, attack = { name = 'staff', never = 'spirit' }, attacks = [{ name = 'fireball', range = 10, area = 2, damage = 30, projectile_speed = 20 }] }
    units.ghost.tags = 'spirit'";

#[test]
fn an_order_names_an_attack_and_a_target() {
    let mut world = duel(WIZARD);
    let (wizard, foe) = (spawn(&mut world, "u", 0, 0.0, 0.0), spawn(&mut world, "dummy", 1, 6.0, 0.0));
    let attack = |agent: EntityId, target: EntityId, once: bool| Command::Attack {
        agents: agent.into(),
        target,
        attack: "staff".into(),
        once,
        options: Default::default(),
    };
    order(&mut world, attack(wizard, foe, true));
    assert_eq!(names_in(&mut world, 9, EventKind::Attack), ["staff"]);
    assert_eq!((health(&world, foe), world.tasks().len()), (90.0, 0));
    order(&mut world, attack(wizard, foe, false));
    assert_eq!(names_in(&mut world, 20, EventKind::Attack), ["staff"; 9]);
    let ghost = spawn(&mut world, "ghost", 1, 0.0, 5.0);
    order(&mut world, attack(wizard, ghost, false));
    assert_eq!(failure(&mut world, 1), FailReason::CannotTarget as u32);
}

#[test]
fn an_order_names_an_attack_and_a_point() {
    for (once, left) in [(true, 1), (false, 0)] {
        let mut world = duel(WIZARD);
        let (wizard, foe) = (spawn(&mut world, "u", 0, 0.0, 0.0), spawn(&mut world, "dummy", 1, 21.0, 0.0));
        let (points, options) = (vec![[20.0, 0.0, 0.0]], Default::default());
        order(&mut world, Command::Bombard { agents: wizard.into(), points, attack: "fireball".into(), once, options });
        run(&mut world, 300);
        assert_eq!((world.living()[1], world.tasks().len()), (left, 1 - left));
        assert!(!once || health(&world, foe) == 70.0);
        assert_near(position(&world, wizard).x, 9.6, 0.5);
    }
}

#[test]
fn an_order_has_a_pace_and_a_tree_can_give_it_up_with_all_that_is_queued() {
    let mut world = duel(
        "units.u.tree = 't'
         trees.t.states = [{ name = 'obey', tasks = [{ task = 'wait' }], transitions = [{ event = 'panic', to = 'rout' }] },
           { name = 'rout', tasks = [{ task = 'give_up' }, { task = 'move', to = 'home' }] }]",
    );
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    let mut options = TaskOptions::default();
    options.settings.pace = 0.5;
    world.move_to(agent, &[[90.0, 0.0, 0.0]], options).unwrap();
    world.move_to(agent, &[[0.0, 0.0, 90.0]], queued()).unwrap();
    run(&mut world, 120);
    assert_near(world.agent(agent).unwrap().velocity[0], 1.5, 0.01);
    order(&mut world, Command::SendEvent { agents: agent.into(), name: "panic".into() });
    assert_eq!(failure(&mut world, 1), FailReason::GaveUp as u32);
    run(&mut world, 120);
    assert!(position(&world, agent).length() < 0.5 && world.tasks().len() == 0);
}

#[test]
fn every_kind_of_order_goes_on_alike_after_a_save_and_after_a_rebuild_from_its_record() {
    let mut world = duel(WIZARD);
    let all = block(&mut world, "u", 0, [10, 5], [0.0, 0.0], 1.5);
    let group = |at: usize| all[10 * at..][..10].into();
    let (points, options) = (vec![[30.0, 0.0, 9.0], [-9.0, 0.0, 20.0]], TaskOptions::default);
    let shape = throng::task::Formation::Wedge;
    for command in [
        Command::Hold { agents: group(0), options: options() },
        Command::Patrol { agents: group(1), points: points.clone(), options: options() },
        Command::Guard { agents: group(2), ward: all[10], distance: 1.0, options: options() },
        Command::Bombard {
            agents: group(3),
            points: vec![points[0]],
            attack: "fireball".into(),
            once: true,
            options: options(),
        },
        Command::FormUp {
            agents: group(4),
            point: points[0],
            yaw: 1.0,
            shape,
            width: 0.0,
            spacing: 0.0,
            slots: vec![],
            stay: false,
            options: options(),
        },
        Command::MoveTo { agents: all[..].into(), points: vec![points[1]], options: queued() },
    ] {
        order(&mut world, command);
    }
    run(&mut world, 50);
    let mut twin = duel(WIZARD);
    twin.load(&world.save().unwrap()).unwrap();
    let mut rebuilt = duel(WIZARD);
    rebuilt.load(&world.save().unwrap()).unwrap();
    for task in Vec::<TaskId>::from_iter(world.tasks()) {
        order(&mut rebuilt, Command::TerminateTask { task, report_end: false });
        order(&mut rebuilt, Command::RebuildTask(world.capture_task(task).unwrap()));
        order(&mut rebuilt, Command::ActivateTask(task));
    }
    for world in [&mut world, &mut twin, &mut rebuilt] {
        run(world, 600);
    }
    assert_eq!([twin.checksum(), rebuilt.checksum()], [world.checksum(); 2]);
}
