//! A way of moving: what each kind of ground costs, how fast it is crossed, and what is too steep.

use super::grid::{COSTLIEST, ENDLESS};

#[derive(Clone, Debug)]
pub(crate) struct Class {
    /// By a cell's byte. 0 cannot be entered.
    pub costs: [f32; 256],
    /// By a cell's byte: the share of its speed that an agent has there.
    pub speeds: [f32; 256],
    /// In metres, and as a tangent. `None` is no limit.
    pub max_step: Option<f32>,
    pub max_slope: Option<f32>,
}

impl Default for Class {
    fn default() -> Self {
        let cost = |byte: usize| if byte <= COSTLIEST.into() { byte as f32 } else { 0.0 };
        Self { costs: std::array::from_fn(cost), speeds: [1.0; 256], max_step: None, max_slope: None }
    }
}

impl Class {
    /// The most by which two neighbouring cells may differ in height.
    pub(crate) fn rise(&self, cell: f32) -> f32 {
        match (self.max_step, self.max_slope) {
            (None, None) => ENDLESS,
            (step, slope) => crate::math::max(step.unwrap_or(0.0), slope.unwrap_or(0.0) * cell),
        }
    }
}
