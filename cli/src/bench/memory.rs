//! Peak resident memory, as Linux reports it. Other systems give `None`.

use std::fs;

/// The peak of this process from some moment on.
pub struct Watch(());

impl Watch {
    pub fn start() -> Option<Watch> {
        // proc(5): writing 5 lowers the recorded peak to the present size.
        fs::write("/proc/self/clear_refs", "5").ok().map(Watch)
    }

    pub fn peak_bytes(self) -> Option<u64> {
        peak_bytes_of(std::process::id())
    }
}

pub fn peak_bytes_of(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = peak.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
