//! The coordinator through its routes and its program, with sled on disk.

mod checkers;
mod conduct;
mod damage;
mod distrust;
mod durability;
#[cfg(target_os = "linux")]
mod full_disk;
mod growth;
mod imports;
mod layout;
mod leases;
mod limits;
mod playing;
mod program;
mod routes;
mod samples;
mod server;
mod splitter;
mod steering;
mod stitching;
mod study;
mod targets;
