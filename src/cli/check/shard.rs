//! One part of a run that is split over several machines.

use std::str::FromStr;

use crate::cases::Case;

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Counted from 0.
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(number, count)| (number.parse(), count.parse()));
        match numbers {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => Ok(Self { index: number - 1, count }),
            _ => Err("expected K/N with K from 1 to N, such as 2/3"),
        }
    }
}

impl Shard {
    /// Only the file's name decides, so neither other cases nor the place of a checkout can move a case.
    pub fn holds(self, case: &Case) -> bool {
        let name = case.path.file_name().unwrap_or_default().as_encoded_bytes();
        // The standard library's hash may change between builds, and shards may use different ones.
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(GOLDEN_RATIO).rotate_left(32);
        name.iter().fold(0, mix) % u64::from(self.count) == u64::from(self.index)
    }
}
