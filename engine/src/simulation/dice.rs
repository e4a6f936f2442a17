//! Choices that follow from a seed.

use std::ops::Range;

/// The SplitMix64 generator. It is spelled out so that a seed means the same in every build.
pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.roll() % limit as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of `items`, and most often one of the last.
    pub fn recent<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let back = (1..items.len()).take_while(|_| self.one_in(3)).count();
        items.iter().rev().nth(back)
    }

    /// Up to `longest` of `len` things in a row, and maybe none.
    pub fn range(&mut self, len: usize, longest: usize) -> Range<usize> {
        let count = self.below(longest.min(len) + 1);
        let start = self.below(len - count + 1);
        start..start + count
    }
}
