//! Completion masks.

use crate::common::pick;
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
        fn copy(&self) -> Box<Mask>;
        fn set_task(&mut self, group: usize, task: u32, status: Status) -> Result<()>;
        fn task(&self, group: usize, task: u32) -> Result<Status>;
        fn set_group(&mut self, group: usize, status: Status) -> Result<()>;
        fn group(&self, group: usize) -> Result<Status>;
        fn words(&mut self) -> &mut [u32];
    }
}

struct Mask(throng::mask::Mask);

impl Status {
    fn get(self) -> Result<throng::mask::Status> {
        pick("status", self.repr, &[Running, Stopped, Succeeded, Failed])
    }
}

impl Mask {
    fn create(groups: &[Group]) -> Result<Box<Self>> {
        let def = |(index, own): (usize, &Group)| {
            let def = GroupDef::new(own.tasks, if own.all { Rule::All } else { Rule::Any }).counting(!own.ignored);
            if index == 0 { def } else { def.under(own.parent) }
        };
        Ok(Self(throng::mask::Mask::new(&MaskLayout::tree(&Vec::from_iter(groups.iter().enumerate().map(def)))?))
            .into())
    }

    fn copy(&self) -> Box<Self> {
        Self(self.0.clone()).into()
    }

    fn set_task(&mut self, group: usize, task: u32, status: Status) -> Result<()> {
        self.0.set_task(group, task, status.get()?)
    }

    fn task(&self, group: usize, task: u32) -> Result<Status> {
        Ok(Status { repr: self.0.task(group, task)? as u8 })
    }

    fn set_group(&mut self, group: usize, status: Status) -> Result<()> {
        self.0.set_group(group, status.get()?)
    }

    fn group(&self, group: usize) -> Result<Status> {
        Ok(Status { repr: self.0.group_status(group)? as u8 })
    }

    fn words(&mut self) -> &mut [u32] {
        self.0.words_mut()
    }
}
