//! Commands to agents' animation machines.

use super::Simulation;
use crate::agents::AgentMut;
use crate::machine::Machine;
use crate::{Result, Selection, Value, math};

impl Simulation {
    pub(super) fn play(
        &mut self,
        agents: &Selection,
        layer: usize,
        state: &str,
        crossfade: f32,
        offset: f32,
    ) -> Result<()> {
        math::check_finite("the crossfade and the offset", &[crossfade, offset])?;
        let find = |machine: &Machine| {
            let state = machine.find_state(layer, state)?;
            machine.check_play(layer, state, crossfade, offset)?;
            Ok(state)
        };
        self.change_machines(agents, find, |machine, state, agent| {
            agent.change_stack(layer, |stack, parameters| {
                machine.play(layer, stack, parameters, state, crossfade, offset)
            })
        })
    }

    pub(super) fn set_parameter(&mut self, agents: &Selection, name: &str, value: Value) -> Result<()> {
        value.checked(name, value.value_type())?;
        let find = |machine: &Machine| {
            let index = machine.find_parameter(name)?;
            Ok((index, machine.parameter_word(index, value)?))
        };
        self.change_machines(agents, find, |_, (index, word), agent| agent.parameters()[index] = word)
    }

    pub(super) fn set_layer_weight(&mut self, agents: &Selection, layer: usize, weight: f32) -> Result<()> {
        math::check_range("a layer's weight", weight, 0.0, 1.0)?;
        let find = |machine: &Machine| machine.layer(layer).map(drop);
        self.change_machines(agents, find, |_, (), agent| agent.stacks()[layer].base.weight = weight)
    }

    fn change_machines<T: Copy>(
        &mut self,
        agents: &Selection,
        find: impl Fn(&Machine) -> Result<T>,
        change: impl Fn(&Machine, T, &mut AgentMut),
    ) -> Result<()> {
        let (content, slots) = (&self.setting.content, self.slots(agents)?);
        let found = self.by_unit(slots.iter().copied(), |unit| {
            let machine = content.unit_machine(unit)?;
            Ok((machine, find(machine)?))
        })?;
        for slot in slots {
            if let Some((machine, found)) = found[self.unit_of(slot)] {
                change(machine, found, &mut self.state.crowd.edit(slot));
            }
        }
        Ok(())
    }
}
