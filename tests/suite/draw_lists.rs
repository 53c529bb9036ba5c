//! Culling, levels of detail, shadows and the pool of skeletons.

use crate::allocation::largest_allocation;
use crate::support::*;
use glam::{Mat4, Vec3};
use throng::machine::BakedClips;
use throng::{Camera, Command, DrawList, DrawListOptions, DrawRecord, EntityId, World};

const UNITS: &str = "include = 'builtin:figure.toml'
units.man = { machine = 'figure', height = 2, dying_seconds = 0.1 }
units.giant = { machine = 'figure', scale = 4, height = 8 }
units.ghost = {}";

struct Scene {
    world: World,
    bakes: Vec<BakedClips>,
    list: DrawList,
}

/// A camera at the height of a man's middle, which looks along -Z with 90 degrees of view each way. A man at a distance
/// of `d` metres then takes `1 / d` of the view's height.
fn camera_at(x: f32, z: f32) -> Camera {
    let projection = Mat4::from_cols_array(&[1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., -1., 0., 0., 0.1, 0.]);
    let eye = Vec3::new(x, 1.0, z);
    Camera::new(eye.into(), &(projection * Mat4::from_translation(-eye)).to_cols_array()).unwrap()
}

impl Scene {
    /// Men have level 0 up to 10 m away, level 1 up to 50 m, and level 2 up to 200 m.
    fn new(change: impl FnOnce(&mut DrawListOptions)) -> Self {
        let world = world_of(UNITS);
        let bake = |unit| BakedClips::new(world.content().unit_machine(world.content().find_unit(unit)?)?, 10.0);
        let mut options = DrawListOptions::default();
        options.level_sizes = vec![0.1, 0.02, 0.005];
        change(&mut options);
        Self { bakes: vec![bake("man").unwrap(), bake("giant").unwrap()], list: DrawList::new(options).unwrap(), world }
    }

    fn spawn(&mut self, unit: &str, x: f32, z: f32) -> EntityId {
        spawn(&mut self.world, unit, 0, x, z)
    }

    fn look(&mut self, camera: &Camera) {
        self.world.update_draw_list(&mut self.list, camera, &[&self.bakes[0], &self.bakes[1]], 0.5).unwrap();
    }

    /// Each agent in the view or in the shadows, with its bake and its level.
    fn drawn(&self, shadow: bool) -> Vec<(EntityId, usize, usize)> {
        let batches = self.list.batches().filter(|batch| batch.shadow == shadow);
        batches.flat_map(|batch| batch.agents.iter().map(move |&agent| (agent, batch.bake, batch.level))).collect()
    }
}

#[test]
fn agents_in_view_come_sorted_by_machine_and_level() {
    let mut scene = Scene::new(|_| {});
    let giant = scene.spawn("giant", 0.0, -30.0);
    let [far, middle, near] = [-150.0, -20.0, -5.0].map(|z| scene.spawn("man", 0.0, z));
    // Its middle is outside the view, but its arm may not be.
    let at_the_edge = scene.spawn("man", 21.0, -20.0);
    // Behind, beside, too small, and with no machine.
    for (unit, x, z) in [("man", 0.0, 9.0), ("man", -30.0, -20.0), ("man", 0.0, -300.0), ("ghost", 0.0, -8.0)] {
        scene.spawn(unit, x, z);
    }
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), [(near, 0, 0), (middle, 0, 1), (at_the_edge, 0, 1), (far, 0, 2), (giant, 1, 0)]);
    assert_eq!(scene.drawn(true), []);

    let mut all = Vec::new();
    for batch in scene.list.batches() {
        let mut wanted = vec![DrawRecord::default(); batch.agents.len()];
        scene.world.draw_records(&scene.bakes[batch.bake], batch.agents, 0.5, &mut wanted).unwrap();
        assert_eq!(batch.records, wanted);
        all.extend(wanted);
    }
    assert_eq!(scene.list.records(), all);
    // A man is taken to lie within his height of his middle.
    assert_eq!(scene.list.batches().nth(1).unwrap().bounds, [[-2.0, -1.0, -22.0], [23.0, 3.0, -18.0]]);
}

