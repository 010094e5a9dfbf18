//! The figures of `docs/speed.md`. Arguments pick parts: `rates`, `simple-db`, `simple-host`, `sch3ma`, `readme` and
//! `check`.

#![allow(clippy::unwrap_used, reason = "a failed call spoils the measurement")]

mod bare;
mod check;
mod connector;
mod load;
mod process;
mod rates;
mod readme;
mod size;

use bythebook_test_support::process::Binary;
use futures::FutureExt;

/// The same as in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BYTHEBOOK: Binary = Binary(env!("CARGO_BIN_EXE_bythebook"));
const SMALL: u64 = 1_000;
const LARGE: u64 = 100_000;
const PAGE: usize = 50;
const ROUNDS: usize = 5;

#[tokio::main]
async fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, part) in [
        ("rates", rates::run().boxed_local()),
        ("simple-db", size::simple_db().boxed_local()),
        ("simple-host", size::simple_host().boxed_local()),
        ("sch3ma", size::sch3ma().boxed_local()),
        ("readme", readme::run().boxed_local()),
        ("check", check::run().boxed_local()),
    ] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            part.await;
        }
    }
}
