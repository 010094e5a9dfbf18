//! `bythebook serve`.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bythebook_server::{Config, Server};
use tracing_subscriber::EnvFilter;

use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The first of the consecutive ports to listen on; 0 takes any free ones
    #[arg(long, value_name = "N", default_value_t = 8700)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    listen: std::net::IpAddr,
    /// Keep the data, the files and the key in this folder [default: keep nothing]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Write a target file for `check --target`, once every listener accepts connections
    #[arg(long, value_name = "FILE")]
    write_target: Option<PathBuf>,
    /// Use this DynamoDB endpoint, such as DynamoDB Local, in place of the embedded engine
    #[arg(long, value_name = "URL")]
    dynamodb_endpoint: Option<String>,
    /// The file of the secret key, unless BYTHEBOOK_KEY gives it [default: DIR/key; with only an endpoint, ~/.bythebook/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

/// The libraries' own logs can quote requests, so only the server's is on.
pub fn start_logging(default_level: &str) {
    let level = std::env::var("BYTHEBOOK_LOG").unwrap_or_else(|_| default_level.into());
    let log = tracing_subscriber::fmt().with_env_filter(EnvFilter::new(format!("bythebook_server={level}")));
    log.with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal()).init();
}

pub async fn run(args: Args) -> Result<()> {
    start_logging("warn");
    let stopped = crate::signal::stop_request()?;
    let mut config = Config::default();
    config.port = args.port;
    config.address = Some(args.listen);
    config.data.clone_from(&args.data);
    config.dynamodb_endpoint.clone_from(&args.dynamodb_endpoint);
    config.key = std::env::var("BYTHEBOOK_KEY").ok();
    // An endpoint's data outlives the process, so its key has to as well.
    let outlives = args.dynamodb_endpoint.is_some() && args.data.is_none();
    config.key_file =
        args.key_file.clone().or_else(|| Some(std::env::home_dir().filter(|_| outlives)?.join(".bythebook/key")));
    let server = Server::start(config).await.context("cannot start the server")?;
    let announced = announce(&server, &args).await;
    if announced.is_ok() {
        stopped.await;
    }
    server.stop().await;
    announced
}

async fn announce(server: &Server, args: &Args) -> Result<()> {
    let mut text = String::new();
    for (name, url) in server.addresses() {
        writeln!(text, "{name:12} {url}")?;
    }
    match (&args.data, &args.dynamodb_endpoint) {
        (None, None) => writeln!(text, "\nNothing is kept after this process ends. Use --data DIR to keep it.")?,
        (None, Some(_)) => writeln!(
            text,
            "\nRecords go to the endpoint. Files are not kept after this process ends; use --data DIR to keep them."
        )?,
        (Some(folder), None) => writeln!(text, "\nData is kept in {}.", folder.display())?,
        (Some(folder), Some(_)) => writeln!(text, "\nRecords go to the endpoint, and files to {}.", folder.display())?,
    }
    writeln!(text, "\nTry it, as a demo user:\n{}", server.demo_command().await?)?;
    files::print(&text)?;
    args.write_target.as_ref().map_or(Ok(()), |path| files::write_secret(path, &server.target_file()))
}
