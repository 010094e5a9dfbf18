//! Making one call, and checking its status and its text.

use cucumber::gherkin::Step;
use cucumber::{given, then, when};
use serde_json::json;

use crate::expect::Expected;
use crate::json::{includes, items};
use crate::outcome::Result;
use crate::services::Lag;
use crate::stage::World;

#[when(regex = r"^[^:]+? calls \S+(?: .*)?$")]
async fn calls(world: &mut World, step: &Step) -> Result {
    let call = world.call(&step.value, step.docstring()).await?;
    let exchange = world.send(call).await?;
    world.set_last(&exchange);
    Ok(())
}

#[given(regex = r"^[^:]+? has called \S+(?: .*)?$")]
async fn has_called(world: &mut World, step: &Step) -> Result {
    let call = world.call(&step.value, step.docstring()).await?;
    let exchange = world.must(call).await?;
    world.set_last(&exchange);
    Ok(())
}

#[when(regex = r"^[^:{]+? walks \S+(?: .*)?$")]
async fn walks(world: &mut World, step: &Step) -> Result {
    let call = world.call(&step.value, step.docstring()).await?;
    let walk = world.ordered_walk(call).await?;
    let page = walk.first_page();
    world.assert(page, &Expected::success())?;
    world.set_last(page);
    world.note_answer(page, true);
    let key = world.subject.service.paging(&page.call.route).map_or("", |paging| paging.items);
    let sizes: Vec<usize> = walk.pages.iter().map(|page| items(&page.answer.value()[key]).len()).collect();
    world.remembered.insert("walk".into(), json!({key: walk.items, "page_sizes": sizes}));
    Ok(())
}

#[then(regex = r"^the answer is (\d(?:\d\d|xx)(?: \w+)*)$")]
async fn answer_is(world: &mut World, expected: String) -> Result {
    let expected = Expected::parse(&expected)?;
    let outcome = world.verify(Lag::Status, async |stage, exchange| stage.assert(&exchange, &expected)).await;
    let last = world.last()?;
    world.note_answer(&last, outcome.is_ok());
    outcome
}

#[then("the answer is an empty 404")]
async fn answer_is_empty(world: &mut World) -> Result {
    let exchange = world.last()?;
    if exchange.answer.status != 404 || !exchange.answer.body.is_empty() {
        return Err(world.fail(&exchange, "404 with an empty body"));
    }
    Ok(())
}

/// For what the manual lets a service either refuse or do faithfully.
#[then(regex = r"^the answer is (\d(?:\d\d|xx)(?: \w+)*), or else has (.+)$")]
async fn answer_is_or_has(world: &mut World, refusal: String, pattern: String) -> Result {
    let exchange = world.last()?;
    world.assert(&exchange, &Expected::parse(&format!("{refusal} or 2xx"))?)?;
    if exchange.answer.is_success() { has(world, &pattern).await } else { Ok(()) }
}

#[then(regex = r"^the answer has(?: (\$?\{.*|\[.*))?$")]
async fn answer_has(world: &mut World, step: &Step, pattern: String) -> Result {
    has(world, step.docstring().unwrap_or(&pattern)).await
}

async fn has(world: &mut World, pattern: &str) -> Result {
    let pattern = world.render_json(pattern).await?;
    world
        .verify(Lag::Content, async |stage, exchange| {
            if !includes(&exchange.document(), &pattern) {
                return Err(
                    stage.fail(&exchange, format!("an answer with {}", crate::http::excerpt(&pattern.to_string())))
                );
            }
            stage.asserted();
            Ok(())
        })
        .await
}

/// Reads a page as a person would: emphasis, code marks, escapes and letter case do not count.
#[then(regex = r#"^the answer (says|does not say) "(.+)"$"#)]
async fn answer_says(world: &mut World, verb: String, words: String) -> Result {
    let plain =
        |text: &str| text.replace(['*', '`', '\\'], "").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let words = world.render_quoted(&words).await?;
    world
        .verify(Lag::Content, async |stage, exchange| {
            if plain(&exchange.answer.text()).contains(&plain(&words)) != (verb == "says") {
                return Err(stage.fail(&exchange, format!("an answer that {verb} {words:?}")));
            }
            stage.asserted();
            Ok(())
        })
        .await
}

#[given(regex = r"^the calls are about (.+)$")]
async fn calls_are_about(world: &mut World, place: String) -> Result {
    let place = world.place_named(&place).await?;
    world.place.extend(place);
    Ok(())
}
