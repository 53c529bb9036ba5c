//! Kinds of ground, movement classes and footprints, and what each unit type needs of the terrain.

use super::Content;
use super::compile::at;
use super::def::{ContentDef, UnitDef};
use crate::document::{Place, Problems};
use crate::error::{bail, find, unknown};
use crate::ground::{Cell, Class, Footprint, Ground, LinkUsers, Terrain};
use crate::name::Name;
use crate::{Result, math};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_KINDS: usize = 128;
const MOST_CLASSES: usize = 255;
/// Unit types can differ in the links that they may use in this many ways.
const MOST_PERMITS: usize = 64;
/// With no ground to block, a building is a disc of this mass.
const IMMOVABLE: f32 = 1e8;

/// A kind of ground, such as a road or a swamp, as a unit without a `movement` finds it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GroundKindDef {
    /// So many times as long as open ground to whoever plans a route. One over `speed`, if left out.
    #[schemars(range(min = 0.01, max = 1000))]
    cost: Option<f32>,
    /// The share of its speed that an agent has there. 1, if left out.
    #[schemars(range(min = 0.01, max = 10))]
    speed: Option<f32>,
    /// Whether only a `movement` that lists it can enter it.
    #[serde(default)]
    blocked: bool,
    /// Its character in the ground's `rows`.
    symbol: Option<char>,
    /// Its byte in ground that the host supplies. Kinds without one count down from 253, in alphabetical order.
    #[schemars(range(min = 2, max = 253))]
    cell: Option<u8>,
}

/// A way of moving, such as on wheels or by boat.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MovementDef {
    /// What it makes of `open` ground, of `water`, and of the `ground_kinds`.
    #[serde(default)]
    kinds: BTreeMap<String, FootingDef>,
    /// Whether it can enter nothing but those.
    #[serde(default)]
    only: bool,
    /// The steepest ground that it can stand on, in radians.
    #[schemars(range(min = 0, max = 1.55))]
    max_slope: Option<f32>,
    /// The most by which two neighbouring cells may differ in height, unless `max_slope` allows more.
    #[schemars(range(min = 0, max = 1000))]
    max_step: Option<f32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FootingDef {
    /// So many times as long as open ground to whoever plans a route. One over `speed`, if left out.
    #[schemars(range(min = 0.01, max = 1000))]
    cost: Option<f32>,
    /// The share of its speed that an agent has there. 1, if left out.
    #[schemars(range(min = 0.01, max = 10))]
    speed: Option<f32>,
    /// Whether it cannot be entered.
    #[serde(default)]
    blocked: bool,
}

/// The ground that a building blocks while it stands. Give `size` for a box, or `radius` for a circle.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FootprintDef {
    /// Its width and its depth. It is turned with the unit.
    size: Option<[f32; 2]>,
    /// Of a circle.
    #[schemars(range(min = 0.05, max = 200))]
    radius: Option<f32>,
}

impl FootprintDef {
    fn compile(&self) -> Result<Footprint> {
        match (self.size, self.radius) {
            (Some(size), None) => {
                size.into_iter().try_for_each(|side| math::check_range("a footprint's size", side, 0.0, 400.0))?;
                Ok(Footprint::Box(size))
            }
            (None, Some(radius)) => Ok(Footprint::Circle(radius)),
            _ => bail!(Format, "a footprint needs either `size` or `radius`"),
        }
    }
}

/// The cells that content can name.
pub(super) struct Kinds<'a> {
    named: BTreeMap<&'a str, Cell>,
    pub symbols: Vec<(char, Cell)>,
}

