//! Kinds of ground, movement classes and footprints, and what each unit type needs of the terrain.

use super::Content;
use super::compile::at;
use super::def::{ContentDef, UnitDef};
use super::links::check_link_ends;
use crate::document::{Place, Problems};
use crate::error::{bail, find, unknown};
use crate::ground::{Build, Cell, Class, Footprint, Ground, Media, Terrain};
use crate::{Error, Result, math};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_KINDS: usize = 128;
const MOST_CLASSES: usize = 255;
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
    /// What passes through it, as through a fence. It stops all else, up to the unit's `height`.
    #[serde(default)]
    lets_through: Vec<MediumDef>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MediumDef {
    Sight,
    Missiles,
    Blasts,
    Flyers,
}

impl FootprintDef {
    fn media(&self) -> Media {
        let medium = |medium: &MediumDef| match medium {
            MediumDef::Sight => Media::SIGHT,
            MediumDef::Missiles => Media::MISSILES,
            MediumDef::Blasts => Media::BLASTS,
            MediumDef::Flyers => Media::FLYERS,
        };
        self.lets_through.iter().map(medium).collect()
    }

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
                unit.lets_through = own.footprint.as_ref().map_or(Media::empty(), FootprintDef::media);
                unit.footprint = Some(footprint).filter(|_| ground.is_some());
                unit.mass = if ground.is_some() { unit.mass } else { IMMOVABLE };
            }
        }
        self.has_buildings = self.units.iter().any(|unit| unit.footprint.is_some());
        self.has_flyers = self.units.iter().any(|unit| unit.flies());
        let Some(ground) = ground else { return };
        self.fingerprint.insert("the ground".into(), ground.fingerprint());
        self.ground_kinds = kinds.named.iter().map(|(&name, &cell)| (name.into(), cell)).collect();
        let mut report = |link: usize, key: &str, error: Error| {
            problems.check::<()>(&link_place(def, link).of(key), Err(error));
        };
        let rights = self.link_rights(ground.links(), &mut report);
        let mut terrain = Terrain::new(ground, classes, rights);
        for (index, link) in terrain.ground.links().iter().enumerate() {
            check_link_ends(&terrain, index, link, &mut report);
        }
        // Those who never walk come last, and make do with any mesh.
        let mut order: Vec<(usize, (&String, &UnitDef))> =
            def.units.iter().enumerate().take(self.units.len()).collect();
        order.sort_by_key(|&(index, _)| !self.units[index].walks());
        for (index, (name, _)) in order {
            let (unit, widest) = (&mut self.units[index], terrain.widest_radius());
            let message = format_args!("on this ground a radius may be at most {widest}; use larger cells");
            problems.require(&at("units", name).of("radius"), unit.radius <= widest || !unit.walks(), message);
            let build = Build { class: class_of[index] as u8, radius: unit.radius, height: unit.height };
            let mobility = match unit.walks() {
                true => terrain
                    .add_mesh_of_content(terrain.mesh_key(build))
                    .map(|()| terrain.mobility(index, build).unwrap_or_default()),
                false => terrain.any_mobility(build.class),
            };
            let Some(mobility) = problems.check(&at("units", name), mobility) else { return };
            unit.mobility = mobility;
        }
        for widths in &mut self.widths {
            widths.routes = 1;
        }
        self.terrain = Some(Arc::new(terrain));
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
