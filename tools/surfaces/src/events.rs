//! Each surface's enum of event kinds. A kind's number is its position in `EventKind`.

use crate::declarations::{Variant, event_kinds};
use crate::godot::help;
use crate::sources::{GODOT_WORLD, Sources, UNREAL_TYPES};
use crate::text::comment;
use heck::ToShoutySnakeCase;

/// The number of the cxx bridge's `Other`, which was released there. Later kinds are one higher than elsewhere.
const CXX_OTHER: usize = 17;

fn pattern(kind: &Variant) -> String {
    if kind.fields.is_empty() { kind.name.clone() } else { format!("{} {{ .. }}", kind.name) }
}

/// A documented enumerator for each kind.
fn enumerators(kinds: &[Variant], indent: &str, comment_mark: &str, name: impl Fn(&Variant) -> String) -> Vec<String> {
    let prefix = format!("{indent}{comment_mark} ");
    kinds.iter().map(|kind| format!("{}{indent}{},\n", comment(&prefix, &kind.documentation), name(kind))).collect()
}

pub fn write_kinds(sources: &mut Sources) {
    let kinds = event_kinds(sources);
    let plain_name = |kind: &Variant| kind.name.clone();
    let upper_name = |kind: &Variant| kind.name.to_shouty_snake_case();
    let c_name = |kind: &Variant| format!("THRONG_EVENT_{}", upper_name(kind));

    sources.fill("src/ffi/event.rs", "kinds", &enumerators(&kinds, "    ", "///", c_name).concat());
    let arm = |kind: &Variant| format!("EventKind::{} => {},\n", pattern(kind), c_name(kind));
    sources.fill("src/ffi/event.rs", "kinds from Rust", &String::from_iter(kinds.iter().map(arm)));

    let mut for_cxx = enumerators(&kinds, "        ", "///", plain_name);
    for_cxx.insert(CXX_OTHER, "/// A kind that this bridge does not know.\nOther,\n".into());
    sources.fill("bindings/src/world.rs", "kinds", &for_cxx.concat());
    let arm = |kind: &Variant| format!("throng::EventKind::{} => EventKind::{},\n", pattern(kind), kind.name);
    sources.fill("bindings/src/world.rs", "kinds from Rust", &String::from_iter(kinds.iter().map(arm)));

    let for_godot =
        |kind: &Variant| format!("{}\t{},\n", comment("\t## ", &help(&kind.documentation)), upper_name(kind));
    sources.fill(GODOT_WORLD, "kinds", &String::from_iter(kinds.iter().map(for_godot)));
    sources.fill(UNREAL_TYPES, "kinds", &enumerators(&kinds, "    ", "//", plain_name).concat());
}
