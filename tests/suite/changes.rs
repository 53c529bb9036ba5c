//! What an order does when things change under it, or when much happens at once.

use crate::crowd::position;
use crate::support::*;
use crate::terraces::*;
use throng::task::Formation;
use throng::{Command, EntityId, EventKind, TaskOptions, Value, World};

#[test]
fn an_attack_on_an_enemy_fails_when_either_changes_sides_or_they_make_peace() {
    for change in 0..3 {
        let mut world = duel("units.man.attack.range = 5\nunits.boss = { health = 1e5, sight = 0 }");
        let boss = spawn(&mut world, "boss", 1, 0.0, 8.0);
        let men = block(&mut world, "man", 0, [3, 1], [-1.0, 0.0], 1.2);
        world.chase(&men, boss, Default::default()).unwrap();
        assert!(count_in(&mut world, 4, EventKind::Damage) > 0);
        let changes = [
            Command::SetTeam { agents: boss.into(), team: 0 },
            Command::SetTeam { agents: (&men).into(), team: 1 },
            Command::SetHostile { team: 0, other: 1, hostile: false },
        ];
        order(&mut world, changes[change].clone());
        world.step();
        assert_eq!(named(&world, EventKind::TaskFail), men, "{:?}", changes[change]);
        run(&mut world, 30);
        assert_eq!(count_in(&mut world, 4, EventKind::Damage), 0);
    }
}

#[test]
fn a_rider_keeps_its_speed_through_queued_points_on_a_line_and_stops_at_the_last() {
    let [direct, queued] = [10, 1].map(|first| {
        let mut world = world_of("units.rider = { speed = 9, acceleration = 5 }");
        let rider = spawn(&mut world, "rider", 0, 0.0, 0.0);
        let mut options = TaskOptions::default();
        options.queued = true;
        for point in first..=10 {
            world.move_to(rider, &[[-6.0 * point as f32, 0.0, 0.0]], options.clone()).unwrap();
        }
        let ticks = until(&mut world, 900, |world| world.tasks().len() == 0);
        run(&mut world, 60);
        assert_near(position(&world, rider).x, -60.0, 0.5);
        ticks as f32
    });
    assert!(queued <= 1.05 * direct, "{queued} and {direct}");
}

fn form_up(world: &mut World, agents: &[EntityId], point: [f32; 3], shape: Formation) {
    let (agents, options) = (agents.into(), TaskOptions::default());
    order(
        world,
        Command::FormUp {
            agents,
            point,
            yaw: 0.0,
            shape,
            width: 0.0,
            spacing: 0.0,
            slots: vec![],
            stay: false,
            options,
        },
    );
}

fn nearest_neighbour(world: &World, agents: &[EntityId], agent: EntityId) -> f32 {
    let others = agents.iter().filter(|&&other| other != agent);
    others.map(|&other| position(world, other).distance(position(world, agent))).min_by(f32::total_cmp).unwrap()
}

#[test]
fn a_giant_in_a_formation_does_not_space_the_men_out() {
    for shape in [Formation::Line, Formation::Square, Formation::Wedge, Formation::Ring] {
        let mut world = duel("units.giant = { radius = 2, mass = 10, rank = 1 }");
        let mut group = block(&mut world, "dummy", 0, [6, 5], [-3.0, 0.0], 1.2);
        group.push(spawn(&mut world, "giant", 0, 0.0, -4.0));
        form_up(&mut world, &group, [0.0, 0.0, 50.0], shape);
        assert_eq!(count_in(&mut world, 60, EventKind::TaskSuccess), group.len(), "{shape:?}");
        assert!(group[..30].iter().all(|&man| nearest_neighbour(&world, &group, man) < 1.5), "{shape:?}");
        assert!(nearest_neighbour(&world, &group, group[30]) > 2.4, "{shape:?}");
    }
}

#[test]
fn a_line_that_would_reach_into_a_lake_stands_deeper_on_the_shore() {
    for start in [-5.0, 25.0] {
        let mut world = field("{ at = [-24, 25], size = [40, 50], kind = 'water' }", "");
        let men = block(&mut world, "dummy", 0, [10, 5], [0.0, start], 1.2);
        form_up(&mut world, &men, [0.0, 0.0, 20.0], Formation::Line);
        assert_eq!(count_in(&mut world, 60, EventKind::TaskSuccess), men.len(), "from {start}");
        for &man in &men {
            // They are 0.8 m wide.
            assert!(nearest_neighbour(&world, &men, man) > 0.8, "from {start}, at {}", position(&world, man));
        }
    }
}

#[test]
fn carts_park_in_their_slots_and_stay_there() {
    let mut world = world_of("units.cart = { radius = 1, speed = 6, turn_radius = 4 }");
    let carts = block(&mut world, "cart", 0, [3, 3], [-3.0, 0.0], 3.0);
    form_up(&mut world, &carts, [-35.0, 0.0, 45.0], Formation::Square);
    assert_eq!(count_in(&mut world, 60, EventKind::TaskSuccess), carts.len());
    let parked = crate::crowd::positions(&world);
    run(&mut world, 300);
    assert_eq!(crate::crowd::positions(&world), parked);
}

