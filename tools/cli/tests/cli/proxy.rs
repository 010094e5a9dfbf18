//! The reference server behind a proxy that a test can make lie.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode};
use bytes::Bytes;
use bythebook_server::{Config, Server};
use bythebook_test_support::client_builder;
pub use bythebook_test_support::listen;
use futures::future::BoxFuture;
use serde_json::Value;

use crate::command::{Outcome, Scratch, run};

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub upstream: String,
    pub client: reqwest::Client,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Proxy {
    pub scratch: Scratch,
    pub target: String,
    pub token: String,
    /// The server's own target file, which goes around the proxy.
    pub direct: toml::Table,
    _server: Server,
}

impl Call {
    pub async fn forward(&self) -> Answer {
        let mut headers = self.headers.clone();
        headers.remove("content-length");
        let request = self.client.request(self.method.clone(), format!("{}{}", self.upstream, self.path));
        let response = request.headers(headers).body(self.body.clone()).send().await.unwrap();
        Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.bytes().await.unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url().query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// The same call with a query parameter set, or with `None` taken away.
    pub fn with_query(&self, name: &str, value: Option<&str>) -> Self {
        let (before, mut url) = (self.url(), self.url());
        let others = before.query_pairs().filter(|(key, _)| key != name);
        url.query_pairs_mut().clear().extend_pairs(others).extend_pairs(value.map(|value| (name, value)));
        Self { path: format!("{}?{}", url.path(), url.query().unwrap_or_default()), ..self.clone() }
    }

    fn url(&self) -> reqwest::Url {
        format!("{}{}", self.upstream, self.path).parse().unwrap()
    }

    pub fn with(&self, body: &Value) -> Self {
        Self { body: body.to_string().into(), ..self.clone() }
    }
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Changes a JSON object, and leaves any other body alone.
    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut json = self.json();
        if json.is_object() {
            change(&mut json);
            self.body = json.to_string().into();
        }
    }
}

/// Returns the URL of a listener whose calls to `upstream` go through `handle`.
pub async fn relay(
    upstream: &str,
    handle: impl Fn(Call) -> BoxFuture<'static, Answer> + Clone + Send + Sync + 'static,
) -> String {
    let client = client_builder().redirect(reqwest::redirect::Policy::none());
    // A call on a connection that has long been idle may race the server's closing of it.
    let client = client.pool_idle_timeout(std::time::Duration::from_secs(1)).build().unwrap();
    let upstream = upstream.to_owned();
    let answer = async move |request: Request| {
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let (method, path, headers) = (parts.method, parts.uri.to_string(), parts.headers);
        let mut answer = handle(Call { method, path, headers, body, upstream, client }).await;
        answer.headers.remove("content-length");
        answer.headers.remove("transfer-encoding");
        (StatusCode::from_u16(answer.status).unwrap(), answer.headers, answer.body)
    };
    listen(Router::new().fallback(answer)).await
}

impl Proxy {
    /// Forwards each call, and lets `change` alter the answer.
    pub async fn tampering(change: impl Fn(&Call, &mut Answer) + Clone + Send + Sync + 'static) -> Self {
        Self::start(move |call| {
            let change = change.clone();
            Box::pin(async move {
                let mut answer = call.forward().await;
                change(&call, &mut answer);
                answer
            })
        })
        .await
    }

    /// The control API goes through `handle` too, under `/v1/`.
    pub async fn start(handle: impl Fn(Call) -> BoxFuture<'static, Answer> + Send + Sync + 'static) -> Self {
        let (server, handle) = (Server::start(Config::default()).await.unwrap(), Arc::new(handle));
        let mut text = server.target_file();
        for (_, upstream) in server.addresses() {
            let handle = Arc::clone(&handle);
            let front = relay(&upstream, move |call| handle(call)).await;
            text = text.replace(&format!("\"{upstream}\""), &format!("\"{front}\""));
        }
        let (scratch, direct): (_, toml::Table) = (Scratch::new(), server.target_file().parse().unwrap());
        let token = direct["control"]["token"].as_str().unwrap().into();
        Self { target: scratch.write("target.toml", text), token, scratch, direct, _server: server }
    }

    /// For a test whose failures would otherwise be waited out.
    pub fn with_short_waits(self) -> Self {
        self.scratch
            .write("target.toml", self.scratch.read("target.toml") + "[waits]\nread_ms = 200\nmembership_ms = 0\n");
        self
    }

    pub async fn check(&self, args: &[&str]) -> Outcome {
        run(&[&["check", "--target", &self.target], args].concat()).await
    }

    pub async fn control(&self, path: &str, body: Value) -> Value {
        let url = format!("{}/v1/{path}", self.direct["control"]["url"].as_str().unwrap());
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        client.post(url).bearer_auth(&self.token).json(&body).send().await.unwrap().json().await.unwrap()
    }
}
