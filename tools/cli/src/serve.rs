//! `bythebook serve`.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bythebook_server::{Config, Engine, S3, Server};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::files;
use crate::reference::ContainerArg;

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
    #[arg(long, value_name = "URL", conflicts_with_all = ["aws", "dynamodb_container"])]
    dynamodb_endpoint: Option<String>,
    /// Use DynamoDB on AWS, with your usual credentials and region
    #[arg(long, conflicts_with = "dynamodb_container")]
    aws: bool,
    #[command(flatten)]
    container: ContainerArg,
    /// The DynamoDB table, which is made when it is missing [default: bythebook]
    #[arg(long, value_name = "NAME")]
    dynamodb_table: Option<String>,
    /// Keep files on this S3 host, with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION
    #[arg(long, value_name = "URL")]
    s3_endpoint: Option<String>,
    /// The bucket, which is made when it is missing
    #[arg(long, value_name = "NAME", default_value = "bythebook", requires = "s3_endpoint")]
    s3_bucket: String,
    /// The file of the secret key, unless BYTHEBOOK_KEY gives it [default: DIR/key; with only an endpoint or --aws, ~/.bythebook/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

/// One JSON object a line, or plain fields on a terminal. The libraries' own logs can quote requests,
/// so only the server's is on.
pub fn start_logging(default_level: &str) {
    let level = std::env::var("BYTHEBOOK_LOG").ok().and_then(|level| level.parse::<LevelFilter>().ok());
    let filter =
        EnvFilter::new(format!("bythebook_server={}", level.map_or(default_level.into(), |level| level.to_string())));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).log_internal_errors(false);
    if std::io::stderr().is_terminal() { log.init() } else { log.json().flatten_event(true).init() }
}

impl Args {
    fn config(&self) -> Result<Config> {
        let mut config = Config::default();
        (config.port, config.address) = (self.port, Some(self.listen));
        (config.data, config.table) = (self.data.clone(), self.dynamodb_table.clone());
        config.engine = match &self.dynamodb_endpoint {
            Some(url) => Engine::Endpoint(url.clone()),
            None if self.aws => Engine::Aws,
            None => Engine::Embedded,
        };
        config.s3 = self.s3_endpoint.as_deref().map(|endpoint| s3(endpoint, &self.s3_bucket)).transpose()?;
        config.key = std::env::var("BYTHEBOOK_KEY").ok();
        // Where the data outlives the process, its key has to as well.
        let outlives = !matches!(config.engine, Engine::Embedded) && self.data.is_none();
        config.key_file =
            self.key_file.clone().or_else(|| Some(std::env::home_dir().filter(|_| outlives)?.join(".bythebook/key")));
        Ok(config)
    }

    fn whereabouts(&self) -> String {
        let folder = self.data.as_ref().map(|folder| format!("kept in {}", folder.display()));
        let remote =
            self.dynamodb_endpoint.as_ref().map(|_| "kept at the endpoint").or(self.aws.then_some("kept on AWS"));
        let records =
            remote.map(String::from).or(folder.clone().filter(|_| self.container.dynamodb_container.is_none()));
        let files = self.s3_endpoint.as_ref().map(|_| format!("kept in the bucket {}", self.s3_bucket)).or(folder);
        let lost = || "not kept after this process ends".into();
        match (records, files) {
            (None, None) => "Nothing is kept after this process ends. Use --data DIR to keep it.".into(),
            (records, files) if records == files => format!("Data is {}.", files.unwrap_or_default()),
            (records, files) => {
                format!("Records are {}. Files are {}.", records.unwrap_or_else(lost), files.unwrap_or_else(lost))
            }
        }
    }
}

/// Links last longer than temporary credentials do, so the SDK's search for those is no help.
fn s3(endpoint: &str, bucket: &str) -> Result<S3> {
    let required = |name| std::env::var(name).ok().with_context(|| format!("--s3-endpoint needs {name}"));
    let mut s3 = S3::default();
    (s3.endpoint, s3.bucket) = (endpoint.into(), bucket.into());
    (s3.access_key, s3.secret_key) = (required("AWS_ACCESS_KEY_ID")?, required("AWS_SECRET_ACCESS_KEY")?);
    s3.region = std::env::var("AWS_REGION").unwrap_or("us-east-1".into());
    Ok(s3)
}

pub async fn run(args: Args) -> Result<()> {
    start_logging("warn");
    let mut config = args.config()?;
    let _container = args.container.start(&mut config).await?;
    let stopped = crate::signal::stop_request()?;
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
    writeln!(text, "\n{}", args.whereabouts())?;
    // The command holds a credential, which has no place in the log of a server that others can reach.
    if args.listen.is_loopback() || std::io::stdout().is_terminal() {
        match server.demo_command().await {
            Ok(command) => writeln!(text, "\nTry it, as a demo user:\n{command}")?,
            // A full disk can still be read.
            Err(error) => writeln!(text, "\nThe store takes no writes: {error:#}")?,
        }
    }
    files::print(&text)?;
    args.write_target.as_ref().map_or(Ok(()), |path| files::write_secret(path, &server.target_file()))
}
