//! The way that a formation marches along: a route, rounded and moved to the middle of the room that it has.
//!
//! Each rank keeps square to the road where it is, so the formation wheels at a bend. Where the road is too narrow for a
//! rank, that folds into several, like a zip. Progress is therefore counted in *march metres*, of which one is as many
//! real ones as a rank is folded into there.

use crate::column::record;
use crate::error::ensure;
use crate::persistence::table;
use crate::{Result, math};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// Stations are at least this many metres apart, and there are at most so many.
const STATIONS: (f32, usize) = (1.0, 512);
/// How often the road is rounded and then moved off walls.
const SHAPING_ROUNDS: usize = 10;
/// The edges of a formation draw in or out by at most this many metres for each that it goes.
const TAPER: f32 = 0.6;
/// On a bend, ranks fan out until the inner file has this share of its spacing, but to no more than one over this.
const INNER_SPACING: [f32; 2] = [0.85, 0.55];
/// How many times the distance to a wall is halved to find it.
const SOUNDINGS: usize = 5;
/// A corner looks outward along so many rays to either side, of which the last has this slope.
const RAYS: i32 = 16;
const FAN: f32 = 0.8;
/// Stations that are kept while a formation's slots are placed. It is a power of two.
const REMEMBERED: usize = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Station {
    point: [f32; 3],
    direction: Vec2,
    /// March metres from the start.
    distance: f32,
    /// The share of its width that the formation has here.
    width: f32,
    /// The metres that the fastest of a rank goes here for each march metre.
    haste: f32,
}

record!(Station { point, direction, distance, width, haste });

impl Station {
    fn folds(&self) -> f32 {
        (1.0 / self.width - 0.05).ceil()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Road {
    /// None, or at least two.
    #[serde(with = "table")]
    stations: Vec<Station>,
}

/// Places slots along a road. Those of one rank share a few stations, which it remembers.
pub(super) struct Ranks<'a> {
    road: &'a Road,
    /// Where the slots at z = 0 have come to.
    distance: f32,
    spacing: f32,
    /// By a hash of the distance: that, the station there and its folds.
    known: [(f32, Station, f32); REMEMBERED],
}

impl<'a> Ranks<'a> {
    pub fn new(road: &'a Road, distance: f32, spacing: f32) -> Self {
        Self { road, distance, spacing, known: [(f32::NAN, Station::zeroed(), 0.0); _] }
    }

    #[inline]
    fn station(&mut self, distance: f32) -> (Station, f32) {
        let hash = distance.to_bits().wrapping_mul(0x9e37_79b9) >> (32 - REMEMBERED.ilog2());
        let known = &mut self.known[hash as usize];
        if known.0 != distance {
            let station = self.road.at(distance);
            *known = (distance, station, station.folds());
        }
        (known.1, known.2)
    }

    /// Where a slot is, and the way that it faces.
    #[inline]
    pub fn place(&mut self, slot: Vec2) -> (Vec3, Vec2) {
        let (mut station, folds) = self.station(self.distance + slot.y);
        if folds > 1.0 {
            let fold = math::floor(slot.x / self.spacing + 0.25).rem_euclid(folds as i32);
            station = self.station(self.distance + slot.y - self.spacing * fold as f32 / folds).0;
        }
        let aside = math::turn(Vec2::new(slot.x * station.width, 0.0), station.direction);
        (Vec3::from(station.point) + Vec3::new(aside.x, 0.0, aside.y), station.direction)
    }
}

/// The walls beside a road.
struct Verges {
    /// On the side that `perp` points to, and on the other. Each has the number of the point that it was found from.
    walls: [Vec<(usize, Vec2)>; 2],
    /// A wall counts for so many points either way, and within so many metres.
    reach: usize,
    most: f32,
}

impl Verges {
    /// How far the nearest on each side is from the point with a number.
    fn room(&self, at: usize, point: Vec2) -> [f32; 2] {
        self.walls.each_ref().map(|walls| {
            let near = walls[walls.partition_point(|wall| wall.0 + self.reach < at)..]
                .iter()
                .take_while(|wall| wall.0 <= at + self.reach);
            near.fold(self.most * self.most, |least, wall| math::min(least, wall.1.distance_squared(point))).sqrt()
        })
    }
}

/// Measures the ground for the widest of a group.
pub(super) struct Surveyor<F> {
    /// Where it would end, if it could walk straight from a point to a place.
    pub walk: F,
    /// To the middle of an outer file.
    pub half_width: f32,
    pub radius: f32,
    pub spacing: f32,
}

impl<F: Fn(Vec3, Vec2) -> Option<Vec3>> Surveyor<F> {
    /// The wall that it would meet from a point in a direction, if that is within `most`.
    fn wall(&self, from: Vec3, direction: Vec2, most: f32) -> Option<Vec2> {
        if (self.walk)(from, from.xz() + direction * most).is_some() {
            return None;
        }
        let (mut reached, mut step) = (from, 0.5 * most);
        while step > 0.1 || step > most / (1 << SOUNDINGS) as f32 {
            reached = (self.walk)(reached, reached.xz() + direction * step).unwrap_or(reached);
            step *= 0.5;
        }
        Some(reached.xz())
    }

