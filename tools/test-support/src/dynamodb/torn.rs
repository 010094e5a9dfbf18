//! Two servers on a store whose transactions become visible item by item.
//!
//! DynamoDB commits a transaction's items one by one. Separate reads in between see some of them new and some old,
//! and another transaction on an item that is not yet committed is cancelled with `TransactionConflict`. dynoxide
//! commits in one step, so this proxy holds items back. No timer is involved, so each run takes the same course.

use std::sync::{Arc, Mutex};

use dynoxide::Database;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::Notify;

use super::transaction::{condition_of, key_in, key_of};
use super::{Call, StoreProxy, cancellation, error};
use crate::{Rig, SiteCaller};

/// A server that asks for a held item more often than this is waiting for it.
const MAX_STALE_READS: usize = 3;

/// Neither server polls for jobs. They run when a test advances a clock.
pub struct TornStore {
    /// The server whose transaction is torn.
    pub first: Rig,
    pub second: Rig,
    pub database: Database,
    shared: Arc<Shared>,
    _files: TempDir,
}

/// Where a transaction is torn.
#[derive(Clone, Copy, Debug, Default)]
struct Tear {
    /// Which of the request's transactions, counting only those of several items.
    transaction: usize,
    item: usize,
    /// The item is visible before all the others, or else after them.
    is_early: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    is_torn: Notify,
    may_answer: Notify,
}

#[derive(Default)]
struct State {
    /// `None` once a request has had too few transactions for it.
    next: Option<Tear>,
    /// While the first server's request runs: how many of its transactions are left to pass whole.
    countdown: Option<usize>,
    /// The part of the torn transaction that is not visible yet.
    held: Option<Call>,
    stale_reads: usize,
    tears: usize,
    loses_answers: bool,
}

impl TornStore {
    pub async fn start() -> Self {
        let (database, shared) = (Database::memory().unwrap(), Arc::new(Shared::default()));
        shared.state.lock().unwrap().next = Some(Tear::default());
        let files = tempfile::tempdir().unwrap();
        let server = |is_first| {
            let shared = Arc::clone(&shared);
            StoreProxy::in_front_of(database.clone(), Some(files.path().into()), move |call| {
                Arc::clone(&shared).handle(call, is_first)
            })
        };
        Self { first: server(true).await.rig, second: server(false).await.rig, database, shared, _files: files }
    }

    /// The same caller, on the second server.
    pub fn on_second(&self, caller: &SiteCaller) -> SiteCaller {
        caller.moved_to(&self.second.url("simple-host"))
    }

    /// The first server gets an error for each torn transaction, and so does nothing that would follow it.
    pub fn losing_answers(self) -> Self {
        self.shared.state.lock().unwrap().loses_answers = true;
        self
    }

    /// For `while store.has_tears_left()` around one call of [`Self::overlap`], which then tries every tear.
    pub fn has_tears_left(&self) -> bool {
        let state = self.shared.state.lock().unwrap();
        assert!(state.next.is_some() || state.tears > 0, "the request has no transaction to tear");
        state.next.is_some()
    }

    /// Runs `second` while a transaction of `first` is half visible. The rest becomes visible when `second` ends or
    /// has to wait for it. The last round has no tear, and runs one after the other.
    pub async fn overlap<A, B>(&self, first: impl Future<Output = A>, second: impl Future<Output = B>) -> (A, B) {
        let state = || self.shared.state.lock().unwrap();
        let tear = state().next.unwrap();
        println!("{tear:?}");
        state().countdown = Some(tear.transaction);
        let mut first = std::pin::pin!(first);
        tokio::select! {
            whole = &mut first => {
                state().countdown = None;
                state().next = None;
                (whole, second.await)
            }
            () = self.shared.is_torn.notified() => {
                let overlapping = second.await;
                state().release();
                self.shared.may_answer.notify_one();
                (first.await, overlapping)
            }
        }
    }
}

impl Shared {
    async fn handle(self: Arc<Self>, call: Call, is_first: bool) -> (u16, Value) {
        if call.is_job_poll() {
            return (200, json!({"Items": []}));
        }
        let answer = {
            let mut state = self.state.lock().unwrap();
            match state.tear_for(&call, is_first) {
                Some(tear) => state.tear(call, tear),
                None => return state.pass(&call),
            }
        };
        self.is_torn.notify_one();
        self.may_answer.notified().await;
        answer
    }
}

impl State {
    fn tear_for(&mut self, call: &Call, is_first: bool) -> Option<Tear> {
        let left = self.countdown.filter(|_| is_first && items(call).len() > 1)?;
        self.countdown = left.checked_sub(1);
        self.next.filter(|_| left == 0)
    }

    /// Tests all the conditions, and applies the early items.
    fn tear(&mut self, mut call: Call, tear: Tear) -> (u16, Value) {
        let (mut now, mut later) = (Vec::new(), Vec::new());
        for (index, item) in items(&call).iter().enumerate() {
            if (index == tear.item) == tear.is_early {
                now.push(item.clone());
            } else {
                now.extend(condition_of(item));
                later.push(item.clone());
            }
        }
        self.next = Some(tear.next(items(&call).len()));
        (self.tears, self.stale_reads) = (self.tears + 1, 0);
        call.input = json!({"TransactItems": now});
        let answer = call.forward();
        assert_eq!(answer.0, 200, "the transaction to tear fails by itself: {}", answer.1);
        // Nothing can change a held item, so its condition still holds when it is sent.
        call.input = json!({"TransactItems": later});
        self.held = Some(call);
        if self.loses_answers { error(400, "AccessDeniedException") } else { answer }
    }

    fn pass(&mut self, call: &Call) -> (u16, Value) {
        let held_keys: Vec<_> = self.held.iter().flat_map(items).map(key_of).collect();
        if items(call).iter().any(|item| held_keys.contains(&key_of(item))) {
            self.release();
            return cancellation("TransactionConflict");
        }
        let answer = call.forward();
        let batch = call.input["RequestItems"]["bythebook"]["Keys"].as_array().into_iter().flatten();
        if batch.chain([&call.input["Key"]]).any(|key| held_keys.contains(&key_in(key))) {
            self.stale_reads += 1;
            if self.stale_reads > MAX_STALE_READS * held_keys.len() {
                self.release();
            }
        }
        answer
    }

    fn release(&mut self) {
        if let Some(held) = self.held.take() {
            let (status, output) = held.forward();
            assert_eq!(status, 200, "{output}");
        }
    }
}

impl Tear {
    fn next(self, items: usize) -> Self {
        match self {
            Self { is_early: false, .. } => Self { is_early: true, ..self },
            Self { item, .. } if item + 1 < items => Self { item: item + 1, is_early: false, ..self },
            _ => Self { transaction: self.transaction + 1, ..Self::default() },
        }
    }
}

fn items(call: &Call) -> &[Value] {
    call.input["TransactItems"].as_array().map_or(&[], Vec::as_slice)
}
