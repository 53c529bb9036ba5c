//! A server with thin clients: what they are shown, what it costs, and what they cannot learn or do.

use crate::commands::any_change;
use crate::crowd::{builtin, position, world};
use crate::network::Conditions;
use crate::served::Game;
use crate::support::*;
use crate::{arena, reading};
use std::collections::{BTreeMap, BTreeSet};
use throng::lockstep::{Endpoint, SessionEvent};
use throng::nav::{Link, Obstacle, Shape};
use throng::server::{Client, Server, ServerOptions};
use throng::{Command, EntityId, EventKind, Placement, Selection, Snapshot, TransformLayout, World};

const FOGGY: &str = r#"
    include = "builtin:soldiers.toml"
    fog = {}
    ground = { size = [200, 200], origin = [-100, -100] }
    variables = { score = 0, secret = 0 }
    units.scout = { machine = "figure", sight = 10, health = 10000 }
"#;
const BLUE: usize = 0;
const RED: usize = 1;

fn usual() -> Conditions {
    Conditions::new(0.1, 0.05)
}

fn put(world: &mut World, unit: &str, count: u32, team: usize, [x, z]: [f32; 2]) -> Vec<EntityId> {
    world.spawn(unit, count, Placement::at([x, 0.0, z], team)).unwrap()
}

fn walk(agents: &[EntityId], [x, z]: [f32; 2]) -> Command {
    Command::MoveTo { agents: agents.into(), points: vec![[x, 0.0, z]], options: Default::default() }
}

fn tie(world: &mut World, player: u32, team: usize) {
    order(world, Command::TiePlayer { player, teams: Some(1 << team) });
}

fn set_loss(game: &mut Game, loss: f64) {
    for seat in &mut game.seats {
        (seat.up.conditions.loss, seat.down.conditions.loss) = (loss, loss);
    }
}

#[test]
fn a_client_who_sees_300_fight_costs_8_kb_a_second_and_is_within_10_cm_with_the_right_animation() {
    let mut world = world(&builtin("melee", Some(4000)));
    run(&mut world, 90);
    let figures = Game::watching_fights(world, 3, usual()).measure(8.0);
    assert!(figures.agents >= 300.0 && figures.bytes_per_second <= 8000.0, "{figures:?}");
    assert!(figures.metres_off <= 0.1 && figures.right_animation >= 0.99, "{figures:?}");
}

#[test]
fn a_client_has_each_event_once_at_its_tick_on_a_line_that_reorders_and_loses_a_fifth() {
    let mut game = Game::new(world(&builtin("battle", Some(400))));
    game.show(0, |viewpoint| viewpoint.radius = 1000.0);
    game.join(Conditions { jitter: 0.15, ..Conditions::new(0.1, 0.2) });
    game.play(3.0);
    let kinds = [EventKind::Attack, EventKind::Launch, EventKind::Damage, EventKind::Death, EventKind::Removed];
    let mut told = [BTreeMap::new(), BTreeMap::new()];
    let (mut blows, mut arrows) = ([0usize; 2], [0usize; 2]);
    game.watch(25.0, |player, world| {
        let side = usize::from(player.is_some());
        let mut events = Vec::new();
        for event in world.events() {
            blows[side] += if event.kind == EventKind::Animation { event.agents.len() } else { 0 };
            let Some(kind) = kinds.iter().position(|&kind| kind == event.kind) else { continue };
            // An arrow's attacker may be gone.
            events.extend(event.agents.iter().zip(event.others).map(|(&agent, &other)| (kind, agent, other)));
        }
        events.iter_mut().filter(|event| !world.contains(event.2)).for_each(|event| event.2 = EntityId::NONE);
        events.sort();
        arrows[side] += world.projectiles(1.0).unwrap().len();
        let health = Vec::from_iter(
            world.agents().map(|agent| world.agent(agent).unwrap()).map(|own| (own.id, own.dying, own.health)),
        );
        assert!(told[side].insert(world.tick(), (events, health)).is_none());
    });
    let mut seen = BTreeSet::new();
    for (tick, (events, health)) in told[1].range(told[0].keys().next().unwrap()..) {
        let (real_events, real_health) = &told[0][tick];
        assert_eq!((events, health.len()), (real_events, real_health.len()), "tick {tick}");
        for (shown, real) in health.iter().zip(real_health) {
            // The manual allows a part in 500 of the captain's 400.
            assert!((shown.0, shown.1) == (real.0, real.1) && (shown.2 - real.2).abs() <= 0.8, "{shown:?} {real:?}");
        }
        seen.extend(events.iter().map(|event| event.0));
    }
    assert!(seen.len() == kinds.len() && game.seats[0].events.len() == 1, "{seen:?} {:?}", game.seats[0].events);
    for [real, shown] in [blows, arrows] {
        assert!(real > 100 && shown.abs_diff(real) < real / 10, "{shown} of {real}");
    }
}

