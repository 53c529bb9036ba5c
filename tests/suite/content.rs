//! Loading, checking and reloading content.

use crate::crowd::{position, world};
use crate::support::*;
use throng::files::MemoryFiles;
use throng::{Content, Value};

fn load(files: &[(&str, &[u8])]) -> throng::Result<std::sync::Arc<Content>> {
    let mut memory = MemoryFiles::default();
    files.iter().for_each(|(path, bytes)| memory.insert(path, *bytes));
    Content::load_from(&memory, files[0].0, &Default::default())
}

#[test]
fn every_problem_is_reported_with_its_file_its_line_and_a_suggestion() {
    let army = b"include = 'units.toml'\n[prefabs.squad]\nmembers = [{ unit = 'knigt' }]\n[trees.t]\nstates = [\n{ name = 'a', when = 'helth < 1' },\n{ name = 'b', when = 'health + position' }]";
    for words in [
        "army.toml:3: ",
        "unit \"knigt\" is not defined; did you mean \"knight\"?",
        "army.toml:6: ",
        "did you mean \"health\"?",
        "army.toml:7: ",
    ] {
        fails(load(&[("army.toml", army), ("units.toml", b"[units.knight]")]), words);
    }
    for words in ["units.toml:2: ", "did you mean \"speed\"?", "units.toml:3: "] {
        fails(load(&[("units.toml", b"[units.knight]\nsped = 3\nradius = -1")]), words);
    }
    fails(load(&[("a.json", b"{\n\"units\": {\n\"u\": { \"speed\": \"fast\" } } }")]), "a.json:3: ");
    fails(load(&[("a.toml", b"version = 2")]), "version");
    fails(load(&[("a.toml", b"units.u.speed = nan")]), "a.toml:1: ");
}

#[test]
fn cycles_and_excess_are_refused() {
    fails(load(&[("a.toml", b"include = 'b.toml'"), ("b.toml", b"include = 'a.toml'")]), "cycle");
    fails(
        load(&[("a.toml", b"trees.t.states = [{ name = 'a', parent = 'b' }, { name = 'b', parent = 'a' }]")]),
        "cycle",
    );
    fails(load(&[("a.toml", &vec![b' '; throng::limits::CONTENT_BYTES + 1])]), "limit");
    let deep = String::from_iter((1..40).map(|at| format!("{{ name = 's{at}', parent = 's{}' }},", at - 1)));
    fails(Content::from_text("a.toml", &format!("trees.t.states = [{{ name = 's0' }}, {deep}]")), "16");
    fails(
        Content::from_text("a.toml", &format!("trees.t.states = [{{ name = 'a', when = '{}' }}]", "(".repeat(99_999))),
        "a.toml:1",
    );
    fails(Content::from_text("a.json", &"[".repeat(99_999)), "a.json");
    fails(Content::from_text("a.toml", &format!("a = {}", "[".repeat(99_999))), "a.toml");
    fails(Content::from_text("a.toml", "ground.size = [100000, 100000]"), "4096");
}

#[test]
fn json_and_toml_as_editors_save_them_give_one_result() {
    let toml = "[units.\"épéiste\"]\nspeed = 2\n[scenario]\narmies = [{ name = 'a', prefab = 'épéiste', count = 9 }]\norders = [{ army = 'a', move_to = [9, 9] }]\n";
    let json = r#"{"units": {"épéiste": {"speed": 2}}, "scenario": {"armies": [{"name": "a", "prefab": "épéiste", "count": 9}], "orders": [{"army": "a", "move_to": [9, 9]}]}}"#;
    let windows = format!("\u{feff}{}", toml.replace('\n', "\r\n"));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let sums = [
        ("a.toml", toml.as_bytes()),
        ("a.json", json.as_bytes()),
        ("armée.toml", windows.as_bytes()),
        ("a.toml", &wide),
    ]
    .map(|file| {
        let mut world = world(&load(&[file]).unwrap());
        run(&mut world, 20);
        assert_eq!(world.living(), [9]);
        world.checksum()
    });
    assert_eq!(sums, [sums[0]; 4]);
}

#[test]
fn a_reload_keeps_agents_and_their_variables_and_a_failed_one_changes_nothing() {
    let version = |speed: u32, more: &str| {
        format!(
            "{more}\nunits.u = {{ speed = {speed}, tree = 't' }}\ntrees.t = {{ variables.gold = 0, states = [{{ name = 'a', tasks = [{{ task = 'wait' }}] }}] }}"
        )
    };
    let mut world = world_of(&version(1, ""));
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    order(&mut world, throng::Command::SetVariable { agents: agent.into(), name: "gold".into(), value: Value::Int(7) });
    world.move_to(agent, &[[99.0, 0.0, 0.0]], Default::default()).unwrap();
    let before = world.checksum();
    fails(world.reload(&Content::from_text("b.toml", "units.v = {}").unwrap()), "unit \"u\"");
    assert_eq!(world.checksum(), before);

    world.reload(&Content::from_text("c.toml", &version(5, "units.a = {}")).unwrap()).unwrap();
    run(&mut world, 60);
    assert!(position(&world, agent).x > 8.0 && world.variable(agent, "gold") == Ok(Value::Int(7)));
    assert_eq!(world.agent(agent).unwrap().unit, world.content().find_unit("u").unwrap());
}

#[test]
fn a_broken_map_is_refused_with_its_line() {
    for (map, words) in [
        ("height 2\nwidth 2\nmap\n..\n.x\n", "m.map:5: column 2"),
        ("height 2\nwidth 2\nmap\n..\n", "1 of its 2 rows"),
        ("height 99999\nwidth 2\nmap\n", "4096"),
        ("", "not a Moving AI map"),
    ] {
        fails(load(&[("a.toml", b"ground.map = 'm.map'"), ("m.map", map.as_bytes())]), words);
    }
}

#[test]
fn reloading_the_same_content_changes_nothing() {
    use crate::crowd::{builtin, world};
    for name in ["siege", "outbreak", "village"] {
        let mut worlds = [(); 2].map(|_| world(&builtin(name, Some(600))));
        worlds.iter_mut().for_each(|world| run(world, 100));
        worlds[1].reload(&builtin(name, Some(600))).unwrap();
        for _ in 0..30 {
            assert_eq!(worlds[0].checksums(), worlds[1].checksums(), "{name}");
            worlds.iter_mut().for_each(|world| world.step());
        }
    }
}
