//! The routes. Handlers only turn requests into calls, and errors into statuses.

mod app;
mod body;
mod connections;
mod engines;
mod folder;
mod guard;
mod lookups;
mod openapi;
mod operator;
mod pages;
mod position_body;
mod position_name;
mod problem;
mod public;
mod searches;
mod server;
mod sharing;
mod sites;
mod snapshot;
mod spot;
mod study;
mod threads;
mod workers;

pub use self::server::serve;
