//! Keeps the game graph and hands positions to workers.
