//! Stats, and what modifies them.

use crate::crowd::position;
use crate::support::*;
use throng::{Command, Content, EntityId, EventKind, Value, World};

fn modify(world: &mut World, agent: EntityId, stat: &str, add: f32, scale: f32) {
    order(world, Command::ModifyStat { agents: agent.into(), stat: stat.into(), add, scale });
}

fn upgrade(world: &mut World, unit: &str, stat: &str, add: f32, scale: f32) {
    order(world, Command::ModifyTeamStat { teams: 1, unit: unit.into(), stat: stat.into(), add, scale });
}

#[test]
fn a_slow_spell_holds_under_orders_and_wears_off() {
    let mut world = duel("effects.slow = { seconds = 4, modifiers = { speed = { scale = 0.5 } } }");
    let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    send(&mut world, &[agent], 100.0, 0.0);
    apply(&mut world, agent, "slow");
    let mut metres_in_two_seconds = |after: usize| {
        run(&mut world, after);
        let start = position(&world, agent).x;
        run(&mut world, 60);
        position(&world, agent).x - start
    };
    assert_near(metres_in_two_seconds(30), 3.0, 0.05);
    assert_near(metres_in_two_seconds(60), 6.0, 0.05);
}

#[test]
fn modifiers_of_the_content_the_team_the_agent_and_its_effects_add_and_then_scale() {
    let mut world = world_of(
        "teams.a = { modifiers = { armour = { add = 1 } }, unit_modifiers = { knight = { armour = { scale = 2 } } } }
         teams.b = {}
         units = { knight.armour = 10, page.armour = 10 }
         effects.shield = { modifiers = { armour = { add = 100 } }, max_stacks = 2 }",
    );
    let [knight, page, foe] = [("knight", 0), ("page", 0), ("knight", 1)]
        .map(|(unit, team)| spawn(&mut world, unit, team, 30.0 * team as f32, 0.0));
    let armour = |world: &World| [knight, page, foe].map(|agent| world.stat(agent, "armour").unwrap());
    assert_eq!(armour(&world), [22.0, 11.0, 10.0]);
    upgrade(&mut world, "", "armour", 4.0, 1.0);
    modify(&mut world, knight, "armour", 5.0, 3.0);
    (0..3).for_each(|_| apply(&mut world, knight, "shield"));
    assert_eq!(armour(&world), [(10.0 + 1.0 + 4.0 + 5.0 + 200.0) * 2.0 * 3.0, 15.0, 10.0]);

    let recruit = spawn(&mut world, "page", 0, 5.0, 5.0);
    assert_eq!(world.stat(recruit, "armour").unwrap(), 15.0);
    upgrade(&mut world, "", "armour", 0.0, 1.0);
    order(&mut world, Command::SetTeam { agents: foe.into(), team: 0 });
    assert_eq!(armour(&world)[1..], [11.0, 22.0]);
}

#[test]
fn damage_range_rate_and_sight_change_how_an_agent_fights() {
    let mut world = duel("units.u = { sight = 2, attack = { range = 1, damage = 1, cooldown = 1 } }");
    let (agent, victim) = (spawn(&mut world, "u", 0, 0.0, 0.0), spawn(&mut world, "dummy", 1, 0.0, 5.0));
    modify(&mut world, agent, "sight", 8.0, 1.0);
    assert_eq!((count_in(&mut world, 2, EventKind::Attack), target(&world, agent)), (0, victim));
    modify(&mut world, agent, "range", 0.0, 5.0);
    modify(&mut world, agent, "rate", 0.0, 2.0);
    modify(&mut world, agent, "damage", 2.0, 1.0);
    assert_eq!(count_in(&mut world, 10, EventKind::Damage), 20);
    assert_eq!(health(&world, victim), 40.0);
}

#[test]
fn health_keeps_its_share_of_the_maximum_and_a_larger_agent_takes_more_room() {
    let mut world = duel("");
    let [agent, neighbour] = [0.0, 1.0].map(|x| spawn(&mut world, "dummy", 0, x, 0.0));
    order(&mut world, Command::SetHealth { agents: agent.into(), health: vec![50.0] });
    modify(&mut world, agent, "max_health", 0.0, 4.0);
    modify(&mut world, agent, "size", 0.0, 4.0);
    run(&mut world, 90);
    assert_eq!(health(&world, agent), 200.0);
    assert!(position(&world, agent).distance(position(&world, neighbour)) > 0.95 * (1.6 + 0.4));
}

