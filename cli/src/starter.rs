//! `throng inspect --toml`: a content file to start from, with a character, a machine that plays its clips, and a unit.

use anyhow::{Context, Result};
use std::fmt::Write;
use std::path::Path;
use throng::anim::{Character, ClipRole};

/// Metres, for a character that is flat.
const USUAL_HEIGHT: f32 = 1.8;
const USUAL_RADIUS: f32 = 0.4;

const MACHINE: &str = r#"states = [
  { name = "idle", clip = "idle", start = "variation" },
  { name = "move", pace = { freeze = "speed" }, plant = true, start = "variation", blend = { x = { freeze = "speed" }, motions = [{ clip = "walk", x = 1.3 }, { clip = "run", x = 2.4 }] } },
  { name = "attack", clip = "attack", mode = "clamp", reach = { event = "blow", after = { freeze = "windup" } } },
  { name = "shoot", clip = "shoot", mode = "clamp", reach = { event = "blow", after = { freeze = "windup" } } },
  { name = "hit", clip = "hit", mode = "clamp" },
  { name = "wave", clip = "wave", mode = "clamp" },
  { name = "death", clip = "death", mode = "clamp" },
]
transitions = [
  { to = "death", when = "dying", duration = 0.15, always = true },
  { to = "shoot", when = "strike and reach > 3", duration = 0.1, always = true, to_self = true },
  { to = "attack", when = "strike", duration = 0.1, always = true, to_self = true },
  { from = "idle", to = "move", when = "speed > 0.35", interrupt = "destination" },
  { from = "idle", to = "hit", when = "hurt", duration = 0.08 },
  { from = "move", to = "idle", when = "speed < 0.2", interrupt = "destination" },
  { from = ["attack", "shoot", "hit", "wave"], to = "move", when = "speed > 1", exit_time = 0.55 },
  { from = ["attack", "shoot", "hit", "wave"], to = "idle", exit_time = 0.9 },
]"#;

const PARAMETERS: &str = r#"speed = { type = "float", from = "speed" }
strike = { type = "trigger", from = "attack_started" }
hurt = { type = "trigger", from = "was_hit" }
dying = { type = "bool", from = "dying" }
windup = { type = "float", from = "windup", default = 0.4 }
reach = { type = "float", from = "attack_range" }
variation = { type = "float", from = "variation" }"#;

/// A TOML string. JSON's escapes are TOML's too, but JSON leaves some control characters as they are.
fn quoted(text: &str) -> String {
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

/// A bare key, from a file's name.
fn name_of(file: &str) -> String {
    let stem = Path::new(file.trim_start_matches("builtin:")).file_stem().unwrap_or_default().to_string_lossy();
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let name: String = stem.chars().map(plain).collect();
    if name.contains(|c| c != '_') { name } else { "character".into() }
}

pub fn definition(character: &Character, file: &str, clip_files: &[String]) -> Result<String> {
    let name = name_of(file);
    let mut text = format!("version = 1\n\n[characters.{name}]\n");
    writeln!(text, "file = {}  # Relative to this file.", quoted(file))?;
    if !clip_files.is_empty() {
        let paths: Vec<String> = clip_files.iter().map(|path| quoted(path)).collect();
        writeln!(text, "clip_files = [{}]", paths.join(", "))?;
    }
    match character.facing() {
        Some(facing) => writeln!(text, "facing = \"{}\"", facing.name())?,
        None => writeln!(text, "facing = \"+z\"  # A guess: its feet do not tell.")?,
    }
    let (mut height, mut radius) = (USUAL_HEIGHT, USUAL_RADIUS);
    if let Some(own) = character.height() {
        let scale = character.likely_scale();
        height = own * scale;
        radius = character.body_radius() * scale;
        writeln!(text, "height = {height:.3}  # Metres. In its file it is {own:.3} units tall.")?;
    }
    writeln!(text, "\n[machines.{name}]\ncharacter = \"{name}\"\n{MACHINE}")?;
    writeln!(text, "\n[machines.{name}.parameters]\n{PARAMETERS}")?;
    writeln!(text, "\n[machines.{name}.clips]")?;
    for &role in ClipRole::ALL {
        writeln!(text, "{}", clip_line(character, role).with_context(|| file.to_owned())?)?;
    }
    write!(text, "\n[units.{name}]\nmachine = \"{name}\"\nheight = {height:.2}\nradius = {radius:.2}\nattack = {{}}")?;
    Ok(text)
}

fn clip_line(character: &Character, role: ClipRole) -> Result<String> {
    let (clip, remark) = match character.find_role(role) {
        Ok(found) if found.made_for == role => (found.clip, String::new()),
        Ok(found) => (found.clip, format!("  # None was found, so its {} stands in.", found.made_for.name())),
        Err(error) if character.clips().is_empty() => return Err(error.into()),
        Err(_) => (0, "  # None was found. Choose one.".into()),
    };
    let strikes = matches!(role, ClipRole::Attack | ClipRole::Shoot);
    let events = if strikes { r#", events = [{ name = "blow", at = 0.5 }]"# } else { "" };
    Ok(format!("{} = {{ names = {}{events} }}{remark}", role.name(), quoted(&character.clip_name(clip))))
}
