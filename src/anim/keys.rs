//! The numbers that move in a clip, frame after frame, each in as few bits as its range allows.

use crate::lanes::GROUP;
use crate::math;
use fearless_simd::{Simd, f32x8, i8x16, i16x8, prelude::*};

/// How far a stored number may be from the true one, as a share of its [`Column::unit`]. For a rotation it is 0.01 degrees.
const PRECISION: f32 = 1e-4;

/// One number of a pose, in every frame.
pub(super) struct Column {
    /// Its place in the pose.
    pub target: usize,
    /// What an error is measured against.
    pub unit: f32,
    pub values: Vec<f32>,
}

impl Column {
    /// The middle of its values, and how far they go from there.
    fn range(&self) -> (f32, f32) {
        let low = self.values.iter().copied().fold(f32::MAX, math::min);
        let high = self.values.iter().copied().fold(f32::MIN, math::max);
        (0.5 * low + 0.5 * high, 0.5 * high - 0.5 * low)
    }

    fn fits<T: Key>(&self) -> bool {
        T::STEPS.is_none_or(|steps| 0.5 * self.range().1 / steps <= PRECISION * self.unit)
    }
}

/// A stored number.
trait Key: Copy + Default {
    /// The steps from the middle of a range to its ends, unless numbers are stored as they are.
    const STEPS: Option<f32>;

    fn from_steps(steps: f32) -> Self;

    fn load<S: Simd>(simd: S, keys: &[Self; GROUP]) -> f32x8<S>;
}

impl Key for i8 {
    const STEPS: Option<f32> = Some(i8::MAX as f32);

    fn from_steps(steps: f32) -> Self {
        libm::roundf(steps) as i8
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, keys: &[Self; GROUP]) -> f32x8<S> {
        let bytes = i8x16::load_array(simd, bytemuck::cast([*keys, [0; GROUP]]));
        let (low, high) = simd.widen_i16x8(simd.widen_i8x16(bytes).0);
        low.combine(high).to_float()
    }
}

impl Key for i16 {
    const STEPS: Option<f32> = Some(i16::MAX as f32);

    fn from_steps(steps: f32) -> Self {
        libm::roundf(steps) as i16
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, keys: &[Self; GROUP]) -> f32x8<S> {
        let (low, high) = simd.widen_i16x8(i16x8::load_array_ref(simd, keys));
        low.combine(high).to_float()
    }
}

impl Key for f32 {
    const STEPS: Option<f32> = None;

    fn from_steps(steps: f32) -> Self {
        steps
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, keys: &[Self; GROUP]) -> f32x8<S> {
        f32x8::load_array_ref(simd, keys)
    }
}

/// How the keys of eight columns become numbers of a pose.
#[derive(Debug)]
struct Group {
    middles: [f32; GROUP],
    steps: [f32; GROUP],
    /// Spare lanes repeat the last.
    targets: [u16; GROUP],
}

/// Columns with keys of one size.
#[derive(Debug)]
struct Table<T> {
    columns: usize,
    groups: Box<[Group]>,
    /// Frame after frame, and then enough to fill the last vector.
    keys: Box<[T]>,
}

impl<T: Key> Table<T> {
    /// Takes the columns that fit out of `left`.
    fn take(left: &mut Vec<Column>, frames: usize) -> Self {
        let columns = Vec::from_iter(left.extract_if(.., |column| column.fits::<T>()));
        let scale = |column: &Column| match (T::STEPS, column.range()) {
            (Some(steps), (middle, reach)) => (middle, reach / steps),
            (None, _) => (0.0, 1.0),
        };
        let scales = Vec::from_iter(columns.iter().map(scale));
        let group = |first: usize| {
            let lanes: [usize; GROUP] = std::array::from_fn(|lane| (first + lane).min(columns.len() - 1));
            Group {
                middles: lanes.map(|at| scales[at].0),
                steps: lanes.map(|at| scales[at].1),
                targets: lanes.map(|at| columns[at].target as u16),
            }
        };
        let mut keys = Vec::new();
        for frame in 0..frames {
            for (column, (middle, step)) in columns.iter().zip(&scales) {
                keys.push(T::from_steps((column.values[frame] - middle) / step));
            }
        }
        keys.resize(keys.len() + columns.len().next_multiple_of(GROUP) - columns.len(), T::default());
        Self {
            columns: columns.len(),
            groups: (0..columns.len()).step_by(GROUP).map(group).collect(),
            keys: keys.into(),
        }
    }

    /// It has no fused operation, because root motion is made from what it gives.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, frame: usize, t: f32, pose: &mut [f32]) {
        let keys = |frame: usize| self.keys[frame * self.columns..].as_chunks::<GROUP>().0;
        for ((group, from), to) in self.groups.iter().zip(keys(frame)).zip(keys(frame + 1)) {
            let steps = T::load(simd, from) * (1.0 - t) + T::load(simd, to) * t;
            let values =
                steps * f32x8::load_array_ref(simd, &group.steps) + f32x8::load_array_ref(simd, &group.middles);
            let values = values.to_array();
            // Loading each from memory is quicker than taking it out of the vector.
            let values = std::hint::black_box(&values);
            // Backward, so that the last column is written over what the spare lanes gave.
            for lane in (0..GROUP).rev() {
                pose[usize::from(group.targets[lane])] = values[lane];
            }
        }
    }

    fn targets(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flat_map(|group| group.targets).map(usize::from)
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.groups) + size_of_val(&*self.keys)
    }
}

/// Columns that share a timeline.
#[derive(Debug)]
pub(super) struct Keys {
    bytes: Table<i8>,
    shorts: Table<i16>,
    floats: Table<f32>,
}

impl Keys {
    pub fn new(mut columns: Vec<Column>, frames: usize) -> Self {
        let bytes = Table::take(&mut columns, frames);
        let shorts = Table::take(&mut columns, frames);
        Self { bytes, shorts, floats: Table::take(&mut columns, frames) }
    }

    /// Writes the numbers of the moment that is a share `t` of the way from a frame to the next.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, frame: usize, t: f32, pose: &mut [f32]) {
        self.bytes.sample(simd, frame, t, pose);
        self.shorts.sample(simd, frame, t, pose);
        self.floats.sample(simd, frame, t, pose);
    }

    /// The places in a pose that it writes.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.bytes.targets().chain(self.shorts.targets()).chain(self.floats.targets())
    }

    pub fn bytes(&self) -> usize {
        self.bytes.bytes() + self.shorts.bytes() + self.floats.bytes()
    }
}
