//! Numbers in as few bits as their size needs: exponential Golomb codes, the lowest bit first.

use crate::Result;
use crate::error::{ensure, error};

/// The low bits that a fraction loses. It keeps 11 of its mantissa.
const DROPPED_BITS: u32 = 12;

fn as_whole(value: f32) -> Option<i32> {
    Some(value as i32).filter(|&whole| whole as f32 == value && whole != i32::MAX)
}

/// What a float is once it has been sent: a whole number as it is, and any other within a part in 2,000.
#[inline]
pub(super) fn rounded(value: f32) -> f32 {
    if as_whole(value).is_some() { value } else { f32::from_bits(value.to_bits() >> DROPPED_BITS << DROPPED_BITS) }
}

pub(super) struct Writer<'a> {
    bytes: &'a mut Vec<u8>,
    waiting: u64,
    /// The bits in `waiting`, which are fewer than 32.
    count: u32,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, waiting: 0, count: 0 }
    }

    /// `value` has no bit set beyond `bits`, which are at most 32.
    #[inline]
    pub fn put(&mut self, value: u32, bits: u32) {
        self.waiting |= u64::from(value) << self.count;
        self.count += bits;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.waiting as u32).to_le_bytes());
            self.waiting >>= 32;
            self.count -= 32;
        }
    }

    /// Gives the flag back, as what follows often depends on it.
    #[inline]
    pub fn flag(&mut self, flag: bool) -> bool {
        self.put(flag.into(), 1);
        flag
    }

    /// Numbers under two to the power of `order` take one bit more than that, and each doubling takes two more.
    #[inline]
    pub fn unsigned(&mut self, value: u32, order: u32) {
        let shifted = u64::from(value) + (1 << order);
        let width = shifted.ilog2();
        self.put(0, width - order);
        self.put(1, 1);
        self.put((shifted ^ 1 << width) as u32, width);
    }

    #[inline]
    pub fn signed(&mut self, value: i32, order: u32) {
        self.unsigned((value << 1 ^ value >> 31) as u32, order);
    }

    /// It arrives [`rounded`].
    pub fn float(&mut self, value: f32) {
        let whole = as_whole(value);
        self.flag(whole.is_some());
        match whole {
            Some(whole) => self.signed(whole, 5),
            None => self.put(value.to_bits() >> DROPPED_BITS, 32 - DROPPED_BITS),
        }
    }

    pub fn finish(self) {
        self.bytes.extend_from_slice(&self.waiting.to_le_bytes()[..self.count.div_ceil(8) as usize]);
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    waiting: u64,
    count: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, waiting: 0, count: 0 }
    }

    pub fn take(&mut self, bits: u32) -> Result<u32> {
        while self.count < bits {
            let byte = self.bytes.split_off_first().ok_or_else(|| error!(Format, "it is cut short"))?;
            self.waiting |= u64::from(*byte) << self.count;
            self.count += 8;
        }
        let value = self.waiting & ((1 << bits) - 1);
        self.waiting >>= bits;
        self.count -= bits;
        Ok(value as u32)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.take(1)? != 0)
    }

    pub fn unsigned(&mut self, order: u32) -> Result<u32> {
        let mut width = order;
        while !self.flag()? {
            width += 1;
            ensure!(width <= 32, Format, "a number is too large");
        }
        let value = (1 << width | u64::from(self.take(width)?)) - (1 << order);
        u32::try_from(value).map_err(|_| error!(Format, "a number is too large"))
    }

    pub fn signed(&mut self, order: u32) -> Result<i32> {
        let folded = self.unsigned(order)?;
        Ok((folded >> 1) as i32 ^ -((folded & 1) as i32))
    }

    pub fn float(&mut self) -> Result<f32> {
        if self.flag()? {
            return Ok(self.signed(5)? as f32);
        }
        let value = f32::from_bits(self.take(32 - DROPPED_BITS)? << DROPPED_BITS);
        ensure!(value.is_finite(), Format, "a number is not finite");
        Ok(value)
    }

    /// The bytes that follow the last one that it has begun.
    pub fn rest(self) -> &'a [u8] {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_numbers_come_back(whole: i32, shift in 0..32, order in 0..12u32, float in proptest::num::f32::NORMAL) {
            let (whole, mut bytes) = (whole >> shift, Vec::new());
            let mut writer = Writer::new(&mut bytes);
            writer.signed(whole, order);
            writer.unsigned(whole as u32, order);
            writer.float(float);
            writer.finish();
            let mut reader = Reader::new(&bytes);
            assert_eq!(reader.signed(order).unwrap(), whole);
            assert_eq!(reader.unsigned(order).unwrap(), whole as u32);
            assert_eq!(reader.float().unwrap(), rounded(float));
            assert!((rounded(float) / float - 1.0).abs() <= 1.0 / 2000.0 && reader.rest().is_empty());
        }
    }
}
