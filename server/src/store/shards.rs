//! Counters and guards that many transactions use at once.
//!
//! DynamoDB lets an item take part in one transaction at a time, even as a mere condition. So each of these is a row of
//! shards in separate partitions, and an ordinary commit uses only one shard.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Batch, Expect, Key, Store, Write};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};

const SHARDS: usize = 16;

/// A number that is the sum of its shards.
#[derive(Clone, Debug)]
pub struct Counter(pub Key);

/// A counter as it was read.
#[derive(Clone, Debug)]
pub struct Counts {
    counter: Counter,
    shards: Vec<i64>,
}

/// Lets a write depend on settings without naming their item. Each shard holds the generation of the settings.
pub struct Guard(pub Key);

/// Commits take the shards in turn, so those that overlap in one process rarely meet.
pub(super) fn next_shard() -> usize {
    static NEXT: LazyLock<AtomicUsize> = LazyLock::new(|| rand::random_range(0..SHARDS).into());
    NEXT.fetch_add(1, Ordering::Relaxed) % SHARDS
}

impl Key {
    pub(super) fn shard(&self, shard: usize) -> Self {
        if shard == 0 { self.clone() } else { Self::new(format!("{}#{shard}", self.partition), &self.name) }
    }

    fn shards(&self) -> impl Iterator<Item = Self> {
        (0..SHARDS).map(|shard| self.shard(shard))
    }
}

impl Counter {
    /// What a batch has to hold for [`Self::sum`].
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.shards()
    }

    pub fn sum(&self, batch: &Batch) -> u64 {
        self.keys().map(|key| batch.count(&key)).sum::<i64>().try_into().unwrap_or_default()
    }

    pub fn add(&self, amount: i64) -> Write {
        Write::add(self.0.clone(), amount).on_any_shard()
    }
}

impl Counts {
    pub fn sum(&self) -> u64 {
        self.shards.iter().sum::<i64>().try_into().unwrap_or_default()
    }
}

impl Guard {
    pub fn check(&self, generation: i64) -> Write {
        Write::check(self.0.clone(), Expect::CountIs(generation)).on_any_shard()
    }

    /// For the commit that raises the generation of the settings by one.
    pub fn advance(&self) -> impl Iterator<Item = Write> {
        self.0.shards().map(|key| Write::add(key, 1))
    }

    pub fn remove(&self) -> impl Iterator<Item = Write> {
        self.0.shards().map(Write::delete)
    }
}

/// How a counter with a limit gets room for an amount.
#[derive(Debug, PartialEq)]
struct Plan {
    /// The counts that the shards need first. Their sum is unchanged.
    counts: Vec<i64>,
    /// Only the first shard has the room.
    is_on_first: bool,
    /// What the shard may hold before the amount is added.
    most: i64,
}

/// Each shard may hold an equal share of the limit, and the first also the remainder. While no shard passes its share,
/// the sum cannot pass the limit.
fn plan(counts: &[i64], amount: i64, limit: i64) -> Option<Plan> {
    let (shards, sum) = (SHARDS as i64, counts.iter().sum::<i64>());
    if sum > limit - amount {
        return None;
    }
    let share = limit / shards;
    let has_room = |counts: &[i64]| counts.iter().all(|&count| count <= share - amount);
    let even: Vec<i64> =
        (0..shards).map(|shard| sum.div_euclid(shards) + i64::from(shard < sum.rem_euclid(shards))).collect();
    if let Some(counts) = [counts, &even].into_iter().find(|counts| has_room(counts)) {
        return Some(Plan { counts: counts.into(), is_on_first: false, most: share - amount });
    }
    let most = limit - share * (shards - 1) - amount;
    let counts = if counts[0] <= most && counts[1..].iter().all(|&count| count <= share) {
        counts.into()
    } else {
        // The others keep their part of the remaining room, so that small writes need not move it back meanwhile.
        let each = share - (limit - sum - amount) / shards;
        [vec![sum - each * (shards - 1)], vec![each; SHARDS - 1]].concat()
    };
    Some(Plan { counts, is_on_first: true, most })
}

