//! Does what trees have asked of the world in this tick, in slot order.

use super::{Done, Simulation};
use crate::behaviour::tree::{Deed, GroupOrder, Mission, Tree};
use crate::combat::{Bond, PendingSpawn};
use crate::ground::Shape;
use crate::{Command, EntityId, Reply, TaskOptions, math};
use glam::Vec3Swizzles;
use std::collections::BTreeMap;
use std::sync::Arc;

/// For each variable that names groups: each member's leader and the member, in order.
type Groups = BTreeMap<Arc<str>, Vec<(EntityId, EntityId)>>;

impl Simulation {
    pub(super) fn do_deeds(&mut self) {
        if self.scratch.actions.deeds.is_empty() {
            return;
        }
        let (content, mut deeds) = (self.setting.content.clone(), std::mem::take(&mut self.scratch.actions.deeds));
        let tree_of = |unit: u16| content.trees[usize::from(unit)].as_ref().map(|own| &*own.tree);
        // Goods are moved first, so that one who pays and leaves in one tick has paid.
        self.resolve_now(|resolver| {
            for (slot, deed) in &deeds {
                let Deed::Transfer { transfer, token, repeats } = deed else { continue };
                let own = resolver.crowd.agents.vitals[*slot];
                let Some(tree) = tree_of(own.unit).filter(|_| own.is_standing()) else { continue };
                let moved = resolver.transfer(transfer, own.id(*slot));
                let success = match moved {
                    Some(moved) if *repeats && moved.can_go_on => continue,
                    Some(moved) => *repeats || moved.amount > 0.0,
                    None => false,
                };
                tree.finish_deed(resolver.crowd.edit(*slot).tree(), *token, success);
            }
        });
        let (mut groups, mut last_changed) = (Groups::new(), None);
        for (slot, deed) in deeds.drain(..) {
            let own = self.state.crowd.agents.vitals[slot];
            let agent = own.id(slot);
            let Some(tree) = tree_of(own.unit).filter(|_| own.is_standing() && last_changed != Some(slot)) else {
                continue;
            };
            match deed {
                Deed::Transfer { .. } => {}
                Deed::Spawn { prefab, count, at, rally, group } => {
                    let spawn = PendingSpawn {
                        due: self.state.tick as u32,
                        prefab: prefab.to_string(),
                        team: own.team,
                        count,
                        position: at.into(),
                        rally: rally.map(Into::into),
                        bond: group.map(|name| Bond::Variable(agent, name.to_string())),
                    };
                    self.resolve_now(|resolver| resolver.spawn_later(spawn, agent));
                }
                Deed::Remove => self.scratch.places.vanished.push(agent),
                Deed::Become { unit, label } => {
                    self.transform(slot, unit.into(), label);
                    last_changed = Some(slot);
                }
                Deed::Order { order, mission, token } => {
                    self.order_group(slot, tree, &order, mission, token, &mut groups)
                }
                Deed::Paint { kind, radius, at } => {
                    let shape = Shape::Circle { centre: at.xz().into(), radius };
                    // A circle that the ground refuses is not painted.
                    let _ = self.carry_out(0, Command::PaintGround { shape, floor: at.y, kind: kind.to_string() });
                }
            }
        }
        self.scratch.actions.deeds = deeds;
        self.settle();
    }

    fn members_by_leader(&self, name: &str) -> Vec<(EntityId, EntityId)> {
        let variables =
            Vec::from_iter((0..self.setting.content.units.len()).map(|unit| self.entity_variable(unit, name)));
        let agents = &self.state.crowd.agents;
        let mut members = Vec::from_iter(agents.present().filter_map(|(slot, own)| {
            let leader = variables[usize::from(own.unit)]?.get(agents.variables.row(slot)).entity();
            (own.is_standing() && leader.is_some() && leader != own.id(slot)).then_some((leader, own.id(slot)))
        }));
        members.sort_unstable();
        members
    }

    fn order_group(
        &mut self,
        slot: usize,
        tree: &Tree,
        order: &GroupOrder,
        mission: Mission,
        token: u32,
        groups: &mut Groups,
    ) {
        let agents = &self.state.crowd.agents;
        let (leader, from) = (agents.id(slot), agents.bodies[slot].position);
        let all = groups.entry(order.group.clone()).or_insert_with(|| self.members_by_leader(&order.group));
        let own = all[all.partition_point(|member| member.0 < leader)..].iter().take_while(|member| member.0 == leader);
        let members =
            Vec::from_iter(order.includes_leader.then_some(leader).into_iter().chain(own.map(|member| member.1)));

        let (agents, options) =
            (members.as_slice().into(), TaskOptions { template: order.template.clone(), ..TaskOptions::default() });
        let command = match (mission, order.formation) {
            (Mission::Attack(target), _) => Command::Chase { agents, target, options },
            (Mission::March(point), None) => Command::MoveTo { agents, points: vec![point.into()], options },
            (Mission::March(point), Some(shape)) => Command::FormUp {
                agents,
                point: point.into(),
                yaw: math::yaw(point.xz() - from),
                shape,
                width: 0.0,
                spacing: 0.0,
                slots: Vec::new(),
                stay: false,
                options,
            },
        };
        let done = (!members.is_empty()).then(|| self.carry_out(0, command));
        let mut agent = self.state.crowd.edit(slot);
        match done {
            Some(Ok(Done::Reply(Reply::Task(task)))) if self.state.tasks.contains(task) => {
                tree.note_order(agent.tree(), token, task)
            }
            _ => tree.finish_deed(agent.tree(), token, false),
        }
    }
}
