//! Saves after a patch, the sync test, the memory limit, and finding what differs.

use crate::{folder_with, json, refusal, throng};
use serde_json::json;
use tempfile::TempDir;
use throng::{Command, Content, Placement, World};

const GAME: &str = "units = { knight = { tree = 'guard', attack.damage = 10 }, mule = {} }
trees.guard.states = [{ name = 'stand', tasks = [{ task = 'wait' }] }]
scenario.armies = [{ name = 'a', prefab = 'knight', count = 5 }, { name = 'b', prefab = 'mule', count = 3, at = [9, 9] }]";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1");

fn printed(folder: &TempDir, line: &str) -> String {
    String::from_utf8(throng(folder, line).stdout).unwrap()
}

#[test]
fn a_save_is_refused_after_a_balance_patch_unless_it_is_migrated() {
    let folder = folder_with(&[("old.toml", GAME), ("new.toml", &GAME.replace("damage = 10", "damage = 12"))]);
    let before = json(&folder, "run old.toml --ticks 10 --save a.save");
    assert!(before["migration"].is_null());
    let message = refusal(&folder, "run new.toml --load a.save");
    assert!(message.contains("unit \"knight\" differs") && message.contains("--migrate"), "{message}");

    let after = json(&folder, "run new.toml --load a.save --migrate --ticks 0 --save b.save");
    assert_eq!(after["migration"], json!([]));
    assert_eq!((&after["world_tick"], &after["checksum"]), (&json!(10), &before["checksum"]));
    assert!(printed(&folder, "run new.toml --load a.save --migrate --ticks 1").starts_with("migrated  nothing"));
    assert_eq!(json(&folder, "run new.toml --load b.save --ticks 5")["world_tick"], 15);
}

#[test]
fn a_migration_reports_what_it_restarted_and_dropped() {
    let patched = GAME.replace("'stand'", "'watch'").replace("mule", "horse");
    let folder = folder_with(&[("old.toml", GAME), ("new.toml", &patched)]);
    json(&folder, "run old.toml --ticks 10 --save a.save");
    let line = "run new.toml --load a.save --migrate --ticks 3 --record a.replay";
    let report = json(&folder, line);
    let changes = report["migration"].as_array().unwrap();
    assert!(changes.contains(&json!({ "kind": "dropped", "what": "unit \"mule\"", "agents": 3 })), "{changes:?}");
    assert!(changes.contains(&json!({ "kind": "restarted", "what": "tree \"guard\"", "agents": 5 })), "{changes:?}");
    assert_eq!(report["alive"], 5);
    assert!(printed(&folder, line).contains("migrated  dropped unit \"mule\" (3 agents)\n"));
    assert_eq!(json(&folder, "replay a.replay")["verified"], true);
}

#[test]
fn migrating_needs_a_save_and_a_scenario() {
    let folder = folder_with(&[("game.toml", GAME), ("junk", "junk")]);
    for (line, missing) in [("run game.toml --migrate", "--load"), ("run --load a.save --migrate", "<FILE>")] {
        let output = throng(&folder, line);
        assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains(missing), "{line}");
    }
    assert!(refusal(&folder, "run game.toml --load junk --migrate").starts_with("error: junk: "));
}

#[test]
fn a_replay_of_the_first_release_says_that_its_rules_were_other_and_can_be_migrated() {
    let folder = TempDir::new().unwrap();
    std::fs::copy(format!("{FIXTURES}/replay.throng"), folder.path().join("old.replay")).unwrap();
    let output = throng(&folder, "replay old.replay");
    assert!(output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains("revision 1 of the rules"));
    assert!(String::from_utf8(output.stdout).unwrap().contains("other rules"));
    let alive = json(&folder, "run --load old.replay --ticks 0")["alive"].clone();
    assert_eq!(json(&folder, "run battle --load old.replay --migrate --ticks 0")["alive"], alive);
}

#[test]
fn the_sync_test_changes_no_result() {
    let (folder, line) = (TempDir::new().unwrap(), "run clash --agents 200 --ticks 90");
    let (plain, tested) = (json(&folder, line), json(&folder, &format!("{line} --sync-test --record a.replay")));
    assert_eq!((&plain["sync_tested"], &tested["sync_tested"]), (&json!(false), &json!(true)));
    assert_eq!(tested["checksum"], plain["checksum"]);
    assert_eq!(json(&folder, "replay a.replay")["checksum"], plain["checksum"]);
}

#[test]
fn a_scenario_or_a_save_that_is_past_the_memory_limit_is_refused() {
    let folder = TempDir::new().unwrap();
    let report = json(&folder, "run battle --agents 20000 --ticks 2 --memory-limit 0.5GiB --save a.save");
    assert_eq!(report["alive"], 20_000);
    for line in
        ["run battle --agents 20000", "run --load a.save", "run battle --load a.save --migrate", "replay a.save"]
    {
        let message = refusal(&folder, &format!("{line} --memory-limit 3MB"));
        assert!(message.contains("limit"), "{line}: {message}");
    }
    assert_eq!(throng(&folder, "run --memory-limit plenty").status.code(), Some(2));
}

#[test]
fn diff_names_the_games_own_state_for_the_world_and_for_an_agent() {
    let folder = TempDir::new().unwrap();
    let mut world = World::new(&Content::from_text("game.toml", "[units.mule]").unwrap(), &Default::default()).unwrap();
    let mules = world.spawn("mule", 2, Placement::default()).unwrap();
    for (file, gold, load) in [("a", 5, 1), ("b", 7, 1), ("c", 5, 2)] {
        world.execute(Command::SetGameState { name: "gold".into(), bytes: vec![0, gold] }).unwrap();
        world
            .execute(Command::SetAgentState {
                agents: mules[1].into(),
                name: "load".into(),
                size: 1,
                bytes: vec![load],
            })
            .unwrap();
        std::fs::write(folder.path().join(file), world.save().unwrap()).unwrap();
    }
    assert!(printed(&folder, "diff a b").starts_with("game.gold[1] is 5 in the first and 7 in the second\n"));
    let found = json(&folder, "diff a c");
    assert_eq!((&found["agent"], &found["field"]), (&json!(mules[1].to_string()), &json!("game.load[0]")));
    assert_eq!(throng(&folder, "diff a c").status.code(), Some(1));
}

#[test]
fn a_replay_gives_the_picture_of_the_run_that_it_recorded_and_is_not_written_over() {
    let folder = TempDir::new().unwrap();
    json(&folder, "run horde --agents 20 --ticks 20 --record game.replay --picture run.png");
    json(&folder, "replay game.replay --picture replay.png");
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert!(read("run.png") == read("replay.png"));
    assert!(!throng(&folder, "replay game.replay --picture game.replay").status.success());
    assert_eq!(json(&folder, "replay game.replay")["verified"], true);
}
