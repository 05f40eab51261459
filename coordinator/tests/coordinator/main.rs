//! The coordinator through its routes and its program, with sled on disk.

mod campaigns;
mod checkers;
mod conduct;
mod damage;
mod database;
mod distrust;
mod draws;
mod durability;
#[cfg(target_os = "linux")]
mod full_disk;
mod growth;
mod imports;
mod layout;
mod leases;
mod limits;
mod mirrors;
mod playing;
mod program;
mod requests;
mod routes;
mod samples;
mod server;
mod splitter;
mod spot;
mod steering;
mod stitching;
mod study;
mod targets;
