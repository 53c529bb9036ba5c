//! Works out where a scenario's agents stand, and what they are told.

use super::def::{ArmyDef, Formation, OrderDef, ScenarioDef, Until};
use super::formation::{self, Settler, Survey};
use super::ground::Frame;
use super::{Content, Prefab};
use crate::agents::Unit;
use crate::document::{OneOrMany, Place, Problems};
use crate::error::find;
use crate::ground::Cell;
use crate::task::{self, Unreachable};
use crate::{limits, math};
use glam::Vec2;
use itertools::Itertools;
use std::collections::HashSet;

pub(crate) struct Army {
    pub name: String,
    pub prefab: String,
    pub team: usize,
    pub tick: u64,
    pub yaw: f32,
    pub height: f32,
    pub positions: Vec<Vec2>,
}

pub(crate) enum Goal {
    To(Vec2),
    By(Vec2),
    Through(Vec2),
    /// Armies.
    Chase(Vec<usize>),
    Guard(Vec<usize>),
    Hold,
    Patrol(Vec<Vec2>),
    Form {
        point: Vec2,
        yaw: f32,
        shape: task::Formation,
        width: f32,
        stay: bool,
    },
}

pub(crate) struct Order {
    pub army: usize,
    pub tick: u64,
    pub goal: Goal,
    pub height: Option<f32>,
    pub template: Option<String>,
    pub repeat: bool,
    pub queued: bool,
}

pub(crate) struct Scenario {
    pub seed: u64,
    pub ticks: u64,
    pub until: Option<Until>,
    pub armies: Vec<Army>,
    pub orders: Vec<Order>,
}

pub(super) struct Counts {
    /// By army.
    pub agents: Vec<usize>,
    /// What lengths are multiplied by.
    pub growth: f32,
}

/// However few agents there are, the ground keeps this share of its size, so that its gaps stay open.
const LEAST_GROWTH: f32 = 0.25;

impl ScenarioDef {
    /// Shares `total` out among the armies that are not fixed, in proportion.
    pub fn counts(&self, content: &Content, total: Option<usize>, problems: &mut Problems) -> Counts {
        let place = Place::default().of("scenario");
        let size = |army: &ArmyDef| content.prefabs.get(&army.prefab).map_or(0, |prefab| prefab.prototypes.len());
        let mut agents: Vec<usize> =
            self.armies.iter().map(|army| army.count.map_or_else(|| size(army), |count| count as usize)).collect();
        let written: usize = agents.iter().sum();
        let total = total.unwrap_or(written);
        let fixed: usize = agents.iter().zip(&self.armies).filter(|pair| pair.1.fixed).map(|pair| *pair.0).sum();
        let possible = problems.require(
            &place,
            total <= limits::ENTITIES,
            format_args!("{total} agents is more than the limit of {}", limits::ENTITIES),
        ) && problems.require(
            &place,
            total == written || (total >= fixed && written > fixed),
            format_args!("this scenario cannot be scaled to {total} agents: {fixed} of its {written} are fixed"),
        );
        if !possible {
            return Counts { agents: vec![0; agents.len()], growth: 1.0 };
        }
        let (mut before, mut given) = (0, 0);
        for (count, _) in agents.iter_mut().zip(&self.armies).filter(|pair| !pair.1.fixed && total != written) {
            before += *count as u64;
            *count = (before * (total - fixed) as u64).div_ceil((written - fixed) as u64) as usize - given;
            given += *count;
        }
        Counts {
            agents,
            growth: if self.grow && written > 0 {
                math::max((total as f32 / written as f32).sqrt(), LEAST_GROWTH)
            } else {
                1.0
            },
        }
    }
}

fn widest<'a>(prefab: &Prefab, content: &'a Content) -> Option<&'a Unit> {
    prefab.members.iter().map(|member| &content.units[member.unit]).max_by(|a, b| a.radius.total_cmp(&b.radius))
}

/// One with buildings stands where it is put, and so does one whose members keep to different ground, as a boat and its
/// passengers do.
fn stays_put(prefab: &Prefab, content: &Content) -> bool {
    let units = || prefab.members.iter().map(|member| &content.units[member.unit]);
    let keeps_off_open_ground =
        |unit: &Unit| content.terrain.as_ref().is_some_and(|own| !own.admits(unit.mobility, Cell::OPEN.to_byte()));
    units().any(|unit| unit.footprint.is_some()) || !units().map(keeps_off_open_ground).all_equal()
}

