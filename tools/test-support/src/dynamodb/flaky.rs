//! A store for several servers at once, which fails at random in the ways that AWS documents.
//!
//! The seed fixes the series of random choices. Which call meets which choice depends on the order of arrival.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::HeaderMap;
use bytes::Bytes;
use dynoxide::Database;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::proxy::respond;
use super::transaction::{action, condition_of, key_in, key_of};
use super::{BROKEN, engine, error};
use crate::listen;

/// How likely each fault is, from 0 to 1.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// For any call.
    pub throttle: f64,
    /// For a batch of several keys.
    pub leave_keys: f64,
    /// For a transaction, with `TransactionConflict` or `ThrottlingError`.
    pub cancel: f64,
    /// For a write that has been applied.
    pub lose_answer: f64,
    /// For a transaction: its items become visible one by one, and each is locked until then.
    pub tear: f64,
    /// The longest that a torn transaction locks an item.
    pub longest_lock: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Throttled,
    KeysLeft,
    CancelledAsConflict,
    CancelledAsThrottled,
    AnswerLost,
    /// A transaction came again with its request token, and was not applied again.
    TokenRepeated,
    Torn,
    /// A write arrived while a torn transaction had items locked.
    Overlapped,
    /// A write was refused because one of its own items was locked.
    MetLock,
    ConditionFailed,
}

pub struct FlakyStore {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    database: Database,
    faults: Faults,
    random: StdRng,
    /// Keys, as JSON text.
    locked: HashSet<String>,
    /// The request token of each transaction that was accepted, and whether all its items are applied.
    tokens: HashMap<String, bool>,
    events: BTreeMap<Event, u64>,
}

type Answer = (u16, Value);

/// The items of a torn transaction, each with the time at which it becomes visible, in that order.
type Schedule = Vec<(Instant, Value)>;

impl FlakyStore {
    pub async fn start(seed: u64, faults: Faults) -> Self {
        let state = Arc::new(Mutex::new(State {
            database: Database::memory().unwrap(),
            faults,
            random: StdRng::seed_from_u64(seed),
            locked: HashSet::new(),
            tokens: HashMap::new(),
            events: BTreeMap::new(),
        }));
        let shared = Arc::clone(&state);
        let relay = async move |headers: HeaderMap, body: Bytes| {
            // A task of its own ends a transaction even if the caller hangs up.
            respond(tokio::spawn(handle(shared, engine::operation(&headers).into(), body)).await.unwrap())
        };
        Self { url: listen(Router::new().fallback(relay).layer(DefaultBodyLimit::disable())).await, state }
    }

    /// How often each event has happened since the last call.
    pub fn take_events(&self) -> BTreeMap<Event, u64> {
        std::mem::take(&mut self.state.lock().unwrap().events)
    }
}

async fn handle(shared: Arc<Mutex<State>>, operation: String, body: Bytes) -> Answer {
    let state = || shared.lock().unwrap();
    if let Some(refusal) = state().throttle() {
        return refusal;
    }
    let input = || serde_json::from_slice::<Value>(&body).unwrap();
    let answer = match operation.as_str() {
        "TransactWriteItems" => transact(&shared, input()).await,
        "PutItem" | "UpdateItem" | "DeleteItem" => state().write_one(&operation, &input()),
        "BatchGetItem" => return state().get_some(input()),
        _ => return engine::answer(&state().database, &operation, &body),
    };
    state().deliver(answer)
}

async fn transact(shared: &Mutex<State>, mut input: Value) -> Answer {
    let state = || shared.lock().unwrap();
    let token = input["ClientRequestToken"].as_str().map(String::from);
    let Value::Array(items) = input["TransactItems"].take() else { return error(400, "ValidationException") };
    let begun = state().begin(token.as_deref(), items);
    match begun {
        Ok(schedule) => {
            for (time, item) in schedule {
                tokio::time::sleep_until(time).await;
                state().apply(&item);
            }
            state().tokens.extend(token.map(|token| (token, true)));
            (200, json!({}))
        }
        Err(refusal) => refusal,
    }
}

impl State {
    fn count(&mut self, event: Event) {
        *self.events.entry(event).or_default() += 1;
    }

    fn happens(&mut self, chance: f64, event: Event) -> bool {
        let happens = self.random.random_bool(chance);
        if happens {
            self.count(event);
        }
        happens
    }

    fn forward(&self, operation: &str, input: &Value) -> Answer {
        engine::answer(&self.database, operation, input.to_string().as_bytes())
    }

    fn throttle(&mut self) -> Option<Answer> {
        self.happens(self.faults.throttle, Event::Throttled).then(|| {
            error(
                400,
                if self.random.random() { "ThrottlingException" } else { "ProvisionedThroughputExceededException" },
            )
        })
    }

    fn deliver(&mut self, answer: Answer) -> Answer {
        if answer.0 != 200 || !self.happens(self.faults.lose_answer, Event::AnswerLost) {
            return answer;
        }
        if self.random.random() { BROKEN } else { error(500, "InternalServerError") }
    }

