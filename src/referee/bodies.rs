//! Finds bodies that shake, jump, or stay where they cannot be.

use super::{Fault, Game, Judge};
use crate::agents::VitalFlags;
use crate::ground::{Media, Ray};
use crate::{EntityId, math};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// How often one goes back on its steps or its turns is counted over so many seconds.
const COUNT_SECONDS: f32 = 2.0;

/// A way to shake: to go back by at least so much, more than so many times a second, in so many counts on end.
struct Shake {
    least: f32,
    rate: f32,
    counts: u8,
}

/// Anyone in a crowd is jostled for a moment, so a slow shake must be plain to see and must last. These are in metres.
const SWAYING: Shake = Shake { least: 0.02, rate: 4.0, counts: 3 };
const RATTLING: Shake = Shake { least: 0.005, rate: 12.0, counts: 2 };
/// In radians.
const TWISTING: Shake = Shake { least: 0.2, rate: 4.0, counts: 3 };
/// In a tick, others may push one by so many of its radii, and so many metres more.
const PUSHED: [f32; 2] = [2.0, 0.25];
/// Metres by which feet may be off their floor.
const OFF_FLOOR: f32 = 0.1;
/// Seconds between two looks at where one is, and for which it may be inside a solid and inside another.
const LOOK_SECONDS: f32 = 0.25;
const IN_SOLID_SECONDS: f32 = 0.5;
const IN_ANOTHER_SECONDS: f32 = 5.0;

/// Counts how often something that moves goes back.
#[derive(Clone, Copy, Default)]
struct Reversals {
    /// What it has moved by since the last move that counted, and that.
    moved: Vec2,
    last_move: Vec2,
    count: u16,
    /// The counts on end that have been too high.
    high_counts: u8,
}

