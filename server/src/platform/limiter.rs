//! The gateway's limit on how often others call through an app.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{App, Caller, Platform};
use crate::error::{Error, Result};
use crate::store::Key;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// New for each policy, so that none inherits a count.
    pub id: String,
    pub max_requests: u64,
    pub window_ms: u64,
    pub started_ms: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Window {
    policy: String,
    number: u64,
    requests: u64,
}

impl Platform {
    /// Counts a call in the app's fixed window. `now_ms` is on the owner's clock.
    pub async fn count_call(&self, service: &str, app: &App, caller: &Caller, now_ms: u64) -> Result {
        let is_counted =
            caller.app() == Some(app.id) && !matches!(caller, Caller::Person { id, .. } if *id == app.owner);
        let Some(policy) = app.limits.get(service).filter(|_| is_counted) else { return Ok(()) };
        let elapsed = now_ms.saturating_sub(policy.started_ms);
        let number = elapsed / policy.window_ms;
        let count = |window: &mut Window| {
            if window.policy != policy.id || window.number < number {
                *window = Window { policy: policy.id.clone(), number, requests: 0 };
            }
            if window.requests >= policy.max_requests {
                return Err(Error::refused(429, "rate_limited", "This app is called too often. Try again later.")
                    .with(|refusal| {
                        refusal.retry_after =
                            Some(Duration::from_millis(policy.window_ms - elapsed % policy.window_ms));
                        refusal.always_json = true;
                    }));
            }
            window.requests += 1;
            Ok(())
        };
        let _turn = self.locks.hold(format!("limiter {}", app.id)).await;
        self.store
            .update(&Key::new(format!("app#{}", app.id), format!("window#{service}")), || Ok(Window::default()), count)
            .await
    }
}
