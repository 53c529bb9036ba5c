//! Which commands a player may submit.

use crate::support::*;
use throng::nav::{Obstacle, ObstacleId, Shape};
use throng::task::TaskId;
use throng::{Command, EntityId, EventKind, Placement, Selection, TaskOptions, Value, World, api, rights};

const GUEST: u32 = 3;

/// The guest is tied to the team of `own`. The enemy `other` stands 80 m away.
struct Match {
    world: World,
    own: EntityId,
    other: EntityId,
}

impl Match {
    fn new(more: &str) -> Self {
        let mut world = duel(&format!(
            "units.man = {{ sight = 10, attack = {{ range = 2, damage = 1 }} }}
             ground = {{ size = [100, 60], links = [{{ name = 'door', from = [5, 0, 50], to = [8, 0, 50] }}] }}
             {more}"
        ));
        let own = spawn(&mut world, "man", 1, 10.0, 10.0);
        let other = spawn(&mut world, "dummy", 0, 90.0, 10.0);
        let shape = Shape::Circle { centre: [50.0, 50.0], radius: 2.0 };
        order(&mut world, Command::AddObstacle(Obstacle { shape, blocks_sight: false }));
        order(&mut world, Command::TiePlayer { player: GUEST, teams: Some(2) });
        Self { world, own, other }
    }

    /// Why each was refused, if it was.
    fn refusals(&mut self, player: u32, commands: Vec<Command>) -> Vec<String> {
        self.world.submit(self.world.tick(), player, 0, commands).unwrap();
        self.world.step();
        let refusals = self.world.events().filter(|event| event.kind == EventKind::Refused && event.request == player);
        refusals.map(|event| event.name.into()).collect()
    }

    #[track_caller]
    fn refuses(&mut self, player: u32, command: Command, words: &str) {
        let refusals = self.refusals(player, vec![command.clone()]);
        assert!(matches!(&refusals[..], [reason] if reason.contains(words)), "{command:?}: {refusals:?}");
    }

    /// It may still fail for a reason of its own, which does not speak of the player.
    #[track_caller]
    fn permits(&mut self, player: u32, command: Command) {
        let refusals = self.refusals(player, vec![command.clone()]);
        assert!(refusals.iter().all(|reason| !reason.contains("player")), "{command:?}: {refusals:?}");
    }
}

fn walk(agents: impl Into<Selection>) -> Command {
    Command::MoveTo { agents: agents.into(), points: vec![[20.0, 0.0, 10.0]], options: Default::default() }
}

fn custom() -> Command {
    Command::Custom { tag: 1, agents: Selection::none(), bytes: vec![] }
}

#[test]
fn a_tied_player_orders_its_own_agents_and_no_others() {
    let mut game = Match::new("");
    game.refuses(GUEST, walk(game.other), "not on a team");
    assert!(game.refusals(GUEST, vec![walk(game.own), custom()]).is_empty());
    assert_eq!(named(&game.world, EventKind::TaskStart), [game.own]);
}

#[test]
fn each_further_kind_of_command_needs_its_own_right() {
    let mut game = Match::new("");
    let (own, other) = (game.own, game.other);
    let agents = || Selection::from(own);
    let value = Value::Bool(true);
    for (right, in_c, command) in [
        (
            rights::SPAWN,
            api::THRONG_RIGHT_SPAWN,
            Command::Spawn { prefab: "man".into(), count: 1, placement: Placement::at([5.0, 0.0, 5.0], 1) },
        ),
        (
            rights::PLACE,
            api::THRONG_RIGHT_PLACE,
            Command::SetPositions { agents: agents(), positions: vec![[30.0, 0.0, 30.0]], yaws: vec![] },
        ),
        (rights::TREES, api::THRONG_RIGHT_TREES, Command::SendEvent { agents: agents(), name: "rout".into() }),
        (
            rights::ANIMATE,
            api::THRONG_RIGHT_ANIMATE,
            Command::SetLayerWeight { agents: agents(), layer: 0, weight: 1.0 },
        ),
        (
            rights::STATS,
            api::THRONG_RIGHT_STATS,
            Command::ModifyStat { agents: agents(), stat: "damage".into(), add: 1e6, scale: 1.0 },
        ),
        (
            rights::WEAPONS,
            api::THRONG_RIGHT_WEAPONS,
            Command::Damage { agents: other.into(), amounts: vec![40.0], source: own },
        ),
        (rights::GROUND, api::THRONG_RIGHT_GROUND, Command::RemoveObstacle(ObstacleId(1))),
        (rights::GROUND, api::THRONG_RIGHT_GROUND, Command::SetLinks { name: "door".into(), open: false }),
        (rights::DIPLOMACY, api::THRONG_RIGHT_DIPLOMACY, Command::SetHostile { team: 1, other: 0, hostile: false }),
        (rights::VARIABLES, api::THRONG_RIGHT_VARIABLES, Command::SetWorldVariable { name: "alarm".into(), value }),
    ] {
        assert_eq!(right, in_c);
        for allowed in [0, rights::ALL & !right] {
            order(&mut game.world, Command::AllowPlayer { player: GUEST, rights: allowed });
            game.refuses(GUEST, command.clone(), "has not been allowed");
        }
        order(&mut game.world, Command::AllowPlayer { player: GUEST, rights: right });
        game.permits(GUEST, command);
    }
    assert_eq!(health(&game.world, other), 60.0);
    fails(game.world.execute(Command::AllowPlayer { player: GUEST, rights: 512 }), "must be bits of 511");
}

