//! Tickets and tasks, against themselves at other sizes.

use crate::crowd::{builtin, world, world_with};
use crate::{median, time};
use throng::ticket::{Priority, Request};
use throng::{Placement, Stage};

/// What Godot 4.6 takes to instantiate a character scene, in microseconds. It is a recorded figure, not run here.
const GODOT_INSTANTIATE: f64 = 167.0;

pub fn tickets() {
    let content = builtin("clash", None);
    for count in [1_000, 100_000] {
        let runs = (0..9).map(|_| {
            let mut world = world_with(&content, |options| options.scenario = false);
            let ticket = world.create_ticket("swordsman").unwrap();
            let mut cost = |requests: Vec<_>| {
                let (number, asking) = (
                    requests.len(),
                    time(|| {
                        requests.into_iter().for_each(|request| _ = ticket.request(request, Priority::Regular).unwrap())
                    }),
                );
                world.step();
                let running =
                    (world.stage_time(Stage::Commands) + world.stage_time(Stage::Tickets)).as_secs_f64() * 1e3;
                ((asking + running) * 1e3 / number as f64, Vec::from_iter(world.agents()))
            };
            let (spawn, agents) = cost(vec![Request::SpawnIndices {
                indices: vec![0; count],
                fresh_map: false,
                placement: Placement::default(),
            }]);
            (spawn / count as f64, cost(agents.into_iter().step_by(count / 500).map(Request::Despawn).collect()).0)
        });
        let (spawn, despawn): (Vec<_>, Vec<_>) = runs.unzip();
        let (spawn, despawn) = (median(spawn), median(despawn));
        println!(
            "a ticket of {count}: spawning takes {spawn:.2} us an agent ({:.2}% of Godot's recorded {GODOT_INSTANTIATE} us), despawning one {despawn:.2} us",
            100.0 * spawn / GODOT_INSTANTIATE
        );
    }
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
