//! The coordinator through its routes and its program, with sled on disk.

mod distrust;
mod leases;
mod program;
mod routes;
mod server;
mod splitter;
mod stitching;
