//! The build script: links the binary at a fixed address on Linux.
//!
//! An analyst starts `legger` hundreds of thousands of times. Position-independent, each start
//! would first relocate 38,000 pointers, mostly in font and Unicode tables that no verb reads, and
//! that takes longer than the call itself. The stack, the heap and the libraries still move.

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    // Embedded folders: a file that is added to one must reach the binary too.
    println!("cargo::rerun-if-changed=stages");
    println!("cargo::rerun-if-changed=shelves");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
