//! Answers the requests for routes that steering has made.

use crate::agents::{Agents, Context, Crowd, Outbox, System, Unit, VitalFlags, Vitals};
use crate::column::Wait;
use crate::routes::{Budget, Navigation, Obstructor, Planner, Scene, Service};
use crate::{combat, math};
use glam::Vec2;

/// How much an agent counts toward congestion even at its full speed, against one who cannot move. It makes a crowd
/// fan out before it jams.
const FLOWING: f32 = 0.2;
/// Seconds for which one who stands has only just been told to go.
const SETTING_OFF: f32 = 0.2;
/// Metres of walking that breaking through a point of a building's health counts as, with a weapon that does its
/// full damage to that. It is high, so that the weakest wall
/// draws a horde from all round a base.
const METRES_PER_HEALTH: f32 = 1.0;
/// No building counts as more than this many, which keeps costs exact to a few centimetres.
const DEAREST_BREACH: f32 = 1e5;
/// Waypoints and fields that nobody follows are dropped once in so many ticks.
const COLLECTION_TICKS: u32 = 16;

/// What finding routes works with.
pub(crate) struct Routing<'a> {
    pub navigation: &'a mut Navigation,
    pub planner: &'a mut Planner,
    pub service: &'a mut Service,
    pub budget: Budget,
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, routing: Routing, outboxes: &mut [Outbox]) {
    let Some(terrain) = cx.terrain else { return };
    let Routing { navigation, planner, service, budget } = routing;
    for outbox in outboxes {
        service.demand.absorb(&mut outbox.demand);
    }
    let System { agents, activity, index, presences, .. } = crowd.for_system();
    let Agents { vitals, bodies, routes, maneuvers, steer_waits, stats, .. } = agents;
    let breach = |asker: u32, slot: u32| {
        let (own, building) = (&vitals[asker as usize], Vitals::standing(vitals, terrain.building(slot)?.agent)?);
        let share = combat::best_effect(cx, own, building, stats.row(slot as usize));
        let can_break = cx.enemies(own) & building.team_bit() != 0 && share > 0.0;
        can_break.then(|| math::min(METRES_PER_HEALTH * building.health / share, DEAREST_BREACH))
    };
    let solid_mass = |slot: u32| Unit::SOLID_RATIO * cx.unit(&vitals[slot as usize]).mass;
    let obstructors = |low: Vec2, high: Vec2, found: &mut dyn FnMut(Obstructor)| {
        index.visit_solid(low, high, |slot| {
            let (presence, body) = (&presences[slot], &bodies[slot]);
            let unit = cx.unit(&vitals[slot]);
            let walks = presence.speed > 0.0;
            let standing_mass = if walks { 0.0 } else { presence.mass };
            if unit.walks() {
                let is_setting_off = body.speed < 0.1 && !maneuvers[slot].is_held_for(cx, SETTING_OFF);
                let progress = match () {
                    () if !walks => 0.0,
                    () if is_setting_off => 1.0,
                    () => math::min(body.speed / presence.speed, 1.0),
                };
                // Those who stand idle make way, and those who fight do not.
                let share = if presence.makes_way() { 0.0 } else { 1.0 - (1.0 - FLOWING) * progress };
                let area = std::f32::consts::PI * unit.squeezed_radius * unit.squeezed_radius * share;
                found(Obstructor { feet: body.feet(), area, standing_mass, radius: unit.radius });
            }
        });
    };
    let scene =
        Scene { terrain, breach: &breach, solid_mass: &solid_mass, obstructors: &obstructors, workers: cx.workers };
    service.serve(&scene, (navigation, routes), planner, budget);
    service.setbacks.drain(..).for_each(|slot| activity.wake(slot as usize));
    let until_answers = Wait::of(navigation.ticks_in_debt(budget.work) + 1);
    service.unanswered.drain(..).for_each(|slot| steer_waits[slot as usize].shorten(until_answers));
    if cx.tick.is_multiple_of(COLLECTION_TICKS) && navigation.has_routes() {
        service.collect(navigation, |visit| {
            let slots = activity.awake_chunks(vitals.len()).flatten();
            for slot in slots.filter(|&slot| vitals[slot].has(VitalFlags::PRESENT)) {
                routes.row_mut(slot).iter_mut().for_each(&mut *visit);
            }
        });
    }
}
