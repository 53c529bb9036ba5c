//! Answers the requests for routes that steering has made.

use super::{Context, Crowd, Outbox, Vitals};
use crate::EntityId;
use crate::nav::{self, Budget, Demand, Fields, Planner};

pub(crate) fn run(
    cx: &Context,
    crowd: &mut Crowd,
    fields: &mut Fields,
    planner: &mut Planner,
    demand: &mut Demand,
    outboxes: &mut [Outbox],
    budget: Budget,
) {
    let Some(terrain) = cx.terrain else { return };
    for outbox in outboxes {
        demand.absorb(&mut outbox.demand);
    }
    let agents = crowd.for_system().agents;
    let locate =
        |agent: EntityId| Vitals::standing(&agents.vitals, agent).map(|_| agents.bodies[agent.slot()].position);
    nav::serve(terrain, fields, planner, demand, &mut agents.routes, budget, locate);
}
