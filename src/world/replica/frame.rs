//! What has changed for one client over a few ticks, and its bytes.
//!
//! A frame numbers its *cast*: the agents that the client knew and those that arrive, in the order of their slots. What
//! most frames have is packed in bits, as lists that give the gaps between those numbers. The rest follows as postcard.

use super::bits::{Reader, Writer};
use super::outfit::Outfit;
use super::things::Thing;
use super::track::{Correction, HEADING_BITS};
use super::turrets::TurretAim;
use crate::error::{ensure, error};
use crate::machine::{Cue, Entrance};
use crate::{EntityId, EventKind, Result, limits};
use glam::IVec3;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The most ticks that a frame spans. After a longer silence, the client skips ahead.
pub(crate) const LONGEST_FRAME: u32 = 64;

/// The kinds of event that are packed in bits, in the order in which a tick lists them.
pub(super) const PACKED_KINDS: [EventKind; 10] = [
    EventKind::Tree,
    EventKind::Attack,
    EventKind::Launch,
    EventKind::Damage,
    EventKind::Heal,
    EventKind::EffectStart,
    EventKind::EffectEnd,
    EventKind::Death,
    EventKind::Removed,
    EventKind::Became,
];

/// Sorts agents as a cast has them.
#[inline]
pub(super) fn order_of(agent: EntityId) -> u64 {
    agent.to_bits().rotate_left(32)
}

/// Values with the numbers that they are for, which never fall. Where something happens at a tick of the frame, the
/// number is that tick times the size of the cast, plus the agent's.
pub(super) type Sparse<T> = Vec<(u32, T)>;

#[derive(Default)]
pub(super) struct Frame {
    pub ticks: u32,
    pub cast: u32,
    pub leavers: Sparse<()>,
    pub corrections: Sparse<Correction>,
    pub headings: Sparse<u8>,
    pub aims: Sparse<Aim>,
    pub turrets: Sparse<TurretAim>,
    pub healths: Sparse<f32>,
    /// Each is one of an agent's [`Gauges`](super::outfit::Gauges), by its place among those.
    pub gauges: Sparse<(u32, f32)>,
    pub cues: Sparse<Cue>,
    pub events: Vec<(Topic, Sparse<Part>)>,
    pub rest: Rest,
}

#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub target: Option<u32>,
    pub in_range: bool,
}

/// One of [`PACKED_KINDS`], and one of the content's names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Topic {
    pub kind: u8,
    pub name: u16,
}