impl Reversals {
    /// Takes in a tick's move. At the end of a count, it returns the reversals a second if they amount to shaking.
    fn add(&mut self, moved: Vec2, shake: &Shake, ends_count: bool) -> Option<f32> {
        self.moved += moved;
        if self.moved.length() >= shake.least {
            self.count += u16::from(self.moved.dot(self.last_move) < 0.0);
            self.last_move = std::mem::take(&mut self.moved);
        }
        let rate = ends_count.then(|| f32::from(std::mem::take(&mut self.count)) / COUNT_SECONDS)?;
        self.high_counts = if rate > shake.rate { self.high_counts.saturating_add(1) } else { 0 };
        (self.high_counts >= shake.counts).then_some(rate)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    sways: Reversals,
    rattles: Reversals,
    twists: Reversals,
    seconds_in_solid: f32,
    /// Whom it is inside, and for how long it has been.
    inside: EntityId,
    seconds_inside: f32,
}

pub(super) fn judge(judge: &mut Judge, slot: usize, watch: &mut Watch) {
    let (game, carried) = (judge.game, VitalFlags::HOST_MOVED | VitalFlags::CARRIED);
    let is_carried = game.figure(slot).vitals.has(carried) || judge.before[slot].vitals.has(carried);
    if is_carried || game.unit(slot).footprint.is_some() {
        *watch = Watch::default();
        return;
    }
    judge_shaking(judge, slot, watch);
    judge_step(judge, slot);
    if judge.is_turn(slot, LOOK_SECONDS) {
        judge_place(judge, slot, watch);
    }
}

fn judge_shaking(judge: &mut Judge, slot: usize, watch: &mut Watch) {
    let (before, now) = (&judge.before[slot].body, judge.game.figure(slot).body);
    let (step, turn) = (now.position - before.position, Vec2::X * before.facing.perp_dot(now.facing));
    let ends_count = judge.is_turn(slot, COUNT_SECONDS);
    let rates = [
        (watch.sways.add(step, &SWAYING, ends_count), "steps"),
        (watch.rattles.add(step, &RATTLING, ends_count), "steps"),
        (watch.twists.add(turn, &TWISTING, ends_count), "turns"),
    ];
    if let Some((rate, how)) = rates.into_iter().find_map(|(rate, how)| Some((rate?, how))) {
        let what = format_args!("shakes: it {how} back and forth {rate} times a second");
        judge.find(Fault::Shakes, slot, EntityId::NONE, what);
    }
}

fn judge_step(judge: &mut Judge, slot: usize) {
    let (game, before) = (judge.game, judge.before[slot]);
    let (unit, from, now) = (game.cx.unit(&before.vitals), before.body.feet(), game.figure(slot).body);
    let step = now.feet() - from;
    let terrain = game.cx.terrain_under(unit);
    // One on whom something has been put steps out of that.
    if step == Vec3::ZERO || terrain.is_some_and(|terrain| !terrain.footing(unit.mobility).holds(from)) {
        return;
    }
    // Whatever has knocked it back shows in its velocity.
    let speed = math::max(before.body.velocity.length(), unit.gait.speed);
    let most = 2.0 * speed * game.cx.seconds + PUSHED[0] * unit.radius + PUSHED[1];
    let metres = step.xz().length();
    if metres > most {
        return judge.find(Fault::Jumps, slot, EntityId::NONE, format_args!("jumps {metres:.1} m in one tick"));
    }
    // A fast one may have slid round a corner, which the line between its places then cuts.
    let Some(terrain) = terrain.filter(|_| metres < unit.mobility.radius) else { return };
    let (ray, waist) = (Ray { medium: Media::BLASTS, is_aloft: false }, Vec3::Y * terrain.grid().step);
    let is_cut_off = || terrain.walk_straight(unit.mobility, from, now.position).is_none();
    if is_cut_off() && (step.y.abs() > waist.y || terrain.cast(ray, from + waist, now.feet() + waist).is_some()) {
        let what = format_args!("jumps through something solid, to {:.1}", now.feet());
        judge.find(Fault::Jumps, slot, EntityId::NONE, what);
    }
}

fn is_in_solid(game: &Game, slot: usize) -> bool {
    let (unit, feet) = (game.unit(slot), game.figure(slot).body.feet());
    game.cx.terrain.is_some_and(|terrain| match unit.flies() {
        true => feet.y < terrain.skyline(feet.xz()) - OFF_FLOOR,
        false => !terrain.footing(unit.mobility).holds(feet) || (terrain.on_floor(feet).y - feet.y).abs() > OFF_FLOOR,
    })
}

fn judge_place(judge: &mut Judge, slot: usize, watch: &mut Watch) {
    let game = judge.game;
    let (unit, body) = (game.unit(slot), game.figure(slot).body);
    // A flyer on whom something has been put climbs out of that.
    let is_climbing = unit.flies() && body.height > judge.before[slot].body.height;
    let is_stuck = !is_climbing && is_in_solid(game, slot);
    watch.seconds_in_solid = if is_stuck { watch.seconds_in_solid + LOOK_SECONDS } else { 0.0 };
    if watch.seconds_in_solid > IN_SOLID_SECONDS {
        judge.find(Fault::InSolid, slot, EntityId::NONE, format_args!("is inside something solid, or off its floor"));
    }

    let has_centre_in = |other: usize| {
        game.can_meet(slot, body.point().y, other)
            && game.figure(other).body.position.distance(body.position) < game.unit(other).squeezed_radius
    };
    if game.standing(watch.inside).is_some_and(has_centre_in) {
        watch.seconds_inside += LOOK_SECONDS;
    } else {
        watch.inside = EntityId::NONE;
        watch.seconds_inside = 0.0;
        game.any_near(slot, body.point(), 0.0, |other| {
            watch.inside = if has_centre_in(other) { game.crowd.agents.id(other) } else { EntityId::NONE };
            watch.inside.is_some()
        });
    }
    if watch.seconds_inside > IN_ANOTHER_SECONDS && judge.would_report(Fault::InAnother, slot) {
        let what = format_args!("has been inside {} for {IN_ANOTHER_SECONDS} s", game.name(watch.inside));
        judge.find(Fault::InAnother, slot, watch.inside, what);
    }
}
