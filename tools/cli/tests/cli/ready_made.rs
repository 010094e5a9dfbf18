//! A deployed service: ready-made credentials, and no control API.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::Notify;

use crate::command::{Outcome, command};
use crate::proxy::{Answer, Call, Proxy};

struct Deployed {
    proxy: Proxy,
    app: String,
    /// Each variable's name and value.
    tokens: Vec<(&'static str, String)>,
}

impl Deployed {
    async fn new(lie: impl Fn(&Call, &mut Answer) + Clone + Send + Sync + 'static) -> Self {
        let proxy = Proxy::tampering(lie).await;
        let (owner, alice) = (proxy.control("users", json!({})).await, proxy.control("users", json!({})).await);
        let app = proxy.control("apps", json!({"owner_id": owner["user_id"]})).await["app_id"].clone();
        let group = proxy.control("groups", json!({"owner_id": owner["user_id"]})).await["group_id"].clone();
        let mut tokens = Vec::new();
        for (variable, service, user, app) in [
            ("OWNER_DB", "simple-db", &owner, &Value::Null),
            ("ALICE_DB", "simple-db", &alice, &app),
            ("OWNER_ENV", "simple-env", &owner, &Value::Null),
        ] {
            let credential = proxy
                .control(
                    "credentials",
                    json!({"service": service, "kind": "user", "user_id": user["user_id"], "app_id": app}),
                )
                .await;
            tokens.push((variable, credential["headers"]["Authorization"].as_str().unwrap().into()));
        }
        let file = proxy.scratch.read("target.toml");
        let person = |person: &Value| format!("{{ id = {}, handle = {} }}", person["user_id"], person["handle"]);
        let rest = format!(
            r#"[ready_made]
            requests_per_second = 500
            disposable_apps = [{app}]
            people = {{ owner = {}, alice = {} }}
            groups = [{{ id = {group}, members = [] }}]
            callers.simple-db = {{ "the owner" = {{ Authorization = "OWNER_DB" }}, alice = {{ Authorization = "ALICE_DB" }} }}
            callers.simple-env = {{ "the owner" = {{ Authorization = "OWNER_ENV" }} }}"#,
            person(&owner),
            person(&alice)
        );
        proxy.scratch.write("target.toml", file.split("[control]").next().unwrap().to_owned() + &rest);
        Self { proxy, app: app.as_str().unwrap().into(), tokens }
    }

    fn check(&self, only: &[&str]) -> Command {
        let mut command = command(&["check", "--target", &self.proxy.target]);
        command.args(only.iter().flat_map(|id| ["--only", id])).envs(self.tokens.clone());
        command
    }

    async fn as_owner(&self, service: &str, path: &str) -> Value {
        let url = format!("{}{path}", self.proxy.direct["services"][service].as_str().unwrap());
        let token = &self.tokens[if service == "simple-db" { 0 } else { 2 }].1;
        let request =
            reqwest::Client::builder().no_proxy().build().unwrap().post(url).header("accept", "application/json");
        request.header("authorization", token).send().await.unwrap().json().await.unwrap()
    }
}

async fn outcome(mut command: Command) -> Outcome {
    command.output().await.unwrap().into()
}

#[tokio::test]
async fn it_runs_what_the_callers_allow_and_leaves_the_account_as_it_was() {
    let deployed = Deployed::new(|_, _| {}).await;
    deployed.as_owner("simple-env", "/create").await;
    let sets = deployed.as_owner("simple-env", "/list").await;
    let topics = [
        "simple-db/record-keys",
        "simple-db/databases",
        "simple-db/recipe-grid/private-to-the-owner",
        "simple-db/recipe-grid/suggestion-box-or-inbox",
        "simple-env/create",
        "simple-env/delete",
        "simple-env/list",
        "simple-env/uniform-404/set",
    ];
    let outcome = outcome(deployed.check(&topics))
        .await
        .expect(0, &["verdict: partial", "offer no fresh account", "offer no caller `the backend` for simple-db"]);
    assert!(outcome.counts()[0] >= 20, "{}", outcome.stdout);
    assert_eq!(deployed.as_owner("simple-env", "/list").await, sets);
    assert_eq!(deployed.as_owner("simple-db", "/apps/list").await["apps"], json!([]));
}

#[tokio::test]
async fn a_tampered_service_fails_and_curl_names_the_users_own_variable() {
    let deployed =
        Deployed::new(|_, answer| answer.status = if answer.status == 409 { 400 } else { answer.status }).await;
    outcome(deployed.check(&["simple-db/tables/name-taken"])).await.expect(1, &["\"$OWNER_DB\""]);
}

#[tokio::test]
async fn an_app_that_holds_a_database_is_not_touched() {
    let deployed = Deployed::new(|_, _| {}).await;
    deployed.as_owner("simple-db", &format!("/apps/{}/create", deployed.app)).await;
    outcome(deployed.check(&["simple-db/databases"])).await.expect(2, &["has to be empty"]);
    assert_eq!(deployed.as_owner("simple-db", "/apps/list").await["apps"][0]["app_id"], deployed.app);
}

#[tokio::test]
async fn an_unset_variable_is_named() {
    let deployed = Deployed::new(|_, _| {}).await;
    let mut command = deployed.check(&[]);
    command.env_remove("ALICE_DB");
    outcome(command).await.expect(2, &["ALICE_DB is not set"]);
}

#[tokio::test]
async fn ctrl_c_cleans_up() {
    let writing = Arc::new(Notify::new());
    let signal = Arc::clone(&writing);
    let deployed = Deployed::new(move |call, _| {
        if call.path.ends_with("/records/create") {
            signal.notify_one();
        }
    })
    .await;
    let feature = "Feature: Waiting\n@id:long\nScenario: It waits\nGiven a table \"t\" with n: integer\nAnd alice has created \"r\"\nAnd 1 hour really passes\n";
    deployed.proxy.scratch.write("mine/simple-db/waiting.feature", feature);
    let child = deployed
        .check(&["simple-db/waiting"])
        .args(["--features", &deployed.proxy.scratch.path("mine")])
        .spawn()
        .unwrap();
    tokio::time::timeout(Duration::from_secs(120), writing.notified()).await.unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id().unwrap())])
            .status()
            .await
            .unwrap()
            .success()
    );
    Outcome::from(child.wait_with_output().await.unwrap()).expect(2, &["interrupted"]);
    assert_eq!(deployed.as_owner("simple-db", "/apps/list").await["apps"], json!([]));
}
