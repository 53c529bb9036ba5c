//! Any character is fitted to a game: its clips are found, and it is turned and sized.

use crate::characters::pose;
use crate::crowd::world;
use crate::glb::Glb;
use crate::support::*;
use glam::{Mat4, Vec3};
use serde_json::json;
use std::sync::Arc;
use throng::anim::{Character, ClipRole, Facing, MatrixLayout, PoseFormat, PosePlan};
use throng::files::MemoryFiles;
use throng::machine::Machine;
use throng::{Content, LoadOptions, Space};

const MACHINE: &str = "machines.m = { character = 'c', states = [{ name = 'a', clip = '#3' }] }";

fn content(files: &[(&str, &Glb)], text: &str, options: &LoadOptions) -> throng::Result<Arc<Content>> {
    let mut memory = MemoryFiles::default();
    memory.insert("a.toml", text);
    for (path, glb) in files {
        memory.insert(path, glb.to_vec());
    }
    Content::load_from(&memory, "a.toml", options)
}

/// The skinning matrices, in the world, of an agent in the middle of its attack.
fn skin(glb: &Glb, character: &str, unit: &str) -> Vec<Mat4> {
    let text = format!("{MACHINE}\n[characters.c]\nfile = 'c.glb'\n{character}\n[units.u]\nmachine = 'm'\n{unit}");
    let mut world = world(&content(&[("c.glb", glb)], &text, &LoadOptions::default()).unwrap());
    let agent = spawn(&mut world, "u", 0, 0.0, 0.0);
    run(&mut world, 12);
    let skeleton = world.content().character("c").unwrap().skeleton();
    let plan = PosePlan::new(skeleton, PoseFormat::Skinning(MatrixLayout::Columns4x4));
    let mut floats = vec![0.0; plan.floats()];
    world.poses(&[agent], 1.0, &plan, Space::World, &[], &mut floats).unwrap();
    floats.chunks(16).map(Mat4::from_cols_slice).collect()
}

#[track_caller]
fn assert_alike(found: &[Mat4], wanted: &[Mat4]) {
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.iter().zip(wanted) {
        assert!(found.abs_diff_eq(*wanted, 0.002), "{found} for {wanted}");
    }
}

#[test]
fn a_rig_that_faces_any_way_is_drawn_like_the_figure() {
    let figure = skin(&Glb::figure(), "", "");
    assert_eq!(Glb::mixamo().character().facing(), Some(Facing::MinusZ));
    assert_alike(&skin(&Glb::mixamo(), "facing = '-z'", ""), &figure);
    assert_alike(&skin(&Glb::mixamo(), "facing = 'auto'", ""), &figure);
    let about_face = Mat4::from_scale(Vec3::new(-1.0, 1.0, -1.0));
    assert_alike(&skin(&Glb::mixamo(), "", ""), &Vec::from_iter(figure.iter().map(|matrix| about_face * *matrix)));
    for (sine, facing) in [(1, "+x"), (-1, "-x")] {
        let mut glb = Glb::figure();
        glb.put_under(json!({ "rotation": [0, sine, 0, 1] }));
        assert_eq!(glb.character().facing().map(Facing::name), Some(facing));
        assert_alike(&skin(&glb, &format!("facing = '{facing}'"), ""), &figure);
    }
}

#[test]
fn a_height_sizes_a_character_and_stands_it_on_the_ground() {
    let figure = Glb::figure();
    let bounds = figure.document["accessors"].as_array().unwrap().iter().filter(|own| own["max"][2].is_number());
    let top = bounds.map(|own| own["max"][1].as_f64().unwrap()).fold(0.0, f64::max) as f32;
    assert!((Glb::mixamo().character().height().unwrap() - top).abs() < 1e-4);

    let mut sunken_giant = Glb::mixamo();
    sunken_giant.put_under(json!({ "scale": [40, 40, 40], "translation": [0, -30, 0] }));
    let found = skin(&sunken_giant, &format!("facing = '-z'\nheight = {}", 2.0 * top), "");
    assert_alike(&found, &skin(&figure, "scale = 2", ""));
    assert_alike(&found, &skin(&figure, "scale = 0.5", "scale = 4"));
    let both = "characters.c = { file = 'c.glb', height = 2, scale = 1 }";
    fails(content(&[("c.glb", &figure)], both, &LoadOptions::default()), "a.toml:1: give `scale` or `height`");
}

#[test]
fn a_character_from_the_host_is_turned_too_and_the_hosts_own_is_left_alone() {
    let mut options = LoadOptions::default();
    options.characters.insert("c".into(), Glb::mixamo().character());
    let content = content(&[], "characters.c.facing = '-z'", &options).unwrap();
    let hand = |character: &Character| pose(character, 3, 0.4)[9].w_axis.truncate();
    let wanted = hand(&Glb::figure().character());
    assert!(hand(content.character("c").unwrap()).distance(wanted) < 1e-3);
    assert!(hand(&options.characters["c"]).distance(wanted * Vec3::new(-1.0, 1.0, -1.0)) < 1e-3);
}

