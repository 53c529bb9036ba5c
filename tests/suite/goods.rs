//! Amounts of stats that move between agents and teams.

use crate::support::*;
use throng::{EntityId, Value, World};

/// A world in which each `worker` does one transfer with the `heap`, and then notes whether that succeeded.
fn working(transfer: &str, heap: &str, workers: usize) -> (World, EntityId, Vec<EntityId>) {
    let mut world = world_of(&format!(
        r#"
        teams.a.stats.gold = 25
        stats.gold = {{}}
        variables.heap = "none"
        units.heap = {{ sight = 0, tree = "heap", {heap} }}
        units.worker = {{ sight = 0, tree = "worker", stats.gold = 0, on_death.hands_over = "gold" }}
        trees.heap.tasks = [{{ task = "set", variable = "world.heap", value = "self" }}]
        trees.heap.states = [{{ name = "lie", tasks = [{{ task = "wait" }}] }}]
        [trees.worker]
        variables.paid = false
        states = [
          {{ name = "work", tasks = [{{ task = "transfer", stat = "gold", {transfer} }}], transitions = [{{ on = "success", to = "glad" }}, {{ on = "failure", to = "sad" }}] }},
          {{ name = "glad", tasks = [{{ task = "set", variable = "paid", value = true }}, {{ task = "wait" }}] }},
          {{ name = "sad", tasks = [{{ task = "wait" }}] }},
        ]
        "#
    ));
    let heap = spawn(&mut world, "heap", 0, -5.0, 0.0);
    world.step();
    let workers = block(&mut world, "worker", 0, [workers, 1], [0.0, 0.0], 1.0);
    (world, heap, workers)
}

fn gold(world: &World, agents: &[EntityId]) -> f32 {
    agents.iter().map(|&agent| world.stat(agent, "gold").unwrap()).sum()
}

fn glad(world: &World, workers: &[EntityId]) -> usize {
    workers.iter().filter(|&&own| world.variable(own, "paid").unwrap() == Value::Bool(true)).count()
}

#[test]
fn a_thousand_who_take_at_once_get_no_more_than_there_is() {
    for amount in ["3", "0.1", "'random(0, 5)'"] {
        let transfer = format!("from = 'world.heap', amount = {amount}, every = 0.1");
        let (mut world, heap, workers) = working(&transfer, "stats.gold = 1000", 1000);
        for _ in 0..60 {
            world.step();
            assert_eq!(gold(&world, &workers) + gold(&world, &[heap]), 1000.0, "{amount}");
        }
        assert_eq!(gold(&world, &[heap]), 0.0, "{amount}");
    }
}

#[test]
fn only_those_pay_whom_the_team_can_afford() {
    let (mut world, _, workers) = working("from = 'team', to = 'none', amount = 10, whole = true", "", 6);
    run(&mut world, 5);
    assert_eq!(glad(&world, &workers), 2);
    assert_eq!(world.world_variable("a.gold").unwrap(), Value::Float(5.0));
}

#[test]
fn a_receiver_takes_no_more_than_it_needs_and_the_rest_stays() {
    let (mut world, heap, workers) =
        working("from = 'team', to = 'world.heap', amount = 4, up_to = 10", "stats.gold = 0", 6);
    run(&mut world, 5);
    assert_eq!((gold(&world, &[heap]), glad(&world, &workers)), (10.0, 3));
    assert_eq!(world.world_variable("a.gold").unwrap(), Value::Float(15.0));
}

#[test]
fn a_repair_costs_only_what_it_mends() {
    let transfer = "from = 'team', to = 'world.heap', into = 'health', rate = 5, amount = 1, every = 0.1";
    let (mut world, heap, _) = working(transfer, "", 4);
    order(&mut world, throng::Command::SetHealth { agents: heap.into(), health: vec![40.0] });
    run(&mut world, 60);
    assert_eq!(health(&world, heap), 100.0);
    assert_eq!(world.world_variable("a.gold").unwrap(), Value::Float(25.0 - 60.0 / 5.0));
}

#[test]
fn what_the_dead_carried_can_go_to_their_team() {
    let (mut world, _, workers) = working("from = 'world.heap'", "stats.gold = 7", 1);
    run(&mut world, 5);
    assert_eq!(gold(&world, &workers), 7.0);
    kill(&mut world, workers[0]);
    world.step();
    assert_eq!(gold(&world, &workers), 0.0);
    assert_eq!(world.world_variable("a.gold").unwrap(), Value::Float(32.0));
}

#[test]
fn a_stock_that_no_team_keeps_is_an_error_with_its_line() {
    let tree = "trees.t.states = [{ name = 'pay', tasks = [{ task = 'transfer', stat = 'gold', to = 'team' }] }]";
    refused_at(&format!("stats.gold = {{}}\n{tree}"), 2, "no team keeps this stat");
}
