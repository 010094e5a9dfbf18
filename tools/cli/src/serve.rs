//! `bythebook serve`.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result, ensure};
use bythebook_server::{Config, Engine, S3, Server};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::files;
use crate::reference::ContainerArg;

// In the home folder.
const DEFAULT_KEY: &str = ".bythebook/key";
const DEFAULT_FILES: &str = ".bythebook/files";
/// The lines that may wait for a slow reader of standard output. Further ones are dropped.
const PRINT_QUEUE: usize = 256;
/// What the AWS SDK reads: the variable that names each file, and its default.
const AWS_FILES: [(&str, &str); 2] =
    [("AWS_CONFIG_FILE", ".aws/config"), ("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials")];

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
    /// Serve the pages in DIR as the Simple Host site NAME, which is made when it is missing; may be repeated
    #[arg(long, value_name = "NAME=DIR", value_parser = name_and_folder)]
    site: Vec<(String, PathBuf)>,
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
    /// Keep files on this S3 host, with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION [default: DIR/files; with only an endpoint or --aws, ~/.bythebook/files]
    #[arg(long, value_name = "URL")]
    s3_endpoint: Option<String>,
    /// The bucket, which is made when it is missing
    #[arg(long, value_name = "NAME", default_value = "bythebook", requires = "s3_endpoint")]
    s3_bucket: String,
    /// The file of the secret key, unless BYTHEBOOK_KEY gives it [default: DIR/key; with only an endpoint or --aws, ~/.bythebook/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

fn name_and_folder(text: &str) -> Result<(String, PathBuf)> {
    let (name, folder) = text.split_once('=').context("give a name and a folder, as in shop=./public")?;
    Ok((name.into(), folder.into()))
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
        config.key_file = self.key_file.clone();
        (config.sites, config.private_paths) = (self.site.clone(), Vec::from_iter(self.write_target.clone()));
        // Where the records outlive the process, their key and their files have to as well.
        if !matches!(config.engine, Engine::Embedded) && self.data.is_none() {
            config.key_file = config.key_file.or_else(|| in_home(DEFAULT_KEY));
            if config.s3.is_none() {
                let files = in_home(DEFAULT_FILES);
                config.files = Some(files.context("there is no home folder for files; give --data or --s3-endpoint")?);
            }
        }
        Ok(config)
    }

    /// Refuses a path that would make the server overwrite its own data, a key or credentials.
    fn require_safe_paths(&self, config: &Config) -> Result<()> {
        let data = config.data_paths();
        if let Some(key_file) = &self.key_file {
            require_outside("--key-file", key_file, &data)?;
        }
        let Some(target) = &self.write_target else { return Ok(()) };
        let aws = AWS_FILES.iter().filter(|_| self.aws).filter_map(|(variable, default)| {
            std::env::var_os(variable).map(PathBuf::from).or_else(|| in_home(default))
        });
        let defaults = [DEFAULT_KEY, DEFAULT_FILES].into_iter().filter_map(in_home);
        let inputs: Vec<PathBuf> = data.into_iter().chain(config.key_paths()).chain(defaults).chain(aws).collect();
        files::require_apart(target, &inputs)?;
        require_outside("--write-target", target, &inputs)
    }

    fn describe_storage(&self, config: &Config) -> String {
        let kept_in = |folder: &PathBuf| format!("kept in {}", folder.display());
        let folder = self.data.as_ref().map(kept_in);
        let remote =
            self.dynamodb_endpoint.as_ref().map(|_| "kept at the endpoint").or(self.aws.then_some("kept on AWS"));
        let records =
            remote.map(String::from).or(folder.clone().filter(|_| self.container.dynamodb_container.is_none()));
        let files = self.s3_endpoint.as_ref().map(|_| format!("kept in the bucket {}", self.s3_bucket));
        let files = files.or(config.files.as_ref().map(kept_in)).or(folder);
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

fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}

fn require_outside(option: &str, path: &Path, others: &[PathBuf]) -> Result<()> {
    for other in others {
        // A path that cannot be followed is reported by whatever uses it.
        let overlaps = files::is_within(path, other).unwrap_or(false) || files::is_within(other, path).unwrap_or(false);
        ensure!(!overlaps, "{option} {} overlaps {}, which the server needs", path.display(), other.display());
    }
    Ok(())
}

/// Only long-lived keys will do, because a link stops working when the credentials that signed it expire.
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
    args.require_safe_paths(&config)?;
    config.sign_in_codes = Some(printer());
    let storage = args.describe_storage(&config);
    let _container = args.container.start(&mut config).await?;
    let stopped = crate::signal::stop_request()?;
    let server = Server::start(config).await.context("cannot start the server")?;
    let announced = announce(&server, &args, &storage).await;
    if announced.is_ok() {
        stopped.await;
    }
    server.stop().await;
    announced
}

/// Prints each line that it is sent. It has a thread of its own, because a full pipe blocks.
fn printer() -> SyncSender<String> {
    let (sender, lines) = sync_channel(PRINT_QUEUE);
    std::thread::spawn(move || lines.iter().try_for_each(|line| files::print(&format!("{line}\n"))));
    sender
}

async fn announce(server: &Server, args: &Args, storage: &str) -> Result<()> {
    let mut text = String::new();
    for (name, url) in server.addresses() {
        writeln!(text, "{name:12} {url}")?;
    }
    writeln!(text, "\n{storage}")?;
    // A credential has no place in the log of a server that others can reach.
    let shows_credentials = args.listen.is_loopback() || std::io::stdout().is_terminal();
    for (site, url) in server.sites() {
        writeln!(text, "\nSite {}, from {}", site.name, site.folder.display())?;
        writeln!(text, "  address  {url}\n  owner    {}", site.owner_email)?;
        if shows_credentials {
            writeln!(text, "  key      {}", site.owner_key)?;
        }
    }
    if shows_credentials && args.site.is_empty() {
        match server.demo_command().await {
            Ok(command) => writeln!(text, "\nTry it, as a demo user:\n{command}")?,
            // A full disk can still be read.
            Err(error) => writeln!(text, "\nThe store takes no writes: {error:#}")?,
        }
    }
    files::print(&text)?;
    args.write_target.as_ref().map_or(Ok(()), |path| files::write_secret(path, &server.target_file()))
}
