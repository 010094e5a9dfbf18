//! Many callers at once, and a table for them to call.

use std::cell::Cell;
use std::time::{Duration, Instant};

use bythebook_test_support::process::Served;
use bythebook_test_support::{Caller, Rig, client_builder, text};
use futures::future::join_all;
use serde_json::{Value, json};

const CALLERS: usize = 32;
const SPAN: Duration = Duration::from_secs(2);

pub struct Table {
    pub caller: Caller,
    load: Load,
}

/// A caller that keeps its connections open.
pub struct Load {
    caller: Caller,
    client: reqwest::Client,
}

pub fn fields(number: u64) -> Value {
    json!({"n": number, "title": format!("Record number {number}"), "body": "x".repeat(100)})
}

/// Gives each call its own number, while `goes_on` holds for it. Returns how many there were.
async fn drive<F: Future>(goes_on: impl Fn(u64) -> bool, call: impl Fn(u64) -> F) -> u64 {
    let next = Cell::new(0);
    let caller = async |_| {
        while goes_on(next.get()) {
            call(next.replace(next.get() + 1)).await;
        }
    };
    join_all((0..CALLERS).map(caller)).await;
    next.get()
}

pub async fn each<F: Future>(count: u64, call: impl Fn(u64) -> F) {
    drive(|number| number < count, call).await;
}

/// Calls a second.
pub async fn rate<F: Future>(call: impl Fn(u64) -> F) -> f64 {
    let start = Instant::now();
    drive(|_| start.elapsed() < SPAN, call).await as f64 / start.elapsed().as_secs_f64()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Load {
    pub fn at(url: String) -> Self {
        Self::of(Caller { url, authorization: "Bearer none".into() })
    }

    fn of(caller: Caller) -> Self {
        Self { caller, client: client_builder().build().unwrap() }
    }

    /// Takes in the answer without parsing it. A task of its own lets callers use every core.
    pub async fn post(&self, path: &str, body: Value) {
        let request = (self.client.post(format!("{}{path}", self.caller.url)).json(&body))
            .header("authorization", &self.caller.authorization)
            .header("accept", "application/json");
        tokio::spawn(async { request.send().await?.error_for_status()?.bytes().await }).await.unwrap().unwrap();
    }
}

impl Table {
    /// With one sort, on `n`.
    pub async fn filled(rig: &Rig<Served>, records: u64) -> Self {
        let db = rig.db("n: integer, title: text, body: text, f: file", json!({"sorts": ["n"]})).await;
        let table = Self { caller: db.table(), load: Load::of(db.table()) };
        each(records, |number| table.create(number)).await;
        table
    }

    pub async fn call(&self, path: &str, body: Value) {
        self.load.post(path, body).await;
    }

    pub async fn create(&self, number: u64) {
        self.call("/records/create", json!({"fields": fields(number)})).await;
    }

    pub async fn paths_of_gets(&self) -> Vec<String> {
        let records = self.caller.walk(json!({"limit": 100})).await;
        records.iter().map(|record| format!("/records/{}/get", text(&record["id"]))).collect()
    }

    /// The request for the page that is nine tenths into a walk with a range on the sorted column.
    pub async fn deep_page(&self, records: u64) -> Value {
        let mut request =
            json!({"where": {"n": {"between": [0, records]}}, "sort": {"by": "n", "dir": "asc"}, "limit": 50});
        for _ in 0..records * 9 / 10 / 50 {
            request["cursor"] = self.caller.ok("/records/list", request.clone()).await["next_cursor"].take();
        }
        assert_eq!(self.caller.ok("/records/list", request.clone()).await["records"][0]["n"], records * 9 / 10);
        request
    }
}
