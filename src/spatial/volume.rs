//! The space that an agent takes, for queries: an upright cylinder, or a building's footprint up to its height.

use crate::agents::{Body, Unit};
use crate::ground::Footprint;
use crate::math;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

/// Steps of a search along a segment. Each leaves about two thirds of it, or a half.
const STEPS: usize = 40;

pub(super) struct Volume {
    feet: Vec3,
    facing: Vec2,
    outline: Footprint,
    height: f32,
}

/// Where a segment comes nearest to a volume.
pub(super) struct Approach {
    share: f32,
    pub distance: f32,
}

impl Volume {
    #[inline]
    pub fn new(unit: &Unit, body: &Body) -> Self {
        let outline = unit.footprint.unwrap_or(Footprint::Circle(unit.radius));
        Self { feet: body.feet() + Vec3::Y * body.lift, facing: body.facing, outline, height: unit.height }
    }

    /// From a place to its outline on the ground plane.
    #[inline]
    pub fn level_distance(&self, place: Vec2) -> f32 {
        let offset = place - self.feet.xz();
        match self.outline {
            Footprint::Circle(radius) => math::max(offset.length() - radius, 0.0),
            Footprint::Box(size) => (self.unturn(offset).abs() - 0.5 * Vec2::from(size)).max(Vec2::ZERO).length(),
        }
    }

    fn unturn(&self, offset: Vec2) -> Vec2 {
        math::turn(offset, self.facing.with_x(-self.facing.x))
    }

    fn distance(&self, point: Vec3) -> f32 {
        let above = point.y - self.feet.y;
        Vec2::new(self.level_distance(point.xz()), above - above.clamp(0.0, self.height)).length()
    }

    fn nearest(&self, point: Vec3) -> Vec3 {
        let level = self.feet.xz() + self.outline.nearest(point.xz() - self.feet.xz(), self.facing);
        Vec3::new(level.x, point.y.clamp(self.feet.y, self.feet.y + self.height), level.y)
    }

    pub fn touches_box(&self, (low, high): (Vec3, Vec3)) -> bool {
        let (centre, nearest) = (self.feet.xz(), self.feet.xz().clamp(low.xz(), high.xz()));
        let is_near = centre.distance(nearest) <= self.outline.radius();
        let is_level = self.feet.y <= high.y && self.feet.y + self.height >= low.y;
        let Footprint::Box(size) = self.outline else { return is_near && is_level };
        // The part of the box that is near it, and the four axes that could separate two rectangles.
        let reach = self.outline.radius();
        let (low, high) = (low.xz().max(centre - reach), high.xz().min(centre + reach));
        let (offset, half, own) = (low.midpoint(high) - centre, 0.5 * (high - low), 0.5 * Vec2::from(size));
        let Vec2 { x: sine, y: cosine } = self.facing.abs();
        let turned = |half: Vec2| Vec2::new(half.x * cosine + half.y * sine, half.x * sine + half.y * cosine);
        is_near
            && is_level
            && offset.abs().cmple(half + turned(own)).all()
            && self.unturn(offset).abs().cmple(own + turned(half)).all()
    }

    /// The distance to something convex falls and then rises along a line, so a ternary search finds its least.
    pub fn approach(&self, from: Vec3, to: Vec3) -> Approach {
        let (mut low, mut high) = (0.0, 1.0);
        let at = |share: f32| self.distance(from.lerp(to, share));
        for _ in 0..if from == to { 0 } else { STEPS } {
            let third = (high - low) / 3.0;
            if at(low + third) <= at(high - third) { high -= third } else { low += third }
        }
        Approach { share: high, distance: at(high) }
    }

    /// The share of `along` at which a sphere first touches it. One that starts in it does not, so a shot does not hit its
    /// shooter.
    pub fn entry(&self, from: Vec3, along: Vec3, radius: f32) -> Option<f32> {
        let (enter, leave) = self.span((from - self.feet).as_dvec3(), along.as_dvec3(), radius.into())?;
        if radius == 0.0 {
            return (0.0..=1.0).contains(&enter).then_some(enter as f32);
        }
        if enter > 1.0 || leave < 0.0 || self.distance(from) <= radius {
            return None;
        }
        // The span is that of a shape with sharp edges, where the sphere rounds them off.
        let [first, last] = [enter, leave].map(|share| share.clamp(0.0, 1.0) as f32);
        let nearest =
            Some(self.approach(from + along * first, from + along * last)).filter(|own| own.distance <= radius)?;
        let (mut low, mut high) = (first, first + (last - first) * nearest.share);
        for _ in 0..STEPS / 2 {
            let middle = low.midpoint(high);
            if self.distance(from + along * middle) <= radius { high = middle } else { low = middle }
        }
        Some(high)
    }

