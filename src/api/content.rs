//! Content: unit types, prefabs, trees, machines, templates, ground and scenarios, compiled from definition files.

use super::*;
use crate::LoadOptions;
use crate::anim::{Character, GltfOptions};
use crate::files::{Disk, Files, MemoryFiles};
use crate::ground::Ground;
use crate::machine::Machine;

/// Points `data` at the whole of a file, or returns false. The bytes must last until it is next called, or the load ends.
pub type throng_read_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, path: *const c_char, data: *mut *const c_void, size: *mut usize) -> bool,
>;

struct Reader(throng_read_fn, *mut c_void);

impl Files for Reader {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let name = Name::new(path);
        let mut data = null();
        let mut size = 0;
        // SAFETY: the host gave this callback for this load, and has promised that the bytes last.
        unsafe {
            ensure!(
                self.0.is_some_and(|read| read(self.1, name.as_ptr(), &mut data, &mut size)),
                Io,
                "cannot read {path}"
            );
            crate::files::check_size(path, size, limit)?;
            Ok(bytes!(data, size).into())
        }
    }
}

/// What the host changes about content as it loads it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_load_options {
    pub size: usize,
    /// Where to read from. Null is the disk.
    pub files: throng_files,
    /// Reads each file in place of either, or null.
    pub read: throng_read_fn,
    pub user: *mut c_void,
    /// Scales the scenario's armies to this total, unless it is 0.
    pub agents: usize,
    /// Replaces the ground with a Moving AI map, and fits the scenario onto it. May be null.
    pub map: *const c_char,
    /// Replaces the ground, and leaves the scenario where it is. May be null.
    pub ground: throng_ground,
    /// Replaces the file of every character. May be null.
    pub character_file: *const c_char,
    /// Characters that the host has built, and their names in the content.
    pub character_names: *const *const c_char,
    pub characters: *const throng_character,
    pub character_count: usize,
    /// Lets glTF files name buffers outside their own folders.
    pub allow_outside_folder: bool,
}

/// What content holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_content_info {
    pub tick_rate: u32,
    pub units: u32,
    pub teams: u32,
    /// The agents that its scenario spawns and the most ticks that it runs for, or 0 without one.
    pub scenario_agents: usize,
    pub scenario_ticks: u64,
}

/// A unit type. They are numbered in alphabetical order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_unit_info {
    pub name: *const c_char,
    pub radius: Metres,
    pub max_health: Number,
    pub animated: bool,
}

/// A team. They are numbered in alphabetical order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_team_info {
    pub name: *const c_char,
    pub rgb: [u8; 3],
}

impl Options for throng_load_options {}

pub(super) fn source(files: Option<&MemoryFiles>) -> &dyn Files {
    match files {
        Some(files) => files,
        None => &Disk,
    }
}

/// Creates an empty set of files.
pub fn files_create() -> Result<MemoryFiles> {
    Ok(MemoryFiles::default())
}

/// Adds a copy of a file, or replaces it.
pub fn files_add(files: &mut MemoryFiles, path: &str, data: &[Data]) -> Result<()> {
    files.insert(path, data);
    Ok(())
}

/// Loads a TOML or JSON file and all that it names. "builtin:battle.toml" is a built-in scenario. The error lists
/// every problem, each with its file and line.
pub unsafe fn content_load(path: &str, options: throng_load_options) -> Result<Arc<Content>> {
    let characters = slice!(options.character_names, options.character_count)
        .iter()
        .zip(slice!(options.characters, options.character_count));
    let converted = LoadOptions {
        agents: Some(options.agents).filter(|&agents| agents > 0),
        map: text_if_set!(options.map),
        ground: options.ground.read_if_set()?.map(|ground| ground.clone()),
        character_file: text_if_set!(options.character_file),
        characters: characters
            .map(|(&name, character)| Ok((text!(name).into(), character.read()?.clone())))
            .collect::<Result<_>>()?,
        gltf: GltfOptions { allow_outside_folder: options.allow_outside_folder },
        absent_characters: None,
        is_stored: false,
    };
    if options.read.is_some() {
        return Content::load_from(&Reader(options.read, options.user), path, &converted);
    }
    Content::load_from(source(options.files.read_if_set()?.as_deref()), path, &converted)
}

/// Loads text that names no files but built-in ones. `name` stands for it in error messages.
pub fn content_from_text(name: &str, text: &str) -> Result<Arc<Content>> {
    Content::from_text(name, text)
}

/// What it holds.
pub fn content_get_info(content: &Content) -> Result<throng_content_info> {
    let (scenario_agents, scenario_ticks) = content.scenario_size().unwrap_or_default();
    Ok(throng_content_info {
        tick_rate: content.tick_rate(),
        units: content.units().len() as u32,
        teams: content.teams().len() as u32,
        scenario_agents,
        scenario_ticks,
    })
}

/// A unit type. Its name lasts as long as the content.
pub fn content_unit(content: &Content, unit: UnitIndex) -> Result<throng_unit_info> {
    let index = unit as usize;
    let unit = item("unit", &content.units, index)?;
    Ok(throng_unit_info {
        name: content.species[index].name.as_ptr(),
        radius: unit.radius,
        max_health: unit.max_health,
        animated: content.animators[index].is_some(),
    })
}

/// The width, the height and the depth of a box around an agent of a unit type, or around its footprint.
/// Output: extent.
pub fn content_unit_size(content: &Content, unit: UnitIndex) -> Result<Extent> {
    content.unit_size(unit as usize)
}

/// A team. Its name lasts as long as the content.
pub fn content_team(content: &Content, team: TeamIndex) -> Result<throng_team_info> {
    let (name, rgb) = item("team", &content.teams, team as usize)?;
    Ok(throng_team_info { name: name.as_ptr(), rgb: *rgb })
}

/// The index of a unit type.
pub fn content_find_unit(content: &Content, name: &str) -> Result<UnitIndex> {
    Ok(content.find_unit(name)? as u32)
}

/// The index of a team.
pub fn content_find_team(content: &Content, name: &str) -> Result<TeamIndex> {
    Ok(content.find_team(name)? as u32)
}

/// Creates a handle to a machine, by name. It can also run without a world.
pub fn content_machine(content: &Content, name: &str) -> Result<Arc<Machine>> {
    Ok(content.machine(name)?.clone())
}

/// Creates a handle to the machine that animates a unit type.
pub fn content_unit_machine(content: &Content, unit: UnitIndex) -> Result<Arc<Machine>> {
    Ok(content.unit_machine(unit as usize)?.clone())
}

/// Creates a handle to a character, by name.
pub fn content_character(content: &Content, name: &str) -> Result<Character> {
    Ok(content.character(name)?.clone())
}

/// Creates a handle to its ground. That of an open plain is not found.
pub fn content_ground(content: &Content) -> Result<Arc<Ground>> {
    Ok(content.ground().ok_or_else(|| error!(NotFound, "this content is an open plain, with no ground"))?.clone())
}

/// What did not stop the load but a designer should know, such as a clip that stands in for a missing one.
/// It is UTF-8 with a line for each, and no closing NUL.
pub fn content_warnings(content: &Content) -> Result<String> {
    Ok(content.warnings().map(|warning| warning + "\n").collect())
}
