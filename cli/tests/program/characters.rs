//! From a character's file to a fight.

use crate::{folder_with, json, throng};
use tempfile::TempDir;

/// Has two armies of the unit that `inspect --toml` defines fight for a while, and returns the definition.
fn start_from(file: &str, unit: &str) -> String {
    let printed = throng(&TempDir::new().unwrap(), &format!("inspect {file} --toml"));
    let definition = String::from_utf8(printed.stdout).unwrap();
    let game = format!(
        "include = 'start.toml'
        teams = {{ a = {{}}, b = {{}} }}
        templates.fight.interruptible = true
        scenario.armies = [
          {{ name = 'a', prefab = '{unit}', team = 'a', count = 9 }},
          {{ name = 'b', prefab = '{unit}', team = 'b', count = 2, at = [0, 5] }},
        ]
        scenario.orders = [{{ army = 'a', move_to = [0, 9], template = 'fight' }}]"
    );
    let folder = folder_with(&[("start.toml", &definition), ("game.toml", &game)]);
    assert_eq!(json(&folder, "run game.toml --ticks 600")["teams"]["b"], 0, "{file}");
    definition
}

#[test]
fn inspect_prints_a_definition_that_plays() {
    let definition = start_from("builtin:figure.glb", "figure");
    assert!(definition.contains("facing = \"+z\"\n") && definition.contains("run = { names = \"run\" }\n"));
    let report = json(&TempDir::new().unwrap(), "inspect builtin:figure.glb");
    assert!(report["facing"] == "+z" && report["roles"]["run"] == serde_json::json!({ "clip": 2, "stands_in": false }));
}

#[test]
fn a_clip_that_stands_in_is_reported_and_the_battle_is_fought() {
    let folder = TempDir::new().unwrap();
    let mut figure = include_bytes!("../../../content/figure.glb").to_vec();
    let name = figure.windows(7).position(|bytes| bytes == b"\"death\"").unwrap();
    figure[name + 1..][..5].copy_from_slice(b"dance");
    std::fs::write(folder.path().join("dancer.glb"), figure).unwrap();
    let warning = "machine \"figure\": the character has no death clip, so \"hit\" stands in";
    let line = "run battle --agents 20 --ticks 2 --character dancer.glb";
    assert_eq!(json(&folder, line)["warnings"], serde_json::json!([warning]));
    let checked = throng(&folder, "check battle --character dancer.glb");
    assert!(checked.status.success());
    assert_eq!(String::from_utf8(checked.stderr).unwrap(), format!("warning: {warning}\n"));
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn every_public_character_fights() {
    for name in
        "Alpaca Fox Fox-meshopt KenneyPlatformer KenneySoldier Knight Mannequiny RobotExpressive Rogue".split(' ')
    {
        let file = format!("ASSETS/characters/{name}.glb");
        let report = json(&TempDir::new().unwrap(), &format!("run battle --agents 60 --character {file}"));
        assert!(report["alive"].as_u64().unwrap() < 60, "{name}");
        start_from(&file, &name.to_lowercase().replace('-', "_"));
    }
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn a_new_unit_has_its_bodys_shape_and_a_pack_has_one_scale() {
    // Its scale, and its unit's height and radius.
    let size = |name: &str| {
        let (folder, file) = (TempDir::new().unwrap(), format!("ASSETS/characters/{name}.glb"));
        let definition = String::from_utf8(throng(&folder, &format!("inspect {file} --toml")).stdout).unwrap();
        let last = |key: &str| definition.lines().rev().find_map(|line| line.strip_prefix(key)?.parse::<f64>().ok());
        let height = last("height = ").unwrap();
        let own_height = json(&folder, &format!("inspect {file}"))["height"].as_f64().unwrap();
        [height / own_height, height, last("radius = ").unwrap()]
    };
    // The fox is 79 cm tall in its file, and its body is a metre long without its tail.
    let [_, height, radius] = size("Fox");
    assert!(height == 0.79 && (0.5..0.78).contains(&radius), "{height} and {radius}");
    assert_eq!(size("Mannequiny")[1..], [1.8, 0.4]);
    let [knight, rogue] = ["Knight", "Rogue"].map(|name| size(name)[0]);
    assert!((knight - 1.0).abs() < 0.01 && (rogue - 1.0).abs() < 0.01, "{knight} and {rogue}");
}
