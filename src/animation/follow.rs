//! Advances the machines of a client's agents. They take no transitions, as the server cues them.

use super::animator::animator_of;
use super::{Playback, Traced, Trail};
use crate::agents::{Crowd, Report, Reports, System};
use crate::column::CHUNK;
use crate::event::Item;
use crate::machine::{Fired, Listener, Trace, UpperTrace};
use crate::{Content, EntityId};

/// Takes down what one layer's step does.
struct Recorder<'a> {
    agent: EntityId,
    names: &'a [u16],
    reports: &'a mut Reports,
    trail: Option<&'a mut Trail>,
    /// The layer's place in the trail.
    place: usize,
}

impl Listener for Recorder<'_> {
    fn fire(&mut self, (label, layer, state, value): Fired) {
        let item = Item { agent: self.agent, detail: (layer << 16 | state) as u32, value, ..Item::default() };
        self.reports.add(Report::Animation, self.names[label], item);
    }

    fn trace_bottom(&mut self, trace: Trace) {
        if let Some(trail) = &mut self.trail {
            trail.layers.values_mut()[self.place] = Traced { bottom: trace, first: trail.uppers.len() as u32 };
        }
    }

    fn trace_upper(&mut self, trace: UpperTrace) {
        if let Some(trail) = &mut self.trail {
            trail.uppers.push(trace);
        }
    }
}

/// `trails` has one for each chunk, or none if nothing is drawn.
pub(crate) fn advance(content: &Content, crowd: &mut Crowd, trails: &mut [Trail], reports: &mut Reports) {
    let System { agents, playback: Playback { stacks, parameters, uppers }, .. } = crowd.for_system();
    uppers.resize(agents.slots().div_ceil(CHUNK), Vec::new());
    let mut trails = trails.iter_mut();
    for (chunk, (stacks, uppers)) in stacks.chunks_mut().iter_mut().zip(uppers).enumerate() {
        let (before, mut trail) = (std::mem::take(uppers), trails.next());
        if let Some(trail) = &mut trail {
            trail.layers.copy_shape(stacks);
            trail.uppers.clear();
        }
        for (slot, own) in agents.vitals.iter().enumerate().skip(chunk * CHUNK).take(CHUNK) {
            let Some(animator) = animator_of(&content.animators, own) else { continue };
            let parameters = parameters.row_mut(slot);
            animator.bind_speed(agents.bodies[slot].speed, parameters);
            for (layer, place) in stacks.range(slot % CHUNK).enumerate() {
                let (agent, names) = (own.id(slot), &animator.names);
                let mut recorder = Recorder { agent, names, reports, trail: trail.as_deref_mut(), place };
                let (stored, start) = (&mut stacks.values_mut()[place], uppers.len());
                uppers.extend_from_slice(stored.uppers(&before));
                let stack = (&mut stored.base, &mut uppers[start..]);
                animator.machine.advance(layer, stack, parameters, content.tick_seconds(), &mut recorder);
                uppers.truncate(start + usize::from(stored.base.uppers));
                stored.first = if stored.base.uppers == 0 { 0 } else { start as u32 };
            }
        }
    }
}
