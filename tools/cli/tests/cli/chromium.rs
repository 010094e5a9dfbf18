//! Drives pages in Chromium, through its DevTools protocol on a pipe.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

use crate::command::Scratch;
use crate::served::until;

pub struct Chromium {
    pipe: Mutex<Pipe>,
    _process: Child,
    _profile: Scratch,
}

struct Pipe {
    commands: ChildStdin,
    messages: BufReader<ChildStdout>,
    last_id: u64,
}

/// A tab with cookies of its own.
pub struct Tab<'a> {
    browser: &'a Chromium,
    session: Value,
}

impl Chromium {
    /// Only names under `localhost` can be reached.
    pub fn start() -> Self {
        let (profile, mut command) = (Scratch::new(), Command::new("sh"));
        // Chromium reads commands from descriptor 3, and writes to 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#, "sh", "--remote-debugging-pipe"]);
        command.args(["--headless", "--no-sandbox", "--disable-background-networking"]);
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE *.localhost");
        command.arg(format!("--user-data-dir={}", profile.path("")));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let (commands, messages) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        Self { pipe: Mutex::new(Pipe { commands, messages, last_id: 0 }), _process: process, _profile: profile }
    }

    pub async fn open(&self, url: &str) -> Tab<'_> {
        let call = async |method, params| self.send(json!({"method": method, "params": params})).await["result"].take();
        let context = call("Target.createBrowserContext", json!({})).await["browserContextId"].take();
        let target = call("Target.createTarget", json!({"url": "about:blank", "browserContextId": context})).await;
        let mut attached =
            call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true})).await;
        let tab = Tab { browser: self, session: attached["sessionId"].take() };
        tab.go(url).await;
        tab
    }

    async fn send(&self, mut command: Value) -> Value {
        let mut pipe = self.pipe.lock().await;
        pipe.last_id += 1;
        command["id"] = pipe.last_id.into();
        pipe.commands.write_all(format!("{command}\0").as_bytes()).await.unwrap();
        loop {
            let mut bytes = Vec::new();
            pipe.messages.read_until(0, &mut bytes).await.unwrap();
            let message: Value = serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium runs")).unwrap();
            if message["id"] == command["id"] {
                return message;
            }
        }
    }
}

impl Tab<'_> {
    pub async fn go(&self, url: &str) {
        self.run("window.isLeft = true").await;
        self.call("Page.navigate", json!({"url": url})).await;
        self.wait_until("!window.isLeft").await;
    }

    /// What an async function with this body returns in the page.
    pub async fn run(&self, body: &str) -> Value {
        self.try_run(body).await.unwrap_or_else(|error| panic!("{body}: {error}"))
    }

    /// Also waits for the page to load, and so lasts through a navigation.
    pub async fn wait_until(&self, condition: &str) {
        let body = format!("return document.readyState === 'complete' && Boolean({condition})");
        until(condition, async || self.try_run(&body).await == Ok(true.into())).await;
    }

    pub async fn shows(&self, text: &str) {
        self.wait_until(&format!("document.body.innerText.includes({})", json!(text))).await;
    }

    pub async fn fill(&self, name: &str, text: &str) {
        let input = format!("document.querySelector('input[name={name}]')");
        self.wait_until(&format!("{input}.checkVisibility()")).await;
        self.run(&format!("{input}.value = {}", json!(text))).await;
    }

    /// Clicks the first button that has this label.
    pub async fn press(&self, label: &str) {
        let button = format!("[...document.querySelectorAll('button')].find((b) => b.innerText === {})", json!(label));
        self.wait_until(&format!("{button}.checkVisibility() && !{button}.disabled")).await;
        // The answer would be lost if the click left the page first.
        self.run(&format!("setTimeout(() => {button}.click())")).await;
    }

    async fn try_run(&self, body: &str) -> Result<Value, String> {
        let expression = format!("(async () => {{ {body} }})()");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", params).await;
        match answer.get("error").or(answer["result"].get("exceptionDetails")) {
            Some(error) => Err(error.to_string()),
            None => Ok(answer["result"]["result"]["value"].take()),
        }
    }

    async fn call(&self, method: &str, params: Value) -> Value {
        self.browser.send(json!({"sessionId": self.session, "method": method, "params": params})).await
    }
}