/// An agent's part in an event.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub other: Other,
    pub detail: u32,
    pub value: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Other {
    /// The one that the agent has as the frame ends.
    Target,
    Agent(u32),
    Nobody,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rest {
    /// The tick at which the frame ends, unless it goes on from the last.
    pub skips_to: Option<u64>,
    /// As [`order_of`] has them, but each slot is given as its distance from the one before.
    pub arrivals: Vec<(u32, u32)>,
    pub outfits: Sparse<Outfit>,
    /// Things are numbered in the order in which they come.
    pub gone_things: Vec<u32>,
    pub things: Vec<Thing>,
    pub notices: Vec<Notice>,
    pub scenery: Vec<ByteBuf>,
    /// A bit for each team whose sight the client has.
    pub teams: Option<u32>,
    /// The gaps between the cells of the fog that have changed.
    pub fog: [Vec<u32>; 2],
    /// Each is numbered as in the rulebook.
    pub stocks: Sparse<f32>,
}

/// An event that is spelt out.
#[derive(Serialize, Deserialize)]
pub(super) struct Notice {
    /// Within the frame.
    pub tick: u32,
    pub kind: EventKind,
    pub id: u32,
    pub request: u32,
    pub name: String,
    pub items: Vec<NoticeItem>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct NoticeItem {
    pub agent: EntityId,
    pub other: EntityId,
    pub detail: u32,
    pub value: f32,
}

impl Rest {
    fn is_empty(&self) -> bool {
        let Self { skips_to, arrivals, outfits, gone_things, things, notices, scenery, teams, fog, stocks } = self;
        let lists = arrivals.len() + outfits.len() + gone_things.len() + things.len() + notices.len() + scenery.len();
        lists + stocks.len() + fog[0].len() + fog[1].len() == 0 && skips_to.is_none() && teams.is_none()
    }
}

/// The order of the code that suits the gaps between so many numbers under `end`.
fn gap_order(count: u32, end: u32) -> u32 {
    (end / count.max(1) * 3 / 4).max(1).ilog2()
}

fn write_list<T>(out: &mut Writer, list: &Sparse<T>, end: u32, mut write: impl FnMut(&mut Writer, &T)) {
    out.unsigned(list.len() as u32, 1);
    let (order, mut last) = (gap_order(list.len() as u32, end), 0);
    for (number, value) in list {
        out.unsigned(number - std::mem::replace(&mut last, *number), order);
        write(out, value);
    }
}

fn read_list<T>(from: &mut Reader, end: u32, mut read: impl FnMut(&mut Reader) -> Result<T>) -> Result<Sparse<T>> {
    let count = from.unsigned(1)?;
    let (order, mut number, mut list) = (gap_order(count, end), 0u32, Vec::new());
    for _ in 0..count {
        number = number.saturating_add(from.unsigned(order)?);
        ensure!(number < end, Format, "it names an agent that it does not have");
        list.push((number, read(from)?));
    }
    Ok(list)
}

fn write_vector(out: &mut Writer, vector: IVec3) {
    out.signed(vector.x, 2);
    out.signed(vector.z, 2);
    if out.flag(vector.y != 0) {
        out.signed(vector.y, 2);
    }
}

fn read_vector(from: &mut Reader) -> Result<IVec3> {
    let (x, z) = (from.signed(2)?, from.signed(2)?);
    Ok(IVec3::new(x, if from.flag()? { from.signed(2)? } else { 0 }, z))
}

fn write_cue(out: &mut Writer, cue: &Cue) {
    out.unsigned(cue.state.into(), 2);
    if out.flag(cue.layer != 0 || cue.entrance != Entrance::Usual) {
        out.unsigned(cue.layer.into(), 0);
        if let Entrance::Stated { fade, time } = cue.entrance {
            out.flag(true);
            out.unsigned(fade.into(), 0);
            out.put(time.into(), 8);
        } else {
            out.flag(false);
        }
    }
}

fn read_cue(from: &mut Reader) -> Result<Cue> {
    let mut cue = Cue { state: from.unsigned(2)? as u16, layer: 0, entrance: Entrance::Usual };
    if from.flag()? {
        cue.layer = from.unsigned(0)? as u8;
        if from.flag()? {
            cue.entrance = Entrance::Stated { fade: from.unsigned(0)? as u16, time: from.take(8)? as u8 };
        }
    }
    Ok(cue)
}

impl Frame {
    /// Keeps the memory of its lists.
    pub fn clear(&mut self) {
        let Self {
            ticks: _,
            cast: _,
            leavers,
            corrections,
            headings,
            aims,
            turrets,
            healths,
            gauges,
            cues,
            events,
            rest,
        } = self;
        leavers.clear();
        corrections.clear();
        headings.clear();
        aims.clear();
        turrets.clear();
        healths.clear();
        gauges.clear();
        cues.clear();
        events.clear();
        *rest = Rest::default();
    }

    fn agent_bits(&self) -> u32 {
        self.cast.next_power_of_two().ilog2()
    }

    pub fn encode(&self, bytes: &mut Vec<u8>) {
        let (cast, moments, agent_bits) = (self.cast, self.cast * self.ticks, self.agent_bits());
        let mut writer = Writer::new(bytes);
        let out = &mut writer;
        out.unsigned(self.ticks, 2);
        out.unsigned(cast, 8);
        write_list(out, &self.leavers, cast, |_, ()| {});
        write_list(out, &self.corrections, cast, |out, correction| {
            write_vector(out, correction.place);
            out.flag(correction.velocity.is_some());
            correction.velocity.into_iter().for_each(|velocity| write_vector(out, velocity));
        });
        write_list(out, &self.headings, cast, |out, &heading| out.put(heading.into(), HEADING_BITS));
        write_list(out, &self.aims, cast, |out, aim| {
            out.flag(aim.in_range);
            out.flag(aim.target.is_some());
            aim.target.into_iter().for_each(|target| out.put(target, agent_bits));
        });
        write_list(out, &self.turrets, cast, |out, aim| {
            out.unsigned(aim.turret, 0);
            out.put(aim.turn.into(), u8::BITS);
            out.flag(aim.target.is_some());
            aim.target.into_iter().for_each(|target| out.put(target, agent_bits));
        });
        write_list(out, &self.healths, cast, |out, &health| out.float(health));
        write_list(out, &self.gauges, cast, |out, &(gauge, value)| {
            out.unsigned(gauge, 1);
            out.float(value);
        });
        write_list(out, &self.cues, moments, write_cue);
        out.unsigned(self.events.len() as u32, 1);
        for (topic, parts) in &self.events {
            out.unsigned(topic.kind.into(), 2);
            out.unsigned(topic.name.into(), 0);
            let mut last = (0, 0.0);
            write_list(out, parts, moments, |out, part| {
                match part.other {
                    Other::Target => out.put(0b1, 1),
                    Other::Agent(other) => out.put(other << 2 | 0b10, agent_bits + 2),
                    Other::Nobody => out.put(0b00, 2),
                }
                if out.flag(std::mem::replace(&mut last, (part.detail, part.value)) != last) {
                    out.unsigned(part.detail, 0);
                    out.float(part.value);
                }
            });
        }
        writer.finish();
        if !self.rest.is_empty() {
            // Every list has a known length, which is all that the encoding needs.
            *bytes = postcard::to_extend(&self.rest, std::mem::take(bytes)).unwrap_or_default();
        }
    }

    /// Checks all that does not depend on the content, or on earlier frames.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let from = &mut reader;
        let mut frame = Self { ticks: from.unsigned(2)?, cast: from.unsigned(8)?, ..Self::default() };
        ensure!((1..=LONGEST_FRAME).contains(&frame.ticks), Format, "it spans {} ticks", frame.ticks);
        ensure!(frame.cast as usize <= 2 * limits::ENTITIES, Format, "it has {} agents", frame.cast);
        let (cast, moments, agent_bits) = (frame.cast, frame.cast * frame.ticks, frame.agent_bits());
        let read_agent = |from: &mut Reader| {
            let agent = from.take(agent_bits)?;
            ensure!(agent < cast, Format, "it names an agent that it does not have");
            Ok(agent)
        };
        frame.leavers = read_list(from, cast, |_| Ok(()))?;
        frame.corrections = read_list(from, cast, |from| {
            Ok(Correction { place: read_vector(from)?, velocity: from.flag()?.then(|| read_vector(from)).transpose()? })
        })?;
        frame.headings = read_list(from, cast, |from| Ok(from.take(HEADING_BITS)? as u8))?;
        frame.aims = read_list(from, cast, |from| {
            Ok(Aim { in_range: from.flag()?, target: from.flag()?.then(|| read_agent(from)).transpose()? })
        })?;
        frame.turrets = read_list(from, cast, |from| {
            let turret = from.unsigned(0)?;
            let turn = from.take(u8::BITS)? as u8;
            Ok(TurretAim { turret, turn, target: from.flag()?.then(|| read_agent(from)).transpose()? })
        })?;
        frame.healths = read_list(from, cast, |from| from.float())?;
        frame.gauges = read_list(from, cast, |from| Ok((from.unsigned(1)?, from.float()?)))?;
        frame.cues = read_list(from, moments, read_cue)?;
        for _ in 0..from.unsigned(1)? {
            let topic = Topic { kind: from.unsigned(2)? as u8, name: from.unsigned(0)? as u16 };
            ensure!(usize::from(topic.kind) < PACKED_KINDS.len(), Format, "it has an unknown kind of event");
            let mut last = (0, 0.0);
            let parts = read_list(from, moments, |from| {
                let other = match from.flag()? {
                    true => Other::Target,
                    false if from.flag()? => Other::Agent(read_agent(from)?),
                    false => Other::Nobody,
                };
                if from.flag()? {
                    last = (from.unsigned(0)?, from.float()?);
                }
                Ok(Part { other, detail: last.0, value: last.1 })
            })?;
            frame.events.push((topic, parts));
        }
        if let rest @ [_, ..] = reader.rest() {
            let stray;
            (frame.rest, stray) = postcard::take_from_bytes(rest).map_err(|_| error!(Format, "it is malformed"))?;
            ensure!(stray.is_empty(), Format, "{} stray bytes follow it", stray.len());
        }
        Ok(frame)
    }
}
