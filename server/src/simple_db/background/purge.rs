//! Removes the contents of a database that is marked as deleted. It can stop and start again anywhere.

use uuid::Uuid;

use super::{TableAddress, Task, notifications};
use crate::error::{MAX_ATTEMPTS, Result, retry};
use crate::platform::Account;
use crate::simple_db::SimpleDb;
use crate::simple_db::record::Record;
use crate::simple_db::storage::records;
use crate::simple_db::storage::registry::{Database, TableEntry};
use crate::store::{Item, MAX_WRITES, Query, Store, Write};

impl SimpleDb {
    /// Returns whether anything was left to remove.
    pub(in crate::simple_db) async fn purge(&self, account: &Account, app: Uuid, id: Uuid) -> Result<bool> {
        let store = self.platform.store_for(account);
        let _turn = self.platform.locks.hold(format!("purge {app}")).await;
        let Some(database) = store.get::<Database>(&Database::key(app)).await?.filter(|database| database.id == id)
        else {
            return Ok(false);
        };
        for entry in store.list_all::<TableEntry>(database.tables().partition).await? {
            // Every write of a record depends on its table, so none lands after this.
            let address = TableAddress { app, name: entry.name.clone(), id: entry.id };
            retry(MAX_ATTEMPTS, || async {
                match self.table_at(account, &address).await? {
                    Some(table) => store.commit(vec![table.delete()]).await,
                    None => Ok(()),
                }
            })
            .await?;
            let mut rest = Some(records::all(entry.id));
            while let Some(query) = rest {
                rest = retry(MAX_ATTEMPTS, || self.delete_records(store, account, query.clone())).await?;
            }
            store.clear(notifications::partition(entry.id)).await?;
            store.commit(vec![Write::delete(entry.key)]).await?;
        }
        let job = Task::Purge { app, database: id }.job(account, 0)?;
        store.commit(vec![database.delete(), job.cancel()]).await?;
        if account.over_since_ms.is_some() {
            self.platform.review_after_write(account).await;
        }
        Ok(true)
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
            writes.push(account.book(-records.iter().map(|record| record.booked_bytes).sum::<i64>()));
            writes.extend(removal.as_ref().map(|job| job.schedule(account)).transpose()?);
            store.commit(writes).await?;
            if let Some(job) = removal {
                self.platform.run_at_once(self, account, &job).await;
            }
        }
        Ok((!page.is_last).then_some(query))
    }
}
