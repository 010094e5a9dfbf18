//! A DynamoDB engine in a Docker container of its own.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use bythebook_engine::target::{self, ContainerOptions};
use bythebook_server::Engine;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// DynamoDB Local's.
const PORT: u16 = 8000;
const START_TIME: Duration = Duration::from_secs(120);

/// Dropping it removes the container.
pub struct Container {
    pub engine: Engine,
    _running: target::Container,
}

impl Container {
    /// Returns once the engine answers.
    pub async fn start(image: &str) -> Result<Self> {
        let stopped = crate::signal::stop_request()?;
        tokio::select! {
            started = Self::run(image) => started.with_context(|| format!("cannot start {image} in Docker")),
            () = stopped => bail!("interrupted"),
        }
    }

    async fn run(image: &str) -> Result<Self> {
        // DynamoDB Local reports its use to Amazon unless it is told not to.
        let environment = [("DDB_LOCAL_TELEMETRY".into(), "0".into())].into();
        let options = ContainerOptions { ports: vec![PORT], environment, ..ContainerOptions::default() };
        let running = target::Container::run(image, &options).await.map_err(anyhow::Error::msg)?;
        let name = running.name().to_owned();
        crate::signal::on_forced_exit(move || target::Container::remove(&name));
        let wait = async {
            loop {
                let address = running.published_port(PORT).await.map(|port| format!("127.0.0.1:{port}"));
                match address {
                    Ok(address) if answers(&address).await.is_ok() => return Ok(address),
                    _ if !running.is_running().await => {
                        bail!("it has exited: {}", String::from_utf8_lossy(&running.log().await))
                    }
                    _ => tokio::time::sleep(Duration::from_millis(200)).await,
                }
            }
        };
        let address = tokio::time::timeout(START_TIME, wait)
            .await
            .with_context(|| format!("nothing answers on its port {PORT}"))??;
        Ok(Self { engine: Engine::Endpoint(format!("http://{address}")), _running: running })
    }
}

/// Docker accepts connections before the engine does, so only an answer counts.
async fn answers(address: &str) -> std::io::Result<u8> {
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").await?;
    stream.read_u8().await
}