/// The world of a game in which blue's scouts fight two of red's, and are shot at from the fog.
fn skirmish() -> World {
    let mut world = world_of(FOGGY);
    put(&mut world, "scout", 4, BLUE, [0.0, 0.0]);
    put(&mut world, "swordsman", 2, RED, [3.0, 0.0]);
    tie(&mut world, 0, BLUE);
    world
}

/// One client talks to a server for each world, and hears the first. Returns what each has sent, and the client's world.
pub fn overhear(mut worlds: Vec<World>, mut orders: impl FnMut(u32) -> Vec<Command>) -> (Vec<Vec<Vec<u8>>>, World) {
    let mut servers = Vec::from_iter(worlds.iter_mut().map(|own| Server::new(own, Default::default()).unwrap()));
    let mut shown = world(worlds[0].content());
    let mut client = Client::new(&mut shown, Default::default()).unwrap();
    let mut sent = vec![Vec::new(); worlds.len()];
    for tick in 0..240 {
        let now = f64::from(tick) / 30.0;
        client.update(&mut shown, now).unwrap();
        client.step(&mut shown).unwrap();
        client.submit(orders(tick)).unwrap();
        let heard = Vec::from_iter(std::iter::from_fn(|| client.next_packet()));
        for (at, (server, world)) in servers.iter_mut().zip(&mut worlds).enumerate() {
            // A server that has said less than the first refuses the receipts.
            heard.iter().for_each(|(_, packet)| drop(server.receive(0, packet)));
            server.update(world, now).unwrap();
            server.step(world).unwrap();
            while let Some((_, packet)) = server.next_packet() {
                if at == 0 {
                    client.receive(0, &packet).unwrap();
                }
                sent[at].push(packet);
            }
        }
    }
    (sent, shown)
}

#[test]
fn the_bytes_are_the_same_whatever_the_fog_hides() {
    let mut worlds = vec![skirmish(), skirmish(), skirmish(), skirmish()];
    // All of these are well within the view's radius.
    let lurkers = put(&mut worlds[1], "swordsman", 30, RED, [35.0, 0.0]);
    order(&mut worlds[1], walk(&lurkers, [30.0, 30.0]));
    order(
        &mut worlds[1],
        Command::Damage { agents: (&lurkers[..9]).into(), amounts: vec![500.0], source: lurkers[20] },
    );
    order(&mut worlds[1], Command::SetWorldVariable { name: "secret".into(), value: throng::Value::Int(7) });
    worlds[1].set_game_state("plans", b"attack at dawn").unwrap();
    let archers = put(&mut worlds[2], "archer", 5, RED, [-45.0, 0.0]);
    let options = Default::default();
    let points = vec![[-45.0, 0.0, 20.0]];
    order(
        &mut worlds[2],
        Command::Bombard { agents: (&archers).into(), points, attack: "".into(), once: false, options },
    );
    put(&mut worlds[3], "scout", 1, RED, [-5.0, 0.0]);
    // Its tasks have the same numbers in each.
    worlds.iter_mut().for_each(|world| _ = order(world, Command::SetTaskCounter(100)));

    // The client also tries the ids of those who may be there.
    let (own, guess) = (worlds[0].agents().next().unwrap(), lurkers[12]);
    let orders = |tick| match tick {
        60 => vec![walk(&[guess], [0.0, 0.0]), walk(&[own, guess], [0.0, 1.0])],
        90 => vec![Command::Chase { agents: own.into(), target: guess, options: Default::default() }],
        _ => vec![],
    };
    let (sent, shown) = overhear(worlds, orders);
    assert_eq!(shown.living(), [4, 2]);
    assert!(sent[0] == sent[1] && sent[0] == sent[2]);
    assert!(sent[0] != sent[3], "one who is in sight must show");
}

