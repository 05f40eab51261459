//! Messages between the coordinator and its workers.
