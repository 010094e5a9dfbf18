//! Runs jobs when they fall due, in real time or because an account's clock is advanced.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use uuid::Uuid;

use super::{Account, Job, Next, Platform, Worker, real_now_ms};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::store::{Key, Stored, Write};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(5);
const JOBS_PER_PAGE: usize = 500;
/// The rest of an account's due jobs wait for a later poll.
const JOBS_PER_ACCOUNT: usize = 2_000;
const PAUSE_AFTER_FAILURE_MS: u64 = 5_000;

pub struct Scheduler {
    platform: Arc<Platform>,
    workers: HashMap<&'static str, Arc<dyn Worker>>,
}

impl Scheduler {
    pub fn new(platform: &Arc<Platform>, workers: impl Iterator<Item = (&'static str, Arc<dyn Worker>)>) -> Self {
        Self { platform: Arc::clone(platform), workers: workers.collect() }
    }

    /// Polls for ever. Each account's jobs run in order, and beside those of other accounts.
    pub async fn run(self: Arc<Self>) {
        let mut running = JoinSet::new();
        loop {
            let start = Instant::now();
            let due = self.due_jobs().await.inspect_err(|error| tracing::error!(%error, "cannot poll for jobs"));
            // A long queue is read less often, so that reading it takes a small part of the time.
            let pause = POLL_INTERVAL.max(start.elapsed() * 3).min(LONGEST_POLL_INTERVAL);
            for (owner, jobs) in due.unwrap_or_default() {
                let Some(lock) = self.platform.locks.try_hold(lock_name(owner)) else { continue };
                let scheduler = Arc::clone(&self);
                running.spawn(async move {
                    for job in jobs {
                        if let Err(error) = scheduler.run_if_due(&job).await {
                            tracing::warn!(%error, job = job.name, "cannot run a job");
                        }
                    }
                    drop(lock);
                });
            }
            while running.try_join_next().is_some() {}
            tokio::time::sleep(pause).await;
        }
    }

    /// Reads to the end of the queue, so that no account's jobs hide another's.
    async fn due_jobs(&self) -> Result<HashMap<Uuid, Vec<Key>>> {
        let (mut query, mut by_owner) = (Job::due_by(real_now_ms()), HashMap::<Uuid, Vec<Key>>::new());
        loop {
            let page = self.platform.store.next_page(&mut query, JOBS_PER_PAGE).await?;
            for (owner, key) in page.items.into_iter().filter_map(|item| Some((Job::owner_of(&item.key)?, item.key))) {
                let jobs = by_owner.entry(owner).or_default();
                jobs.extend((jobs.len() < JOBS_PER_ACCOUNT).then_some(key));
            }
            if page.is_last {
                return Ok(by_owner);
            }
        }
    }

    /// Runs each job that falls due in the span, as of its due time, and then moves the clock.
    pub async fn advance_clock(&self, owner: Uuid, span_ms: u64) -> Result<u64> {
        let platform = &self.platform;
        let _lock = platform.locks.hold(lock_name(owner)).await;
        let account = platform.account(owner).await?;
        let start_ms = account.now_ms();
        let mut failed = HashSet::new();
        // Jobs schedule others, so look again until none is left.
        loop {
            let pending = platform.store.list_all::<Job>(Job::partition(owner)).await?;
            let due = pending.iter().filter(|job| job.due_ms <= start_ms + span_ms && !failed.contains(&job.key));
            let due: BTreeMap<_, _> = due.map(|job| ((job.due_ms, &job.key.name), job)).collect();
            if due.is_empty() {
                let settings = platform.change_account(owner, |settings| settings.clock_offset_ms += span_ms).await?;
                for job in pending.iter().filter(|_| span_ms > 0) {
                    self.commit_unless_replaced(job, job.schedule(&settings)?).await?;
                }
                return Ok(settings.now_ms());
            }
            let mut next_rerun = u64::MAX;
            for job in due.into_values() {
                // A job that asked to run again may now come before this one.
                if job.due_ms > next_rerun {
                    break;
                }
                match self.perform(job, &platform.account(owner).await?, job.due_ms.max(start_ms)).await? {
                    Some(Next::At(ms)) => next_rerun = next_rerun.min(ms),
                    Some(Next::Done) => {}
                    None => drop(failed.insert(job.key.clone())),
                }
            }
        }
    }

    /// The queue is an index, and may trail the job itself.
    async fn run_if_due(&self, key: &Key) -> Result {
        let Some(job) = self.platform.store.get::<Job>(key).await? else { return Ok(()) };
        let account = self.platform.account(job.owner).await?;
        let now_ms = account.now_ms();
        if job.due_ms <= now_ms { self.perform(&job, &account, now_ms).await.map(drop) } else { Ok(()) }
    }

    /// `None` where the job failed, and was put off.
    async fn perform(&self, job: &Stored<Job>, account: &Account, at_ms: u64) -> Result<Option<Next>> {
        let outcome = retry(MAX_ATTEMPTS, || async {
            match self.workers.get(job.worker.as_str()) {
                Some(worker) => worker.work(account, job, at_ms).await,
                None => Err(Error::Internal(format!("no worker is named {}", job.worker))),
            }
        })
        .await;
        let again_at = |due_ms| {
            let mut job = job.value.clone();
            job.due_ms = due_ms;
            job.schedule(account)
        };
        let write = match &outcome {
            Ok(Next::Done) => job.cancel(),
            Ok(Next::At(ms)) => again_at(*ms)?,
            Err(error) => {
                tracing::warn!(%error, job = job.name, "a job failed, and will run again");
                again_at(at_ms + PAUSE_AFTER_FAILURE_MS)?
            }
        };
        self.commit_unless_replaced(job, write).await?;
        Ok(outcome.ok())
    }

    /// A job that was scheduled anew in the meantime has to run again as it now stands.
    async fn commit_unless_replaced(&self, job: &Stored<Job>, write: Write) -> Result {
        match self.platform.store.commit(vec![write.only_if(job.unchanged())]).await {
            Err(Error::Conflict) => Ok(()),
            outcome => outcome,
        }
    }
}

fn lock_name(owner: Uuid) -> String {
    format!("jobs {owner}")
}
