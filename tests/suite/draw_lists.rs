//! Culling, levels of detail, shadows and the pool of skeletons.

use crate::allocation::largest_allocation;
use crate::support::*;
use glam::{Mat4, Vec3, Vec3Swizzles};
use throng::anim::{MatrixLayout, PoseFormat, PosePlan};
use throng::machine::BakedClips;
use throng::{Camera, Command, DrawList, DrawListOptions, DrawLook, DrawRecord, EntityId, StyleField, World};

const UNITS: &str = "include = 'builtin:figure.toml'
units.man = { machine = 'figure', height = 2, dying_seconds = 0.1 }
units.giant = { machine = 'figure', scale = 4, height = 8 }
units.ghost = {}
teams = { a = {}, b = {} }
fog = { size = [400, 400], origin = [-200, -200] }
effects = { cursed = {}, grown.modifiers.size.scale = 2 }";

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

    /// The record and the look with which an agent is drawn in the view.
    fn shown(&self, agent: EntityId) -> Option<(DrawRecord, DrawLook)> {
        let place = |batch: throng::DrawBatch| Some(batch.first + batch.agents.iter().position(|&own| own == agent)?);
        self.list.batches().find_map(place).map(|at| (self.list.records()[at], self.list.looks()[at]))
    }

    fn hurt(&mut self, agent: EntityId, amount: f32) {
        order(&mut self.world, Command::Damage { agents: agent.into(), amounts: vec![amount], source: agent });
        self.world.step();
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
fn a_look_has_the_hosts_style_and_the_time_since_a_hit() {
    let mut scene = Scene::new(|options| options.looks = true);
    let [plain, styled, hidden] = [-1.0, 0.0, 1.0].map(|x| scene.spawn("man", x, -20.0));
    let Scene { world, list, .. } = &mut scene;
    list.set_unit(world.content().find_unit("man").unwrap(), true, 0b110).unwrap();
    list.set_style(world, &[styled, hidden], StyleField::Scale, &[3.0, 0.0]).unwrap();
    list.set_style(world, &[styled], StyleField::Tint, &[1.0, 0.5, 0.0]).unwrap();
    list.set_style(world, &[styled], StyleField::Selected, &[1.0]).unwrap();
    list.set_style(world, &[styled], StyleField::HiddenParts, &[1.0]).unwrap();
    list.set_style(world, &[styled], StyleField::Custom, &[1.0, 2.0, 3.0, 4.0]).unwrap();
    fails(list.set_style(world, &[plain], StyleField::Tint, &[1.0]), "3 floats");
    fails(list.set_style(world, &[plain], StyleField::Scale, &[f32::NAN]), "scale");
    let camera = camera_at(0.0, 0.0);
    scene.look(&camera);
    assert_eq!(scene.drawn(false), [(styled, 0, 0), (plain, 0, 1)]);
    let (record, look) = scene.shown(styled).unwrap();
    assert_eq!((record.scale, look.height, look.selection), (3.0, 6.0, 3.0 * 0.4));
    assert_eq!((look.tint, look.hidden_parts, look.custom), (0xff_80_00 as f32, 1.0, [1.0, 2.0, 3.0, 4.0]));
    let (_, before) = scene.shown(plain).unwrap();
    assert_eq!((before.since_hit, before.since_died, before.hidden_parts), (DrawLook::NEVER, -1.0, 6.0));
    assert_ne!(before.variety, look.variety);

    scene.hurt(plain, 10.0);
    scene.look(&camera);
    for _ in 0..3 {
        scene.world.step();
    }
    scene.look(&camera);
    let (_, after) = scene.shown(plain).unwrap();
    assert!((after.since_hit - 3.5 / 30.0).abs() < 1e-6, "{after:?}");
    assert_eq!(after.variety, before.variety);
}

#[test]
fn a_look_has_an_agents_effects_and_the_size_that_they_give_it() {
    let mut scene = Scene::new(|options| options.looks = true);
    let man = scene.spawn("man", 0.0, -15.0);
    order(&mut scene.world, Command::ApplyEffect { agents: man.into(), effect: "grown".into(), source: man });
    scene.world.step();
    scene.look(&camera_at(0.0, 0.0));
    let (record, look) = scene.shown(man).unwrap();
    assert_eq!((look.effects, look.height, record.scale, scene.drawn(false)), (2.0, 4.0, 2.0, vec![(man, 0, 0)]));
}

#[test]
fn a_list_for_one_team_leaves_out_what_the_fog_hides() {
    let mut scene = Scene::new(|options| options.seen_by = Some(0));
    let [scout, near, _far] =
        [(0, -20.0), (1, -25.0), (1, -45.0)].map(|(team, z)| spawn(&mut scene.world, "man", team, 0.0, z));
    run(&mut scene.world, 30);
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), [(scout, 0, 1), (near, 0, 1)]);
    let Scene { world, list, .. } = &mut Scene::new(|options| options.seen_by = Some(256));
    fails(world.update_draw_list(list, &camera_at(0.0, 0.0), &[], 1.0), "team 256");
}

