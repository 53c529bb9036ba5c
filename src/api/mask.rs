//! Completion masks: how far each task of a state tree's active states has got.

use super::*;
use crate::mask::{GroupDef, Mask, MaskLayout, Rule, Status};

/// How far a task or a group has got. Its high bit lies in a pair's first word, and its low bit in the second.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_mask_status {
    Running,
    Stopped,
    Succeeded,
    Failed,
}

/// How a group's status follows from its tasks'.
#[repr(u32)]
#[derive(Clone, Copy)]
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

impl FromC<throng_mask_status> for Status {
    unsafe fn from_c(status: throng_mask_status) -> Result<Self> {
        Ok([Self::Running, Self::Stopped, Self::Succeeded, Self::Failed][status as usize])
    }
}

unsafe fn defs(groups: &[throng_mask_group]) -> Result<Vec<GroupDef>> {
    let def = |(index, group): (usize, throng_mask_group)| {
        let def = GroupDef::new(group.tasks, pick("a group's rule", group.rule, &[Rule::Any, Rule::All])?)
            .counting(!group.ignored)
            .named(text_if_set!(group.name).unwrap_or_default());
        Ok(match index_if_set(group.parent).filter(|_| index > 0) {
            Some(parent) => def.under(parent),
            None => def,
        })
    };
    groups.iter().copied().enumerate().map(def).collect()
}

/// Lays out groups that are all active together, each under the one before.
pub unsafe fn mask_layout_create_chain(groups: &[throng_mask_group]) -> Result<MaskLayout> {
    MaskLayout::chain(&defs(groups)?)
}

/// Lays out a tree of groups, in which siblings share bits.
pub unsafe fn mask_layout_create_tree(groups: &[throng_mask_group]) -> Result<MaskLayout> {
    MaskLayout::tree(&defs(groups)?)
}

/// Where a group lies.
pub fn mask_layout_place(layout: &MaskLayout, group: u32) -> Result<throng_mask_place> {
    let group = *item("group", layout.groups(), group as usize)?;
    Ok(throng_mask_place { pair: group.pair() as u32, first_bit: group.first_bit(), width: group.width() })
}

/// The words that a mask needs for the most demanding path from root to leaf. Two are kept inline.
pub fn mask_layout_words(layout: &MaskLayout) -> Result<usize> {
    Ok(layout.words())
}

/// Creates a mask in which everything is running.
pub fn mask_create(layout: &MaskLayout) -> Result<Mask> {
    Ok(Mask::new(layout))
}

/// Creates a copy of a mask.
/// Output: copy.
pub fn mask_copy(mask: &Mask) -> Result<Mask> {
    Ok(mask.clone())
}

/// Sets one task's status.
pub fn mask_set_task(mask: &mut Mask, group: u32, task: u32, status: Status) -> Result<()> {
    mask.set_task(group as usize, task, status)
}

/// One task's status.
pub fn mask_get_task(mask: &Mask, group: u32, task: u32) -> Result<throng_mask_status> {
    Ok(mask.task(group as usize, task)?.into())
}

/// Sets every entry of a group.
pub fn mask_set_group(mask: &mut Mask, group: u32, status: Status) -> Result<()> {
    mask.set_group(group as usize, status)
}

/// Sets a group's entries to running, as entering its state does.
pub fn mask_reset_group(mask: &mut Mask, group: u32) -> Result<()> {
    mask.reset_group(group as usize)
}

/// A group's status, by its rule and its completion mask.
pub fn mask_get_group(mask: &Mask, group: u32) -> Result<throng_mask_status> {
    Ok(mask.group_status(group as usize)?.into())
}

/// One group's status in each of `count` masks.
/// Output: statuses.
pub fn mask_get_groups(masks: &[throng_mask], group: u32) -> Result<impl Each<throng_mask_status>> {
    let status = |mask: &throng_mask| mask.read()?.group_status(group as usize);
    let found: smallvec::SmallVec<[Status; 4096]> = masks.iter().map(status).collect::<Result<_>>()?;
    Ok(found.into_iter().map(Into::into))
}

/// Lists the raw words.
pub fn mask_get_words(mask: &Mask) -> Result<impl List<u32>> {
    Ok(mask.words().iter().copied())
}

/// Replaces all the raw words.
pub fn mask_set_words(mask: &mut Mask, words: &[u32]) -> Result<()> {
    let needed = mask.words().len();
    ensure!(words.len() == needed, Buffer, "the mask has {needed} words, not {}", words.len());
    mask.words_mut().copy_from_slice(words);
    Ok(())
}