impl<'a> Kinds<'a> {
    pub fn new(def: &'a ContentDef, problems: &mut Problems) -> Self {
        let named = BTreeMap::from([("open", Cell::OPEN), ("water", Cell::WATER), ("wall", Cell::WALL)]);
        let mut kinds = Self { named, symbols: Vec::new() };
        let given: Vec<u8> = def.ground_kinds.values().filter_map(|kind| kind.cell).take(MOST_KINDS).collect();
        let mut spare = (2..=253).rev().filter(|byte| !given.contains(byte));
        for (index, (name, kind)) in def.ground_kinds.iter().enumerate() {
            let place = at("ground_kinds", name);
            if !problems.require(&place, index < MOST_KINDS, format_args!("there may be at most {MOST_KINDS} kinds")) {
                break;
            }
            let cell = Cell::from_byte(kind.cell.or_else(|| spare.next()).unwrap_or(2));
            let is_new = !kinds.named.values().any(|&other| other == cell);
            problems.require(&place.of("cell"), is_new, "another kind has the same `cell`");
            let is_new = kinds.named.insert(name, cell).is_none();
            problems.require(&place, is_new, "`open`, `water` and `wall` are built in; choose another name");
            if let Some(symbol) = kind.symbol {
                let is_new = kinds.symbols.iter().all(|other| other.0 != symbol);
                problems.require(&place.of("symbol"), is_new, "another kind has the same `symbol`");
                kinds.symbols.push((symbol, cell));
            }
        }
        kinds
    }

    pub fn find(&self, name: &str) -> Result<Cell> {
        self.named.get(name).copied().ok_or_else(|| unknown("the kind of ground", name, self.named.keys()))
    }

    /// The usual class, and then those of `movement`.
    fn classes(&self, def: &ContentDef, problems: &mut Problems) -> Vec<Class> {
        let set = |class: &mut Class, cell: Cell, FootingDef { cost, speed, blocked }: &FootingDef| {
            let (byte, speed) = (usize::from(cell.to_byte()), speed.unwrap_or(1.0));
            class.costs[byte] = if *blocked { 0.0 } else { cost.unwrap_or(1.0 / speed) };
            class.speeds[byte] = speed;
        };
        let mut usual = Class::default();
        for (name, &GroundKindDef { cost, speed, blocked, .. }) in &def.ground_kinds {
            if let Ok(cell) = self.find(name) {
                set(&mut usual, cell, &FootingDef { cost, speed, blocked });
            }
        }
        let mut classes = vec![usual];
        for (name, movement) in &def.movement {
            let place = at("movement", name);
            let message = format_args!("there may be at most {MOST_CLASSES} ways of moving");
            if !problems.require(&place, classes.len() <= MOST_CLASSES, message) {
                break;
            }
            let max_slope = movement.max_slope.map(libm::tanf);
            let mut class = Class { max_step: movement.max_step, max_slope, ..classes[0].clone() };
            if movement.only {
                class.costs = [0.0; 256];
            }
            for (kind, footing) in &movement.kinds {
                let place = place.of("kinds").of(kind);
                if let Some(cell) = problems.look_up(&place, || self.find(kind))
                    && problems.require(&place, cell != Cell::WALL, "only a unit with an `altitude` crosses walls")
                {
                    set(&mut class, cell, footing);
                }
            }
            classes.push(class);
        }
        classes
    }
}

impl Content {
    /// Gives the unit types their footprints and their ways of moving, and builds the terrain that those need.
    pub(super) fn add_terrain(
        &mut self,
        def: &ContentDef,
        kinds: &Kinds,
        ground: Option<Arc<Ground>>,
        problems: &mut Problems,
    ) {
        let classes = kinds.classes(def, problems);
        let mut class_of = Vec::new();
        for (unit, (name, own)) in self.units.iter_mut().zip(&def.units) {
            let place = at("units", name);
            let class = own.movement.as_ref().and_then(|movement| {
                problems.look_up(&place.of("movement"), || find("movement", movement, def.movement.keys()))
            });
            class_of.push(class.map_or(0, |class| class + 1).min(classes.len() - 1));
            let footprint =
                own.footprint.as_ref().and_then(|own| problems.check(&place.of("footprint"), own.compile()));
            if let Some(footprint) = footprint {
                let stands = own.altitude == 0.0 && !own.host_moved && !own.root_motion;
                problems.require(&place.of("footprint"), stands, "a unit with a footprint cannot fly or be moved");
                unit.radius = math::max(footprint.radius(), 0.05);
                unit.squeezed_radius = unit.radius;
                unit.gait.speed = 0.0;
                unit.footprint = Some(footprint).filter(|_| ground.is_some());
                unit.mass = if ground.is_some() { unit.mass } else { IMMOVABLE };
            }
        }
        self.has_buildings = self.units.iter().any(|unit| unit.footprint.is_some());
        self.has_flyers = self.units.iter().any(|unit| unit.flies());
        let Some(ground) = ground else { return };
        self.fingerprint.insert("the ground".into(), ground.fingerprint());
        let (users, permits) = self.link_users(&ground, def, problems);
        let mut terrain = Terrain::new(ground, classes, users);
        self.check_link_ends(&terrain, def, problems);
        // Those who never walk come last, and make do with any mesh.
        let mut order: Vec<(usize, (&String, &UnitDef))> =
            def.units.iter().enumerate().take(self.units.len()).collect();
        order.sort_by_key(|&(index, _)| !self.units[index].walks());
        for (index, (name, _)) in order {
            let (unit, widest) = (&mut self.units[index], terrain.widest_radius());
            let message = format_args!("on this ground a radius may be at most {widest}; use larger cells");
            problems.require(&at("units", name).of("radius"), unit.radius <= widest || !unit.walks(), message);
            let mobility = match unit.walks() {
                true => terrain.mobility(unit.radius, class_of[index], permits[index]),
                false => terrain.any_mobility(class_of[index]),
            };
            let Some(mobility) = problems.check(&at("units", name), mobility) else { return };
            unit.mobility = mobility;
        }
        for widths in &mut self.widths {
            widths.routes = 1;
        }
        self.terrain = Some(Arc::new(terrain));
    }