    /// The shares at which a line from a point in its own space enters and leaves it, when it is grown by `margin`.
    fn span(&self, from: DVec3, along: DVec3, margin: f64) -> Option<(f64, f64)> {
        let slab = |from: f64, along: f64, low: f64, high: f64| {
            let (one, other) = ((low - margin - from) / along, (high + margin - from) / along);
            let always = (low - margin..=high + margin).contains(&from).then_some((f64::MIN, f64::MAX));
            if along == 0.0 { always } else { Some((one.min(other), one.max(other))) }
        };
        let both = |one: (f64, f64), other: (f64, f64)| (one.0.max(other.0), one.1.min(other.1));
        let side = match self.outline {
            Footprint::Circle(radius) => {
                let radius = f64::from(radius) + margin;
                let (a, b) = (along.xz().length_squared(), from.xz().dot(along.xz()));
                let c = from.xz().length_squared() - radius * radius;
                let root = Some(b * b - a * c).filter(|&square| square >= 0.0)?.sqrt();
                if a > 0.0 { ((-b - root) / a, (-b + root) / a) } else { (c <= 0.0).then_some((f64::MIN, f64::MAX))? }
            }
            Footprint::Box(size) => {
                let [from, along] = [from, along].map(|own| self.unturn(own.xz().as_vec2()).as_dvec2());
                let half = 0.5 * Vec2::from(size).as_dvec2();
                both(slab(from.x, along.x, -half.x, half.x)?, slab(from.y, along.y, -half.y, half.y)?)
            }
        };
        Some(both(side, slab(from.y, along.y, 0.0, self.height.into())?)).filter(|span| span.0 <= span.1)
    }
}

/// A cone with a round end.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    apex: Vec3,
    axis: Vec3,
    /// Of its angle.
    sine: f32,
    cosine: f32,
    range: f32,
}

impl Cone {
    pub fn new(apex: Vec3, direction: Vec3, angle: f32, range: f32) -> Self {
        let Vec2 { x: sine, y: cosine } = math::heading(math::min(angle, std::f32::consts::PI));
        Self { apex, axis: direction.normalize_or(Vec3::Z), sine, cosine, range }
    }

    fn nearest(&self, point: Vec3) -> Vec3 {
        let offset = point - self.apex;
        if offset.dot(self.axis) >= self.cosine * offset.length() {
            return self.apex + offset.clamp_length_max(self.range);
        }
        let outward = offset.reject_from_normalized(self.axis).normalize_or(self.axis.any_orthonormal_vector());
        let side = self.axis * self.cosine + outward * self.sine;
        self.apex + side * offset.dot(side).clamp(0.0, self.range)
    }

    /// One that is wider than a half-space is not convex, so that is tried from each corner of the volume too.
    pub fn touches(&self, volume: &Volume) -> bool {
        let corners = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().flat_map(|side| {
            [0.0, volume.height]
                .map(|height| volume.nearest(volume.feet + side * volume.outline.radius() + Vec3::Y * height))
        });
        let middle = volume.feet + Vec3::Y * (0.5 * volume.height);
        std::iter::once(middle).chain(corners.filter(|_| self.cosine < 0.0)).any(|start| self.closes_in(volume, start))
    }

    /// Going back and forth between the nearest points of two convex shapes ends in both, if they meet.
    fn closes_in(&self, volume: &Volume, start: Vec3) -> bool {
        /// Metres that count as touching.
        const TOUCH: f32 = 0.005;
        let (mut own, mut apart) = (self.nearest(start), f32::MAX);
        for _ in 0..4 * STEPS {
            let theirs = volume.nearest(own);
            own = self.nearest(theirs);
            let before = std::mem::replace(&mut apart, own.distance(theirs));
            if apart <= TOUCH || apart > 0.999 * before {
                break;
            }
        }
        apart <= TOUCH
    }
}
