//! What the names in a `${...}` stand for.

use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::Stage;
use crate::caller::{OTHER_APP, OWNER, STRANGERS_APP, THE_APP, is_person};
use crate::outcome::{Result, Stop};
use crate::template::{self, Piece, Variables};

/// Names whose value is asked of the control API each time.
const LIVE: [&str; 2] = ["stored_bytes", "mailbox"];

impl Stage {
    /// The text with each expression replaced by its value.
    pub async fn render(&mut self, text: &str) -> Result<String> {
        let mut rendered = String::new();
        for piece in template::pieces(text)? {
            match piece {
                Piece::Text(text) => rendered += text,
                Piece::Expression(expression) => rendered += &template::spell(&self.required(expression).await?),
            }
        }
        Ok(rendered)
    }

    pub async fn render_json(&mut self, text: &str) -> Result<Value> {
        let rendered = self.render(text).await?;
        serde_json::from_str(&rendered).map_err(|error| Stop::trouble(format!("`{text}` is not JSON: {error}")))
    }

    /// Like [`Self::render_json`], and `{}` for a part of a step that was left out.
    pub async fn render_object(&mut self, text: &str) -> Result<Value> {
        self.render_json(if text.is_empty() { "{}" } else { text }).await
    }

    pub async fn render_number(&mut self, text: &str) -> Result<u64> {
        self.render_json(text).await?.as_u64().ok_or_else(|| Stop::trouble(format!("`{text}` is not a whole number")))
    }

    /// The words between a step's quotes, with JSON's escapes.
    pub async fn render_quoted(&mut self, text: &str) -> Result<String> {
        Ok(crate::json::text(&self.render_json(&format!("\"{text}\"")).await?).to_owned())
    }

    /// The value of an expression. One that leads nowhere means that an answer lacked something.
    pub async fn required(&mut self, expression: &str) -> Result<Value> {
        let value = self.evaluate(expression).await?;
        value.ok_or_else(|| match &self.last {
            Some(last) => self.fail(last, format!("a value for {expression}")),
            None => Stop::trouble(format!("`{expression}` has no value")),
        })
    }

    pub async fn evaluate(&mut self, expression: &str) -> Result<Option<Value>> {
        let names = template::names(expression)?;
        let mut variables = Variables::new();
        for name in &names {
            variables.insert(name.clone(), minijinja::Value::from_serialize(self.variable(name).await?));
        }
        match template::evaluate(expression, &variables) {
            // Arithmetic on a field that an answer lacks, or has in another type.
            Err(Stop::Trouble(cause)) if names.iter().any(|name| self.came_from_an_answer(name)) => {
                Err(self.fail(&*self.last()?, format!("an answer that fits ({cause})")))
            }
            outcome => outcome,
        }
    }

    pub fn is_live(expression: &str) -> Result<bool> {
        Ok(template::names(expression)?.iter().any(|name| LIVE.contains(&name.as_str())))
    }

    /// The time on the owner's account.
    pub async fn now_ms(&mut self) -> Result<u64> {
        if !self.session.control.has("clock") {
            return Ok(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64);
        }
        self.advance_clock(0).await
    }

    pub async fn advance_clock(&mut self, ms: u64) -> Result<u64> {
        let path = self.account_path(OWNER, "clock").await?;
        self.cast.clock_jumps += u32::from(ms > 0);
        let now = self
            .session
            .control
            .with("clock")?
            .read(&path, Some(json!({"advance_ms": ms})), "now_ms", Value::is_u64)
            .await?;
        Ok(now.as_u64().unwrap_or_default())
    }

    fn came_from_an_answer(&self, name: &str) -> bool {
        matches!(name, "answer" | "answers" | "headers") || (self.last.is_some() && self.remembered.contains_key(name))
    }

    async fn variable(&mut self, name: &str) -> Result<Value> {
        if let Some(value) = self.remembered.get(name) {
            return Ok(value.clone());
        }
        let subject = Rc::clone(&self.subject);
        if let Some(named) = subject.contract.limit_values().get(name) {
            self.consult(subject.limit_id(&named.limit));
            return Ok(named.value.clone());
        }
        Ok(match name {
            "answer" => self.last()?.document(),
            "answers" => self
                .batch
                .iter()
                .filter(|exchange| exchange.answer.is_success())
                .map(|exchange| exchange.document())
                .collect(),
            "body" => self.last()?.answer.text().into(),
            "headers" => {
                let last = self.last()?;
                let headers = last.answer.headers.iter();
                headers.map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))).collect()
            }
            "now" => self.now_ms().await?.into(),
            "stored_bytes" => self.read_account("storage", "usage", "stored_bytes", Value::is_u64).await?,
            "mailbox" => self.read_account("email", "mailbox", "messages", Value::is_array).await?,
            THE_APP | OTHER_APP | STRANGERS_APP => json!({"id": self.app(name).await?}),
            _ if is_person(name) => {
                let person = self.person(name).await?;
                json!({"id": person.id, "handle": person.handle})
            }
            _ => return Err(Stop::not_in_spec(format!("limit value `{name}`, and no step gives that name"))),
        })
    }

    async fn read_account(
        &mut self,
        capability: &str,
        call: &str,
        field: &str,
        is_right: fn(&Value) -> bool,
    ) -> Result<Value> {
        let path = self.account_path(OWNER, call).await?;
        self.session.control.with(capability)?.read(&path, None, field, is_right).await
    }
}
