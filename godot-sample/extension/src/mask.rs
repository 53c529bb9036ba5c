//! Completion masks.

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

const WHO: &str = "ThrongMask";

/// The status of each task of a state tree's active states, in two bits a task.
#[derive(GodotClass)]
#[class(no_init)]
struct ThrongMask {
    mask: Owned<throng_mask>,
}

fn wrap(mask: throng_mask) -> Gd<ThrongMask> {
    Gd::from_object(ThrongMask { mask: Owned(mask, throng_mask_destroy) })
}

#[godot_api]
impl ThrongMask {
    #[constant]
    const RUNNING: u32 = THRONG_MASK_STATUS_RUNNING;
    #[constant]
    const STOPPED: u32 = THRONG_MASK_STATUS_STOPPED;
    #[constant]
    const SUCCEEDED: u32 = THRONG_MASK_STATUS_SUCCEEDED;
    #[constant]
    const FAILED: u32 = THRONG_MASK_STATUS_FAILED;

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
        get!(WHO, throng_mask_create(layout.0)).map(wrap)
    }

    /// A mask with the same layout and statuses.
    #[func]
    fn copy(&self) -> Option<Gd<Self>> {
        get!(WHO, throng_mask_copy(self.mask.0)).map(wrap)
    }

    /// Sets one task's status.
    #[func]
    fn set_task(&self, group: u32, task: u32, status: u32) {
        call!(WHO, throng_mask_set_task(self.mask.0, group, task, status));
    }

    /// One task's status.
    #[func]
    fn get_task(&self, group: u32, task: u32) -> u32 {
        get!(WHO, throng_mask_get_task(self.mask.0, group, task)).unwrap_or(0)
    }

    /// Sets every task of a group. Set it to `RUNNING` when its state is entered.
    #[func]
    fn set_group(&self, group: u32, status: u32) {
        call!(WHO, throng_mask_set_group(self.mask.0, group, status));
    }

    /// A group's status, by its rule.
    #[func]
    fn get_group(&self, group: u32) -> u32 {
        get!(WHO, throng_mask_get_group(self.mask.0, group)).unwrap_or(0)
    }

    /// The raw words.
    #[func]
    fn get_words(&self) -> PackedInt64Array {
        list!(WHO, throng_mask_get_words(self.mask.0)).into_iter().map(i64::from).collect()
    }
}
