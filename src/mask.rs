//! Completion masks: how far each task of a tree's active states has got, in two bits a task.
//!
//! A task's two bits lie at the same position of two consecutive words, a *pair*. So "has any task of this state
//! failed?" is an `and` of two words and a mask.
//!
//! ```
//! use throng::mask::{GroupDef, Mask, MaskLayout, Rule, Status};
//!
//! let layout = MaskLayout::chain(&[GroupDef::new(0, Rule::Any), GroupDef::new(2, Rule::All)])?;
//! let mut mask = Mask::new(&layout);
//! mask.set_task(1, 0, Status::Succeeded)?;
//! assert_eq!(mask.group_status(1)?, Status::Running);
//! mask.set_task(1, 1, Status::Stopped)?;
//! assert_eq!(mask.group_status(1)?, Status::Succeeded);
//! # Ok::<(), throng::Error>(())
//! ```

use crate::Result;
use crate::error::{ensure, item};
use smallvec::SmallVec;
use std::sync::Arc;

/// How far a task or a group has got. The high bit of the number is the bit in the first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Status {
    Running = 0,
    Stopped = 1,
    Succeeded = 2,
    Failed = 3,
}

/// How a group's status follows from those of its tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Failed if one failed; succeeded if one succeeded; stopped if one stopped; else running.
    #[default]
    Any,
    /// Failed if one failed; running if one runs; succeeded if one succeeded; else stopped.
    All,
}

/// The global tasks of a tree, or the tasks of one state.
#[derive(Clone, Debug)]
pub struct GroupDef {
    tasks: u32,
    rule: Rule,
    counted: u32,
    parent: Option<usize>,
    name: String,
}

impl GroupDef {
    /// A group in which every task counts.
    pub fn new(tasks: u32, rule: Rule) -> Self {
        Self { tasks, rule, counted: u32::MAX, parent: None, name: String::new() }
    }

    /// Sets the completion mask: bit `n` says whether task `n` counts toward the group's status.
    pub fn counting(self, counted: u32) -> Self {
        Self { counted, ..self }
    }

    /// Places the group under an earlier one, for [`MaskLayout::tree`].
    pub fn under(self, parent: usize) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Names the group in error messages.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}

/// Where a group lies in a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pair: u32,
    /// The entries that count, at their place in the word.
    counted: u32,
    first_bit: u8,
    width: u8,
    rule: Rule,
}

impl Group {
    /// The group is in words `2 * pair` and `2 * pair + 1`.
    pub fn pair(&self) -> usize {
        self.pair as usize
    }

    /// The position of its first entry.
    pub fn first_bit(&self) -> u32 {
        self.first_bit.into()
    }

    /// Its number of entries: one a task, and one if it has no task.
    pub fn width(&self) -> u32 {
        self.width.into()
    }

    #[inline]
    fn bits(&self) -> u32 {
        (u32::MAX >> (32 - self.width)) << self.first_bit
    }

    #[inline]
    fn read(&self, words: &[u32]) -> (u32, u32) {
        (words[2 * self.pair()], words[2 * self.pair() + 1])
    }

    #[inline]
    fn write(&self, words: &mut [u32], bits: u32, status: Status) {
        let put = |word: &mut u32, on: bool| *word = if on { *word | bits } else { *word & !bits };
        put(&mut words[2 * self.pair()], status as u8 & 2 != 0);
        put(&mut words[2 * self.pair() + 1], status as u8 & 1 != 0);
    }

    #[inline]
    pub(crate) fn task(&self, words: &[u32], task: u32) -> Status {
        let (first, second) = self.read(words);
        let bit = self.first_bit() + task;
        [Status::Running, Status::Stopped, Status::Succeeded, Status::Failed]
            [((first >> bit & 1) << 1 | second >> bit & 1) as usize]
    }

    #[inline]
    pub(crate) fn set_task(&self, words: &mut [u32], task: u32, status: Status) {
        self.write(words, 1 << (self.first_bit() + task), status);
    }

    #[inline]
    pub(crate) fn set_all(&self, words: &mut [u32], status: Status) {
        self.write(words, self.bits(), status);
    }

    /// Bit `n` is set if entry `n` is running.
    #[inline]
    pub(crate) fn running(&self, words: &[u32]) -> u32 {
        let (first, second) = self.read(words);
        (!(first | second) & self.bits()) >> self.first_bit
    }

