//! Searches positions for a coordinator.
