//! Calls every function of the header from C, once with good arguments and once with each way of spoiling each of them.
//! A function or a parameter that is added is tested by its type, and one of a kind unknown here fails the test.

#[path = "common/native.rs"]
#[allow(dead_code)]
mod native;

use std::fmt::Write;

const HEADER: &str = include_str!("../include/throng.h");

/// Good arguments that the rules below do not give: part of a function's name, a parameter, and its value.
#[rustfmt::skip]
const SPECIAL: &[(&str, &str, &str)] = &[
    ("", "outbox", "good.outbox"), ("replay_step", "world", "good.replayed"), ("session_resync", "session", "good.guest"),
    ("set_viewpoint", "session", "good.server"), ("session_share", "session", "good.server"),
    ("session_raycast", "session", "good.server"), ("look_at", "session", "good.client"),
    ("spawner", "entity", "good.spawned"), ("", "agents", "&good.agent"), ("", "evaluate", "write_one"), ("", "user", "NULL"),
    ("character_load", "path", "\"builtin:figure.glb\""), ("content_load", "path", "\"builtin:crowds/head-on.toml\""),
    ("from_text", "text", "CONTENT"), ("find_joint", "name", "\"head\""), ("find_clip", "name", "\"run\""),
    ("find_team", "name", "\"red\""), ("content_character", "name", "\"figure\""),
    ("task_activate", "task", "2"), ("task_", "task", "1"), ("", "id", "1"), ("", "obstacle", "1"), ("", "player", "1"),
    ("session_receive", "from", "1"), ("", "tick", "99"), ("set_words", "count", "2"), ("set_words", "words", "(uint32_t[]){1, 1}"),
    ("transforms", "stride", "4"), ("latent_read", "size", "4"), ("latent_pack", "offset", "4"),
    ("read_handle", "inline_value", "ONES"), ("", "handle", "((throng_latent_handle){0xffff, 0})"),
    ("navmesh", "indices", "((uint32_t[]){0, 0, 0})"), ("navmesh", "index_count", "3"), ("load_navmesh", "path", "\"x.obj\""),
    ("machine_create", "definition", "MACHINE"), ("machine_create", "size", "sizeof MACHINE - 1"),
    ("files_add", "data", "MAP"), ("world_submit", "orders", "\"\\1\\0\""), ("world_submit", "size", "2"),
    ("end_tick", "world", "good.ruling"), ("end_step", "session", "good.stepping"), ("agent_state", "size", "1"),
    ("_state", "bytes", "ONES"), ("custom", "bytes", "ONES"), ("_state", "capacity", "sizeof *outputs"),
    ("", "sources", "(const char*[]){\"x\"}"),
    ("patrol", "points", "((throng_vec3[]){{5, 0, 5}, {9, 0, 5}})"), ("patrol", "point_count", "2"),
    ("form_up", "shape", "THRONG_FORMATION_SLOTS"),
    ("world_paint_ground", "kind", "\"water\""), ("world_add_floor", "kind", "\"open\""),
    ("builtin_file", "path", "\"builtin:figure.toml\""),
];

/// Parameters for which any number, or any handle left null, is good.
const FREE: &[&str] = &[
    "counter",
    "teams",
    "spawn_budget",
    "route_budget",
    "budget",
    "sequence",
    "cell",
    "target",
    "ward",
    "source",
    "user",
    "handle",
    "tag",
];
const OPTIONAL: &[(&str, &str)] = &[("load_map", "files"), ("load_navmesh", "files"), ("replay_open", "content")];