/// It comes with its warnings.
pub(super) fn compile(
    def: &ScenarioDef,
    counts: &Counts,
    content: &Content,
    frame: &Frame,
    problems: &mut Problems,
) -> (Scenario, Vec<String>) {
    let place = Place::default().of("scenario");
    let ticks = |seconds: f32| (f64::from(seconds) * f64::from(content.tick_rate) + 0.5) as u64;
    problems.require_distinct(&place.of("armies"), "army", def.armies.iter().map(|army| army.name.as_str()));
    let (mut settlers, mut taken) = (Vec::new(), HashSet::new());
    let (mut armies, mut warnings) = (Vec::new(), Vec::new());
    let survey = content.terrain.as_ref().map(|terrain| Survey::new(terrain, content.units.iter()));
    for (index, (army, &count)) in def.armies.iter().zip(&counts.agents).enumerate() {
        let place = place.of("armies").of(index);
        let team = army
            .team
            .as_ref()
            .and_then(|team| problems.look_up(&place.of("team"), || content.find_team(team)))
            .unwrap_or(0);
        let facing = Vec2::from(army.facing.unwrap_or([0.0, 1.0])).try_normalize();
        problems.require(&place.of("facing"), facing.is_some(), "`facing` is a direction, so it cannot be [0, 0]");
        problems.require(
            &place,
            army.radius.is_some() == (army.formation != Formation::Block),
            "a ring or a scatter has a `radius`, and a block has none",
        );
        problems.check(&place.of("at"), math::check_point("`at`", &army.at));
        let (facing, mut positions) = (facing.unwrap_or(Vec2::Y), Vec::new());
        let prefab = problems.look_up(&place.of("prefab"), || content.prefab(&army.prefab));
        let unit = prefab.and_then(|prefab| widest(prefab, content));
        let mut settler = None;
        if let Some((prefab, unit)) = prefab.zip(unit) {
            positions = army.positions(prefab, (count, index), (unit.radius, None), facing, frame);
            if let Some(survey) = survey.as_ref().filter(|_| unit.walks() && !stays_put(prefab, content)) {
                // On a map that it was not written for, where an army lands is chance.
                let meant = if frame.is_fitted { &[][..] } else { &positions };
                let anchor = (army.formation == Formation::Block && !frame.is_fitted).then(|| frame.point(army.at));
                settler = Settler::new(survey, unit, (anchor, army.height), meant);
                let misfit = settler
                    .as_ref()
                    .filter(|_| !frame.is_fitted)
                    .and_then(|own| own.misfit(frame.point(army.at), count));
                warnings.extend(misfit.map(|misfit| format!("army {:?}: {misfit}", army.name)));
                problems.require(&place, settler.is_some() || count == 0, "the ground has no room for this army");
            }
            if let Some(settler) = &settler {
                if army.formation == Formation::Scatter {
                    positions = army.positions(prefab, (count, index), (unit.radius, Some(settler)), facing, frame);
                }
                settler.settle(&mut positions, frame.point(army.at), &mut taken);
            }
        }
        if survey.as_ref().is_some_and(Survey::is_exhausted) {
            problems.require(
                &place,
                false,
                "finding room for the armies up to here takes too long; put them where they fit",
            );
            return (Scenario { seed: 0, ticks: 0, until: None, armies, orders: Vec::new() }, warnings);
        }
        settlers.push(settler);
        armies.push(Army {
            name: army.name.clone(),
            prefab: army.prefab.clone(),
            team,
            tick: ticks(army.after),
            yaw: math::yaw(facing),
            height: army.height,
            positions,
        });
    }
    let order = |(index, order): (usize, &OrderDef)| {
        let place = place.of("orders").of(index);
        order
            .template
            .iter()
            .for_each(|template| _ = problems.check(&place.of("template"), content.template(template)));
        let mut army = |name: &str, key: &str| {
            problems.look_up(&place.of(key), || find("army", name, def.armies.iter().map(|army| &army.name)))
        };
        let own = army(&order.army, "army");
        let mut armies = |names: &OneOrMany, key: &str| names.as_slice().iter().map(|name| army(name, key)).collect();
        let chased: Option<Option<Vec<usize>>> = order.chase.as_ref().map(|names| armies(names, "chase"));
        let guarded: Option<Option<Vec<usize>>> = order.guard.as_ref().map(|names| armies(names, "guard"));
        // A goal off the army's island is moved onto it, unless the content has other ways of getting there.
        let fails = order
            .template
            .iter()
            .flat_map(|name| content.template(name))
            .all(|own| own.unreachable == Unreachable::Fail);
        let has_links = content.ground().is_some_and(|ground| !ground.links().is_empty());
        let is_kept = !fails || has_links || order.height.is_some();
        let settled =
            |point: Vec2| own.filter(|_| !is_kept).and_then(|own| settlers[own].as_ref()?.near(point)).unwrap_or(point);
        let goals = [
            order.move_to.map(|point| order.move_or_form(settled(frame.point(point)), &place, problems)),
            order.move_by.map(|offset| Some(Goal::By(Vec2::from(offset) * frame.scale))),
            order.move_through.map(|point| Some(Goal::Through(frame.point(point)))),
            chased.map(|armies| armies.map(Goal::Chase)),
            guarded.map(|armies| armies.map(Goal::Guard)),
            order
                .patrol
                .as_ref()
                .map(|points| Some(Goal::Patrol(points.iter().map(|&point| frame.point(point)).collect()))),
            order.hold.then_some(Some(Goal::Hold)),
        ];
        let is_drilled = order.facing.is_some() || order.width.is_some() || order.stay;
        problems.require(
            &place,
            order.formation.is_some() || !is_drilled,
            "`facing`, `width` and `stay` need a `formation`",
        );
        problems.require(&place, order.formation.is_none() || order.move_to.is_some(), "a `formation` needs `move_to`");
        let message =
            "an order needs exactly one of `move_to`, `move_by`, `move_through`, `chase`, `guard`, `patrol` and `hold`";
        problems.require(&place, goals.iter().flatten().count() == 1, message);
        let goal = goals.into_iter().flatten().next()??;
        Some(Order {
            army: own?,
            tick: ticks(order.after),
            goal,
            height: order.height,
            template: order.template.clone(),
            repeat: order.repeat,
            queued: order.queued,
        })
    };
    let orders = def.orders.iter().enumerate().filter_map(order).collect();
    (Scenario { seed: def.seed, ticks: ticks(def.seconds.unwrap_or(60.0)), until: def.until, armies, orders }, warnings)
}

