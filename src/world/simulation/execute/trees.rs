//! Commands to agents' trees.

use super::Simulation;
use crate::behaviour::tree;
use crate::error::unknown;
use crate::{Result, Selection, Value};

impl Simulation {
    pub(super) fn set_variables(&mut self, agents: &Selection, name: &str, values: &[Value]) -> Result<()> {
        let pairs = self.pair(agents, "values", values)?;
        let variables =
            self.by_unit(pairs.iter().map(|pair| pair.0), |unit| self.setting.content.variable(unit, name))?;
        let mut checked = Vec::with_capacity(pairs.len());
        for (slot, value) in pairs {
            if let Some(variable) = variables[self.unit_of(slot)] {
                checked.push((slot, variable, value.checked(name, variable.value_type)?));
            }
        }
        for (slot, variable, value) in checked {
            let mut agent = self.state.crowd.edit(slot);
            variable.set(agent.variables(), value);
            agent.reversals().excuse();
        }
        Ok(())
    }

    pub(super) fn send_event(&mut self, agents: &Selection, name: &str) -> Result<()> {
        let names = &self.setting.content.names;
        let Some(event) = names.iter().position(|known| known.as_str() == name) else {
            return Err(unknown("event", name, &names[1..]));
        };
        for slot in self.slots(agents)? {
            tree::actions::deliver(&self.setting.content.trees, &mut self.state.crowd, slot, event as u16, 1);
        }
        Ok(())
    }

    pub(super) fn finish_host_tasks(&mut self, agents: &Selection, tokens: &[u32], success: bool) -> Result<()> {
        for (slot, token) in self.pair(agents, "tokens", tokens)? {
            if let Some(own) = &self.setting.content.trees[self.unit_of(slot)] {
                own.tree.finish_host_task(self.state.crowd.edit(slot).tree(), token, success);
            }
        }
        Ok(())
    }
}
