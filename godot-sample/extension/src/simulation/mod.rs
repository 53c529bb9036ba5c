//! A world: making it, stepping it and saving it. The other files here add its other methods.

mod combat;
mod content;
mod draw;
mod fields;
mod ground;
mod level;
mod order;
mod query;
mod rules;
mod session;

use crate::bridge::*;
use crate::sys::*;
use content::Loaded;
use godot::prelude::*;

/// The simulation behind a `ThrongWorld`, which steps it. Agents are ints, and lists of them are PackedInt64Arrays.
/// In a session, orders run on every peer after the input delay, and those that make something return 0.
/// In the rules window they run at once.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct ThrongSimulation {
    who: GString,
    content: Owned<throng_content>,
    /// The paths that the content was read from.
    files: PackedStringArray,
    pub world: Owned<throng_world>,
    outbox: Owned<throng_world>,
    session: Option<Owned<throng_session>>,
    /// By unit type.
    bakes: std::collections::BTreeMap<u32, Owned<throng_bake>>,
}

#[godot_api]
impl ThrongSimulation {
    #[constant]
    const ACTIVE: u32 = THRONG_FLAG_ACTIVE;
    #[constant]
    const HOST_MOVED: u32 = THRONG_FLAG_HOST_MOVED;
    #[constant]
    const CAN_TARGET: u32 = THRONG_FLAG_CAN_TARGET;
    /// A cell of the ground that blocks walking but not sight.
    #[constant]
    const WATER: u32 = THRONG_CELL_WATER;
    /// One that blocks both.
    #[constant]
    const WALL: u32 = THRONG_CELL_WALL;

    /// `options` may have `agents`, `characters`, `ground`, `seed`, `threads`, `scenario`, `spawn_budget`, `memory_limit`
    /// and `sync_test`. `who` starts its error messages. Returns null on an error.
    #[func]
    fn create(path: GString, options: VarDictionary, who: GString) -> Option<Gd<Self>> {
        if unsafe { throng_abi_version() } < THRONG_ABI_VERSION {
            godot_error!("{who}: the Throng library is older than this add-on");
            return None;
        }
        let Loaded { content, files } = content::load_or_report(&who, &path, &options)?;
        let seed = entry(&options, "seed", -1i64);
        let usual = defaults(throng_world_options_defaults);
        let options = throng_world_options {
            has_seed: seed >= 0,
            seed: seed as u64,
            threads: entry(&options, "threads", 0),
            scenario: entry(&options, "scenario", true),
            spawn_budget: entry(&options, "spawn_budget", 0),
            memory_limit: entry(&options, "memory_limit", usual.memory_limit as i64).max(0) as usize,
            sync_test: entry(&options, "sync_test", false),
            ..usual
        };
        let world = Owned(get!(who, throng_world_create(content.0, &options))?, throng_world_destroy);
        let outbox = Owned(get!(who, throng_outbox_create())?, throng_world_destroy);
        Some(Gd::from_object(Self { who, content, files, world, outbox, session: None, bakes: Default::default() }))
    }

    /// Runs new content from now on. If that fails, nothing changes.
    #[func]
    fn reload(&mut self, path: GString, options: VarDictionary) -> bool {
        let Some(Loaded { content, files }) = content::load_or_report(&self.who, &path, &options) else { return false };
        if call!(self.who, throng_world_reload(self.world.0, content.0)).is_none() {
            return false;
        }
        self.content = content;
        self.files = files;
        self.bakes.clear();
        true
    }

    /// Runs a tick, unless a session is still waiting for its orders, and says whether it did.
    #[func]
    fn step(&self) -> bool {
        let Some(session) = &self.session else { return call!(self.who, throng_world_step(self.world.0)).is_some() };
        self.submit_orders();
        get!(self.who, throng_session_step(session.0)).unwrap_or(false)
    }

    /// The events of the last step. `ThrongWorld.event_received` describes them.
    #[func]
    fn get_events(&self) -> Array<VarDictionary> {
        events(list!(self.who, throng_world_events(self.world.0), throng_event))
    }

    /// Its `tick`, `tick_rate`, `threads` and memory in `bytes`, of which `counted_bytes` count toward its limit.
    #[func]
    fn get_info(&self) -> VarDictionary {
        let info: throng_world_info = get!(self.who, sized throng_world_get_info(self.world.0)).unwrap_or_default();
        fields! {
            tick: info.tick as i64, tick_rate: info.tick_rate, threads: info.threads, bytes: info.bytes as i64,
            counted_bytes: info.counted_bytes as i64,
        }
    }

