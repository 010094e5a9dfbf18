//! Runs episodes until one fails or the time is up, and tells what came of it.

use std::fmt::{self, Formatter};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::Reach;
use super::shrink::shrink;
use super::trial::{Trial, Trials};
use crate::contract::{ScenarioResult, Stop};
use crate::error::Error;
use crate::run::{EPISODES, Planned, episodes};
use crate::scenario::{Episode, FeatureText, Model, Suite};
use crate::target::Session;

/// The clock is read between batches.
const BATCH: u64 = 24;

/// The result of `explore`. [`Display`](fmt::Display) gives the text for standard output, which
/// with a finding is a feature file.
pub struct Exploration {
    seed: u64,
    episodes: usize,
    reach: Reach,
    finding: Option<Finding>,
    reporter: Reporter,
}

/// How an exploration tells of what it meets.
#[derive(Clone, Copy)]
pub struct Reporter {
    pub progress: fn(&str),
    pub describe_failure: fn(Rc<Planned>, ScenarioResult) -> String,
}

struct Finding {
    failure: String,
    feature: FeatureText,
}

pub async fn search(
    session: &Rc<Session>,
    suites: &[Rc<dyn Suite>],
    seed: u64,
    duration: Duration,
    reporter: Reporter,
) -> Result<Exploration, Error> {
    let modelled: Vec<_> = suites.iter().filter_map(|suite| Some((suite, suite.model(Some(session))?))).collect();
    if modelled.is_empty() {
        let names: Vec<&str> = suites.iter().map(|suite| suite.service().name()).collect();
        return Err(Error::Input(format!("there is no model of {}", names.join(" or "))));
    }
    let mut exploration = Exploration { seed, episodes: 0, reach: Reach::default(), finding: None, reporter };
    // Ready-made credentials take one scenario at a time, at a modest rate.
    let batch = if session.target.ready_made.is_some() { 1 } else { BATCH };
    let start = Instant::now();
    for first in (1..).step_by(batch as usize) {
        for (suite, model) in &modelled {
            exploration.run(&Trials { session, suite }, &**model, first..first + batch).await?;
            if exploration.finding.is_some() {
                return Ok(exploration);
            }
        }
        if start.elapsed() >= duration {
            break;
        }
    }
    Ok(exploration)
}

impl Exploration {
    /// Whether the command should exit with 0.
    pub fn is_success(&self) -> bool {
        self.finding.is_none()
    }

    async fn run(
        &mut self,
        trials: &Trials<'_>,
        model: &dyn Model,
        numbers: std::ops::Range<u64>,
    ) -> Result<(), Error> {
        let (service, feature) = (trials.suite.service(), episodes(model, self.seed, numbers.clone()));
        let mut failed = Vec::new();
        for (number, trial) in numbers.zip(trials.run(&feature, true).await?) {
            let Some(trial) = trial else { continue };
            if let Some(Stop::Skipped(skip)) = &trial.result.stop {
                return Err(Error::Target(format!("cannot explore {}: {skip}", service.name())));
            }
            trial
                .result
                .leftovers
                .iter()
                .for_each(|leftover| (self.reporter.progress)(&format!("warning: cleaning up: {leftover}")));
            self.episodes += 1;
            self.reach.add(service.name(), &trial.result.answers);
            failed.extend(trial.has_failed().then(|| (number, model.draw(self.seed, number), trial)));
        }
        // A race cannot be shrunk, and a sequence that fails early has the least to lose.
        let length = |(_, episode, trial): &(u64, Episode, Trial)| {
            (matches!(episode, Episode::Race(_)), trial.failed_step().unwrap_or(usize::MAX))
        };
        if let Some((number, episode, trial)) = failed.into_iter().min_by_key(length) {
            self.finding = Some(self.examine(trials, number, episode, trial).await?);
        }
        Ok(())
    }

    /// Prefers the shortest wording that has really failed.
    async fn examine(
        &self,
        trials: &Trials<'_>,
        number: u64,
        episode: Episode,
        first: Trial,
    ) -> Result<Finding, Error> {
        let service = trials.suite.service().name();
        let word = |steps: &[String]| {
            let mut feature = FeatureText::for_service(EPISODES, service, "Found by bythebook explore");
            feature.scenario(
                &format!("seed-{}-{number}", self.seed),
                &[],
                &format!("Episode {number} of seed {}", self.seed),
            );
            feature.steps(steps);
            feature
        };
        let finding = |steps: &[String], trial: Trial| Finding {
            feature: word(&steps[..trial.failed_step().map_or(steps.len(), |step| step + 1)]),
            failure: format!(
                "{}\n\nTo run it again, save this text as DIR/found.feature, and give `bythebook check`\n\
                 --features DIR --only {service}/found",
                (self.reporter.describe_failure)(trial.planned, trial.result).trim_end()
            ),
        };
        let sequence = match episode {
            Episode::Sequence(sequence) => sequence,
            Episode::Race(steps) => return Ok(finding(&steps, first)),
        };
        let failing = sequence.up_to(first.failed_step().unwrap_or(usize::MAX));
        (self.reporter.progress)(&format!(
            "episode {number} of {service} failed; shrinking its {} operations",
            failing.operations().len()
        ));
        let smallest = shrink(trials, failing).await?;
        for steps in [smallest.brief(), smallest.full()] {
            if let Some(trial) = trials.run(&word(&steps), false).await?.remove(0).filter(Trial::has_failed) {
                return Ok(finding(&steps, trial));
            }
        }
        (self.reporter.progress)(
            "warning: the failure does not come every time, so the episode is shown as it first ran",
        );
        Ok(finding(&sequence.full(), first))
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { seed, episodes, reach, .. } = self;
        let totals =
            format!("{reach}\nseed {seed}: {episodes} episodes, {}", reach.summary().unwrap_or("no operations".into()));
        let Some(Finding { failure, feature }) = &self.finding else { return writeln!(out, "{totals}\nno finding") };
        for line in format!("{totals}\n\n{failure}").lines() {
            writeln!(out, "{}", format!("# {line}").trim_end())?;
        }
        write!(out, "\n{}", feature.text)
    }
}