    fn get_some(&mut self, mut input: Value) -> Answer {
        let mut unprocessed = input["RequestItems"].clone();
        let (table, request) = input["RequestItems"].as_object_mut().unwrap().iter_mut().next().unwrap();
        let keys = request["Keys"].as_array_mut().unwrap();
        if keys.len() < 2 || !self.happens(self.faults.leave_keys, Event::KeysLeft) {
            return self.forward("BatchGetItem", &input);
        }
        keys.shuffle(&mut self.random);
        let (table, mut left) = (table.clone(), keys.split_off(self.random.random_range(1..keys.len())));
        let (status, mut output) = self.forward("BatchGetItem", &input);
        // The engine leaves keys too, when an answer would be too large.
        left.extend(output["UnprocessedKeys"][&table]["Keys"].as_array().into_iter().flatten().cloned());
        unprocessed[&table]["Keys"] = left.into();
        output["UnprocessedKeys"] = unprocessed;
        (status, output)
    }

    /// The positions of the keys that are locked.
    fn locks_on(&mut self, keys: &[String]) -> Vec<usize> {
        let positions = Vec::from_iter((0..keys.len()).filter(|&position| self.locked.contains(&keys[position])));
        if !self.locked.is_empty() {
            self.count(Event::Overlapped);
        }
        if !positions.is_empty() {
            self.count(Event::MetLock);
        }
        positions
    }

    fn write_one(&mut self, operation: &str, input: &Value) -> Answer {
        let key = key_in(input.get("Key").unwrap_or(&input["Item"])).to_string();
        if self.locks_on(&[key]).is_empty() {
            self.write(operation, input)
        } else {
            error(400, "TransactionConflictException")
        }
    }

    fn write(&mut self, operation: &str, input: &Value) -> Answer {
        let answer = self.forward(operation, input);
        if answer.1.to_string().contains("ConditionalCheckFailed") {
            self.count(Event::ConditionFailed);
        }
        answer
    }

    /// Tests all conditions in one step. Then it applies all items, or locks them and returns when each is due.
    fn begin(&mut self, token: Option<&str>, items: Vec<Value>) -> Result<Schedule, Answer> {
        match token.and_then(|token| self.tokens.get(token)) {
            Some(true) => {
                self.count(Event::TokenRepeated);
                return Ok(Schedule::new());
            }
            Some(false) => return Err(error(400, "TransactionInProgressException")),
            None => {}
        }
        let keys = Vec::from_iter(items.iter().map(|item| key_of(item).to_string()));
        let locked = self.locks_on(&keys);
        if !locked.is_empty() {
            return Err(cancellation(keys.len(), &locked, "TransactionConflict"));
        }
        for (event, reason) in
            [(Event::CancelledAsConflict, "TransactionConflict"), (Event::CancelledAsThrottled, "ThrottlingError")]
        {
            if self.happens(self.faults.cancel / 2.0, event) {
                return Err(cancellation(keys.len(), &[self.random.random_range(0..keys.len())], reason));
            }
        }
        let is_torn = self.random.random_bool(self.faults.tear);
        let (now, later) = if is_torn { (items.iter().map(check_of).collect(), items) } else { (items, Vec::new()) };
        let answer = self.write("TransactWriteItems", &json!({"TransactItems": now}));
        if answer.0 != 200 {
            return Err(answer);
        }
        self.tokens.extend(token.map(|token| (token.into(), false)));
        if is_torn {
            self.count(Event::Torn);
            self.locked.extend(keys);
        }
        let due = |item| (Instant::now() + self.faults.longest_lock.mul_f64(self.random.random()), item);
        let mut schedule: Schedule = later.into_iter().map(due).collect();
        schedule.sort_by_key(|(time, _)| *time);
        Ok(schedule)
    }

    fn apply(&mut self, item: &Value) {
        // The item has been locked since its condition was tested, so that still holds.
        let (status, output) = self.forward("TransactWriteItems", &json!({"TransactItems": [item]}));
        assert_eq!(status, 200, "{output}");
        self.locked.remove(&key_of(item).to_string());
    }
}

/// An item without a condition gets one that always holds, so that the reasons of a cancellation keep their positions.
fn check_of(item: &Value) -> Value {
    condition_of(item).unwrap_or_else(|| {
        let always = "attribute_exists(pk) OR attribute_not_exists(pk)";
        json!({"ConditionCheck": {"TableName": action(item)["TableName"], "Key": key_of(item), "ConditionExpression": always}})
    })
}

fn cancellation(items: usize, positions: &[usize], reason: &str) -> Answer {
    let (status, mut output) = error(400, "TransactionCanceledException");
    let reason_at = |position| json!({"Code": if positions.contains(&position) { reason } else { "None" }});
    output["CancellationReasons"] = (0..items).map(reason_at).collect();
    (status, output)
}
