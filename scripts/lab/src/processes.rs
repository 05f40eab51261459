//! The real programs, which have to lie beside this one.

use std::env;
use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::process::{Child, Command};

pub const OPERATOR_TOKEN: &str = "the-lab's-token";

/// A command whose process appends to `log`, and is killed when it is dropped.
pub fn program(name: &str, log: &Path) -> Result<Command> {
    let path = env::current_exe()?.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
    anyhow::ensure!(
        path.exists(),
        "{} is missing; build the whole workspace",
        path.display()
    );
    let mut command = Command::new(path);
    let log = File::options().create(true).append(true).open(log)?;
    command.stderr(log).kill_on_drop(true);
    Ok(command)
}

/// Starts a coordinator on a free port, and waits until it listens.
pub async fn coordinator(data: &Path, log: &Path, flags: &[&str]) -> Result<(Child, SocketAddr)> {
    let address_file = data.join("address");
    if address_file.exists() {
        fs::remove_file(&address_file)?;
    }
    let mut command = program("five-coordinator", log)?;
    command
        .args([
            "serve",
            "--spot-millis",
            "0",
            "--no-shipped-proofs",
            "--listen",
            "127.0.0.1:0",
            "--data",
        ])
        .arg(data)
        .args(flags);
    let mut child = command.env("FIVE_ADMIN_TOKEN", OPERATOR_TOKEN).spawn()?;
    loop {
        if let Some(line) = fs::read_to_string(&address_file)
            .ok()
            .filter(|line| line.ends_with('\n'))
        {
            return Ok((child, line.trim().parse()?));
        }
        if let Some(status) = child.try_wait()? {
            bail!(
                "the coordinator ended with {status}:\n{}",
                fs::read_to_string(log)?
            );
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// The CPU time and the peak memory of a process, on Linux.
pub fn usage(child: &Child) -> Result<(Duration, u64)> {
    /// The unit of `/proc/PID/stat` on every architecture that we know of.
    const TICK: Duration = Duration::from_millis(10);
    let folder = format!("/proc/{}", child.id().context("the process has ended")?);
    let stat = fs::read_to_string(format!("{folder}/stat"))?;
    let fields = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    let ticks: u32 = fields
        .skip(11)
        .take(2)
        .map(str::parse::<u32>)
        .sum::<Result<_, _>>()?;
    let status = fs::read_to_string(format!("{folder}/status"))?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok((
        TICK * ticks,
        peak.context("no peak memory")?.parse::<u64>()? << 10,
    ))
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            false => drop(fs::copy(entry.path(), to.join(entry.file_name()))?),
        }
    }
    Ok(())
}
