//! Whom agents pick, when they give up, and what their trees can tell of others.

use crate::crowd::position;
use crate::support::*;
use throng::{Command, EntityId, Value};

const HUNTER: &str = "trees.hunter.states = [{ name = 'hunt', when = 'has_target', tasks = [{ task = 'engage' }] },
    { name = 'wait', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'hunt' }] }]";

#[test]
fn content_says_whom_to_prefer() {
    for (targeting, wanted) in [
        ("", 0),
        ("prefer = 'weakest'", 1),
        ("tags = ['holy', 'heavy']", 3),
        ("tags = 'heavy'", 2),
        ("score = 'target.stat.armour - target.distance'", 2),
        ("score = 'if(target.unit.priest, 1, 0)'", 3),
    ] {
        let mut world = duel(&format!(
            "units.weakling.health = 5
             units.knight = {{ tags = 'heavy', armour = 9 }}
             units.priest.tags = 'holy'
             units.u = {{ attack = {{}}, targeting = {{ {targeting} }} }}"
        ));
        let foes = [("dummy", 3.0), ("weakling", 5.0), ("knight", 7.0), ("priest", 9.0)]
            .map(|(unit, x)| spawn(&mut world, unit, 1, x, 0.0));
        let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
        run(&mut world, 20);
        assert_eq!(target(&world, agent), foes[wanted], "{targeting}");
    }
}

#[test]
fn an_agent_answers_an_attack_from_beyond_its_sight_and_its_friends_come_to_help() {
    for (targeting, wanted) in
        [("", [false; 3]), ("answer = true", [true, false, false]), ("answer = true, help = 6", [true, true, false])]
    {
        let mut world = duel(&format!(
            "units.sniper = {{ sight = 30, attack = {{ range = 30, damage = 1 }} }}
             units.u = {{ sight = 5, attack = {{}}, tree = 'hunter', targeting = {{ {targeting} }} }}\n{HUNTER}"
        ));
        let agents = spawn_each(&mut world, "u", 0, &[[0.0, 0.0], [-4.0, 0.0], [-14.0, 0.0]]);
        let sniper = spawn(&mut world, "sniper", 1, 20.0, 0.0);
        run(&mut world, 60);
        assert_eq!([0, 1, 2].map(|at| target(&world, agents[at]) == sniper), wanted, "{targeting}");
        run(&mut world, 240);
        assert_eq!(health(&world, sniper) < 100.0, wanted[0]);
    }
}

#[test]
fn archers_who_spread_their_fire_waste_no_arrows() {
    let damage_of_one_volley = |spread: bool| {
        let mut world = duel(&format!(
            "units.u = {{ sight = 60, targeting.spread = {spread}, attack = {{ range = 60, damage = 50, cooldown = 60, projectile_speed = 20 }} }}"
        ));
        let victims = block(&mut world, "dummy", 1, [40, 1], [20.0, 0.0], 0.9);
        block(&mut world, "u", 0, [1, 40], [0.0, -18.0], 0.9);
        run(&mut world, 240);
        victims.iter().map(|&victim| 100.0 - world.agent(victim).map_or(0.0, |own| own.health)).sum::<f32>()
    };
    assert_eq!([false, true].map(damage_of_one_volley), [100.0, 40.0 * 50.0]);
}

#[test]
fn past_its_leash_an_agent_gives_up_and_goes_home() {
    let mut world =
        duel(&format!("units.u = {{ attack.damage = 0, tree = 'hunter', targeting.leash = 12 }}\n{HUNTER}"));
    let (bait, guard) = (spawn(&mut world, "dummy", 1, 5.0, 0.0), spawn(&mut world, "u", 0, 0.0, 0.0));
    send(&mut world, &[bait], 18.0, 0.0);
    let mut furthest = 0.0;
    for _ in 0..600 {
        world.step();
        if position(&world, guard).x > furthest {
            furthest = position(&world, guard).x;
        }
    }
    assert!((7.0..14.0).contains(&furthest), "{furthest}");
    assert!(position(&world, guard).x < 4.0 && target(&world, guard) == EntityId::NONE, "{}", position(&world, guard));
}

#[test]
fn a_tree_reads_its_attacker_anothers_variables_and_who_is_near() {
    let mut world = duel(
        "effects.hex.max_stacks = 3
         units.witch = { tree = 'witch', tags = 'magic', attack = { range = 9, damage = 1, effects = 'hex', cooldown = 0.5 } }
         units.u = { sight = 0, tree = 'watcher' }
         trees.witch = { variables.grade = 7, states = [{ name = 'a', tasks = [{ task = 'engage' }] }] }
         trees.watcher.variables = { seen = 0, near = 0 }
         trees.watcher.states = [{ name = 'a', tasks = [
           { task = 'set', variable = 'seen', value = 'if(attacker.is.magic and attacker.unit.witch and not is.magic, 10 * attacker.var.grade + effect.hex, -1)' },
           { task = 'set', variable = 'near', value = '100 * friends(3) + 10 * enemies(3) + enemies(20)' },
         ] }]",
    );
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    spawn_each(&mut world, "dummy", 0, &[[-2.0, 0.0], [-1.0, 2.0], [-4.0, 0.0]]);
    spawn_each(&mut world, "dummy", 1, &[[0.0, -2.0], [0.0, 15.0]]);
    assert_eq!(world.variable(agent, "seen").unwrap(), Value::Int(-1));
    spawn(&mut world, "witch", 1, 6.0, 0.0);
    run(&mut world, 90);
    assert_eq!(["seen", "near"].map(|name| world.variable(agent, name).unwrap()), [73, 213].map(Value::Int));
}

#[test]
fn when_an_army_shouts_at_once_each_hears_exactly_those_within_the_radius() {
    for radius in [3.05, 17.3, 1000.0] {
        let mut world = duel(&format!(
            "units.u.tree = 't'
             trees.t = {{ variables.heard = 0, max_transitions = 64, states = [
               {{ name = 'wait', tasks = [{{ task = 'wait' }}], transitions = [{{ event = 'go', to = 'shout' }}, {{ event = 'hey', to = 'hear' }}] }},
               {{ name = 'shout', tasks = [{{ task = 'send', event = 'hey', radius = {radius} }}], transitions = [{{ on = 'done', to = 'wait' }}] }},
               {{ name = 'hear', tasks = [{{ task = 'set', variable = 'heard', value = 'heard + 1' }}], transitions = [{{ on = 'done', to = 'wait' }}] }},
             ] }}"
        ));
        let armies = [0, 1].map(|team| block(&mut world, "u", team, [23, 13], [team as f32, 0.0], 2.0));
        order(&mut world, Command::SendEvent { agents: armies.concat()[..].into(), name: "go".into() });
        run(&mut world, 20);
        for army in &armies {
            for &agent in army {
                let is_heard = |other: &&EntityId| {
                    **other != agent && position(&world, **other).distance(position(&world, agent)) <= radius
                };
                assert_eq!(
                    world.variable(agent, "heard").unwrap(),
                    Value::Int(army.iter().filter(is_heard).count() as i32)
                );
            }
        }
    }
}
