//! Background work on a project.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::Sch3ma;
use super::bulk::Work;
use super::collection::{Collection, GRANTS};
use super::identity::Grant;
use super::project::Project;
use super::storage::{Context, Edit};
use crate::error::{Error, Result};
use crate::platform::{Account, DAY_MS, Job, Next, Worker};
use crate::store::Write;
use crate::web::Service;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Opening the project finishes its pending work.
    Finish,
    /// A purge finds referrers by a query, which can miss one whose transaction is still being applied.
    FindLateReferrers {
        id: String,
    },
    ExpireItem {
        name: String,
    },
    ExpireRecord {
        id: String,
    },
    ExpireFields {
        collection: String,
    },
    ExpireCollection {
        slot: String,
    },
    /// Destroys the grants of names that are no longer declared.
    SweepGrants,
    Export {
        id: String,
    },
    /// Deletes the data of a project that is gone.
    ClearProject,
}

#[derive(Serialize, Deserialize)]
struct Assignment {
    project: String,
    task: Task,
}

impl Worker for Sch3ma {
    fn work<'a>(&'a self, _: &'a Account, job: &'a Job, at_ms: u64) -> BoxFuture<'a, Result<Next>> {
        async move {
            let Assignment { project, task } = job.task()?;
            match self.open(&project, &[]).await {
                Ok(context) => Context { now_ms: at_ms, ..context }.perform(task).await,
                Err(Error::NotFound) if matches!(task, Task::ClearProject) => {
                    self.clear_project(&project, job.owner).await.map(|()| Next::Done)
                }
                Err(Error::NotFound) => Ok(Next::Done),
                Err(error) => Err(error),
            }
        }
        .boxed()
    }
}

impl Context<'_> {
    /// A job replaces any other with the same task.
    pub fn job(&self, task: Task, due_ms: u64) -> Result<Job> {
        let name = format!("{}#{}", self.project.id, serde_json::json!(task));
        Job::new(&self.account, Sch3ma::NAME, name, due_ms, &Assignment { project: self.project.id.clone(), task })
    }

    pub fn schedule(&self, task: Task, due_ms: u64) -> Result<Write> {
        self.job(task, due_ms)?.schedule(&self.account)
    }

    /// The writes that store a changed definition, and end the recovery of the fields that it drops.
    pub fn enter_change(&self, project: &mut Project, collection: &Collection) -> Result<Vec<Write>> {
        let mut writes = vec![project.enter(collection, None)?];
        if let Some(ms) = collection.dropped.iter().map(|dropped| dropped.expires_ms).min() {
            writes.push(self.schedule(Task::ExpireFields { collection: collection.slot.clone() }, ms)?);
        }
        Ok(writes)
    }

    async fn perform(&self, task: Task) -> Result<Next> {
        match task {
            Task::Finish | Task::ClearProject => {}
            Task::FindLateReferrers { id } => {
                if !self.plan_purge(&id).await?.touches_only_its_record() {
                    self.run(Work::Destroy { id }, None, Vec::new()).await?;
                }
            }
            Task::ExpireItem { name } => self.delete_if_expired(&name).await?,
            Task::ExpireRecord { id } => return self.expire_record(&id).await,
            Task::ExpireFields { collection } => return self.expire_fields(&collection).await,
            Task::ExpireCollection { slot } => self.expire_collection(&slot).await?,
            Task::SweepGrants => self.sweep_grants().await?,
            Task::Export { id } => self.store_archive(&id).await?,
        }
        Ok(Next::Done)
    }

    async fn expire_record(&self, id: &str) -> Result<Next> {
        let is_due = |deleted_ms: u64| deleted_ms + self.service.limits.deleted_record_ms <= self.now_ms;
        let Some(record) = self.record(id).await?.filter(|record| record.deleted_ms.is_some_and(is_due)) else {
            return Ok(Next::Done);
        };
        if !self.project.is_target(&record.collection) {
            self.commit(self.replace(Some(&record), None)?).await?;
        } else if self.plan_purge(id).await?.is_restricted {
            return Ok(Next::At(self.now_ms + DAY_MS));
        } else {
            self.run(Work::Purge { id: id.into() }, None, vec![record.check()]).await?;
        }
        Ok(Next::Done)
    }

    /// The fields stop being recoverable first, and their values go in a second run.
    async fn expire_fields(&self, slot: &str) -> Result<Next> {
        let Some(collection) = self.definition_in(slot).await? else { return Ok(Next::Done) };
        let mut kept = Collection::clone(&collection);
        kept.dropped.retain(|dropped| dropped.expires_ms > self.now_ms);
        if kept.dropped.len() < collection.dropped.len() {
            let mut project = self.project.value.clone();
            let write = project.enter(&kept, project.collections[&kept.name].expires_ms)?;
            return self.commit_project(project, vec![write]).await.map(|()| Next::At(self.now_ms));
        }
        let mut scan = self.scan_all(slot);
        while let Some(records) = self.next_records(&mut scan).await? {
            for record in records {
                let mut row = self.row(record.value.clone()).await?;
                if !row.values.keys().chain(row.record.references.keys()).all(|slot| kept.keeps(slot)) {
                    row.values.retain(|slot, _| kept.keeps(slot));
                    row.record.references.retain(|slot, _| kept.keeps(slot));
                    self.commit(self.save(Some(&record), row.record, &row.values)?).await?;
                }
            }
        }
        Ok(kept.dropped.iter().map(|dropped| dropped.expires_ms).min().map_or(Next::Done, Next::At))
    }

    /// The name is freed first. Nothing leads to the records after that.
    async fn expire_collection(&self, slot: &str) -> Result {
        if let Some((name, entry)) = self.project.collections.iter().find(|(_, entry)| entry.slot == slot) {
            if entry.expires_ms.is_none_or(|ms| ms > self.now_ms) {
                return Ok(());
            }
            let mut project = self.project.value.clone();
            project.collections.shift_remove(name);
            self.commit_project(project, vec![Write::delete(Project::collection_key(&self.project.id, name))]).await?;
            return Err(Error::Conflict);
        }
        let mut scan = self.scan_all(slot);
        while let Some(ids) = self.next_ids(&mut scan).await? {
            self.edit_all(&ids, |_| Edit::Destroy).await?;
        }
        Ok(())
    }

    async fn sweep_grants(&self) -> Result {
        let mut scan = self.scan_all(GRANTS);
        while let Some(records) = self.next_records(&mut scan).await? {
            let mut ended = Vec::new();
            for record in records {
                let grant: Grant = self.values(&record).await?;
                ended.extend((!self.project.is_declared(&grant.name, &grant.declaration)).then_some(record.value.id));
            }
            self.edit_all(&ended, |_| Edit::Destroy).await?;
        }
        Ok(())
    }
}
