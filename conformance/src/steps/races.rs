//! Calls that are made at once, and what their answers must add up to.

use std::rc::Rc;

use cucumber::gherkin::Step;
use cucumber::{given, then, when};

use crate::call::{Call, Exchange};
use crate::expect::Expected;
use crate::outcome::{Result, Skip, Stop};
use crate::stage::{Stage, World};

/// Set-up in bulk need not race, only finish soon.
const BULK_WIDTH: usize = 8;

#[when(regex = r"^(\S+) times at once: (.+)$")]
async fn many_at_once(world: &mut World, times: String, phrase: String) -> Result {
    let calls = world.numbered_calls(&times, &phrase).await?;
    race(world, calls).await
}

/// Each row is a call, or a number of times and a call.
#[when("at once:")]
async fn these_at_once(world: &mut World, step: &Step) -> Result {
    let mut lanes = Vec::new();
    for row in step.table().map_or(&[][..], |table| &table.rows) {
        let (times, phrase) = if let [times, phrase] = &row[..] { (times.as_str(), phrase) } else { ("1", &row[0]) };
        lanes.push(world.numbered_calls(times, phrase).await?);
    }
    let mut numbered: Vec<(usize, Call)> = lanes.into_iter().flat_map(|lane| lane.into_iter().enumerate()).collect();
    numbered.sort_by_key(|(turn, _)| *turn);
    race(world, numbered.into_iter().map(|(_, call)| call).collect()).await
}

#[given(regex = r"^(\S+|\$\{.+?\}) times: (.+)$")]
async fn many_times(world: &mut World, times: String, phrase: String) -> Result {
    let calls = world.numbered_calls(&times, &phrase).await?;
    world.must_all(calls).await
}

/// For a limit whose number the manual does not give.
#[when(regex = r"^until it is refused, at most (\S+) times: (.+)$")]
async fn until_refused(world: &mut World, times: String, phrase: String) -> Result {
    for index in 1..=world.render_number(&times).await? {
        world.remembered.insert("i".into(), index.into());
        let call = world.call(&phrase, None).await?;
        let exchange = world.send(call).await?;
        world.set_last(&exchange);
        if !exchange.answer.is_success() {
            break;
        }
    }
    Ok(())
}

#[then(regex = r"^the answer is (\d{3} \w+), unless the limit is higher$")]
async fn unless_higher(world: &mut World, refusal: String) -> Result {
    let exchange = world.last()?;
    if exchange.answer.is_success() {
        let why = format!("{} met no limit within the calls of a quick run; --slow makes more", exchange.call.route);
        return Err(Stop::Skipped(Skip::Unchecked(why)));
    }
    world.assert(&exchange, &Expected::parse(&refusal)?)
}

#[then(regex = r"^every answer is (\d(?:\d\d|xx)(?: \w+)*)$")]
async fn every_answer(world: &mut World, expected: String) -> Result {
    let batch = batch(world)?;
    assert_each(world, &batch, &Expected::parse(&expected)?)
}

/// The first of the counted answers becomes "the answer".
#[then(
    regex = r"^(exactly|at least|at most) (\S+) answers? (?:is|are) (\d(?:\d\d|xx)(?: \w+)*?) and the rest are (\d(?:\d\d|xx)(?: \w+)*)$"
)]
async fn some_answers(world: &mut World, bound: String, count: String, counted: String, rest: String) -> Result {
    let wanted = world.render_number(&count).await? as usize;
    let counted = Expected::parse(&counted)?;
    let (ours, others): (Vec<_>, Vec<_>) =
        batch(world)?.into_iter().partition(|exchange| counted.judge(&world.subject, exchange).is_ok());
    assert_each(world, &others, &Expected::parse(&rest)?)?;
    let holds = match bound.as_str() {
        "exactly" => ours.len() == wanted,
        "at least" => ours.len() >= wanted,
        _ => ours.len() <= wanted,
    };
    if !holds {
        let got = format!("{} of {}", ours.len(), world.batch.len());
        let stop = world.fail_on(
            others.first().or(ours.first()).map(Rc::as_ref),
            format!("{bound} {wanted} with {}", counted.words()),
            &got,
        );
        return Err(in_race(world, stop));
    }
    if let Some(first) = ours.first() {
        world.set_last(first);
    }
    assert_each(world, &ours, &counted)
}

#[then(regex = r"^every (\d{3}) answer has (.+)$")]
async fn every_answer_has(world: &mut World, status: u16, pattern: String) -> Result {
    let pattern = world.render_json(&pattern).await?;
    let batch = batch(world)?;
    let mut with_status = batch.iter().filter(|exchange| exchange.answer.status == status);
    match with_status.find(|exchange| !crate::json::includes(&exchange.document(), &pattern)) {
        Some(odd) => Err(in_race(world, world.fail(odd, format!("an answer with {pattern}")))),
        None => Ok(()),
    }
}

impl Stage {
    /// The phrase once for each `${i}` from 1.
    pub async fn numbered_calls(&mut self, times: &str, phrase: &str) -> Result<Vec<Call>> {
        let mut calls = Vec::new();
        for index in 1..=self.render_number(times).await? {
            self.remembered.insert("i".into(), index.into());
            calls.push(self.call(phrase, None).await?);
        }
        Ok(calls)
    }

    pub async fn must_all(&mut self, calls: Vec<Call>) -> Result {
        self.batch = self.send_all(calls, BULK_WIDTH).await?;
        self.batch.iter().try_for_each(|exchange| self.require_success(exchange))
    }
}

async fn race(stage: &mut Stage, calls: Vec<Call>) -> Result {
    let width = calls.len().max(1);
    stage.batch = stage.send_all(calls, width).await?;
    let batch = batch(stage)?;
    stage.set_last(&batch[0]);
    Ok(())
}

fn batch(stage: &Stage) -> Result<Vec<Rc<Exchange>>> {
    if stage.batch.is_empty() { Err(Stop::trouble("no calls were made at once")) } else { Ok(stage.batch.clone()) }
}

fn assert_each(stage: &mut Stage, exchanges: &[Rc<Exchange>], expected: &Expected) -> Result {
    let outcome = exchanges.iter().try_for_each(|exchange| stage.assert(exchange, expected));
    outcome.map_err(|stop| in_race(stage, stop))
}

/// A 404 may come from a membership that does not hold yet. Nothing else may.
fn in_race(stage: &Stage, stop: Stop) -> Stop {
    stop.amend(|failure| failure.in_race = stage.batch.iter().all(|exchange| exchange.answer.status != 404))
}
