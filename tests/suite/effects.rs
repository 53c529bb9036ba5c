//! Effects, auras, zones, and what deaths set off.

use crate::crowd::position;
use crate::support::*;
use throng::{ChangeKind, Command, Content, EntityId, EventKind, World};

fn held(world: &World, agent: EntityId) -> Vec<(&str, u32)> {
    world.effects(agent).unwrap().map(|effect| (effect.name, effect.stacks)).collect()
}

fn kill(world: &mut World, agent: EntityId) {
    order(world, Command::SetHealth { agents: agent.into(), health: vec![0.0] });
}

#[test]
fn damage_over_time_pulses_until_its_time_is_up_and_both_ends_are_reported() {
    let mut world = duel("effects.burn = { seconds = 3, every = 0.5, damage = 4 }");
    let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    apply(&mut world, agent, "burn");
    assert_eq!(names_in(&mut world, 1, EventKind::EffectStart), ["burn"]);
    assert_near(world.effects(agent).unwrap().next().unwrap().seconds_left.unwrap(), 2.0, 0.001);
    assert_eq!(names_in(&mut world, 5, EventKind::EffectEnd), ["burn"]);
    assert_eq!((health(&world, agent), held(&world, agent)), (76.0, vec![]));
}

#[test]
fn each_stacking_rule_does_what_it_says() {
    for (rule, seconds_left, stacks) in [
        ("stacking = 'refresh'", vec![4.0], vec![1]),
        ("stacking = 'refresh', max_stacks = 5", vec![4.0], vec![2]),
        ("stacking = 'extend'", vec![7.0], vec![1]),
        ("stacking = 'keep'", vec![3.0], vec![1]),
        ("stacking = 'each_source'", vec![3.0, 4.0], vec![1, 1]),
    ] {
        let mut world = duel(&format!("effects.e = {{ seconds = 4, {rule} }}"));
        let agents = spawn_each(&mut world, "dummy", 0, &[[0.0, 0.0], [5.0, 0.0]]);
        for (source, pause) in [(agents[0], 30), (agents[1], 0)] {
            order(&mut world, Command::ApplyEffect { agents: agents[0].into(), effect: "e".into(), source });
            run(&mut world, pause);
        }
        let found =
            world.effects(agents[0]).unwrap().map(|effect| (effect.seconds_left.unwrap().round(), effect.stacks));
        assert_eq!(found.unzip(), (seconds_left, stacks), "{rule}");
    }
}

#[test]
fn a_stunned_agent_neither_walks_nor_strikes_and_then_goes_on_with_its_order() {
    let mut world = duel("effects.daze = { seconds = 3, stun = true }\nunits.u.attack.damage = 1");
    let [walker, fighter] = [50.0, 0.0].map(|x| spawn(&mut world, "u", 0, x, 0.0));
    spawn(&mut world, "dummy", 1, 1.0, 0.0);
    send(&mut world, &[walker], 50.0, 6.0);
    [walker, fighter].into_iter().for_each(|agent| apply(&mut world, agent, "daze"));
    assert_eq!((count_in(&mut world, 2, EventKind::Damage), position(&world, walker).y), (0, 0.0));
    assert!(count_in(&mut world, 5, EventKind::Damage) > 0);
    assert_near(position(&world, walker).y, 6.0, 0.3);
}

#[test]
fn tags_make_immune_and_one_effect_ends_another() {
    let mut world = duel("effects = { burn.never = 'wet', soak = { tags = 'wet', removes = 'burn' } }");
    let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    ["burn", "soak", "burn"].into_iter().for_each(|effect| apply(&mut world, agent, effect));
    assert_eq!(held(&world, agent), [("soak", 1)]);
    order(&mut world, Command::RemoveEffect { agents: agent.into(), effect: "soak".into() });
    apply(&mut world, agent, "burn");
    assert_eq!(held(&world, agent), [("burn", 1)]);
}

#[test]
fn an_aura_covers_friends_while_they_are_near_and_its_bearer_lives() {
    let mut world = duel(
        "effects.banner = { every = 0.5, on_pulse = { radius = 5, targets = 'friends', effects = 'cheered' } }
         effects.cheered.seconds = 1
         units.bearer = { sight = 0, effects = 'banner' }",
    );
    let others = [(0, 3.0), (0, 8.0), (1, -3.0)].map(|(team, x)| spawn(&mut world, "dummy", team, x, 0.0));
    let bearer = spawn(&mut world, "bearer", 0, 0.0, 0.0);
    run(&mut world, 90);
    assert_eq!(others.map(|agent| held(&world, agent).len()), [1, 0, 0]);
    kill(&mut world, bearer);
    run(&mut world, 32);
    assert_eq!(held(&world, others[0]), []);
}

