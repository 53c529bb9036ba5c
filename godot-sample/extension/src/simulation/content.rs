//! Loading content through Godot, with the characters and the ground that the host supplies.

use super::ThrongSimulation;
use crate::bridge::*;
use crate::character::ThrongCharacter;
use crate::scope::*;
use crate::sys::*;
use godot::classes::FileAccess;
use godot::prelude::*;
use std::ffi::{c_char, c_void};

pub struct Loaded {
    pub content: Owned<throng_content>,
    pub files: PackedStringArray,
    /// For a world of it.
    pub options: throng_world_options,
}

#[derive(Default)]
struct Reader {
    held: PackedByteArray,
    files: PackedStringArray,
    missing: PackedStringArray,
}

/// Reads through Godot, so that files in an exported game's pack are found.
unsafe extern "C" fn read(user: *mut c_void, path: *const c_char, data: *mut *const c_void, size: *mut usize) -> bool {
    let (reader, path) = (&mut *user.cast::<Reader>(), text(path));
    if path.begins_with("builtin:") {
        return false;
    }
    if !FileAccess::file_exists(&path) {
        reader.missing.push(&path);
        return false;
    }
    reader.held = FileAccess::get_file_as_bytes(&path);
    reader.files.push(&path);
    *data = reader.held.as_slice().as_ptr().cast();
    *size = reader.held.len();
    true
}

fn characters(given: &Variant, options: &mut throng_load_options, scope: &mut Scope) -> Outcome<()> {
    let mut names = Vec::new();
    let mut characters = Vec::new();
    for (name, character) in plain::<AnyDictionary>(given)?.iter_shared() {
        names.push(scope.text(&name)?);
        characters.push(plain::<Gd<ThrongCharacter>>(&character).map_err(at(&name.to_string()))?.bind().handle.0);
    }
    options.character_names = scope.keep(names).0;
    (options.characters, options.character_count) = scope.keep(characters);
    Ok(())
}

pub fn load(path: &GString, given: &VarDictionary) -> Outcome<Loaded> {
    load_with(&mut Reader::default(), path, given)
}

fn load_with(reader: &mut Reader, path: &GString, given: &VarDictionary) -> Outcome<Loaded> {
    let scope = &mut Scope::default();
    let (load_options, options) = Fields::read(given, |fields| {
        let mut load = throng_load_options::from_fields(fields, scope)?;
        fields.take("characters", |given| characters(given, &mut load, scope))?;
        load.ground = fields.take("ground", |given| super::level::ground(given, scope))?.unwrap_or_default();
        let mut world = throng_world_options::from_fields(fields, scope)?;
        world.has_seed = fields.or("seed", -1i64)? >= 0;
        Ok((throng_load_options { read: Some(read), user: (&raw mut *reader).cast(), ..load }, world))
    })?;
    let content = ask!(throng_content_load(c_text(path).as_ptr(), &load_options))?;
    Ok(Loaded { content: Owned(content, throng_content_destroy), files: reader.files.clone(), options })
}

fn lines(text: GString) -> PackedStringArray {
    text.to_string().lines().map(GString::from).collect()
}

fn warnings(content: &Owned<throng_content>) -> PackedStringArray {
    lines(take_text(get!("ThrongSimulation", throng_content_warnings(content.0))))
}

#[godot_api(secondary)]
impl ThrongSimulation {
    /// Loads content as `create` does, and prints nothing. Returns its `errors`, each with its file and line, its
    /// `warnings`, the `files` that it read, and those that are `missing`.
    #[func]
    fn check(path: GString, options: VarDictionary) -> VarDictionary {
        let mut reader = Reader::default();
        let (errors, warnings) = match load_with(&mut reader, &path, &options) {
            Ok(loaded) => (PackedStringArray::new(), warnings(&loaded.content)),
            Err(error) => (lines(GString::from(&error)), PackedStringArray::new()),
        };
        fields! { errors: errors, warnings: warnings, files: reader.files, missing: reader.missing }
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
}
