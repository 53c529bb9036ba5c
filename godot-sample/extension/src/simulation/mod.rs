//! A world: making it, stepping it and saving it. The other files here add its other methods.

mod combat;
mod content;
mod draw;
mod generated;
mod ground;
mod level;
mod order;
mod query;
mod rules;
mod session;

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use content::Loaded;
use godot::prelude::*;

/// The simulation behind a `ThrongWorld`, which steps it. Agents are ints, and lists of them are PackedInt64Arrays.
/// In a session, orders run on every peer after the input delay, and those that make something return 0.
/// In the rules window they run at once. A call that fails logs why, and changes nothing. An unknown key in a dictionary is
/// an error. A team, a unit type or a choice may be given by its name or by its number.
///
/// A query's `teams` is a team's name, an array of teams, or a bit for each team. It may also be a dictionary with `teams`,
/// `unit`, `seen_by`, and whether to take the `dying` and the `inactive`. With `seen_by`, a query takes only what that team
/// sees through the fog of war.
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
    role: session::Role,
}

impl ThrongSimulation {
    /// Logs the error, if there is one.
    pub fn run<T>(&self, work: impl FnOnce(&mut Scope) -> Outcome<T>) -> Option<T> {
        report(&self.who, work(&mut Scope::of(self.content.0)))
    }
}

#[godot_api]
impl ThrongSimulation {
    /// A cell of the ground that blocks walking but not sight.
    #[constant]
    const WATER: u32 = THRONG_CELL_WATER;
    /// One that blocks both.
    #[constant]
    const WALL: u32 = THRONG_CELL_WALL;

    /// `options` may have `agents`, `characters`, `ground`, `map`, `character_file`, `seed`, `threads`, `scenario`,
    /// `spawn_budget`, `route_budget`, `memory_limit`, `interpolate` and `sync_test`. `who` starts its error messages. Returns null on an error.
    #[func]
    fn create(path: GString, options: VarDictionary, who: GString) -> Option<Gd<Self>> {
        if unsafe { throng_abi_version() } < THRONG_ABI_VERSION {
            godot_error!("{who}: the Throng library is older than this add-on");
            return None;
        }
        let Loaded { content, files, options } = report(&who, content::load(&path, &options))?;
        let world = Owned(get!(who, throng_world_create(content.0, &options))?, throng_world_destroy);
        let outbox = Owned(get!(who, throng_outbox_create())?, throng_world_destroy);
        Some(Gd::from_object(Self { who, content, files, world, outbox, session: None, role: session::Role::Alone }))
    }

    /// Runs new content from now on. If that fails, nothing changes.
    #[func]
    fn reload(&mut self, path: GString, options: VarDictionary) -> bool {
        let Some(Loaded { content, files, .. }) = report(&self.who, content::load(&path, &options)) else {
            return false;
        };
        if call!(self.who, throng_world_reload(self.world.0, content.0)).is_none() {
            return false;
        }
        self.content = content;
        self.files = files;
        true
    }

    /// Runs a tick, unless a session is still waiting for its orders, and says whether it did.
    #[func]
    fn step(&self) -> bool {
        let Some(session) = &self.session else { return call!(self.who, throng_world_step(self.world.0)).is_some() };
        self.submit_orders();
        get!(self.who, throng_session_step(session.0)).unwrap_or(false)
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

    /// A checksum of the whole state, as `throng run` prints it.
    #[func]
    fn get_checksum(&self) -> GString {
        GString::from(&format!("{:016x}", get!(self.who, throng_world_checksum(self.world.0)).unwrap_or(0)))
    }

    /// Takes on a state that may have been saved with other content. Prefer `ThrongWorld.load_state_migrating`.
    /// That also describes what it returns.
    #[func]
    fn load_state_migrating(&self, state: PackedByteArray) -> VarDictionary {
        let bytes = state.as_slice();
        let report = get!(self.who, throng_world_load_migrating(self.world.0, bytes.as_ptr().cast(), bytes.len()));
        let report = report.map(|report| Owned(report, throng_migration_destroy));
        let changes = report.as_ref().map(|report| list!(self.who, throng_migration_changes(report.0), throng_change));
        fields! { loaded: report.is_some(), changes: describe_all(changes.unwrap_or_default()) }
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
}
