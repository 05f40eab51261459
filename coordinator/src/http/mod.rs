//! The routes. Handlers only turn requests into calls, and errors into statuses.

mod app;
mod body;
mod connections;
mod engines;
mod guard;
mod lookups;
mod openapi;
mod operator;
mod pages;
mod position_body;
mod position_name;
mod problem;
mod public;
mod server;
mod sharing;
mod sites;
mod snapshot;
mod study;
mod workers;

pub use self::server::serve;