impl Store {
    pub async fn counts(&self, counter: &Counter) -> Result<Counts> {
        let batch = self.get_many(counter.keys()).await?;
        Ok(Counts { shards: counter.keys().map(|key| batch.count(&key)).collect(), counter: counter.clone() })
    }

    /// A conflict if the shards were read in the middle of a move between them, which gives a wrong sum.
    pub async fn confirm(&self, Counts { counter, shards }: &Counts) -> Result {
        let checks = counter.keys().zip(shards).map(|(key, &count)| Write::check(key, Expect::CountIs(count)));
        self.commit(checks.collect()).await
    }

    /// A write that adds `amount`, and conflicts unless `needed` of it still fits under the limit. `None` where that
    /// does not fit now.
    pub async fn add_within(&self, counts: &Counts, amount: i64, needed: i64, limit: u64) -> Result<Option<Write>> {
        match self.try_add_within(counts, amount, needed, limit).await {
            Err(Error::Conflict) => {
                let again =
                    || async { self.try_add_within(&self.counts(&counts.counter).await?, amount, needed, limit).await };
                retry(MAX_ATTEMPTS, again).await
            }
            outcome => outcome,
        }
    }

    async fn try_add_within(&self, counts: &Counts, amount: i64, needed: i64, limit: u64) -> Result<Option<Write>> {
        let Counts { counter, shards } = counts;
        let as_read = counter.keys().zip(shards);
        let Some(plan) = plan(shards, needed, limit.try_into().unwrap_or(i64::MAX)) else {
            return self.confirm(counts).await.map(|()| None);
        };
        if plan.counts != *shards {
            let moves = as_read.zip(&plan.counts);
            let moves = moves.map(|((key, &old), new)| Write::add(key, new - old).only_if(Expect::CountIs(old)));
            self.commit(moves.collect()).await?;
        }
        let write = if plan.is_on_first { Write::add(counter.0.clone(), amount) } else { counter.add(amount) };
        Ok(Some(write.only_if(Expect::CountAtMost(plan.most))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_small_write_leaves_the_room_that_was_gathered_for_a_large_one() {
        let large = plan(&[0; SHARDS], 300_000, 1_000_000).unwrap();
        let small = plan(&large.counts, 10, 1_000_000).unwrap();
        assert_eq!((large.is_on_first, small.is_on_first, &small.counts), (true, false, &large.counts));
        assert!(large.counts[0] + 10 <= large.most);
    }

    proptest! {
        #[test]
        fn writes_that_were_planned_at_any_time_never_pass_the_limit(
            mut counts in prop::collection::vec(-20..40_i64, SHARDS),
            limit in 0..900_i64,
            steps in prop::collection::vec((0..3, 1..40_i64, any::<prop::sample::Index>()), 0..200),
        ) {
            let mut waiting = Vec::new();
            for (step, amount, pick) in steps {
                let (sum, shard) = (counts.iter().sum::<i64>(), pick.index(SHARDS));
                match step {
                    0 => counts[shard] -= amount / 4,
                    1 => {
                        let plan = plan(&counts, amount, limit);
                        prop_assert_eq!(plan.is_some(), sum + amount <= limit);
                        let Some(plan) = plan else { continue };
                        let shard = if plan.is_on_first { 0 } else { shard };
                        prop_assert_eq!(plan.counts.iter().sum::<i64>(), sum);
                        prop_assert!(plan.counts[shard] <= plan.most);
                        counts = plan.counts;
                        waiting.push((shard, plan.most, amount));
                    }
                    _ if waiting.is_empty() => {}
                    _ => {
                        let (shard, most, amount) = waiting.remove(pick.index(waiting.len()));
                        if counts[shard] <= most {
                            counts[shard] += amount;
                            prop_assert!(sum + amount <= limit);
                        }
                    }
                }
            }
        }
    }
}