    fn verges(&self, points: &[Vec3], step: f32) -> Verges {
        let most = 2.0 * self.half_width + self.spacing;
        let sound = |sign: f32| {
            let wall = |at: usize| Some((at, self.wall(points[at], direction(points, at).perp() * sign, most)?));
            (0..points.len()).filter_map(wall).collect()
        };
        Verges {
            walls: [sound(1.0), sound(-1.0)],
            reach: (1.5 * self.half_width / math::max(step, 0.1)) as usize + 2,
            most: self.half_width + self.radius,
        }
    }

    /// A route bends at one post of a gate, and soundings square to it can miss the other. So each corner looks around.
    fn add_far_posts(&self, corners: &[Vec3], step: f32, verges: &mut Verges) {
        let mut passed = 0.0;
        for &[before, corner, after] in corners.array_windows() {
            let (coming, going) = ((corner - before).xz(), (after - corner).xz());
            passed += coming.length();
            let is_perp_side = coming.perp_dot(going) < 0.0;
            let along = (coming.normalize_or_zero() + going.normalize_or_zero()).normalize_or(Vec2::Y);
            let outward = if is_perp_side { along.perp() } else { -along.perp() };
            let (mut nearest, mut most) = (None, 2.0 * self.half_width + self.spacing);
            for ray in -RAYS..=RAYS {
                let direction = (outward + along * (ray as f32 * FAN / RAYS as f32)).normalize();
                if let Some(wall) = self.wall(corner, direction, most) {
                    (nearest, most) = (Some(wall), wall.distance(corner.xz()));
                }
            }
            if let Some(wall) = nearest {
                let (walls, at) =
                    (&mut verges.walls[usize::from(!is_perp_side)], (passed / math::max(step, 0.01)) as usize);
                walls.insert(walls.partition_point(|other| other.0 <= at), (at, wall));
            }
        }
    }

    fn shift(&self, point: &mut Vec3, mut offset: Vec2) {
        for _ in 0..3 {
            if let Some(moved) = (self.walk)(*point, point.xz() + offset) {
                *point = moved;
                return;
            }
            offset *= 0.5;
        }
    }

    /// Moves each point toward the mean of those within `reach` of it, as far as walls allow.
    fn round(&self, points: &mut [Vec3], reach: usize) {
        // Beyond each end the road is mirrored through that end, which so stays where it is.
        let (last, reach) = (points.len() - 1, reach.min(points.len() - 1));
        let start = (1..=reach).rev().map(|at| 2.0 * points[0] - points[at]);
        let end = (1..=reach).map(|at| 2.0 * points[last] - points[last - at]);
        let before: Vec<Vec2> = start.chain(points.iter().copied()).chain(end).map(|point| point.xz()).collect();
        for at in 1..last {
            let sum =
                before[at..=at + 2 * reach].iter().fold(Vec2::ZERO, |sum, &other| sum + (other - before[at + reach]));
            if sum.length_squared() > 1e-4 {
                self.shift(&mut points[at], sum / (2 * reach + 1) as f32);
            }
        }
    }

