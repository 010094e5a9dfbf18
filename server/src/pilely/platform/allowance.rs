//! What an account's traffic balance and storage allowance let it do.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::PilelyPlatform;
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::platform::{Account, DAY_MS, Fault, Job, Mail, Next, Settings, Worker};
use crate::store::{Counts, Write};

/// What a call is for. An account that is over its allowance may still make some of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    ListOrDelete,
    Download,
    Other,
}

/// A call on an account's data.
#[derive(Clone, Copy)]
pub struct DataAccess {
    pub by_owner: bool,
    pub purpose: Purpose,
    /// The service's own word for a download.
    pub download: &'static str,
}

/// The job that sends a daily mail for as long as the account stays over its allowance.
#[derive(Serialize, Deserialize)]
struct Reminder {
    over_since_ms: u64,
}

impl Account {
    pub fn is_over_allowance(&self) -> bool {
        self.usage_and_allowance().is_some_and(|(usage, most)| usage.sum() > most)
    }

    pub fn require_quota_service(&self) -> Result {
        if self.fails(Fault::Quota) {
            return Err(Error::refused(
                503,
                "quota_unavailable",
                "The storage allowance could not be checked. Try again shortly.",
            ));
        }
        Ok(())
    }

    /// For a call that stores nothing yet, so that any room at all will do.
    pub fn require_room(&self) -> Result {
        self.require_quota_service()?;
        if self.usage_and_allowance().is_some_and(|(usage, most)| usage.sum() >= most) {
            Err(no_room())
        } else {
            Ok(())
        }
    }

    fn usage_and_allowance(&self) -> Option<(&Counts, u64)> {
        self.usage.as_ref().zip(self.allowance_bytes)
    }
}

fn no_room() -> Error {
    Error::refused(402, "storage_exceeded", "The owner's storage allowance has no room for this.")
}

impl PilelyPlatform {
    /// The write that changes the usage by `change`, of which `growth` is the caller's doing. Growth that does not fit
    /// the allowance is refused, and the write conflicts if others have taken the room since.
    pub async fn reserve(&self, account: &Account, growth: i64, change: i64) -> Result<Write> {
        if growth <= 0 {
            return Ok(account.add_usage(change));
        }
        account.require_quota_service()?;
        let Some((usage, most)) = account.usage_and_allowance() else { return Ok(account.add_usage(change)) };
        self.store.add_within(usage, change, growth, most).await?.ok_or_else(no_room)
    }

    /// Only the owner learns why an account's data is closed.
    pub fn admit(&self, account: &Account, access: DataAccess) -> Result {
        let refusal = if account.traffic_exhausted {
            Error::refused(
                503,
                "out_of_traffic_credits",
                "The account has no traffic balance left. Top it up to continue.",
            )
        } else if account.is_over_allowance() {
            let now = account.now_ms();
            let days_left = self.days_left(account.over_since_ms.unwrap_or(now), now);
            let is_open =
                access.purpose == Purpose::ListOrDelete || (access.purpose == Purpose::Download && days_left > 0);
            if is_open && access.by_owner {
                return Ok(());
            }
            Error::refused(402, "storage_over_quota", over_allowance_text(days_left, access.download))
        } else {
            return Ok(());
        };
        Err(if access.by_owner { refusal } else { Error::NotFound })
    }

    /// Starts or ends the account's time over its allowance, after its usage or its allowance has moved.
    pub async fn review_allowance(&self, id: Uuid, at_ms: u64) -> Result {
        retry(MAX_ATTEMPTS, || async {
            let account = self.account(id).await?;
            if account.is_over_allowance() == account.over_since_ms.is_some() {
                return Ok(());
            }
            let mut settings = account.settings.value.clone();
            settings.over_since_ms = account.is_over_allowance().then_some(at_ms);
            let mut writes = vec![account.settings.replace(&settings)?, Settings::new_version(id)?];
            if account.is_over_allowance() {
                writes.push(
                    Job::new(&account, Self::WORKER, "over-allowance", at_ms, &Reminder { over_since_ms: at_ms })?
                        .schedule(&account)?,
                );
            }
            self.store.commit(writes).await
        })
        .await
    }

    /// A crash can come between a change of usage and its review. The next request makes up for it.
    pub async fn catch_up_review(&self, account: &Account) {
        if account.is_over_allowance() != account.over_since_ms.is_some() {
            self.review_after_write(account).await;
        }
    }

    /// Only logs a failure, because the write has succeeded and its answer must say so.
    pub async fn review_after_write(&self, account: &Account) {
        if let Err(error) = self.review_allowance(account.id, account.now_ms()).await {
            tracing::warn!(%error, "cannot review an allowance");
        }
    }

    async fn remind(&self, account: &Account, job: &Job, at_ms: u64) -> Result<Next> {
        let Reminder { over_since_ms } = job.task()?;
        let days_left = self.days_left(over_since_ms, at_ms);
        // Read again for each attempt: the job can be visible before the settings that were written with it.
        let account = self.account(account.id).await?;
        if account.over_since_ms != Some(over_since_ms) || !account.is_over_allowance() || days_left == 0 {
            return self.store.commit(vec![account.settings.check()]).await.map(|()| Next::Done);
        }
        // The day's start names the mail, so a second run of this job sends no second one.
        let day_start = over_since_ms + at_ms.saturating_sub(over_since_ms) / DAY_MS * DAY_MS;
        let mail = Mail::notice(
            day_start,
            "Your stored data is over your allowance",
            over_allowance_text(days_left, "download"),
        );
        self.store.commit(vec![mail.deliver(account.id, "over-allowance")?]).await?;
        Ok(Next::At(day_start + DAY_MS))
    }

    fn days_left(&self, over_since_ms: u64, now_ms: u64) -> u64 {
        (over_since_ms + self.grace_ms).saturating_sub(now_ms).min(self.grace_ms).div_ceil(DAY_MS)
    }
}

impl Worker for PilelyPlatform {
    fn work<'a>(&'a self, account: &'a Account, job: &'a Job, at_ms: u64) -> BoxFuture<'a, Result<Next>> {
        self.remind(account, job, at_ms).boxed()
    }
}

fn over_allowance_text(days_left: u64, download: &str) -> String {
    let still = match days_left {
        0 => "You can only list and delete".into(),
        1 => format!("You have 1 day left in which you can list, {download} and delete"),
        _ => format!("You have {days_left} days left in which you can list, {download} and delete"),
    };
    format!("Your stored data is over your storage allowance. {still}. Remove data or buy storage to continue.")
}
