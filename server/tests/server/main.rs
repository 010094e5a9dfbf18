//! What the reference server does beyond the manuals: its choices where they are silent, restarts,
//! encryption, escaping and CORS. What the manuals promise is tested by the suite.

#![allow(clippy::unwrap_used, reason = "clippy sees only #[test] functions as tests")]

mod bad_days;
mod browsers;
mod choices;
mod contention;
mod control;
mod costs;
mod endpoints;
mod env_choices;
mod fairness;
mod files;
mod full_disk;
mod host_choices;
mod host_sign_in;
mod host_storage;
mod hostile_input;
mod lists;
mod raw_store;
mod reserved_keys;
mod restarts;
mod s3_rules;
mod sch3ma;
mod sch3ma_storage;
mod stored_format;
mod torn_jobs;
mod torn_writes;