    /// Moves each point away from a wall that would narrow the formation, or halfway between two.
    fn centre(&self, points: &mut [Vec3], verges: &Verges) {
        if verges.walls.iter().all(Vec::is_empty) {
            return;
        }
        let offset = |at: usize| {
            let [near, far] = verges.room(at, points[at].xz());
            direction(points, at).perp() * (0.5 * (near - far))
        };
        let offsets: Vec<Vec2> = (1..points.len() - 1).map(offset).collect();
        for (point, offset) in points[1..].iter_mut().zip(offsets).filter(|pair| pair.1 != Vec2::ZERO) {
            self.shift(point, offset);
        }
    }

    /// Points at even steps along a line through corners, and that step.
    fn resample(&self, corners: &[Vec3]) -> (Vec<Vec3>, f32) {
        let lengths = || corners.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz()));
        let length = lengths().fold(0.0, |sum, length| sum + length);
        let steps = ((length / STATIONS.0) as usize).clamp(1, STATIONS.1);
        let step = length / steps as f32;
        let (mut points, mut passed) = (vec![corners[0]], 0.0);
        for (pair, length) in corners.windows(2).zip(lengths()) {
            while points.len() < steps && points.len() as f32 * step < passed + length {
                let point = pair[0].lerp(pair[1], (points.len() as f32 * step - passed) / length);
                points.push((self.walk)(points[points.len() - 1], point.xz()).unwrap_or(point));
            }
            passed += length;
        }
        points.push(corners[corners.len() - 1]);
        (points, step)
    }

    /// The share of its width at which the outer files are `half` from the road, but no less than that of a single file.
    fn width(&self, half: f32) -> f32 {
        let single_file = self.spacing / (2.0 * self.half_width + self.spacing);
        if half >= self.half_width { 1.0 } else { math::max(half / self.half_width, single_file) }
    }

    /// `corners` has at least two.
    pub fn survey(&self, corners: &[Vec3]) -> Road {
        let (mut points, step) = self.resample(corners);
        let widest_reach = 2.5 * (self.half_width + self.spacing) / math::max(step, 0.1);
        let reach = |share: f32| ((share * widest_reach) as usize).clamp(1, 64);
        let mut verges = self.verges(&points, step);
        let is_open = verges.walls.iter().all(Vec::is_empty);
        if let Some(road) = Road::straight(&points).filter(|_| is_open) {
            return road;
        }
        self.add_far_posts(corners, step, &mut verges);
        self.round(&mut points, reach(1.0));
        for round in 0..SHAPING_ROUNDS {
            self.centre(&mut points, &verges);
            self.round(&mut points, reach(if round == 0 { 0.3 } else { 0.1 }));
        }
        let (points, step) = self.resample(&points);
        let verges = self.verges(&points, step);
        let bend =
            |at: usize| direction(&points, at).distance(direction(&points, at.max(1) - 1)) / math::max(step, 0.01);
        let half = |at: usize| {
            let [near, far] = verges.room(at, points[at].xz());
            // On a tighter bend the inner file would go backward.
            math::min(math::max(math::min(near, far) - self.radius, 0.0), 1.0 / math::max(bend(at), 1e-9))
        };
        let mut halves: Vec<f32> = (0..points.len()).map(half).collect();
        let last = points.len() - 1;
        for (at, beside) in (1..=last).map(|at| (at, at - 1)).chain((0..last).rev().map(|at| (at, at + 1))) {
            halves[at] = math::min(halves[at], halves[beside] + TAPER * step);
        }
        let mut stations = Vec::<Station>::new();
        for (at, &half) in halves.iter().enumerate() {
            let width = self.width(half);
            let direction = direction(&points, at);
            let mut station = Station { point: points[at].into(), direction, distance: 0.0, width, haste: 1.0 };
            if let Some(before) = stations.last() {
                let length = math::max(points[at].xz().distance(points[at - 1].xz()), 0.01);
                let inner = math::min(math::max((1.0 - half * bend(at)) / INNER_SPACING[0], INNER_SPACING[1]), 1.0);
                let march = length * inner / math::max(before.folds(), station.folds());
                station.distance = before.distance + march;
                station.haste = length * (1.0 + half * bend(at)) / march;
            }
            stations.push(station);
        }
        Road { stations }
    }
}

