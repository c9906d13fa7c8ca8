//! The least that a durable append can cost: an empty process, one write and one `fdatasync`.
//!
//! The benchmark compiles this by itself, so that it carries none of the crate's weight.

use std::io::Write;

fn main() -> std::io::Result<()> {
    let mut log = std::fs::File::options().create(true).append(true).open("floor.log")?;
    log.write_all(&[b'x'; 400])?;
    log.sync_data()
}
