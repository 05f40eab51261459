//! Overrides for the search's parameters, from `T0`, `T1`, ... in the environment, for tuning runs.
#![allow(missing_docs)]
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
/// Each parameter's factor, less one, as bits.
pub static SCALE: [AtomicU32; 64] = [const { AtomicU32::new(0) }; 64];
#[inline(always)]
pub fn t(i: usize, default: f32) -> f32 {
    default * (1.0 + f32::from_bits(SCALE[i].load(Relaxed)))
}
pub static COUNT: [std::sync::atomic::AtomicU64; 32] =
    [const { std::sync::atomic::AtomicU64::new(0) }; 32];
pub fn c(i: usize, n: u64) {
    COUNT[i].store(COUNT[i].load(Relaxed) + n, Relaxed);
}
