//! Content: unit types, prefabs, trees, machines, templates, ground and scenarios, compiled from definition files.

use super::character::throng_character;
use super::ground::throng_ground;
use super::library::throng_bytes;
use super::machine::throng_machine;
use super::prelude::*;
use crate::anim::GltfOptions;
use crate::files::{Disk, Files, MemoryFiles};
use crate::{Content, LoadOptions};

/// Files in memory, for an engine that packs its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_files {
    id: u64,
}

handles!(throng_files => MemoryFiles);

/// All that a designer wrote, ready to run. It never changes, and any number of worlds can share it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_content {
    id: u64,
}

handles!(throng_content => Arc<Content>);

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
    pub radius: f32,
    pub max_health: f32,
    pub animated: bool,
}

/// A team. They are numbered in alphabetical order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_team_info {
    pub name: *const c_char,
    pub rgb: [u8; 3],
}

impl Options for throng_load_options {
    fn defaults() -> Self {
        // SAFETY: zeros are null pointers and null handles.
        unsafe { std::mem::zeroed() }
    }
}

pub(super) fn with_files<R>(files: throng_files, work: impl FnOnce(&dyn Files) -> Result<R>) -> Result<R> {
    match files.read_if_set()? {
        Some(files) => work(&*files),
        None => work(&Disk),
    }
}

/// Creates an empty set of files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_files_create(files: *mut throng_files) -> throng_status {
    call(|| out!(files).create(MemoryFiles::default()))
}

/// Adds a copy of a file, or replaces it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_files_add(
    files: throng_files,
    path: *const c_char,
    data: *const c_void,
    size: usize,
) -> throng_status {
    call(|| {
        files.write()?.insert(text!(path), bytes!(data, size));
        Ok(())
    })
}

/// Destroys a set of files. What was loaded from it goes on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_files_destroy(files: throng_files) -> throng_status {
    call(|| files.destroy())
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_load_options_defaults(options: *mut throng_load_options, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Loads a TOML or JSON file and all that it names. "builtin:battle.toml" is a built-in scenario. The error lists
/// every problem, each with its file and line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_load(
    path: *const c_char,
    options: *const throng_load_options,
    content: *mut throng_content,
) -> throng_status {
    call(|| {
        let options = throng_load_options::from_c(options)?;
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
        };
        let load = |files: &dyn Files| Content::load_from(files, text!(path), &converted);
        out!(content).create(if options.read.is_some() {
            load(&Reader(options.read, options.user))
        } else {
            with_files(options.files, load)
        }?)
    })
}

/// Loads text that names no files but built-in ones. `name` stands for it in error messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_from_text(
    name: *const c_char,
    text: *const c_char,
    content: *mut throng_content,
) -> throng_status {
    call(|| out!(content).create(Content::from_text(text!(name), text!(text))?))
}

/// Destroys a handle to content. Worlds that run it go on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_content_destroy(content: throng_content) -> throng_status {
    call(|| content.destroy())
}

/// What it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_get_info(
    content: throng_content,
    info: *mut throng_content_info,
    size: usize,
) -> throng_status {
    call(|| {
        let content = content.read()?;
        let (scenario_agents, scenario_ticks) = content.scenario_size().unwrap_or_default();
        out!(info, size).put(throng_content_info {
            tick_rate: content.tick_rate(),
            units: content.units().len() as u32,
            teams: content.teams().len() as u32,
            scenario_agents,
            scenario_ticks,
        })
    })
}

/// A unit type. Its name lasts as long as the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit(
    content: throng_content,
    unit: u32,
    info: *mut throng_unit_info,
    size: usize,
) -> throng_status {
    call(|| {
        let (content, index) = (content.read()?, unit as usize);
        let unit = item("unit", &content.units, index)?;
        out!(info, size).put(throng_unit_info {
            name: content.species[index].name.as_ptr(),
            radius: unit.radius,
            max_health: unit.max_health,
            animated: content.animators[index].is_some(),
        })
    })
}

/// The width, the height and the depth of a box around an agent of a unit type, or around its footprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit_size(
    content: throng_content,
    unit: u32,
    extent: *mut throng_vec3,
) -> throng_status {
    call(|| out!(extent).put(content.read()?.unit_size(unit as usize)?.into()))
}

/// A team. Its name lasts as long as the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_team(
    content: throng_content,
    team: u32,
    info: *mut throng_team_info,
    size: usize,
) -> throng_status {
    call(|| {
        let content = content.read()?;
        let (name, rgb) = item("team", &content.teams, team as usize)?;
        out!(info, size).put(throng_team_info { name: name.as_ptr(), rgb: *rgb })
    })
}

/// The index of a unit type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_find_unit(
    content: throng_content,
    name: *const c_char,
    unit: *mut u32,
) -> throng_status {
    call(|| out!(unit).put(content.read()?.find_unit(text!(name))? as u32))
}

/// The index of a team.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_find_team(
    content: throng_content,
    name: *const c_char,
    team: *mut u32,
) -> throng_status {
    call(|| out!(team).put(content.read()?.find_team(text!(name))? as u32))
}

/// Creates a handle to a machine, by name. It can also run without a world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_machine(
    content: throng_content,
    name: *const c_char,
    machine: *mut throng_machine,
) -> throng_status {
    call(|| out!(machine).create(content.read()?.machine(text!(name))?.clone()))
}

/// Creates a handle to the machine that animates a unit type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_unit_machine(
    content: throng_content,
    unit: u32,
    machine: *mut throng_machine,
) -> throng_status {
    call(|| out!(machine).create(content.read()?.unit_machine(unit as usize)?.clone()))
}

/// Creates a handle to a character, by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_character(
    content: throng_content,
    name: *const c_char,
    character: *mut throng_character,
) -> throng_status {
    call(|| out!(character).create(content.read()?.character(text!(name))?.clone()))
}

/// Creates a handle to its ground. That of an open plain is not found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_ground(content: throng_content, ground: *mut throng_ground) -> throng_status {
    call(|| {
        out!(ground).create(
            content
                .read()?
                .ground()
                .ok_or_else(|| error!(NotFound, "this content is an open plain, with no ground"))?
                .clone(),
        )
    })
}

/// What did not stop the load but a designer should know, such as a clip that stands in for a missing one.
/// It is UTF-8 with a line for each, and no closing NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_content_warnings(content: throng_content, text: *mut throng_bytes) -> throng_status {
    call(|| {
        let lines: String = content.read()?.warnings().map(|warning| warning + "\n").collect();
        out!(text).create(lines.into_bytes())
    })
}
