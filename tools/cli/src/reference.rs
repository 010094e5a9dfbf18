//! The reference server as the target of one command.

use anyhow::Result;
use bythebook_conformance::Target;

#[cfg(feature = "server")]
pub async fn with_server<T>(work: impl AsyncFnOnce(&Target) -> Result<T>) -> Result<T> {
    use anyhow::Context;
    use bythebook_server::{Config, Server};
    // The suite provokes 500s on purpose, and each would be a warning.
    crate::serve::start_logging("error");
    let server = Server::start(Config::default()).await.context("cannot start the reference server")?;
    let outcome = work(&Target::parse(&server.target_file())?).await;
    server.stop().await;
    outcome
}

#[cfg(not(feature = "server"))]
pub async fn with_server<T>(_: impl AsyncFnOnce(&Target) -> Result<T>) -> Result<T> {
    anyhow::bail!("this build has no reference server; name an implementation with --target")
}
