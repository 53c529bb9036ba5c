//! Tickets and tasks, against themselves at other sizes.

use crate::crowd::{builtin, world, world_with};
use crate::{median, time};
use throng::ticket::{Priority, Request};
use throng::{Placement, Stage, World, WorldRequest, WorldTicket};

/// What Godot 4.6 takes to instantiate a character scene, in microseconds. It is a recorded figure, not run here.
const GODOT_INSTANTIATE: f64 = 167.0;

/// The microseconds that it takes to make some requests and to run them.
fn cost(world: &mut World, ticket: &WorldTicket, requests: Vec<WorldRequest>) -> f64 {
    let asking = time(|| requests.into_iter().for_each(|one| _ = ticket.request(one, Priority::Regular).unwrap()));
    world.step();
    asking * 1e3 + (world.stage_time(Stage::Commands) + world.stage_time(Stage::Tickets)).as_secs_f64() * 1e6
}

/// Both tickets are in one world. Neighbours show the work alone, and scattered agents its cache misses too.
pub fn tickets() {
    let content = builtin("clash", None);
    let mut spawns = Vec::new();
    for (name, scattered) in [("neighbours", false), ("scattered agents", true)] {
        let mut despawns = [Vec::new(), Vec::new()];
        for _ in 0..9 {
            let mut world = world_with(&content, |options| options.scenario = false);
            let tickets = [100_000, 1_000].map(|count| {
                let (ticket, placement) = (world.create_ticket("swordsman").unwrap(), Placement::default());
                let spawn = Request::SpawnIndices { indices: vec![0; count], fresh_map: false, placement };
                let each = cost(&mut world, &ticket, vec![spawn]) / count as f64;
                (ticket, count, each)
            });
            spawns.push(tickets[0].2);
            for ((ticket, count, _), times) in tickets.iter().zip(&mut despawns) {
                let (first, stride) = if scattered { (0, count / 500) } else { (count / 2 - 250, 1) };
                let agents = world.ticket_agents(ticket.id()).unwrap().skip(first).step_by(stride).take(500);
                let requests = agents.map(Request::Despawn).collect();
                times.push(cost(&mut world, ticket, requests) / 500.0);
            }
        }
        let [large, small] = despawns.map(median);
        println!("despawning 500 {name}: {large:.2} us each of 100,000, {:.2} times that of 1,000", large / small);
    }
    let spawn = median(spawns);
    println!(
        "spawning 100,000 takes {spawn:.2} us an agent, {:.2}% of Godot's recorded {GODOT_INSTANTIATE} us",
        100.0 * spawn / GODOT_INSTANTIATE
    );
}

pub fn tasks() {
    let content = builtin("clash", Some(100_000));
    let [one, many] = [100_000, 100].map(|size| {
        let mut world = world(&content);
        world.step();
        Vec::from_iter(world.tasks())
            .into_iter()
            .for_each(|task| _ = world.execute(throng::Command::CancelTask(task)).unwrap());
        let agents = Vec::from_iter(world.agents());
        let making = time(|| {
            agents
                .chunks(size)
                .for_each(|group| _ = world.move_to(group, &[[0.0, 0.0, 9000.0]], Default::default()).unwrap())
        });
        (
            making,
            median(
                (0..31)
                    .map(|_| {
                        world.step();
                        world.stage_time(Stage::Tasks).as_secs_f64() * 1e3
                    })
                    .collect(),
            ),
        )
    });
    println!(
        "1,000 tasks of 100 against one of 100,000: {:.2} times the cost to make ({:.1} ms), {:.2} times a tick ({:.2} ms)",
        many.0 / one.0,
        many.0,
        many.1 / one.1,
        many.1
    );
}