#[test]
fn a_stat_that_is_driven_out_of_its_bounds_stops_there_and_is_reported() {
    for (stat, add, scale, bound) in [
        ("speed", -50.0, 1.0, 0.0),
        ("rate", 0.0, 0.0, 0.01),
        ("size", 1e9, 1e9, 10.0),
        ("max_health", 0.0, -1.0, 0.001),
    ] {
        let mut world = duel("");
        let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
        modify(&mut world, agent, stat, add, scale);
        assert_eq!(names_in(&mut world, 1, EventKind::Limit), [format!("stat {stat}")]);
        assert_eq!(world.stat(agent, stat).unwrap(), bound);
        assert!(health(&world, agent) > 0.0 && position(&world, agent).is_finite());
    }
}

#[test]
fn the_contents_own_stats_are_set_changed_bounded_and_read_by_trees() {
    let mut world = duel(
        r#"stats.morale = { max = 100 }
           effects.dread = { every = 1, change = { morale = -30 } }
           units.u = { stats = { morale = 80 }, tree = "t" }
           [trees.t]
           variables = { broken = false }
           states = [
             { name = "steady", tasks = [{ task = "wait" }], transitions = [{ when = "stat.morale <= 0", to = "broken" }] },
             { name = "broken", tasks = [{ task = "set", variable = "broken", value = true }, { task = "wait" }] },
           ]"#,
    );
    let (agent, dummy) = (spawn(&mut world, "u", 0, 0.0, 0.0), spawn(&mut world, "dummy", 0, 5.0, 0.0));
    let set =
        |agent: EntityId, stat: &str| Command::SetStat { agents: agent.into(), stat: stat.into(), values: vec![500.0] };
    order(&mut world, set(agent, "morale"));
    assert_eq!(world.stat(agent, "morale").unwrap(), 100.0);
    apply(&mut world, agent, "dread");
    let ticks = until(&mut world, 200, |world| world.variable(agent, "broken").unwrap() == Value::Bool(true));
    assert_eq!((ticks / 30, world.stat(agent, "morale").unwrap()), (4, 0.0));
    fails(world.execute(set(dummy, "morale")), "unit \"dummy\" does not have the stat \"morale\"");
    fails(world.execute(set(agent, "speed")), "only modifiers change");
    fails(world.execute(set(agent, "moral")), "did you mean \"morale\"?");
}

#[test]
fn ever_new_modifiers_do_not_pile_up() {
    let mut world = duel("");
    let agent = spawn(&mut world, "dummy", 0, 0.0, 0.0);
    let mut most_after = |rounds: std::ops::Range<usize>| {
        let bytes = rounds.map(|round| {
            modify(&mut world, agent, "armour", round as f32, 1.0);
            assert_eq!(world.stat(agent, "armour").unwrap(), round as f32);
            world.counted_memory()
        });
        bytes.max().unwrap()
    };
    assert!(most_after(0..1000) >= most_after(1000..9000));
}

#[test]
fn an_unknown_tag_stat_effect_or_zone_is_named_with_a_suggestion() {
    let known = "stats.mana = {}\neffects.burn.damage = 1\nunits.rider.tags = 'cavalry'\nzones.fire = { radius = 1, effects = 'burn' }\n";
    for (text, words) in [
        ("units.u.attack.bonus.cavalyr = 2", "tag \"cavalyr\" is not defined; did you mean \"cavalry\"?"),
        ("units.u.attack.effects = 'brun'", "effect \"brun\" is not defined; did you mean \"burn\"?"),
        ("units.u.attack.zone = 'fier'", "zone \"fier\" is not defined; did you mean \"fire\"?"),
        ("effects.e.modifiers.sped.add = 1", "stat \"sped\" is not defined; did you mean \"speed\"?"),
        ("units.u.attack.when = 'target.stat.mama > 1'", "did you mean \"stat.mana\"?"),
        ("units.u.attack.costs.mana = 1", "the unit has no \"mana\" to pay with"),
        ("units.u.on_death.spawn = 'ridr'", "did you mean \"rider\"?"),
        ("units.u.attack = { range = 2, min_range = 3 }", "`min_range` must be less than `range`"),
    ] {
        let loaded = || Content::from_text("army.toml", &format!("{known}{text}"));
        fails(loaded(), words);
        fails(loaded(), "army.toml:5");
    }
}
