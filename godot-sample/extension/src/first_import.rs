//! Keeps Godot from crashing at the end of a project's first `--headless --import` (godotengine/godot 111048).
//!
//! On finding a new extension, the editor rebuilds its help on a thread, which ends by queueing a call. If the editor quits
//! first, that call runs after the help is gone. The inspector waits for the thread, so showing it any object is enough.

use godot::classes::{EditorPlugin, Engine, IEditorPlugin};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct ThrongFirstImport {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ThrongFirstImport {
    fn process(&mut self, _delta: f64) {
        self.base_mut().set_process(false);
        // By name, so that these two classes need not be compiled in.
        let singleton = |name: &str| Engine::singleton().get_singleton(name);
        let (Some(mut display), Some(mut editor)) = (singleton("DisplayServer"), singleton("EditorInterface")) else {
            return;
        };
        if display.call("get_name", &[]).to_string() == "headless" {
            editor.call("inspect_object", vslice![Resource::new_gd()]);
            editor.call("inspect_object", &[Variant::nil()]);
        }
    }
}