/// A pond, an obstacle and a link, each within 4 m of a point.
fn build_at(world: &mut World, [x, z]: [f32; 2], name: &str) {
    let circle = |x| Shape::Circle { centre: [x, z], radius: 1.0 };
    order(world, Command::PaintGround { shape: circle(x - 2.0), floor: 0.0, kind: "water".into() });
    order(world, Command::AddObstacle(Obstacle { shape: circle(x + 2.0), blocks_sight: true }));
    let mut link = Link::new([x, 0.0, z - 3.0], [x, 0.0, z + 3.0]);
    link.name = name.into();
    order(world, Command::AddLink { link });
}

#[test]
fn the_bytes_are_the_same_whatever_is_built_in_the_fog() {
    let mut worlds = vec![skirmish(), skirmish(), skirmish()];
    // Any change wakes every agent, so each world has one.
    build_at(&mut worlds[0], [-70.0, 70.0], "far");
    build_at(&mut worlds[1], [22.0, 0.0], "secret");
    build_at(&mut worlds[1], [0.0, -40.0], "secret");
    build_at(&mut worlds[2], [-8.0, 0.0], "seen");
    let (sent, shown) = overhear(worlds, |_| vec![]);
    assert!(shown.is_walkable([-72.0, 0.0, 70.0]) && shown.ground().unwrap().links().is_empty());
    assert!(sent[0] == sent[1]);
    assert!(sent[0] != sent[2], "what is built in sight must show");
}

#[test]
fn a_clients_ground_is_as_its_team_last_saw_it_in_its_view_or_beyond() {
    for x in [30.0, 80.0] {
        let mut game = Game::new(skirmish());
        build_at(&mut game.world, [-50.0, 0.0], "secret");
        build_at(&mut game.world, [x, 0.0], "rope");
        game.join(usual());
        let known = |game: &mut Game| {
            game.play(2.0);
            let world = &game.seats[0].world;
            let names = Vec::from_iter(world.ground().unwrap().links().iter().map(|link| link.name.as_str()));
            assert!(!names.contains(&"secret") && world.is_walkable([-52.0, 0.0, 0.0]));
            let is_blocked = |x| !world.is_walkable([x, 0.0, 0.0]);
            [is_blocked(x - 2.0), is_blocked(x + 2.0), names.contains(&"rope")]
        };
        assert_eq!(known(&mut game), [false; 3]);
        let scout = put(&mut game.world, "scout", 1, BLUE, [x, 6.0]);
        assert_eq!(known(&mut game), [true; 3]);
        order(&mut game.world, Command::Remove((&scout).into()));
        game.play(1.0);
        let shape = Shape::Circle { centre: [x - 2.0, 0.0], radius: 1.0 };
        order(&mut game.world, Command::PaintGround { shape, floor: 0.0, kind: "open".into() });
        order(&mut game.world, Command::RemoveObstacle(throng::nav::ObstacleId(2)));
        order(&mut game.world, Command::RemoveLinks { name: "rope".into() });
        assert_eq!(known(&mut game), [true; 3]);
        let has_rope = |game: &mut Game| {
            let mut alone = world(game.world.content());
            alone.load(&game.seats[0].world.save().unwrap()).unwrap();
            alone.execute(Command::SetLinks { name: "rope".into(), open: false }).is_ok()
        };
        assert!(has_rope(&mut game));
        put(&mut game.world, "scout", 1, BLUE, [x, 6.0]);
        assert_eq!(known(&mut game)[..2], [false; 2]);
        assert!(!has_rope(&mut game));
    }
}

#[test]
fn after_any_changes_in_the_fog_and_any_rollback_a_client_who_comes_to_see_all_has_the_servers_ground() {
    let describe = |world: &World| {
        let places = (0..96 * 96).map(|at| [(at % 96 - 48) as f32 / 2.0, (at / 96 - 48) as f32 / 2.0]);
        let column = |[x, z]: [f32; 2]| {
            (Vec::from_iter(world.ground().unwrap().surfaces_at([x, z])), world.is_walkable([x, 0.0, z]))
        };
        Vec::from_iter(places.map(column))
    };
    for seed in 0..4 {
        let (mut game, mut dice, mut earlier) = (Game::new(arena::busy()), Dice(seed), Snapshot::default());
        tie(&mut game.world, 0, seed as usize % 3);
        game.join(usual());
        let mut was_behind = false;
        for round in 0..60 {
            let change = any_change(&mut dice, &game.world, 24.0);
            let _ = game.world.execute(change);
            match round {
                10 => game.world.snapshot(&mut earlier),
                40 => game.world.restore(&earlier).unwrap(),
                _ => game.play(0.1),
            }
            if round % 20 == 19 {
                game.play(1.5);
                was_behind |= describe(&game.seats[0].world) != describe(&game.world);
            }
        }
        game.show(0, |viewpoint| viewpoint.ignores_fog = true);
        game.play(1.0);
        assert!(!game.seats[0].client.status().ended, "seed {seed}: {:?}", game.seats[0].events);
        assert!(was_behind && describe(&game.seats[0].world) == describe(&game.world), "seed {seed}: {was_behind}");
    }
}