#[test]
fn a_squad_takes_another_gate_when_friends_hold_the_first() {
    for other in [-18, 25] {
        let gate = |x: i32| format!("{{ at = [{x}, 0], size = [4, 2], kind = 'open' }}");
        let mut world = field(&format!("{{ at = [0, 0], size = [100, 2] }}, {}, {}", gate(0), gate(other)), "");
        block(&mut world, "dummy", 0, [5, 2], [-1.6, -0.4], 0.8).into_iter().for_each(|own| hold(&mut world, own));
        let squad = block(&mut world, "dummy", 0, [4, 2], [-1.8, 15.0], 1.2);
        send(&mut world, &squad, 0.0, -14.0);
        assert_eq!(count_in(&mut world, 75, EventKind::TaskSuccess), squad.len(), "{other}");
    }
}

#[test]
fn a_stunned_climber_hangs_on_and_then_climbs_on() {
    let ground = "ground = { size = [40, 40], floors = [{ at = [20, 30], size = [40, 10], height = 8, solid = true }], links = [{ from = [20, 0, 24.5], to = [20, 8, 25.5], seconds = 5 }] }";
    let mut world = duel(&format!("effects.daze = {{ seconds = 3, stun = true }}\n{ground}"));
    let man = spawn(&mut world, "dummy", 0, 20.0, 20.0);
    go(&mut world, &[man], [20.0, 8.0, 30.0]);
    until(&mut world, 300, |world| feet(world, man).y > 3.0);
    apply(&mut world, man, "daze");
    let height = feet(&world, man).y;
    run(&mut world, 80);
    assert_eq!(feet(&world, man).y, height);
    until(&mut world, 300, |world| named(world, EventKind::TaskSuccess) == [man]);
}

#[test]
fn a_tree_sees_each_of_its_attacks_start() {
    let mut world = duel(
        "variables.counted = 0
        units.boss = { health = 1e6, sight = 0 }
        units.man = { tree = 'count', attack = {} }
        trees.count.states = [
          { name = 'fight', tasks = [{ task = 'engage' }], transitions = [{ when = 'attack_started', to = 'count' }] },
          { name = 'count', tasks = [{ task = 'set', variable = 'world.counted', value = 'world.counted + 1' }, { task = 'wait', seconds = 0.5 }] },
        ]",
    );
    spawn(&mut world, "boss", 1, 0.0, 1.0);
    put(&mut world, "man", 0, [0.0; 3]);
    let attacks = count_in(&mut world, 10, EventKind::Attack);
    world.step();
    assert!(attacks > 3);
    assert_eq!(world.world_variable("counted").unwrap(), Value::Int(attacks as i32));
}

#[test]
fn one_whose_tree_walks_and_holds_its_fire_strikes_in_passing() {
    let mut world = duel(
        "units.boss = { health = 1e6, sight = 0 }
        units.man = { tree = 'pass', attack.range = 6 }
        trees.pass.states = [{ name = 'go', tasks = [{ task = 'move', to = [30, 0, 0] }, { task = 'engage', hold = true }] }]",
    );
    let boss = spawn(&mut world, "boss", 1, 3.0, 3.0);
    let man = spawn(&mut world, "man", 0, 0.0, 0.0);
    until(&mut world, 600, |world| position(world, man).x > 25.0);
    assert!(health(&world, boss) < 1e6);
}

#[test]
fn every_poison_counts_and_a_stun_still_lands() {
    let mut world = duel(
        "effects = { poison = { seconds = 30, damage = 1, stacking = 'each_source' }, daze = { seconds = 3, stun = true } }
        units.boss = { health = 1e6, sight = 0 }",
    );
    let boss = spawn(&mut world, "boss", 1, -5.0, 0.0);
    for source in block(&mut world, "dummy", 0, [15, 10], [5.0, 0.0], 1.2) {
        order(&mut world, Command::ApplyEffect { agents: boss.into(), effect: "poison".into(), source });
    }
    apply(&mut world, boss, "daze");
    assert_eq!((world.effects(boss).unwrap().len(), world.stat(boss, "speed").unwrap()), (151, 0.0));
}

#[test]
fn every_aura_pulses_however_many_stand_together() {
    let mut world = duel(
        "effects = { burn = { seconds = 0, damage = 0.01 }, aura.on_pulse = { radius = 40, targets = 'friends', effects = 'burn' } }",
    );
    let company = block(&mut world, "dummy", 0, [15, 20], [0.0, 0.0], 1.0);
    let pair = block(&mut world, "dummy", 0, [2, 1], [500.0, 0.0], 1.0);
    let agents = world.agents().collect();
    order(&mut world, Command::ApplyEffect { agents, effect: "aura".into(), source: EntityId::NONE });
    assert_eq!(count_in(&mut world, 3, EventKind::Limit), 0);
    run(&mut world, 10);
    assert_near(health(&world, company[0]), 100.0 - 3.0 * 300.0 * 0.01, 0.05);
    assert_near(health(&world, pair[0]), 100.0 - 3.0 * 2.0 * 0.01, 0.001);
}

#[test]
fn every_blast_counts_when_many_die_together() {
    let mut world = duel(
        "effects.blast = { seconds = 0, damage = 0.125 }\nunits.bomb.on_death = { radius = 60, effects = 'blast' }",
    );
    let men = block(&mut world, "dummy", 1, [20, 20], [0.5, 0.5], 1.0);
    let bombs = block(&mut world, "bomb", 0, [20, 20], [0.0, 0.0], 1.0);
    order(&mut world, Command::Damage { agents: (&bombs).into(), amounts: vec![1e3], source: EntityId::NONE });
    run(&mut world, 30);
    assert!(men.iter().all(|&man| health(&world, man) == 50.0));
}
