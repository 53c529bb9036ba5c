//! Trees that use other trees, select by score, lead groups, spawn, and change their agent's type.

use crate::crowd::position;
use crate::support::*;
use throng::{Command, EventKind, Value};

#[test]
fn one_tree_is_used_twice_with_different_parameters() {
    let mut world = duel(
        r#"
        units.man = { sight = 0, tree = "day" }
        trees.day.states = [
          { name = "shop", tree = "errand", with = { to = [6, 0, 0] }, transitions = [{ on = "done", to = "post" }] },
          { name = "post", tree = "errand", with = { to = "home + vec(0, 0, 9)", cost = 10 }, transitions = [{ on = "done", to = "rest" }] },
          { name = "rest", tasks = [{ task = "wait" }] },
        ]
        [trees.errand]
        parameters = { to = [0, 0, 0], cost = 1 }
        variables.spent = 0
        states = [
          { name = "walk", tasks = [{ task = "move", to = "$to" }], transitions = [{ on = "success", to = "pay" }] },
          { name = "pay", tasks = [{ task = "set", variable = "spent", value = { freeze = "spent + 2 * $cost" } }] },
        ]
        "#,
    );
    let man = spawn(&mut world, "man", 0, 0.0, 0.0);
    for (spent, point) in [(2, [6.0, 0.0]), (22, [0.0, 9.0])] {
        until(&mut world, 200, |world| world.variable(man, "spent").unwrap() == Value::Int(spent));
        assert!(position(&world, man).distance(point.into()) < 0.6);
    }
}

#[test]
fn a_tree_that_uses_itself_and_an_unknown_parameter_are_errors_with_their_lines() {
    let first = "trees.a.states = [{ name = 'x', tree = 'b' }]\n";
    refused_at(&format!("{first}trees.b.states = [{{ name = 'y', tree = 'a' }}]"), 2, "a tree cannot use itself");
    let used = "trees.b = { parameters.pace = 1, states = [{ name = 'y' }] }\n";
    refused_at(&format!("{used}trees.a.states = [{{ name = 'x', tree = 'b', with.pase = 2 }}]"), 2, "\"pace\"");
}

#[test]
fn the_state_with_the_highest_score_is_taken_of_those_that_can_be_entered() {
    let state = |name: &str, keys: &str| {
        format!(
            "{{ name = '{name}', {keys}, tasks = [{{ task = 'send', event = '{name}' }}, {{ task = 'wait', seconds = 1 }}] }}"
        )
    };
    let states =
        [state("work", "weight = 2.5"), state("fly", "weight = 99, when = 'false'"), state("eat", "weight = 'time'")];
    let tree = format!("trees.t = {{ select = 'highest', states = [{}] }}", states.join(", "));
    let mut world = duel(&format!("units.man = {{ sight = 0, tree = 't' }}\n{tree}"));
    spawn(&mut world, "man", 0, 0.0, 0.0);
    assert_eq!(names_in(&mut world, 5, EventKind::Tree)[..4], ["work", "work", "eat", "eat"]);
}

#[test]
fn a_leader_spawns_a_group_at_a_rally_point_shares_a_variable_with_it_and_orders_it() {
    let mut world = duel(
        r#"
        units.chief = { sight = 0, tree = "chief" }
        units.man = { sight = 0, tree = "man" }
        [trees.chief]
        variables.ready = false
        states = [
          { name = "call", tasks = [{ task = "spawn", prefab = "man", count = 9, at = "position + vec(0, 0, 3)", rally = "position + vec(0, 0, 12)", group = "chief" }], transitions = [{ on = "success", to = "wait" }] },
          { name = "wait", tasks = [{ task = "wait" }], transitions = [{ when = "ready", to = "march" }] },
          { name = "march", tasks = [{ task = "order", group = "chief", move_to = "home + vec(0, 0, 40)", formation = "line" }], transitions = [{ on = "success", to = "rest" }] },
          { name = "rest", tasks = [{ task = "send", event = "arrived" }, { task = "wait" }] },
        ]
        [trees.man]
        variables.chief = "none"
        states = [
          { name = "stand", tasks = [{ task = "wait" }], transitions = [{ event = "report", to = "report" }] },
          { name = "report", tasks = [{ task = "set", variable = "ready", value = true, of = "chief" }] },
        ]
        "#,
    );
    let chiefs = spawn_each(&mut world, "chief", 0, &[[0.0, 0.0], [50.0, 0.0]]);
    assert_eq!(count_in(&mut world, 8, EventKind::TaskSuccess), 18);
    let is_first = |man: &_| world.variable(*man, "chief").unwrap() == Value::Entity(chiefs[0]);
    let (first, second): (Vec<_>, Vec<_>) = all_of(&world, "man").into_iter().partition(is_first);
    order(&mut world, Command::SendEvent { agents: first[0].into(), name: "report".into() });
    assert_eq!(names_in(&mut world, 30, EventKind::Tree), ["arrived"]);
    assert!(first.iter().chain(&chiefs[..1]).all(|&man| position(&world, man).distance([0.0, 40.0].into()) < 6.0));
    assert!(second.len() == 9 && second.iter().all(|&man| position(&world, man).distance([50.0, 12.0].into()) < 4.0));
}

#[test]
fn an_agent_becomes_another_type_with_its_id_order_stats_and_share_of_health_and_can_remove_itself() {
    let mut world = duel(
        r#"
        stats.silk = {}
        units.grub = { sight = 0, speed = 1, tree = "grub", stats.silk = 1 }
        units.moth = { sight = 0, speed = 8, health = 40, tree = "moth", stats.silk = 5 }
        trees.grub.states = [
          { name = "crawl", tasks = [{ task = "wait", seconds = 2 }], transitions = [{ on = "success", to = "hatch" }] },
          { name = "hatch", tasks = [{ task = "become", unit = "moth" }] },
        ]
        trees.moth.states = [
          { name = "live", tasks = [{ task = "wait", seconds = 8 }], transitions = [{ on = "success", to = "go" }] },
          { name = "go", tasks = [{ task = "remove" }] },
        ]
        "#,
    );
    let grub = spawn(&mut world, "grub", 0, 0.0, 0.0);
    order(&mut world, Command::SetHealth { agents: grub.into(), health: vec![50.0] });
    order(&mut world, Command::SetStat { agents: grub.into(), stat: "silk".into(), values: vec![3.0] });
    send(&mut world, &[grub], 30.0, 0.0);
    assert_eq!(names_in(&mut world, 3, EventKind::Became), ["moth"]);
    assert_eq!(all_of(&world, "moth"), [grub]);
    assert_eq!((health(&world, grub), world.stat(grub, "silk").unwrap()), (20.0, 3.0));
    assert_eq!(count_in(&mut world, 5, EventKind::TaskSuccess), 1);
    assert_eq!(count_in(&mut world, 3, EventKind::Death), 0);
    assert!(!world.contains(grub));
}
