//! Makes a failing episode as small as it can be while it still fails.
//!
//! A failing run may wait seconds for a read that never comes right. So each round tries all its
//! edits side by side, and then as many of the harmless ones together as still fail.

use std::time::{Duration, Instant};

use super::trial::Trials;
use crate::error::Error;
use crate::scenario::{Edit, Sequence};

/// No round starts after this long.
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// How many runs of operations a round tries to drop, and how many combinations of harmless edits it tries.
const TRIALS: usize = 8;

/// What a round takes away.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Runs,
    Operations,
    Parts,
}

/// `sequence` fails on its last operation, or somewhere that the run did not tell.
pub async fn shrink(trials: &Trials<'_>, mut sequence: Box<dyn Sequence>) -> Result<Box<dyn Sequence>, Error> {
    let deadline = Instant::now() + TIME_LIMIT;
    let lead_up = sequence.operations().iter().enumerate().rev().skip(1);
    let idle: Vec<_> =
        lead_up.filter(|(_, operation)| !operation.has_effect).map(|(index, _)| (index, Edit::Drop)).collect();
    if let Some(smaller) = trials.try_sequences(vec![sequence.edited(&idle)]).await?.remove(0) {
        sequence = smaller;
    }
    // Runs of operations go first and single ones next, which makes every later trial shorter.
    for stage in [Stage::Runs, Stage::Operations, Stage::Parts] {
        while Instant::now() < deadline {
            match round(trials, &*sequence, stage).await? {
                Some(smaller) => sequence = smaller,
                None => break,
            }
        }
    }
    Ok(sequence)
}

async fn round(trials: &Trials<'_>, sequence: &dyn Sequence, stage: Stage) -> Result<Option<Box<dyn Sequence>>, Error> {
    let edits_of = |index: usize| {
        let simpler = (0..if stage == Stage::Parts { sequence.simplifications(index) } else { 0 }).map(Edit::Simplify);
        [Edit::Drop].into_iter().chain(simpler).map(move |edit| (index, edit))
    };
    let all: Vec<(usize, Edit)> = (0..sequence.operations().len()).flat_map(edits_of).rev().collect();
    let width = if stage == Stage::Runs { all.len().div_ceil(TRIALS) } else { 1 };
    if stage == Stage::Runs && width < 2 {
        return Ok(None);
    }
    let alone = trials.try_sequences(all.chunks(width).map(|edits| sequence.edited(edits)).collect()).await?;
    let (harmless, mut smaller): (Vec<_>, Vec<_>) =
        all.chunks(width).zip(alone).filter_map(|(edits, failed)| Some((edits, failed?))).unzip();
    let counts = (2..harmless.len() + 1).rev().step_by(harmless.len().div_ceil(TRIALS).max(1)).rev();
    let together = counts.map(|count| sequence.edited(&harmless[..count].concat())).collect();
    smaller.extend(trials.try_sequences(together).await?.into_iter().flatten());
    // Of equally short ones, the last has the most edits.
    Ok(smaller.into_iter().rev().min_by_key(|sequence| sequence.operations().len()))
}
