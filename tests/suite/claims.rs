//! Places that units offer, and that trees and orders claim.

use crate::crowd::{overlaps, position};
use crate::support::*;
use std::collections::BTreeSet;
use throng::PlaceStatus::{Queuing, There};
use throng::task::FailReason;
use throng::{Command, EntityId, EventKind, Value, World};

const CONTENT: &str = r#"
units.stump = { speed = 0, mass = 100, sight = 0, tree = "owner", places.seat = { when = "var.open" } }
units.bench = { speed = 0, mass = 100, sight = 0, places.seat = { at = [[-1, 0, 1], [1, 0, 1]] } }
units.throne = { speed = 0, sight = 0, places.seat = { only = "royal" } }
units.king.tags = "royal"
units.well = { footprint.radius = 1, sight = 0, places.bucket = { count = 2, queue = { length = 12 } } }
units.sitter = { sight = 0, tree = "sitter" }
units.drinker = { sight = 0, tree = "drinker" }
trees.owner = { variables.open = true, states = [{ name = "stand", tasks = [{ task = "wait" }] }] }
trees.sitter.states = [
  { name = "find", tasks = [{ task = "claim", place = "seat" }], transitions = [{ on = "success", to = "sit" }] },
  { name = "sit", tasks = [{ task = "wait" }] },
]
trees.drinker.states = [
  { name = "find", tasks = [{ task = "claim", place = "bucket" }], transitions = [{ on = "success", to = "drink" }] },
  { name = "drink", tasks = [{ task = "wait", seconds = 4 }], transitions = [{ on = "success", to = "go" }] },
  { name = "go", complete = "all", tasks = [{ task = "move", to = [-20, 0, -20], within = 5 }, { task = "wait" }] },
]
"#;

fn owner_of(world: &World, agent: EntityId) -> EntityId {
    world.place(agent).unwrap().map_or(EntityId::NONE, |place| place.owner)
}

fn count_with(world: &World, agents: &[EntityId], status: throng::PlaceStatus) -> usize {
    agents.iter().filter(|&&agent| place_status(world, agent) == Some(status)).count()
}

#[test]
fn no_place_is_given_twice_however_many_ask_at_once() {
    let mut world = duel(CONTENT);
    let stumps = block(&mut world, "stump", 0, [20, 15], [0.0, 0.0], 3.0);
    let sitters = block(&mut world, "sitter", 0, [40, 10], [5.0, -15.0], 1.2);
    for _ in 0..30 * 45 {
        world.step();
        let owners = sitters.iter().map(|&sitter| owner_of(&world, sitter)).filter(|owner| owner.is_some());
        let owners = Vec::from_iter(owners);
        assert_eq!(BTreeSet::from_iter(&owners).len(), owners.len());
    }
    assert_eq!(count_with(&world, &sitters, There), stumps.len());
    for stump in stumps {
        let holder = world.holders(stump, "seat").unwrap()[0];
        assert!(position(&world, holder).distance(position(&world, stump)) < 2.0);
    }
}

#[test]
fn the_nearest_is_taken_that_is_open_meant_for_it_and_within_reach() {
    let river = "ground = { size = [80, 80], shapes = [{ at = [40, 44], size = [80, 4], kind = 'water' }] }";
    let mut world = duel(&format!("{CONTENT}{river}"));
    let closed = spawn(&mut world, "stump", 0, 42.0, 38.0);
    order(&mut world, Command::SetVariable { agents: closed.into(), name: "open".into(), value: Value::Bool(false) });
    spawn(&mut world, "throne", 0, 38.0, 38.0);
    spawn(&mut world, "stump", 1, 40.0, 35.0);
    spawn(&mut world, "stump", 0, 40.0, 50.0);
    let [near, _] = spawn_each(&mut world, "stump", 0, &[[40.0, 20.0], [40.0, 10.0]])[..] else { panic!() };
    let sitter = spawn(&mut world, "sitter", 0, 40.0, 40.0);
    until(&mut world, 400, |world| place_status(world, sitter) == Some(There));
    assert_eq!(owner_of(&world, sitter), near);
}

#[test]
fn offsets_are_stood_on_and_a_place_is_free_again_when_its_holder_dies_or_is_sent_away() {
    let mut world = duel(CONTENT);
    let bench = spawn(&mut world, "bench", 0, 0.0, 0.0);
    let men = block(&mut world, "dummy", 0, [2, 1], [-1.0, 8.0], 2.0);
    claim(&mut world, &men, "seat", bench);
    assert_eq!(count_in(&mut world, 6, EventKind::TaskSuccess), 2);
    assert!(position(&world, men[0]).distance([-1.0, 1.0].into()) < 0.4);
    assert!(position(&world, men[1]).distance([1.0, 1.0].into()) < 0.4);

    let sitters = block(&mut world, "sitter", 0, [2, 1], [5.0, 5.0], 2.0);
    run(&mut world, 60);
    assert_eq!(world.holders(bench, "seat").unwrap(), men);
    kill(&mut world, men[0]);
    send(&mut world, &men[1..], 0.0, -20.0);
    until(&mut world, 300, |world| count_with(world, &sitters, There) == 2);
}

