//! A refusal that cannot be told from a thing that does not exist.

use std::rc::Rc;

use bythebook_spec::{Form, Lag};

use crate::contract::{Expected, Failure, Result, Stop, differences};
use crate::scenario::{Fixtures, ScenarioContext, Service, Steps};
use crate::wire::{Answer, Exchange};

pub fn register<S: Service>(steps: &mut Steps<S>) {
    steps.then("the answer is the uniform 404", is_uniform);
    steps.then(r"the answer equals that for an unknown (\w+)", equals_unknown);
}

async fn is_uniform<S: Service>(world: &mut ScenarioContext<S>) -> Result {
    world.verify(Lag::Status, async |world, exchange| compare_in_each_form(world, exchange).await).await
}

/// For a refusal whose status the manual leaves open, as long as it reveals nothing.
async fn equals_unknown<S: Service>(world: &mut ScenarioContext<S>, noun: String) -> Result {
    let exchange = world.exchanges.last()?;
    let params = world.params_named(&format!("an unknown {noun}")).await?;
    if !params.keys().any(|name| exchange.call.params.contains_key(name)) {
        return Err(Stop::script(format!("the path of the last call names no {noun}")));
    }
    let unknown = world.send(exchange.call.clone().at(&params)).await?;
    require_equal(world, &exchange, &unknown).await?;
    let service = Rc::clone(&world.service);
    // With more forms than one, the promise needs a comparison in each.
    let shows_the_promise =
        service.profile.forms.len() <= 1 && Expected::status(404).judge(&service, &exchange).is_ok();
    if let Some(route) = service.route_of(&exchange).filter(|_| shows_the_promise) {
        world.evidence.consult(service.uniform_id(route));
        world.evidence.asserted();
    }
    Ok(())
}

async fn compare_in_each_form<S: Service>(world: &mut ScenarioContext<S>, refused: Rc<Exchange>) -> Result {
    let service = Rc::clone(&world.service);
    let route = service.route_of(&refused).ok_or_else(|| Stop::script("the last call was to no route of the spec"))?;
    world.evidence.assert(&refused, &Expected::status(404))?;
    let forms = if service.profile.forms.is_empty() { &[Form::Json][..] } else { &service.profile.forms };
    let mut has_compared = false;
    for &form in forms {
        let own = if form == refused.form {
            Rc::clone(&refused)
        } else {
            world.send(refused.call.clone().in_form(form)).await?
        };
        let variants = S::Fixtures::on_unknown_things(world, &own.call).await?;
        // A route that names no thing can still promise that all its refusals read alike.
        let is_promised = service.profile.uniform_404.as_ref().is_some_and(|routes| routes.contains(&own.call.route));
        if variants.is_empty() && !is_promised {
            return Err(Stop::script(format!(
                "{} names no thing, so there is no unknown one to compare with",
                own.call.route
            )));
        }
        let key = (own.call.route.clone(), form);
        if !world.exchanges.not_found.contains_key(&key) {
            let caller = S::Fixtures::bystander(world).unwrap_or(own.call.caller.clone());
            let model = match variants.first() {
                Some(outermost) => world.send(outermost.clone().by(caller)).await?,
                None => Rc::clone(&own),
            };
            world.evidence.assert(&model, &Expected::status(404))?;
            world.exchanges.not_found.insert(key.clone(), model);
        }
        let (model, width) = (Rc::clone(&world.exchanges.not_found[&key]), variants.len().max(1));
        let mut answers = world.send_all(variants, width).await?;
        answers.insert(0, own);
        for exchange in &answers {
            require_equal(world, exchange, &model).await?;
            has_compared |= !Rc::ptr_eq(exchange, &model);
        }
    }
    // The first refusal of a route that names no thing is only the model for later ones.
    if has_compared {
        world.evidence.consult(service.uniform_id(route));
    }
    world.evidence.asserted();
    Ok(())
}

pub async fn require_equal<S: Service>(
    world: &mut ScenarioContext<S>,
    exchange: &Exchange,
    model: &Exchange,
) -> Result {
    let exact = world.service.profile.exact_404;
    let mut differing = differences(exchange, model, None, exact);
    if differing == ["body"] && !exact {
        let repeat = world.send(model.call.clone()).await?;
        differing = differences(exchange, model, Some(&repeat), exact);
    }
    if differing.is_empty() {
        return Ok(());
    }
    let shown = |answer: &Answer| match differing.contains(&"content type") {
        true => format!("{} ({})", answer.summary(), crate::wire::excerpt(answer.content_type())),
        false => answer.summary(),
    };
    let expected = format!("{}\n            which is the answer {}", shown(&model.answer), model.request_line());
    Err(Failure {
        obligation: world.service.route_of(exchange).map(|route| world.service.uniform_id(route)),
        got: shown(&exchange.answer),
        curl: [exchange.curl(), model.curl()].concat(),
        ..world.service.failure(exchange, expected)
    }
    .into())
}
