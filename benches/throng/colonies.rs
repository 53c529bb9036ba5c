//! Places, goods and things that are not solid, against the battle's tick.

use crate::crowd::{builtin, world};
use crate::scenes::Game;
use crate::{median, time};
use throng::{Command, Content, EntityId, Placement, World};

pub fn games() {
    let battle = Game::play(&builtin("battle", None), 2400);
    battle.report("battle", &[]);
    for (name, ticks) in [("village", 4500), ("swarm", 2700)] {
        let game = Game::play(&builtin(name, None), ticks);
        game.report(name, &[]);
        println!("{:<15} {:.2} times the battle", "", game.busiest().1 / battle.busiest().1);
    }
}

fn scatter(world: &mut World, unit: &str, count: usize, gap: f32, z: f32) -> Vec<EntityId> {
    let side = count.isqrt();
    let point = |at: usize| [gap * ((at % side) as f32 - 0.5 * side as f32), 0.0, z + gap * (at / side) as f32];
    world.spawn(unit, count as u32, Placement::each((0..count).map(point).collect(), 0)).unwrap()
}

/// 5,000 claim one of 5,000 trees each, in one tick. An ordinary tick is one in which they all walk there.
pub fn claims() {
    const COUNT: usize = 5000;
    let text = "units.man.sight = 0\nunits.pine = { speed = 0, mass = 1000, sight = 0, places.trunk = {} }
        ground = { size = [400, 400], origin = [-200, -150] }";
    let mut world = world(&Content::from_text("claims.toml", text).unwrap());
    scatter(&mut world, "pine", COUNT, 3.0, 20.0);
    let men = scatter(&mut world, "man", COUNT, 1.8, -130.0);
    (0..30).for_each(|_| world.step());
    let (agents, options) = (men[..].into(), Default::default());
    let order = Command::Claim { agents, place: "trunk".into(), owner: EntityId::NONE, options };
    let mut ticks = vec![time(|| (world.execute(order).unwrap(), world.step()))];
    while men.iter().any(|&man| world.place(man).unwrap().is_none()) {
        ticks.push(time(|| world.step()));
    }
    let ordinary = median((0..300).map(|_| time(|| world.step())).collect());
    let worst = ticks[1..].iter().copied().fold(0.0, libm::fmax);
    println!(
        "An ordinary tick takes {ordinary:.2} ms. That of the order takes {:.1} times that, and the worst after it {:.1}. All have a place after {} ticks.",
        ticks[0] / ordinary,
        worst / ordinary,
        ticks.len()
    );
}

/// Two battles are played in turns, one of them over 100,000 things that lie still.
pub fn litter() {
    let text = "include = 'builtin:battle.toml'\nunits.coin = { solid = false, radius = 0.1, speed = 0, sight = 0 }
        teams.nobody.hostile = []";
    let content = Content::from_text("litter.toml", text).unwrap();
    let mut worlds = [world(&content), world(&content)];
    let nobody = content.find_team("nobody").unwrap() as u32;
    for world in &mut worlds {
        for team in (0..3).filter(|&team| team != nobody) {
            world.execute(Command::SetHostile { team, other: nobody, hostile: false }).unwrap();
        }
        world.step();
    }
    let coins = scatter(&mut worlds[1], "coin", 100_000, 0.6, -95.0);
    worlds[1].execute(Command::SetTeam { agents: coins[..].into(), team: nobody }).unwrap();
    let mut totals = [0.0; 2];
    for tick in 0..1200 {
        for (world, total) in worlds.iter_mut().zip(&mut totals) {
            let milliseconds = time(|| world.step());
            *total += if tick >= 900 { milliseconds / 300.0 } else { 0.0 };
        }
    }
    let [bare, littered] = totals;
    println!("The battle's tick takes {bare:.2} ms. The litter adds {:.0}%.", 100.0 * (littered / bare - 1.0));
}