#[test]
fn a_missing_clip_is_reported_and_only_an_idle_is_needed() {
    let mut options = LoadOptions::default();
    options.character_file = Some("c.glb".into());
    let load = |clips: &[(usize, &str)]| {
        let mut glb = Glb::figure();
        glb.keep_clips(clips);
        content(&[("c.glb", &glb)], "include = 'builtin:battle.toml'", &options)
    };
    assert_eq!(Content::load("builtin:figure.toml").unwrap().warnings().count(), 0);
    let warnings = Vec::from_iter(load(&[(0, "Rig|Idle"), (2, "Rig|Gallop")]).unwrap().warnings());
    assert!(
        warnings.contains(&"machine \"figure\": the character has no walk clip, so \"Rig|Gallop\" stands in".into())
    );
    assert_eq!(warnings.len(), 6);
    assert_eq!(load(&[(0, "idle_root.001")]).unwrap().warnings().count(), 7);
    let error = load(&[(1, "Walk"), (7, "")]).unwrap_err().to_string();
    assert!(error.contains("idle") && error.contains("\"Walk\", \"#1\"") && error.lines().count() == 1, "{error}");
}

#[test]
fn clips_that_mixamo_left_unnamed_go_by_their_files_names() {
    let [mut idle, mut run] = [Glb::mixamo(), Glb::mixamo()];
    idle.keep_clips(&[(0, "mixamo.com")]);
    run.keep_clips(&[(2, "Armature|mixamo.com|Layer0")]);
    let text = "characters.c = { file = 'art/Breathing Idle.glb', clip_files = 'art/Fast Run.glb', facing = 'auto' }";
    let files = [("art/Breathing Idle.glb", &idle), ("art/Fast Run.glb", &run)];
    let content = content(&files, text, &LoadOptions::default()).unwrap();
    let character = content.character("c").unwrap();
    assert_eq!([ClipRole::Idle, ClipRole::Run].map(|role| character.find_role(role).unwrap().clip), [0, 1]);
    assert_eq!(character.facing(), Some(Facing::PlusZ));
}

#[test]
fn an_index_names_a_clip_wherever_a_name_does() {
    let figure = Glb::figure().character();
    // Only the run, which has index 2, lasts 0.7 s and so has no room for this event.
    let late = "events = [{ name = 'e', seconds = 0.8 }]";
    for clips in [
        format!("clips.a = {{ names = ['none', '#2'], {late} }}\nstates = [{{ name = 's', clip = 'a' }}]"),
        format!("clips.a = {{ names = '#2', role = 'idle', {late} }}\nstates = [{{ name = 's', clip = 'a' }}]"),
        format!(
            "clips.'#2'.{late}\nstates = [{{ name = 's', blend = {{ x = 0, motions = [{{ clip = '#2', x = 0 }}] }} }}]"
        ),
    ] {
        fails(Machine::new(&figure, "m.toml", clips.as_bytes()), "past the clip's 0.7 s");
    }
    fails(Machine::new(&figure, "m.toml", b"states = [{ name = 's', clip = '#8' }]"), "clip 8 is out of range");
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn the_clips_of_public_characters_are_found() {
    // For idle, walk, run, attack, shoot, hit and death. A dash is one that the file does not have.
    for (file, wanted) in [
        ("Knight", "Idle Walking_A Running_A 1H_Melee_Attack_Chop 1H_Ranged_Shoot Hit_A Death_A"),
        ("Alpaca", "Idle Walk Gallop Attack_Headbutt - Idle_HitReact_Left Death"),
        ("Fox", "Survey Walk Run - - - -"),
        ("KenneySoldier", "idle walk sprint attack-melee-right holding-right-shoot - die"),
        ("KenneyPlatformer", "idle walk - - - - -"),
        ("Mannequiny", "idle_root.001 - run_root.001 fight_punch_root.001 - - -"),
        ("RobotExpressive", "Idle Walking Running Punch - - Death"),
    ] {
        let character = Character::load(&asset(&format!("characters/{file}.glb"))).unwrap();
        let name = |&role: &ClipRole| {
            let found = character.find_role(role).unwrap();
            let name = character.clips()[found.clip].name().trim_start_matches("AnimalArmature|");
            if found.made_for == role { name } else { "-" }
        };
        assert_eq!(Vec::from_iter(ClipRole::ALL[..7].iter().map(name)).join(" "), wanted);
        assert_eq!(character.facing().unwrap_or_default(), Facing::PlusZ, "{file}");
    }
}

#[test]
fn a_unit_plays_its_machine_on_a_character_of_its_own() {
    let text = "include = 'builtin:figure.toml'\ncharacters.tall = { file = 'builtin:figure.glb', height = 3 }\n\
        units = { a.machine = 'figure', b = { machine = 'figure', character = 'tall' }, c = { machine = 'figure', character = 'tall' } }";
    let content = Content::from_text("a.toml", text).unwrap();
    assert_eq!([0, 1, 2].map(|unit| content.unit_character(unit).unwrap()), ["figure", "tall", "tall"]);
    assert_eq!([0, 1, 2].map(|unit| content.unit_sharing_machine(unit).unwrap()), [0, 1, 1]);
    fails(Content::from_text("a.toml", &text.replace("= 'tall'", "= 'tal'")), "did you mean \"tall\"");
}

#[test]
fn a_check_accepts_characters_that_the_host_supplies() {
    let text = format!("characters.c = {{}}\n{MACHINE}\nunits.u.machine = 'm'");
    let check = |text: &str| {
        let mut files = MemoryFiles::default();
        files.insert("a.toml", text);
        Content::check(&files, "a.toml", &LoadOptions::default())
    };
    assert!(check(&text).unwrap().warnings[0].contains("character \"c\" has no `file`"));
    fails(check(&format!("{text}\nunits.u.tree = 'none'")), "a.toml:4");
    fails(Content::from_text("a.toml", &text), "needs a `file`");
}
