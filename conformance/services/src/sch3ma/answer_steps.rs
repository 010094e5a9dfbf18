//! Steps that check answers in the ways that are particular to sch3ma.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use bythebook_engine::contract::{Expected, Result, Stop};
use bythebook_engine::scenario::Steps;
use bythebook_engine::scenario::steps::value_holds;
use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::same;
use jiff::Timestamp;

use super::answers::is_replay;
use super::{Sch3ma, World};

pub fn register(steps: &mut Steps<Sch3ma>) {
    steps.then(
        r"(the (?:result|error|outcome)(?:'s \S+)? (?:is [^r].*|(?:has|contains|does not contain|matches) .+))",
        value_holds,
    );
    steps.then("the answer is (a|no) replay", is_a_replay);
    steps.then(r#"(.+) was never shown "(.+)""#, was_never_shown);
    steps.then(r"the time (\S+) is (after|the same as) (\S+)", time_is);
    steps.then("the page (may|may not) read the answer", page_may_read);
}

/// A replay has its header, and the status and body of the first answer to the same request.
async fn is_a_replay(world: &mut World, article: String) -> Result {
    let last = world.exchanges.last()?;
    let (is_marked, wanted) = (is_replay(&last), article == "a");
    if is_marked != wanted {
        return Err(
            world.fail(&last, format!("an answer {} Sch3ma-Replay: true", if wanted { "with" } else { "without" }))
        );
    }
    let is_the_same = |other: &Exchange| {
        (&other.method, &other.path, &other.call.body) == (&last.method, &last.path, &last.call.body)
    };
    // A key is free again after its window, so the same request may have been carried out more than once.
    let first = world.exchanges.history.iter().rfind(|other| is_the_same(other) && !is_replay(other)).unwrap_or(&last);
    if wanted && (first.answer.status != last.answer.status || !same(first.answer.value(), last.answer.value())) {
        return Err(world.fail(&last, format!("the first answer, {}", first.answer.summary())));
    }
    world.evidence.asserted();
    Ok(())
}

/// Searches every answer that the caller has had, but for those to requests that held the text themselves.
async fn was_never_shown(world: &mut World, caller: String, secret: String) -> Result {
    let secret = world.render_quoted(&secret).await?;
    let spellings = spellings(&secret);
    let was_sent = |exchange: &Exchange| {
        exchange.call.query.iter().any(|(_, value)| value.contains(&secret))
            || exchange.path.contains(&secret)
            || exchange.call.sent().to_string().contains(&secret)
    };
    let theirs = world.exchanges.history.iter().filter(|exchange| exchange.call.caller.phrase == caller);
    let theirs = Vec::from_iter(theirs.filter(|exchange| !was_sent(exchange)));
    if theirs.is_empty() {
        return Err(Stop::script(format!("{caller} has had no answer to search")));
    }
    for exchange in theirs {
        let shown = format!("{:?} {}", exchange.answer.headers, exchange.answer.text());
        if spellings.iter().any(|spelling| shown.contains(spelling)) {
            return Err(world.fail(exchange, format!("an answer that does not show {secret:?}, even encoded")));
        }
    }
    world.evidence.asserted();
    Ok(())
}

/// A text as it is, and as it would appear inside a cursor in hex or base64.
fn spellings(secret: &str) -> Vec<String> {
    let bytes = secret.as_bytes();
    let mut all = vec![secret.to_owned(), bytes.iter().map(|byte| format!("{byte:02x}")).collect()];
    // Base64 works in groups of three bytes, and the text may start anywhere in one.
    for rest in (0..3).filter_map(|skipped| bytes.get(skipped..)).filter(|rest| rest.len() >= 6) {
        let whole_groups = &rest[..rest.len() / 3 * 3];
        all.extend([STANDARD_NO_PAD.encode(whole_groups), URL_SAFE_NO_PAD.encode(whole_groups)]);
    }
    all
}

async fn time_is(world: &mut World, left: String, relation: String, right: String) -> Result {
    let (left, right) = (world.render(&left).await?, world.render(&right).await?);
    let order =
        left.parse::<Timestamp>().ok().zip(right.parse::<Timestamp>().ok()).map(|(left, right)| left.cmp(&right));
    if !order.is_some_and(|order| if relation == "after" { order.is_gt() } else { order.is_eq() }) {
        let last = world.exchanges.last().ok();
        return Err(world.fail_on(last.as_deref(), format!("a time that is {relation} {right}"), &left));
    }
    world.evidence.asserted();
    Ok(())
}

/// A page is kept from an answer by a refusal, or by the lack of a CORS permission.
async fn page_may_read(world: &mut World, verb: String) -> Result {
    let last = world.exchanges.last()?;
    let origin = last.call.header("Origin").ok_or_else(|| Stop::script("the last call came from no page"))?;
    let is_permitted =
        last.answer.header("access-control-allow-origin").is_some_and(|named| named == origin || named == "*");
    match (verb == "may", is_permitted && last.answer.is_success()) {
        (true, false) => Err(world.fail(&last, format!("a success with a CORS permission for {origin}"))),
        (false, true) => Err(world.fail(&last, format!("a refusal, or no CORS permission for {origin}"))),
        (false, false) if last.answer.status >= 400 => {
            // No scenario can claim this error, since a service is free not to refuse.
            let accepted = Expected::parse("403 origin_not_allowed")?.judge(&world.service, &last)?;
            accepted.obligation.into_iter().for_each(|obligation| world.evidence.show(obligation));
            Ok(())
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_in_base64_wherever_it_starts() {
        for before in ["", "[", "[\"", "[1,\""] {
            let cursor = URL_SAFE_NO_PAD.encode(format!("{before}private-word\"]"));
            assert!(spellings("private-word").iter().any(|spelling| cursor.contains(spelling)), "{before}");
            assert!(!spellings("another-text").iter().any(|spelling| cursor.contains(spelling)), "{before}");
        }
    }
}
