//! State trees and their tasks.

use crate::crowd::position;
use crate::support::*;
use glam::Vec2;
use throng::mask::Status;
use throng::tree::TransitionCause;
use throng::{Command, EntityId, EventKind, Value, World};

fn thinker(tree: &str) -> (World, EntityId) {
    let mut world = world_of(&format!(
        "include = 'builtin:figure.toml'\nteams = {{ a = {{}}, b = {{}} }}\nvariables.alarm = false\nunits.post.sight = 0\nunits.u = {{ tree = 't', machine = 'figure', attack = {{}} }}\n[trees.t]\n{tree}"
    ));
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    (world, agent)
}

fn path(world: &World, agent: EntityId) -> String {
    Vec::from_iter(world.tree_status(agent).unwrap().states[1..].iter().map(|state| state.name)).join("/")
}

fn send(world: &mut World, agent: EntityId, name: &str) {
    order(world, Command::SendEvent { agents: agent.into(), name: name.into() });
    world.step();
}

/// A tree that does `tasks`, and then waits in "won" or "lost".
fn doing(tasks: &str) -> (World, EntityId) {
    thinker(&format!(
        "variables.friend = 'none'\nstates = [{{ name = 'do', tasks = [{tasks}], transitions = [{{ on = 'success', to = 'won' }}, {{ on = 'failure', to = 'lost' }}] }}, {{ name = 'won', tasks = [{{ task = 'wait' }}] }}, {{ name = 'lost', tasks = [{{ task = 'wait' }}] }}]"
    ))
}

#[test]
fn selection_skips_states_whose_conditions_fail_and_transitions_go_from_leaf_to_root() {
    let (mut world, agent) = thinker(
        "transitions = [{ event = 'go', to = 'flee' }]
states = [
  { name = 'flee', when = 'health < 0.25 * max_health or world.alarm', tasks = [{ task = 'wait' }] },
  { name = 'work' },
  { name = 'dig', parent = 'work', tasks = [{ task = 'wait' }], transitions = [{ event = 'go', to = 'carry' }] },
  { name = 'carry', parent = 'work', tasks = [{ task = 'wait' }] },
]",
    );
    assert_eq!(path(&world, agent), "work/dig");
    order(&mut world, Command::SetWorldVariable { name: "alarm".into(), value: Value::Bool(true) });
    send(&mut world, agent, "go");
    assert_eq!(path(&world, agent), "work/carry");
    send(&mut world, agent, "go");
    let last = world.tree_status(agent).unwrap().last_transition.unwrap();
    assert_eq!((last.from, last.to, last.cause, last.tick), ("carry", "flee", TransitionCause::Event, 2));
}

#[test]
fn all_waits_for_every_task_and_any_for_the_first() {
    for (rule, ticks) in [("any", 30), ("all", 60)] {
        let (mut world, agent) = thinker(&format!(
            "states = [{{ name = 'a', complete = '{rule}', tasks = [{{ task = 'wait', seconds = 1 }}, {{ task = 'wait', seconds = 2 }}], transitions = [{{ on = 'success', to = 'b' }}] }}, {{ name = 'b', tasks = [{{ task = 'wait' }}] }}]"
        ));
        let took = until(&mut world, 99, |world| {
            let half_done = world.tree_status(agent).unwrap().states[1].tasks
                == [("wait", Status::Succeeded), ("wait", Status::Running)];
            assert_eq!(half_done, rule == "all" && (31..=60).contains(&world.tick()));
            path(world, agent) == "b"
        });
        assert_eq!(took, ticks);
    }
}

#[test]
fn weights_set_the_shares_of_a_seeded_choice() {
    let (mut world, _) = thinker(
        "select = 'weighted'\nstates = [{ name = 'a', weight = 3, tasks = [{ task = 'wait' }] }, { name = 'b', tasks = [{ task = 'wait' }] }, { name = 'c', weight = 0 }]",
    );
    let agents = spawn_each(&mut world, "u", 0, &[[0.0; 2]; 2000]);
    let share = |name: &str| agents.iter().filter(|&&agent| path(&world, agent) == name).count();
    assert!((1420..1580).contains(&share("a")) && share("c") == 0);
}

