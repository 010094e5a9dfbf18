//! What follows an upload: when its link expires, and again when its ticket does.

use super::TableAddress;
use crate::error::Result;
use crate::platform::{Account, Next};
use crate::simple_db::SimpleDb;
use crate::simple_db::record::Record;
use crate::simple_db::storage::records;
use crate::simple_db::storage::tickets::{self, Ticket};
use crate::store::{Expect, Write};

impl SimpleDb {
    pub(super) async fn settle_upload(
        &self,
        account: &Account,
        address: &TableAddress,
        upload: &str,
        blob: &str,
        at_ms: u64,
    ) -> Result<Next> {
        let store = self.platform.store_for(account);
        let Some(key) = tickets::key(upload) else { return Ok(Next::Done) };
        let Some(ticket) = store.get::<Ticket>(&key).await? else {
            // The job can be visible before its ticket.
            return store.commit(vec![Write::check(key, Expect::Absent)]).await.map(|()| Next::Done);
        };
        let end_ms = ticket.expires_ms + self.limits.upload_grace_ms;
        let is_over = at_ms >= end_ms;
        if is_over && ticket.attached_to.is_none() {
            // Using the ticket up first keeps a late attach from taking bytes that are about to go.
            store
                .commit(vec![ticket.replace(&Ticket { attached_to: Some(uuid::Uuid::nil()), ..ticket.value.clone() })?])
                .await?;
        }
        if is_over || ticket.attached_to.is_some() {
            self.match_storage(account, address, &ticket, blob, at_ms).await?;
        }
        if !is_over {
            return Ok(Next::At(end_ms));
        }
        store.commit(vec![Write::delete(key)]).await.map(|()| Next::Done)
    }

    /// The link works until it expires, so a PUT may have changed the file's size, or brought back
    /// bytes that were deleted.
    async fn match_storage(
        &self,
        account: &Account,
        address: &TableAddress,
        ticket: &Ticket,
        blob: &str,
        at_ms: u64,
    ) -> Result {
        let store = self.platform.store_for(account);
        let Some(id) = ticket.attached_to else { return self.blobs.delete(blob).await };
        let key = records::key(address.id, id);
        let record = store.get::<Record>(&key).await?;
        let as_read = Write::check(key, Expect::as_read(record.as_ref()));
        let holder = record.filter(|record| record.files.get(&ticket.column).is_some_and(|file| file.blob == blob));
        let Some((mut record, table)) = holder.zip(self.table_at(account, address).await?) else {
            // The used ticket can be visible before the record that holds its file.
            store.commit(vec![as_read]).await?;
            return self.blobs.delete(blob).await;
        };
        let Some(held_bytes) = self.blobs.size(blob).await? else { return Ok(()) };
        match record.value.files.get_mut(&ticket.column) {
            Some(file) if file.held_bytes != held_bytes => file.held_bytes = held_bytes,
            _ => return Ok(()),
        }
        let (put, change) = records::put(&table, &mut record.value, &self.limits)?;
        store
            .commit(vec![
                put.only_if(record.unchanged()),
                table.condition(store, account).await?,
                account.add_usage(change),
            ])
            .await?;
        self.platform.review_allowance(account.id, at_ms).await
    }
}
