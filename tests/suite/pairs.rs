//! Every flag of a tree, and every pair of tasks that one state may have.

use crate::crowd::{largest, position};
use crate::support::*;
use itertools::Itertools;
use throng::{Command, Content, EntityId, EventKind, Value, World};

fn text(states: &str) -> String {
    format!(
        "include = 'builtin:figure.toml'
        teams = {{ a = {{}}, b = {{}} }}
        variables = {{ rally = [0.0, 0.0, 30.0], count = 0 }}
        effects.mark = {{ seconds = 100 }}
        units.post = {{ sight = 0, health = 1e5 }}
        units.u = {{ tree = 't', machine = 'figure', sight = 9, attack.range = 8 }}
        trees.t = {{ variables = {{ spot = [0.0, 0.0, 30.0] }}, states = [{states}] }}"
    )
}

/// The agent stands at the origin, 6 m from an enemy who only stands.
fn scene(states: &str) -> (World, EntityId, EntityId) {
    let mut world = world_of(&text(states));
    let (enemy, agent) = (spawn(&mut world, "post", 1, 6.0, 0.0), spawn(&mut world, "u", 0, 0.0, 0.0));
    (world, agent, enemy)
}

fn state(world: &World, agent: EntityId) -> String {
    world.tree_status(agent).unwrap().states[1].name.into()
}

#[test]
fn a_transition_sees_each_flag_when_it_is_true_and_not_before() {
    for flag in ["has_target", "in_range", "attacking", "attack_started", "was_hit", "ordered"] {
        let mut world = world_of(&text(&format!(
            "{{ name = 'before', tasks = [{{ task = 'engage', counts = false }}, {{ task = 'wait' }}], transitions = [{{ when = '{flag}', to = 'seen' }}] }},
             {{ name = 'seen', tasks = [{{ task = 'wait' }}] }}"
        )));
        let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
        run(&mut world, 90);
        assert_eq!(state(&world, agent), "before", "{flag}");
        match flag {
            "was_hit" => {
                _ = order(
                    &mut world,
                    Command::Damage { agents: agent.into(), amounts: vec![1.0], source: EntityId::NONE },
                )
            }
            "ordered" => send(&mut world, &[agent], 50.0, 0.0),
            _ => _ = spawn(&mut world, "post", 1, 6.0, 0.0),
        }
        run(&mut world, 90);
        assert_eq!(state(&world, agent), "seen", "{flag}");
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Does {
    Walk,
    Strike,
    Chase,
    Sleep,
    Play,
    Send,
    Mark,
    Count,
    Ask,
    Nothing,
}

const TASKS: &[(&str, Does)] = &[
    ("task = 'wait'", Does::Nothing),
    ("task = 'move', to = 'world.rally'", Does::Walk),
    ("task = 'wander', radius = 20", Does::Walk),
    ("task = 'patrol', points = [[0, 7], [0, -7]]", Does::Walk),
    ("task = 'follow', entity = 'target', distance = 1", Does::Walk),
    ("task = 'flee', distance = 30", Does::Walk),
    ("task = 'engage'", Does::Chase),
    ("task = 'engage', hold = true", Does::Strike),
    ("task = 'sleep'", Does::Sleep),
    ("task = 'play', state = 'wave'", Does::Play),
    ("task = 'set', variable = 'world.count', value = 7", Does::Count),
    ("task = 'send', event = 'hello'", Does::Send),
    ("task = 'apply', effect = 'mark'", Does::Mark),
    ("task = 'give_up'", Does::Nothing),
    ("task = 'host', name = 'chore'", Does::Ask),
];

fn clash(one: Does, other: Does) -> bool {
    matches!((one, other), (Does::Walk, Does::Walk | Does::Sleep) | (Does::Play, Does::Play))
}

#[test]
fn of_two_tasks_in_a_state_both_do_their_work_or_the_pair_is_refused() {
    for (&(first, one), &(second, other)) in TASKS.iter().cartesian_product(TASKS) {
        let states = format!(
            "{{ name = 'look', tasks = [{{ task = 'wait' }}], transitions = [{{ when = 'has_target', to = 'both' }}] }},
             {{ name = 'both', complete = 'all', tasks = [{{ {first} }}, {{ {second} }}, {{ task = 'wait' }}] }}"
        );
        if clash(one, other) || clash(other, one) {
            fails(Content::from_text("test.toml", &text(&states)), "cannot run beside");
            continue;
        }
        let (mut world, agent, enemy) = scene(&states);
        let (mut furthest, mut kinds, mut has_waved) =
            (0.0f32, Vec::from_iter(world.events().map(|event| event.kind)), false);
        for tick in 0..300 {
            // A chase that comes later in the state has the legs for as long as it has a target.
            if tick == 150 && (one, other) == (Does::Walk, Does::Chase) {
                order(&mut world, Command::SetTeam { agents: enemy.into(), team: 0 });
            }
            world.step();
            furthest = largest([furthest, position(&world, agent).length()]);
            has_waved |= world.layer_status(agent, 0).unwrap().name == "wave";
            kinds.extend(world.events().map(|event| event.kind));
        }
        let needs_target = first.contains("follow") || first.contains("flee");
        let is_done = |does: Does| match does {
            Does::Walk => furthest > 1.5 || (other == Does::Chase && needs_target),
            Does::Strike | Does::Chase => health(&world, enemy) < 1e5,
            Does::Play => has_waved,
            Does::Send => kinds.contains(&EventKind::Tree),
            Does::Ask => kinds.contains(&EventKind::HostTask),
            Does::Mark => world.effects(agent).unwrap().count() == 1,
            Does::Count => world.world_variable("count").unwrap() == Value::Int(7),
            Does::Sleep | Does::Nothing => state(&world, agent) == "both",
        };
        assert!(is_done(one) && is_done(other), "{first} beside {second}");
    }
}

#[test]
fn a_move_follows_its_point_when_that_changes() {
    for to in ["world.rally", "spot", "target.position"] {
        let (mut world, agent, enemy) = scene(&format!(
            "{{ name = 'go', when = 'has_target or time > 1', tasks = [{{ task = 'move', to = '{to}', pace = 0.3 }}], transitions = [{{ on = 'success', to = 'there' }}] }},
             {{ name = 'look', tasks = [{{ task = 'wait' }}], transitions = [{{ when = 'has_target', to = 'go' }}] }},
             {{ name = 'there', tasks = [{{ task = 'wait' }}] }}"
        ));
        run(&mut world, 60);
        let point = [-5.0, 0.0, -3.0];
        let value = Value::Vector(point);
        let change = match to {
            "world.rally" => Command::SetWorldVariable { name: "rally".into(), value },
            "spot" => Command::SetVariable { agents: agent.into(), name: "spot".into(), value },
            _ => Command::SetPositions { agents: enemy.into(), positions: vec![point], yaws: vec![] },
        };
        order(&mut world, change);
        until(&mut world, 30 * 15, |world| position(world, agent).distance([-5.0, -3.0].into()) < 1.5);
    }
}