    #[inline]
    pub(crate) fn status(&self, words: &[u32]) -> Status {
        let (first, second) = self.read(words);
        let (first, second) = (first & self.counted, second & self.counted);
        let ended = first | second;
        if first & second != 0 {
            Status::Failed
        } else if ended == 0 || (self.rule == Rule::All && ended != self.counted) {
            Status::Running
        } else if first != 0 {
            Status::Succeeded
        } else {
            Status::Stopped
        }
    }
}

/// The places of a tree's groups. It is immutable, and a clone shares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskLayout {
    groups: Arc<[Group]>,
    words: usize,
}

impl MaskLayout {
    /// Lays out groups that are all active together, each under the one before.
    pub fn chain(groups: &[GroupDef]) -> Result<Self> {
        Self::place(groups, |index| index.checked_sub(1))
    }

    /// Lays out a tree, in which siblings share bits. A parent comes before its children.
    pub fn tree(groups: &[GroupDef]) -> Result<Self> {
        Self::place(groups, |index| groups[index].parent)
    }

    fn place(defs: &[GroupDef], parent_of: impl Fn(usize) -> Option<usize>) -> Result<Self> {
        ensure!(!defs.is_empty(), Argument, "a mask layout needs at least one group");
        let mut groups = Vec::<Group>::with_capacity(defs.len());
        for (index, def) in defs.iter().enumerate() {
            let name = || if def.name.is_empty() { index.to_string() } else { format!("{index} ({:?})", def.name) };
            ensure!(def.tasks <= 32, Limit, "group {} has {} tasks; the limit is 32", name(), def.tasks);
            let (mut pair, mut first_bit) = (0, 0);
            if let Some(parent) = parent_of(index) {
                ensure!(parent < index, Argument, "group {} has parent {parent}, which must come before it", name());
                (pair, first_bit) = (groups[parent].pair, groups[parent].first_bit + groups[parent].width);
            }
            let width = def.tasks.max(1) as u8;
            if first_bit + width > 32 {
                (pair, first_bit) = (pair + 1, 0);
            }
            let mut group = Group { pair, counted: 0, first_bit, width, rule: def.rule };
            group.counted = group.bits() & if def.tasks == 0 { u32::MAX } else { def.counted << first_bit };
            groups.push(group);
        }
        let words = groups.iter().map(|group| 2 * group.pair() + 2).max().unwrap_or(2);
        Ok(Self { groups: groups.into(), words })
    }

    /// The groups, in the order given.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The words that a mask needs for the most demanding path from root to leaf.
    pub fn words(&self) -> usize {
        self.words
    }
}

/// The task statuses of one instance of a tree. One pair lives inline; more are allocated once.
#[derive(Clone, Debug)]
pub struct Mask {
    layout: MaskLayout,
    words: SmallVec<[u32; 2]>,
}

impl Mask {
    /// A mask in which everything is running.
    pub fn new(layout: &MaskLayout) -> Self {
        Self { layout: layout.clone(), words: SmallVec::from_elem(0, layout.words) }
    }

    /// The layout that it was made from.
    pub fn layout(&self) -> &MaskLayout {
        &self.layout
    }

    /// Whether its words need no allocation.
    pub fn is_inline(&self) -> bool {
        !self.words.spilled()
    }

    /// The raw words.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The raw words, to write.
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    fn group(&self, group: usize) -> Result<Group> {
        item("group", &self.layout.groups, group).copied()
    }

    fn group_with(&self, index: usize, task: u32) -> Result<Group> {
        let group = self.group(index)?;
        ensure!(task < group.width(), Argument, "task {task} is out of range: group {index} has {}", group.width);
        Ok(group)
    }

    /// The status of one task.
    pub fn task(&self, group: usize, task: u32) -> Result<Status> {
        Ok(self.group_with(group, task)?.task(&self.words, task))
    }

    /// Sets the status of one task.
    pub fn set_task(&mut self, group: usize, task: u32, status: Status) -> Result<()> {
        self.group_with(group, task).map(|group| group.set_task(&mut self.words, task, status))
    }

    /// Sets every entry of a group.
    pub fn set_group(&mut self, group: usize, status: Status) -> Result<()> {
        self.group(group).map(|group| group.set_all(&mut self.words, status))
    }

    /// Sets a group's entries to running, as entering its state does.
    pub fn reset_group(&mut self, group: usize) -> Result<()> {
        self.set_group(group, Status::Running)
    }

    /// The status of a group, by its rule and its completion mask.
    pub fn group_status(&self, group: usize) -> Result<Status> {
        Ok(self.group(group)?.status(&self.words))
    }
}
