//! Which writes are under way, and the totals of a run.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use tokio::sync::watch;

/// The name of a kind of write, as the totals print it.
pub type Kind = &'static str;

#[derive(Default)]
pub struct Progress(watch::Sender<BTreeMap<Kind, Counts>>);

#[derive(Default)]
struct Counts {
    under_way: u64,
    acknowledged: u64,
    kills_inside: u64,
    /// Writes that a kill left without an answer, and that had taken effect.
    applied_unanswered: u64,
    /// Kills after which the write still held its idempotency key.
    keys_held: u64,
    last_duration: Duration,
}

impl Progress {
    pub async fn track<T>(&self, kind: Kind, write: impl Future<Output = T>) -> T {
        self.change(kind, |counts| counts.under_way += 1);
        let start = Instant::now();
        let answer = write.await;
        self.change(kind, |counts| {
            counts.under_way -= 1;
            counts.acknowledged += 1;
            counts.last_duration = start.elapsed();
        });
        answer
    }

    /// Takes over the number of writes that was `found`, which may include the one that was under way.
    #[track_caller]
    pub fn settle(&self, kind: Kind, acknowledged: &mut u64, found: u64) {
        assert!(found == *acknowledged || found == *acknowledged + 1, "{kind}: found {found} after {acknowledged}");
        self.count_unanswered(kind, found > *acknowledged);
        *acknowledged = found;
    }

    pub fn count_unanswered(&self, kind: Kind, was_applied: bool) {
        if was_applied {
            self.change(kind, |counts| counts.applied_unanswered += 1);
        }
    }

    pub fn count_held_key(&self, kind: Kind) {
        self.change(kind, |counts| counts.keys_held += 1);
    }

    pub fn count_kill(&self) {
        self.0.send_modify(|kinds| {
            for counts in kinds.values_mut() {
                counts.kills_inside += u64::from(std::mem::take(&mut counts.under_way) > 0);
            }
        });
    }

    pub async fn after_writes(&self, writes: u64) {
        let total = |kinds: &BTreeMap<Kind, Counts>| kinds.values().map(|counts| counts.acknowledged).sum::<u64>();
        let goal = total(&self.0.borrow()) + writes;
        self.0.subscribe().wait_for(|kinds| total(kinds) >= goal).await.unwrap();
    }

    /// Waits until such a write is under way and an earlier one has ended, and returns how long that one took.
    pub async fn next_start_of(&self, kind: Kind) -> Duration {
        let has_started = |counts: &Counts| counts.under_way > 0 && counts.acknowledged > 0;
        self.0.subscribe().wait_for(|kinds| kinds.get(kind).is_some_and(has_started)).await.unwrap()[kind].last_duration
    }

    pub fn assert_each_kind_was_written(&self) {
        for (kind, counts) in self.0.borrow().iter() {
            assert!(counts.acknowledged + counts.applied_unanswered > 0, "no {kind} took effect");
        }
    }

    fn change(&self, kind: Kind, change: impl FnOnce(&mut Counts)) {
        self.0.send_modify(|kinds| change(kinds.entry(kind).or_default()));
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:<36}  answered  kills inside  applied without an answer  key held", "write")?;
        for (kind, Counts { acknowledged, kills_inside, applied_unanswered, keys_held, .. }) in self.0.borrow().iter() {
            writeln!(
                out,
                "{kind:<36}  {acknowledged:>8}  {kills_inside:>12}  {applied_unanswered:>25}  {keys_held:>8}"
            )?;
        }
        Ok(())
    }
}
