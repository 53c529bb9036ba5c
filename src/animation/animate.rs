//! Advances each agent's animation machine. No pose is made here.
//!
//! Most agents *coast*: nothing that their machine reads has changed, and a step only adds to the times of its
//! entries. That gives the same bits as the general step.

use super::animator::{Animator, animator_of};
use super::playback::Stored;
use super::{Playback, Traced, Trail};
use crate::agents::activity::Slots;
use crate::agents::{Activity, Context, Crowd, Fight, FightFlags, Outbox, Report, System, VitalFlags};
use crate::behaviour::scope::{Surroundings, surroundings};
use crate::column::{BLOCK, CHUNK, Rows, Turns, fetch};
use crate::event::Item;
use crate::lanes::{self, GROUP};
use crate::machine::{Coast, Fired, Layer, Listener, Trace, Upper, UpperTrace};
use crate::motion::root_motion;
use crate::parallel::Spares;
use crate::simd::dispatch;
use crate::storage;
use bytemuck::Zeroable;
use fearless_simd::Simd;
use itertools::izip;

const BLOCKS: usize = CHUNK / BLOCK;

#[derive(Default)]
pub(crate) struct Scratch {
    /// One for each chunk of slots.
    caches: Vec<Cache>,
    uppers: Spares<Vec<Upper>>,
}

/// What is known of a chunk's agents until they are woken.
#[derive(Default)]
#[repr(align(128))]
struct Cache {
    /// One for each stack.
    coasts: Rows<Coast>,
    /// A bit for each that has a machine, and for each whose machine has one layer and no root motion.
    animated: [u64; BLOCKS],
    plain: [u64; BLOCKS],
    /// And for each of those that plays one entry.
    simple: [u64; BLOCKS],
}

impl Scratch {
    /// Whether any agent of a chunk of slots has a machine.
    pub fn has_work_in(&self, chunk: usize) -> bool {
        self.caches.get(chunk).is_none_or(|cache| cache.animated != [0; BLOCKS])
    }

    pub fn bytes(&self) -> usize {
        self.caches.iter().map(|cache| cache.coasts.bytes()).sum::<usize>() + self.uppers.bytes(storage::bytes)
    }
}

/// Takes down what the steps of one chunk do.
struct Recorder<'a> {
    around: &'a Surroundings<'a>,
    outbox: &'a mut Outbox,
    /// `None` if nothing is drawn.
    trail: Option<&'a mut Trail>,
    /// Who is being stepped: its slot, its machine's names, and its layer's place in the trail.
    slot: usize,
    names: &'a [u16],
    place: usize,
}

impl Listener for Recorder<'_> {
    fn fire(&mut self, (label, layer, state, value): Fired) {
        let agent = self.around.vitals[self.slot].id(self.slot);
        let item = Item { agent, detail: (layer << 16 | state) as u32, value, ..Item::default() };
        self.outbox.reports.add(Report::Animation, self.names[label], item);
    }

    #[inline(always)]
    fn trace_bottom(&mut self, trace: Trace) {
        if let Some(trail) = &mut self.trail {
            trail.layers.values_mut()[self.place] = Traced { bottom: trace, first: trail.uppers.len() as u32 };
        }
    }

    #[inline(always)]
    fn trace_upper(&mut self, trace: UpperTrace) {
        if let Some(trail) = &mut self.trail {
            storage::push(&mut trail.uppers, trace);
        }
    }
}

