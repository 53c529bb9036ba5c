//! Picks the transition that a layer takes after a step, if any.

use super::def::Interrupt;
use super::graph::{Layer, Parameters, TRIGGER, Transition};
use super::stack::Base;
use crate::expr::Expr;
use crate::math;

/// Where an entry's step left it, for exit times.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub state: u16,
    pub time: f32,
    pub backward: bool,
    pub ended: bool,
}

impl Progress {
    #[inline(always)]
    fn has_reached(self, exit: f32) -> bool {
        self.ended || if self.backward { self.time <= exit } else { self.time >= exit }
    }
}

/// Bounds within which no transition out of one state is open. Checking them is far quicker than trying each transition.
#[derive(Clone, Debug, Default)]
pub(super) struct Stay {
    /// Parameters, and their bits that must be clear.
    pub clear: Vec<(u32, u32)>,
    /// Float parameters, and the least and most that each may be.
    pub ranges: Vec<(u32, f32, f32)>,
    /// Transitions that wait for both an exit time and a float.
    pub gates: Vec<Gate>,
    /// The earliest exit time of the others.
    pub until: Option<f32>,
}

/// A transition that is closed before its exit time, and also while a parameter is within bounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    pub exit: f32,
    pub parameter: u32,
    pub low: f32,
    pub high: f32,
}

impl Stay {
    /// `None` if a transition has neither an exit time nor a condition that bounds can rule out.
    pub fn new(layer: &Layer, index: usize, state: usize) -> Option<Self> {
        let mut stay = Self::default();
        let transitions = layer.any_state.iter().chain(&layer.states[state].transitions);
        for transition in transitions.filter(|transition| usize::from(transition.to) != state || transition.to_self) {
            if let Some(exit) = transition.exit_time {
                match transition.when.as_ref().and_then(Expr::false_while) {
                    Some((parameter, Some((low, high)))) => stay.gates.push(Gate { exit, parameter, low, high }),
                    _ => stay.until = Some(math::min(stay.until.unwrap_or(exit), exit)),
                }
                continue;
            }
            match transition.when.as_ref()?.false_while()? {
                (input, Some((low, high))) => stay.ranges.push((input, low, high)),
                (input, None) if input & TRIGGER == 0 => stay.clear.push((input, u32::MAX)),
                (input, None) => stay.clear.push((input & !TRIGGER, 1 << index)),
            }
        }
        stay.clear.dedup();
        Some(stay)
    }

    /// Whether the parameters are within its bounds.
    #[inline(always)]
    pub fn allows(&self, parameters: &[u32]) -> bool {
        let float = |parameter: u32| f32::from_bits(parameters[parameter as usize]);
        self.clear.iter().all(|&(parameter, bits)| parameters[parameter as usize] & bits == 0)
            && self.ranges.iter().all(|&(parameter, low, high)| (low..=high).contains(&float(parameter)))
    }

    /// The exit times of the gates that the parameters do not keep closed.
    #[inline(always)]
    pub fn gate_exits(&self, parameters: &[u32]) -> impl Iterator<Item = f32> {
        let is_closed =
            |gate: &Gate| (gate.low..=gate.high).contains(&f32::from_bits(parameters[gate.parameter as usize]));
        self.gates.iter().filter(move |gate| !is_closed(gate)).map(|gate| gate.exit)
    }

    #[inline(always)]
    fn holds(&self, progress: Progress, parameters: &[u32]) -> bool {
        let is_before = |exit: f32| !progress.backward && !progress.has_reached(exit);
        self.allows(parameters) && self.until.is_none_or(is_before) && self.gate_exits(parameters).all(is_before)
    }
}

impl Layer {
    /// `below` is the entry under the top one.
    #[inline(always)]
    pub(super) fn choose(
        &self,
        base: &Base,
        top: Progress,
        below: Option<Progress>,
        scope: &Parameters,
    ) -> Option<&Transition> {
        let stays = self.states[usize::from(top.state)].stay.as_ref().is_some_and(|stay| stay.holds(top, scope.words));
        if stays && base.interrupt & Interrupt::Source as u8 == 0 { None } else { self.search(base, top, below, scope) }
    }

    #[inline(never)]
    fn search(&self, base: &Base, top: Progress, below: Option<Progress>, scope: &Parameters) -> Option<&Transition> {
        let open = |transition: &Transition, from: Option<Progress>| {
            (transition.to != top.state || transition.to_self)
                && transition.exit_time.is_none_or(|exit| from.is_some_and(|from| from.has_reached(exit)))
                && transition.when.as_ref().is_none_or(|when| when.holds(scope))
        };
        let rule = if below.is_none() { Interrupt::Destination as u8 } else { base.interrupt };
        if rule == Base::PLAYED {
            return None;
        }
        let out_of = |state: u16, side: Interrupt, from: Option<Progress>| {
            let transitions =
                if rule & side as u8 != 0 { &self.states[usize::from(state)].transitions[..] } else { &[] };
            transitions.iter().find(|transition| open(transition, from))
        };
        let any = self.any_state.iter().find(|any| (below.is_none() || any.always) && open(any, Some(top)));
        // The source's entry may have been pushed off the stack, and then no exit time of its can be reached.
        any.or_else(|| out_of(base.source, Interrupt::Source, below.filter(|below| below.state == base.source)))
            .or_else(|| out_of(top.state, Interrupt::Destination, Some(top)))
    }
}
