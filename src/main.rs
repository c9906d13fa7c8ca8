//! The `legger` command.

fn main() {}
