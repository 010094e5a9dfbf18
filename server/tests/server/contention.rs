//! Writes to different things, from two servers, on a store that locks the items of a transaction as DynamoDB does.

use std::time::Duration;

use bythebook_test_support::dynamodb::{Event, Faults, FlakyStore, at_endpoint};
use bythebook_test_support::{Answer, Rig};
use futures::future::join_all;
use serde_json::json;

const WRITERS: usize = 4;
const WRITES_EACH: usize = 20;
/// How many more writes fit under a tight allowance. Twice as many are sent.
const ROOM: usize = 2 * WRITERS + 1;
const AMPLE_ALLOWANCE: u64 = 1 << 30;

struct Pair {
    store: FlakyStore,
    servers: [Rig; 2],
    _files: tempfile::TempDir,
}

impl Pair {
    async fn start() -> Self {
        let faults = Faults { tear: 1.0, longest_lock: Duration::from_millis(16), ..Faults::default() };
        let (store, files) = (FlakyStore::start(1, faults).await, tempfile::tempdir().unwrap());
        let server = || {
            let mut config = at_endpoint(&store.url);
            config.files = Some(files.path().into());
            Rig::with(config)
        };
        Self { servers: [server().await, server().await], store, _files: files }
    }

    fn url(&self, writer: usize, service: &str) -> String {
        self.servers[writer % 2].url(service)
    }

    /// `write` gets the number of its writer. Only commits that overlap can conflict, so they are the measure.
    async fn assert_few_conflicts(&self, what: &str, write: impl AsyncFn(usize) -> Answer) {
        self.store.take_events();
        let writer = async |writer| {
            for _ in 0..WRITES_EACH {
                let answer = write(writer).await;
                assert!(answer.status < 300, "{what}: {}", answer.text);
            }
        };
        join_all((0..WRITERS).map(writer)).await;
        let events = self.store.take_events();
        println!("{what}: {events:?}");
        let count = |event| events.get(&event).copied().unwrap_or_default();
        let conflicts = count(Event::MetLock) + count(Event::ConditionFailed);
        assert!(2 * conflicts < count(Event::Overlapped), "{what}: {events:?}");
    }
}

/// Sends twice as many writes as there is room for, all at once.
async fn assert_fills_the_room(code: &str, write: impl AsyncFn(usize) -> Answer) {
    let answers = join_all((0..2 * ROOM).map(|writer| write(writer))).await;
    let refused = Vec::from_iter(answers.iter().filter(|answer| answer.status >= 300));
    for answer in &refused {
        assert!(answer.status == 402 && answer.text.contains(code), "{}", answer.text);
    }
    assert_eq!(refused.len(), ROOM);
}

#[tokio::test]
async fn records_of_one_table_rarely_conflict_and_fill_the_allowance_exactly() {
    let pair = Pair::start().await;
    let rig = &pair.servers[0];
    let db = rig.db("n: integer", json!({})).await;
    let table = |writer| db.table().moved_to(&pair.url(writer, "simple-db"));
    let records = join_all((0..WRITERS).map(async |writer| table(writer).create(json!({"n": 0})).await)).await;
    let record_bytes = rig.usage(&db.user).await / WRITERS as u64;
    let create = async |writer| table(writer).post("/records/create", json!({"fields": {"n": 0}})).await;
    let update = async |writer| table(writer).under(&records[writer]).post("/update", json!({"inc": {"n": 1}})).await;

    pair.assert_few_conflicts("updates", update).await;
    pair.assert_few_conflicts("creates", create).await;
    rig.set_account(&db.user, json!({"storage_allowance_bytes": AMPLE_ALLOWANCE})).await;
    pair.assert_few_conflicts("creates under an allowance", create).await;

    let allowance = (WRITERS + 2 * WRITERS * WRITES_EACH + ROOM) as u64 * record_bytes;
    rig.set_account(&db.user, json!({"storage_allowance_bytes": allowance})).await;
    assert_fills_the_room("storage_exceeded", create).await;
    assert_eq!(rig.usage(&db.user).await, allowance);
    assert_eq!(db.table().walk(json!({"limit": 100})).await.len() as u64 * record_bytes, allowance);
}

#[tokio::test]
async fn sets_of_one_account_rarely_conflict_and_fill_the_allowance_exactly() {
    let pair = Pair::start().await;
    let rig = &pair.servers[0];
    let user = rig.user().await;
    let (owner, mut sets) = (rig.env_caller(&user).await, Vec::new());
    for writer in 0..2 * ROOM {
        let set = owner.under(&owner.new_set().await).moved_to(&pair.url(writer, "simple-env"));
        set.ok("/set", json!({"first": 0})).await;
        sets.push(set);
    }
    // Each patch adds a key of the same length.
    let key = std::cell::Cell::new(1_000);
    let grow = async |writer: usize| {
        sets[writer].post("/patch", json!({"set": {format!("K{}", key.replace(key.get() + 1)): 0}})).await
    };
    let first_usage = rig.usage(&user).await;
    assert_eq!(grow(0).await.status, 200);
    let key_bytes = rig.usage(&user).await - first_usage;

    pair.assert_few_conflicts("patches", grow).await;
    rig.set_account(&user, json!({"storage_allowance_bytes": AMPLE_ALLOWANCE})).await;
    pair.assert_few_conflicts("patches under an allowance", grow).await;

    let allowance = first_usage + (1 + 2 * WRITERS * WRITES_EACH + ROOM) as u64 * key_bytes;
    rig.set_account(&user, json!({"storage_allowance_bytes": allowance})).await;
    assert_fills_the_room("storage_exceeded", grow).await;
    assert_eq!(rig.usage(&user).await, allowance);
}

#[tokio::test]
async fn records_of_one_collection_rarely_conflict_and_fill_the_allowance_exactly() {
    let pair = Pair::start().await;
    let rig = &pair.servers[0];
    let project = rig.project().await;
    project.define("notes", json!({}), json!({"n": {"type": "integer"}})).await;
    let secret = |writer| project.secret.moved_to(&pair.url(writer, "sch3ma"));
    let records = join_all((0..WRITERS).map(|_| project.create("notes", json!({})))).await;
    let create = async |writer| secret(writer).send("POST /notes", "{}").await;
    let update =
        async |writer| secret(writer).send(&format!("PATCH /notes/{}", records[writer]), json!({"n": 1})).await;
    let allow = async |records: u64| {
        rig.control(&format!("projects/{}/settings", project.id), json!({"allowance_records": records})).await
    };

    pair.assert_few_conflicts("updates", update).await;
    pair.assert_few_conflicts("creates", create).await;
    allow(AMPLE_ALLOWANCE).await;
    pair.assert_few_conflicts("creates under an allowance", create).await;

    let allowance = (WRITERS + 2 * WRITERS * WRITES_EACH + ROOM) as u64;
    allow(allowance).await;
    assert_fills_the_room("quota_exhausted", create).await;
    assert_eq!(project.secret.get("/_usage").await["data"]["account"]["records"], allowance);
    assert_eq!(project.count("notes").await, allowance);
}