#[test]
fn an_arrow_from_the_fog_shows_from_where_it_comes_into_sight_and_names_nobody() {
    let mut game = Game::new(skirmish());
    let archer = put(&mut game.world, "archer", 1, RED, [-23.0, 0.0])[0];
    game.join(usual());
    let (mut arrows, mut wounds) = (0, 0);
    game.watch(8.0, |player, world| {
        if player.is_some() {
            assert!(!world.contains(archer) && world.events().all(|event| !event.others.contains(&archer)));
            for arrow in world.projectiles(1.0).unwrap() {
                // Scouts see 10 m, in cells of 2 m.
                assert!(arrow.attacker == EntityId::NONE && arrow.from[0] > -16.0, "{arrow:?}");
                arrows += 1;
            }
            let damage = world.events().filter(|event| event.kind == EventKind::Damage);
            for (other, &attack) in damage.flat_map(|event| event.others.iter().zip(event.details)) {
                assert_eq!(attack != 0, other.is_some(), "only an attacker who is in sight has its attack named");
                wounds += usize::from(!other.is_some());
            }
        }
    });
    assert!(arrows > 0 && wounds > 0, "{arrows} {wounds}");
}

#[test]
fn a_client_has_its_teams_fog_and_one_who_is_tied_to_none_sees_and_orders_nothing() {
    let mut game = Game::new(skirmish());
    (0..3).for_each(|_| game.join(usual()));
    game.show(2, |viewpoint| viewpoint.ignores_fog = true);
    let far = put(&mut game.world, "scout", 1, RED, [50.0, 0.0]);
    let own = Vec::from_iter(game.world.agents().take(1));
    game.play(1.0);
    game.seats[0].client.submit(vec![walk(&own, [-30.0, 0.0])]).unwrap();
    game.seats[1].client.submit(vec![walk(&far, [0.0, 0.0])]).unwrap();
    let cheat = Command::Damage { agents: (&far).into(), amounts: vec![1e6], source: EntityId::NONE };
    game.seats[0].client.submit(vec![cheat, Command::TiePlayer { player: 0, teams: Some(3) }]).unwrap();
    let mut heard = [const { Vec::new() }; 3];
    game.watch(16.0, |player, world| {
        let answers = [EventKind::Refused, EventKind::TaskSuccess];
        let events = world.events().filter(|event| answers.contains(&event.kind) && player.is_some());
        events.for_each(|event| heard[player.unwrap()].push(event.kind));
    });
    use EventKind::{Refused, TaskSuccess};
    assert_eq!(heard, [vec![Refused, Refused, TaskSuccess], vec![Refused], vec![]]);
    assert_eq!(Vec::from_iter(game.seats.iter().map(|seat| seat.world.living())), [[4, 2], [0, 0], [4, 3]]);
    let fog = |world: &World, team| {
        let mut cells = vec![0; 200 * 200];
        world.fog(team, &mut cells).unwrap();
        cells
    };
    assert!(fog(&game.seats[0].world, BLUE) == fog(&game.world, BLUE) && fog(&game.world, BLUE).contains(&128));
    assert!(fog(&game.seats[0].world, RED).iter().all(|&cell| cell == 0));
    fails(game.seats[0].world.execute(walk(&own, [0.0, 0.0])), "client");
}

