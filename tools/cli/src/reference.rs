//! The reference server as the target of one command.

use anyhow::Result;
use bythebook_engine::Target;

/// The option that `serve` and `check` share.
#[derive(clap::Args, Default)]
pub struct ContainerArg {
    /// Keep the reference server's data in a new Docker container of this image, until the command ends
    #[arg(long, value_name = "IMAGE", num_args = 0..=1, default_missing_value = "amazon/dynamodb-local:3.3.2")]
    #[arg(long_help = "Keep the reference server's data in a new Docker container of this image, until the command \
        ends. It has to serve DynamoDB on port 8000 [default image: amazon/dynamodb-local:3.3.2]")]
    pub dynamodb_container: Option<String>,
}

#[cfg(feature = "server")]
impl ContainerArg {
    /// Starts the container that was asked for, and points `config` at it.
    pub async fn start(&self, config: &mut bythebook_server::Config) -> Result<Option<crate::container::Container>> {
        let Some(image) = &self.dynamodb_container else { return Ok(None) };
        let container = crate::container::Container::start(image).await?;
        config.engine = container.engine.clone();
        Ok(Some(container))
    }
}

#[cfg(feature = "server")]
pub async fn with_server<T>(container: &ContainerArg, work: impl AsyncFnOnce(&Target) -> Result<T>) -> Result<T> {
    use anyhow::Context;
    use bythebook_server::{Config, Server};
    // The suite provokes 500s on purpose, and each would be a warning.
    crate::serve::start_logging("error");
    let mut config = Config::default();
    let _container = container.start(&mut config).await?;
    let server = Server::start(config).await.context("cannot start the reference server")?;
    let outcome = work(&Target::parse(&server.target_file())?).await;
    server.stop().await;
    outcome
}

#[cfg(not(feature = "server"))]
pub async fn with_server<T>(_: &ContainerArg, _: impl AsyncFnOnce(&Target) -> Result<T>) -> Result<T> {
    anyhow::bail!("this build has no reference server; name an implementation with --target")
}
