//! What the program does to the files around it.

use crate::{folder_with, json, refusal};
use tempfile::TempDir;

const GAME: &str = "include = 'parts/units.toml'
ground.map = 'field.map'
scenario.armies = [{ name = 'a', prefab = 'man', count = 2, at = [2, 2] }]";
const FIELD: &str = "type octile\nheight 4\nwidth 4\nmap\n....\n....\n....\n....\n";
const FILES: [(&str, &str); 3] = [("game.toml", GAME), ("parts/units.toml", "[units.man]"), ("field.map", FIELD)];

fn listing(folder: &TempDir) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn no_output_replaces_a_file_that_the_scenario_reads() {
    let folder = folder_with(&FILES);
    std::fs::hard_link(folder.path().join("game.toml"), folder.path().join("twin")).unwrap();
    for flag in ["--save", "--record", "--picture"] {
        for path in ["game.toml", "./parts/../game.toml", "twin", "parts/units.toml", "field.map"] {
            let message = refusal(&folder, &format!("run game.toml --ticks 1 {flag} {path}"));
            assert!(message.contains(flag) && message.contains(path) && message.contains("is read"), "{message}");
        }
    }
    assert!(refusal(&folder, "run --agents 2 --map field.map --save field.map").contains("is read"));
    for (path, text) in FILES {
        assert_eq!(std::fs::read_to_string(folder.path().join(path)).unwrap(), text);
    }
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = folder_with(&FILES);
    let before = listing(&folder);
    for (first, second) in [("--save", "--record"), ("--save", "--picture"), ("--record", "--picture")] {
        let message = refusal(&folder, &format!("run game.toml --ticks 1 {first} out {second} parts/../out"));
        assert!(message.contains(first) && message.contains(second) && message.contains("same file"), "{message}");
    }
    assert_eq!(listing(&folder), before);
}

#[test]
fn only_a_save_may_replace_the_save_that_was_loaded() {
    let folder = folder_with(&FILES);
    json(&folder, "run game.toml --ticks 2 --save slot");
    json(&folder, "run --load slot --ticks 3 --save slot");
    assert!(refusal(&folder, "run --load slot --ticks 1 --picture slot").contains("is read"));
    assert!(refusal(&folder, "run --load slot --ticks 1 --record slot").contains("is read"));
    assert_eq!(json(&folder, "run --load slot --ticks 1")["world_tick"], 6);
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    fn link(folder: &TempDir, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, folder.path().join(path)).unwrap();
    }

    #[test]
    fn a_link_hides_no_clash() {
        let folder = folder_with(&FILES);
        link(&folder, "alias", "game.toml");
        link(&folder, "here", ".");
        link(&folder, "dangling", "out");
        assert!(refusal(&folder, "run game.toml --ticks 1 --save alias").contains("is read"));
        assert!(refusal(&folder, "run alias --ticks 1 --save here/game.toml").contains("is read"));
        assert!(refusal(&folder, "run game.toml --ticks 1 --save out --record here/out").contains("same file"));
        assert!(refusal(&folder, "run game.toml --ticks 1 --save out --record dangling").contains("same file"));
    }

    #[test]
    fn a_save_goes_through_links_and_leaves_them_in_place() {
        let folder = folder_with(&FILES);
        link(&folder, "parts/latest", "real");
        link(&folder, "slot", "parts/latest");
        json(&folder, "run game.toml --ticks 2 --save slot");
        json(&folder, "run --load slot --ticks 3 --save slot");
        assert!(folder.path().join("slot").is_symlink() && folder.path().join("parts/latest").is_symlink());
        assert_eq!(json(&folder, "run --load parts/real --ticks 1")["world_tick"], 6);
        link(&folder, "circle", "circle");
        assert!(refusal(&folder, "run game.toml --ticks 1 --save circle").contains("circle: its links"));
    }

    #[test]
    fn a_file_that_is_replaced_stays_as_private_as_it_was() {
        use std::os::unix::fs::PermissionsExt;
        let folder = folder_with(&FILES);
        for (flag, name, mode) in [("--save", "a", 0o600), ("--record", "b", 0o640), ("--picture", "c.png", 0o664)] {
            let path = folder.path().join(name);
            std::fs::write(&path, "old").unwrap();
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(mode)).unwrap();
            json(&folder, &format!("run game.toml --ticks 1 {flag} {name}"));
            let now = path.metadata().unwrap();
            assert!(now.len() > 3 && now.permissions().mode() & 0o777 == mode, "{flag}");
        }
    }

    #[test]
    fn ctrl_c_leaves_only_a_replay_that_plays() {
        let folder = TempDir::new().unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_throng"))
            .current_dir(&folder)
            .args("run --agents 20 --ticks 100000000 --save a.save --picture a.png --record a.replay".split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(progress.next().unwrap().unwrap().starts_with("tick"));
        let interrupt = format!("kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT));
        assert_eq!(listing(&folder), ["a.replay"]);
        assert_eq!(json(&folder, "replay a.replay")["verified"], true);
    }

    #[test]
    fn dots_lead_up_from_where_a_linked_folder_really_is_and_a_save_remembers_that() {
        let game = "include = ['../units.toml', 'teams.toml']
            ground.map = '../field.map'
            scenario.armies = [{ name = 'a', prefab = 'man', team = 'red', count = 2, at = [2, 2] }]";
        let folder = folder_with(&[
            ("pack/levels/game.toml", game),
            ("pack/levels/teams.toml", "[teams.red]"),
            // The teams are reached by two spellings, and must be read once.
            ("pack/units.toml", "include = 'levels/teams.toml'\n[units.man]"),
            ("pack/field.map", FIELD),
            // Beside the link lies another file of the same name.
            ("units.toml", "[units.horse]"),
            ("all.toml", "include = ['units.toml', 'levels/game.toml']"),
        ]);
        link(&folder, "levels", "pack/levels");
        let direct = json(&folder, "run pack/levels/game.toml --ticks 4");
        assert_eq!(json(&folder, "run levels/game.toml --ticks 4")["checksum"], direct["checksum"]);

        let files = ["levels/game.toml", "levels/../levels/game.toml", "all.toml"];
        let mut checksums = Vec::new();
        for (index, file) in files.iter().enumerate() {
            checksums.push(json(&folder, &format!("run {file} --ticks 4"))["checksum"].clone());
            json(&folder, &format!("run {file} --ticks 1 --save {index}.save"));
        }
        std::fs::remove_dir_all(folder.path().join("pack")).unwrap();
        for (index, checksum) in checksums.iter().enumerate() {
            // The second save has been loaded and stored again.
            json(&folder, &format!("run --load {index}.save --ticks 1 --save again.save"));
            assert_eq!(&json(&folder, "run --load again.save --ticks 2")["checksum"], checksum);
        }
    }

    #[test]
    fn dots_lead_up_from_the_link_if_the_file_is_only_there() {
        let game = "include = '../units.toml'\nscenario.armies = [{ name = 'a', prefab = 'man', count = 2 }]";
        let folder = folder_with(&[("pack/levels/game.toml", game), ("units.toml", "[units.man]")]);
        link(&folder, "levels", "pack/levels");
        assert_eq!(json(&folder, "run levels/game.toml --ticks 1 --save a.save")["alive"], 2);
        assert_eq!(json(&folder, "run --load a.save --ticks 1")["alive"], 2);
    }
}