/// Over two stations either way, which evens out what walls have done to the points.
fn direction(points: &[Vec3], at: usize) -> Vec2 {
    (points[(at + 2).min(points.len() - 1)] - points[at.saturating_sub(2)]).xz().normalize_or(Vec2::Y)
}

impl Road {
    /// One of full width from the first point to the last, if all lie on a level line.
    fn straight(points: &[Vec3]) -> Option<Self> {
        /// Metres.
        const OFF_LINE: f32 = 0.05;
        let (first, last) = (points[0], points[points.len() - 1]);
        let (direction, length) = (last - first).xz().normalize_and_length();
        let is_on_line = |point: &Vec3| {
            let offset = *point - first;
            let along = offset.xz().dot(direction);
            offset.y == 0.0
                && offset.xz().perp_dot(direction).abs() < OFF_LINE
                && (-OFF_LINE..length + OFF_LINE).contains(&along)
        };
        let station =
            |point: Vec3, distance: f32| Station { point: point.into(), direction, distance, width: 1.0, haste: 1.0 };
        (length > STATIONS.0 && points.iter().all(is_on_line))
            .then(|| Self { stations: vec![station(first, 0.0), station(last, length)] })
    }

    pub fn is_empty(&self) -> bool {
        self.stations.is_empty()
    }

    /// In march metres.
    pub fn length(&self) -> f32 {
        self.stations.last().map_or(0.0, |last| last.distance)
    }

    /// The index of the first station after a distance, which is never that of the first of all.
    #[inline]
    fn after(&self, distance: f32) -> usize {
        self.stations.partition_point(|station| station.distance <= distance).clamp(1, self.stations.len() - 1)
    }

    /// Before its start and after its end, it goes straight on.
    #[inline(never)]
    fn at(&self, distance: f32) -> Station {
        let after = self.after(distance);
        let (from, to) = (&self.stations[after - 1], &self.stations[after]);
        let within = math::min(math::max(distance, from.distance), to.distance);
        let share = (within - from.distance) / math::max(to.distance - from.distance, 1e-6);
        let direction = from.direction.lerp(to.direction, share).normalize_or(to.direction);
        let mut station = Station { direction, width: from.width + (to.width - from.width) * share, ..*to };
        let beyond = direction * ((distance - within) * station.folds());
        station.point =
            (Vec3::from(from.point).lerp(to.point.into(), share) + Vec3::new(beyond.x, 0.0, beyond.y)).into();
        station
    }

    fn between(&self, from: f32, to: f32) -> &[Station] {
        &self.stations[self.after(from)..=self.after(math::max(from, to))]
    }

    /// The most metres that anyone between two distances goes for each march metre.
    pub fn haste(&self, from: f32, to: f32) -> f32 {
        self.between(from, to).iter().fold(1.0, |most, station| math::max(most, station.haste))
    }

    /// The way that it leads at its end.
    pub fn last_direction(&self) -> Vec2 {
        self.stations.last().map_or(Vec2::ZERO, |last| last.direction)
    }

    pub fn is_narrow(&self, from: f32, to: f32) -> bool {
        self.between(from, to).iter().any(|station| station.folds() > 1.0)
    }

    pub fn validate(&self) -> Result<()> {
        let is_sound = |own: &Station| (1e-9..=1.001).contains(&own.width) && own.direction.length() < 2.0;
        let in_order = self.stations.is_sorted_by(|a, b| a.distance <= b.distance);
        ensure!(
            self.stations.len() != 1 && in_order && self.stations.iter().all(is_sound),
            Format,
            "a formation's road is corrupt"
        );
        let numbers: &[f32] = bytemuck::cast_slice(&self.stations);
        numbers.iter().try_for_each(|&number| math::check_range("a number of a formation's road", number, -1e12, 1e12))
    }

    pub fn bytes(&self) -> usize {
        crate::storage::bytes(&self.stations)
    }
}
