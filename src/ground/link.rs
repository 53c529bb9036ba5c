//! Ways across that are not walked: ladders, jumps, drops, doors and teleports.

use super::Ground;
use crate::column::record;
use crate::error::{ensure, unknown};
use crate::{EntityId, Result, limits, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// How an agent is carried from one end of a link to the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkMotion {
    /// A climb if the link is steeper than 45 degrees, and otherwise a straight line.
    #[default]
    Auto,
    /// In a straight line.
    Straight,
    /// Straight up or down at the lower end, and level at the upper one.
    Climb,
    /// In an arc.
    Jump,
    /// It waits where it is, and then is at the other end.
    Teleport,
    /// The host moves it, and says when it is across.
    Host,
}

/// A way between two points of the ground that is not walked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Link {
    /// Its events carry this, and it is switched by this. Links may share a name.
    pub name: String,
    /// Its two ends.
    pub ends: [[f32; 3]; 2],
    /// Whether it leads only from its first end to its second.
    pub one_way: bool,
    /// How long it takes.
    pub seconds: f32,
    /// The metres of open ground that it counts as to whoever plans a route. With `None`, 3 for each second.
    pub cost: Option<f32>,
    /// How many may be on it at once. 0 is any number.
    pub capacity: u32,
    /// How an agent is carried across.
    pub motion: LinkMotion,
    /// Whether it is open at first.
    pub open: bool,
    /// The unit types that may use it. With none, all may.
    pub units: Vec<String>,
    /// The teams that may use it. With none, all may.
    pub teams: Vec<String>,
    /// A state of the first layer that an agent on it plays, if its machine has it.
    pub state: Option<String>,
    /// Whether a command has removed it. It keeps its index until another takes that.
    #[serde(skip)]
    pub(crate) is_gone: bool,
}

/// Metres a second at which a link is taken to be crossed, unless it says otherwise.
const USUAL_SPEED: f32 = 3.0;

impl Link {
    /// An open two-way link for anyone, which is crossed at 3 m/s.
    pub fn new(from: [f32; 3], to: [f32; 3]) -> Self {
        Self {
            name: String::new(),
            ends: [from, to],
            one_way: false,
            seconds: math::min(Vec3::from(from).distance(to.into()) / USUAL_SPEED, 600.0),
            cost: None,
            capacity: 0,
            motion: LinkMotion::Auto,
            open: true,
            units: Vec::new(),
            teams: Vec::new(),
            state: None,
            is_gone: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        math::check_point("a link's end", self.ends.as_flattened())?;
        math::check_range("a link's seconds", self.seconds, 0.0, 600.0)?;
        math::check_range("a link's cost", self.cost.unwrap_or(0.0), 0.0, 1e6)?;
        ensure!(!self.name.contains('\0'), Argument, "a link's name cannot have a NUL in it");
        Ok(())
    }

    /// What it counts as, in metres, with so many waiting for it.
    pub(crate) fn toll(&self, waiting: u32) -> f32 {
        let turns = if self.capacity == 0 { 0.0 } else { waiting as f32 / self.capacity as f32 };
        self.cost.unwrap_or(USUAL_SPEED * self.seconds) + USUAL_SPEED * self.seconds * turns
    }

    pub(crate) fn climbs(&self) -> bool {
        let [from, to] = self.ends.map(Vec3::from);
        let is_steep = (from.y - to.y).abs() > from.xz().distance(to.xz());
        self.motion == LinkMotion::Climb || (self.motion == LinkMotion::Auto && is_steep)
    }

    /// Where an agent is when it has gone a share of the way between two points.
    pub(crate) fn carry(&self, from: Vec3, to: Vec3, share: f32) -> Vec3 {
        let (across, up) = (from.xz().distance(to.xz()), (to.y - from.y).abs());
        match self.motion {
            _ if share >= 1.0 => to,
            LinkMotion::Teleport | LinkMotion::Host => from,
            LinkMotion::Jump => {
                let arc = (0.15 * across + 0.25 * up) * 4.0 * share * (1.0 - share);
                from.lerp(to, share) + Vec3::Y * arc
            }
            _ if !self.climbs() => from.lerp(to, share),
            _ => {
                let corner = if from.y < to.y { from.with_y(to.y) } else { to.with_y(from.y) };
                let (gone, leg) = (share * (across + up), from.distance(corner));
                if gone < leg { from.move_towards(corner, gone) } else { corner.move_towards(to, gone - leg) }
            }
        }
    }
}

impl Ground {
    /// Adds a link, and returns its index. Its ends, unit types and teams are checked when content is loaded with it.
    pub fn add_link(&mut self, link: Link) -> Result<usize> {
        ensure!(self.links.len() < limits::LINKS, Limit, "a ground may have at most {} links", limits::LINKS);
        link.check()?;
        self.links.push(link);
        Ok(self.links.len() - 1)
    }

    /// Its links, by index.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The indices of the links with a name. There is at least one.
    pub(crate) fn links_named(&self, name: &str) -> Result<Vec<usize>> {
        let present = || self.links.iter().enumerate().filter(|(_, link)| !link.is_gone);
        let found = Vec::from_iter(present().filter(|(_, link)| link.name == name).map(|(index, _)| index));
        if found.is_empty() {
            return Err(unknown("link", name, BTreeSet::from_iter(present().map(|(_, link)| &link.name))));
        }
        Ok(found)
    }
}

/// Who may use a link.
#[derive(Clone, Copy)]
pub(crate) struct LinkUsers {
    /// A bit for each [`Mobility::permit`](super::Mobility::permit).
    pub permits: u64,
    pub teams: u32,
}

/// Who may use each link of a ground.
#[derive(Clone, Default)]
pub(crate) struct LinkRights {
    /// By link.
    pub users: Vec<LinkUsers>,
    /// By unit type: its [`Mobility::permit`](super::Mobility::permit).
    pub permits: Vec<u8>,
}

/// A link, and the way in which it is crossed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Passage(pub(crate) u32);

record!(Passage as u32);

impl Passage {
    /// `start` is the end at which it is entered.
    pub(crate) fn new(link: usize, start: usize) -> Self {
        Self((2 * link + start) as u32)
    }

    pub fn link(self) -> usize {
        self.0 as usize / 2
    }

    pub fn start(self) -> usize {
        self.0 as usize % 2
    }

    pub fn finish(self) -> usize {
        1 - self.start()
    }
}

/// An agent that is on a link.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Crossing {
    pub agent: EntityId,
    pub passage: Passage,
    /// For how long it has been on it.
    pub ticks: u32,
    pub from: [f32; 3],
    pub to: [f32; 3],
}

record!(Crossing { agent, passage, ticks, from, to });
