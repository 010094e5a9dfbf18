//! A Simple Host site, and callers to act through.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{Answer, Rig, client, send, text};

pub struct Site {
    pub name: String,
    pub user: String,
    pub owner_email: String,
    pub key: SiteCaller,
    origin: String,
}

#[derive(Clone)]
pub struct SiteCaller {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
}

impl<S> Rig<S> {
    pub async fn site(&self) -> Site {
        let user = self.user().await;
        let made = self.control("sites", json!({"owner_id": user})).await;
        let name = text(&made["site"]);
        let key = self.control("credentials", json!({"service": "simple-host", "kind": "user", "user_id": user})).await;
        let url = format!("{}/v1/sites/{name}", self.url("simple-host"));
        let key = SiteCaller { url, headers: vec![("x-api-key", text(&key["headers"]["X-API-Key"]))] };
        Site { name, user, owner_email: text(&made["owner_email"]), key, origin: text(&made["origins"]["site"]) }
    }

    pub async fn visitor(&self, site: &Site, email: &str) -> SiteCaller {
        let session = self.control(&format!("sites/{}/visitors", site.name), json!({"email": email})).await;
        (site.nobody().with("cookie", &text(&session["headers"]["Cookie"])))
            .with("host", site.origin.trim_start_matches("http://"))
            .with("x-sh-csrf", "1")
    }
}

impl Site {
    pub fn nobody(&self) -> SiteCaller {
        SiteCaller { url: self.key.url.clone(), headers: Vec::new() }
    }
}

impl SiteCaller {
    /// The same credential and path, on another server.
    pub fn moved_to(&self, url: &str) -> Self {
        Self { url: format!("{url}{}", reqwest::Url::parse(&self.url).unwrap().path()), ..self.clone() }
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        Self { url: self.url.clone(), headers: [self.headers.clone(), vec![(header, value.into())]].concat() }
    }

    /// `call` is a method and a path within the site.
    pub async fn send(&self, call: &str, body: impl ToString) -> Answer {
        let (method, path) = call.split_once(' ').unwrap();
        let request = client().request(method.parse::<Method>().unwrap(), format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        send(request.body(body.to_string())).await
    }

    pub async fn ok(&self, call: &str, body: impl ToString) -> Value {
        let answer = self.send(call, body).await;
        assert!(answer.status < 300, "{call}: {}", answer.text);
        answer.json
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), "").await
    }

    pub async fn refusal(&self, call: &str, body: impl ToString) -> String {
        let answer = self.send(call, body).await;
        let code = answer.json["code"].as_str().or(answer.json["error"]["code"].as_str());
        format!("{} {}", answer.status, code.unwrap_or_default())
    }
}
