//! The `five` command.

fn main() {}
