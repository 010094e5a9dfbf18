//! The state of one scenario: its own accounts, its last answers, and what it has shown so far.

mod cast;
mod phrase;
mod sending;
mod variables;
mod walk;

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use self::walk::Walk;
use crate::call::{Exchange, Form, Place};
use crate::expect::Expected;
use crate::outcome::{Answered, Failure, Result, ScenarioResult, Stop};
use crate::services::{Data, Lag};
use crate::session::Session;
use crate::subject::Subject;

/// cucumber makes a world from nothing, so the stage moves in afterwards.
#[derive(Default, cucumber::World)]
pub struct World(Option<Stage>);

pub struct Stage {
    pub session: Rc<Session>,
    pub subject: Rc<Subject>,
    pub cast: cast::Cast,
    /// The parameters of a call that names no others.
    pub place: Place,
    /// What `on "name"` stands for.
    pub places: HashMap<String, Place>,
    /// What `${name}` stands for.
    pub remembered: HashMap<String, Value>,
    /// The answers to the latest calls that were made at once.
    pub batch: Vec<Rc<Exchange>>,
    /// The first uniform 404 of each route in each form, which all later ones must equal.
    pub not_found: HashMap<(String, Form), Rc<Exchange>>,
    /// Every call so far.
    pub history: Vec<Rc<Exchange>>,
    last: Option<Rc<Exchange>>,
    data: Box<dyn Data>,
    knows_the_data: bool,
    patient: bool,
    is_cleaning_up: bool,
    last_write: Option<Instant>,
    membership_changed: Option<Instant>,
    /// Limits and recipes that the scenario has read, and that its next assertion will count for.
    consulted: BTreeSet<String>,
    result: ScenarioResult,
}

impl Stage {
    pub fn new(session: Rc<Session>, subject: Rc<Subject>, patient: bool) -> Self {
        Self {
            data: subject.service.new_data(),
            session,
            subject,
            patient,
            is_cleaning_up: false,
            cast: cast::Cast::default(),
            place: Place::new(),
            places: HashMap::new(),
            remembered: HashMap::new(),
            batch: Vec::new(),
            not_found: HashMap::new(),
            history: Vec::new(),
            knows_the_data: true,
            last: None,
            last_write: None,
            membership_changed: None,
            consulted: BTreeSet::new(),
            result: ScenarioResult::default(),
        }
    }

    /// The service's own record of what was written. Another service's step finds none.
    pub fn data<T: Data>(&mut self) -> Result<&mut T> {
        let service = self.subject.name().to_owned();
        (&mut *self.data as &mut dyn Any)
            .downcast_mut()
            .ok_or_else(|| Stop::trouble(format!("this step is not one of {service}'s")))
    }

    /// For calls whose order of effect nobody knows, such as a delete beside a create of the same key.
    pub fn lose_track_of_data(&mut self) {
        self.knows_the_data = false;
    }

    /// The answer that `Then` steps speak of.
    pub fn last(&self) -> Result<Rc<Exchange>> {
        self.last.clone().ok_or_else(|| Stop::trouble("there is no answer yet"))
    }

    pub fn set_last(&mut self, exchange: &Rc<Exchange>) {
        self.last = Some(Rc::clone(exchange));
    }

    pub fn fail(&self, exchange: &Exchange, expected: impl Into<String>) -> Stop {
        self.subject.failure(exchange, self.redact(&expected.into())).into()
    }

    /// A failure that shows one part of an answer in place of its body.
    pub fn fail_on(&self, exchange: Option<&Exchange>, expected: String, got: &str) -> Stop {
        let about = exchange.map(|exchange| self.subject.failure(exchange, "")).unwrap_or_default();
        Failure { expected: self.redact(&expected), got: crate::http::excerpt(&self.redact(got)), ..about }.into()
    }

    /// A look at what is stored fails the call whose effect it checks, not the route that it looks through.
    pub fn blame_last_call(&self, outcome: Result) -> Result {
        let obligation = self.last.as_ref().and_then(|last| self.subject.obligation_of(last));
        outcome.map_err(|stop| {
            stop.amend(|failure| {
                if !failure.in_set_up {
                    failure.obligation = obligation.or(failure.obligation.take());
                }
            })
        })
    }

