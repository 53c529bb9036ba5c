//! The worst tick when 10,000 agents are all given something new at once, against the busiest ticks of the battle.

use crate::crowd::{builtin, world};
use crate::scenes::Game;
use crate::time;
use throng::task::Formation;
use throng::{Command, Content, EntityId, Placement, Stage, TaskOptions, World};

const AGENTS: usize = 10_000;
const TICKS: usize = 90;

/// A field with a few walls, on which the agents stand in a square.
struct Field {
    world: World,
    agents: Vec<EntityId>,
}

impl Field {
    /// `man` has the keys of their unit type, and `more` is other content. They are on the first of `teams`, or with
    /// more than one on each in turn.
    fn new(man: &str, more: &str, teams: usize, gap: f32) -> Self {
        let team = |number: usize| format!("teams.t{number:02} = {{}}\n");
        let text = format!(
            "{}units.man = {{ health = 1e9, {man} }}\nunits.hut = {{ footprint.size = [3, 3], sight = 0 }}\n{more}
            [ground]
            size = [400, 400]
            origin = [-200, -200]
            shapes = [{{ at = [-50, 110], size = [60, 4] }}, {{ at = [60, 120], radius = 12 }}]",
            String::from_iter((0..teams).map(team))
        );
        let mut world = world(&Content::from_text("bursts.toml", &text).unwrap());
        let point = |at: usize| [gap * ((at % 100) as f32 - 50.0), 0.0, gap * ((at / 100) as f32 - 50.0)];
        let mut agents = Vec::new();
        for team in 0..teams {
            let points = Vec::from_iter((team..AGENTS).step_by(teams).map(point));
            agents.extend(world.spawn("man", points.len() as u32, Placement::each(points, team)).unwrap());
        }
        Self { world, agents }
    }

    /// One team that has come to rest.
    fn calm() -> Self {
        let mut field = Self::new("", "", 1, 1.5);
        (0..20).for_each(|_| field.world.step());
        field
    }

    fn give(&mut self, command: Command) {
        self.world.execute(command).unwrap();
    }

    fn form_up(&mut self, members: std::ops::Range<usize>, point: [f32; 3]) {
        let (agents, shape, options) = (self.agents[members].into(), Formation::Square, TaskOptions::default());
        let (yaw, width, spacing, slots) = (0.0, 0.0, 0.0, Vec::new());
        self.give(Command::FormUp { agents, point, yaw, shape, width, spacing, slots, stay: true, options });
    }

    fn ahead_of(&self, index: usize) -> [f32; 3] {
        let [x, _, z] = self.world.agent(self.agents[index]).unwrap().position;
        [x, 0.0, z + 100.0]
    }
}

