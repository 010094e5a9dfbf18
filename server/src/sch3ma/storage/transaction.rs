//! Writes records together with their pointers, chunks, meters and jobs.

use serde::Serialize;

use super::{Context, Record};
use crate::error::{Result, retry};
use crate::raw_json::RawJson;
use crate::sch3ma::jobs::Task;
use crate::sch3ma::project::Project;
use crate::store::{Expect, MAX_WRITES, Stored, Write};

/// The guard and the four meters.
const WRITES_OF_EVERY_COMMIT: usize = 5;
/// What the records of one commit may hold. DynamoDB takes 4 MB, and chunks are a third larger than their bytes.
const MAX_BATCH_BYTES: usize = 2 << 20;
/// After these, the conflict is more likely a new generation than another server at the same work.
const BATCH_ATTEMPTS: u32 = 3;

#[derive(Default)]
pub struct Transaction {
    pub writes: Vec<Write>,
    records: i64,
    bytes: i64,
}

/// What bulk work does with one record.
pub enum Edit {
    Keep,
    Save(Record),
    Destroy,
}

impl Transaction {
    pub fn of(writes: Vec<Write>) -> Self {
        Self { writes, ..Self::default() }
    }

    pub fn with(mut self, other: Self) -> Self {
        self.writes.extend(other.writes);
        Self { records: self.records + other.records, bytes: self.bytes + other.bytes, ..self }
    }
}

impl Context<'_> {
    /// Stores a record with new values.
    pub fn save(&self, old: Option<&Stored<Record>>, mut new: Record, values: &impl Serialize) -> Result<Transaction> {
        let chunks;
        (new.values, chunks) = self.pack(&new.id, RawJson::of(values))?;
        Ok(self.replace(old, Some(&new))?.with(Transaction::of(chunks)))
    }

    /// Makes, changes or destroys a record, on the condition that it is still as it was read.
    pub fn replace(&self, old: Option<&Stored<Record>>, new: Option<&Record>) -> Result<Transaction> {
        let before = old.map(|old| &old.value);
        let Some(record) = new.or(before) else { return Ok(Transaction::default()) };
        let key = self.record_key(&record.id);
        let write = if new.is_some() { Write::put(key, record)? } else { Write::delete(key) };
        let mut writes = vec![write.only_if(Expect::as_read(old))];

        let [had, has] = [before, new].map(|record| record.map(Record::pointer_names).unwrap_or_default());
        writes.extend(had.difference(&has).map(|name| Write::delete(self.key(name))));
        for name in has.difference(&had) {
            writes.push(Write::put(self.key(name), &record.collection)?);
        }
        let [had, has] = [before, new].map(|record| record.map_or(0, |record| record.values.chunks()));
        writes.extend((has..had).map(|index| Write::delete(self.chunk_key(&record.id, index))));

        let [was_deleted, is_deleted] = [before, new].map(|record| record.and_then(|record| record.deleted_ms));
        let expiry = Task::ExpireRecord { id: record.id.clone() };
        match (was_deleted, is_deleted) {
            (None, Some(ms)) => writes.push(self.schedule(expiry, ms + self.service.limits.deleted_record_ms)?),
            (Some(_), None) => writes.push(self.job(expiry, 0)?.cancel()),
            _ => {}
        }
        let [used, uses] = [before, new].map(|record| record.map(Record::usage).unwrap_or_default());
        Ok(Transaction { writes, records: uses.0 - used.0, bytes: uses.1 - used.1 })
    }

    /// Commits data, unless the project's settings have changed since they were read.
    pub async fn commit(&self, transaction: Transaction) -> Result {
        let mut writes = transaction.writes;
        writes.extend(self.meter(transaction.records, transaction.bytes).await?);
        writes.push(self.project.guard().check(self.project.generation));
        self.store().commit(writes).await
    }

    /// Commits new settings, which stops every write that was decided under the old ones.
    pub async fn commit_project(&self, mut project: Project, mut writes: Vec<Write>) -> Result {
        project.generation += 1;
        writes.push(self.project.replace(&project)?);
        writes.extend(project.guard().advance());
        self.store().commit(writes).await
    }

    /// Edits the records in their order, in as many commits as they need. It is safe to repeat.
    pub async fn edit_all(&self, ids: &[String], edit: impl Fn(&Record) -> Edit + Sync) -> Result {
        for some in ids.chunks(MAX_WRITES) {
            retry(BATCH_ATTEMPTS, || self.edit_some(some, &edit)).await?;
        }
        Ok(())
    }

    async fn edit_some(&self, ids: &[String], edit: &(impl Fn(&Record) -> Edit + Sync)) -> Result {
        let mut records = self.records(ids).await?;
        // A record that refers to one target twice has two pointers.
        let mut seen = std::collections::HashSet::new();
        records.retain(|record| seen.insert(record.id.clone()));
        let (mut batch, mut bytes) = (Transaction::default(), 0);
        for record in &records {
            let change = match edit(record) {
                Edit::Keep => continue,
                Edit::Save(new) => self.replace(Some(record), Some(&new))?,
                Edit::Destroy => self.replace(Some(record), None)?,
            };
            let writes = batch.writes.len() + change.writes.len() + WRITES_OF_EVERY_COMMIT;
            if writes > MAX_WRITES || bytes + record.values.bytes() > MAX_BATCH_BYTES {
                self.commit(std::mem::take(&mut batch)).await?;
                bytes = 0;
            }
            (batch, bytes) = (batch.with(change), bytes + record.values.bytes());
        }
        if batch.writes.is_empty() { Ok(()) } else { self.commit(batch).await }
    }
}
