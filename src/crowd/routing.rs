//! Answers the requests for routes that steering has made.

use super::avoid::Mover;
use super::{Context, Crowd, Outbox, System, Vitals};
use crate::nav::{Budget, Congestion, Fields, Planner, Service};
use crate::{EntityId, math};

/// How much an agent counts toward congestion even at its full speed, against one who cannot move. It makes a crowd
/// fan out before it jams.
const FLOWING: f32 = 0.2;

/// What finding routes works with.
pub(crate) struct Routing<'a> {
    pub fields: &'a mut Fields,
    pub planner: &'a mut Planner,
    pub service: &'a mut Service,
    pub budget: Budget,
}

pub(crate) fn run(cx: &Context, crowd: &mut Crowd, routing: Routing, movers: &[Mover], outboxes: &mut [Outbox]) {
    let Some(terrain) = cx.terrain else { return };
    let Routing { fields, planner, service, budget } = routing;
    for outbox in outboxes {
        service.demand.absorb(&mut outbox.demand);
    }
    let System { agents, activity, .. } = crowd.for_system();
    let locate =
        |agent: EntityId| Vitals::standing(&agents.vitals, agent).map(|_| agents.bodies[agent.slot()].position);
    let add_crowd = |congestion: &mut Congestion| {
        for slot in activity.awake.among(0..agents.slots()).filter(|&slot| agents.vitals[slot].is_standing()) {
            let mover = &movers[slot];
            // Those who stand idle make way, and those who fight do not.
            if mover.speed != 0.0 {
                let progress =
                    if mover.speed > 0.0 { math::min(agents.bodies[slot].speed / mover.speed, 1.0) } else { 0.0 };
                congestion.add(&terrain.grid, mover.position, mover.radius, 1.0 - (1.0 - FLOWING) * progress);
            }
        }
    };
    let work = service.serve_fields(terrain, fields, budget, locate, add_crowd);
    service.serve_plans(terrain, planner, &mut agents.routes, budget.work.saturating_sub(work));
}
