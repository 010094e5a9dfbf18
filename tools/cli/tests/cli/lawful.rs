//! A service that differs from ours wherever the manuals allow it has to pass.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::owners::person_in;
use crate::proxy::{Answer, Call, Proxy};
use crate::share;

const LIST_LAG: Duration = Duration::from_millis(150);
const MEMBERSHIP_LAG: Duration = Duration::from_millis(400);
const PAGE: u64 = 7;
/// With these, a burst has twice the reads of a second.
const EXTRA_READS: u64 = 30;
/// Marks a cursor whose empty page has been served.
const SEEN: char = '~';

#[derive(Default)]
struct Freedoms {
    created: Mutex<HashMap<String, Instant>>,
    /// Keeps delayed changes of membership in their order.
    memberships: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    /// How many reads of each state were let through beyond its rate.
    bursts: Mutex<HashMap<String, u64>>,
    simple_db_users: Mutex<HashSet<String>>,
}

impl Freedoms {
    async fn answer(&self, call: Call) -> Answer {
        if let Some((group, _)) = call.path.split_once("/members/") {
            let queue = Arc::clone(self.memberships.lock().unwrap().entry(group.into()).or_default());
            let due = tokio::time::Instant::now() + MEMBERSHIP_LAG;
            tokio::spawn(async move {
                let _turn = queue.lock().await;
                tokio::time::sleep_until(due).await;
                call.forward().await;
            });
            return Answer { status: 200, headers: Default::default(), body: "{}".into() };
        }
        if call.path == "/v1/credentials" && call.json()["service"] == "simple-db" {
            self.simple_db_users.lock().unwrap().extend(call.json()["user_id"].as_str().map(str::to_owned));
        }
        let person = person_in(&call, "usage").or(person_in(&call, "account"));
        if person.is_some_and(|person| self.simple_db_users.lock().unwrap().contains(person)) {
            return crate::lawful_usage::weighted(call).await;
        }
        if call.path.starts_with("/prj_") {
            return crate::lawful_sch3ma::answer(call).await;
        }
        if call.headers["host"].to_str().unwrap().ends_with(".localhost") {
            return self.simple_host(call).await;
        }
        let mut answer =
            if call.path.ends_with("/records/list") { self.list(&call).await } else { call.forward().await };
        if call.path == "/v1/credentials" && call.json()["service"] != "simple-host" && answer.status == 200 {
            // It has the length of a secret, and the README holds it.
            let audience = format!("{}.pilely.app", call.json()["service"].as_str().unwrap());
            answer.edit(|json| json["headers"]["X-Forwarded-Aud"] = audience.into());
        }
        if call.path.starts_with("/v1/") {
            return answer;
        }
        if let Some(id) = answer.json()["record"]["id"].as_str().filter(|_| call.path.ends_with("/records/create")) {
            self.created.lock().unwrap().insert(id.into(), Instant::now());
        }
        if answer.json()["code"].as_str().is_some_and(|code| code.ends_with("not_found"))
            && !call.headers.contains_key("authorization")
        {
            answer.status = 401;
            answer.edit(|json| json["code"] = "bad_forwarded_identity".into());
        }
        if answer.status >= 400 {
            answer.edit(|json| json["reason"] = format!("Sorry! ({})", json["reason"].as_str().unwrap()).into());
            // Both forms carry the same reason.
            if let Some((heading, reason)) = String::from_utf8_lossy(&answer.body.clone()).split_once("\n\n") {
                answer.body = format!("{heading}\n\nSorry! ({})\n", reason.trim_end()).into();
            }
        }
        // Numbers in a set keep their spelling, so its body is left alone.
        if answer.json()["ok"].is_boolean() && (call.path.starts_with("/apps/") || !call.path.ends_with("/get")) {
            answer.edit(|json| {
                *json =
                    json.as_object().unwrap().iter().rev().map(|(key, value)| (key.clone(), value.clone())).collect()
            });
        }
        answer
    }

    /// A burst of reads, and the other order wherever two rules refuse one call.
    async fn simple_host(&self, mut call: Call) -> Answer {
        let mut answer = other_shapes(&call).await;
        let (path, is_read) = (call.path.clone(), call.method == "GET");
        let is_for_the_owner = path.contains("/collections/")
            && if is_read {
                ["/export.csv", "/history", "/deleted"].iter().any(|end| path.ends_with(end))
            } else {
                ["PATCH", "DELETE"].contains(&call.method.as_str()) && !path.contains("/deleted")
            };
        match answer.json()["code"].as_str() {
            Some("rate_limited") if is_read && self.is_within_burst(&path) => {
                (answer.status, answer.body) = (200, "null".into());
            }
            Some("invalid_api_key" | "origin_not_allowed") if is_for_the_owner => {
                answer.status = 404;
                answer.edit(|json| json["code"] = "not_found".into());
            }
            Some(code @ ("origin_not_allowed" | "private_needs_own_domain"))
                if code != "origin_not_allowed"
                    || (path.contains("/data/") && (!is_read || path.ends_with("/history"))) =>
            {
                for name in ["cookie", "origin", "referer"] {
                    call.headers.remove(name);
                }
                answer = call.forward().await;
            }
            _ => {}
        }
        answer
    }

