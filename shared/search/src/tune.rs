//! Overrides for the search's parameters, from `T0`, `T1`, ... in the environment, for tuning runs.
use std::sync::LazyLock;
static T: LazyLock<[f32; 64]> = LazyLock::new(|| {
    std::array::from_fn(|i| std::env::var(format!("T{i}")).map_or(f32::NAN, |v| v.parse().unwrap()))
});
#[inline(always)]
pub fn t(i: usize, default: f32) -> f32 {
    let v = T[i];
    if v.is_nan() { default } else { v }
}