/// `animators` are by unit type. `trails` has one for each chunk, or none if nothing is drawn.
pub(crate) fn run(
    cx: &Context,
    animators: &[Option<Animator>],
    crowd: &mut Crowd,
    world_variables: &[u8],
    trails: &mut [Trail],
    outboxes: &mut [Outbox],
    scratch: &mut Scratch,
) {
    let System { agents, playback, activity, index, .. } = crowd.for_system();
    let around = &surroundings!(cx, agents, &agents.variables, Some(index), world_variables);
    let Playback { stacks, parameters, uppers } = playback;
    uppers.resize(outboxes.len(), Vec::new());
    scratch.caches.resize_with(outboxes.len(), Cache::default);
    let trails = trails.iter_mut().map(Some).chain(std::iter::repeat_with(|| None));
    let state = izip!(agents.fights.chunks_mut(CHUNK), stacks.chunks_mut(), parameters.chunks_mut(), uppers);
    let chunks = izip!((0..).step_by(CHUNK), state, &mut scratch.caches, &mut *outboxes, trails);
    let chunks = chunks.filter(|chunk| activity.is_awake(chunk.0));
    cx.workers.for_each(chunks, |(first, state, cache, outbox, mut trail)| {
        let (fights, stacks, parameters, uppers) = state;
        let have_moved = !cache.coasts.is_in_line_with(stacks);
        cache.coasts.copy_shape(stacks);
        if have_moved {
            cache.coasts.values_mut().fill(Coast::zeroed());
        }
        // There is room for all to start a fade at once, as they do after an order.
        let room = stacks.values().len();
        storage::make_room(uppers, room);
        if let Some(trail) = &mut trail {
            trail.layers.copy_shape(stacks);
            trail.uppers.clear();
            storage::make_room(&mut trail.uppers, room);
        }
        let recorder = Recorder { around, outbox, trail, slot: 0, names: &[], place: 0 };
        scratch.uppers.with(|before| {
            before.clear();
            before.append(uppers);
            // Where the list lies, its length shares a cache line with those that other threads are adding to.
            let mut own = std::mem::take(uppers);
            Chunk { first, activity, animators, fights, stacks, parameters, cache, before, uppers: &mut own, recorder }
                .advance();
            *uppers = own;
        });
    });
    root_motion::apply(cx, crowd, outboxes);
}

/// One chunk's stacks. Their uppers move from the last tick's list to the end of this one's.
struct Chunk<'a> {
    first: usize,
    activity: &'a Activity,
    animators: &'a [Option<Animator>],
    fights: &'a mut [Fight],
    stacks: &'a mut Rows<Stored>,
    parameters: &'a mut Rows<u32>,
    cache: &'a mut Cache,
    before: &'a [Upper],
    uppers: &'a mut Vec<Upper>,
    recorder: Recorder<'a>,
}

impl<'a> Chunk<'a> {
    /// First come all who coast, then those who only change their pace, and then the others in order.
    #[inline(never)]
    fn advance(&mut self) {
        let [mut woken, mut replayed, mut fading] = [[0; BLOCKS]; 3];
        let paced = Turns::new(self.fights.len(), |slots| {
            let (block, present) = (slots.start / BLOCK, u64::MAX >> (BLOCK - slots.len()));
            let take = |set: &Slots| set.take_word(self.first + slots.start, self.first + slots.end);
            let (news, paced) = (take(&self.activity.animated), take(&self.activity.paced));
            replayed[block] = take(&self.activity.replayed);
            woken[block] = news | paced | replayed[block];
            fading[block] = !self.cache.simple[block];
            let calm = self.cache.simple[block] & !(news | replayed[block]) & present;
            self.cache.animated[block] = self.cache.animated[block] & present | woken[block];
            self.cache.simple[block] = self.coast(slots.start, calm & !paced);
            calm & paced
        });
        dispatch!(self.recorder.around.cx.level, simd => self.change_paces(simd, paced.as_slice(), &mut replayed));
        let turns = Turns::new(self.fights.len(), |slots| {
            let (block, Cache { animated, plain, simple, .. }) = (slots.start / BLOCK, &mut *self.cache);
            plain[block] &= !woken[block] | simple[block];
            fading[block] &= plain[block];
            animated[block] & !simple[block]
        });
        let has = |set: &[u64; BLOCKS], at: usize| set[at / BLOCK] >> (at % BLOCK) & 1 != 0;
        turns.for_each(
            self,
            // Most of the rest only fade on, and need none of those rows. A branch for that would be mispredicted.
            |chunk, at| chunk.fetch(at * usize::from(has(&woken, at) | !has(&fading, at))),
            |chunk, at| chunk.take_turn(at, has(&woken, at), has(&replayed, at)),
        );
    }

    #[inline(always)]
    fn fetch(&self, at: usize) {
        fetch!(self.first + at; self.recorder.around.vitals, self.recorder.around.bodies);
        fetch!(at; self.fights);
        self.parameters.fetch(at);
    }

