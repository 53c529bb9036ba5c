//! Seeded commands of every kind. Many are refused, as a player's would be.

use crate::support::Dice;
use throng::nav::{Link, Obstacle, ObstacleId, Shape};
use throng::task::{Formation, TaskId, Unreachable};
use throng::ticket::{Priority, Request, TicketId};
use throng::{AgentFlag, Command, EntityId, Placement, Selection, TaskOptions, Value, World};

fn anyone(dice: &mut Dice, world: &World) -> EntityId {
    dice.pick(&Vec::from_iter(world.agents().chain([EntityId::NONE])))
}

/// A run of up to `most` agents.
fn run_of_agents(dice: &mut Dice, world: &World, most: usize) -> Selection {
    let all = Vec::from_iter(world.agents().chain([EntityId::NONE]));
    let first = dice.below(all.len());
    all[first..].iter().take(dice.below(most + 1)).copied().collect()
}

/// Any order or spell that a player might give. Some are refused. Its points are within `reach` of the origin.
pub fn any_order(dice: &mut Dice, world: &World, reach: f32) -> Command {
    let agents = run_of_agents(dice, world, 59);
    let target = anyone(dice, world);
    let team = dice.below(2) as u32;
    let points = Vec::from_iter((0..3).map(|_| [dice.within(reach), dice.pick(&[0.0, 6.0]), dice.within(reach)]));
    let names = world.content();
    let effect =
        dice.pick(&Vec::from_iter(names.effects().chain(names.effects().next().is_none().then_some("")))).into();
    let (stat, unit) =
        (dice.pick(&Vec::from_iter(names.stats())).into(), dice.pick(&Vec::from_iter(names.units())).into());
    let (add, scale, flag) = (dice.within(3.0), dice.pick(&[-1.0, 0.0, 0.5, 1.0, 2.0, 1e9]), dice.below(2) == 0);
    let mut options = TaskOptions::default();
    options.settings.draw_seconds = 1.0;
    options.queued = dice.below(2) == 0;
    options.settings.interruptible = dice.below(2) == 0;
    options.settings.unreachable = dice.pick(&[Unreachable::Fail, Unreachable::Nearest, Unreachable::BreakThrough]);
    match dice.below(21) {
        0 => Command::ApplyEffect { agents, effect, source: target },
        1 => Command::RemoveEffect { agents, effect },
        2 => Command::SetStat { agents, stat, values: vec![add] },
        3 => Command::ModifyStat { agents, stat, add, scale },
        4 => Command::ModifyTeamStat { teams: 1 << team, unit, stat, add, scale: 1.0 },
        5 => Command::SetAllied { team, other: 1 - team, allied: flag },
        6 => Command::AddZones { zone: "flames".into(), points, team, source: target },
        7 => Command::Fire {
            unit,
            attack: String::new(),
            muzzles: vec![[0.0, 9.0, 0.0]],
            aims: points,
            team,
            source: target,
        },
        8 => Command::Toss { agents, velocities: vec![[add, 9.0, 3.0]] },
        9 => Command::Hold { agents, options },
        10 => Command::Halt { agents, options },
        11 => Command::Patrol { agents, points, options },
        12 => Command::Guard { agents, ward: target, distance: 2.0, options },
        13 => Command::Attack { agents, target, attack: String::new(), once: flag, options },
        14 => Command::Bombard { agents, points: vec![points[0]], attack: String::new(), once: flag, options },
        15 => Command::Damage { agents, amounts: vec![60.0], source: target },
        16..=18 => Command::MoveTo { agents, points: vec![points[0]], options },
        19 => Command::Chase { agents, target, options },
        _ => {
            let shape =
                dice.pick(&[Formation::Line, Formation::Column, Formation::Wedge, Formation::Square, Formation::Ring]);
            Command::FormUp {
                agents,
                point: points[0],
                yaw: add,
                shape,
                width: 0.0,
                spacing: 0.0,
                slots: vec![],
                stay: flag,
                options,
            }
        }
    }
}

