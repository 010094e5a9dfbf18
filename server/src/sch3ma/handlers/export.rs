//! Exports: the archive at once, or a job that stores it for one download.

use std::io;

use axum::body::Body;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::error::{Error, Result};
use crate::platform::DAY_MS;
use crate::sch3ma::HOUR_MS;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::{digest, is_id, new_id, new_slot};
use crate::sch3ma::jobs::Task;
use crate::sch3ma::project::Project;
use crate::sch3ma::reply::{Answer, ok, rate_limited};
use crate::sch3ma::storage::{Context, Expiring, Meters, Transaction};
use crate::store::{BINARY_CHUNK_BYTES, Expect, Stored, Write};

const LAST_EXPORT: &str = "export#last";
const JOB_DELAY_MS: u64 = 5_000;
const URL_LIFE_MS: u64 = HOUR_MS;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Export {
    Pending,
    /// The name under which the archive's chunks are, and their number.
    Ready {
        archive: String,
        chunks: usize,
    },
    Downloaded,
}

pub async fn create(call: &Call<'_>) -> Result<Response> {
    let (limits, meters) = (&call.service.limits, Meters::of(&call.project.id));
    let last = call.store().get::<Expiring<()>>(&call.key(LAST_EXPORT)).await?;
    if let Some(last) = last.as_ref().filter(|last| last.expires_ms > call.now_ms) {
        return Err(rate_limited("the last export of this project is too recent", last.expires_ms - call.now_ms));
    }
    let mut writes =
        call.put_expiring(LAST_EXPORT, &call.expiring((), limits.export_gap_ms), Expect::as_read(last.as_ref()))?;
    let counts = call.store().get_many(meters.keys()).await?;
    let most_records = call.project.export_job_records.unwrap_or(limits.export_job_records);
    if meters.records.sum(&counts) <= most_records && meters.bytes.sum(&counts) <= limits.export_job_bytes {
        let file = call.archive().await?;
        call.commit(Transaction::of(writes)).await?;
        return Ok(attachment(&call.project, parts(file)));
    }
    let id = new_id("exp", call.now_ms);
    writes.extend(call.put_expiring(&name(&id), &call.expiring(Export::Pending, DAY_MS), Expect::Anything)?);
    writes.push(call.schedule(Task::Export { id: id.clone() }, call.now_ms + JOB_DELAY_MS)?);
    call.finish(Transaction::of(writes), Answer::data(202, json!({"id": id, "status": "pending", "url": null}))).await
}

pub async fn get(call: &Call<'_>) -> Result<Response> {
    let id = call.request.parameter("id");
    let (status, url) = match find(call).await?.content {
        Export::Pending => ("pending", None),
        _ => ("ready", Some(format!("{}/_export/{id}/archive?token={}", call.request.base_url()?, token(call)))),
    };
    ok(json!({"id": id, "status": status, "url": url}))
}

pub async fn download(call: &Call<'_>) -> Result<Response> {
    // Comparing digests takes a time that says nothing of the token.
    if call.request.query("token").map(digest) != Some(digest(token(call))) {
        return Err(Error::NotFound);
    }
    let export = find(call).await?;
    let Export::Ready { archive, chunks } = &export.content else { return Err(Error::NotFound) };
    let used = export.replace(&Expiring { content: Export::Downloaded, ..export.value.clone() })?;
    call.commit(Transaction::of(vec![used])).await?;
    let (store, keys) =
        (call.store().clone(), Vec::from_iter((0..*chunks).map(|index| call.chunk_key(archive, index))));
    let read = move |key| {
        let store = store.clone();
        async move {
            store.get_chunks::<[u8]>(vec![key]).await?.ok_or_else(|| Error::Internal("an archive is damaged".into()))
        }
    };
    Ok(attachment(&call.project, stream::iter(keys).then(read)))
}

impl Context<'_> {
    /// Each run stores the archive under a name of its own, because two servers may run the job at once.
    pub(in crate::sch3ma) async fn store_archive(&self, id: &str) -> Result {
        let export = self.store().get::<Expiring<Export>>(&self.key(name(id))).await?;
        let Some(export) = export.filter(|export| matches!(export.content, Export::Pending)) else { return Ok(()) };
        let file = self.archive().await?;
        let chunks = (file.metadata().map_err(unreadable)?.len() as usize).div_ceil(BINARY_CHUNK_BYTES);
        let archive = format!("archive#{}", new_slot());
        // The chunks outlive the URL, so that a download which starts late can end.
        let owner = Expiring { chunks, ..self.expiring((), 2 * URL_LIFE_MS) };
        self.store().commit(self.put_expiring(&archive, &owner, Expect::Anything)?).await?;
        let mut parts = std::pin::pin!(parts(file).enumerate());
        while let Some((index, part)) = parts.next().await {
            let mut writes = Write::put_chunks(&part?[..], |_| self.chunk_key(&archive, index))?;
            writes.push(Write::check(self.key(&archive), Expect::Present));
            self.store().commit(writes).await?;
        }
        let ready = self.expiring(Export::Ready { archive, chunks }, URL_LIFE_MS);
        self.store().commit(self.put_expiring(&name(id), &ready, export.unchanged())?).await
    }
}

fn name(id: &str) -> String {
    format!("export#{id}")
}

async fn find(call: &Call<'_>) -> Result<Stored<Expiring<Export>>> {
    let id = Some(call.request.parameter("id")).filter(|id| is_id(id)).ok_or(Error::NotFound)?;
    call.unexpired(&name(id)).await?.ok_or(Error::NotFound)
}

fn token(call: &Call<'_>) -> String {
    call.service.platform.keys.password(&format!("sch3ma export {} {}", call.project.id, call.request.parameter("id")))
}

fn unreadable(error: io::Error) -> Error {
    Error::internal("reading an archive", error)
}

/// Each part but the last fills one chunk.
fn parts(file: std::fs::File) -> impl Stream<Item = Result<Vec<u8>>> {
    let next = async |mut file: tokio::fs::File| {
        let mut part = Vec::with_capacity(BINARY_CHUNK_BYTES);
        (&mut file).take(BINARY_CHUNK_BYTES as u64).read_to_end(&mut part).await?;
        Ok((!part.is_empty()).then_some((part, file)))
    };
    stream::try_unfold(file.into(), next).map_err(unreadable)
}

fn attachment(project: &Project, parts: impl Stream<Item = Result<Vec<u8>>> + Send + 'static) -> Response {
    let name = format!("attachment; filename=\"{}.tar.gz\"", project.id);
    let headers = [(CONTENT_TYPE, "application/gzip"), (CONTENT_DISPOSITION, &name), (CACHE_CONTROL, "no-store")];
    (headers, Body::from_stream(parts)).into_response()
}
