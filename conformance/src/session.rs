//! What all scenarios of a run share.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::control::Control;
use crate::credential::Secrets;
use crate::outcome::{Result, Stop};
use crate::{Error, Target, http};

/// After this many waits in vain the verdict is settled, and further ones are kept short.
const VAIN_WAITS: u32 = 32;

pub struct Session {
    pub client: reqwest::Client,
    pub control: Control,
    pub target: Target,
    pub secrets: Rc<Secrets>,
    /// Leave each scenario's data in place.
    pub keep: bool,
    /// Ends every scenario at its next call, though it still cleans up.
    pub abort: CancellationToken,
    /// The target has shown that memberships need their delay, so no more attempts are spent on haste.
    pub target_lags: Cell<bool>,
    next_request: Cell<Instant>,
    vain_waits: Cell<u32>,
    longest_fruitful_wait: Cell<Duration>,
}

impl Session {
    pub async fn open(
        target: &Target,
        secrets: &Rc<Secrets>,
        keep: bool,
        abort: CancellationToken,
    ) -> std::result::Result<Self, Error> {
        let client = http::client(target.waits.answer())?;
        Ok(Self {
            control: Control::connect(client.clone(), target, secrets).await?,
            client,
            target: target.clone(),
            secrets: Rc::clone(secrets),
            keep,
            abort,
            target_lags: Cell::new(false),
            next_request: Cell::new(Instant::now()),
            vain_waits: Cell::new(0),
            longest_fruitful_wait: Cell::default(),
        })
    }

    /// Sleeps, unless the run is being ended.
    pub async fn pause(&self, duration: Duration) -> Result {
        if !self.abort.is_cancelled() && duration.is_zero() {
            return Ok(());
        }
        self.abort.run_until_cancelled(tokio::time::sleep(duration)).await.ok_or_else(|| Stop::trouble("interrupted"))
    }

    /// Holds calls to a deployed service to the target file's rate.
    pub async fn throttle(&self, calls: usize) {
        let Some(ready_made) = &self.target.ready_made else { return };
        let slot = self.next_request.get().max(Instant::now());
        self.next_request.set(slot + Duration::from_secs(1) * calls as u32 / ready_made.requests_per_second.get());
        tokio::time::sleep_until(slot.into()).await;
    }

    /// A target that is broken for every read would otherwise cost the whole wait in each scenario.
    pub fn read_wait(&self) -> Duration {
        let full = self.target.waits.read();
        if self.vain_waits.get() < VAIN_WAITS {
            full
        } else {
            full.min(self.longest_fruitful_wait.get() * 4 + Duration::from_millis(500))
        }
    }

    pub fn note_wait(&self, waited: Duration, was_fruitful: bool) {
        if was_fruitful {
            self.longest_fruitful_wait.set(self.longest_fruitful_wait.get().max(waited));
        } else {
            self.vain_waits.set(self.vain_waits.get() + 1);
        }
    }
}
