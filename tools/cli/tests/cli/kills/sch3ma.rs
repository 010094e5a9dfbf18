//! sch3ma: creates, updates of a large record, and soft deletes, each retried with its `_idempotency_key`.

use bythebook_test_support::{Project, Rig, SiteCaller, text};
use serde_json::{Value, json};

use super::progress::{Kind, Progress};
use super::sch3ma_purge::{self, Purges};
use super::{large_object, number, sorted};

const CREATE: Kind = "sch3ma keyed create";
const UPDATE: Kind = "sch3ma keyed update in chunks";
const CYCLE: Kind = "sch3ma keyed update, delete, restore";

const COLLECTIONS: [&str; 4] = ["books", "notes", "large", "cycled"];
/// More than one chunk.
const RECORD_BYTES: usize = 300_000;

pub struct Sch3ma {
    project: Project,
    first_usage: Value,
    /// Notes with `n` from 1 up to `notes` refer to it.
    book: String,
    notes: u64,
    large: Versioned,
    cycled: Versioned,
    purges: Purges,
}

struct Versioned {
    id: String,
    version: u64,
}

/// A write that can be sent again.
pub struct Keyed {
    /// A method and a path.
    pub call: String,
    pub key: String,
    pub body: Value,
}

impl Keyed {
    /// Returns `data`, and whether it is a replay.
    pub async fn send(&self, secret: &SiteCaller) -> (Value, bool) {
        let separator = if self.call.contains('?') { '&' } else { '?' };
        let mut answer =
            secret.send(&format!("{}{separator}_idempotency_key={}", self.call, self.key), &self.body).await;
        assert!(answer.status < 300, "{}: {}", self.call, answer.text);
        (answer.json["data"].take(), answer.headers.contains_key("sch3ma-replay"))
    }

    /// The answer has to be a replay exactly if the write had taken effect.
    pub async fn expect(&self, secret: &SiteCaller, was_applied: bool) -> Value {
        let (data, is_replay) = self.send(secret).await;
        assert_eq!(is_replay, was_applied, "{} with the key {}", self.call, self.key);
        data
    }
}

/// All live records of a collection, which have to be as many as its count.
pub async fn listed(project: &Project, collection: &str) -> Vec<Value> {
    let (mut records, mut cursor) = (Vec::new(), String::new());
    loop {
        let mut page = project.secret.get(&format!("/{collection}?_limit=200{cursor}")).await;
        records.append(page["data"].as_array_mut().unwrap());
        if page["cursor"].is_null() {
            assert_eq!(project.count(collection).await, records.len() as u64, "the count of {collection}");
            return records;
        }
        cursor = format!("&_cursor={}", text(&page["cursor"]));
    }
}

fn create_note(book: &str, n: u64) -> Keyed {
    Keyed { call: "POST /notes".into(), key: format!("note-{n}"), body: json!({"n": n, "book": book}) }
}

impl Versioned {
    fn next_update(&self) -> Keyed {
        let Self { id, version } = self;
        let call = format!("PATCH /large/{id}?_version={version}");
        Keyed { call, key: format!("large-{version}"), body: large_object(version + 1, RECORD_BYTES) }
    }

    /// From version 1 on: an update, a soft delete and a restore, again and again.
    fn next_in_cycle(&self) -> Keyed {
        let Self { id, version } = self;
        let (call, body) = match version % 3 {
            1 => (format!("PATCH /cycled/{id}?_version={version}"), json!({"updates": version / 3 + 1})),
            2 => (format!("DELETE /cycled/{id}?_version={version}"), json!({})),
            _ => (format!("POST /cycled/{id}/_restore"), json!({})),
        };
        Keyed { call, key: format!("cycled-{version}"), body }
    }

    async fn send(&mut self, write: Keyed, secret: &SiteCaller, was_applied: bool) {
        assert_eq!(write.expect(secret, was_applied).await["version"], self.version + 1, "{}", write.call);
        self.version += 1;
    }

    /// Whether the write that was under way has taken effect.
    fn is_overtaken_by(&self, record: &Value, kind: Kind, progress: &Progress) -> bool {
        let mut version = self.version;
        progress.settle(kind, &mut version, number(&record["version"]));
        version > self.version
    }
}

