//! A project as a gzipped tar. It goes through temporary files, so memory does not grow with the project.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::json;

use super::access::Actor;
use super::collection::{Collection, Definition, GRANTS};
use super::identity::Grant;
use super::project::ApiKey;
use super::render::show;
use super::reply::time;
use super::settings::IdentitySettings;
use super::storage::Context;
use crate::error::{Error, Result};
use crate::raw_json::RawJson;

struct Archive {
    tar: tar::Builder<GzEncoder<File>>,
    time_ms: u64,
}

/// A file of JSON lines. Tar needs its size before its bytes.
struct Lines(BufWriter<File>);

#[derive(Serialize)]
struct Manifest<'a> {
    project: &'a str,
    exported_at: String,
    origins: &'a [String],
    identity: &'a IdentitySettings,
    grants: serde_json::Value,
    collections: Vec<Definition<'a>>,
}

fn failed(error: io::Error) -> Error {
    Error::internal("writing an archive", error)
}

impl Lines {
    fn new() -> Result<Self> {
        tempfile::tempfile().map(|file| Self(BufWriter::new(file))).map_err(failed)
    }

    fn add(&mut self, value: &impl Serialize) -> Result {
        writeln!(self.0, "{}", RawJson::of(value).get()).map_err(failed)
    }
}

impl Archive {
    async fn with(mut self, path: String, lines: Lines) -> Result<Self> {
        let append = move || {
            let (mut file, mut header) = (lines.0.into_inner()?, tar::Header::new_gnu());
            header.set_size(file.stream_position()?);
            header.set_mode(0o600);
            header.set_mtime(self.time_ms / 1_000);
            file.rewind()?;
            self.tar.append_data(&mut header, path, file).map(|()| self)
        };
        tokio::task::spawn_blocking(append).await.map_err(io::Error::from).flatten().map_err(failed)
    }

    fn finish(self) -> io::Result<File> {
        let mut file = self.tar.into_inner()?.finish()?;
        file.rewind().map(|()| file)
    }
}

impl Context<'_> {
    /// The file has no name, and goes when it is closed.
    pub async fn archive(&self) -> Result<File> {
        let file = GzEncoder::new(tempfile::tempfile().map_err(failed)?, Compression::fast());
        let mut archive = Archive { tar: tar::Builder::new(file), time_ms: self.now_ms };
        let collections = self.targets_first().await?;
        archive = archive.with("manifest.json".into(), self.manifest(&collections)?).await?;
        for collection in &collections {
            let path = format!("collections/{}.ndjson", collection.name);
            archive = archive.with(path, self.lines_of(collection, None).await?).await?;
        }
        let mut credentials = Lines::new()?;
        let users = self.lines_of(&Collection::users(), Some(&mut credentials)).await?;
        for key in self.store().list_all::<ApiKey>(ApiKey::partition(&self.project.id)).await? {
            credentials.add(&json!({"kind": key.kind, "key_id": key.id}))?;
        }
        for (name, lines) in [("users", users), ("grants", self.grant_lines().await?), ("credentials", credentials)] {
            archive = archive.with(format!("{name}.ndjson"), lines).await?;
        }
        self.require_unchanged().await?;
        archive.finish().map_err(failed)
    }

    /// The order in which they can be made again. Of those that refer to each other, the oldest comes first.
    async fn targets_first(&self) -> Result<Vec<Arc<Collection>>> {
        let (mut left, mut ordered) = (Vec::from_iter(self.project.live_names()), Vec::new());
        let mut placed = BTreeSet::new();
        while !left.is_empty() {
            let next = left.iter().position(|&name| self.project.collections[name].targets.is_subset(&placed));
            let name = left.remove(next.unwrap_or(0));
            placed.insert(name.to_owned());
            ordered.push(self.definition(name).await?);
        }
        Ok(ordered)
    }

    fn manifest(&self, collections: &[Arc<Collection>]) -> Result<Lines> {
        let mut lines = Lines::new()?;
        lines.add(&Manifest {
            project: &self.project.id,
            exported_at: time(self.now_ms),
            origins: &self.project.origins,
            identity: &self.project.identity,
            grants: self.project.declared_grants(),
            collections: collections.iter().map(|collection| collection.definition()).collect(),
        })?;
        Ok(lines)
    }

    /// For `users`, each address also goes to the credentials.
    async fn lines_of(&self, collection: &Collection, mut credentials: Option<&mut Lines>) -> Result<Lines> {
        let (mut lines, mut scan) = (Lines::new()?, self.scan_all(&collection.slot));
        while let Some(records) = self.next_records(&mut scan).await? {
            for record in records {
                let shown = show(&Actor::Secret, collection, &self.row(record.value).await?);
                lines.add(&shown)?;
                let email = shown.get("email").and_then(RawJson::parse::<String>);
                if let (Some(credentials), Some(email)) = (credentials.as_mut(), email) {
                    credentials
                        .add(&json!({"kind": "email", "identity": shown["id"].parse::<String>(), "email": email}))?;
                }
            }
        }
        Ok(lines)
    }

    async fn grant_lines(&self) -> Result<Lines> {
        let (mut lines, mut scan) = (Lines::new()?, self.scan_all(GRANTS));
        while let Some(records) = self.next_records(&mut scan).await? {
            for record in records {
                let grant: Grant = self.values(&record).await?;
                if self.project.is_declared(&grant.name, &grant.declaration) {
                    lines.add(&grant.show(&record))?;
                }
            }
        }
        Ok(lines)
    }
}
