//! The routes that steer and look after the coordinator.

pub mod campaigns;
mod export;
mod game_files;
pub mod orders;
mod replies;
pub mod routes;
pub mod targets;
