//! Fuzz targets for the files that a designer or an artist makes.

use super::{files, options, play};
use std::sync::LazyLock;
use throng::anim::{Character, GltfOptions, MatrixLayout, PoseFormat, PosePlan};
use throng::machine::{Evaluator, Instance, Machine, Step};
use throng::{Content, LoadOptions, Value, ValueType, World};

/// Loads the first of the files, and plays it.
fn load_and_play(list: &[(&str, &[u8])], load_options: &LoadOptions) -> bool {
    let Ok(content) = Content::load_from(&files(list), list[0].0, load_options) else { return false };
    if let Ok(mut world) = World::new(&content, &options()) {
        play(&mut world);
    }
    true
}

pub fn content(bytes: &[u8]) -> bool {
    let name = if bytes.starts_with(b"{") { "a.json" } else { "a.toml" };
    let mut load_options = LoadOptions::default();
    load_options.agents = bytes.windows(6).any(|word| word == b"armies").then_some(150);
    load_and_play(&[(name, bytes)], &load_options)
}

/// The same content without its characters, which take a hundred times as long to load as the rest.
pub fn without_characters(text: &str) -> String {
    let is_about_characters = |line: &str| {
        ["include", "machine", "character", "[characters]"].iter().any(|start| line.starts_with(start))
            || line.contains("figure.glb")
    };
    Vec::from_iter(text.lines().filter(|line| !is_about_characters(line))).join("\n")
}

pub fn content_seeds() -> Vec<Vec<u8>> {
    let arena = without_characters(crate::arena::TEXT);
    let scenario = "
        [scenario]
        armies = [
          { name = 'a', prefab = 'squad', team = 'blue', count = 8, at = [0, -18] },
          { name = 'b', prefab = 'ogre', team = 'red', count = 2, at = [14, 14], height = 5 },
        ]
        orders = [{ army = 'a', move_to = [0, 18], formation = 'line', template = 'storm' }, { army = 'b', chase = 'a' }]";
    let json = r#"{"units": {"u": {"speed": 2}}, "scenario": {"armies": [{"name": "a", "prefab": "u", "count": 3}]}}"#;
    let seeds = [
        arena + scenario,
        json.into(),
        without_characters(include_str!("../../../content/outbreak.toml"))
            .replace("[360, 360]", "[360, 360]\ncell_size = 4"),
        "ground.rows = ['..#.', '.W3.']\nunits.u = {}".into(),
        "include = 'builtin:soldiers.toml'".into(),
    ];
    seeds.map(String::into_bytes).into()
}

pub fn expression(bytes: &[u8]) -> bool {
    let inputs = [("f", ValueType::Float), ("i", ValueType::Int), ("v", ValueType::Vector), ("b", ValueType::Bool)];
    let Ok(compiled) = throng::expr::Expressions::new(&inputs, &[&String::from_utf8_lossy(bytes)]) else {
        return false;
    };
    let values = [Value::Float(3e38), Value::Int(i32::MIN), Value::Vector([0.0; 3]), Value::Bool(true)];
    compiled.evaluate(0, &values).unwrap();
    true
}

pub fn expression_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "if(b and i % -1 > abs(i), clamp(f * f, 1, -1), length(normalize(v) / 0)) + floor(f)",
        "not b or dot(v, vec(1, 2.5e3, sin(f))) <= min(distance(v, v), sqrt(lerp(v.x, cos(f), max(i, 2))))",
    ];
    seeds.map(Vec::from).into()
}

pub fn figure() -> &'static Character {
    static FIGURE: LazyLock<Character> = LazyLock::new(|| Character::load("builtin:figure.glb").unwrap());
    &FIGURE
}

/// Advances and poses an instance, and then takes on its own capture.
pub fn animate(mut instance: Instance) {
    let plan = PosePlan::new(instance.machine().skeleton(), PoseFormat::Local);
    let mut pose = vec![0.0; plan.floats()];
    let mut evaluator = Evaluator::default();
    for seconds in [0.03, 0.7, 40.0] {
        let step = Step::new(seconds).with_root_motion();
        evaluator.evaluate(std::slice::from_mut(&mut instance), step, &plan, &[], &mut pose).unwrap();
    }
    instance.apply(&instance.capture()).unwrap();
}

pub fn machine(bytes: &[u8]) -> bool {
    let Ok(machine) = Machine::new(figure(), "m.toml", bytes) else { return false };
    let mut instance = Instance::new(&machine);
    animate(instance.clone());
    for parameter in 0..machine.parameters().len() {
        // Only the value of its own type is taken.
        for value in [Value::Float(2.0), Value::Int(1), Value::Bool(true)] {
            _ = instance.set_parameter(parameter, value);
        }
    }
    animate(instance);
    true
}