#[test]
fn transitions_in_one_tick_are_bounded() {
    let (world, agent) = thinker(
        "max_transitions = 3\nvariables.n = 0\nstates = [{ name = 'a', tasks = [{ task = 'set', variable = 'n', value = 'n + 1' }], transitions = [{ on = 'success', to = 'a' }] }]",
    );
    assert_eq!(world.variable(agent, "n"), Ok(Value::Int(4)));
}

#[test]
fn a_frozen_property_is_read_on_entry_and_a_live_one_every_tick() {
    for (seconds, ticks) in [("{ freeze = 'health / 50' }", 60), ("'health / 50'", 30)] {
        let (mut world, agent) = doing(&format!("{{ task = 'wait', seconds = {seconds} }}"));
        order(&mut world, Command::SetHealth { agents: agent.into(), health: vec![50.0] });
        assert_eq!(until(&mut world, 99, |world| path(world, agent) == "won"), ticks);
    }
}

#[test]
fn moving_patrolling_and_fleeing_end_where_they_should() {
    for (task, end) in [
        ("task = 'move', to = 'vec(6, 0, 8)'", [6.0, 8.0]),
        ("task = 'patrol', once = true, points = [[9, 0], [9, 9]]", [9.0, 9.0]),
        ("task = 'flee', from = 'vec(-1, 0, 0)', distance = 8", [7.0, 0.0]),
    ] {
        let (mut world, agent) = doing(&format!("{{ {task} }}"));
        until(&mut world, 240, |world| path(world, agent) == "won");
        assert!(position(&world, agent).distance(end.into()) < 1.1, "{task}");
    }
}

#[test]
fn a_wanderer_roams_within_its_radius() {
    let (mut world, agent) = doing("{ task = 'wander', radius = 6 }");
    let farthest = crate::crowd::largest((0..900).map(|_| {
        world.step();
        position(&world, agent).length()
    }));
    assert!((3.0..6.5).contains(&farthest));
}

#[test]
fn a_follower_keeps_up_and_fails_when_its_leader_dies() {
    let (mut world, agent) = thinker(
        "variables.friend = 'none'\nstates = [{ name = 'idle', tasks = [{ task = 'wait' }], transitions = [{ when = 'friend.alive', to = 'follow' }] }, { name = 'follow', tasks = [{ task = 'follow', entity = 'friend', distance = 2 }], transitions = [{ on = 'failure', to = 'mourn' }] }, { name = 'mourn', tasks = [{ task = 'wait' }] }]",
    );
    let leader = spawn(&mut world, "post", 0, 9.0, 0.0);
    order(
        &mut world,
        Command::SetVariable { agents: agent.into(), name: "friend".into(), value: Value::Entity(leader) },
    );
    world.move_to(leader, &[[9.0, 0.0, 9.0]], Default::default()).unwrap();
    run(&mut world, 200);
    assert!(position(&world, agent).distance(Vec2::splat(9.0)) < 3.0);
    order(&mut world, Command::Remove(leader.into()));
    until(&mut world, 2, |world| path(world, agent) == "mourn");
}

#[test]
fn a_sleeper_wakes_for_a_blow_or_an_enemy() {
    for enemy in [false, true] {
        let (mut world, agent) = doing("{ task = 'sleep' }");
        run(&mut world, 60);
        assert!(world.agent(agent).unwrap().asleep);
        if enemy {
            spawn(&mut world, "post", 1, 5.0, 0.0);
        } else {
            order(&mut world, Command::Damage { agents: agent.into(), amounts: vec![1.0], source: EntityId::NONE });
        }
        until(&mut world, 30, |world| path(world, agent) == "won");
    }
}