    /// Steps those of some simple agents who loop on at their new speeds. It adds the others to `replayed`.
    #[inline(always)]
    fn change_paces<S: Simd>(&mut self, simd: S, ats: &[u16], replayed: &mut [u64; BLOCKS]) {
        let (around, animators) = (self.recorder.around, self.animators);
        for (number, group) in ats.chunks(GROUP).enumerate() {
            ats.iter().skip((number + 1) * GROUP).take(GROUP).for_each(|&at| self.fetch(at.into()));
            let (mut machine, mut alike, mut lanes) = (None, 0, [usize::from(group[0]); GROUP]);
            for (lane, at) in group.iter().map(|&at| usize::from(at)).enumerate() {
                replayed[at / BLOCK] |= 1 << (at % BLOCK);
                let Some(animator) = animator_of(animators, &around.vitals[self.first + at]) else { continue };
                animator.bind_speed(around.bodies[self.first + at].speed, self.parameters.row_mut(at));
                if std::ptr::eq(*machine.get_or_insert(&*animator.machine), &*animator.machine) {
                    alike |= 1 << lane;
                    lanes[lane] = at;
                }
            }
            let Some(machine) = machine else { continue };
            let (mut bases, mut parameters) = ([&self.stacks.first(lanes[0]).base; GROUP], [&[][..]; GROUP]);
            for (lane, at) in lanes.into_iter().enumerate() {
                bases[lane] = &self.stacks.first(at).base;
                parameters[lane] = self.parameters.row(at);
            }
            let layer = &machine.layers[0];
            let cruised = layer.cruise(simd, bases, &parameters, around.cx.seconds);
            for lane in lanes::each(cruised.lanes & alike).map(|lane| lane % GROUP) {
                let (at, place) = (lanes[lane], self.stacks.range(lanes[lane]).start);
                let (stored, coast) =
                    (&mut self.stacks.values_mut()[place], &mut self.cache.coasts.values_mut()[place]);
                if let Some(trace) = coast.change_pace(layer, &mut stored.base, &cruised, lane) {
                    self.recorder.place = place;
                    self.recorder.trace_bottom(trace);
                    self.cache.simple[at / BLOCK] |= 1 << (at % BLOCK);
                }
            }
        }
    }

    #[inline(always)]
    fn take_turn(&mut self, at: usize, is_woken: bool, is_replayed: bool) {
        let (block, bit) = (at / BLOCK, 1 << (at % BLOCK));
        if self.cache.plain[block] & bit != 0 && self.coast_fading(at) {
            return;
        }
        let animator = animator_of(self.animators, &self.recorder.around.vitals[self.first + at]);
        let has_new_parameters = is_woken && self.bind(animator, at);
        let Some(animator) = animator else { return self.cache.animated[block] &= !bit };
        if self.step(animator, at, has_new_parameters | is_replayed) {
            self.cache.plain[block] |= bit;
            self.cache.simple[block] |= bit * u64::from(self.stacks.first(at).base.uppers == 0);
        }
    }

    /// Steps a plain agent, if it coasts through a fade.
    #[inline(always)]
    fn coast_fading(&mut self, at: usize) -> bool {
        let (place, seconds) = (self.stacks.range(at).start, self.recorder.around.cx.seconds);
        let (stored, coast) = (&mut self.stacks.values_mut()[place], &mut self.cache.coasts.values_mut()[place]);
        let Some(mut upper) = stored.only_upper(self.before) else { return false };
        let Some((bottom, top)) = coast.step_fading(&mut stored.base, &mut upper, seconds) else { return false };
        self.cache.simple[at / BLOCK] |= u64::from(stored.base.uppers == 0) << (at % BLOCK);
        self.recorder.place = place;
        self.keep_fade(upper, bottom, top);
        true
    }

    /// Takes down a step of the stack at the recorder's place, which had two entries.
    #[inline(always)]
    fn keep_fade(&mut self, upper: Upper, bottom: Trace, top: UpperTrace) {
        self.recorder.trace_bottom(bottom);
        self.recorder.trace_upper(top);
        let stored = &mut self.stacks.values_mut()[self.recorder.place];
        stored.first = 0;
        if stored.base.uppers != 0 {
            stored.first = self.uppers.len() as u32;
            storage::push(self.uppers, upper);
        }
    }

    /// Steps those of some simple agents of a block from `start` who coast. Returns those who did.
    #[inline(always)]
    fn coast(&mut self, start: usize, lanes: u64) -> u64 {
        let traces = self.recorder.trail.as_mut().map_or(&mut [][..], |trail| trail.layers.values_mut());
        let coasts = self.cache.coasts.values();
        let mut coasted = lanes;
        let (stacks, places) = self.stacks.values_and_places();
        for lane in lanes::each(lanes) {
            let place = places(start + lane);
            match coasts[place].step(&mut stacks[place].base) {
                Some(trace) => traces.get_mut(place).into_iter().for_each(|traced| traced.bottom = trace),
                None => coasted &= !(1 << lane),
            }
        }
        coasted
    }