#[test]
fn a_late_client_shows_the_arena_with_its_effects_stats_zones_and_ground_and_can_be_saved() {
    let mut game = Game::new(arena::busy());
    game.server.share("gold").unwrap();
    game.server.share("rank").unwrap();
    game.show(0, |viewpoint| viewpoint.ignores_fog = true);
    game.join(usual());
    let describe = |world: &World| {
        let agent = |agent| {
            let (own, stat) = (world.agent(agent).unwrap(), |name| world.stat(agent, name).unwrap().round());
            let effects =
                Vec::from_iter(world.effects(agent).unwrap().map(|own| (own.effect, own.stacks, own.seconds_left)));
            let stats = ["size", "armour", "speed", "mana"].map(stat);
            format!("{agent} {} {} {effects:?} {stats:?} {:?}", own.unit, own.team, world.agent_state(agent, "rank"))
        };
        let zones = Vec::from_iter(world.zones().map(|zone| (zone.name.to_string(), zone.seconds_left)));
        let is_open =
            |at: i32| if world.is_walkable([(at % 48 - 24) as f32, 0.0, (at / 48 - 24) as f32]) { '.' } else { '#' };
        let blocks = String::from_iter((0..48 * 48).map(is_open));
        format!("{:#?} {zones:?} {:?} {blocks:?}", Vec::from_iter(world.agents().map(agent)), world.game_state("gold"))
    };
    let (mut real, mut viewer, mut drawn, mut compared) = (BTreeMap::new(), reading::Viewer::new(), 0, 0);
    let mut look = |player: Option<usize>, world: &World| match player {
        None => drop(real.insert(world.tick(), describe(world))),
        Some(_) => {
            reading::read_all(world);
            drawn += viewer.draw(world);
            // A frame of player 0 ends at every third tick.
            if world.tick().is_multiple_of(3) {
                assert_eq!(describe(world), real[&world.tick()]);
                compared += 1;
            }
        }
    };
    game.watch(3.0, &mut look);
    let shape = Shape::Circle { centre: [-15.0, -10.0], radius: 2.0 };
    order(&mut game.world, Command::AddObstacle(Obstacle { shape, blocks_sight: true }));
    order(&mut game.world, Command::RemoveObstacle(throng::nav::ObstacleId(1)));
    order(
        &mut game.world,
        Command::PaintGround {
            shape: Shape::Circle { centre: [20.0, -15.0], radius: 2.0 },
            floor: 0.0,
            kind: "water".into(),
        },
    );
    game.world.set_game_state("gold", &[7]).unwrap();
    game.watch(9.0, &mut look);
    assert!(compared > 100 && drawn > 0, "{compared} {drawn}");

    let mut alone = world(arena::content());
    alone.load(&game.seats[0].world.save().unwrap()).unwrap();
    run(&mut alone, 30);
    assert!(alone.agents().count() > 0);
}

#[test]
fn a_view_follows_its_agent_or_its_client_and_keeps_the_nearest() {
    let mut game = Game::new(world_of("[units.post]"));
    let row = Vec::from_iter((0..50).map(|at| put(&mut game.world, "post", 1, 0, [10.0 * at as f32, 0.0])[0]));
    (0..4).for_each(|_| game.join(usual()));
    (0..4).for_each(|player| game.show(player, |viewpoint| viewpoint.radius = 25.0));
    game.show(1, |viewpoint| viewpoint.follows = row[30]);
    game.show(2, |viewpoint| viewpoint.fixed = true);
    game.show(3, |viewpoint| viewpoint.most_agents = 2);
    game.play(1.0);
    game.seats.iter_mut().for_each(|seat| seat.client.look_at([101.0, 0.0, 0.0]).unwrap());
    game.play(1.0);
    let shown = Vec::from_iter(game.seats.iter().map(|seat| Vec::from_iter(seat.world.agents())));
    assert_eq!(shown, [&row[8..13], &row[28..33], &row[..3], &row[10..12]]);
}

#[test]
fn a_view_has_those_whom_a_query_finds_there_of_any_size_and_at_any_distance() {
    let units = [("small", 0.3), ("usual", 1.0), ("large", 9.0)];
    let text = units.map(|(name, radius)| format!("units.{name} = {{ radius = {radius}, solid = false }}\n"));
    let (mut game, mut dice) = (Game::new(world_of(&text.concat())), Dice(3));
    // Some lie a power of two apart, where a table of the ground would repeat.
    let centres = [[0.0, 0.0], [1024.0, -1024.0], [-2048.0, 30.0], [-150_000.0, 150_000.0]];
    for _ in 0..900 {
        let point = dice.pick(&centres).map(|metres: f32| metres + dice.within(40.0));
        put(&mut game.world, dice.pick(&units).0, 1, 0, point);
    }
    let views = Vec::from_iter(centres.iter().map(|&centre| (centre, 25.0)).chain([([0.0, 0.0], 3000.0)]));
    for (&([x, z], radius), player) in views.iter().zip(0..) {
        game.show(player, |viewpoint| (viewpoint.centre, viewpoint.radius) = ([x, 0.0, z], radius));
        game.join(usual());
    }
    game.play(2.0);
    for (&([x, z], radius), seat) in views.iter().zip(&game.seats) {
        let mut found = Vec::new();
        game.world
            .select(throng::Area::Circle { centre: [x, 0.0, z], radius }, Default::default(), &mut found)
            .unwrap();
        assert!(found.len() > 20 && found == Vec::from_iter(seat.world.agents()), "at {x}, {z}");
    }
}

