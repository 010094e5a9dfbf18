//! A refusal that cannot be told from a thing that does not exist.

use std::rc::Rc;

use cucumber::then;

use crate::call::{Call, Exchange};
use crate::caller::Caller;
use crate::expect::Expected;
use crate::outcome::{Failure, Result, Stop};
use crate::services::{Lag, Thing};
use crate::stage::{Stage, World};

/// A person with no part in any scenario.
const BYSTANDER: &str = "person0";

#[then("the answer is the uniform 404")]
async fn is_uniform(world: &mut World) -> Result {
    world.verify(Lag::Status, async |stage, exchange| compare_in_both_forms(stage, exchange).await).await
}

/// For a refusal whose status the manual leaves open, as long as it reveals nothing.
#[then(regex = r"^the answer equals that for an unknown (\w+)$")]
async fn equals_unknown(world: &mut World, noun: String) -> Result {
    let exchange = world.last()?;
    let place = world.place_named(&format!("an unknown {noun}")).await?;
    let unknown = world.send(exchange.call.clone().at(&place)).await?;
    require_equal(world, &exchange, &unknown)
}

async fn compare_in_both_forms(stage: &mut Stage, refused: Rc<Exchange>) -> Result {
    let subject = Rc::clone(&stage.subject);
    let route = subject.route_of(&refused).ok_or_else(|| Stop::trouble("the last call was to no route of the spec"))?;
    let things: Vec<&Thing> =
        subject.service.things().iter().filter(|thing| refused.call.place.contains_key(thing.parameter)).collect();
    let missing = |call: &Call, thing: &Thing| call.clone().on(thing.parameter, &(thing.unknown)());
    stage.assert(&refused, &Expected::status(404))?;
    for &form in subject.service.conventions().forms() {
        let call = refused.call.clone().in_form(form);
        let own = if form == refused.call.form() { Rc::clone(&refused) } else { stage.send(call.clone()).await? };
        let key = (call.route.clone(), form);
        if !stage.not_found.contains_key(&key) {
            let by_bystander = match stage.session.target.ready_made {
                Some(_) => call.clone(),
                None => Call { caller: Caller::person(BYSTANDER), ..call.clone() },
            };
            let model = match things.first() {
                Some(thing) => stage.send(missing(&by_bystander, thing)).await?,
                None => Rc::clone(&own),
            };
            stage.assert(&model, &Expected::status(404))?;
            stage.not_found.insert(key.clone(), model);
        }
        let variants =
            stage.send_all(things.iter().map(|thing| missing(&call, thing)).collect(), things.len().max(1)).await?;
        for exchange in [own].iter().chain(&variants) {
            require_equal(stage, exchange, &stage.not_found[&key])?;
        }
    }
    stage.consult(subject.uniform_id(route));
    stage.asserted();
    Ok(())
}

fn require_equal(stage: &Stage, exchange: &Exchange, model: &Exchange) -> Result {
    let (got, wanted) = (&exchange.answer, &model.answer);
    let same_type = got.content_type() == wanted.content_type();
    if got.was_cut_off()
        || wanted.was_cut_off()
        || (got.status == wanted.status && same_type && got.body == wanted.body)
    {
        return Ok(());
    }
    let shown = |answer: &crate::http::Answer| {
        if same_type { answer.summary() } else { format!("{} ({})", answer.summary(), answer.content_type()) }
    };
    Err(Failure {
        obligation: stage.subject.route_of(exchange).map(|route| stage.subject.uniform_id(route)),
        got: shown(got),
        curl: [exchange.curl(), model.curl()].concat(),
        ..stage
            .subject
            .failure(exchange, format!("{}\n            which is the answer {}", shown(wanted), model.request_line()))
    }
    .into())
}
