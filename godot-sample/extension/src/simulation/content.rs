//! Loading content through Godot, with the characters and the ground that the host supplies.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::character::ThrongCharacter;
use crate::sys::*;
use godot::classes::FileAccess;
use godot::prelude::*;
use std::ffi::{c_char, c_void};

pub struct Loaded {
    pub content: Owned<throng_content>,
    pub files: PackedStringArray,
}

#[derive(Default)]
struct Reader {
    held: PackedByteArray,
    files: PackedStringArray,
}

/// Reads through Godot, so that files in an exported game's pack are found.
unsafe extern "C" fn read(user: *mut c_void, path: *const c_char, data: *mut *const c_void, size: *mut usize) -> bool {
    let (reader, path) = (&mut *user.cast::<Reader>(), text(path));
    if path.begins_with("builtin:") || !FileAccess::file_exists(&path) {
        return false;
    }
    reader.held = FileAccess::get_file_as_bytes(&path);
    reader.files.push(&path);
    *data = reader.held.as_slice().as_ptr().cast();
    *size = reader.held.len();
    true
}

fn load(path: &GString, options: &VarDictionary) -> Result<Loaded, GString> {
    let given = entry(options, "characters", VarDictionary::new());
    let pairs = given.iter_shared().filter_map(|(name, own)| {
        Some((c_text(&name.stringify()), own.try_to::<Gd<ThrongCharacter>>().ok()?.bind().character.0))
    });
    let (names, characters): (Vec<_>, Vec<_>) = pairs.unzip();
    let pointers = Vec::from_iter(names.iter().map(|name| name.as_ptr()));
    let mesh = entry(options, "ground", VarDictionary::new());
    let ground = if mesh.is_empty() { None } else { Some(super::level::ground(&mesh)?) };
    let mut reader = Reader::default();
    let options = throng_load_options {
        read: Some(read),
        user: (&raw mut reader).cast(),
        agents: entry(options, "agents", 0u32) as usize,
        ground: raw(&ground),
        character_names: pointers.as_ptr(),
        characters: characters.as_ptr(),
        character_count: characters.len(),
        ..defaults(throng_load_options_defaults)
    };
    let mut content = Default::default();
    succeeded(unsafe { throng_content_load(c_text(path).as_ptr(), &options, &mut content) })?;
    Ok(Loaded { content: Owned(content, throng_content_destroy), files: reader.files })
}

pub fn load_or_report(who: &GString, path: &GString, options: &VarDictionary) -> Option<Loaded> {
    load(path, options).map_err(|error| godot_error!("{who}: {error}")).ok()
}

fn lines(text: GString) -> PackedStringArray {
    text.to_string().lines().map(GString::from).collect()
}

fn warnings(content: &Owned<throng_content>) -> PackedStringArray {
    lines(take_text(get!("ThrongSimulation", throng_content_warnings(content.0))))
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Loads content as `create` does, and prints nothing. Returns its `errors`, each with its file and line, and its
    /// `warnings`.
    #[func]
    fn check(path: GString, options: VarDictionary) -> VarDictionary {
        match load(&path, &options) {
            Ok(loaded) => fields! { errors: PackedStringArray::new(), warnings: warnings(&loaded.content) },
            Err(error) => fields! { errors: lines(error), warnings: PackedStringArray::new() },
        }
    }

    /// What did not stop the load but a designer should know, such as a clip that stands in for a missing one.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        warnings(&self.content)
    }

    /// The files that its content was read from, but for built-in ones.
    #[func]
    fn get_files(&self) -> PackedStringArray {
        self.files.clone()
    }

    /// The name of the character that an animated unit type is drawn as.
    #[func]
    fn get_unit_character(&self, unit: u32) -> GString {
        take_text(get!(self.who, throng_content_unit_character(self.content.0, unit)))
    }

    /// The first unit type that has the same machine as an animated one, or -1. One bake serves both.
    #[func]
    fn get_unit_sharing_machine(&self, unit: u32) -> i64 {
        get!(self.who, throng_content_unit_sharing_machine(self.content.0, unit)).map_or(-1, |first: u32| first.into())
    }
}