    /// Checks an answer's status and code, and books it as evidence.
    pub fn assert(&mut self, exchange: &Exchange, expected: &Expected) -> Result {
        let accepted = expected.judge(&self.subject, exchange)?;
        self.result.cut_off |= exchange.answer.was_cut_off();
        self.result.evidence.extend(accepted.obligation);
        // Any input can draw a 400, so that status alone says nothing of a limit.
        let status = Some(exchange.answer.status).filter(|&status| status != 400);
        for limit in &self.subject.spec().limits {
            let states_nothing = limit.quantities.is_empty() && limit.patterns.is_empty() && limit.statuses.is_empty();
            if states_nothing || status.is_some_and(|status| limit.statuses.contains(&status)) {
                self.consulted.insert(self.subject.limit_id(&limit.id));
            }
        }
        self.asserted();
        Ok(())
    }

    /// Keeps a status for the access grids of the reports, and for what `explore` has reached.
    pub fn note_answer(&mut self, exchange: &Exchange, as_expected: bool) {
        self.result.answers.push(Answered {
            route: exchange.call.route.clone(),
            status: exchange.answer.status,
            code: exchange.answer.code().map(str::to_owned),
            as_expected,
        });
    }

    pub fn consult(&mut self, obligation: String) {
        self.consulted.insert(obligation);
    }

    /// Books an assertion that held.
    pub fn asserted(&mut self) {
        self.result.evidence.append(&mut self.consulted);
    }

    /// Starts the time in which reads may trail.
    pub fn data_changed(&mut self) {
        self.last_write = Some(Instant::now());
    }

    pub fn membership_changed(&mut self) {
        self.membership_changed = Some(Instant::now());
    }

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
                outcome => {
                    if !waited.is_zero() {
                        self.session.note_wait(waited, outcome.is_ok());
                    }
                    return outcome;
                }
            }
            waited = start.elapsed();
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }

    /// How much longer the latest write may stay unseen.
    pub fn lag_left(&self) -> Duration {
        self.last_write.map_or(Duration::ZERO, |at| self.session.read_wait().saturating_sub(at.elapsed()))
    }

    /// Checks the last answer. Where the manual lets `part` of it lag behind a write, the call is
    /// repeated until the check holds.
    pub async fn verify(&mut self, part: Lag, mut check: impl AsyncFnMut(&mut Self, Rc<Exchange>) -> Result) -> Result {
        let first = self.last()?;
        let bound = if self.subject.service.lag(&first.call) >= part { self.lag_left() } else { Duration::ZERO };
        let mut unchecked = Some(Rc::clone(&first));
        self.poll(bound, async |stage| {
            let exchange = match unchecked.take() {
                Some(exchange) => exchange,
                None => stage.send(first.call.clone()).await?,
            };
            stage.set_last(&exchange);
            check(stage, exchange).await
        })
        .await
    }

    /// Deletes what the scenario made. Trouble here is reported apart from the verdict.
    pub async fn strike(mut self) -> ScenarioResult {
        let mut result = std::mem::take(&mut self.result);
        if !self.session.keep {
            result.clean_up_trouble = self.clean_up().await;
        }
        result
    }

    async fn clean_up(&mut self) -> Vec<String> {
        let mut trouble = Vec::new();
        self.is_cleaning_up = true;
        for (path, body) in std::mem::take(&mut self.cast.restores) {
            trouble.extend(self.session.control.post(&path, body).await.err().map(Stop::into_cause));
        }
        for call in self.data.leftovers(&self.cast.unregistered) {
            match self.send(call).await {
                Ok(exchange) if exchange.answer.is_success() || exchange.answer.status == 404 => {}
                Ok(exchange) => {
                    trouble.push(format!("{} answered {}", exchange.request_line(), exchange.answer.summary()))
                }
                Err(stop) => {
                    // A target that does not answer would cost the whole wait for each call.
                    trouble.push(stop.into_cause());
                    break;
                }
            }
        }
        trouble
    }
}

impl World {
    pub fn enter(&mut self, stage: Stage) {
        self.0 = Some(stage);
    }

    pub fn leave(&mut self) -> Option<Stage> {
        self.0.take()
    }
}

/// cucumber asks for this. The stage holds credentials, so it shows nothing.
impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("World")
    }
}

impl Deref for World {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        self.0.as_ref().expect("the hook before each scenario sets the stage")
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Stage {
        self.0.as_mut().expect("the hook before each scenario sets the stage")
    }
}