#[test]
fn zones_come_from_content_attacks_and_the_host_and_go_when_their_time_is_up() {
    let mut world = duel(
        "effects.scorch = { seconds = 0, damage = 5 }
         zones.lava = { radius = 2, every = 1, effects = 'scorch', at = [[100, 0, 0]] }
         zones.fire = { radius = 2, seconds = 3, every = 1, targets = 'enemies', effects = 'scorch' }
         units.u.attack = { range = 8, damage = 0, cooldown = 60, projectile_speed = 20, zone = 'fire' }",
    );
    let victims = spawn_each(&mut world, "dummy", 1, &[[5.0, 0.0], [50.0, 0.0], [53.0, 0.0]]);
    let friend = spawn(&mut world, "dummy", 0, 6.0, 0.0);
    spawn(&mut world, "u", 0, 0.0, 0.0);
    order(
        &mut world,
        Command::AddZones { zone: "fire".into(), points: vec![[50.0, 0.0, 0.0]], team: 0, source: EntityId::NONE },
    );
    let bather = spawn(&mut world, "dummy", 0, 100.0, 0.0);
    run(&mut world, 300);
    assert_eq!(
        [victims[0], victims[1], victims[2], friend, bather].map(|agent| health(&world, agent)),
        [85.0, 85.0, 100.0, 100.0, 50.0]
    );
    assert_eq!(Vec::from_iter(world.zones().map(|zone| zone.name)), ["lava"]);
}

#[test]
fn a_tree_gives_effects() {
    let mut world = duel(
        "effects = { rage = {}, mark = {} }
         units.u.tree = 't'
         trees.t.states = [{ name = 'a', when = 'has_target', tasks = [{ task = 'apply', effect = 'rage' }, { task = 'apply', effect = 'mark', to = 'target' }, { task = 'wait' }] }]",
    );
    let (victim, agent) = (spawn(&mut world, "dummy", 1, 3.0, 0.0), spawn(&mut world, "u", 0, 0.0, 0.0));
    run(&mut world, 10);
    assert_eq!([held(&world, agent), held(&world, victim)], [[("rage", 1)], [("mark", 1)]]);
}

#[test]
fn a_victim_of_a_bite_rises_again_on_the_biters_team_through_a_ticket() {
    let mut world = duel(
        "effects.infected.on_death = { spawn = 'ghoul', after = 2 }
         units.ghoul.attack = { damage = 200, effects = 'infected' }",
    );
    spawn(&mut world, "dummy", 1, 1.0, 0.0);
    spawn(&mut world, "ghoul", 0, 0.0, 0.0);
    until(&mut world, 60, |world| world.living() == [1, 0]);
    assert_eq!(until(&mut world, 90, |world| world.living() == [2, 0]), 60);
    let ticket = world.events().find(|event| matches!(event.kind, EventKind::Ticket { .. })).unwrap();
    assert_near(position(&world, ticket.agents[0]).x, 1.0, 0.2);
}

#[test]
fn explosions_set_each_other_off_along_a_row_of_any_length() {
    let mut world = duel(
        "effects.blast = { seconds = 0, damage = 500 }
         units.keg = { sight = 0, on_death = { radius = 2, targets = 'all', effects = 'blast' } }",
    );
    let kegs = block(&mut world, "keg", 0, [500, 1], [0.0, 0.0], 1.5);
    spawn(&mut world, "keg", 0, 0.0, 9.0);
    kill(&mut world, kegs[0]);
    assert_eq!(world.living(), [1, 0]);
}

#[test]
fn effects_that_set_each_other_off_for_ever_are_held_back_and_reported() {
    for reach in ["", "radius = 50, targets = 'all',"] {
        let mut world = duel(&format!(
            "effects.ping = {{ seconds = 0, on_pulse = {{ {reach} effects = ['pong', 'pong'] }} }}
             effects.pong = {{ seconds = 0, on_pulse = {{ {reach} effects = ['ping', 'ping'] }} }}"
        ));
        let agents = block(&mut world, "dummy", 0, [10, 10], [0.0, 0.0], 1.0);
        apply(&mut world, agents[0], "ping");
        assert!(names_in(&mut world, 1, EventKind::Limit).contains(&"effects that set each other off".into()));
    }
}

