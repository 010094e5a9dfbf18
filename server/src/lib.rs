//! The reference implementation: every built-in service, a stand-in for the platform around them,
//! and the control API, on one DynamoDB table.

mod blobs;
mod config;
mod control;
mod data_folder;
mod error;
mod keys;
mod listener;
mod locks;
mod owner_only;
mod pilely;
mod platform;
mod raw_json;
mod sch3ma;
mod server;
mod simple_db;
mod simple_env;
mod simple_host;
mod store;
mod web;

pub use config::{Config, Engine, S3};
pub use server::Server;
pub use simple_host::ServedSite;