impl Sch3ma {
    pub async fn new(rig: &Rig<()>) -> Self {
        let project = rig.project().await;
        // Under an allowance, even one that is never reached, the meter of records takes another path.
        rig.control(&format!("projects/{}/settings", project.id), json!({"allowance_records": 100_000})).await;
        let integer = json!({"type": "integer"});
        let fields = [
            json!({}),
            json!({"n": integer, "book": {"type": "reference", "to": "books", "on_delete": "cascade"}}),
            json!({"first": integer, "long": {"type": "text", "maxLength": RECORD_BYTES}, "last": integer}),
            json!({"updates": integer}),
        ];
        for (name, fields) in COLLECTIONS.into_iter().zip(fields) {
            project.define(name, json!({}), fields).await;
        }
        // The record stays to the end, so that usage which is too low shows as well.
        project.create("books", json!({})).await;
        Self {
            first_usage: project.secret.get("/_usage").await,
            book: project.create("books", json!({})).await,
            notes: 0,
            large: Versioned { id: project.create("large", large_object(1, RECORD_BYTES)).await, version: 1 },
            cycled: Versioned { id: project.create("cycled", json!({"updates": 0})).await, version: 1 },
            purges: Purges::new(&project).await,
            project,
        }
    }

    pub async fn write(&mut self, progress: &Progress) {
        let secret = &self.project.secret;
        let notes = async {
            loop {
                progress.track(CREATE, create_note(&self.book, self.notes + 1).expect(secret, false)).await;
                self.notes += 1;
            }
        };
        let updates = async {
            loop {
                progress.track(UPDATE, self.large.send(self.large.next_update(), secret, false)).await;
            }
        };
        let cycle = async {
            loop {
                progress.track(CYCLE, self.cycled.send(self.cycled.next_in_cycle(), secret, false)).await;
            }
        };
        tokio::join!(notes, updates, cycle, self.purges.write(secret, progress));
    }

    pub async fn verify(&mut self, rig: &Rig<()>, progress: &Progress) {
        self.project = self.project.moved_to(&rig.url("sch3ma"));
        self.purges.verify(&self.project, progress).await;
        self.verify_notes(progress).await;
        self.verify_large(progress).await;
        self.verify_cycled(progress).await;

        let mut records = u64::from(self.cycled.version.is_multiple_of(3));
        for collection in COLLECTIONS.into_iter().chain(sch3ma_purge::COLLECTIONS) {
            records += self.project.count(collection).await;
        }
        let usage = self.project.secret.get("/_usage").await["data"].take();
        assert_eq!((&usage["project"]["records"], &usage["account"]), (&json!(records), &usage["project"]));
    }

    async fn verify_notes(&mut self, progress: &Progress) {
        let (notes, retried) = (listed(&self.project, "notes").await, self.notes + 1);
        progress.settle(CREATE, &mut self.notes, notes.len() as u64);
        assert_eq!(sorted(notes.iter().map(|note| number(&note["n"]))), Vec::from_iter(1..=self.notes));
        let stored = notes.iter().find(|note| note["n"] == retried);
        let answer = create_note(&self.book, retried).expect(&self.project.secret, stored.is_some()).await;
        assert_eq!(&answer, stored.unwrap_or(&answer));
        self.notes = retried;
    }

    async fn verify_large(&mut self, progress: &Progress) {
        let secret = &self.project.secret;
        let record = secret.get(&format!("/large/{}", self.large.id)).await["data"].take();
        let was_applied = self.large.is_overtaken_by(&record, UPDATE, progress);
        let expected = large_object(number(&record["version"]), RECORD_BYTES);
        assert!(
            expected.as_object().unwrap().iter().all(|(field, value)| record[field] == *value),
            "the record is a mix"
        );
        self.large.send(self.large.next_update(), secret, was_applied).await;
    }

    async fn verify_cycled(&mut self, progress: &Progress) {
        let secret = &self.project.secret;
        let live = listed(&self.project, "cycled").await;
        let deleted = secret.get("/cycled?_deleted=true").await["data"].as_array().unwrap().clone();
        assert_eq!(live.len() + deleted.len(), 1, "{live:?} are live, and {deleted:?} deleted");
        let record = live.first().or(deleted.first()).unwrap();
        let (version, was_applied) = (number(&record["version"]), self.cycled.is_overtaken_by(record, CYCLE, progress));
        assert_eq!([live.is_empty(), record["deleted_at"].is_string()], [version.is_multiple_of(3); 2], "{record}");
        assert_eq!(record["updates"], (version + 1) / 3, "{record}");
        self.cycled.send(self.cycled.next_in_cycle(), secret, was_applied).await;
    }

    /// Purges everything, which has to give all the bytes back.
    pub async fn finish(&self) {
        self.purges.finish(&self.project).await;
        for (collection, id) in [("books", &self.book), ("large", &self.large.id), ("cycled", &self.cycled.id)] {
            self.project.secret.ok(&format!("DELETE /{collection}/{id}?_purge=true"), "").await;
        }
        assert_eq!(self.project.secret.get("/_usage").await, self.first_usage);
    }
}
