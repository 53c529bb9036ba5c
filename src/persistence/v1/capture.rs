//! A machine instance's capture. It must stay a few dozen bytes, so it has no room for names and is still written as
//! version 1.
//!
//! After the version byte and four bytes that identify the machine's shape comes a word for each parameter. Then each
//! layer has a [`Layer`], and an [`Upper`] for each entry on its bottom one. All is little-endian.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub snapshot_taken: u8,
    pub flags: u8,
    pub state: u16,
    pub values: [f32; 3],
    pub time: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Layer {
    pub uppers: u8,
    pub interrupt: u8,
    pub source: u16,
    pub weight: f32,
    pub bottom: Entry,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Upper {
    pub entry: Entry,
    pub fade_amount: f32,
    pub fade_rate: f32,
}
