//! Every step that asserts something can fail.

use serde_json::Value;

use crate::notes::{MINE, Notes, names_a_real_note};
use crate::proxy::Proxy;

/// A paragraph for each scenario. All of its steps hold but the last.
const SHARED: &str = include_str!("failing_steps/shared.txt");
const SIMPLE_DB: &str = include_str!("failing_steps/simple-db.txt");
const SIMPLE_ENV: &str = include_str!("failing_steps/simple-env.txt");
const SIMPLE_HOST: &str = include_str!("failing_steps/simple-host.txt");
const SCH3MA: &str = include_str!("failing_steps/sch3ma.txt");

fn scenarios(cases: &str) -> String {
    let scenario = |(index, steps)| format!("@id:case-{index}\nScenario: Case\n{steps}\n");
    cases.trim().split("\n\n").enumerate().map(scenario).collect()
}

fn assert_each_fails_on_its_last_step(cases: &str, report: &Value) {
    let mut wrong = Vec::new();
    for (index, steps) in cases.trim().split("\n\n").enumerate() {
        let is_it = |entry: &&Value| entry["id"].as_str().unwrap().ends_with(&format!("/case-{index}"));
        let entry = report["scenarios"].as_array().unwrap().iter().find(is_it).unwrap();
        let failure = entry["failure"].as_u64().map_or(&Value::Null, |index| &report["failures"][index as usize]);
        let last = steps.lines().last().unwrap();
        if !failure["step"].as_str().is_some_and(|step| step.contains(&format!(": {last}  ("))) {
            wrong.push(format!("{last}\n  {entry}\n  {failure}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Two words make a write go wrong. With `ghost` it is stored but refused, and with `forgotten` it is acknowledged
/// but stored as `other`, whatever version it asked for. A set that is named `unlisted` is listed with no size.
async fn assert_built_in_cases_fail(service: &str, cases: &str) {
    let proxy = Proxy::start(|mut call| {
        Box::pin(async move {
            let body = String::from_utf8_lossy(&call.body).into_owned();
            let is_forgotten = body.contains("forgotten") && !call.path.ends_with("/create");
            if is_forgotten {
                let mut request = call.json();
                request.as_object_mut().unwrap().shift_remove("if_version");
                call.body = request.to_string().replace("forgotten", "other").into();
            }
            let mut answer = call.forward().await;
            if is_forgotten {
                answer.body = String::from_utf8_lossy(&answer.body).replace("other", "forgotten").into();
            }
            if answer.json()["items"][0]["name"] == "unlisted" {
                answer.edit(|json| json["items"][0]["stored_bytes"] = 0.into());
            }
            answer.status = if body.contains("ghost") { 400 } else { answer.status };
            answer
        })
    });
    let proxy = proxy.await.with_short_waits();
    proxy.scratch.write("mine/mine.feature", format!("Feature: Mine\n{}", scenarios(cases)));
    let (folder, report) = (proxy.scratch.path("mine"), proxy.scratch.path("report.json"));
    let only = format!("{service}/mine");
    proxy
        .check(&["--service", service, "--features", &folder, "--only", &only, "--json", &report])
        .await
        .expect(1, &[]);
    assert_each_fails_on_its_last_step(cases, &serde_json::from_str(&proxy.scratch.read("report.json")).unwrap());
}

#[tokio::test]
async fn the_steps_that_all_services_share() {
    // The words of a request's query choose how its answer goes wrong.
    let notes = Notes::tampering(|call, answer| match call.path.split_once("?lie=").map(|(_, lie)| lie) {
        Some("longer-code") => answer.edit(|json| json["error"]["code"] = "user_not_found".into()),
        Some("telling") if names_a_real_note(call) => answer.edit(|json| json["owner"] = "alice".into()),
        Some("text") => answer.body = "plain words".into(),
        Some("loop") => answer.edit(|json| json["rows"] = serde_json::json!([{"id": 1}, {"id": 1}])),
        _ => {}
    });
    let notes = notes.await;
    notes.project.write_feature(&scenarios(SHARED));
    notes.project.check(&[&MINE[..], &["--json", "report.json"]].concat()).await.expect(1, &[]);
    assert_each_fails_on_its_last_step(SHARED, &notes.project.json_report());
}

#[tokio::test]
async fn the_steps_of_simple_db() {
    assert_built_in_cases_fail("simple-db", SIMPLE_DB).await;
}

#[tokio::test]
async fn the_steps_of_simple_env() {
    assert_built_in_cases_fail("simple-env", SIMPLE_ENV).await;
}

#[tokio::test]
async fn the_steps_of_simple_host() {
    assert_built_in_cases_fail("simple-host", SIMPLE_HOST).await;
}

#[tokio::test]
async fn the_steps_of_sch3ma() {
    assert_built_in_cases_fail("sch3ma", SCH3MA).await;
}
