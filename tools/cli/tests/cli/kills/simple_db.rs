//! simple-db: rows with files, a counter, the fill of a sort, and databases that are deleted.

use bythebook_test_support::{Caller, Rig, client, send, text, until};
use futures::StreamExt;
use serde_json::json;

use super::progress::{Kind, Progress};
use super::{number, sorted};

const CREATE: Kind = "simple-db create";
const INCREMENT: Kind = "simple-db increment";
const FILL: Kind = "simple-db fill of a sort";
const DELETE: Kind = "simple-db delete of a database";

const COLUMNS: &str = "a: integer, b: integer, f: file";
const ROWS_OF_A_DOOMED_DATABASE: u64 = 8;
/// The server's delay before a fill.
const FILL_DELAY_MS: u64 = 30_000;
/// The part of the delay that is left when the writers start. After a kill, the server's own poll finds the fill due.
const REST_OF_THE_DELAY_MS: u64 = 100;

pub struct SimpleDb {
    user: String,
    table: Caller,
    /// Rows with `a` and `b` from 1 up to this. Every fifth has a file.
    rows: u64,
    counter: Caller,
    increments: u64,
    doomed: Option<Doomed>,
    deleted: Vec<Caller>,
    /// Those that a kill may have left half deleted.
    all_databases: Vec<Caller>,
}

/// A database that gets its rows, over any number of kills, and is then deleted.
struct Doomed {
    owner: Caller,
    rows: u64,
    is_being_deleted: bool,
}

impl SimpleDb {
    pub async fn new(rig: &Rig<()>, user: &str) -> Self {
        let counters = rig.db_of(user, COLUMNS, json!({})).await.table();
        Self {
            user: user.into(),
            table: rig.db_of(user, COLUMNS, json!({})).await.table(),
            rows: 0,
            counter: counters.under(&counters.create(json!({"a": 0, "b": 0})).await),
            increments: 0,
            doomed: None,
            deleted: Vec::new(),
            all_databases: Vec::new(),
        }
    }

    pub async fn change_sorts(&self, rig: &Rig<()>, round: u64) {
        self.table.ok("/sorts/set", json!({"sorts": [if round.is_multiple_of(2) { "a" } else { "b" }]})).await;
        rig.advance(&self.user, FILL_DELAY_MS - REST_OF_THE_DELAY_MS).await;
    }

    pub async fn write(&mut self, rig: &Rig<()>, progress: &Progress) {
        let rows = async {
            for row in self.rows + 1.. {
                let mut fields = json!({"a": row, "b": row});
                if row % 5 == 0 {
                    fields["f"] = json!({"upload": self.table.upload("bytes").await["upload_id"]});
                }
                let request = json!({"key": row.to_string(), "fields": fields});
                progress.track(CREATE, self.table.ok("/records/create", request)).await;
                self.rows = row;
            }
        };
        let increments = async {
            loop {
                progress.track(INCREMENT, self.counter.ok("/update", json!({"inc": {"a": 1, "b": 1}}))).await;
                self.increments += 1;
            }
        };
        let databases = async {
            loop {
                let Some(doomed) = &mut self.doomed else {
                    let owner = rig.db_of(&self.user, COLUMNS, json!({})).await.owner;
                    self.all_databases.push(owner.clone());
                    self.doomed = Some(Doomed { owner, rows: 0, is_being_deleted: false });
                    continue;
                };
                while doomed.rows < ROWS_OF_A_DOOMED_DATABASE {
                    progress.track(CREATE, doomed.owner.under("/tables/t").create(json!({}))).await;
                    doomed.rows += 1;
                }
                doomed.is_being_deleted = true;
                progress.track(DELETE, doomed.owner.ok("/delete", json!({}))).await;
                self.deleted.extend(self.doomed.take().map(|doomed| doomed.owner));
            }
        };
        let fill = progress.track(FILL, rig.advance(&self.user, REST_OF_THE_DELAY_MS));
        tokio::join!(rows, increments, databases, fill);
    }

    pub async fn verify(&mut self, rig: &Rig<()>, progress: &Progress) {
        let url = rig.url("simple-db");
        (self.table, self.counter) = (self.table.moved_to(&url), self.counter.moved_to(&url));

        let counter = self.counter.ok("/get", json!({})).await["record"].take();
        progress.settle(INCREMENT, &mut self.increments, number(&counter["a"]));
        assert_eq!((&counter["b"], &counter["_version"]), (&counter["a"], &json!(self.increments + 1)));

        let list = async |owner: &Caller| owner.moved_to(&url).post("/tables/t/records/list", json!({})).await;
        for owner in std::mem::take(&mut self.deleted) {
            assert_eq!(list(&owner).await.status, 404);
        }
        if let Some(mut doomed) = self.doomed.take() {
            let answer = list(&doomed.owner).await;
            if doomed.is_being_deleted && answer.status == 404 {
                progress.count_unanswered(DELETE, true);
            } else {
                assert_eq!(answer.status, 200, "{}", answer.text);
                progress.settle(CREATE, &mut doomed.rows, answer.json["records"].as_array().unwrap().len() as u64);
                self.doomed = Some(Doomed { owner: doomed.owner.moved_to(&url), is_being_deleted: false, ..doomed });
            }
        }

        until("the fill has resumed and ended", async || {
            self.table.post("/records/list", json!({"limit": 1})).await.status == 200
        })
        .await;
        let rows = self.table.walk(json!({"limit": 100})).await;
        progress.settle(CREATE, &mut self.rows, rows.len() as u64);
        assert_eq!(sorted(rows.iter().map(|row| number(&row["a"]))), Vec::from_iter(1..=self.rows));
        for row in &rows {
            assert_eq!((&row["b"], row["f"].is_object()), (&row["a"], number(&row["a"]).is_multiple_of(5)), "{row}");
        }
    }

    /// Reads the files, and deletes everything.
    pub async fn finish(&self, rig: &Rig<()>) {
        let rows = futures::stream::iter(self.table.walk(json!({"limit": 100})).await);
        rows.for_each_concurrent(4, async |row| {
            let record = self.table.under(&format!("/records/{}", text(&row["id"])));
            if row["f"].is_object() {
                let link = record.ok("/files/f/download", json!({})).await;
                assert_eq!(send(client().get(text(&link["url"]))).await.text, "bytes");
            }
            record.ok("/delete", json!({})).await;
        })
        .await;
        self.counter.ok("/delete", json!({})).await;
        for owner in &self.all_databases {
            let status = owner.moved_to(&rig.url("simple-db")).post("/delete", json!({})).await.status;
            assert!(matches!(status, 200 | 404), "{status}");
        }
    }
}
