//! Ladders, jumps, doors and teleports.

use crate::crowd::*;
use crate::floors::{height, put};
use crate::support::*;
use throng::{Command, Content, EventKind, World};

fn rampart(links: &str) -> String {
    format!(
        "include = 'builtin:figure.toml'
        teams = {{ a.hostile = [], b.hostile = [] }}
        units = {{ man.machine = 'figure', ox = {{}} }}
        ground = {{ size = [60, 40], floors = [{{ at = [30, 30], size = [60, 20], height = 6, solid = true }}], links = [{links}] }}"
    )
}

const LADDER: &str = "name = 'ladder', from = [30, 0, 19.5], to = [30, 6, 20.5], seconds = 2";
const BELOW: [f32; 3] = [30.0, 0.0, 10.0];
const ABOVE: [f32; 3] = [30.0, 6.0, 30.0];

fn gets(world: &mut World, (unit, team): (&str, usize), from: [f32; 3], to: [f32; 3]) -> bool {
    let agent = put(world, unit, team, from);
    world.move_to(agent, &[to], Default::default()).unwrap();
    until(world, 30 * 30, |world| world.tasks().len() == 0);
    let is_there = position(world, agent).distance([to[0], to[2]].into()) < 1.0;
    order(world, Command::Remove(agent.into()));
    is_there
}

#[test]
fn a_link_serves_only_its_units_its_teams_and_its_direction_while_it_is_open() {
    let world = &mut world_of(&rampart(&format!("{{ {LADDER}, one_way = true, units = 'man', teams = 'b' }}")));
    assert!(gets(world, ("man", 1), BELOW, ABOVE));
    assert!(
        !gets(world, ("man", 1), ABOVE, BELOW)
            && !gets(world, ("ox", 1), BELOW, ABOVE)
            && !gets(world, ("man", 0), BELOW, ABOVE)
    );
    let open = world.save().unwrap();
    order(world, Command::SetLinks { name: "ladder".into(), open: false });
    assert!(!world.is_link_open("ladder").unwrap() && !gets(world, ("man", 1), BELOW, ABOVE));
    world.load(&open).unwrap();
    assert!(gets(world, ("man", 1), BELOW, ABOVE));
    fails(world.execute(Command::SetLinks { name: "lader".into(), open: true }), "did you mean \"ladder\"");
}

#[test]
fn a_climb_takes_its_seconds_and_plays_its_state() {
    let mut world = world_of(&rampart(&format!("{{ {LADDER}, state = 'wave' }}")));
    let man = put(&mut world, "man", 0, BELOW);
    world.move_to(man, &[ABOVE], Default::default()).unwrap();
    until(&mut world, 300, |world| named(world, EventKind::LinkStart) == [man]);
    run(&mut world, 30);
    let state = |world: &World| world.layer_status(man, 0).unwrap().state;
    let wave = world.content().machine("figure").unwrap().find_state(0, "wave").unwrap();
    assert!((2.5..4.5).contains(&height(&world, man)) && state(&world) == wave);
    assert_eq!(until(&mut world, 60, |world| named(world, EventKind::LinkEnd) == [man]), 30);
    run(&mut world, 15);
    assert!(height(&world, man) == 6.0 && state(&world) != wave);
}

#[test]
fn a_crowd_takes_turns_at_ladders_and_spreads_over_them() {
    for size in [[4, 3], [12, 10]] {
        let ladder = |x: i32| format!("{{ from = [{x}, 0, 19.5], to = [{x}, 6, 20.5], seconds = 2, capacity = 1 }}");
        let mut world = world_of(&rampart(&[26, 30, 34].map(ladder).join(", ")));
        let crowd = block(&mut world, "ox", 0, size, [27.0, 3.0], 1.0);
        world.move_to(&crowd, &[[30.0, 6.0, 33.0]], Default::default()).unwrap();
        let (mut on, mut climbed) = ([0; 3], [0; 3]);
        // One ladder alone would take two seconds for each.
        until(&mut world, 30 * (12 + crowd.len()), |world| {
            for event in world.events() {
                match event.kind {
                    EventKind::LinkStart => on[event.id as usize] += event.agents.len(),
                    EventKind::LinkEnd => climbed[event.id as usize] += event.agents.len(),
                    _ => {}
                }
            }
            assert!((0..3).all(|link| on[link] - climbed[link] <= 1));
            climbed.iter().sum::<usize>() == crowd.len()
        });
    }
}

#[test]
fn a_teleport_is_taken_when_it_is_cheaper_than_walking() {
    for (cost, is_taken) in [(5, true), (500, false)] {
        let mut world = world_of(&format!(
            "units.man = {{}}
            ground = {{ size = [200, 200], links = [{{ from = [5, 0, 20], to = [190, 0, 170], seconds = 0, cost = {cost}, motion = 'teleport' }}] }}"
        ));
        let man = spawn(&mut world, "man", 0, 20.0, 20.0);
        send(&mut world, &[man], 180.0, 180.0);
        assert_eq!(count_in(&mut world, 15, EventKind::TaskSuccess) == 1, is_taken);
    }
}

#[test]
fn the_host_carries_an_agent_across_and_says_when_it_is_there() {
    let mut world = world_of(&rampart(&format!("{{ {LADDER}, motion = 'host' }}")));
    let man = put(&mut world, "man", 0, BELOW);
    world.move_to(man, &[ABOVE], Default::default()).unwrap();
    until(&mut world, 300, |world| named(world, EventKind::LinkStart) == [man]);
    order(&mut world, Command::SetPositions { agents: man.into(), positions: vec![[28.0, 9.0, 19.0]], yaws: vec![] });
    assert_eq!(count_in(&mut world, 5, EventKind::LinkEnd), 0);
    assert_eq!(world.agent(man).unwrap().position, [28.0, 9.0, 19.0]);
    order(&mut world, Command::FinishLinks(man.into()));
    assert_eq!(count_in(&mut world, 5, EventKind::TaskSuccess), 1);
}

#[test]
fn one_who_is_killed_on_a_ladder_falls_and_frees_it() {
    let mut world = world_of(&rampart(&format!("{{ {LADDER}, capacity = 1 }}")));
    let men = block(&mut world, "man", 0, [1, 2], [30.0, 12.0], 1.5);
    world.move_to(&men, &[ABOVE], Default::default()).unwrap();
    until(&mut world, 300, |world| height(world, men[1]) > 3.0);
    order(&mut world, Command::Damage { agents: men[1].into(), amounts: vec![1e3], source: Default::default() });
    assert!(
        until(&mut world, 30, |world| named(world, EventKind::LinkStart) == [men[0]]) < 30
            && height(&world, men[1]) == 0.0
    );
}

#[test]
fn a_link_that_ends_in_the_air_or_names_nobody_is_reported() {
    let load = |link: &str| Content::from_text("a.toml", &rampart(link));
    fails(
        load("{ from = [30, 0, 19], to = [30, 3, 21] }"),
        "a.toml:4: link 0 ends in the air at [30.0, 3.0, 21.0]; the nearest floor there is at height 6.00",
    );
    fails(load(&format!("{{ {LADDER}, units = 'mann' }}")), "did you mean \"man\"");
    fails(load(&format!("{{ {LADDER}, state = 'wav' }}")), "did you mean \"wave\"");
}
