//! Runs episodes until one fails or the time is up, and tells what came of it.

use std::fmt::{self, Formatter};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::episode::{Episode, Script};
use super::shrink::shrink;
use super::trial::{Trial, Trials};
use super::{Offer, Reach, TOPIC};
use crate::gherkin_text::FeatureText;
use crate::outcome::Stop;
use crate::session::Session;
use crate::subject::Subject;
use crate::{Error, Report};

/// The clock is read between batches.
const BATCH: u64 = 24;

/// The result of `explore`. [`Display`](fmt::Display) gives the text for standard output, which
/// with a finding is a feature file.
pub struct Exploration {
    seed: u64,
    episodes: usize,
    reach: Reach,
    finding: Option<Finding>,
}

struct Finding {
    failure: String,
    feature: FeatureText,
}

pub async fn search(
    session: &Rc<Session>,
    subjects: &[Rc<Subject>],
    seed: u64,
    duration: Duration,
) -> Result<Exploration, Error> {
    let modelled: Vec<_> = subjects.iter().filter_map(|subject| Some((subject, subject.service.terrain()?))).collect();
    if modelled.is_empty() {
        let names: Vec<&str> = subjects.iter().map(|subject| subject.name()).collect();
        return Err(Error(format!("there is no model of {}", names.join(" or "))));
    }
    let mut exploration = Exploration { seed, episodes: 0, reach: Reach::default(), finding: None };
    // Ready-made credentials take one scenario at a time, at a modest rate.
    let batch = if session.target.ready_made.is_some() { 1 } else { BATCH };
    let start = Instant::now();
    for first in (1..).step_by(batch as usize) {
        for &(subject, terrain) in &modelled {
            exploration.run(&Trials { session, subject, terrain }, first..first + batch).await?;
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

    async fn run(&mut self, trials: &Trials<'_>, numbers: std::ops::Range<u64>) -> Result<(), Error> {
        let Trials { session, subject, terrain } = *trials;
        let offer = Offer::of(Some(session), subject, terrain);
        let feature = super::feature(terrain, &offer, self.seed, numbers.clone());
        let mut failed = None;
        for (number, trial) in numbers.zip(trials.run(&feature, true).await?) {
            let Some(trial) = trial else { continue };
            if let Some(Stop::Skipped(skip)) = &trial.result.stop {
                return Err(Error(format!("cannot explore {}: {skip}", subject.name())));
            }
            trial.result.clean_up_trouble.iter().for_each(|trouble| eprintln!("warning: cleaning up: {trouble}"));
            self.episodes += 1;
            self.reach.add(subject.name(), &trial.result.answers);
            failed = failed.or(trial.has_failed().then_some((number, trial)));
        }
        if let Some((number, trial)) = failed {
            let episode = Episode::draw(terrain, &offer, self.seed, number);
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
        let service = trials.subject.name();
        let word = |steps: &[String]| {
            let mut feature = FeatureText::for_service(TOPIC, service, "Found by bythebook explore");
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
                Report::describe_failure(trials.subject, trial.planned, trial.result).trim_end()
            ),
        };
        if let Episode::Sequence(operations) = &episode {
            let mut script = Script::of(trials.terrain, operations);
            script.end_at(first.failed_step().unwrap_or(usize::MAX));
            eprintln!("episode {number} of {service} failed; shrinking its {} operations", script.scenes.len());
            let script = shrink(trials, script).await?;
            for steps in [script.brief(), script.full()] {
                if let Some(trial) = trials.run(&word(&steps), false).await?.remove(0).filter(Trial::has_failed) {
                    return Ok(finding(&steps, trial));
                }
            }
            eprintln!("warning: the failure does not come every time, so the episode is shown as it first ran");
        }
        Ok(finding(&episode.steps(trials.terrain), first))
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
