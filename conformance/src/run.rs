//! Runs the planned scenarios side by side through cucumber's runner.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cucumber::event::{self, Cucumber, StepError};
use cucumber::{Runner as _, World as _, gherkin, runner};
use futures::{FutureExt, StreamExt, stream};

use crate::known_failures::KnownFailures;
use crate::ledger::blamed;
use crate::outcome::{ScenarioResult, Stop};
use crate::plan::Planned;
use crate::report::Progress;
use crate::session::Session;
use crate::stage::{Stage, World};
use crate::{Error, Options};

const DEFAULT_JOBS: usize = 16;
/// Patient scenarios mostly sleep.
const DEFAULT_PATIENT_JOBS: usize = 64;

/// What a run found, by scenario id. A scenario that `--fail-fast` kept from starting has no entry.
#[derive(Default)]
pub struct Results {
    pub scenarios: HashMap<String, ScenarioResult>,
    pub known: KnownFailures,
    pub missing_capabilities: Vec<String>,
    pub wait_overrides: Vec<String>,
}

/// One attempt at a scenario.
///
/// A change of membership may take seconds to hold, and a write cannot be polled for that without
/// changing data. So a scenario first runs without waiting, and only if it then fails does it run
/// again patiently, waiting out the manual's bound after each change. The patient run decides.
#[derive(Clone)]
struct Attempt {
    planned: Rc<Planned>,
    patient: bool,
}

struct Run {
    session: Rc<Session>,
    jobs: Option<usize>,
    known: KnownFailures,
    fail_fast: bool,
    progress: Progress,
    results: HashMap<String, ScenarioResult>,
    trouble: Option<Error>,
    stopped: bool,
}

/// What the hooks of one pass through cucumber share with the loop that reads its events.
#[derive(Default)]
struct Pass {
    attempts: HashMap<String, Attempt>,
    finished: RefCell<HashMap<String, ScenarioResult>>,
    halted: Cell<bool>,
}

pub async fn run(
    session: &Rc<Session>,
    options: &Options,
    scenarios: &[Rc<Planned>],
    progress: Progress,
) -> Result<Results, Error> {
    let selected = scenarios.iter().filter(|planned| planned.selected);
    let mut queue: Vec<Attempt> =
        selected.map(|planned| Attempt { planned: Rc::clone(planned), patient: false }).collect();
    let mut run = Run {
        session: Rc::clone(session),
        // Ready-made credentials give all scenarios the same apps.
        jobs: if session.target.ready_made.is_some() { Some(1) } else { options.jobs },
        fail_fast: options.fail_fast,
        known: KnownFailures::parse(options.known_failures.as_deref().unwrap_or_default()),
        progress,
        results: HashMap::new(),
        trouble: None,
        stopped: false,
    };
    while !queue.is_empty() && !run.stopped {
        queue = run.pass(queue).await;
    }
    run.progress.finish();
    if let Some(trouble) = run.trouble {
        return Err(trouble);
    }
    let missing_capabilities = options.required.iter().filter(|name| !session.control.has(name)).cloned().collect();
    Ok(Results {
        scenarios: run.results,
        known: run.known,
        missing_capabilities,
        wait_overrides: session.target.waits.overrides(),
    })
}

impl Run {
    /// Returns the attempts that are still to be made.
    async fn pass(&mut self, mut queue: Vec<Attempt>) -> Vec<Attempt> {
        queue.iter_mut().for_each(|attempt| attempt.patient |= self.session.target_lags.get());
        let attempts = queue.iter().map(|attempt| (attempt.planned.id.clone(), attempt.clone())).collect();
        let pass = Rc::new(Pass { attempts, ..Pass::default() });
        let scenarios = queue.iter().map(|attempt| attempt.planned.scenario.clone()).collect();
        let mut events = Box::pin(self.events(scenarios, &pass));
        let mut stops = HashMap::new();
        let (mut doubted, mut unstarted) = (Vec::new(), Vec::new());
        while let Some((id, event)) = events.next().await {
            match event {
                event::Scenario::Step(step, event::Step::Failed(_, _, _, error)) => {
                    stops.insert(
                        id,
                        (stop_of(&error), (step.position.line, format!("{} {}", step.keyword.trim(), step.value))),
                    );
                }
                event::Scenario::Finished => {
                    let attempt = pass.attempts[&id].clone();
                    let Some(mut result) = pass.finished.borrow_mut().remove(&id) else {
                        if !pass.halted.get() {
                            self.give_up(format!("{id} ended without a result"));
                        }
                        unstarted.push(attempt);
                        continue;
                    };
                    (result.stop, result.stopped_at) = stops.remove(&id).unzip();
                    if result.hurried && matches!(&result.stop, Some(Stop::Failed(failure)) if !failure.in_race) {
                        doubted.push(Attempt { patient: true, ..attempt });
                    } else {
                        self.book(&attempt, result);
                    }
                    pass.halted.set(self.stopped || (self.fail_fast && !doubted.is_empty()));
                }
                _ => {}
            }
        }
        doubted.extend(unstarted);
        doubted
    }

