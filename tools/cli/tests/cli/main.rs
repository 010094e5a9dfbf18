//! The binary as its users run it. Tests that need more than Rust are `#[ignore]`d, and `.ci/run` runs them.

#![cfg(all(unix, feature = "server"))]
#![allow(clippy::unwrap_used, reason = "clippy sees only #[test] functions as tests")]

mod any_readme;
mod bad_targets;
mod command;
mod explore;
mod harness;
mod lawful;
mod proxy;
mod readme_changes;
mod ready_made;
mod reports;
mod spec_commands;
mod started;
mod tampering;
mod verdict;