    /// Who may use each link, and each unit type's permit.
    fn link_users(&self, ground: &Ground, def: &ContentDef, problems: &mut Problems) -> (Vec<LinkUsers>, Vec<u8>) {
        let index_of: BTreeMap<&str, usize> = self.units().zip(0..).collect();
        let mut users = Vec::new();
        // By unit type: the links that name it.
        let mut named = vec![Vec::new(); self.units.len()];
        for (index, link) in ground.links().iter().enumerate() {
            let place = link_place(def, index);
            let within = |error: crate::Error| error.at(format_args!("link {index}"));
            for name in &link.units {
                let unit =
                    index_of.get(name.as_str()).copied().map_or_else(|| self.find_unit(name).map_err(within), Ok);
                if let Some(unit) = problems.check(&place.of("units"), unit) {
                    named[unit].push(index);
                }
            }
            let mut teams = if link.teams.is_empty() { u32::MAX } else { 0 };
            for name in &link.teams {
                teams |= problems
                    .check(&place.of("teams"), self.find_team(name).map_err(within))
                    .map_or(0, |team| 1 << team);
            }
            if let Some(state) = &link.state {
                let states = || {
                    self.machines
                        .values()
                        .flat_map(|machine| &machine.layers[0].states)
                        .map(|own| Name::as_str(&own.name))
                };
                problems.look_up(&place.of("state"), || find("state", state, states()).map_err(within));
            }
            users.push(LinkUsers { permits: if link.units.is_empty() { u64::MAX } else { 0 }, teams });
        }
        let mut permit_of = BTreeMap::new();
        let mut permits = Vec::new();
        for links in &named {
            let next = permit_of.len();
            let permit = *permit_of.entry(links).or_insert(next) % MOST_PERMITS;
            links.iter().for_each(|&link| users[link].permits |= 1 << permit);
            permits.push(permit as u8);
        }
        let message = format_args!("unit types may differ in the links that they use in at most {MOST_PERMITS} ways");
        problems.require(&Place::default().of("ground").of("links"), permit_of.len() <= MOST_PERMITS, message);
        (users, permits)
    }

    fn check_link_ends(&self, terrain: &Terrain, def: &ContentDef, problems: &mut Problems) {
        for (index, link) in terrain.ground.links().iter().enumerate() {
            for (key, end) in ["from", "to"].into_iter().zip(link.ends) {
                if !terrain.has_ground_at(end.into()) {
                    let nearest = terrain.on_floor(end.into());
                    let hint = match terrain.is_walkable(nearest) {
                        true => format!("the nearest floor there is at height {:.2}", nearest.y),
                        false => "nothing can stand there at any height".into(),
                    };
                    let message = format_args!("link {index} ends in the air at {end:?}; {hint}");
                    problems.require(&link_place(def, index).of(key), false, message);
                }
            }
        }
    }
}

/// A link of the host's ground has no place in the file.
fn link_place(def: &ContentDef, index: usize) -> Place {
    let ground = Place::default().of("ground");
    if def.ground.as_ref().is_some_and(|ground| index < ground.links.len()) {
        ground.of("links").of(index)
    } else {
        ground
    }
}