#[test]
fn a_level_changes_only_once_its_limit_is_passed_by_a_tenth() {
    let mut scene = Scene::new(|_| {});
    scene.spawn("man", 0.0, 0.0);
    let levels = [9.9, 10.9, 11.1, 10.0, 9.1, 8.9, 60.0, 215.0, 225.0, 190.0, 175.0].map(|distance| {
        scene.look(&camera_at(0.0, distance));
        scene.drawn(false).first().map(|drawn| drawn.2)
    });
    let some = [0, 0, 1, 1, 1, 0, 2, 2].map(Some);
    assert_eq!(levels[..], [&some[..], &[None, None, Some(2)]].concat());
}

#[test]
fn an_agent_does_not_inherit_the_level_of_one_whose_place_it_takes() {
    let mut scene = Scene::new(|_| {});
    let first = scene.spawn("man", 0.0, -9.0);
    scene.look(&camera_at(0.0, 0.0));
    order(&mut scene.world, Command::Damage { agents: first.into(), amounts: vec![999.0], source: first });
    scene.world.step();
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), [(first, 0, 0)], "the dying are drawn");
    until(&mut scene.world, 30, |world| !world.contains(first));
    let second = scene.spawn("man", 0.0, -10.5);
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), [(second, 0, 1)]);
}

#[test]
fn shadows_have_their_own_level_and_distance_and_fall_in_from_outside_the_view() {
    let mut scene = Scene::new(|options| options.shadow_distance = 70.0);
    let [near, middle, far] = [-5.0, -60.0, -100.0].map(|z| scene.spawn("man", 0.0, z));
    // These are 5.7 m and 14 m from the view's edge.
    let [beside, _] = [28.0, 40.0].map(|x| scene.spawn("man", x, -20.0));
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), [(near, 0, 0), (middle, 0, 2), (far, 0, 2)]);
    assert_eq!(scene.drawn(true), [(near, 0, 1), (beside, 0, 1), (middle, 0, 2)]);
}

#[test]
fn the_nearest_keep_their_skeletons_until_another_is_clearly_nearer() {
    let mut scene = Scene::new(|options| options.skeletons = 2);
    let [left, middle, right] = [-2.0, 0.0, 2.0].map(|x| scene.spawn("man", x, -5.0));
    let mut look = |x, z| {
        scene.look(&camera_at(x, z));
        (scene.list.skeletons().to_vec(), Vec::from_iter(scene.drawn(false).iter().map(|drawn| drawn.0)))
    };
    assert_eq!(look(-2.0, 0.0), (vec![left, middle], vec![right]));
    assert_eq!(look(0.3, 0.0), (vec![left, middle], vec![right]));
    assert_eq!(look(2.0, 0.0), (vec![right, middle], vec![left]));
    assert_eq!(look(0.0, 20.0), (vec![EntityId::NONE; 2], vec![left, middle, right]));
}

#[test]
fn an_orthographic_camera_chooses_levels_by_its_zoom_alone() {
    let mut scene = Scene::new(|_| {});
    let [near, far] = [-5.0, -500.0].map(|z| scene.spawn("man", 0.0, z));
    scene.spawn("man", 30.0, -500.0);
    // The view is 40 m wide and high.
    scene.look(&Camera::new([0.0; 3], &Mat4::from_scale(Vec3::splat(1.0 / 20.0)).to_cols_array()).unwrap());
    assert_eq!(scene.drawn(false), [(near, 0, 1), (far, 0, 1)]);
}

#[test]
fn a_warm_list_allocates_nothing() {
    let mut scene = Scene::new(|options| (options.skeletons, options.shadow_distance) = (3, 30.0));
    spawn_each(&mut scene.world, "man", 0, &Vec::from_iter((1..99).map(|at| [0.0, -(at as f32)])));
    let camera = camera_at(0.0, 0.0);
    scene.look(&camera);
    assert_eq!(largest_allocation(|| scene.look(&camera)), 0);
}

#[test]
fn bad_levels_and_cameras_are_refused() {
    for (sizes, words) in [(vec![], "levels"), (vec![0.1, 0.2], "less than"), (vec![f32::NAN], "size")] {
        let mut options = DrawListOptions::default();
        options.level_sizes = sizes;
        fails(DrawList::new(options), words);
    }
    fails(Camera::new([0.0; 3], &[0.0; 16]), "no height");
    fails(Camera::new([f32::NAN; 3], &Mat4::IDENTITY.to_cols_array()), "position");
}
