//! What this machine can spare.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::available_parallelism;

use five_worker::MIN_PROCESS_MB;
use tracing::warn;

use crate::cgroup;

const DEFAULT_MEMORY_MB: usize = 1024;

pub fn state_folder() -> Option<PathBuf> {
    let Some(folder) = dirs::state_dir().or_else(dirs::data_local_dir) else {
        warn!("this user has no home folder. Nothing will be kept between runs without --state");
        return None;
    };
    Some(folder.join("five-worker").join("state"))
}

/// The standard library counts only the cores that affinity and the cgroups' quotas allow.
pub fn threads() -> usize {
    available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1))
}

pub fn memory_mb(asked: Option<usize>) -> usize {
    let limit = cgroup::memory_limit(Path::new("/"));
    let limit = limit.and_then(|bytes| usize::try_from(bytes >> 20).ok());
    fitted_memory_mb(asked, limit, installed_mb())
}

fn fitted_memory_mb(asked: Option<usize>, limit: Option<usize>, installed: Option<usize>) -> usize {
    let limit = limit.unwrap_or(usize::MAX);
    // The kernel's own memory for this process counts towards the limit too.
    let safe = limit - limit / 10;
    let memory = match asked {
        Some(asked) if asked <= limit => asked,
        Some(asked) => {
            warn!("{asked} MB is over this container's limit of {limit} MB, so using {safe} MB");
            safe
        }
        None => DEFAULT_MEMORY_MB
            .min(safe)
            .min(installed.unwrap_or(usize::MAX) / 2),
    };
    if limit < MIN_PROCESS_MB {
        warn!("the worker may need {MIN_PROCESS_MB} MB, and this container allows {limit} MB");
    }
    memory.max(MIN_PROCESS_MB)
}

/// Known only on Linux, which is what machines with less than twice the default run.
fn installed_mb() -> Option<usize> {
    let table = fs::read_to_string("/proc/meminfo").ok()?;
    let total = table
        .lines()
        .find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.trim_end_matches("kB").trim().parse::<usize>().ok()? >> 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_shrinks_to_fit() {
        assert_eq!(fitted_memory_mb(None, None, None), 1024);
        assert_eq!(fitted_memory_mb(None, None, Some(1000)), 500);
        assert_eq!(fitted_memory_mb(None, Some(500), Some(8000)), 450);
        assert_eq!(fitted_memory_mb(Some(4000), Some(500), Some(8000)), 450);
        assert_eq!(fitted_memory_mb(Some(4000), None, Some(5000)), 4000);
        assert_eq!(fitted_memory_mb(Some(16), None, None), MIN_PROCESS_MB);
    }
}
