//! What a server is started with.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

use anyhow::{Context, Result};
use reqwest::Url;

/// The default keeps nothing, and takes any free ports.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Config {
    /// The first of the consecutive ports, or 0.
    pub port: u16,
    /// Loopback where it is not given.
    pub address: Option<IpAddr>,
    /// The folder for the embedded engine's file, the uploaded files and the key.
    pub data: Option<PathBuf>,
    /// Where to keep the uploaded files, in place of the data folder. Several servers may share it.
    pub files: Option<PathBuf>,
    pub engine: Engine,
    /// The DynamoDB table's name, in place of `bythebook`.
    pub table: Option<String>,
    /// Replaces the embedded storage host.
    pub s3: Option<S3>,
    /// The secret key. It takes the place of any key file.
    pub key: Option<String>,
    /// Where to keep the key, in place of the data folder. The file is made when it is missing.
    pub key_file: Option<PathBuf>,
    /// The Simple Host sites to serve: each one's name, and the folder of its pages.
    pub sites: Vec<(String, PathBuf)>,
    /// Files that no site serves, beside the server's own data and key.
    pub private_paths: Vec<PathBuf>,
    /// Gets a line for each sign-in code that Simple Host sends, if the server listens on loopback.
    pub sign_in_codes: Option<SyncSender<String>>,
}

/// Which DynamoDB holds the data.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Engine {
    /// dynoxide, in this process.
    #[default]
    Embedded,
    /// An emulator at this URL, called with made-up credentials.
    Endpoint(String),
    /// AWS itself, with the credentials and the region that its SDK finds.
    Aws,
}

/// A bucket for the files.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct S3 {
    /// Links lead here, so clients have to reach it too.
    pub endpoint: String,
    pub bucket: String,
    pub region: String,
    pub access_key: String,
    pub secret_key: String,
}

pub(crate) fn web_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.with_context(|| format!("`{text}` is not an http or https URL"))
}