/// A good array of one struct, and spoilt ones.
fn structs(name: &str) -> Option<(&'static str, &'static [&'static str])> {
    Some(match name {
        "mask_group" => (".tasks = 1", &[".rule = 99", ".tasks = 33", r#".name = "\xff""#]),
        "latent_property" => (
            ".slot = 0",
            &[".type = 99", ".slot = -2", ".slot = -1", ".type = THRONG_TYPE_FLOAT, .slot = -1, .value = NOT_NUMBERS"],
        ),
        "latent_input" => (r#""x", 2"#, &[r#""x", 99"#, r#""\xff", 2"#, "NULL, 2"]),
        "prototype" => (
            "0",
            &[
                ".payload_size = 1",
                ".reference_count = 1",
                ".references = &(throng_reference){9, 0}, .reference_count = 1",
            ],
        ),
        "joint" => (
            ".parent = THRONG_NONE, .rest.rotation = {0, 0, 0, 1}",
            &[
                ".parent = 9, .rest.rotation = {1}",
                ".parent = THRONG_NONE, .rest.rotation = {NAN}",
                r#".name = "\xff""#,
            ],
        ),
        "binding" => ("0", &[".joint = 9", ".inverse_bind = {NAN}"]),
        "track" => (
            "0, 0, 0, ONES, 1, ONES, 3",
            &[
                "999, 0, 0, ONES, 1, ONES, 3",
                "0, 99, 0, ONES, 1, ONES, 3",
                "0, 0, 99, ONES, 1, ONES, 3",
                "0, 0, 0, NOT_NUMBERS, 1, ONES, 3",
                "0, 0, 0, ONES, 1, NOT_NUMBERS, 3",
                "0, 0, 0, ONES, 1, ONES, 2",
            ],
        ),
        "constraint" => (
            ".ik = 1, .forward.x = 1",
            &[
                ".ik = 99",
                ".ik = 1, .forward.x = NAN",
                ".ik = 1, .forward.x = 1, .joint = 999",
                ".ik = 1, .forward.x = 1, .pose = 1",
            ],
        ),
        "value" => (".type = THRONG_TYPE_FLOAT", &[".type = 99", ".type = THRONG_TYPE_FLOAT, .number = NAN"]),
        "vec3" => ("5, 0, 5", &["NAN, 0, 0", "0, INFINITY, 0"]),
        "plane" => ("{1, 0, 0}, 0", &["{NAN, 0, 0}, 0"]),
        "shape" => (".radius = 1", &[".radius = NAN", ".yaw = NAN", ".x = NAN", ".radius = -1"]),
        "floor" => (".shape.radius = 1", &[".shape.radius = NAN", ".heights = {NAN}", ".cell = 255"]),
        "grid" => ("0, 0, 1, 1, 1", &["NAN, 0, 1, 1, 1", "0, 0, NAN, 1, 1", "0, 0, 1, 0, 1", "0, 0, 1, 99999, 1"]),
        _ => return None,
    })
}

/// Spoilt fields of an option struct that is otherwise at its defaults.
fn spoilt_options(name: &str) -> &'static [&'static str] {
    match name {
        "request" => &["kind = 99", "kind = THRONG_REQUEST_TEARDOWN", "kind = THRONG_REQUEST_RELOAD"],
        "task_options" => &[
            "lock = 99",
            "stuck_speed = NAN",
            "draw_seconds = -1",
            r#"template_key = "\xff""#,
            r#"template_key = "y""#,
        ],
        "draw_list_options" => &["level_count = 0", "level_sizes = NULL", "level_sizes = ONES", "hysteresis = NAN"],
        "gltf_options" => &["files.id = good.freed"],
        "evaluate_options" => &["constraint_count = 1"],
        "load_options" => {
            &["files.id = good.world.id", "ground.id = good.freed", r#"map = "\xff""#, "character_count = 1"]
        }
        "navmesh_options" => &["cell_size = NAN", "baked_radius = -1", "offset = NAN"],
        "link" => &["from.x = NAN", "seconds = NAN", "motion = 99", "unit_count = 1", r#"name = "\xff""#],
        "world_options" => &["vectors = 99", "threads = 99999", "memory_limit = 1"],
        "placement" => &["team = 99", "yaw = NAN", "position.x = NAN", "position_count = 1"],
        "filter" => &["unit = 99", "seen_by_bit = 99"],
        "session_options" => &["player = 64", "input_delay = 0", "timeout_seconds = NAN"],
        "server_options" => &["frame_ticks = 0", "packet_bytes = 1", "timeout_seconds = NAN"],
        "client_options" => &["spare_frames = 99", "packet_bytes = 1", "timeout_seconds = NAN"],
        "viewpoint" => &["centre.x = NAN", "radius = -1"],
        other => panic!("say how to spoil a throng_{other}"),
    }
}

struct Function<'a> {
    name: &'a str,
    comment: &'a str,
    parameters: Vec<(&'a str, &'a str)>,
}

fn is_handle(name: &str) -> bool {
    HEADER.contains(&format!("typedef struct throng_{name} {{\n    uint64_t id;\n}}"))
}

impl Function<'_> {
    fn has(&self, parameter: &str) -> bool {
        self.parameters.iter().any(|known| known.1 == parameter)
    }

    fn blob(&self) -> Option<&'static str> {
        let blobs = [
            ("task_rebuild", "record"),
            ("machine_apply", "capture"),
            ("world_load", "save"),
            ("load_migrating", "save"),
            ("world_resync", "save"),
            ("save_diff", "save"),
            ("replay_open", "recording"),
            ("session_receive", "packet"),
        ];
        blobs.into_iter().find(|blob| self.name.ends_with(blob.0)).map(|blob| blob.1)
    }

    fn output(&self, at: usize) -> (String, Vec<String>) {
        let (kind, name) = self.parameters[at];
        let earlier = self.parameters[..at]
            .iter()
            .filter(|other| other.0.ends_with('*') && (!other.0.starts_with("const") || other.0.ends_with("**")));
        let place = if name == "count" && self.has("capacity") { 2 } else { earlier.count() };
        let optional = kind == "uint32_t *" && self.comment.contains("may be null");
        (format!("({kind})&outputs[{place}]"), Vec::from_iter((!optional).then(|| "NULL".into())))
    }

    /// The good argument for a parameter, and the bad ones.
    fn arguments(&self, at: usize) -> (String, Vec<String>) {
        let (kind, name) = self.parameters[at];
        let (pointer, bare) = (kind.ends_with('*'), kind.trim_start_matches("const ").trim_end_matches([' ', '*']));
        let short = bare.trim_start_matches("throng_");
        let plain =
            |good: &str, bad: &[&str]| (good.to_string(), bad.iter().map(|bad| bad.to_string()).collect::<Vec<_>>());
        let written = |fields: &str| format!("{}({bare}){{{fields}}})", if pointer { "(&" } else { "(" });
        // The struct or array that a size or a count is about.
        let subject = self.parameters[..at].iter().rfind(|other| other.0.ends_with('*')).map_or("", |other| other.0);
        if name != "user" && pointer && (!kind.starts_with("const") || kind.ends_with("**")) {
            return self.output(at);
        }
        let (mut good, mut bad) = match (kind, name) {
            _ if is_handle(short) => {
                let wrong = if short == "mask" { "good.world.id" } else { "good.mask.id" };
                let optional =
                    OPTIONAL.iter().any(|&(function, parameter)| self.name.ends_with(function) && parameter == name);
                (
                    format!("{}good.{short}", if pointer { "&" } else { "" }),
                    ["good.freed", wrong, "0"][..3 - usize::from(optional)].iter().map(|id| written(id)).collect(),
                )
            }
            _ if HEADER.contains(&format!("{bare}_defaults(")) => {
                let spoil = |field: &&str| format!("({bare}_defaults(INFO({short})), {short}.{field}, &{short})");
                return ("NULL".into(), spoilt_options(short).iter().chain(&["size = 0"]).map(spoil).collect());
            }
            _ if HEADER.contains(&format!("typedef uint32_t {bare};")) => plain("0", &["99"]),
            ("const throng_vec3 *", _) if self.name == "throng_task_patrol" => {
                plain("", &["((throng_vec3[]){{5, 0, 5}, {NAN, 0, 0}})"])
            }
            _ if structs(short).is_some() => {
                structs(short).map(|(good, bad)| (written(good), bad.iter().map(|bad| written(bad)).collect())).unwrap()
            }
            ("const char *", _) => plain("\"x\"", &[r#""\xff""#]),
            ("const char *const *", _) => plain("", &[r#"(const char*[]){"\xff"}"#, "(const char*[]){NULL}"]),
            ("const float *", _) => plain("ONES", &["NOT_NUMBERS"]),
            ("const uint32_t *", "joints") => plain("&(uint32_t){0}", &["&(uint32_t){9999}"]),
            ("const uint32_t *", "indices") => plain("", &["((uint32_t[]){0, 0, 1})"]),
            ("const uint32_t *" | "const uint8_t *" | "const throng_entity *", _) => plain(&written("1"), &[]),
            ("const void *", _) => {
                self.blob().map_or(plain("", &[]), |blob| plain(&format!("good.{blob}.data"), &["outputs[1].bytes"]))
            }
            ("float" | "double", _) => plain("1", &["NAN"]),
            ("bool", _) => plain("false", &[]),
            // Like a chase's target, an owner that has gone fails the task, and not the call.
            ("throng_entity", "owner") if self.name == "throng_task_claim" => plain("good.agent", &[]),
            ("throng_entity", _) => plain("good.agent", &["0", "77"]),
            ("uint32_t" | "uint8_t", _) => plain("0", &["0x7ffffff0"]),
            ("int32_t", "slot") => plain("0", &["-2", "40000"]),
            ("uint64_t", "key") | ("size_t", "most") => plain("1", &[]),
            ("uint64_t", "tick") => plain("", &["0"]),
            ("throng_latent_fn", _) => plain("", &["NULL"]),
            ("throng_latent_handle" | "void *", _) | ("size_t", "budget") => plain("0", &[]),
            // A list keeps the records that do not fit.
            ("size_t", "capacity") if self.name.ends_with("update_into") => plain("1", &["SIZE_MAX / 2"]),
            ("size_t", "capacity") => plain(&format!("sizeof *outputs / sizeof *({subject})0"), &["0"]),
            ("size_t", _) if name.ends_with("count") => plain("1", &["SIZE_MAX / 2"]),
            ("size_t", _) if subject == "const void *" => self.blob().map_or(plain("1", &["SIZE_MAX / 2"]), |blob| {
                plain(&format!("good.{blob}.size"), &[&format!("good.{blob}.size / 999")])
            }),
            ("size_t", _) if name.ends_with("stride") || name == "size" => {
                plain(&format!("sizeof *({subject})0"), &["1"])
            }
            _ => panic!("say what a good and a bad `{kind} {name}` is, for {}", self.name),
        };
        if let Some(special) = SPECIAL.iter().find(|special| self.name.contains(special.0) && special.1 == name) {
            good = special.2.into();
        }
        if self.name == "throng_save_diff" || self.name.ends_with("read_handle") && name == "size" {
            bad.truncate(usize::from(pointer));
        }
        bad.extend(pointer.then(|| "NULL".into()));
        bad.retain(|_| !FREE.contains(&name));
        (good, bad)
    }

    fn case(&self) -> String {
        let (good, bad): (Vec<_>, Vec<_>) = (0..self.parameters.len()).map(|at| self.arguments(at)).unzip();
        let mut text = String::from("set_up();\n");
        for (at, spoilt) in bad.iter().enumerate().flat_map(|(at, bad)| bad.iter().map(move |spoilt| (at, spoilt))) {
            let call = [&good[..at], std::slice::from_ref(spoilt), &good[at + 1..]].concat().join(", ");
            writeln!(
                text,
                "REFUSED({}({call}), {});",
                self.name,
                if self.parameters[at].1 == "capacity" { 2 } else { 3 }
            )
            .unwrap();
        }
        assert!(text.contains("REFUSED"), "nothing of {} is spoilt", self.name);
        writeln!(text, "OK({}({}));", self.name, good.join(", ")).unwrap();
        text + "discard(outputs[0].aligned), discard(outputs[1].aligned), tear_down();\n"
    }
}

#[test]
fn every_function_refuses_every_bad_argument_and_changes_nothing() {
    let mut functions = Vec::new();
    for (comment, declaration) in HEADER.split("\n\n").filter_map(|block| block.split_once("\nthrong_status ")) {
        let (name, list) = declaration.trim_end().trim_end_matches(");").split_once('(').unwrap();
        let parameters = list.split(',').map(str::trim).map(|text| text.split_at(text.rfind([' ', '*']).unwrap() + 1));
        functions.push(Function {
            name,
            comment,
            parameters: parameters.map(|(kind, name)| (kind.trim(), name)).collect(),
        });
    }
    assert_eq!(functions.len(), HEADER.matches("\nthrong_status throng_").count());

    let mut program = String::from("#include \"fixture.h\"\nstatic void discard(uint64_t id) {\n");
    for function in
        functions.iter().filter(|function| function.name.ends_with("_destroy") || function.name.ends_with("_release"))
    {
        writeln!(program, "while ({}(({}){{id}}) == THRONG_OK) continue;", function.name, function.parameters[0].0)
            .unwrap();
    }
    program += "}\n";
    for name in functions.iter().filter_map(|function| function.name.strip_suffix("_defaults")) {
        writeln!(program, "static {name} {};", &name["throng_".len()..]).unwrap();
    }
    program += &format!(
        "int main(void) {{\n{}return accepted > 0;\n}}\n",
        String::from_iter(functions.iter().map(Function::case))
    );
    let source = concat!(env!("CARGO_TARGET_TMPDIR"), "/bad_input.c");
    std::fs::write(source, program).unwrap();
    native::run(source, &[]);
}
