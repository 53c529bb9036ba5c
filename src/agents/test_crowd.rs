//! A crowd for the tests that hold the vector kernels to their plain versions.

use super::{Agents, Unit, VitalFlags, Vitals};
use crate::spatial::Index;
use crate::{VectorWidth, math};

pub(crate) const WIDTHS: [VectorWidth; 4] =
    [VectorWidth::Portable, VectorWidth::Bits128, VectorWidth::Bits256, VectorWidth::Widest];

/// Agents of two teams and three sizes, in clumps of five, within `spread` of the origin.
pub(crate) fn scattered(count: usize, spread: f32) -> (Agents, Vec<Unit>, Index) {
    let content = crate::Content::from_text("test.toml", "units = { a = {}, b.radius = 0.1, c.radius = 1 }").unwrap();
    let (mut agents, mut index) = (Agents::default(), Index::default());
    agents.columns_mut().for_each(|named| named.column.set_slots(count));
    for slot in 0..count {
        agents.vitals[slot] = Vitals {
            generation: 1,
            health: 1.0,
            unit: [0, 0, 0, 0, 0, 1, 2][slot % 7],
            team: slot as u8 % 2,
            flags: VitalFlags::PRESENT,
            variant: 0,
        };
        agents.bodies[slot].position =
            math::in_disc(math::mix(1, slot as u64 / 5)) * spread + math::in_disc(math::mix(2, slot as u64));
        agents.anchors[slot] = agents.bodies[slot].position + math::in_disc(math::mix(3, slot as u64)) * 0.7;
    }
    index.update(&crate::spatial::Source::new(&agents, &content.units), None, false, &crate::parallel::Workers::Serial);
    (agents, content.units.clone(), index)
}
