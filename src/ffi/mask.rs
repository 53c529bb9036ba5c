//! Completion masks: how far each task of a state tree's active states has got.

use super::prelude::*;
use super::value::index_if_set;
use crate::mask::{GroupDef, Mask, MaskLayout, Rule, Status};

/// The places of a tree's groups. It never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_mask_layout {
    id: u64,
}

handles!(throng_mask_layout => MaskLayout);

/// The task statuses of one instance of a tree.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_mask {
    id: u64,
}

handles!(throng_mask => Mask);

/// How far a task or a group has got. Its high bit lies in a pair's first word, and its low bit in the second.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_mask_status {
    Running,
    Stopped,
    Succeeded,
    Failed,
}

/// How a group's status follows from its tasks'.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_mask_rule {
    /// Failed if one failed; succeeded if one succeeded; stopped if one stopped; else running.
    Any,
    /// Failed if one failed; running if one runs; succeeded if one succeeded; else stopped.
    All,
}

/// The global tasks of a tree, or the tasks of one state. All zeros is a group with no tasks.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_mask_group {
    /// At most 32.
    pub tasks: u32,
    pub rule: MaybeUninit<throng_mask_rule>,
    /// Bit n is set if task n does not count toward the group's status: the completion mask, inverted.
    pub ignored: u32,
    /// In a tree, an earlier group or THRONG_NONE. The first group never has a parent.
    pub parent: u32,
    /// For error messages. May be null.
    pub name: *const c_char,
}

/// Where a group lies: in words `2 * pair` and `2 * pair + 1`, in `width` bits from `first_bit` up.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_mask_place {
    pub pair: u32,
    pub first_bit: u32,
    pub width: u32,
}

impl From<Status> for throng_mask_status {
    fn from(status: Status) -> Self {
        [Self::Running, Self::Stopped, Self::Succeeded, Self::Failed][status as usize]
    }
}

fn from_c(status: MaybeUninit<throng_mask_status>) -> Result<Status> {
    pick("the status", status, &[Status::Running, Status::Stopped, Status::Succeeded, Status::Failed])
}

unsafe fn defs(groups: *const throng_mask_group, count: usize, stride: usize) -> Result<Vec<GroupDef>> {
    let def = |(index, group): (usize, throng_mask_group)| {
        let def = GroupDef::new(group.tasks, pick("a group's rule", group.rule, &[Rule::Any, Rule::All])?)
            .counting(!group.ignored)
            .named(text_if_set!(group.name).unwrap_or_default());
        Ok(match index_if_set(group.parent).filter(|_| index > 0) {
            Some(parent) => def.under(parent),
            None => def,
        })
    };
    structs!(groups, count, stride).enumerate().map(def).collect()
}

/// Lays out groups that are all active together, each under the one before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_layout_create_chain(
    groups: *const throng_mask_group,
    count: usize,
    stride: usize,
    layout: *mut throng_mask_layout,
) -> throng_status {
    call(|| out!(layout).create(MaskLayout::chain(&defs(groups, count, stride)?)?))
}

/// Lays out a tree of groups, in which siblings share bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_layout_create_tree(
    groups: *const throng_mask_group,
    count: usize,
    stride: usize,
    layout: *mut throng_mask_layout,
) -> throng_status {
    call(|| out!(layout).create(MaskLayout::tree(&defs(groups, count, stride)?)?))
}

/// Destroys a layout. Its masks go on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_layout_destroy(layout: throng_mask_layout) -> throng_status {
    call(|| layout.destroy())
}

/// Where a group lies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_layout_place(
    layout: throng_mask_layout,
    group: u32,
    place: *mut throng_mask_place,
    size: usize,
) -> throng_status {
    call(|| {
        let group = *item("group", layout.read()?.groups(), group as usize)?;
        out!(place, size).put(throng_mask_place {
            pair: group.pair() as u32,
            first_bit: group.first_bit(),
            width: group.width(),
        })
    })
}

/// The words that a mask needs for the most demanding path from root to leaf. Two are kept inline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_layout_words(layout: throng_mask_layout, words: *mut usize) -> throng_status {
    call(|| out!(words).put(layout.read()?.words()))
}

/// Creates a mask in which everything is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_create(layout: throng_mask_layout, mask: *mut throng_mask) -> throng_status {
    call(|| out!(mask).create(Mask::new(&*layout.read()?)))
}

/// Creates a copy of a mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_copy(mask: throng_mask, copy: *mut throng_mask) -> throng_status {
    call(|| out!(copy).create(mask.read()?.clone()))
}

/// Destroys a mask.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mask_destroy(mask: throng_mask) -> throng_status {
    call(|| mask.destroy())
}

/// Sets one task's status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_set_task(
    mask: throng_mask,
    group: u32,
    task: u32,
    status: MaybeUninit<throng_mask_status>,
) -> throng_status {
    call(|| mask.write()?.set_task(group as usize, task, from_c(status)?))
}

/// One task's status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_get_task(
    mask: throng_mask,
    group: u32,
    task: u32,
    status: *mut throng_mask_status,
) -> throng_status {
    call(|| out!(status).put(mask.read()?.task(group as usize, task)?.into()))
}

/// Sets every entry of a group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_set_group(
    mask: throng_mask,
    group: u32,
    status: MaybeUninit<throng_mask_status>,
) -> throng_status {
    call(|| mask.write()?.set_group(group as usize, from_c(status)?))
}

/// Sets a group's entries to running, as entering its state does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_reset_group(mask: throng_mask, group: u32) -> throng_status {
    call(|| mask.write()?.reset_group(group as usize))
}

/// A group's status, by its rule and its completion mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_get_group(
    mask: throng_mask,
    group: u32,
    status: *mut throng_mask_status,
) -> throng_status {
    call(|| out!(status).put(mask.read()?.group_status(group as usize)?.into()))
}

/// One group's status in each of `count` masks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_get_groups(
    masks: *const throng_mask,
    count: usize,
    group: u32,
    statuses: *mut throng_mask_status,
) -> throng_status {
    call(|| {
        let (masks, statuses) = (slice!(masks, count), items!(statuses, count));
        let status = |mask: &throng_mask| mask.read()?.group_status(group as usize);
        let found: smallvec::SmallVec<[Status; 4096]> = masks.iter().map(status).collect::<Result<_>>()?;
        statuses.fill(found.iter().map(|&status| status.into()))
    })
}

/// Lists the raw words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_get_words(
    mask: throng_mask,
    words: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> throng_status {
    call(|| items!(words, capacity).put(out!(count), mask.read()?.words().iter().copied()))
}

/// Replaces all the raw words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mask_set_words(mask: throng_mask, words: *const u32, count: usize) -> throng_status {
    call(|| {
        let (mut mask, words) = (mask.write()?, slice!(words, count));
        ensure!(count == mask.words().len(), Buffer, "the mask has {} words, not {count}", mask.words().len());
        mask.words_mut().copy_from_slice(words);
        Ok(())
    })
}
