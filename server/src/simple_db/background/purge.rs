//! Removes the contents of a database that is marked as deleted. It can stop and start again anywhere.
//!
//! A write that was accepted just before the delete can become visible after the queries have passed. So the list of
//! tables is kept for a second pass, which a job makes a little later.

use uuid::Uuid;

use super::{TableAddress, Task, notifications};
use crate::error::{MAX_ATTEMPTS, Result, retry};
use crate::platform::Account;
use crate::simple_db::SimpleDb;
use crate::simple_db::record::Record;
use crate::simple_db::storage::records;
use crate::simple_db::storage::registry::{Database, TableEntry};
use crate::store::{Item, MAX_WRITES, Query, Store, Write};

const SECOND_PASS_AFTER_MS: u64 = 60_000;

impl SimpleDb {
    /// The first pass. Returns whether the database was still there.
    pub(in crate::simple_db) async fn purge(&self, account: &Account, app: Uuid, id: Uuid) -> Result<bool> {
        let store = self.platform.store_for(account);
        let _lock = self.platform.locks.hold(format!("purge {app}")).await;
        let Some(database) = store.get::<Database>(&Database::key(app)).await?.filter(|database| database.id == id)
        else {
            return Ok(false);
        };
        self.delete_tables(store, account, app, id).await?;
        let job = Task::Purge { app, database: id }.job(account, account.now_ms() + SECOND_PASS_AFTER_MS)?;
        store.commit(vec![database.delete(), job.schedule(account)?]).await.map(|()| true)
    }

    /// The job: a first pass that its request did not finish, or else the second.
    pub(super) async fn finish_purge(&self, account: &Account, app: Uuid, id: Uuid) -> Result {
        if self.purge(account, app, id).await? {
            return Ok(());
        }
        let store = self.platform.store_for(account);
        self.delete_tables(store, account, app, id).await?;
        store.clear(Database::tables(id).partition).await
    }

    async fn delete_tables(&self, store: &Store, account: &Account, app: Uuid, database: Uuid) -> Result {
        for entry in store.list_all::<TableEntry>(Database::tables(database).partition).await? {
            // Every write of a record depends on its table's guard, so none is accepted after this.
            let address = TableAddress { app, name: entry.name.clone(), id: entry.id };
            retry(MAX_ATTEMPTS, || async {
                match self.table_at(account, &address).await? {
                    Some(table) => store.commit(table.guard().remove().chain([table.delete()]).collect()).await,
                    None => Ok(()),
                }
            })
            .await?;
            let mut rest = Some(records::all(entry.id));
            while let Some(query) = rest {
                rest = retry(MAX_ATTEMPTS, || self.delete_records(store, account, query.clone())).await?;
            }
            store.clear(notifications::partition(entry.id)).await?;
        }
        if account.over_since_ms.is_some() {
            self.platform.review_after_write(account).await;
        }
        Ok(())
    }

    /// Deletes one page with its usage and its files, and returns the query for the rest.
    async fn delete_records(&self, store: &Store, account: &Account, mut query: Query) -> Result<Option<Query>> {
        let page = store.next_page(&mut query, MAX_WRITES - 2).await?;
        let records = page.items.iter().map(Item::parse::<Record>).collect::<Result<Vec<_>>>()?;
        if !records.is_empty() {
            let removal = Task::delete_blobs(
                account,
                records.iter().flat_map(|record| record.files.values().map(|file| file.blob.clone())).collect(),
            )?;
            let mut writes: Vec<Write> = records.iter().map(|record| record.delete()).collect();
            writes.push(account.add_usage(-records.iter().map(|record| record.usage_bytes).sum::<i64>()));
            writes.extend(removal.as_ref().map(|job| job.schedule(account)).transpose()?);
            store.commit(writes).await?;
            if let Some(job) = removal {
                self.platform.run_at_once(self, account, &job).await;
            }
        }
        Ok((!page.is_last).then_some(query))
    }
}