/// Any change to the ground, or to where agents are. It suits a level with a unit `gate` and links called `ladder`.
pub fn any_change(dice: &mut Dice, world: &World, reach: f32) -> Command {
    let agents = run_of_agents(dice, world, 4);
    let point = [dice.within(reach), dice.pick(&[0.0, 5.0]), dice.within(reach)];
    let shape = Shape::Box { centre: [point[0], point[2]], size: [5.0, 2.0], yaw: dice.within(3.0) };
    let flag = dice.below(2) == 0;
    let (floor, metres) = (point[1], dice.pick(&[-2.0, 0.5, 3.0]));
    match dice.below(17) {
        0 => Command::AddObstacle(Obstacle { shape, blocks_sight: flag }),
        1 => Command::RemoveObstacle(ObstacleId(1 + dice.below(3) as u32)),
        2 => Command::Spawn { prefab: "gate".into(), count: 1, placement: Placement::at(point, dice.below(2)) },
        3 => Command::SetLinks { name: "ladder".into(), open: flag },
        4 => Command::FinishLinks(world.agents().collect()),
        5 => Command::Shove { agents, velocities: vec![point] },
        6 => Command::RemoveZones { zone: "flames".into(), points: vec![point], radius: 20.0 },
        7 => Command::PlaceObstacle { shape, bottom: floor, top: floor + 2.0, lets_through: dice.below(16) as u32 },
        8 => Command::PaintGround { shape, floor, kind: dice.pick(&["open", "water", "wall", "swamp"]).into() },
        9 => Command::BuildWall { shape, floor, height: dice.pick(&[0.0, 1.0, 4.0]) },
        10 => Command::LevelGround { shape, height: metres, rim: 1.0 },
        11 => Command::RaiseGround { shape, metres, rim: 0.5 },
        12 => Command::AddFloor { shape, back: floor, front: floor + metres, solid: flag, kind: String::new() },
        13 => Command::RemoveFloors { shape, low: floor - 1.0, high: floor + 2.0 },
        14 => {
            let mut link = Link::new(point.map(|at| at / 2.0), [point[0], 0.0, point[2]]);
            link.name = "rope".into();
            link.one_way = flag;
            Command::AddLink { link }
        }
        15 => Command::RemoveLinks { name: dice.pick(&["rope", "rope", "ladder"]).into() },
        _ => Command::SetPositions { agents, positions: vec![point], yaws: vec![] },
    }
}