impl OrderDef {
    fn move_or_form(&self, point: Vec2, place: &Place, problems: &mut Problems) -> Option<Goal> {
        let Some(shape) = self.formation else { return Some(Goal::To(point)) };
        problems.require(&place.of("formation"), shape != task::Formation::Slots, "only a host can give slots");
        let facing = Vec2::from(self.facing.unwrap_or([0.0, 1.0])).try_normalize();
        problems.require(&place.of("facing"), facing.is_some(), "`facing` is a direction, so it cannot be [0, 0]");
        Some(Goal::Form { point, yaw: math::yaw(facing?), shape, width: self.width.unwrap_or(0.0), stay: self.stay })
    }
}

impl ArmyDef {
    fn positions(
        &self,
        prefab: &Prefab,
        (count, army): (usize, usize),
        (radius, settler): (f32, Option<&Settler>),
        facing: Vec2,
        frame: &Frame,
    ) -> Vec<Vec2> {
        let offsets = || prefab.prototypes.iter().map(|prototype| prototype.1);
        let span = |axis: usize| {
            offsets().map(|offset| offset[axis]).fold(f32::MIN, math::max)
                - offsets().map(|offset| offset[axis]).fold(f32::MAX, math::min)
        };
        let spacing = Vec2::new(span(0), span(1)) + self.spacing.unwrap_or(3.0 * radius);
        let (copies, centre) = (count.div_ceil(prefab.prototypes.len()), frame.point(self.at));
        let columns = formation::columns(
            copies,
            self.aspect.unwrap_or(1.0) * if spacing.x > 0.0 { spacing.y / spacing.x } else { 1.0 },
        );
        let reach = frame.scale * self.radius.unwrap_or(0.0);
        let place = |copy: usize| match self.formation {
            Formation::Block => math::turn(formation::block(copy, columns, spacing), facing),
            Formation::Ring => math::heading(std::f32::consts::TAU * copy as f32 / copies as f32) * reach,
            Formation::Scatter => {
                let draw =
                    |attempt: u64| math::in_disc(math::mix(math::mix(attempt << 32, army as u64), copy as u64)) * reach;
                (0..16)
                    .map(draw)
                    .find(|&offset| settler.is_none_or(|settler| settler.fit(centre + offset).is_some()))
                    .unwrap_or(draw(0))
            }
        };
        let mut places = Vec::from_iter((0..copies).map(place));
        if self.formation == Formation::Scatter {
            // Neighbours get neighbouring slots, as those of a block have, so that their rows are in the cache together.
            places.sort_by_cached_key(|&place| formation::z_order(place / reach));
        }
        let copy =
            |place: Vec2| offsets().map(move |offset| math::confine(centre + place + math::turn(offset, facing)));
        places.into_iter().flat_map(copy).take(count).collect()
    }
}