    fn is_within_burst(&self, path: &str) -> bool {
        let mut bursts = self.bursts.lock().unwrap();
        *bursts.entry(path.into()).and_modify(|reads| *reads += 1).or_insert(1) <= EXTRA_READS
    }

    /// Short pages, an empty page before every later one, and new records that show up late.
    async fn list(&self, call: &Call) -> Answer {
        let mut request = call.json();
        let cursor = request["cursor"].as_str().map(str::to_owned);
        let seen = cursor.as_ref().and_then(|cursor| cursor.strip_suffix(SEEN));
        if let Some(cursor) = seen {
            request["cursor"] = cursor.into();
        }
        let mut answer = if seen.is_some() { call.with(&request) } else { call.clone() }.forward().await;
        if answer.status != 200 || !answer.json()["records"].is_array() {
            return answer;
        }
        if let Some(cursor) = cursor.as_ref().filter(|_| seen.is_none()) {
            answer.edit(|json| *json = json!({"ok": true, "records": [], "next_cursor": format!("{cursor}{SEEN}")}));
            return answer;
        }
        if answer.json()["records"].as_array().unwrap().len() as u64 > PAGE {
            request["limit"] = PAGE.into();
            answer = call.with(&request).forward().await;
        }
        let created = self.created.lock().unwrap();
        let has_shown_up =
            |record: &Value| created.get(record["id"].as_str().unwrap()).is_none_or(|at| at.elapsed() > LIST_LAG);
        answer.edit(|json| json["records"].as_array_mut().unwrap().retain(has_shown_up));
        answer
    }
}

/// Other statuses, shapes and words, wherever Simple Host's manual gives none.
async fn other_shapes(call: &Call) -> Answer {
    let mut answer = call.forward().await;
    let (path, method) = (call.path.split('?').next().unwrap(), call.method.as_str());
    let is_open =
        path.ends_with("/restore") || path.contains("/savers") || (path.ends_with("/state") && method == "PUT");
    match (answer.status, answer.json()["code"].as_str()) {
        (200, _) if is_open => (answer.status, answer.body) = (204, Default::default()),
        (201, _) if path.contains("/data/") => answer.status = 200,
        (204, _) if !path.contains("/items/") => (answer.status, answer.body) = (200, r#"{"done": true}"#.into()),
        (_, Some("precondition_failed" | "api_key_required" | "invalid_code" | "too_many_names")) => {
            answer.status = 422;
            answer.edit(|json| *json = json!({"error": "no"}));
        }
        (200, _) if method == "GET" && !path.contains("/data/") && (path.ends_with("/history") || path.ends_with("/deleted")) => answer.edit(|json| {
            let mut rows = json.get("history").unwrap_or(&json["items"]).as_array().unwrap().clone();
            rows.reverse();
            *json = json!({"days": 30, "page": {"rows": rows}, "next": json["next"].as_u64().map(|next| next.to_string())});
        }),
        _ => {}
    }
    answer
}

pub async fn lawful() -> Proxy {
    let freedoms = Arc::new(Freedoms::default());
    let proxy = Proxy::start(move |call| {
        let freedoms = Arc::clone(&freedoms);
        Box::pin(async move { freedoms.answer(call).await })
    })
    .await;
    // Every scenario with a group waits this out, so it is shorter than the manual's bound.
    proxy.scratch.write("target.toml", proxy.scratch.read("target.toml") + "[waits]\nmembership_ms = 2000\n");
    proxy
}

#[tokio::test]
async fn the_topics_that_these_freedoms_touch_most_pass() {
    let topics = [
        "simple-db/list-cursors",
        "simple-db/list-own-rows",
        "simple-db/protocol/readme",
        "simple-db/recipes",
        "simple-env/credentials",
        "simple-host/history",
        "simple-host/recently-deleted",
    ];
    lawful()
        .await
        .check(&topics.iter().flat_map(|topic| ["--only", topic]).collect::<Vec<_>>())
        .await
        .expect(0, &["verdict: conforms"]);
}

#[tokio::test]
async fn simple_host_may_allow_a_burst_and_apply_two_rules_in_either_order() {
    let routes = "items-update items-delete items-undo data-put data-add data-patch data-delete data-history data-restore \
        collections-update collections-delete";
    let foreign = routes.split(' ').map(|route| format!("refusals/{route}/a-foreign-page"));
    let routes =
        "collections-clear collections-update collections-delete collections-export collections-history deleted-list";
    let unknown = routes.split(' ').map(|route| format!("refusals/{route}/an-unknown-key"));
    let written = ["rate-limits/state-reads", "private-lists/own-address-only"].map(String::from);
    let only = Vec::from_iter(foreign.chain(unknown).chain(written).map(|id| format!("--only=simple-host/{id}")));
    let args = Vec::from_iter(only.iter().map(String::as_str).chain(["--strict", "--verbose"]));
    let outcome = lawful().await.check(&args).await.expect(0, &["verdict: conforms"]);
    // A refusal that was never seen does not count as met.
    assert_eq!(outcome.listed("unobservable").len(), 18, "{}", outcome.stdout);
}

#[tokio::test]
async fn a_share_of_the_whole_suite_passes() {
    let only = share::of_the_suite(40).await;
    lawful()
        .await
        .check(&Vec::from_iter(only.iter().map(String::as_str).chain(["--strict"])))
        .await
        .expect(0, &["verdict: conforms"]);
}
