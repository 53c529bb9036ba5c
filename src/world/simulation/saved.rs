//! The portable form of the state. Only living agents take room in it.

use super::State;
use super::memory::SLOT_BYTES;
use super::state::GameState;
use crate::agents::{CrowdState, VitalFlags};
use crate::content::{Fingerprint, Outline};
use crate::error::{bail, ensure, error};
use crate::memory::check_limit;
use crate::persistence::differences::{self, Difference};
use crate::persistence::table::{self, StoredColumn, Table};
use crate::persistence::{self, SNAPSHOT, Section, Sections};
use crate::{Content, RULES_REVISION, Result, files, float_env, limits, memory};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

const HEADER: Section = Section { name: "header", version: 1 };
const OUTLINE: Section = Section { name: "outline", version: 1 };
const WORLD: Section = Section { name: "world", version: 1 };
const GAME: Section = Section { name: "game", version: 1 };
const AGENTS: Section = Section { name: "agents", version: 1 };
const TICKETS: Section = Section { name: "tickets", version: 1 };
const TASKS: Section = Section { name: "tasks", version: 1 };
const PROJECTILES: Section = Section { name: "projectiles", version: 1 };
const COMBAT: Section = Section { name: "combat", version: 1 };
const FOG: Section = Section { name: "fog", version: 1 };
const NAVIGATION: Section = Section { name: "navigation", version: 2 };
const EVENTS: Section = Section { name: "events", version: 1 };

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Header {
    rules: u32,
    tick: u64,
    seed: u64,
    memory_limit: Option<usize>,
    fingerprint: Fingerprint,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredAgents {
    slots: usize,
    /// The slots that have agents, in order.
    #[serde(with = "table")]
    living: Vec<u32>,
    columns: BTreeMap<String, StoredColumn>,
    /// Among their fields of four bytes, in order.
    differences: Vec<Difference>,
    /// The entries that fade in over bottom ones, by chunk.
    uppers: Vec<Table>,
    hostile: [u32; limits::TEAMS],
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredGame {
    world: BTreeMap<String, ByteBuf>,
    agents: BTreeMap<String, StoredGameColumn>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredGameColumn {
    size: usize,
    #[serde(with = "table")]
    slots: Vec<u32>,
    bytes: ByteBuf,
}

pub(crate) fn write(state: &State, content: &Content) -> Result<Vec<u8>> {
    let State { tick, seed, memory_limit, globals, game, crowd, tickets, tasks, blows, combat, navigation, pending } =
        state;
    // The sections, their payload and the compressed bytes are held at once.
    memory::check_allocator("saving", 3 * state.bytes())?;
    let header = Header {
        rules: RULES_REVISION,
        tick: *tick,
        seed: *seed,
        memory_limit: Some(*memory_limit),
        fingerprint: content.fingerprint.clone(),
    };
    let mut sections = Sections::default();
    sections.put(HEADER, &header)?;
    sections.put(OUTLINE, &super::migrate::outline_of(content, state))?;
    sections.put(WORLD, globals)?;
    sections.put(GAME, &StoredGame::new(game, crowd))?;
    sections.put(AGENTS, &StoredAgents::new(crowd))?;
    sections.put(TICKETS, tickets)?;
    sections.put(TASKS, tasks)?;
    sections.put(PROJECTILES, &Table::of(blows))?;
    sections.put(COMBAT, combat)?;
    sections.put(FOG, &crowd.fog)?;
    sections.put(NAVIGATION, navigation)?;
    sections.put(EVENTS, pending)?;
    sections.seal(SNAPSHOT)
}

/// A snapshot that is sound in itself. Whether it suits some content is yet to be checked.
pub(crate) struct Saved {
    pub fingerprint: Fingerprint,
    /// The revision of the rules that it was saved under.
    pub rules: u32,
    /// Version 1 has none.
    pub outline: Option<Outline>,
    pub state: State,
    /// Whether it was saved before agents on the ground kept their heights.
    pub lacks_heights: bool,
}

impl Saved {
    /// Refuses a snapshot that plainly needs more than `limit` bytes of memory, before it takes them.
    pub fn read(bytes: &[u8], limit: usize) -> Result<Self> {
        files::check_size("the snapshot", bytes.len(), limits::SNAPSHOT_BYTES)?;
        let mut sections = match SNAPSHOT.unseal(bytes)? {
            (1, body) => {
                // Numbers were packed, and are held twice while they are upgraded.
                memory::check_allocator("the snapshot", 8 * body.len())?;
                persistence::v1::snapshot(body)?
            }
            (_, body) => Sections::read(SNAPSHOT, body, limit.saturating_add(limits::CONTENT_BYTES))?,
        };
        let header: Header = sections.take(HEADER)?.ok_or_else(|| error!(Format, "the snapshot has no header"))?;
        let outline = sections.take(OUTLINE)?;
        let mut agents = sections.take::<StoredAgents>(AGENTS)?.unwrap_or_default();
        let taken = std::mem::take(&mut agents.differences);
        differences::undo(&mut agents.wide_fields(), &taken).map_err(inconsistent)?;
        // Routes from before there were floors are found again.
        let has_floors = sections.keep_if_current(NAVIGATION);
        agents.columns.retain(|name, _| has_floors || name != "routes");
        let has_waits = agents.columns.contains_key("steer_waits");
        let mut crowd = agents.into_crowd(limit)?;
        crowd.fog = sections.take(FOG)?.unwrap_or_default();
        let game =
            sections.take::<StoredGame>(GAME)?.unwrap_or_default().into_state(&mut crowd).map_err(inconsistent)?;
        let mut state = State {
            tick: header.tick,
            seed: header.seed,
            memory_limit: header.memory_limit.unwrap_or(limits::WORLD_BYTES),
            globals: sections.take(WORLD)?.unwrap_or_default(),
            game,
            crowd: crowd.into(),
            tickets: sections.take(TICKETS)?.unwrap_or_default(),
            tasks: sections.take(TASKS)?.unwrap_or_default(),
            blows: sections.take::<Table>(PROJECTILES)?.unwrap_or_default().to_records()?,
            combat: sections.take(COMBAT)?.unwrap_or_default(),
            navigation: sections.take(NAVIGATION)?.unwrap_or_default(),
            pending: sections.take(EVENTS)?.unwrap_or_default(),
        };
        sections.finish()?;
        state.pending.fill_in_positions();
        if !has_waits {
            // Releases that kept none had every agent think in every tick.
            state.crowd.disturb_all();
        }
        float_env::standard(|| state.validate_structure()).map_err(inconsistent)?;
        Ok(Self { fingerprint: header.fingerprint, rules: header.rules, outline, state, lacks_heights: !has_floors })
    }

    /// Its state, for the very content that it was saved with.
    pub fn into_state(self, content: &Content) -> Result<State> {
        content.check_fingerprint(&self.fingerprint)?;
        let mut state = self.state;
        state.fit_rows(content)?;
        float_env::standard(|| state.validate(content)).map_err(inconsistent)?;
        if self.lacks_heights {
            float_env::standard(|| state.take_heights_from_ground(content));
        }
        Ok(state)
    }
}

impl State {
    pub(super) fn take_heights_from_ground(&mut self, content: &Content) {
        let Some(terrain) = &content.terrain else { return };
        let agents = &mut self.crowd.edit_all().agents;
        for (vitals, body) in agents.vitals.iter().zip(agents.bodies.iter_mut()) {
            if vitals.has(VitalFlags::PRESENT) && !vitals.has(VitalFlags::HOST_MOVED) {
                body.height = terrain.on_floor(body.feet()).y;
            }
        }
    }

    /// Gives each agent the rows of its unit type, if the memory limit lets it.
    pub(super) fn fit_rows(&mut self, content: &Content) -> Result<()> {
        let widths = self.crowd.agents.present().filter_map(|(_, vitals)| content.widths.get(usize::from(vitals.unit)));
        let wanted: usize = widths.map(|widths| widths.bytes()).sum();
        let held = self.crowd.total_widths().bytes();
        check_limit("this state", self.counted_bytes(content) - held + wanted, self.memory_limit)?;
        // Half of what a slot costs is in caches, which the next tick makes.
        let caches = self.crowd.agents.slots() * SLOT_BYTES / 2;
        memory::check_allocator("this state", wanted.saturating_sub(held) + caches)?;
        self.crowd.edit_all().fit_rows(&content.widths);
        Ok(())
    }
}

pub(super) fn inconsistent(cause: crate::Error) -> crate::Error {
    match cause.kind() {
        crate::ErrorKind::Limit => cause.at("the snapshot"),
        _ => error!(Format, "the snapshot is inconsistent: {cause}"),
    }
}

impl StoredAgents {
    fn new(crowd: &CrowdState) -> Self {
        let CrowdState { agents, playback, game: _, fog: _, hostile } = crowd;
        let living: Vec<u32> = agents.present().map(|(slot, _)| slot as u32).collect();
        let mut columns = BTreeMap::new();
        for named in crowd.columns() {
            let column = named.column;
            let rows = living.iter().map(|&slot| column.row_bytes(slot as usize));
            columns.insert(named.name.into(), StoredColumn::new(&column.fields(), column.value_size(), rows));
        }
        let uppers = playback.uppers.iter().map(|list| Table::of(list)).collect();
        let mut stored =
            Self { slots: agents.slots(), living, columns, differences: Vec::new(), uppers, hostile: *hostile };
        stored.differences = differences::take(&mut stored.wide_fields());
        stored
    }

    fn wide_fields(&mut self) -> Vec<&mut [u8]> {
        self.columns.values_mut().flat_map(|column| column.values.wide_fields()).collect()
    }

    fn into_crowd(mut self, limit: usize) -> Result<CrowdState> {
        let in_order = self.living.is_sorted_by(|a, b| a < b);
        let in_range =
            self.slots <= limits::ENTITIES && self.living.last().is_none_or(|&last| (last as usize) < self.slots);
        ensure!(in_order && in_range, Format, "the snapshot is inconsistent: its agents' slots are out of range");
        check_limit("the snapshot", self.slots * SLOT_BYTES, limit)?;
        memory::check_allocator("the snapshot", self.slots * SLOT_BYTES)?;

        let mut crowd = CrowdState { hostile: self.hostile, ..CrowdState::default() };
        crowd.set_slots(self.slots);
        for named in crowd.columns_mut() {
            if let Some(stored) = self.columns.remove(named.name) {
                let read = stored.read(&self.living, named.column);
                read.map_err(|error| inconsistent(error.at(format_args!("column {:?}", named.name))))?;
            }
        }
        if let Some(name) = self.columns.keys().next() {
            bail!(Format, "column {name:?} is unknown to this release; a later one may have written it");
        }
        let present = self.living.iter().all(|&slot| crowd.agents.vitals[slot as usize].has(VitalFlags::PRESENT));
        ensure!(present, Format, "the snapshot is inconsistent: a slot has no agent, but is not empty");
        crowd.playback.uppers = self.uppers.iter().map(Table::to_records).collect::<Result<_>>()?;
        Ok(crowd)
    }
}

impl StoredGame {
    fn new(game: &GameState, crowd: &CrowdState) -> Self {
        let mut stored = Self::default();
        for (name, bytes) in &game.0 {
            stored.world.insert(name.clone(), bytes.clone().into());
        }
        for (name, column) in crowd.game.iter() {
            let mut own = StoredGameColumn { size: column.size, ..StoredGameColumn::default() };
            for slot in 0..crowd.agents.slots() {
                let row = column.rows.row_or_empty(slot);
                if !row.is_empty() {
                    own.slots.push(slot as u32);
                    own.bytes.extend_from_slice(row);
                }
            }
            stored.agents.insert(name.into(), own);
        }
        stored
    }

    /// Gives the agents theirs, and returns the world's.
    fn into_state(self, crowd: &mut CrowdState) -> Result<GameState> {
        for (name, StoredGameColumn { size, slots, bytes }) in &self.agents {
            let has_agent =
                |&slot: &u32| crowd.agents.vitals.get(slot as usize).is_some_and(|own| own.has(VitalFlags::PRESENT));
            let whole = *size > 0 && slots.len().checked_mul(*size) == Some(bytes.len());
            let sound = whole && slots.is_sorted() && slots.iter().all(has_agent);
            ensure!(sound, Format, "the game's own state {name:?} does not match the agents");
            crowd.game.write(name, *size, slots.iter().map(|&slot| slot as usize).zip(bytes.chunks(*size)))?;
        }
        let mut game = GameState::default();
        for (name, bytes) in self.world {
            limits::check_game_name(&name)?;
            ensure!(!bytes.is_empty(), Format, "the game's own state {name:?} is empty");
            game.0.insert(name, bytes.into_vec());
        }
        Ok(game)
    }
}
