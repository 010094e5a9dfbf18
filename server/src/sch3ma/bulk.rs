//! Work that has to look like one step, and may take many transactions.
//!
//! It starts as a note in the project, which stops all other writes. Any request or job that finds the note finishes
//! the work before its own, so a crash only delays it.

use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use super::collection::{Collection, USERS};
use super::gate::Call;
use super::ids::new_slot;
use super::jobs::Task;
use super::receipts::Draft;
use super::reply::Answer;
use super::storage::{Context, State};
use super::{HOUR_MS, MINUTE_MS, Sch3ma};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::raw_json::RawJson;
use crate::store::{Expect, Write};

/// When a job takes over from a request that has died.
const TAKE_OVER_MS: u64 = 5_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Pending {
    pub id: String,
    work: Work,
    receipt: Option<Draft>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Becomes `Destroy`, unless a `restrict` refuses it.
    Purge {
        id: String,
    },
    Destroy {
        id: String,
    },
    Merge {
        from: String,
        into: String,
    },
    Erase {
        identity: String,
    },
    /// A change of a collection that no live record may fail.
    Tighten {
        collection: Box<Collection>,
    },
}

impl Pending {
    /// Whether the work may have changed some of the collection's records, and not yet others.
    pub fn changes(&self, collection: &Collection) -> bool {
        let mut targets = collection.fields.values().filter_map(|field| field.options.to.as_deref());
        match &self.work {
            Work::Purge { .. } | Work::Tighten { .. } => false,
            Work::Destroy { id } => id.starts_with(&format!("{}_", collection.prefix)) || targets.any(|to| to != USERS),
            Work::Merge { .. } | Work::Erase { .. } => targets.any(|to| to == USERS),
        }
    }
}

impl Sch3ma {
    /// Returns once the project no longer has this work pending.
    pub(super) async fn finish(&self, project: &str, work_id: &str) -> Result {
        let _lock = self.platform.locks.hold(format!("bulk {project}")).await;
        let finished = retry(MAX_ATTEMPTS, || async {
            loop {
                let context = self.read(project, &[]).await?;
                let Some(pending) = context.project.pending.clone().filter(|pending| pending.id == work_id) else {
                    return Ok(());
                };
                Box::pin(context.advance(pending)).await?;
            }
        });
        // The work has begun, so the request that began it must not run again.
        finished.await.map_err(|error| match error {
            Error::Conflict => Error::Internal("work on many records keeps meeting other writes".into()),
            error => error,
        })
    }
}

impl Context<'_> {
    /// The caller has found no reason to refuse the work. If one has arisen since, this is a conflict.
    pub async fn run(&self, work: Work, receipt: Option<Draft>, mut conditions: Vec<Write>) -> Result {
        let (id, mut project) = (new_slot(), self.project.value.clone());
        project.pending = Some(Pending { id: id.clone(), work, receipt });
        conditions.push(self.schedule(Task::Finish, self.now_ms + TAKE_OVER_MS)?);
        self.commit_project(project, conditions).await?;
        self.service.finish(&self.project.id, &id).await?;
        self.unexpired::<()>(&refusal_name(&id)).await?.map_or(Ok(()), |_| Err(Error::Conflict))
    }

    async fn advance(&self, Pending { id, work, receipt }: Pending) -> Result {
        let mut project = self.project.value.clone();
        project.pending = None;
        let done = match work {
            Work::Purge { id: record } if !self.plan_purge(&record).await?.is_restricted => {
                project.pending = Some(Pending { id, work: Work::Destroy { id: record }, receipt });
                return self.commit_project(project, Vec::new()).await;
            }
            Work::Purge { .. } => None,
            Work::Destroy { id } => {
                self.destroy(&id).await?;
                Some(vec![self.schedule(Task::FindLateReferrers { id }, self.now_ms + MINUTE_MS)?])
            }
            Work::Merge { from, into } => self.remove_identity(&from, Some(&into)).await.map(Some)?,
            Work::Erase { identity } => self.remove_identity(&identity, None).await.map(Some)?,
            Work::Tighten { collection } => match self.count_failing(&collection).await? {
                (_, 0) => Some(self.enter_change(&mut project, &collection)?),
                _ => None,
            },
        };
        let mut writes = match done {
            Some(writes) => [writes, self.put_receipt(receipt, Expect::Anything)?].concat(),
            None => self.put_expiring(&refusal_name(&id), &self.expiring((), HOUR_MS), Expect::Anything)?,
        };
        writes.push(self.job(Task::Finish, 0)?.cancel());
        self.commit_project(project, writes).await
    }

    /// How many live records there are, and how many of them break a field that this definition adds or changes.
    pub async fn count_failing(&self, new: &Collection) -> Result<(u64, u64)> {
        let old = self.definition(&new.name).await?;
        let spelling = |collection: &Collection, name: &str| {
            collection.fields.get(name).map(|field| RawJson::of(field).into_string())
        };
        let changed = new.fields.iter().filter(|(name, _)| spelling(&old, name) != spelling(new, name));
        let changed: Vec<_> = changed.map(|(_, field)| field).collect();
        let (mut scan, mut records, mut failing) = (self.scan(&new.slot, State::Live), 0, 0);
        while let Some(ids) = self.next_ids(&mut scan).await? {
            records += ids.len() as u64;
            for record in if changed.is_empty() { Vec::new() } else { self.records(&ids).await? } {
                let row = self.row(record.value).await?;
                let max_json_bytes = self.service.limits.json_bytes;
                failing += u64::from(
                    changed.iter().any(|field| field.options.accept(&row.get(field), max_json_bytes).is_err()),
                );
            }
        }
        Ok((records, failing))
    }
}

impl Call<'_> {
    /// Does the work, and answers.
    pub async fn finish_work(&self, work: Work, mut conditions: Vec<Write>, answer: Answer) -> Result<Response> {
        conditions.extend(self.key_is_unused());
        self.run(work, self.draft(&answer), conditions).await?;
        Ok(answer.into_response())
    }
}

/// Tells the request that began some work that whoever finished it had to refuse it.
fn refusal_name(work_id: &str) -> String {
    format!("refused#{work_id}")
}