#[test]
fn an_order_fails_with_a_reason_when_no_place_is_free_and_an_unknown_name_is_refused() {
    let mut world = duel(CONTENT);
    spawn(&mut world, "bench", 0, 0.0, 0.0);
    let men = block(&mut world, "dummy", 0, [3, 1], [-1.0, 8.0], 2.0);
    claim(&mut world, &men, "seat", EntityId::NONE);
    until(&mut world, 30, |world| !named(world, EventKind::TaskFail).is_empty());
    let failure = world.events().find(|event| event.kind == EventKind::TaskFail).unwrap();
    assert_eq!(failure.details, [FailReason::NoPlace as u32]);
    let (agents, options) = (men[..].into(), Default::default());
    fails(world.execute(Command::Claim { agents, place: "seet".into(), owner: EntityId::NONE, options }), "\"seat\"");
}

#[test]
fn one_whose_place_goes_while_it_is_on_its_way_takes_another() {
    let mut world = duel(CONTENT);
    let stumps = spawn_each(&mut world, "stump", 0, &[[0.0, 15.0], [0.0, -20.0], [25.0, 0.0]]);
    let sitter = spawn(&mut world, "sitter", 0, 0.0, 0.0);
    until(&mut world, 30, |world| owner_of(world, sitter) == stumps[0]);
    order(&mut world, Command::Remove(stumps[0].into()));
    until(&mut world, 30, |world| owner_of(world, sitter) == stumps[1]);
    order(
        &mut world,
        Command::SetVariable { agents: stumps[1].into(), name: "open".into(), value: Value::Bool(false) },
    );
    until(&mut world, 400, |world| place_status(world, sitter) == Some(There));
    assert_eq!(owner_of(&world, sitter), stumps[2]);
}

#[test]
fn a_queue_is_stood_in_and_served_from_its_head() {
    let mut world = duel(&format!("{CONTENT}ground = {{ size = [80, 80], origin = [-40, -40] }}"));
    spawn(&mut world, "well", 0, 0.0, 0.0);
    let drinkers = block(&mut world, "drinker", 0, [1, 10], [4.0, 2.0], 1.2);
    until(&mut world, 150, |world| count_with(world, &drinkers, Queuing) == 8);
    let mut waiting =
        Vec::from_iter(drinkers.iter().copied().filter(|&own| place_status(&world, own) == Some(Queuing)));
    waiting.sort_by_key(|&own| world.place(own).unwrap().unwrap().number);
    let points = Vec::from_iter(waiting.iter().map(|&own| position(&world, own)));
    assert!(points.iter().all(|point| point.x.abs() < 1.0) && points.is_sorted_by_key(|point| point.y), "{points:?}");
    assert!(overlaps(&points, 0.4).iter().all(|&depth| depth < 0.1));

    let mut served = Vec::new();
    until(&mut world, 30 * 60, |world| {
        assert!(count_with(world, &drinkers, There) <= 2);
        let has_left_queue = |own: &&EntityId| {
            !served.contains(*own) && world.holders(owner_of(world, **own), "bucket").unwrap().contains(own)
        };
        served.extend(Vec::from_iter(waiting.iter().filter(has_left_queue).copied()));
        served.len() == waiting.len()
    });
    assert_eq!(served, waiting);
}

#[test]
fn expressions_find_the_nearest_few_who_pass_a_filter() {
    let mut world = duel(
        r#"
        units.rock = { tags = "rock", speed = 0, sight = 0 }
        units.eye = { sight = 0, tree = "eye" }
        [trees.eye]
        variables = { first = "none", second = "none", rocks = 0 }
        states = [{ name = "look", tasks = [
          { task = "set", variable = "first", value = "nearest(30, it.is.rock)" },
          { task = "set", variable = "second", value = "nearest(30, it.is.rock, 2)" },
          { task = "set", variable = "rocks", value = "count(10, it.is.rock and it.distance > 4)" },
        ] }]
        "#,
    );
    spawn(&mut world, "dummy", 0, 1.0, 0.0);
    let rocks = spawn_each(&mut world, "rock", 1, &[[0.0, 8.0], [3.0, 0.0], [-6.0, 0.0], [20.0, 0.0]]);
    let eye = spawn(&mut world, "eye", 0, 0.0, 0.0);
    run(&mut world, 3);
    assert_eq!(world.variable(eye, "first").unwrap(), Value::Entity(rocks[1]));
    assert_eq!(world.variable(eye, "second").unwrap(), Value::Entity(rocks[2]));
    assert_eq!(world.variable(eye, "rocks").unwrap(), Value::Int(2));
}

#[test]
fn a_place_that_nobody_offers_is_an_error_with_its_line() {
    let text = "units.inn.places.bed = {}\n\ntrees.guest.states = [{ name = 'go', tasks = [{ task = 'claim', place = 'bad' }] }]";
    refused_at(text, 3, "no unit offers it");
    refused_at(text, 3, "\"bed\"");
}