/// A name, a field, and what is done before each tick.
type Case = (&'static str, fn() -> Field, fn(&mut Field, usize));

const ORDERS: &[Case] = &[
    ("30 queued orders to all", Field::calm, |field, tick| {
        for number in (0..30).filter(|_| tick == 0) {
            let (agents, mut options) = (field.agents[..].into(), TaskOptions::default());
            options.queued = true;
            field.give(Command::MoveTo { agents, points: vec![[5.0 * number as f32, 0.0, 160.0]], options });
        }
    }),
    ("500 squads form up", Field::calm, |field, tick| {
        (0..500)
            .filter(|_| tick == 0)
            .for_each(|squad| field.form_up(20 * squad..20 * squad + 20, field.ahead_of(20 * squad)));
    }),
    ("a patrol", Field::calm, |field, tick| {
        let points = vec![[0.0, 0.0, 90.0], [90.0, 0.0, 0.0], [0.0, 0.0, -90.0]];
        if tick == 0 {
            field.give(Command::Patrol { agents: field.agents[..].into(), points, options: TaskOptions::default() });
        }
    }),
    ("a guard", Field::calm, |field, tick| {
        if tick == 0 {
            let (agents, ward) = (field.agents[1..].into(), field.agents[0]);
            field.give(Command::Guard { agents, ward, distance: 3.0, options: TaskOptions::default() });
        }
    }),
    ("10,000 separate orders", Field::calm, |field, tick| {
        for index in (0..AGENTS).filter(|_| tick == 0) {
            let (agents, points) = (field.agents[index].into(), vec![field.ahead_of(index)]);
            field.give(Command::MoveTo { agents, points, options: TaskOptions::default() });
        }
    }),
    (
        "a formation that takes losses",
        || {
            let mut field = Field::calm();
            field.form_up(0..AGENTS, [0.0, 0.0, 90.0]);
            (0..30).for_each(|_| field.world.step());
            field
        },
        |field, tick| field.give(Command::Remove(field.agents[97 * tick].into())),
    ),
    (
        "a building in each tick",
        || {
            let mut field = Field::calm();
            field.world.move_to(&field.agents, &[[0.0, 0.0, 180.0]], Default::default()).unwrap();
            (0..30).for_each(|_| field.world.step());
            field
        },
        |field, tick| {
            let point = [8.0 * (tick % 30) as f32 - 120.0, 0.0, 135.0 + 8.0 * (tick / 30) as f32];
            field.world.spawn("hut", 1, Placement::at(point, 0)).unwrap();
        },
    ),
];

const BLAST: &str = "attack = { area = 3, damage = 1 }";
const POISON: &str = "effects.poison = { seconds = 5, damage = 1, stacking = 'each_source' }";
const AURA: &str = "effects.glow = { every = 0.5, on_pulse = { radius = 8, targets = 'friends', effects = 'warm' } }
    effects.warm = { seconds = 1, modifiers.armour.add = 1 }";
const SHOUT: &str = "[trees.shout]
    max_transitions = 1
    states = [{ name = 'a', tasks = [{ task = 'send', event = 'hey', radius = 30 }], transitions = [{ event = 'hey', to = 'a' }] }]";

const FIGHTS: &[Case] = &[
    (
        "the first look, with `tags`",
        || Field::new("sight = 30, attack = {}, targeting.tags = 'air'", "", 2, 1.5),
        |_, _| {},
    ),
    (
        "with 32 teams and fog",
        || Field::new("sight = 30, attack = {}, targeting.fog = true", "fog = {}", 32, 1.5),
        |_, _| {},
    ),
    ("with `weakest`", || Field::new("sight = 30, attack = {}, targeting.prefer = 'weakest'", "", 2, 1.5), |_, _| {}),
    ("area attacks in close order", || Field::new(BLAST, "", 2, 1.0), |_, _| {}),
    (
        "with an `each_source` effect",
        || Field::new(&BLAST.replace('}', ", effects = 'poison' }"), POISON, 2, 1.0),
        |_, _| {},
    ),
    ("everyone has an aura", || Field::new("effects = 'glow'", AURA, 1, 1.0), |_, _| {}),
    ("everyone sends within 30 m", || Field::new("tree = 'shout'", SHOUT, 1, 1.5), |_, _| {}),
];

/// Milliseconds, and the stage that took most of the worst tick.
#[derive(Clone, Copy, Default)]
struct Burst {
    worst: f64,
    stage: &'static str,
    mean: f64,
}

fn play(mut field: Field, act: fn(&mut Field, usize)) -> Burst {
    let mut burst = Burst::default();
    for tick in 0..TICKS {
        let orders = time(|| act(&mut field, tick));
        let total = orders + time(|| field.world.step());
        burst.mean += total / TICKS as f64;
        if total > burst.worst {
            let stages =
                Stage::ALL.iter().map(|&stage| (1e3 * field.world.stage_time(stage).as_secs_f64(), stage.name()));
            burst.stage = stages.chain([(orders, "the orders")]).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
            burst.worst = total;
        }
    }
    burst
}

/// Each line is of the middle one of three games.
pub fn bursts() {
    let battle = Game::play(&builtin("battle", None), 1500).busiest().1;
    println!("as a multiple of the battle's busiest mean, which is {battle:.2} ms:");
    for (name, make, act) in ORDERS.iter().chain(FIGHTS) {
        let mut games = [(); 3].map(|()| play(make(), *act));
        games.sort_by(|a, b| a.worst.total_cmp(&b.worst));
        let Burst { worst, stage, mean } = games[1];
        println!(
            "  {name:<32} worst {:>5.1} ({worst:.1} ms, most in {stage}), mean {:.1}",
            worst / battle,
            mean / battle
        );
    }
}
