//! A program of the second release. It is never changed, and must always build and run.
//!
//! It writes out every command, struct and enum that the release added and let a user spell in full.

use throng::anim::Facing;
use throng::task::{Formation, Unreachable};
use throng::{Command, Content, DrawLook, EntityId, Placement, Result, Selection, TaskOptions, TickEnd, Value, World};

const GAME: &str = "
include = 'builtin:figure.toml'
teams = { blue = {}, red = {} }
fog = {}
effects.slow = { seconds = 2, modifiers.speed.scale = 0.5 }
zones.mud = { radius = 3, effects = 'slow' }
units.gun = { sight = 0, attack = { range = 50, projectile_speed = 30, flight = 'straight' } }
units.man = { tree = 'man', stats.mana = 0, machine = 'figure', speed = 4, sight = 10 }
units.wall = { footprint.size = [4, 1], height = 3 }
ground.size = [60, 60]
ground.floors = [{ at = [40, 40], size = [10, 10], height = 4 }]
ground.links = [{ name = 'ladder', from = [34, 0, 40], to = [36, 4, 40] }]
stats.mana = {}
trees.man = { variables.coins = 0, states = [{ name = 'idle', tasks = [{ task = 'wait' }] }] }
";

fn orders(men: &[EntityId]) -> Vec<Command> {
    let (agents, target) = (|| Selection::from(men[0]), men[1]);
    let options = || {
        let mut options = TaskOptions::default();
        options.queued = true;
        options.settings.pace = 0.5;
        options.settings.unreachable = Unreachable::Nearest;
        options
    };
    let point = [20.0, 0.0, 20.0];
    vec![
        Command::Hold { agents: agents(), options: options() },
        Command::Halt { agents: agents(), options: options() },
        Command::Patrol { agents: agents(), points: vec![point, [30.0, 0.0, 20.0]], options: options() },
        Command::Guard { agents: agents(), ward: target, distance: 2.0, options: options() },
        Command::Attack { agents: agents(), target, attack: "".into(), once: true, options: options() },
        Command::Bombard { agents: agents(), points: vec![point], attack: "".into(), once: true, options: options() },
        Command::FormUp {
            agents: agents(),
            point,
            yaw: 0.0,
            shape: Formation::Ring,
            width: 0.0,
            spacing: 0.0,
            slots: vec![],
            stay: false,
            options: options(),
        },
    ]
}

fn changes(men: &[EntityId]) -> Vec<Command> {
    let (agents, source) = (|| Selection::from(men[0]), men[1]);
    let points = || vec![[50.0, 0.0, 5.0]];
    vec![
        Command::Spawn { prefab: "wall".into(), count: 1, placement: Placement::at([20.0, 0.0, 50.0], 1) },
        Command::SetVariables { agents: agents(), name: "coins".into(), values: vec![Value::Int(1)] },
        Command::Custom { tag: 7, agents: agents(), bytes: vec![1] },
        Command::SetGameState { name: "gold".into(), bytes: vec![2] },
        Command::SetAgentState { agents: agents(), name: "rank".into(), size: 1, bytes: vec![3] },
        Command::RemoveEffect { agents: agents(), effect: "slow".into() },
        Command::ApplyEffect { agents: agents(), effect: "slow".into(), source },
        Command::SetStat { agents: agents(), stat: "mana".into(), values: vec![5.0] },
        Command::ModifyStat { agents: agents(), stat: "speed".into(), add: 2.0, scale: 1.0 },
        Command::ModifyTeamStat { teams: 1, unit: "man".into(), stat: "armour".into(), add: 4.0, scale: 1.0 },
        Command::SetAllied { team: 0, other: 1, allied: false },
        Command::RemoveZones { zone: "mud".into(), points: points(), radius: 1.0 },
        Command::AddZones { zone: "mud".into(), points: points(), team: 1, source },
        Command::Fire {
            unit: "gun".into(),
            attack: "".into(),
            muzzles: vec![[5.0, 1.0, 20.0]],
            aims: points(),
            team: 0,
            source,
        },
        Command::Toss { agents: source.into(), velocities: vec![[0.0, 9.0, 0.0]] },
        Command::SetLinks { name: "ladder".into(), open: false },
        Command::FinishLinks(agents()),
    ]
}

fn spell_out_the_rest() {
    let look = DrawLook {
        variety: 0.0,
        since_hit: 0.0,
        since_died: 0.0,
        selection: 0.0,
        tint: 0.0,
        effects: 0.0,
        hidden_parts: 0.0,
        height: 0.0,
        layer_frames: [0.0; 2],
        layer_weights: [0.0; 2],
        custom: [0.0; 4],
    };
    assert_eq!(size_of_val(&look), 64);
    let quarter_turns = match Facing::default() {
        Facing::PlusZ => 0,
        Facing::PlusX => 1,
        Facing::MinusZ => 2,
        Facing::MinusX => 3,
    };
    assert_eq!(quarter_turns, 0);
}

pub fn main() -> Result<()> {
    spell_out_the_rest();
    let mut world = World::new(&Content::from_text("game.toml", GAME)?, &Default::default())?;
    let men = world.spawn("man", 2, Placement::at([10.0, 0.0, 10.0], 0))?;
    for command in orders(&men).into_iter().chain(changes(&men)) {
        world.execute(command)?;
    }
    world.begin_tick()?;
    match world.end_tick()? {
        TickEnd::Done => {}
        TickEnd::Again => panic!("the sync test is off"),
    }
    assert_eq!((world.stat(men[0], "speed")?, world.stat(men[1], "armour")?), (3.0, 4.0));
    assert_eq!((world.queue(men[0])?.len(), world.effects(men[0])?.len(), world.zones().len()), (6, 1, 1));
    assert_eq!((world.game_state("gold"), world.agent_state(men[0], "rank")?), (&[2][..], &[3][..]));
    assert!(!world.is_link_open("ladder")? && !world.is_walkable([20.0, 0.0, 50.0]));
    assert!(world.agent(men[1])?.position[1] > 0.0 && world.projectiles(1.0)?.len() == 1);
    let saved = world.save()?;
    assert!(world.load_migrating(&saved)?.is_empty());
    Ok(())
}
