//! Chooses the next operation on the sets.

use serde_json::{Value, json};

use super::{LARGE, Operation, PEOPLE, Set, Sets};
use crate::explore::{NEW_ACCOUNTS, Random, Request, Scope, verbatim};
use crate::pilely::explore::person;
use crate::platform::identity::OWNER;

const KEYS: [&str; 6] = ["A", "a", "B", "a.b", "é", ""];
/// Numbers that change their spelling, or their value, on the way through a double.
const SPELLINGS: [&str; 5] = ["2.10", "1e3", "-0.00", "100.0", "9007199254740993"];
const MAX_SETS: usize = 4;
const LONGEST_TEXT: usize = 300;

pub fn operation(model: &Sets, random: &mut Random, scope: &Scope, turn: usize) -> Operation {
    if let Some(of) = model.last_charged.filter(|_| scope.has("usage") && random.chance(40)) {
        return Operation::CheckUsage { of };
    }
    let live = || model.sets.iter().filter(|(_, set)| !set.values.is_null());
    let chosen = if random.chance(95) { random.any(live()) } else { random.any(&model.sets) };
    let payer = chosen.map_or(OWNER, |(_, set)| set.owner);
    if let Some(change) = model.platform.choose(random, scope, payer, turn) {
        return Operation::Platform(change);
    }
    let is_enough = random.chance(if live().count() < MAX_SETS / 2 { 70 } else { 92 }) || live().count() >= MAX_SETS;
    let mut request = match chosen.filter(|_| is_enough) {
        Some((name, set)) => on_set(model, random, scope, name, set),
        None => create(random, scope, turn),
    };
    request.compares = random.chance(12);
    request.in_markdown = scope.has("markdown") && random.chance(25);
    Operation::Call(request)
}

fn create(random: &mut Random, scope: &Scope, turn: usize) -> Request {
    let is_person = |caller: &str| PEOPLE.iter().any(|name| person(name) == caller);
    let is_others_turn = random.chance(if scope.has("owners") { 55 } else { 10 });
    let caller = if is_others_turn { scope.choose_caller(random, is_person) } else { "the owner" };
    let makes = format!("s{turn}");
    let label = if scope.has("awkward values") && random.chance(60) {
        scope.awkward.text(random, LONGEST_TEXT)
    } else {
        makes.clone()
    };
    Request { caller, route: "create", body: json!({"name": label}), makes, ..Request::default() }
}

fn on_set(model: &Sets, random: &mut Random, scope: &Scope, name: &str, set: &Set) -> Request {
    let route = random.weighted(&[
        (9, "get"),
        (4, "set"),
        (11, "patch"),
        (3, "read_group/set"),
        (3, "write_group/set"),
        (1, "read_group/get"),
        (1, "write_group/get"),
        (if model.platform.account(set.owner).is_limited() { 4 } else { 1 }, "delete"),
        (scope.weight(NEW_ACCOUNTS, 3), "list"),
    ]);
    let body = match route {
        "set" if random.chance(8) => json!([1]),
        "set" => values(random, scope),
        "patch" => patch(random, scope, set),
        "read_group/set" | "write_group/set" => {
            json!({"group": model.platform.choose_group(random, if set.owner == OWNER { 85 } else { 30 })})
        }
        "list" => json!({"limit": random.between(1, 3)}),
        _ => Value::Null,
    };
    let caller = scope.choose_caller(random, |caller| set.admits(caller, route, &model.platform));
    let on = if route == "list" { String::new() } else { name.into() };
    Request { caller, route, on, body, ..Request::default() }
}

/// It removes keys that the set has, and keys that only look like them.
fn patch(random: &mut Random, scope: &Scope, set: &Set) -> Value {
    let mut unset = random.some(set.values.as_object().into_iter().flatten().map(|(key, _)| key.clone()), 30);
    unset.push(key(random, scope));
    let values = values(random, scope);
    match random.between(0, 9) {
        0..4 => json!({"set": values}),
        4..6 => json!({"unset": unset}),
        6 => json!({"set": values, "unset": unset}),
        _ => json!({"set": values, "unset": Vec::from_iter(unset.iter().filter(|key| values.get(key).is_none()))}),
    }
}

fn key(random: &mut Random, scope: &Scope) -> String {
    if scope.has("awkward values") && random.chance(70) {
        scope.awkward.text(random, LONGEST_TEXT)
    } else {
        random.pick(&KEYS).into()
    }
}

fn values(random: &mut Random, scope: &Scope) -> Value {
    (0..random.between(1, 3)).map(|_| (key(random, scope), value(random, scope))).collect()
}

fn value(random: &mut Random, scope: &Scope) -> Value {
    let choices = [(6, "plain"), (2, "key"), (2, "object"), (2, "number"), (1 + scope.weight("allowance", 2), "large")];
    match random.weighted(&choices) {
        "key" => key(random, scope).into(),
        "object" => json!({key(random, scope): random.pick(&[json!(1), Value::Null, json!([2])])}),
        "number" => verbatim(random.pick(&SPELLINGS)),
        "large" => LARGE.into(),
        _ => random.pick(&[json!("x"), json!(""), json!(7), Value::Null, json!(false), json!({}), json!([])]),
    }
}