#[test]
fn a_ray_meets_a_runner_where_the_client_drew_it() {
    let mut game = Game::new(world_of("units.runner = { speed = 8 }"));
    let runner = put(&mut game.world, "runner", 1, 0, [-40.0, 0.0]);
    order(&mut game.world, walk(&runner, [40.0, 0.0]));
    game.join(usual());
    game.play(2.0);
    for alpha in [0.0, 0.3, 1.0, 0.5, 0.9] {
        game.play(0.55);
        let (shown, mut place) = (&game.seats[0].world, [0.0; 4]);
        shown.transforms(&runner, alpha, TransformLayout::PositionYaw, 4, &mut place).unwrap();
        let (tick, radius) = (shown.tick(), game.world.content().unit_radius(0).unwrap());
        game.play(0.05);
        for (aside, hits) in [(-1.05, false), (-0.95, true), (0.95, true), (1.05, false)] {
            let [from, to] = [-9.0, 9.0].map(|z| [place[0] + aside * radius, 1.0, z]);
            let hit = game.server.raycast(&game.world, 0, tick, alpha, from, to, Default::default(), true).unwrap();
            assert_eq!(hit.is_some(), hits, "at {alpha}, {aside} radii aside");
            assert_eq!(game.world.raycast(from, to, Default::default(), true).unwrap(), None);
        }
    }
    // A client that claims to be far behind gains a second at most.
    let [from, to] = [-9.0, 9.0].map(|z| [-35.0, 1.0, z]);
    assert_eq!(game.server.raycast(&game.world, 0, 20, 1.0, from, to, Default::default(), true).unwrap(), None);
    fails(game.server.raycast(&game.world, 5, 20, 1.0, from, to, Default::default(), true), "no client");
}

#[test]
fn a_client_goes_on_after_an_outage_and_after_the_server_has_loaded_an_earlier_state() {
    let mut game = Game::new(world(&builtin("battle", Some(300))));
    game.show(0, |viewpoint| viewpoint.radius = 1000.0);
    game.join(usual());
    game.play(5.0);
    let mut earlier = Snapshot::default();
    game.world.snapshot(&mut earlier);
    set_loss(&mut game, 1.0);
    let before = game.seats[0].down.traffic.bytes;
    game.play(10.0);
    assert!(game.seats[0].down.traffic.bytes - before < 10 * 8000);
    set_loss(&mut game, 0.05);
    for skips in 1..=2 {
        game.play(3.0);
        let figures = game.measure(2.0);
        let events = &game.seats[0].events;
        assert!(figures.metres_off <= 0.1 && figures.right_animation >= 0.99, "{figures:?} {events:?}");
        assert_eq!(events.iter().filter(|event| matches!(event, SessionEvent::Resynced { .. })).count(), skips);
        game.world.restore(&earlier).unwrap();
    }
}

#[test]
fn a_teleport_does_not_show_as_a_streak() {
    let mut game = Game::new(world_of("[units.pawn]"));
    let pawn = put(&mut game.world, "pawn", 1, 0, [-20.0, 0.0]);
    game.join(usual());
    game.play(1.0);
    order(
        &mut game.world,
        Command::SetPositions { agents: (&pawn).into(), positions: vec![[20.0, 0.0, 0.0]], yaws: vec![] },
    );
    game.watch(1.0, |_, world| {
        let mut place = [0.0; 4];
        world.transforms(&pawn, 0.5, TransformLayout::PositionYaw, 4, &mut place).unwrap();
        assert!((place[0].abs() - 20.0).abs() <= 0.1, "{place:?}");
    });
    assert!(position(&game.seats[0].world, pawn[0]).x > 0.0);
}

