//! Lets transactions that wait together share one flush of the disk, which takes longer than all else in a write.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use dynoxide::actions::transact_write_items::{TransactWriteItem, TransactWriteItemsRequest};
use dynoxide::types::{AttributeValue, Item};
use dynoxide::{Database, DynoxideError};
use tokio::sync::oneshot;

use super::MAX_WRITES;
use super::item::{NAME, PARTITION};

/// `None` for a success, and else the reasons for which the transaction was cancelled.
pub type Outcome = dynoxide::Result<Option<Vec<String>>>;

type Waiting = (Vec<TransactWriteItem>, oneshot::Sender<Outcome>);

#[derive(Default)]
pub struct Queue(Mutex<Vec<Waiting>>);

/// It has no request token, as nothing is ever sent twice here.
pub fn transact(database: &Database, transact_items: Vec<TransactWriteItem>) -> Outcome {
    match database.transact_write_items(TransactWriteItemsRequest { transact_items, ..Default::default() }) {
        Err(DynoxideError::TransactionCanceledException(_, reasons)) => {
            Ok(Some(reasons.into_iter().map(|reason| reason.code).collect()))
        }
        outcome => outcome.map(|_| None),
    }
}

impl Queue {
    pub fn push(&self, items: Vec<TransactWriteItem>) -> oneshot::Receiver<Outcome> {
        let (sender, receiver) = oneshot::channel();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((items, sender));
        receiver
    }

    /// Commits all that wait, in their order. Neighbours that share no item go as one transaction.
    pub fn commit(&self, database: &Database) {
        let waiting = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (mut group, mut keys) = (Vec::new(), HashSet::new());
        for transaction in waiting {
            let own: HashSet<_> = transaction.0.iter().map(key_of).collect();
            if keys.len() + own.len() > MAX_WRITES || !keys.is_disjoint(&own) {
                commit_group(database, std::mem::take(&mut group));
                keys.clear();
            }
            keys.extend(own);
            group.push(transaction);
        }
        commit_group(database, group);
    }
}

/// If they fail together, nothing has changed, and each gets its own outcome by itself.
fn commit_group(database: &Database, group: Vec<Waiting>) {
    let together = || transact(database, group.iter().flat_map(|(items, _)| items.clone()).collect());
    let is_done = group.len() > 1 && matches!(together(), Ok(None));
    for (items, sender) in group {
        let _ = sender.send(if is_done { Ok(None) } else { transact(database, items) });
    }
}

fn key_of(write: &TransactWriteItem) -> [Option<String>; 2] {
    let item: Option<&Item> = (write.put.as_ref().map(|put| &put.item))
        .or(write.update.as_ref().map(|update| &update.key))
        .or(write.delete.as_ref().map(|delete| &delete.key))
        .or(write.condition_check.as_ref().map(|check| &check.key));
    [PARTITION, NAME].map(|name| if let AttributeValue::S(text) = item?.get(name)? { Some(text.clone()) } else { None })
}

#[cfg(test)]
mod tests {
    use crate::error::Error;
    use crate::store::{Expect, Key, Store, Write};

    #[tokio::test]
    async fn each_of_many_commits_at_once_has_its_own_outcome() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&crate::Config::default(), Some(&folder.path().join("store"))).await.unwrap();
        let key = |name: &str, number: u32| Key::new(name, number.to_string());
        // Every seventh fails by itself, and of 20 and 50 only the first can make their shared item.
        let commit = |number: u32| {
            let shared = Write::put(key("shared", if number == 50 { 20 } else { number }), &number).unwrap();
            let expect = if number.is_multiple_of(7) { Expect::Present } else { Expect::Absent };
            store.commit(vec![Write::put(key("own", number), &number).unwrap(), shared.only_if(expect)])
        };
        let outcomes = futures::future::join_all((0..120).map(commit)).await;
        let mut stored = Vec::new();
        for (number, outcome) in (0..).zip(outcomes) {
            assert!(matches!(outcome, Ok(()) | Err(Error::Conflict)));
            assert_eq!(store.get::<u32>(&key("own", number)).await.unwrap().is_some(), outcome.is_ok());
            stored.extend(outcome.is_ok().then_some(number));
        }
        assert_eq!(stored.len(), 120 - 18 - 1);
        assert!(stored.iter().all(|number| !number.is_multiple_of(7)) && stored.contains(&20) != stored.contains(&50));
    }
}
