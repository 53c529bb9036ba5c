//! Reads the fields of a glTF document that need more tolerance than serde gives.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// The largest integer that a double is sure to hold exactly.
const LARGEST_WHOLE: f64 = (1u64 << 53) as f64;

/// A count, an offset or an index. glTF allows it to be written as `16.0` or `1.6e1`.
struct Whole(usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if !(0.0..=LARGEST_WHOLE).contains(&number) || number.fract() != 0.0 {
            return Err(Error::custom(format_args!("expected a whole number from 0 to 2^53, not {number}")));
        }
        Ok(Self(number as usize))
    }
}

pub(super) fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    Ok(Whole::deserialize(deserializer)?.0)
}

pub(super) fn optional_whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    Ok(Option::<Whole>::deserialize(deserializer)?.map(|whole| whole.0))
}

pub(super) fn wholes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<usize>, D::Error> {
    Ok(Vec::<Whole>::deserialize(deserializer)?.into_iter().map(|whole| whole.0).collect())
}

/// A part whose faults must not stop a load. If it has any, it counts as absent.
pub(super) fn if_sound<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned,
{
    let text = <&RawValue>::deserialize(deserializer)?;
    Ok(serde_json::from_str(text.get()).ok())
}
