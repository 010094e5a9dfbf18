//! Simple Host: saves with an `Idempotency-Key`, a state of several chunks, and a list that is cleared and restored.

use bythebook_test_support::{Answer, Rig, SiteCaller, until};
use serde_json::{Value, json};

use super::progress::{Kind, Progress};
use super::{large_object, number, sorted};

const INCREMENT: Kind = "simple-host keyed increment";
const APPEND: Kind = "simple-host keyed append";
const PUT: Kind = "simple-host state in chunks";
const CLEAR: Kind = "simple-host clear";
const RESTORE: Kind = "simple-host restore of a list";

/// More than two chunks.
const STATE_BYTES: usize = 250_000;
/// More than one transaction moves.
const ITEMS: u64 = 40;

pub struct SimpleHost {
    increments: KeyedSaves,
    appends: KeyedSaves,
    state: LargeState,
    list: ClearedList,
}

/// Saves of the numbers from 1 to `sent`, each under a key of its own.
struct KeyedSaves {
    kind: Kind,
    site: SiteCaller,
    sent: u64,
    unanswered: Vec<u64>,
}

struct LargeState {
    site: SiteCaller,
    version: u64,
}

struct ClearedList {
    site: SiteCaller,
    /// Clears and restores take turns, so the list is empty while this is odd.
    moves: u64,
}

async fn new_site(rig: &Rig<()>) -> SiteCaller {
    let site = rig.site().await;
    rig.control(&format!("sites/{}/settings", site.name), json!({"rate_limits": "lifted"})).await;
    site.key
}

/// The `n` of each item, from all pages.
async fn listed(site: &SiteCaller, path: &str) -> Vec<u64> {
    let (mut numbers, mut before) = (Vec::new(), String::new());
    loop {
        let page = site.get(&format!("{path}?limit=200{before}")).await;
        numbers.extend(page["items"].as_array().unwrap().iter().map(|item| number(&item["data"]["n"])));
        before = match &page["next"] {
            Value::Null => return sorted(numbers),
            Value::String(next) => format!("&before={next}"),
            next => format!("&before={next}"),
        };
    }
}

async fn listed_and_counted(site: &SiteCaller, name: &str) -> Vec<u64> {
    let count = site.get(&format!("/data/{name}?count=1")).await["count"].take();
    let numbers = listed(site, &format!("/collections/{name}")).await;
    assert_eq!(count, numbers.len(), "the count of {name}");
    numbers
}

impl SimpleHost {
    pub async fn new(rig: &Rig<()>) -> Self {
        // The appends share their site with the list, and so meet its half done work.
        let (counter, lists, large) = (new_site(rig).await, new_site(rig).await, new_site(rig).await);
        counter.ok("PUT /state", json!({"count": 0, "log": []})).await;
        large.ok("PUT /state", large_object(0, STATE_BYTES)).await;
        for n in 1..=ITEMS {
            lists.ok("POST /collections/cleared", json!({"n": n})).await;
        }
        let saves = |kind, site| KeyedSaves { kind, site, sent: 0, unanswered: Vec::new() };
        Self {
            increments: saves(INCREMENT, counter),
            appends: saves(APPEND, lists.clone()),
            state: LargeState { site: large, version: 0 },
            list: ClearedList { site: lists, moves: 0 },
        }
    }

    pub async fn write(&mut self, progress: &Progress) {
        let Self { increments, appends, state, list } = self;
        tokio::join!(increments.write(progress), appends.write(progress), state.write(progress), list.write(progress));
    }

    pub async fn verify(&mut self, rig: &Rig<()>, progress: &Progress) {
        let Self { increments, appends, state, list } = self;
        for site in [&mut increments.site, &mut appends.site, &mut state.site, &mut list.site] {
            *site = site.moved_to(&rig.url("simple-host"));
        }
        list.verify(progress).await;
        state.verify(progress).await;
        for saves in [increments, appends] {
            for _ in 0..saves.verify_and_retry().await {
                progress.count_unanswered(saves.kind, true);
            }
            if saves.unanswered.contains(&saves.sent) {
                progress.count_held_key(saves.kind);
            }
        }
    }