    /// The milliseconds that each stage of the last step took, by name.
    #[func]
    fn get_stage_times(&self) -> VarDictionary {
        let mut times = VarDictionary::new();
        for stage in list!(self.who, throng_world_stage_times(self.world.0), throng_stage_time) {
            times.set(&text(stage.name).to_variant(), &(stage.seconds * 1e3).to_variant());
        }
        times
    }

    /// Whether the scenario is `over`, and the `winner`'s team or -1.
    #[func]
    fn get_scenario_status(&self) -> VarDictionary {
        get!(self.who, sized throng_world_scenario_status(self.world.0)).map_or(
            VarDictionary::new(),
            |own: throng_scenario_status| fields! { over: own.over, winner: own.winner as i32 },
        )
    }

    /// A checksum of the whole state, as `throng run` prints it.
    #[func]
    fn get_checksum(&self) -> GString {
        GString::from(&format!("{:016x}", get!(self.who, throng_world_checksum(self.world.0)).unwrap_or(0)))
    }

    /// The state as portable bytes.
    #[func]
    fn save(&self) -> PackedByteArray {
        take_bytes(get!(self.who, throng_world_save(self.world.0)))
    }

    /// Takes on a saved state. Prefer `ThrongWorld.load_state`, which also sorts its tasks out.
    #[func]
    fn restore(&self, state: PackedByteArray) -> bool {
        call!(self.who, throng_world_load(self.world.0, state.as_slice().as_ptr().cast(), state.len())).is_some()
    }

    /// Takes on a state that may have been saved with other content. Prefer `ThrongWorld.load_state_migrating`.
    /// That also describes what it returns.
    #[func]
    fn restore_migrating(&self, state: PackedByteArray) -> VarDictionary {
        let bytes = state.as_slice();
        let report = get!(self.who, throng_world_load_migrating(self.world.0, bytes.as_ptr().cast(), bytes.len()));
        let mut changes = Array::<VarDictionary>::new();
        if let Some(report) = report {
            let report = Owned(report, throng_migration_destroy);
            for own in list!(self.who, throng_migration_changes(report.0), throng_change) {
                let agents = own.agents as i64;
                changes.push(&fields! { kind: own.kind, what: text(own.what), agents: agents, text: text(own.text) });
            }
        }
        fields! { loaded: report.is_some(), changes: changes }
    }

    /// The unit types by index, each with a `name`, `radius`, `max_health`, `animated`, and the `size` of a box around one
    /// of them or around its footprint.
    #[func]
    fn get_units(&self) -> Array<VarDictionary> {
        let count = get!(self.who, sized throng_content_get_info(self.content.0))
            .map_or(0, |info: throng_content_info| info.units);
        let describe = |unit| {
            let own: throng_unit_info = get!(self.who, sized throng_content_unit(self.content.0, unit))?;
            let size = from_c(get!(self.who, throng_content_unit_size(self.content.0, unit))?);
            Some(fields! {
                name: text(own.name), radius: own.radius, max_health: own.max_health, animated: own.animated, size: size,
            })
        };
        (0..count).filter_map(describe).collect()
    }

    /// The teams by index, each with a `name` and a `color`.
    #[func]
    fn get_teams(&self) -> Array<VarDictionary> {
        let count = get!(self.who, sized throng_content_get_info(self.content.0))
            .map_or(0, |info: throng_content_info| info.teams);
        let teams = (0..count).filter_map(|team| get!(self.who, sized throng_content_team(self.content.0, team)));
        teams.map(|own: throng_team_info| fields! { name: text(own.name), color: Color::from_rgba8(own.rgb[0], own.rgb[1], own.rgb[2], 255) }).collect()
    }

    /// The index of a unit type, or -1.
    #[func]
    fn find_unit(&self, name: GString) -> i64 {
        get!(self.who, throng_content_find_unit(self.content.0, c_text(&name).as_ptr())).map_or(-1, i64::from)
    }

    /// The index of a team, or -1.
    #[func]
    fn find_team(&self, name: GString) -> i64 {
        get!(self.who, throng_content_find_team(self.content.0, c_text(&name).as_ptr())).map_or(-1, i64::from)
    }
}
