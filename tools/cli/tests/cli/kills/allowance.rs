//! An account that keeps running into its storage allowance, with simple-db rows and an env set.

use bythebook_test_support::{Answer, Caller, Rig, text};
use serde_json::{Value, json};

use super::number;
use super::progress::{Kind, Progress};

const CREATE: Kind = "allowance: create, or its refusal";
const DELETE: Kind = "allowance: delete";
const SET: Kind = "allowance: env set, or its refusal";

/// The allowance has room for this many rows beside the long set.
const ROWS_THAT_FIT: u64 = 6;
const DELETES_WHEN_FULL: usize = 3;

pub struct FullAccount {
    user: String,
    table: Caller,
    /// The rows have `n` from `deleted + 1` to `created`.
    created: u64,
    deleted: u64,
    /// Their paths, oldest first.
    rows: Vec<String>,
    row_bytes: u64,
    set: Caller,
    set_version: u64,
    /// The usage without rows, at an even and at an odd version of the set.
    set_bytes: [u64; 2],
}

/// Even versions are short, and odd ones long.
fn values(version: u64) -> Value {
    json!({"VERSION": format!("{version:09}"), "TEXT": "x".repeat(if version.is_multiple_of(2) { 1 } else { 300 })})
}

fn has_fitted(answer: &Answer) -> bool {
    assert!(answer.status == 200 || answer.json["code"] == "storage_exceeded", "{}", answer.text);
    answer.status == 200
}

fn path_of(record: &Value) -> String {
    format!("/records/{}", text(&record["id"]))
}

impl FullAccount {
    pub async fn new(rig: &Rig<()>) -> Self {
        let db = rig.db("n: integer", json!({"sorts": ["n"]})).await;
        let (table, owner) = (db.table(), rig.env_caller(&db.user).await);
        let (set, mut set_bytes) = (owner.under(&owner.new_set().await), [0; 2]);
        for (version, bytes) in (0..).zip(&mut set_bytes) {
            set.ok("/set", values(version)).await;
            *bytes = rig.usage(&db.user).await;
        }
        let rows = vec![table.create(json!({"n": 1})).await];
        let row_bytes = rig.usage(&db.user).await - set_bytes[1];
        let account =
            Self { user: db.user, table, created: 1, deleted: 0, rows, row_bytes, set, set_version: 1, set_bytes };
        rig.set_account(&account.user, json!({"storage_allowance_bytes": account.allowance()})).await;
        account
    }

    fn allowance(&self) -> u64 {
        self.set_bytes[1] + ROWS_THAT_FIT * self.row_bytes
    }

    pub async fn write(&mut self, progress: &Progress) {
        let rows = async {
            loop {
                let create = self.table.post("/records/create", json!({"fields": {"n": self.created + 1}}));
                let answer = progress.track(CREATE, create).await;
                if has_fitted(&answer) {
                    self.created += 1;
                    self.rows.push(path_of(&answer.json["record"]));
                    continue;
                }
                assert!(self.rows.len() as u64 >= ROWS_THAT_FIT, "refused beside only {} rows", self.rows.len());
                for _ in 0..DELETES_WHEN_FULL {
                    progress.track(DELETE, self.table.under(&self.rows[0]).ok("/delete", json!({}))).await;
                    self.deleted += 1;
                    self.rows.remove(0);
                }
            }
        };
        let sets = async {
            loop {
                let answer = progress.track(SET, self.set.post("/set", values(self.set_version + 1))).await;
                self.set_version += u64::from(has_fitted(&answer));
            }
        };
        tokio::join!(rows, sets);
    }

    pub async fn verify(&mut self, rig: &Rig<()>, progress: &Progress) {
        (self.table, self.set) =
            (self.table.moved_to(&rig.url("simple-db")), self.set.moved_to(&rig.url("simple-env")));
        let rows = self.table.walk(json!({"sort": {"by": "n", "dir": "asc"}})).await;
        let numbers = Vec::from_iter(rows.iter().map(|row| number(&row["n"])));
        progress.settle(DELETE, &mut self.deleted, numbers[0] - 1);
        progress.settle(CREATE, &mut self.created, numbers[numbers.len() - 1]);
        assert_eq!(numbers, Vec::from_iter(self.deleted + 1..=self.created));
        self.rows = rows.iter().map(path_of).collect();

        let found = self.set.ok("/get", json!({})).await;
        progress.settle(SET, &mut self.set_version, text(&found["VERSION"]).parse().unwrap());
        assert_eq!(found, values(self.set_version));

        let usage = rig.usage(&self.user).await;
        assert_eq!(usage, self.set_bytes[self.set_version as usize % 2] + rows.len() as u64 * self.row_bytes);
        assert!(usage <= self.allowance(), "{usage} bytes pass the allowance");
    }

    /// No kill has cost the account any room.
    pub async fn finish(&self, rig: &Rig<()>) {
        for row in &self.rows {
            self.table.under(row).ok("/delete", json!({})).await;
        }
        self.set.ok("/set", values(1)).await;
        for n in 0..=ROWS_THAT_FIT {
            let answer = self.table.post("/records/create", json!({"fields": {"n": n}})).await;
            assert_eq!(has_fitted(&answer), n < ROWS_THAT_FIT, "beside {n} rows");
        }
        assert_eq!(rig.usage(&self.user).await, self.allowance());
    }
}