    pub async fn finish(&mut self) {
        for saves in [&mut self.increments, &mut self.appends] {
            until("each key is free again", async || {
                saves.verify_and_retry().await;
                saves.unanswered.is_empty()
            })
            .await;
            assert_eq!(saves.saved().await, Vec::from_iter(1..=saves.sent), "{}", saves.kind);
        }
    }
}

impl KeyedSaves {
    async fn send(&self, n: u64) -> Answer {
        let site = self.site.with("idempotency-key", &n.to_string());
        if self.kind == APPEND {
            return site.send("POST /collections/appended", json!({"n": n})).await;
        }
        let ops = json!([{"op": "inc", "path": "count", "by": 1}, {"op": "append", "path": "log", "value": n}]);
        site.send("PATCH /state", json!({"ops": ops})).await
    }

    async fn saved(&self) -> Vec<u64> {
        if self.kind == APPEND {
            return listed_and_counted(&self.site, "appended").await;
        }
        let state = self.site.get("/state").await;
        let log = sorted(state["log"].as_array().unwrap().iter().map(number));
        assert_eq!(state["count"], log.len(), "{state}");
        log
    }

    async fn write(&mut self, progress: &Progress) {
        loop {
            self.sent += 1;
            self.unanswered.push(self.sent);
            let answer = progress.track(self.kind, self.send(self.sent)).await;
            assert_saved(&answer, false);
            self.unanswered.pop();
        }
    }

    /// A key that a killed request still holds is left for a later call. Returns how many retries were replays.
    async fn verify_and_retry(&mut self) -> u64 {
        let saved = self.saved().await;
        let expected = (1..=self.sent).filter(|n| !self.unanswered.contains(n) || saved.contains(n));
        assert_eq!(saved, Vec::from_iter(expected), "{}", self.kind);
        if let Some(&acknowledged) = saved.iter().rfind(|n| !self.unanswered.contains(n)) {
            assert_saved(&self.send(acknowledged).await, true);
        }
        let mut replays = 0;
        for n in std::mem::take(&mut self.unanswered) {
            let (answer, was_saved) = (self.send(n).await, saved.contains(&n));
            if answer.json["code"] == "idempotency_in_progress" && !was_saved {
                self.unanswered.push(n);
            } else {
                assert_saved(&answer, was_saved);
                replays += u64::from(was_saved);
            }
        }
        replays
    }
}

#[track_caller]
fn assert_saved(answer: &Answer, is_replay: bool) {
    assert!(answer.status < 300, "{}", answer.text);
    assert_eq!(answer.headers.contains_key("idempotent-replayed"), is_replay, "{}", answer.text);
}

impl LargeState {
    async fn write(&mut self, progress: &Progress) {
        loop {
            progress.track(PUT, self.site.ok("PUT /state", large_object(self.version + 1, STATE_BYTES))).await;
            self.version += 1;
        }
    }

    async fn verify(&mut self, progress: &Progress) {
        let state = self.site.get("/state").await;
        progress.settle(PUT, &mut self.version, number(&state["first"]));
        assert!(state == large_object(self.version, STATE_BYTES), "the state is a mix");
    }
}

impl ClearedList {
    fn is_full(&self) -> bool {
        self.moves.is_multiple_of(2)
    }

    async fn write(&mut self, progress: &Progress) {
        loop {
            let (kind, call, body, moved) = if self.is_full() {
                (CLEAR, "DELETE /collections/cleared", json!({"confirm": "cleared"}), "deleted")
            } else {
                (RESTORE, "POST /collections/cleared/deleted/restore", json!({"all": true}), "restored")
            };
            assert_eq!(progress.track(kind, self.site.ok(call, body)).await[moved], ITEMS, "{kind}");
            self.moves += 1;
        }
    }

    /// A move is always under way, so either end of it may be found.
    async fn verify(&mut self, progress: &Progress) {
        let live = listed_and_counted(&self.site, "cleared").await;
        let deleted = listed(&self.site, "/collections/cleared/deleted").await;
        assert!(live.is_empty() || deleted.is_empty(), "half done: {live:?} are live, and {deleted:?} deleted");
        let has_moved = live.is_empty() == self.is_full();
        assert_eq!([live, deleted].concat(), Vec::from_iter(1..=ITEMS));
        progress.count_unanswered(if self.is_full() { CLEAR } else { RESTORE }, has_moved);
        self.moves += u64::from(has_moved);
    }
}