    /// Brings an agent's parameters up to date, and has that done in the next tick too unless they will stay so. Returns
    /// false if all are as they were.
    #[inline(always)]
    fn bind(&mut self, animator: Option<&Animator>, at: usize) -> bool {
        let (slot, fight) = (self.first + at, &mut self.fights[at]);
        let mut has_changed = false;
        if let Some(animator) = animator {
            has_changed = animator.bind_changing(self.recorder.around, slot, fight, self.parameters.row_mut(at));
            let is_passing = fight.has(FightFlags::HIT | FightFlags::STARTED) && animator.keeps_passing_flags();
            if is_passing || !animator.is_steady() {
                self.activity.animated.add(slot);
            }
        }
        fight.flags.remove(FightFlags::HIT | FightFlags::STARTED);
        has_changed
    }

    /// Steps each of an agent's layers. Returns whether it is plain. With `is_new`, its coasts no longer hold.
    #[inline(always)]
    fn step(&mut self, animator: &'a Animator, at: usize, is_new: bool) -> bool {
        let (machine, around, slot) = (&*animator.machine, self.recorder.around, self.first + at);
        let places = self.stacks.range(at);
        let own = &around.vitals[slot];
        let is_driven = machine.has_root_motion && around.cx.unit(own).root_motion;
        if is_driven && !own.has(VitalFlags::HOST_MOVED | VitalFlags::INACTIVE | VitalFlags::ABOARD) {
            let drive =
                root_motion::measure(around, slot, machine, self.stacks.row(at), self.before, self.parameters.row(at));
            self.recorder.outbox.drives.push(drive);
        }
        for (layer, place) in places.clone().enumerate() {
            self.recorder.place = place;
            if !(around.cx.quick_paths && self.step_quickly(&machine.layers[layer], at, is_new)) {
                self.step_in_general(animator, layer, at);
            }
            machine.end_step(layer, self.parameters.row_mut(at));
        }
        places.len() == 1 && !is_driven
    }

    /// Steps the stack at the recorder's place, if only time passes in it.
    #[inline(always)]
    fn step_quickly(&mut self, layer: &Layer, at: usize, is_new: bool) -> bool {
        let (place, seconds) = (self.recorder.place, self.recorder.around.cx.seconds);
        let (stored, coast) = (&mut self.stacks.values_mut()[place], &mut self.cache.coasts.values_mut()[place]);
        let (upper, base) = (stored.only_upper(self.before), &mut stored.base);
        if base.uppers == 0 {
            // Where a coast ends, something happens.
            let trace = if !is_new && coast.has_begun() {
                coast.step(base)
            } else {
                layer.begin_coast(base, self.parameters.row(at), seconds).map(|(trace, new)| {
                    *coast = new;
                    trace
                })
            };
            return trace.map(|trace| self.recorder.trace_bottom(trace)).is_some();
        }
        let Some(mut upper) = upper else { return false };
        let traces = if !is_new && coast.has_begun() {
            coast.step_fading(base, &mut upper, seconds)
        } else {
            layer.begin_fading_coast(base, &mut upper, self.parameters.row(at), seconds).map(|(bottom, top, new)| {
                *coast = new;
                (bottom, top)
            })
        };
        let Some((bottom, top)) = traces else { return false };
        self.keep_fade(upper, bottom, top);
        true
    }

    #[inline(never)]
    fn step_in_general(&mut self, animator: &'a Animator, layer: usize, at: usize) {
        let Self { first, stacks, parameters, cache, before, uppers, recorder, .. } = self;
        let (machine, seconds) = (&*animator.machine, recorder.around.cx.seconds);
        let (stored, parameters) = (&mut stacks.values_mut()[recorder.place], parameters.row_mut(at));
        cache.coasts.values_mut()[recorder.place] = Coast::zeroed();
        recorder.slot = *first + at;
        recorder.names = &animator.names;
        let start = uppers.len();
        stored.uppers(before).iter().for_each(|upper| storage::push(uppers, *upper));
        let taken = machine.advance(layer, (&mut stored.base, &mut uppers[start..]), parameters, seconds, recorder);
        uppers.truncate(start + usize::from(stored.base.uppers));
        stored.first = if stored.base.uppers == 0 { 0 } else { start as u32 };
        if let Some(transition) = taken {
            let mut stack = stored.stack(uppers);
            uppers.truncate(start);
            machine.take(layer, &mut stack, parameters, transition);
            *stored = Stored::append(&stack, uppers);
        }
    }
}
