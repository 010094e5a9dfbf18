//! The new-row email.
//!
//! A create adds to a counter and schedules a job, in its own transaction and without reading
//! either. The job moves the count into one mail, or waits out the gap since the last.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{TableAddress, Task};
use crate::error::Result;
use crate::pilely::EmailState;
use crate::platform::{Account, DAY_MS, Mail, Next, utc};
use crate::simple_db::SimpleDb;
use crate::simple_db::gate::Granted;
use crate::simple_db::storage::registry::Database;
use crate::simple_db::table::EmailMode;
use crate::store::{Batch, Expect, Key, Write};

const GAP_MS: u64 = 600_000;
/// The rows of one slot share a job, which runs 30 to 45 seconds after them.
const SLOT_MS: u64 = 15_000;
const SLOTS_OF_DELAY: u64 = 3;
const DIGEST_TIME_MS: u64 = 300_000;
/// Creates that overlap would otherwise take turns on one counter and one job.
const LANES: u8 = 16;

/// The rows that one kind of mail is waiting to report.
#[derive(Serialize, Deserialize)]
pub struct RowCounter {
    pub(super) table: TableAddress,
    /// The table's `email_since_ms` when they were counted.
    pub(super) since_ms: u64,
    /// The UTC day of a digest.
    day: Option<u64>,
}

impl RowCounter {
    fn key(&self, lane: u8) -> Key {
        let lane = if lane == 0 { String::new() } else { format!("#{lane}") };
        Key::new(partition(self.table.id), format!("rows#{}#{}{lane}", self.since_ms, self.day.unwrap_or_default()))
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        (0..LANES).map(|lane| self.key(lane))
    }

    fn sum(&self, batch: &Batch) -> i64 {
        self.keys().map(|key| batch.count(&key)).sum()
    }
}

pub(super) fn partition(table: Uuid) -> String {
    format!("notify#{table}")
}

impl Granted<'_> {
    /// The writes that count a row which is being created.
    pub(in crate::simple_db) fn count_new_row(&self, now_ms: u64) -> Result<Vec<Write>> {
        let (day, slot, due_ms) = match self.table.email {
            _ if self.grant.actor.is_owner() => return Ok(Vec::new()),
            EmailMode::Off => return Ok(Vec::new()),
            EmailMode::Each => (None, now_ms / SLOT_MS, (now_ms / SLOT_MS + SLOTS_OF_DELAY) * SLOT_MS),
            EmailMode::Daily => {
                (Some(now_ms / DAY_MS), now_ms / DAY_MS, (now_ms / DAY_MS + 1) * DAY_MS + DIGEST_TIME_MS)
            }
        };
        let counter = RowCounter { table: self.table.address(), since_ms: self.table.email_since_ms, day };
        let lane = rand::random_range(0..LANES);
        Ok(vec![
            Write::add(counter.key(lane), 1),
            Task::Notify { counter, slot, lane }.job(&self.account, due_ms)?.schedule(&self.account)?,
        ])
    }
}

impl SimpleDb {
    pub(super) async fn notify(&self, account: &Account, counter: &RowCounter, at_ms: u64) -> Result<Next> {
        let store = self.platform.store_for(account);
        let (address, last_key) = (&counter.table, Key::new(partition(counter.table.id), "last-sent"));
        let batch = store.get_many(counter.keys().chain([last_key.clone(), Database::key(address.app)])).await?;
        let database = batch.get::<Database>(&Database::key(address.app))?.filter(|database| !database.is_deleted);
        let table = self.table_at(account, address).await?.filter(|table| table.email_since_ms == counter.since_ms);
        let Some((database, table)) = database.zip(table) else {
            return store.commit(counter.keys().map(Write::delete).collect()).await.map(|()| Next::Done);
        };
        let count = counter.sum(&batch);
        if count <= 0 {
            // A job can be visible before the row that it is to report has been counted.
            let checks = counter.keys().map(|key| Write::check(key, Expect::CountAtMost(0)));
            return store.commit(checks.collect()).await.map(|()| Next::Done);
        }
        let last = batch.get::<u64>(&last_key)?;
        let last_ms = last.as_ref().map(|last| last.value);
        if let Some(earliest_ms) = last_ms.map(|ms| ms + GAP_MS).filter(|&earliest_ms| at_ms < earliest_ms) {
            return Ok(Next::At(earliest_ms));
        }
        // These conditions make each count go out once, whichever server runs the job.
        let sent = Write::put(last_key, &at_ms)?.only_if(Expect::as_read(last.as_ref()));
        let mut writes = vec![sent, database.check(), table.check()];
        let counted = counter.keys().map(|key| (batch.count(&key), key)).filter(|&(rows, _)| rows > 0);
        writes.extend(counted.map(|(rows, key)| Write::add(key, -rows).only_if(Expect::CountAtLeast(rows))));
        if self.platform.app(address.app).await?.email == EmailState::Ready {
            let period = counter.day.map_or((last_ms.unwrap_or_default().max(counter.since_ms), at_ms), |day| {
                (day * DAY_MS, (day + 1) * DAY_MS - 1)
            });
            writes
                .push(mail(address, count.unsigned_abs(), period, at_ms).deliver(account.id, &address.id.to_string())?);
        }
        store.commit(writes).await?;
        // A row that was counted after the read may have no job but this one.
        let has_more = counter.sum(&store.get_many(counter.keys()).await?) > 0;
        Ok(if has_more { Next::At(at_ms + GAP_MS) } else { Next::Done })
    }
}

fn mail(table: &TableAddress, count: u64, (from_ms, to_ms): (u64, u64), sent_at_ms: u64) -> Mail {
    let TableAddress { app, name, .. } = table;
    let subject = format!("{count} new {} in {name}", if count == 1 { "row" } else { "rows" });
    let text = format!(
        "{subject} of the app {app}, from {} to {}.\nOpen the app: https://{app}.apps.example/\n",
        utc(from_ms),
        utc(to_ms)
    );
    Mail { app_id: Some(*app), table: Some(name.clone()), count: Some(count), sent_at_ms, subject, text }
}