#[test]
fn the_newest_corpses_are_drawn_after_the_world_has_removed_them() {
    let mut scene = Scene::new(|options| (options.looks, options.corpses) = (true, 2));
    let men = [-1.0, 0.0, 1.0].map(|x| scene.spawn("man", x, -20.0));
    for man in men {
        scene.hurt(man, 999.0);
        // They die out of sight, and each is gone within a second.
        for _ in 0..30 {
            scene.look(&camera_at(0.0, -99.0));
            scene.world.step();
        }
    }
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!((scene.world.agents().count(), scene.drawn(false)), (0, vec![(men[1], 0, 1), (men[2], 0, 1)]));
    let (record, look) = scene.shown(men[2]).unwrap();
    assert!((record.position[0] - 1.0).abs() < 0.1 && (look.since_died - 1.0).abs() < 0.1, "{record:?} {look:?}");
    scene.list.forget();
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.drawn(false), []);
}

#[test]
fn previous_records_follow_their_agents_from_batch_to_batch() {
    let mut scene = Scene::new(|options| (options.looks, options.previous_records) = (true, true));
    let men = [-5.0, -20.0].map(|z| scene.spawn("man", 0.0, z));
    scene.world.step();
    scene.look(&camera_at(0.0, 0.0));
    assert_eq!(scene.list.previous_records(), scene.list.records());
    let before = men.map(|man| scene.shown(man).unwrap().0);
    scene.world.step();
    scene.list.set_style(&scene.world, &men[1..], StyleField::Scale, &[9.0]).unwrap();
    scene.look(&camera_at(0.0, 20.0));
    assert_eq!(scene.drawn(false), [(men[1], 0, 0), (men[0], 0, 1)]);
    assert_eq!(scene.list.previous_records(), [before[1], before[0]]);
}

#[test]
fn a_baked_upper_layer_gives_the_exact_pose() {
    let mut world = world_of(
        "characters.figure.file = 'builtin:figure.glb'
        units.man.machine = 'm'
        machines.m.character = 'figure'
        machines.m.states = [{ name = 'run', clip = 'run' }]
        machines.m.layers = [{ name = 'arms', mask = { spine = 1 }, states = [{ name = 'a', clip = 'attack' }] }]",
    );
    let man = spawn(&mut world, "man", 0, 0.0, -5.0);
    for _ in 0..11 {
        world.step();
    }
    let machine = world.content().unit_machine(0).unwrap();
    let bake = BakedClips::layered(machine, 240.0).unwrap();
    let mut options = DrawListOptions::default();
    options.looks = true;
    let mut list = DrawList::new(options).unwrap();
    world.update_draw_list(&mut list, &camera_at(0.0, 0.0), &[&bake], 0.5).unwrap();
    let (record, look) = (list.records()[0], list.looks()[0]);
    assert_eq!((record.weights[0], look.layer_weights), (1.0, [1.0, 0.0]));

    let plan = PosePlan::new(machine.skeleton(), PoseFormat::Skinning(MatrixLayout::Columns4x4));
    let mut exact = vec![0.0; plan.floats()];
    world.poses(&[man], 0.5, &plan, throng::Space::Model, &[], &mut exact).unwrap();
    let floats = |frame: usize, binding: usize| &bake.texels()[12 * (frame * bake.bindings() + binding)..][..12];
    let matrix =
        |frame, binding| Mat4::from_cols_slice(&[floats(frame, binding), &[0., 0., 0., 1.]].concat()).transpose();
    let sample = |frame: f32, binding| {
        matrix(frame as usize, binding) * (1.0 - frame.fract()) + matrix(frame as usize + 1, binding) * frame.fract()
    };
    let mut masked = 0;
    for (binding, wanted) in exact.chunks(16).enumerate() {
        let mask = floats(bake.mask_frame().unwrap(), binding);
        let mut found = sample(record.frames[0], binding);
        if mask[0] == 1.0 {
            masked += 1;
            found = sample(record.frames[0], mask[1] as usize) * sample(look.layer_frames[0], binding);
        }
        assert!(found.abs_diff_eq(Mat4::from_cols_slice(wanted), 0.005), "binding {binding}");
    }
    assert_eq!(masked, 8, "the spine, the head and two arms of three joints");
}