    fn events(
        &self,
        scenarios: Vec<gherkin::Scenario>,
        pass: &Rc<Pass>,
    ) -> impl futures::Stream<Item = (String, event::Scenario<World>)> + use<> {
        let feature =
            gherkin::Feature::builder().keyword("Feature".into()).name(String::new()).scenarios(scenarios).build();
        let is_patient = pass.attempts.values().all(|attempt| attempt.patient);
        let (session, before, after) = (Rc::clone(&self.session), Rc::clone(pass), Rc::clone(pass));
        runner::Basic::<World>::default()
            .steps(World::collection())
            .max_concurrent_scenarios(self.jobs.unwrap_or(if is_patient { DEFAULT_PATIENT_JOBS } else { DEFAULT_JOBS }))
            .before(move |_, _, scenario, world| {
                // A failed hook is cucumber's only way to leave out a scenario that it has queued.
                assert!(!before.halted.get(), "the pass is halted");
                let attempt = &before.attempts[&scenario.name];
                world.enter(Stage::new(Rc::clone(&session), Rc::clone(&attempt.planned.subject), attempt.patient));
                async {}.boxed_local()
            })
            .after(move |_, _, scenario, _, world| {
                let pass = Rc::clone(&after);
                async move {
                    if let Some(stage) = world.and_then(World::leave) {
                        let result = stage.strike().await;
                        pass.finished.borrow_mut().insert(scenario.name.clone(), result);
                    }
                }
                .boxed_local()
            })
            .run(stream::iter([Ok(feature)]), runner::basic::Cli::default())
            .filter_map(|event| async move {
                match event.ok()?.into_inner() {
                    Cucumber::Feature(_, event::Feature::Scenario(scenario, retryable)) => {
                        Some((scenario.name.clone(), retryable.event))
                    }
                    _ => None,
                }
            })
    }

    fn book(&mut self, attempt: &Attempt, result: ScenarioResult) {
        let planned = &attempt.planned;
        if let Some(Stop::Trouble(cause)) = &result.stop {
            let line = result.stopped_at.as_ref().map_or(0, |(line, _)| *line);
            let left: String = result
                .clean_up_trouble
                .iter()
                .map(|trouble| format!("\n  and could not clean up: {trouble}"))
                .collect();
            return self.give_up(format!("{cause}\n  in {} ({}:{line}){left}", planned.id, planned.file));
        }
        let failed = matches!(result.stop, Some(Stop::Failed(_)));
        self.session.target_lags.update(|lags| lags || (attempt.patient && !failed));
        let failure =
            if let Some(Stop::Failed(failure)) = &result.stop { Some(blamed(planned, failure)) } else { None };
        let mut blames = failure
            .into_iter()
            .chain(result.mismatches.iter().map(|mismatch| Vec::from_iter(mismatch.obligation.clone())));
        self.stopped |= self.fail_fast && blames.any(|blamed| !self.known.excuse(planned, &blamed));
        self.progress.tick(&planned.id, failed);
        self.results.insert(planned.id.clone(), result);
    }

    fn give_up(&mut self, cause: String) {
        self.trouble.get_or_insert(Error(cause));
        self.stopped = true;
        self.session.abort.cancel();
    }
}

fn stop_of(error: &StepError) -> Stop {
    match error {
        StepError::Panic(payload) if payload.is::<String>() => {
            Stop::from_panic(payload.downcast_ref::<String>().map_or("", String::as_str))
        }
        other => Stop::trouble(other.to_string()),
    }
}
