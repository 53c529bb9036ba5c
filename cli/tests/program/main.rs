//! The `throng` program, as scripts use it.

mod characters;
mod files;
mod meshes;
mod saves;

use serde_json::Value as Json;
use std::process::{Command, Output};
use tempfile::TempDir;

fn throng(folder: &TempDir, line: &str) -> Output {
    let assets = std::env::var("THRONG_TEST_ASSETS").unwrap_or_default();
    Command::new(env!("CARGO_BIN_EXE_throng"))
        .current_dir(folder)
        .args(line.split(' ').map(|word| word.replace("ASSETS", &assets)))
        .output()
        .unwrap()
}

fn json(folder: &TempDir, line: &str) -> Json {
    let output = throng(folder, &format!("{line} --json"));
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{line}: {}", String::from_utf8_lossy(&output.stderr)))
}

/// The message of a command that must fail.
#[track_caller]
fn refusal(folder: &TempDir, line: &str) -> String {
    let output = throng(folder, line);
    assert_eq!(output.status.code(), Some(1), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

/// A new folder with these files in it.
fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn a_movie_has_ten_frames_a_second_in_which_the_agents_move() {
    let folder = TempDir::new().unwrap();
    json(&folder, "run head-on --ticks 30 --movie été.gif");
    let mut movie = gif::Decoder::new(std::fs::File::open(folder.path().join("été.gif")).unwrap()).unwrap();
    let mut hundredths = 0;
    while let Some(frame) = movie.read_next_frame().unwrap() {
        assert!(frame.buffer.iter().any(|&index| Some(index) != frame.transparent));
        hundredths += frame.delay;
    }
    assert_eq!(hundredths, 110);
    assert!(refusal(&folder, "run head-on --movie out.mp4").contains("should end in .gif"));
}

#[test]
fn run_reports_a_scaled_scenario_and_draws_it() {
    let folder = TempDir::new().unwrap();
    let report = json(&folder, "run battle --agents 333 --ticks 20 --threads 2 --seed 5 --picture été.png");
    assert_eq!([&report["agents"], &report["alive"], &report["ticks"]], [333, 333, 20]);
    assert!(["median", "p99", "max"].map(|key| report["tick_ms"][key].as_f64().unwrap()).is_sorted());
    assert_eq!(
        report["checksum"],
        json(&folder, "run battle --agents 333 --ticks 20 --threads 7 --seed 5 --simd portable")["checksum"]
    );
    assert_ne!(report["checksum"], json(&folder, "run battle --agents 333 --ticks 20 --seed 6")["checksum"]);
    assert!(std::fs::read(folder.path().join("été.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_save_goes_on_and_a_recording_replays_even_when_cut_off() {
    let folder = TempDir::new().unwrap();
    let whole = json(&folder, "run horde --agents 200 --ticks 60 --record all.replay --save 60.save");
    json(&folder, "run horde --agents 200 --ticks 25 --save 25.save");
    let resumed = json(&folder, "run --load 25.save --ticks 35 --save resumed.save");
    assert_eq!((&resumed["checksum"], &resumed["ticks"]), (&whole["checksum"], &35.into()));
    assert_eq!(json(&folder, "replay all.replay")["checksum"], whole["checksum"]);
    assert!(throng(&folder, "diff 60.save resumed.save").status.success());
    assert_eq!(json(&folder, "diff 25.save 60.save")["field"], "tick");

    let bytes = std::fs::read(folder.path().join("all.replay")).unwrap();
    std::fs::write(folder.path().join("cut.replay"), &bytes[..bytes.len() - 300]).unwrap();
    let cut = json(&folder, "replay cut.replay");
    assert!(cut["cut_off"] == true && cut["verified"] == true && (1..60).contains(&cut["ticks"].as_u64().unwrap()));
}

#[test]
fn pose_inspect_and_bench_take_a_clip_by_name_or_index() {
    let folder = TempDir::new().unwrap();
    let pose = json(&folder, "pose builtin:figure.glb --clip run --time 99");
    assert_eq!(pose["nodes"], json(&folder, "pose builtin:figure.glb --clip 2 --time 0.7")["nodes"]);
    assert!(
        pose["nodes"][3]["name"] == "head" && pose["nodes"][3]["index"] == 3 && pose["nodes"][3]["matrix"][15] == 1.0
    );
    assert_eq!(json(&folder, "inspect builtin:figure.glb")["clips"][2]["name"], "run");
    assert!(
        json(&folder, "bench pose builtin:figure.glb --clip run --clip walk --characters 9")["us_per_character"]
            .is_f64()
    );
}

#[test]
fn bad_input_gets_one_message_that_names_the_file() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("junk"), b"\x01\x02 junk").unwrap();
    for (line, file) in [
        "run X",
        "check X",
        "run --map X",
        "run --character X",
        "run --load X",
        "replay X",
        "inspect X",
        "pose X --clip 0 --time 0",
        "diff X X",
        "path X --scen X",
    ]
    .into_iter()
    .flat_map(|line| [(line, "junk"), (line, "missing")])
    {
        let output = throng(&folder, &line.replace('X', file));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && message.starts_with("error: ") && message.contains(file),
            "{line}: {message}"
        );
        assert!(message.lines().count() <= 1 + usize::from(line.starts_with("check")), "{line}: {message}");
    }
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn routes_are_at_most_five_percent_and_a_cell_over_the_published_lengths() {
    for map in ["BigGameHunters", "den520d", "16room_000"] {
        let found =
            json(&TempDir::new().unwrap(), &format!("path ASSETS/maps/{map}.map --scen ASSETS/maps/{map}.map.scen"));
        let scen =
            std::fs::read_to_string(format!("{}/maps/{map}.map.scen", std::env::var("THRONG_TEST_ASSETS").unwrap()))
                .unwrap();
        let published =
            Vec::from_iter(scen.lines().skip(1).filter_map(|row| row.split_whitespace().nth(8)?.parse::<f64>().ok()));
        assert!(published.len() > 800 && found["lengths"].as_array().unwrap().len() == published.len());
        for (row, shortest) in published.into_iter().enumerate() {
            // A straight line is at most 8% shorter than a way in eight directions, so a shorter one went through a wall.
            let length = found["lengths"][row].as_f64().unwrap();
            assert!(
                length <= 1.05 * shortest + 1.0 && length >= 0.85 * shortest - 1.0,
                "{map}, row {row}: {length} for {shortest}"
            );
        }
    }
}

#[test]
fn a_run_under_the_referee_fails_on_a_finding_and_names_it() {
    let game = "teams = { a = {}, b = {} }
        units.man = { tree = 'fight', attack.damage = 1 }
        units.dreamer = { tree = 'dream', attack = {}, health = 1e4 }
        trees.fight.states = [{ name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] }, { name = 'look' }]
        trees.dream.states = [
          { name = 'fight', when = 'health < 10', tasks = [{ task = 'engage' }] },
          { name = 'stand', tasks = [{ task = 'wait' }] },
        ]
        scenario.seconds = 20
        scenario.armies = [
          { name = 'a', prefab = 'man', team = 'a', count = 1, at = [0, 0] },
          { name = 'b', prefab = 'dreamer', team = 'b', count = 1, at = [3, 0] },
        ]";
    let folder = folder_with(&[("game.toml", game)]);
    let output = throng(&folder, "run game.toml --referee");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && text.contains("1 finding") && text.contains(": dreamer "), "{text}");
    assert_eq!(json(&folder, "run game.toml --referee")["findings"][0]["fault"], 10);
    assert!(
        throng(&folder, "run game.toml").status.success() && throng(&folder, "run head-on --referee").status.success()
    );
}