#[test]
fn a_corrupt_cut_or_oversized_packet_is_refused_and_changes_nothing() {
    let mut checksums = Vec::new();
    for is_pestered in [false, true] {
        let mut game = Game::new(skirmish());
        game.join(Conditions::new(0.0, 0.0));
        let mut dice = Dice(1);
        for _ in 0..200 {
            game.run_frame(&mut |_, _| {});
            let (now, seat) = (game.now(), &mut game.seats[0]);
            seat.client.look_at([dice.within(9.0), 0.0, 0.0]).unwrap();
            for packet in seat.up.receive(now) {
                let mut flipped = packet.clone();
                flipped[packet.len() / 2] ^= 1 << (game.frame % 8);
                for endpoint in
                    [&mut game.server as &mut dyn Endpoint, &mut seat.client].into_iter().filter(|_| is_pestered)
                {
                    fails(endpoint.receive(0, &flipped), "corrupt");
                    fails(endpoint.receive(0, &packet[..packet.len() - 1]), "corrupt");
                    fails(endpoint.receive(0, &[&packet[..], &[0; 1200]].concat()), "the limit is 1200");
                }
                seat.up.send(now, packet);
            }
        }
        assert_eq!(game.seats[0].world.living(), [4, 2]);
        checksums.push([game.world.checksum(), game.seats[0].world.checksum()]);
    }
    assert_eq!(checksums[0], checksums[1]);
}

#[test]
fn a_client_who_hops_about_or_floods_orders_costs_no_more_than_its_limits() {
    let mut world = world_of("[units.pawn]");
    let crowds = [-500.0, 500.0].map(|x| put(&mut world, "pawn", 2000, 0, [x, 0.0]));
    tie(&mut world, 0, 0);
    let (mut game, mut options) = (Game::new(world), ServerOptions::default());
    options.bytes_per_second = 40_000;
    game.server = Server::new(&mut game.world, options).unwrap();
    game.join(Conditions::new(0.02, 0.0));
    game.play(0.5);
    let (mut given, mut run) = (0, 0);
    for frame in 0..600 {
        let client = &mut game.seats[0].client;
        client.look_at([if frame / 7 % 2 == 0 { -500.0 } else { 500.0 }, 0.0, 0.0]).unwrap();
        given += usize::from(
            client.submit(vec![Command::Custom { tag: 0, agents: Selection::none(), bytes: vec![0; 1000] }]).is_ok(),
        );
        game.run_frame(&mut |_, world| run += world.events().filter(|event| event.kind == EventKind::Custom).count());
    }
    // It may be a second ahead of its rate, and one frame of at most 50 bytes an agent.
    let sent = game.seats[0].down.traffic.bytes;
    assert!((5 * 40_000..=11 * 40_000 + 50 * crowds[0].len()).contains(&sent), "{sent}");
    assert!(
        run * 1000 <= options.order_bytes + 10 * options.order_bytes / 4 && run + 2 >= given && given > 100,
        "{run} of {given}"
    );
}

#[test]
fn each_side_hears_why_the_other_is_gone() {
    let mut game = Game::new(skirmish());
    (0..5).for_each(|_| game.join(usual()));
    game.seats[4].world = world_of("[units.other]");
    game.seats[4].client = Client::new(&mut game.seats[4].world, Default::default()).unwrap();
    game.play(2.0);
    game.seats[0].client.leave();
    game.server.dismiss(1).unwrap();
    (game.seats[2].up.conditions.loss, game.seats[2].down.conditions.loss) = (1.0, 1.0);
    game.play(17.0);
    assert_eq!(game.server.status().players, 0b1000);
    game.server.leave();
    game.play(2.0);
    let reasons =
        ["it left", "it was dismissed", "the server timed out", "the server left", "its content is not the server's"];
    for (seat, reason) in game.seats.iter().zip(reasons) {
        assert_eq!(seat.events.last(), Some(&SessionEvent::Ended { reason: reason.into() }));
    }
    let events = Vec::from_iter(std::iter::from_fn(|| game.server.next_event()));
    assert!(events.contains(&SessionEvent::Disconnected { player: 2, reason: "it timed out".into() }));
    assert_eq!(events.iter().filter(|event| matches!(event, SessionEvent::Left { .. })).count(), 4);
    assert!(game.server.status().flushed);
}