pub const LAYERED_MACHINE: &str = r#"
parameters = { speed = { type = "float" }, side = { type = "float", default = 1 }, strike = { type = "trigger" } }
states = [
  { name = "idle", clip = "idle", speed = -1, mode = "ping_pong", start = 0.2 },
  { name = "move", pace = { freeze = "speed" }, blend = { x = "speed", motions = [{ clip = "walk", x = 1.3 }, { clip = "run", x = 2.4 }] } },
  { name = "dodge", blend = { x = "speed", y = "side", motions = [{ clip = "walk", x = 0, y = 1 }, { clip = "run", x = 1, y = 0 }, { clip = "hit", x = 2, y = 2 }] } },
  { name = "attack", clip = "attack", mode = "clamp", reach = { event = "blow", after = 0.3 } },
]
transitions = [
  { to = "attack", when = "strike", duration = 0.1, always = true, to_self = true },
  { from = "idle", to = "move", when = "speed > 0.3", interrupt = "destination" },
  { from = "attack", to = "dodge", exit_time = 0.9 },
]
clips.attack.events = [{ name = "blow", at = 0.5 }]
clips.walk.tags = [{ name = "left_foot", from = 0.1, to = 0.5, ease = 0.05 }]
layers = [{ name = "greeting", weight = 0.5, mask = { "upper_arm.r" = 1 }, states = [{ name = "wave", clip = "wave" }] }]
"#;

pub fn machine_seeds() -> Vec<Vec<u8>> {
    [LAYERED_MACHINE, "states = [{ name = 'a', clip = 'walk', pace = 1, plant = true }]"].map(Vec::from).into()
}

fn walk_on(ground: &str, file: (&str, &[u8])) -> bool {
    let game = format!(
        "{ground}
        units.u = {{}}
        scenario.armies = [{{ name = 'a', prefab = 'u', count = 9 }}]
        scenario.orders = [{{ army = 'a', move_to = [9, 9], height = 3, template = 't' }}]
        templates.t.unreachable = 'nearest'"
    );
    load_and_play(&[("a.toml", game.as_bytes()), file], &LoadOptions::default())
}

pub fn map(bytes: &[u8]) -> bool {
    walk_on("ground.map = 'm'", ("m", bytes))
}

pub fn map_seeds() -> Vec<Vec<u8>> {
    let rows = "..@.........\n.W3....TT...\nT......@..S.\n".repeat(4);
    vec![format!("type octile\nheight 12\nwidth 12\nmap\n{rows}").into()]
}

pub fn navmesh(bytes: &[u8]) -> bool {
    walk_on("ground = { cell_size = 0.5, navmesh = { file = 'm.obj', baked_radius = 0.5 } }", ("m.obj", bytes))
}

/// A floor, and a ramp from it to a deck above it.
pub fn navmesh_seeds() -> Vec<Vec<u8>> {
    let floor = "v -4 0 -4\nv 12 0 -4\nv 12 0 12\nv -4 0 12\nf 1 2 3 4\n";
    let ramp = "v 7 0 -2\nv 11 0 -2\nv 11 3 6\nv 7 3 6\nf 5/1 6/2/3 7//1\nf -4 -2 -1 # ramp\n";
    let deck = "v 7 3 11\nv 11 3 11\nf 8 7 10 9\n";
    vec![[floor, ramp, deck].concat().into()]
}

pub fn gltf(bytes: &[u8]) -> bool {
    let files = files(&[("a.glb", bytes)]);
    _ = throng::anim::crowd_mesh(&files, "a.glb", GltfOptions::default(), &[]);
    let mut mesh_options = throng::nav::NavmeshOptions::default();
    mesh_options.cell_size = 2.0;
    _ = throng::nav::Ground::load_navmesh(&files, "a.glb", mesh_options);

    let Ok(character) = Character::load_from(&files, "a.glb", GltfOptions::default()) else { return false };
    let plan = PosePlan::new(character.skeleton(), PoseFormat::Skinning(MatrixLayout::Rows3x4));
    for clip in 0..character.clips().len() {
        character.sample(clip, 0.3, &plan, &mut vec![0.0; plan.floats()]).unwrap();
    }
    let definition = b"states = [{ name = 'a', clip = '#0', pace = 1, plant = true }]";
    if let Ok(machine) = Machine::new(&character, "m.toml", definition) {
        animate(Instance::new(&machine));
    }
    true
}

pub fn gltf_seeds() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../fixtures/two-joints.glb").into(),
        include_bytes!("../../fixtures/figure-meshopt.glb").into(),
    ]
}
