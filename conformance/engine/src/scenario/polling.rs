//! Repeats a check for as long as a manual lets a read trail a write.

use std::rc::Rc;
use std::time::{Duration, Instant};

use bythebook_spec::Lag;

use super::{ScenarioContext, Service};
use crate::contract::{Result, Stop};
use crate::wire::Exchange;

impl<S: Service> ScenarioContext<S> {
    /// Tries until it stops failing or the time is up.
    pub async fn poll<T>(
        &mut self,
        bound: Duration,
        mut attempt: impl AsyncFnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        let mut waited = Duration::ZERO;
        let mut pause = Duration::from_millis(20);
        loop {
            let is_last = waited >= bound;
            match attempt(self).await {
                Err(Stop::Failed(_)) if !is_last => self.session.pause(pause).await?,
                outcome if outcome.is_ok() => {
                    self.session.note_fruitful_wait(waited);
                    return outcome;
                }
                outcome => {
                    self.evidence.result.vain_waits += u32::from(!waited.is_zero());
                    return outcome;
                }
            }
            waited = start.elapsed();
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }

    /// How much longer the latest write may stay unseen.
    pub fn lag_left(&self) -> Duration {
        self.timing.last_write.map_or(Duration::ZERO, |at| self.session.read_wait().saturating_sub(at.elapsed()))
    }

    /// Notes that the scenario has not waited out a delay. If it then fails, it runs again with patience.
    pub fn retry_if_it_fails(&mut self) {
        self.evidence.result.hurried |= !self.attempt.is_patient;
    }

    /// Checks the last answer. Where the manual lets `part` of it lag behind a write, the call is
    /// repeated until the check holds.
    pub async fn verify(&mut self, part: Lag, mut check: impl AsyncFnMut(&mut Self, Rc<Exchange>) -> Result) -> Result {
        let first = self.exchanges.last()?;
        let bound = if self.service.lag(&first.call) >= part { self.lag_left() } else { Duration::ZERO };
        let mut unchecked = Some(Rc::clone(&first));
        self.poll(bound, async |world| {
            let exchange = match unchecked.take() {
                Some(exchange) => exchange,
                None => world.send(first.call.clone()).await?,
            };
            world.exchanges.set_last(&exchange);
            check(world, exchange).await
        })
        .await
    }
}
