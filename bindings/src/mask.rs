//! Completion masks.

use crate::common::pick;
use crate::guard::{Guarded, guard};
use ffi::{Group, Status};
use throng::Result;
use throng::mask::{GroupDef, MaskLayout, Rule, Status::*};

#[cxx::bridge(namespace = "throng::api")]
mod ffi {
    enum Status {
        Running,
        Stopped,
        Succeeded,
        Failed,
    }

    /// The global tasks, or one state's. `ignored` has a bit for each task that does not count.
    struct Group {
        tasks: u32,
        all: bool,
        ignored: u32,
        /// An earlier group. The first has none.
        parent: usize,
    }

    extern "Rust" {
        type Mask;
        #[Self = "Mask"]
        fn create(groups: &[Group]) -> Result<Box<Mask>>;
        /// It shares this one's layout.
        fn copy(&self) -> Result<Box<Mask>>;
        fn set_task(&mut self, group: usize, task: u32, status: Status) -> Result<()>;
        fn task(&self, group: usize, task: u32) -> Result<Status>;
        fn set_group(&mut self, group: usize, status: Status) -> Result<()>;
        fn group(&self, group: usize) -> Result<Status>;
        fn words(&mut self) -> Result<&mut [u32]>;
    }
}

struct Mask(Guarded<throng::mask::Mask>);

impl Status {
    fn get(self) -> Result<throng::mask::Status> {
        pick("status", self.repr, &[Running, Stopped, Succeeded, Failed])
    }
}

fn layout(groups: &[Group]) -> Result<MaskLayout> {
    let def = |(index, own): (usize, &Group)| {
        let def = GroupDef::new(own.tasks, if own.all { Rule::All } else { Rule::Any }).counting(!own.ignored);
        if index == 0 { def } else { def.under(own.parent) }
    };
    MaskLayout::tree(&Vec::from_iter(groups.iter().enumerate().map(def)))
}

impl Mask {
    fn boxed(mask: throng::mask::Mask) -> Box<Self> {
        Box::new(Self(Guarded::new(mask)))
    }

    fn create(groups: &[Group]) -> Result<Box<Self>> {
        guard(|| Ok(Self::boxed(throng::mask::Mask::new(&layout(groups)?))))
    }

    fn copy(&self) -> Result<Box<Self>> {
        self.0.read(|mask| Ok(Self::boxed(mask.clone())))
    }

    fn set_task(&mut self, group: usize, task: u32, status: Status) -> Result<()> {
        self.0.write(|mask| mask.set_task(group, task, status.get()?))
    }

    fn task(&self, group: usize, task: u32) -> Result<Status> {
        self.0.read(|mask| Ok(Status { repr: mask.task(group, task)? as u8 }))
    }

    fn set_group(&mut self, group: usize, status: Status) -> Result<()> {
        self.0.write(|mask| mask.set_group(group, status.get()?))
    }

    fn group(&self, group: usize) -> Result<Status> {
        self.0.read(|mask| Ok(Status { repr: mask.group_status(group)? as u8 }))
    }

    fn words(&mut self) -> Result<&mut [u32]> {
        self.0.write(|mask| Ok(mask.words_mut()))
    }
}
