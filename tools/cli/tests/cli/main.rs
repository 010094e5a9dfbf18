//! The binary as its users run it. Tests that need more than Rust are `#[ignore]`d, and `.ci/run` runs them.

#![cfg(all(unix, feature = "server"))]
#![allow(clippy::unwrap_used, reason = "clippy sees only #[test] functions as tests")]

mod annotations;
mod any_readme;
mod bad_targets;
mod browser;
mod check_outputs;
mod chromium;
mod command;
mod container_store;
mod credentials;
mod deep_check;
mod described_service;
mod explore;
mod failing_steps;
mod false_green;
mod harness;
mod html_report;
mod image;
mod init;
mod kills;
mod known_failures;
mod lawful;
mod lawful_sch3ma;
mod notes;
mod output_files;
mod own_features;
mod patience;
mod probe;
mod project;
mod proxy;
mod readme_changes;
mod ready_made;
mod real_http;
mod reports;
mod serve_paths;
mod serve_sites;
mod served;
mod serving;
mod share;
mod short_output;
mod signals;
mod site_pages;
mod spec_commands;
mod started;
mod storage_host;
mod table_races;
mod tampering;
mod tampering_host;
mod tampering_sch3ma;
mod two_servers;
mod typos;
mod verdict;
mod wrong_answers;