#[test]
fn no_right_reaches_anothers_agents_or_the_games_own_state_and_rights_are_saved() {
    let mut game = Match::new("");
    let before = game.world.checksum();
    order(&mut game.world, Command::AllowPlayer { player: GUEST, rights: rights::ALL });
    assert_ne!(game.world.checksum(), before);
    let saved = game.world.save().unwrap();
    game.world.load(&saved).unwrap();
    game.refuses(GUEST, Command::Remove(game.other.into()), "not on a team");
    let hurt = |source| Command::Damage { agents: game.other.into(), amounts: vec![1e6], source };
    let [by_nobody, by_the_enemy, by_own] = [EntityId::NONE, game.other, game.own].map(hurt);
    game.refuses(GUEST, by_nobody, "not on a team");
    game.refuses(GUEST, by_the_enemy, "not on a team");
    game.refuses(GUEST, Command::SetGameState { name: "gold".into(), bytes: vec![9] }, "may not change the rules");
    game.permits(GUEST, Command::Remove(game.own.into()));
    game.refuses(GUEST, by_own, "is gone");
}

#[test]
fn only_the_leader_sets_rights_and_budgets_and_one_who_is_not_tied_only_watches() {
    let mut game = Match::new("");
    game.refuses(5, walk(game.other), "spectator");
    game.refuses(5, custom(), "spectator");
    game.permits(0, Command::Heal { agents: game.own.into(), amounts: vec![1.0], source: EntityId::NONE });
    game.permits(0, Command::TiePlayer { player: GUEST, teams: None });
    game.permits(5, walk(game.other));
    for command in [
        Command::TiePlayer { player: 0, teams: Some(0) },
        Command::AllowPlayer { player: 5, rights: rights::ALL },
        Command::SetBudgets { spawn: 1, route: 1 },
    ] {
        game.refuses(5, command.clone(), "not the leader");
        game.permits(0, command);
    }
    // It has just tied itself to no team.
    game.refuses(0, walk(game.other), "not on a team");
}

#[test]
fn nobody_targets_an_agent_or_ground_that_the_fog_has_always_hidden() {
    let mut game = Match::new("fog.cell_size = 1");
    let agents = Selection::from(game.own);
    let (target, options, attack) = (game.other, TaskOptions::default(), String::new());
    let points = vec![[90.0, 0.0, 10.0]];
    let orders = [
        Command::Chase { agents: agents.clone(), target, options: options.clone() },
        Command::Guard { agents: agents.clone(), ward: target, distance: 2.0, options: options.clone() },
        Command::Attack {
            agents: agents.clone(),
            target,
            attack: attack.clone(),
            once: true,
            options: options.clone(),
        },
        Command::Bombard { agents: agents.clone(), points, attack, once: true, options },
    ];
    for (command, words) in orders.iter().zip(["fog hides", "fog hides", "fog hides", "never seen"]) {
        game.refuses(GUEST, command.clone(), words);
    }
    order(&mut game.world, Command::SetPositions { agents, positions: vec![[85.0, 0.0, 10.0]], yaws: vec![] });
    run(&mut game.world, 20);
    orders.into_iter().for_each(|command| game.permits(GUEST, command));
}

#[test]
fn a_tied_player_cannot_make_a_tick_endless_or_pile_up_deferred_tasks() {
    let mut game = Match::new("");
    game.refuses(GUEST, walk(&vec![game.own; 1_000_000]), "in one tick");
    let options = {
        let mut options = TaskOptions::default();
        options.deferred = true;
        options
    };
    let deferred = Command::Hold { agents: game.own.into(), options };
    assert_eq!(game.refusals(GUEST, vec![deferred.clone(); 70]).len(), 70 - 64);
    game.permits(GUEST, Command::ActivateTask(TaskId(1)));
    game.permits(GUEST, deferred);
}
