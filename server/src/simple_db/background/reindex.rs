//! Brings a table's records in line with its sorts, while writes go on.
//!
//! Every write since `sorts/set` has kept the new sorts by itself. This rewrites the other records,
//! each on the condition that it is unchanged, and leaves their `_version` alone.

use super::TableAddress;
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::platform::Account;
use crate::simple_db::SimpleDb;
use crate::simple_db::record::Record;
use crate::simple_db::storage::records;
use crate::store::Query;

/// Few enough that a page rarely meets a write.
const RECORDS_PER_COMMIT: usize = 25;

impl SimpleDb {
    pub(super) async fn reindex(
        &self,
        account: &Account,
        address: &TableAddress,
        generation: u64,
        at_ms: u64,
    ) -> Result {
        // The job can be visible before the sorts that it is for.
        if self.table_at(account, address).await?.is_some_and(|table| table.sorts_generation < generation) {
            return Err(Error::Conflict);
        }
        let mut rest = Some(records::all(address.id));
        while let Some(query) = rest {
            rest = retry(MAX_ATTEMPTS, || self.reindex_page(account, address, query.clone())).await?;
        }
        self.platform.review_allowance(account.id, at_ms).await?;
        self.mark_ready(account, address, generation).await
    }

    pub(in crate::simple_db) async fn mark_ready(
        &self,
        account: &Account,
        address: &TableAddress,
        generation: u64,
    ) -> Result {
        retry(MAX_ATTEMPTS, || async {
            let Some(stored) = self.table_at(account, address).await?.filter(|table| table.is_building()) else {
                return Ok(());
            };
            let mut table = stored.value.clone();
            table.mark_sorts_ready(generation);
            self.platform.store_for(account).commit(stored.change(&table, account)?).await
        })
        .await
    }

    /// Returns the query for the rest.
    async fn reindex_page(&self, account: &Account, address: &TableAddress, mut query: Query) -> Result<Option<Query>> {
        let store = self.platform.store_for(account);
        let Some(table) = self.table_at(account, address).await? else { return Ok(None) };
        let page = store.next_page(&mut query, RECORDS_PER_COMMIT).await?;
        let (mut writes, mut growth) = (Vec::new(), 0);
        for item in &page.items {
            let mut record = item.parse::<Record>()?;
            if record.sort_ids != table.sort_ids() {
                let (put, change) = records::put(&table, &mut record.value, &self.limits)?;
                writes.push(put.only_if(record.unchanged()));
                growth += change;
            }
        }
        if !writes.is_empty() {
            writes.extend([table.condition(store, account).await?, account.add_usage(growth)]);
            store.commit(writes).await?;
        }
        Ok((!page.is_last).then_some(query))
    }
}
