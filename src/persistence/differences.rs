//! Stores a field of four bytes as its difference from a field that is much like it, and from the records before.
//!
//! Most of an agent's numbers repeat another: it faces the way that it walks, at the velocity that it has planned. Their
//! low bytes look random to a compressor, but their differences are zeros.

use crate::Result;
use crate::error::ensure;
use serde::{Deserialize, Serialize};

/// So many records are looked at to choose a field's base. A table with fewer is left as it is.
const SAMPLE: usize = 64;

/// Fields are known by their numbers in a list.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Difference {
    field: usize,
    /// An earlier field, which is subtracted first.
    base: Option<usize>,
    /// How many times each record is then replaced by its difference from the one before.
    steps: u8,
}

const MOST_STEPS: u8 = 2;

#[inline]
fn word(planes: &[u8], record: usize) -> u32 {
    let records = planes.len() / 4;
    u32::from_le_bytes(std::array::from_fn(|plane| planes[plane * records + record]))
}

fn words(planes: &[u8]) -> Vec<u32> {
    let records = planes.len() / 4;
    let mut words = vec![0; records];
    for (plane, shift) in planes.chunks_exact(records.max(1)).zip([0, 8, 16, 24]) {
        words.iter_mut().zip(plane).for_each(|(word, &byte)| *word |= u32::from(byte) << shift);
    }
    words
}

fn store(words: &[u32], planes: &mut [u8]) {
    for (plane, shift) in planes.chunks_exact_mut(words.len().max(1)).zip([0, 8, 16, 24]) {
        plane.iter_mut().zip(words).for_each(|(byte, word)| *byte = (word >> shift) as u8);
    }
}

/// Moves the sign into the lowest bit, so that a small difference has no high bits.
#[inline]
fn fold_sign(difference: u32) -> u32 {
    difference << 1 ^ (difference >> 31).wrapping_neg()
}

#[inline]
fn unfold_sign(folded: u32) -> u32 {
    folded >> 1 ^ (folded & 1).wrapping_neg()
}

impl Difference {
    /// The bits that are left of a sample of its field.
    fn bits(self, fields: &[&mut [u8]]) -> u32 {
        let records = fields[self.field].len() / 4;
        let of_record = |last: usize| {
            let value = |record: usize| {
                word(fields[self.field], record).wrapping_sub(self.base.map_or(0, |base| word(fields[base], record)))
            };
            let difference = match self.steps {
                0 => value(last),
                1 => value(last).wrapping_sub(value(last - 1)),
                _ => value(last).wrapping_sub(value(last - 1).wrapping_mul(2)).wrapping_add(value(last - 2)),
            };
            u32::BITS - fold_sign(difference).leading_zeros()
        };
        (MOST_STEPS.into()..records).step_by((records / SAMPLE) | 1).map(of_record).sum()
    }

    /// `None` if a field hardly changes from one record to the next.
    fn choose(fields: &[&mut [u8]], field: usize, earlier: &[Self]) -> Option<Self> {
        let plain = Self { field, base: None, steps: 1 };
        if fields[field].len() < 4 * SAMPLE || plain.bits(fields) < 4 * SAMPLE as u32 {
            return None;
        }
        let alike = earlier.iter().map(|other| other.field).filter(|&base| fields[base].len() == fields[field].len());
        let bases = alike.map(Some).chain([None]);
        let all = bases.flat_map(|base| (0..=MOST_STEPS).map(move |steps| Self { field, base, steps }));
        all.min_by_key(|difference| difference.bits(fields))
    }
}

/// `fields` are the planes of fields of four bytes. Returns what [`undo`] needs.
pub(crate) fn take(fields: &mut [&mut [u8]]) -> Vec<Difference> {
    let mut differences = Vec::new();
    for field in 0..fields.len() {
        differences.extend(Difference::choose(fields, field, &differences));
    }
    // From the last, so that each base is still as it was.
    for &Difference { field, base, steps } in differences.iter().rev() {
        let mut own = words(fields[field]);
        if let Some(base) = base {
            own.iter_mut().zip(words(fields[base])).for_each(|(word, base)| *word = word.wrapping_sub(base));
        }
        for _ in 0..steps {
            let mut before = 0;
            own.iter_mut().for_each(|word| *word = word.wrapping_sub(std::mem::replace(&mut before, *word)));
        }
        own.iter_mut().for_each(|word| *word = fold_sign(*word));
        store(&own, fields[field]);
    }
    differences
}

pub(crate) fn undo(fields: &mut [&mut [u8]], differences: &[Difference]) -> Result<()> {
    let is_sound = |&Difference { field, base, steps }: &Difference| {
        field < fields.len()
            && steps <= MOST_STEPS
            && base.is_none_or(|base| base < field && fields[base].len() == fields[field].len())
    };
    let is_in_order = differences.is_sorted_by(|a, b| a.field < b.field);
    ensure!(is_in_order && differences.iter().all(is_sound), Format, "a field refers to one that it does not have");
    for &Difference { field, base, steps } in differences {
        let mut own = words(fields[field]);
        own.iter_mut().for_each(|word| *word = unfold_sign(*word));
        for _ in 0..steps {
            let mut sum = 0u32;
            for word in &mut own {
                sum = sum.wrapping_add(*word);
                *word = sum;
            }
        }
        if let Some(base) = base {
            own.iter_mut().zip(words(fields[base])).for_each(|(word, base)| *word = word.wrapping_add(base));
        }
        store(&own, fields[field]);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math;

    #[test]
    fn a_copy_of_a_field_becomes_zeros_and_all_fields_come_back() {
        let field = |value: &dyn Fn(u64) -> u64| {
            let mut planes = vec![0; 4 * 500];
            store(&Vec::from_iter((0..500).map(|record| value(record) as u32)), &mut planes);
            planes
        };
        let random = |record: u64| math::mix(1, record);
        let plain = [field(&random), field(&|record| u64::MAX - 900 * record), field(&random), field(&|_| 7)];
        let mut stored = plain.clone();
        let differences = take(&mut stored.each_mut().map(|planes| &mut planes[..]));
        assert!(stored[2].iter().all(|&byte| byte == 0) && stored[1][1000..].iter().all(|&byte| byte == 0));
        undo(&mut stored.each_mut().map(|planes| &mut planes[..]), &differences).unwrap();
        assert_eq!(stored, plain);
        assert!(undo(&mut [&mut [0; 4][..]], &[Difference { field: 0, base: Some(1), steps: 0 }]).is_err());
    }
}