#[test]
fn playing_waits_for_the_clip_and_sending_reaches_the_host() {
    let (mut world, agent) = doing(
        "{ task = 'send', event = 'hello', value = 7, counts = false }, { task = 'play', state = 'wave', wait = true }",
    );
    assert!(
        world.events().any(|event| event.kind == EventKind::Tree && event.name == "hello" && event.values == [7.0])
    );
    assert_eq!(world.layer_status(agent, 0).unwrap().name, "wave");
    assert!(until(&mut world, 150, |world| path(world, agent) == "won") > 15);
}

#[test]
fn a_host_task_runs_until_the_host_finishes_it_with_its_token() {
    let (mut world, agent) = doing("{ task = 'host', name = 'open_door', value = 'health' }");
    let event = world.events().find(|event| event.kind == EventKind::HostTask).unwrap();
    assert_eq!((event.name, event.agents, event.values), ("open_door", &[agent][..], &[100.0][..]));
    for (token, state) in [(event.details[0] ^ 1 << 20, "do"), (event.details[0], "lost")] {
        order(&mut world, Command::FinishHostTask { agents: agent.into(), tokens: vec![token], success: false });
        run(&mut world, 5);
        assert_eq!(path(&world, agent), state);
    }
}

#[test]
fn an_order_suspends_the_trees_movement_until_it_lets_go() {
    let (mut world, agent) = doing("{ task = 'move', to = 'vec(20, 0, 0)' }");
    world.move_to(agent, &[[-10.0, 0.0, 0.0]], Default::default()).unwrap();
    until(&mut world, 150, |world| position(world, agent).x < -9.5);
    until(&mut world, 400, |world| path(world, agent) == "won");
    assert!(position(&world, agent).x > 19.0);
}

#[test]
fn changes_from_many_agents_to_one_variable_of_the_world_all_count() {
    let mut world = world_of(
        r#"variables = { gold = 0, best = 0 }
        units.miner.tree = "miner"
        [trees.miner]
        variables = { find = 0 }
        states = [{ name = "mine", tasks = [
            { task = "set", variable = "world.gold", value = "world.gold + find" },
            { task = "set", variable = "world.best", value = "max(world.best, find)" },
            { task = "wait" },
        ] }]"#,
    );
    // They lie in several chunks, which think side by side.
    let miners = world.spawn("miner", 3000, Default::default()).unwrap();
    let values = (0..3000).map(|index| Value::Int(index % 7)).collect();
    order(&mut world, Command::SetVariables { agents: (&miners).into(), name: "find".into(), values });
    run(&mut world, 3);
    let total = (0..3000).map(|index| index % 7).sum();
    assert_eq!(
        (world.world_variable("gold"), world.world_variable("best")),
        (Ok(Value::Int(total)), Ok(Value::Int(6)))
    );
}

#[test]
fn repeated_events_to_one_agent_all_count() {
    let mut world = world_of(
        r#"units = { hall.tree = "hall", miner.tree = "miner" }
        trees.miner.states = [{ name = "pay", tasks = [{ task = "send", event = "paid", radius = 50 }, { task = "wait" }] }]
        [trees.hall]
        variables = { coins = 0 }
        states = [
            { name = "wait", tasks = [{ task = "wait" }], transitions = [{ event = "paid", to = "count" }] },
            { name = "count", tasks = [{ task = "set", variable = "coins", value = "coins + 1" }], transitions = [{ on = "done", to = "wait" }] },
        ]"#,
    );
    let hall = spawn(&mut world, "hall", 0, 0.0, 5.0);
    world.spawn("miner", 40, Default::default()).unwrap();
    for _ in 0..3 {
        order(&mut world, Command::SendEvent { agents: hall.into(), name: "paid".into() });
    }
    run(&mut world, 100);
    assert_eq!(world.variable(hall, "coins"), Ok(Value::Int(43)));
}
