//! A running server, and callers to act through.

use std::path::Path;

use bythebook_server::{Config, Server};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

pub struct Rig<S = Server> {
    pub server: S,
    target: toml::Table,
}

#[derive(Clone)]
pub struct Caller {
    pub url: String,
    pub authorization: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

/// An owner with an app, a database and the table `t`.
pub struct Db {
    pub user: String,
    pub app: String,
    pub owner: Caller,
}

pub async fn send(request: RequestBuilder) -> Answer {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let text = response.text().await.unwrap();
    Answer { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
}

pub fn client() -> Client {
    #[allow(deprecated, reason = "the server's own choice")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    static CLIENT: std::sync::LazyLock<Client> =
        std::sync::LazyLock::new(|| Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap());
    CLIENT.clone()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

pub fn on_disk(folder: &Path) -> Config {
    let mut config = Config::default();
    config.data = Some(folder.into());
    config
}

impl Rig {
    pub async fn start() -> Self {
        Self::with(Config::default()).await
    }

    pub async fn with(config: Config) -> Self {
        let server = Server::start(config).await.unwrap();
        Self::at(&server.target_file(), server)
    }
}

impl<S> Rig<S> {
    pub fn at(target_file: &str, server: S) -> Self {
        Self { target: target_file.parse().unwrap(), server }
    }

    pub fn admin(&self) -> Caller {
        let entry = |key: &str| self.target["control"][key].as_str().unwrap();
        Caller { url: format!("{}/v1", entry("url")), authorization: format!("Bearer {}", entry("token")) }
    }

    pub fn url(&self, service: &str) -> String {
        self.target["services"][service].as_str().unwrap().into()
    }

    pub async fn control(&self, path: &str, body: Value) -> Value {
        self.admin().ok(&format!("/{path}"), body).await
    }

    pub async fn read(&self, path: &str) -> Value {
        let admin = self.admin();
        send(client().get(format!("{}/{path}", admin.url)).header("authorization", admin.authorization)).await.json
    }

    pub async fn user(&self) -> String {
        text(&self.control("users", json!({})).await["user_id"])
    }

    pub async fn usage(&self, user: &str) -> u64 {
        self.read(&format!("users/{user}/usage")).await["stored_bytes"].as_u64().unwrap()
    }

    pub async fn mail_each_new_row(&self, db: &Db) {
        self.control(&format!("apps/{}/email", db.app), json!({"state": "ready"})).await;
        db.table().ok("/notify/set", json!({"new_row_email": "each"})).await;
    }

    /// The number of rows that each mail reports.
    pub async fn mail_counts(&self, user: &str) -> Vec<u64> {
        let mailbox = self.read(&format!("users/{user}/mailbox")).await;
        mailbox["messages"].as_array().unwrap().iter().filter_map(|mail| mail["count"].as_u64()).collect()
    }

    pub async fn advance(&self, user: &str, ms: u64) {
        self.control(&format!("users/{user}/clock"), json!({"advance_ms": ms})).await;
    }

    pub async fn set_account(&self, user: &str, changes: Value) {
        self.control(&format!("users/{user}/account"), changes).await;
    }

    pub async fn caller(&self, request: Value) -> Caller {
        let url = self.url(request["service"].as_str().unwrap());
        Caller { url, authorization: text(&self.control("credentials", request).await["headers"]["Authorization"]) }
    }

    pub async fn env_caller(&self, user: &str) -> Caller {
        self.caller(json!({"service": "simple-env", "kind": "user", "user_id": user})).await
    }

    /// `columns` is like `n: integer, s: text`.
    pub async fn db(&self, columns: &str, table: Value) -> Db {
        self.db_of(&self.user().await, columns, table).await
    }

    pub async fn db_of(&self, user: &str, columns: &str, mut table: Value) -> Db {
        let app = text(&self.control("apps", json!({"owner_id": user})).await["app_id"]);
        let owner = self
            .caller(json!({"service": "simple-db", "kind": "user", "user_id": user}))
            .await
            .under(&format!("/apps/{app}"));
        owner.ok("/create", json!({})).await;
        let column =
            |column: &str| column.split_once(": ").map(|(name, kind)| json!({"name": name, "type": kind})).unwrap();
        (table["table"], table["columns"]) = ("t".into(), columns.split(", ").map(column).collect());
        for group in ["read_group", "write_group"] {
            table[group] = table[group].take();
        }
        owner.ok("/tables/create", table).await;
        Db { user: user.into(), app, owner }
    }

    /// A new person who calls through the app, and their id.
    pub async fn guest(&self, db: &Db) -> (Caller, String) {
        let user = self.user().await;
        let caller =
            self.caller(json!({"service": "simple-db", "kind": "user", "user_id": user, "app_id": db.app})).await;
        (caller.under(&format!("/apps/{}/tables/t", db.app)), user)
    }

    pub async fn group(&self, owner: &str, members: &[&str]) -> String {
        let group = text(&self.control("groups", json!({"owner_id": owner})).await["group_id"]);
        for member in members {
            self.control(&format!("groups/{group}/members/add"), json!({"subject_type": "user", "subject_id": member}))
                .await;
        }
        group
    }
}

impl Db {
    pub fn table(&self) -> Caller {
        self.owner.under("/tables/t")
    }
}

impl Caller {
    pub fn under(&self, path: &str) -> Self {
        Self { url: format!("{}{path}", self.url), ..self.clone() }
    }

    /// The same credential and path, on a server that was started again.
    pub fn moved_to(&self, url: &str) -> Self {
        Self {
            url: format!("{url}{}", reqwest::Url::parse(&self.url).unwrap().path().trim_end_matches('/')),
            ..self.clone()
        }
    }

    /// Asks for no particular form.
    pub fn request(&self, path: &str) -> RequestBuilder {
        client().post(format!("{}{path}", self.url)).header("authorization", &self.authorization)
    }

    pub async fn raw(&self, path: &str, body: impl Into<reqwest::Body>) -> Answer {
        send(
            self.request(path)
                .header("accept", "application/json")
                .header("content-type", "application/json")
                .body(body),
        )
        .await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.raw(path, body.to_string()).await
    }

    pub async fn ok(&self, path: &str, body: Value) -> Value {
        let answer = self.post(path, body).await;
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        answer.json
    }

    /// Returns the record's path.
    pub async fn create(&self, fields: Value) -> String {
        format!("/records/{}", text(&self.ok("/records/create", json!({"fields": fields})).await["record"]["id"]))
    }

    /// The records of a whole walk.
    pub async fn walk(&self, mut request: Value) -> Vec<Value> {
        let mut records = Vec::new();
        loop {
            let page = self.ok("/records/list", request.clone()).await;
            records.extend(page["records"].as_array().unwrap().clone());
            request["cursor"] = page["next_cursor"].clone();
            if request["cursor"].is_null() {
                return records;
            }
        }
    }

    /// Starts an upload to the column `f`, and PUTs the bytes.
    pub async fn upload(&self, bytes: &'static str) -> Value {
        let ticket = self.ok("/files/f/upload/start", json!({"content_type": "text/plain"})).await;
        assert_eq!(
            send(client().put(text(&ticket["upload_url"])).header("content-type", "text/plain").body(bytes))
                .await
                .status,
            200
        );
        ticket
    }

    /// Returns the set's path.
    pub async fn new_set(&self) -> String {
        format!("/{}", text(&self.ok("/create", json!({})).await["id"]))
    }
}
