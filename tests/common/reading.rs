//! Reads a world in every way that a host can, and checks that each number is finite.

use throng::anim::{PoseFormat, PosePlan};
use throng::machine::BakedClips;
use throng::{Area, Camera, DrawList, DrawListOptions, EntityId, Space, World};

/// The most agents that are read one by one.
const MOST_AGENTS: usize = 64;

#[track_caller]
fn assert_finite(what: &str, numbers: &[f32]) {
    assert!(numbers.iter().all(|number| number.is_finite()), "{what} is not finite: {numbers:?}");
}

fn read_agent(world: &World, agent: EntityId) {
    let own = world.agent(agent).unwrap();
    assert_finite("a body", [own.position, own.velocity, [own.yaw, own.health, 0.0]].as_flattened());
    for stat in world.content().stats() {
        assert_finite(stat, &[world.stat(agent, stat).unwrap()]);
    }
    assert_finite("an effect", &Vec::from_iter(world.effects(agent).unwrap().filter_map(|own| own.seconds_left)));
    world.place(agent).unwrap();
    assert_finite("a turret", &Vec::from_iter(world.turret(agent, "", 0.5).map(|turret| turret.yaw)));
    world.tree_status(agent).unwrap();
    world.queue(agent).unwrap().for_each(drop);
}

pub fn read_all(world: &World) {
    for agent in world.agents().take(MOST_AGENTS) {
        read_agent(world, agent);
    }
    for shot in world.projectiles(0.5).unwrap() {
        assert_finite("a missile", [shot.position, shot.velocity].as_flattened());
    }
    for zone in world.zones() {
        assert_finite("a zone", &zone.centre);
    }
    for task in world.tasks() {
        world.task_agents(task).unwrap().for_each(drop);
        world.capture_task(task).unwrap();
    }
    let around = Area::Circle { centre: [0.0; 3], radius: 20.0 };
    world.select(around, Default::default(), &mut Vec::new()).unwrap();

    for agent in world.agents().take(MOST_AGENTS).step_by(4) {
        let Ok(machine) = world.content().unit_machine(world.agent(agent).unwrap().unit) else { continue };
        let plan = PosePlan::new(machine.skeleton(), PoseFormat::Local);
        world.poses(&[agent], 0.5, &plan, Space::World, &[], &mut vec![0.0; plan.floats()]).unwrap();
    }
}

/// Draws the arena, frame after frame, with all that a draw list can do.
pub struct Viewer {
    list: DrawList,
}

impl Viewer {
    pub fn new() -> Self {
        let mut options = DrawListOptions::default();
        options.shadow_distance = 80.0;
        options.skeletons = 2;
        options.corpses = 4;
        options.looks = true;
        options.previous_records = true;
        options.seen_by = Some(0);
        Self { list: DrawList::new(options).unwrap() }
    }

    /// Returns the number of records.
    pub fn draw(&mut self, world: &World) -> usize {
        static BAKE: std::sync::LazyLock<BakedClips> = std::sync::LazyLock::new(|| {
            BakedClips::new(crate::arena::content().machine("figure").unwrap(), 2.0).unwrap()
        });
        // It looks along -Z from 30 m, with 90 degrees of view each way.
        let view = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., -1., 0., -2., 0.1, 30.];
        let camera = Camera::new([0.0, 2.0, 30.0], &view).unwrap();
        world.update_draw_list(&mut self.list, &camera, &[&BAKE], 0.5).unwrap();
        for record in self.list.records() {
            assert_finite("a record", [record.frames, record.weights].as_flattened());
            assert_finite("a record's place", &record.position);
        }
        self.list.records().len()
    }
}
