//! What the tests and benchmarks of the server and of the command line share.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod caller;
pub mod dynamodb;
mod http;
pub mod process;
mod project;
mod rig;
mod site;
mod wait;

pub use caller::Caller;
pub use http::{Answer, client, client_builder, listen, send, text};
pub use project::Project;
pub use rig::{Db, Rig, on_disk};
pub use site::{Site, SiteCaller};
pub use wait::until;
