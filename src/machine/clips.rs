//! Finds the clips and joints that a definition names.

use super::def::ClipDef;
use crate::Result;
use crate::anim::Character;
use crate::error::{error, suggestion};

/// The index of the first of `names` that `known` has, comparing exactly and then without regard to case.
pub(super) fn first_known<'a>(what: &str, names: &[String], known: impl Iterator<Item = &'a str>) -> Result<usize> {
    let known: Vec<&str> = known.collect();
    let exact = names.iter().find_map(|name| known.iter().position(|known| known == name));
    let loose =
        || names.iter().find_map(|name| known.iter().position(|known| known.to_lowercase() == name.to_lowercase()));
    exact.or_else(loose).ok_or_else(|| {
        let list = names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(" or ");
        error!(
            NotFound,
            "the character has no {what} named {list}{}",
            suggestion(names.first().map_or("", String::as_str), known)
        )
    })
}

/// Finds the clip for each declared one, and takes down how.
#[derive(Default)]
pub(super) struct ClipFinder {
    pub warnings: Vec<String>,
    pub by_role: Vec<usize>,
}

impl ClipFinder {
    pub fn find(&mut self, character: &Character, key: &String, def: &ClipDef) -> Result<usize> {
        let names = match def.names.as_slice() {
            [] if def.role.is_none() => std::slice::from_ref(key),
            names => names,
        };
        if let Some(clip) = names.iter().find_map(|name| character.find_clip(name).ok()) {
            return Ok(clip);
        }
        let named = first_known("clip", names, character.clips().iter().map(|clip| clip.name()));
        let Some(role) = def.role.filter(|_| named.is_err()) else { return named };
        let found = character.find_role(role)?;
        if found.made_for != role {
            let stand_in = character.clip_name(found.clip);
            self.warnings.push(format!("the character has no {} clip, so {stand_in:?} stands in", role.name()));
        }
        self.by_role.push(found.clip);
        Ok(found.clip)
    }
}
