//! Completion masks.

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

const WHO: &str = "ThrongMask";

/// The status of each task of a state tree's active states, in two bits a task.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ThrongMask {
    pub handle: Owned<throng_mask>,
}

#[godot_api]
impl ThrongMask {
    /// Each group has `tasks`, and may have `all` (a bool), `ignored` (a bit for each task that does not count) and
    /// `parent` (the group before it, if left out). Returns null on an error.
    #[func]
    fn create(groups: Array<VarDictionary>) -> Option<Gd<Self>> {
        let mut previous = THRONG_NONE;
        let read = |fields: &mut Fields| {
            let parent = fields.or("parent", previous)?;
            previous = previous.wrapping_add(1);
            let rule = fields.or("all", false)?.into();
            Ok(throng_mask_group {
                tasks: fields.or("tasks", 0)?,
                rule,
                ignored: fields.or("ignored", 0)?,
                parent,
                name: std::ptr::null(),
            })
        };
        let groups = report(&WHO, Fields::read_all(&groups, read))?;
        let layout = Owned(
            get!(WHO, throng_mask_layout_create_tree(groups.as_ptr(), groups.len(), size_of::<throng_mask_group>()))?,
            throng_mask_layout_destroy,
        );
        Some(Gd::from_object(Self { handle: Owned(get!(WHO, throng_mask_create(layout.0))?, throng_mask_destroy) }))
    }

    /// The raw words.
    #[func]
    fn get_words(&self) -> PackedInt64Array {
        list!(WHO, throng_mask_get_words(self.handle.0)).into_iter().map(i64::from).collect()
    }
}