#[test]
fn a_crowd_is_culled_levelled_and_boxed_as_plain_geometry_says() {
    let mut scene = Scene::new(|options| options.shadow_distance = 80.0);
    let mut dice = Dice(4);
    let place = |dice: &mut Dice| Vec3::new(dice.within(150.0), 0.0, dice.within(150.0) - 90.0);
    let crowd = Vec::from_iter((0..203).map(|_| (dice.pick(&["man", "giant", "ghost"]), place(&mut dice))));
    let agents = Vec::from_iter(crowd.iter().map(|&(unit, at)| scene.spawn(unit, at.x, at.z)));
    scene.look(&camera_at(0.0, 0.0));
    let mut wanted = [Vec::new(), Vec::new()];
    for (&agent, &(unit, _)) in agents.iter().zip(&crowd).filter(|(_, own)| own.0 != "ghost") {
        let (bake, height) = if unit == "man" { (0, 2.0) } else { (1, 8.0) };
        let centre = Vec3::from(scene.world.agent(agent).unwrap().position) + Vec3::Y * (0.5 * height);
        let offset = centre - Vec3::Y;
        let level = [0.1, 0.02, 0.005].iter().filter(|&&least| 0.5 * height / offset.length() < least).count();
        let outside = (offset.xy().abs().max_element() + offset.z) * 0.5f32.sqrt() - height;
        if level < 3 && outside <= 0.0 {
            wanted[0].push((agent, bake, level));
            let batch = scene.list.batches().find(|batch| batch.agents.contains(&agent)).unwrap();
            let [low, high] = batch.bounds.map(Vec3::from);
            assert!((centre - low).min(high - centre).min_element() > height - 1e-3);
        }
        if level < 3 && outside <= 5.0 && offset.length() < 80.0 {
            wanted[1].push((agent, bake, level.max(1)));
        }
    }
    for (shadow, mut wanted) in [false, true].into_iter().zip(wanted) {
        wanted.sort_by_key(|&(agent, bake, level)| (bake, level, agent.slot()));
        assert!(wanted.len() > 5);
        assert_eq!(scene.drawn(shadow), wanted);
    }
}

#[test]
fn records_go_into_the_hosts_arrays_if_all_fit_and_otherwise_stay_in_the_list() {
    let mut scene = Scene::new(|options| options.looks = true);
    for step in 0..11 {
        scene.spawn("man", 0.0, -5.0 - 4.0 * step as f32);
    }
    scene.look(&camera_at(0.0, 0.0));
    let own = (scene.list.records().to_vec(), scene.list.looks().to_vec());
    for room in [11, 10] {
        let (mut records, mut looks) = (vec![DrawRecord::default(); room], vec![DrawLook::default(); room]);
        let Scene { world, bakes, list } = &mut scene;
        world.update_draw_list_into(list, &camera_at(0.0, 0.0), &[&bakes[0]], 0.5, &mut records, &mut looks).unwrap();
        assert_eq!(list.record_count(), 11);
        if room == 11 {
            assert_eq!((records, looks), own);
            assert!(list.records().is_empty() && list.looks().is_empty());
        } else {
            assert_eq!((list.records(), list.looks()), (&own.0[..], &own.1[..]));
            assert_eq!(records, [DrawRecord::default(); 10]);
        }
    }
}

#[test]
fn a_warm_list_allocates_nothing() {
    let mut scene = Scene::new(|options| (options.skeletons, options.shadow_distance, options.looks) = (3, 30.0, true));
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