/// Any command at all, for the arena.
pub fn any_command(dice: &mut Dice, world: &World) -> Command {
    const REACH: f32 = 25.0;
    let agents = run_of_agents(dice, world, 4);
    let source = anyone(dice, world);
    let point = [dice.within(REACH), dice.pick(&[0.0, 5.0]), dice.within(REACH)];
    let team = dice.below(3) as u32;
    let placement = Placement::at(point, team as usize);
    let prefab = dice.pick(&["squad", "soldier", "archer", "ogre", "cart", "bat", "clerk"]).to_string();
    let open_tickets = (1..60).map(TicketId).filter(|&ticket| world.ticket_status(ticket).is_ok());
    let ticket = dice.pick(&Vec::from_iter(open_tickets.chain([TicketId(1)])));
    let task = dice.pick(&Vec::from_iter(world.tasks().chain([TaskId(world.task_counter())])));
    let flag = dice.below(2) == 0;
    let number = dice.pick(&[0.0, 0.3, 1.0, 45.0, 1e9]);
    let size = dice.below(3);
    let mut options = TaskOptions::default();
    options.template = dice.pick(&[None, Some("storm".into())]);
    options.deferred = dice.below(4) == 0;
    options.queued = dice.below(2) == 0;
    options.settings.pace = dice.pick(&[0.0, 0.5]);
    match dice.below(70) {
        0 => Command::CreateTicket { prefab },
        1 | 2 => {
            let spawn = Request::SpawnAll(placement);
            let request = dice.pick(&[spawn.clone(), spawn, Request::DespawnAll, Request::Reload(prefab)]);
            Command::Request { ticket, request, priority: Priority::Regular }
        }
        3 => Command::CloseTicket(ticket),
        4 | 5 => Command::Spawn { prefab, count: size as u32, placement },
        6 => Command::ActivateTask(task),
        7 => Command::CancelTask(task),
        8 => Command::TerminateTask { task, report_end: flag },
        9 => Command::RebuildTask(include_bytes!("../fixtures/v2/task.bin").into()),
        10 => Command::SetTaskCounter(world.task_counter() + 2),
        11 => Command::Heal { agents, amounts: vec![number], source },
        12 => Command::SetHealth { agents, health: vec![number] },
        13 => Command::Remove(source.into()),
        14 => {
            let which = dice.pick(&[AgentFlag::Active, AgentFlag::HostMoved, AgentFlag::CanTarget]);
            Command::SetFlag { agents, flag: which, on: flag }
        }
        15 => Command::SetTeam { agents, team },
        16 => Command::SetVariable { agents, name: "busy".into(), value: Value::Bool(flag) },
        17 => Command::SetVariables { agents, name: "busy".into(), values: vec![Value::Bool(flag)] },
        18 => Command::SetWorldVariable { name: "alarm".into(), value: Value::Bool(flag) },
        19 => Command::SendEvent { agents, name: "rout".into() },
        20 => Command::FinishHostTask { agents: source.into(), tokens: vec![size as u32], success: flag },
        21 => Command::Play { agents, layer: 0, state: "wave".into(), crossfade: 0.4, offset: 0.0 },
        22 => Command::SetParameter { agents, name: "speed".into(), value: Value::Float(number) },
        23 => Command::SetLayerWeight { agents, layer: 0, weight: 1.0 },
        24 => Command::SetHostile { team, other: dice.below(3) as u32, hostile: flag },
        25 if size == 0 => Command::AllowPlayer { player: 1, rights: dice.below(512) as u32 },
        25 => Command::TiePlayer { player: 1, teams: flag.then_some(1 << team) },
        26 => Command::SetBudgets { spawn: 1 + dice.below(9) as u32, route: 300 + dice.below(3000) as u32 },
        27 => Command::Custom { tag: team, agents, bytes: vec![5; size] },
        28 => Command::SetGameState { name: dice.pick(&["gold", "wood"]).into(), bytes: vec![7; size] },
        29 => Command::SetAgentState { agents, name: "rank".into(), size: size as u32, bytes: vec![9; size] },
        30 => Command::MoveTo { agents, points: vec![point], options },
        31 => Command::Attack { agents, target: source, attack: "fireball".into(), once: flag, options },
        32 => Command::Bombard { agents, points: vec![point], attack: "fireball".into(), once: flag, options },
        33 => Command::FormUp {
            agents,
            point,
            yaw: number,
            shape: Formation::Slots,
            width: 0.0,
            spacing: 0.0,
            slots: Vec::from_iter((0..4).map(|_| [dice.within(5.0), 0.0, dice.within(5.0)])),
            stay: flag,
            options,
        },
        34 if flag => Command::Claim { agents, place: "seat".into(), owner: source, options },
        34 => Command::LeavePlaces(agents),
        35..44 => any_change(dice, world, REACH),
        _ => any_order(dice, world, REACH),
    }
}

/// The name of a command's variant.
pub fn kind_of(command: &Command) -> String {
    format!("{command:?}").split([' ', '(']).next().unwrap().into()
}

/// The names of all variants of `Command`, so that a test can say which it has missed.
pub fn all_kinds() -> std::collections::BTreeSet<String> {
    let source = include_str!("../../src/world/command.rs");
    let body = source.split_once("pub enum Command {").unwrap().1.lines().take_while(|&line| line != "}");
    let variants =
        body.filter_map(|line| line.strip_prefix("    ")).filter(|line| line.starts_with(char::is_uppercase));
    variants.map(|line| line.split([' ', '(']).next().unwrap().into()).collect()
}
