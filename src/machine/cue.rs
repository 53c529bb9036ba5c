//! Lets one machine follow another from afar. The follower takes no transitions: it is *cued* whenever the other starts a state.

use super::def::Mode;
use super::graph::{Machine, TRIGGER, Transition};
use super::stack::{Base, Entry, Stack, Upper};

/// A stated fade is in so many parts of a second, and a stated time in so many of its clip.
const FADE_PARTS: f32 = 100.0;
const TIME_PARTS: f32 = 255.0;

#[derive(Clone, Copy)]
pub(crate) struct Cue {
    pub state: u16,
    pub layer: u8,
    pub entrance: Entrance,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entrance {
    /// By the first transition that leads there.
    Usual,
    Stated {
        fade: u16,
        time: u8,
    },
}

impl Cue {
    /// For a follower who has not seen how a stack came about.
    pub fn straight_to(layer: usize, stack: &Stack) -> Self {
        Self { state: stack.top().state, layer: layer as u8, entrance: stated(0.0, stack.top()) }
    }
}

fn stated(fade_seconds: f32, entry: &Entry) -> Entrance {
    Entrance::Stated { fade: (fade_seconds * FADE_PARTS + 0.5) as u16, time: (entry.time * TIME_PARTS + 0.5) as u8 }
}

/// A stack's top entry when it was last looked at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Playing {
    state: u16,
    time: f32,
    fade: f32,
}

impl Playing {
    pub fn of(stack: &Stack) -> Self {
        let fade = stack.uppers().last().map_or(1.0, |top| top.fade.amount);
        Self { state: stack.top().state, time: stack.top().time, fade }
    }
}

impl Machine {
    /// The parameters on which it depends how a state plays.
    pub(crate) fn parameters_of_states(&self) -> impl Iterator<Item = usize> {
        (0..self.parameters.len()).filter(|&parameter| {
            let states = self.layers.iter().flat_map(|layer| &layer.states);
            let mut expressions = states.flat_map(|state| state.properties.expressions().iter().chain(&state.start));
            expressions.any(|own| own.reads(parameter as u32) || own.reads(parameter as u32 | TRIGGER))
        })
    }

    fn usual_transition(&self, layer: usize, from: u16, to: u16) -> Option<&Transition> {
        let layer = &self.layers[layer];
        let own = layer.states.get(usize::from(from)).map_or(&[][..], |state| &state.transitions);
        layer.any_state.iter().chain(own).find(|transition| transition.to == to)
    }

    /// Catches `playing` up with a stack, a step later, and gives a cue if a state has started. `upper` is its last upper entry.
    #[inline(always)]
    pub(crate) fn cue(&self, layer: usize, base: &Base, upper: Option<&Upper>, playing: &mut Playing) -> Option<Cue> {
        let (top, fade) = upper.map_or((&base.bottom, 1.0), |upper| (&upper.entry, upper.fade.amount));
        let now = Playing { state: top.state, time: top.time, fade };
        let last = std::mem::replace(playing, now);
        let is_fresh = top.flags & Entry::FRESH != 0;
        let is_rewound = now.time < last.time && self.layers[layer].states[usize::from(top.state)].mode == Mode::Clamp;
        if !(is_fresh || is_rewound || now.state != last.state || now.fade < last.fade) {
            return None;
        }
        let fade = upper.map_or(0.0, |upper| 1.0 / upper.fade.rate);
        let fits = |transition: &Transition| {
            let has_own_start = self.layers[layer].states[usize::from(top.state)].start.is_some();
            (transition.duration - fade).abs() < 1.0 / FADE_PARTS && (has_own_start || transition.offset == top.time)
        };
        let is_played = base.interrupt == Base::PLAYED;
        let is_usual = is_fresh && !is_played && self.usual_transition(layer, last.state, top.state).is_some_and(fits);
        let entrance = if is_usual { Entrance::Usual } else { stated(fade, top) };
        Some(Cue { state: top.state, layer: layer as u8, entrance })
    }

    pub(crate) fn has_state_of(&self, cue: &Cue) -> bool {
        self.layers.get(usize::from(cue.layer)).is_some_and(|layer| usize::from(cue.state) < layer.states.len())
    }

    /// Starts a state that it has. If that `is_sudden`, nothing fades.
    pub(crate) fn follow_cue(&self, cue: &Cue, stack: &mut Stack, parameters: &[u32], is_sudden: bool) {
        let (layer, state) = (usize::from(cue.layer), usize::from(cue.state));
        let (fade, time) = match (cue.entrance, self.usual_transition(layer, stack.top().state, cue.state)) {
            (Entrance::Usual, Some(transition)) if !is_sudden => {
                return self.take(layer, stack, parameters, transition);
            }
            (Entrance::Usual, _) => (0.0, 0.0),
            (Entrance::Stated { fade, time }, _) => (f32::from(fade) / FADE_PARTS, f32::from(time) / TIME_PARTS),
        };
        self.play(layer, stack, parameters, state, if is_sudden { 0.0 } else { fade }, time);
    }
}
