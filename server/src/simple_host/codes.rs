//! Sign-in codes. Each works once, and only where it was asked for.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::mail::Email;
use super::site::{Site, account_key};
use super::{MINUTE_MS, SimpleHost, reply};
use crate::error::{Error, Result};
use crate::store::{Expect, Key, Write};

/// The manual states this for a visitor's code.
const MAX_GUESSES: u32 = 3;
/// Each new code brings new guesses, so an address gets only so many in a code's lifetime.
const MAX_CODES: u32 = 10;

#[derive(Clone, Serialize, Deserialize)]
struct Challenge {
    code: String,
    expires_ms: u64,
    wrong_guesses: u32,
    /// How many codes were sent before this one, since `counted_from_ms`.
    earlier_codes: u32,
    counted_from_ms: u64,
}

/// One address that signs in at one place.
pub struct SignIn<'a> {
    pub host: &'a SimpleHost,
    pub email: &'a str,
    /// `None` where the code is for an API key.
    pub site: Option<&'a Site>,
    pub now_ms: u64,
}

impl SignIn<'_> {
    pub async fn send_code(&self) -> Result<Response> {
        let Self { host, email, now_ms, .. } = *self;
        let life_ms = host.limits.code_ms;
        let code: String = (0..host.limits.code_digits).map(|_| rand::random_range('0'..='9')).collect();
        let last = host.platform.store.get::<Challenge>(&self.key()).await?;
        let recent = last.as_ref().filter(|last| last.counted_from_ms + life_ms > now_ms);
        let (earlier_codes, counted_from_ms) =
            recent.map_or((0, now_ms), |last| (last.earlier_codes + 1, last.counted_from_ms));
        if earlier_codes >= MAX_CODES {
            return Err(reply::rate_limited(Duration::from_millis(counted_from_ms + life_ms - now_ms)));
        }
        let expires_ms = now_ms + life_ms;
        let challenge = Challenge { code: code.clone(), expires_ms, wrong_guesses: 0, earlier_codes, counted_from_ms };
        let challenge = Write::put(self.key(), &challenge)?.only_if(Expect::as_read(last.as_ref()));
        let message = Email {
            sent_at_ms: now_ms,
            subject: "Your sign-in code".into(),
            text: format!("Your sign-in code is {code}. It is good for {} minutes.\n", life_ms / MINUTE_MS),
            code: Some(code.clone()),
            ..Email::default()
        };
        host.platform.store.commit(vec![challenge, message.deliver(email)?]).await?;
        if let Some(terminal) = &host.terminal {
            let place = self.site.map_or("an API key".into(), |site| format!("the site {}", site.name));
            // A terminal that nobody reads must not hold the request up.
            let _ = terminal.try_send(format!("Sign-in code of {email} for {place}: {code}"));
        }
        let answer = json!({"message": "A code is on its way.", "email": email, "expires_in_seconds": life_ms / 1000});
        Ok(reply::with_status(StatusCode::ACCEPTED, answer))
    }

    /// Counts a wrong guess. For the right one, it returns the write that uses the code up.
    pub async fn check(&self, guess: &str) -> Result<Write> {
        let store = &self.host.platform.store;
        let invalid = || Error::refused(401, "invalid_code", "the code is wrong or has expired");
        let challenge = (store.get::<Challenge>(&self.key()).await?)
            .filter(|found| found.expires_ms > self.now_ms && found.wrong_guesses < MAX_GUESSES)
            .ok_or_else(invalid)?;
        if guess == challenge.code {
            return Ok(challenge.delete());
        }
        let counted = Challenge { wrong_guesses: challenge.wrong_guesses + 1, ..challenge.value.clone() };
        store.commit(vec![challenge.replace(&counted)?]).await.and(Err(invalid()))
    }

    fn key(&self) -> Key {
        let name = self.site.map_or("code".into(), |site| format!("code#{}", site.id));
        Key::new(account_key(self.email).partition, name)
    }
}