#[test]
fn a_chain_of_more_than_eight_effects_goes_on_to_its_end_even_through_a_patch() {
    let text = "effects.charred.tags = 'charred'
        effects.fire = { seconds = 0, on_pulse = { effects = ['charred', 'sparks'] }, never = 'charred' }
        effects.sparks = { seconds = 0, on_pulse = { radius = 1, targets = 'all', effects = 'fire' } }";
    let mut world = duel(text);
    let row = block(&mut world, "dummy", 0, [30, 1], [0.0, 0.0], 1.2);
    apply(&mut world, row[0], "fire");
    let charred = |world: &World| row.iter().filter(|&&agent| !held(world, agent).is_empty()).count();
    assert_eq!(charred(&world), 4);

    let mut patched = duel(&format!("effects.acid = {{}}\n{text}"));
    assert_eq!(patched.load_migrating(&world.save().unwrap()).unwrap(), []);
    for world in [&mut world, &mut patched] {
        run(world, 2 * row.len());
        assert_eq!(charred(world), row.len());
        assert!(names_in(world, 1, EventKind::Limit).is_empty());
    }
}

#[test]
fn triggers_beyond_a_ticks_work_wait_and_none_is_lost() {
    let mut world = duel(
        "effects.blast = { seconds = 0, damage = 1 }
         units.keg = { sight = 0, on_death = { radius = 200, targets = 'enemies', effects = 'blast' } }
         units.target = { sight = 0, health = 10000 }",
    );
    // Each of 2,000 kegs looks at 2,500 who stand, which is over the four million of one tick.
    block(&mut world, "dummy", 0, [50, 50], [0.0, 0.0], 1.0);
    let kegs = block(&mut world, "keg", 0, [50, 40], [0.0, 50.0], 1.0);
    let target = spawn(&mut world, "target", 1, -5.0, 0.0);
    order(&mut world, Command::SetHealth { agents: (&kegs).into(), health: vec![0.0] });
    assert!(health(&world, target) > 8000.0);
    assert!(names_in(&mut world, 1, EventKind::Limit).contains(&"the work of auras and zones".into()));
    assert_eq!(health(&world, target), 8000.0);
}

#[test]
fn spawns_that_multiply_stop_at_the_limit_and_say_so() {
    let mut world = duel(
        "spawn_limit = 300\neffects.split = { every = 0.1, on_pulse = { spawn = 'cell', count = 2 } }\nunits.cell.effects = 'split'",
    );
    spawn(&mut world, "cell", 0, 0.0, 0.0);
    assert!(names_in(&mut world, 3, EventKind::Limit).contains(&"spawns".into()));
    assert_eq!(world.living(), [300, 0]);
}

#[test]
fn a_save_keeps_effects_and_stats_by_name_through_a_patch() {
    let content = |more: &str| {
        let text = format!(
            "effects.slow = {{ seconds = 9, modifiers.speed.scale = 0.5 }}\nstats.mana = {{}}\nunits.u.stats.mana = 5\n{more}"
        );
        Content::from_text("test.toml", &text).unwrap()
    };
    let mut world = crate::crowd::world(&content("effects.zeal.modifiers.armour.add = 3"));
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    ["zeal", "slow"].into_iter().for_each(|effect| apply(&mut world, agent, effect));
    order(&mut world, Command::SetStat { agents: agent.into(), stat: "mana".into(), values: vec![7.0] });
    order(&mut world, Command::ModifyStat { agents: agent.into(), stat: "mana".into(), add: 0.0, scale: 2.0 });

    let mut patched = crate::crowd::world(&content(
        "effects.acid = {}\nstats.faith = {}\nunits.u.stats.faith = 1\nunits.u.speed = 8",
    ));
    let changes = patched.load_migrating(&world.save().unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(changes.iter().map(|change| (change.kind, change.what.as_str()))),
        [(ChangeKind::Dropped, "effect \"zeal\"")]
    );
    assert_eq!(held(&patched, agent), [("slow", 1)]);
    assert_eq!(
        ["speed", "mana", "faith", "armour"].map(|stat| patched.stat(agent, stat).unwrap()),
        [4.0, 14.0, 1.0, 0.0]
    );
}
