//! Generates overlapping calls on the state, on Personal records, on a board, and on entries of one per person.

use serde_json::{Value, json};

use crate::explore::{Random, race_steps};

/// In each of the four races of an episode.
const CALLS: usize = 16;

pub fn steps(random: &mut Random) -> Vec<String> {
    [vec!["Given a site".into()], board(random), entries(random), records(random), state(random)].concat()
}

fn document(turn: usize) -> Value {
    json!({"n": turn * 1_000, "turn": turn, "list": []})
}

/// Every patch raises `n`, so no document comes twice and an ETag that was replaced stays stale. A key always comes
/// with the same body.
fn patch(random: &mut Random, turn: usize) -> String {
    let inc = |by: usize| json!({"op": "inc", "path": "n", "by": by});
    let second = match random.weighted(&[(3, "key"), (2, "set"), (1, "append"), (1, "removeWhere"), (3, "inc")]) {
        "key" => {
            let key = turn / 6 + 1;
            return format!("sending \"Idempotency-Key: key{key}\" with {}", json!({"ops": [inc(key)]}));
        }
        "set" => json!({"op": "set", "path": format!("seat{}", turn % 3), "value": turn}),
        "append" => json!({"op": "append", "path": "list", "value": {"odd": turn % 2, "turn": turn}}),
        "removeWhere" => json!({"op": "removeWhere", "path": "list", "match": {"odd": turn % 2}}),
        _ => json!({"op": "inc", "path": "turn", "by": 1}),
    };
    format!("with {}", json!({"ops": [inc(random.between(1, 9)), second]}))
}

fn state(random: &mut Random) -> Vec<String> {
    let read = "nobody calls state/get";
    let call = |turn: usize| {
        let caller = random.pick(&["alice", "alice", "bob", "the owner"]);
        // Only the first calls can find the ETag unchanged.
        let conditional = if turn <= 4 { 16 } else { 0 };
        match random.weighted(&[(conditional, "if"), (1, "put"), (10, "patch"), (5, "get")]) {
            "if" => format!("{caller} calls state/put sending \"If-Match: ${{tag}}\" with {}", document(turn)),
            "put" => format!("{caller} calls state/put with {}", document(turn)),
            "patch" => format!("{caller} calls state/patch {}", patch(random, turn)),
            _ => read.into(),
        }
    };
    let calls = Vec::from_iter((1..=CALLS).map(call));
    let set_up = vec![
        format!("Given the owner has called state/put with {}", document(0)),
        "Given nobody has called state/get".into(),
        "Given ${headers.etag} is remembered as \"tag\"".into(),
    ];
    [set_up, race_steps(random, &calls, "2xx or 4xx", &[read.into()])].concat()
}

/// Nobody here calls the state, where the same keys are used.
fn records(random: &mut Random) -> Vec<String> {
    let people = ["carol", "carol+2"];
    let call = |turn: usize| {
        let person = random.weighted(&[(3, people[0]), (1, people[1])]);
        match random.weighted(&[(1, "put"), (10, "patch"), (5, "get")]) {
            "put" => format!("{person} calls data/put with {}", document(turn)),
            "patch" => format!("{person} calls data/patch {}", patch(random, turn)),
            _ => format!("{person} calls data/get"),
        }
    };
    let calls = Vec::from_iter((1..=CALLS).map(call));
    let mut set_up = vec!["Given a name \"habits\" from the recipe \"Personal\"".to_owned()];
    set_up.extend(people.map(|person| format!("Given {person} has called data/put with {}", document(0))));
    let reads = people.map(|person| format!("{person} calls data/get"));
    [set_up, race_steps(random, &calls, "2xx or 409", &reads)].concat()
}

/// An add, often with a key that its person's other adds to the `name` have too.
fn add(random: &mut Random, name: &str, person: &str, turn: usize) -> String {
    match random.between(0, 2) {
        0 => format!("{person} calls data/add with {}", json!({"turn": turn})),
        key => format!("{person} calls data/add sending \"Idempotency-Key: {name}{key}\" with {}", json!({"key": key})),
    }
}

fn board(random: &mut Random) -> Vec<String> {
    let items = ["milk", "eggs", "tea"];
    let call = |turn: usize| {
        let (person, item) = (random.pick(&["alice", "bob", "carol"]), items[(turn - 1) * items.len() / CALLS]);
        if random.chance(30) {
            return add(random, "todo", person, turn);
        }
        let version = format!(r#"sending "If-Match: \\"${{{item}.version}}\\"""#);
        format!("{person} calls items/update on \"{item}\" {version} with {}", json!({format!("by{turn}"): person}))
    };
    let calls = Vec::from_iter((1..=CALLS).map(call));
    let mut set_up = vec!["Given a name \"todo\" from the recipe \"Shared board\"".to_owned()];
    set_up.extend(items.map(|item| format!("Given alice has added \"{item}\"")));
    [set_up, race_steps(random, &calls, "2xx or 409", &["the owner calls data/get".into()])].concat()
}

fn entries(random: &mut Random) -> Vec<String> {
    let call = |turn: usize| {
        let (person, tagged, entry) = random.pick(&[("alice", "alice+2", "hers"), ("bob", "bob+2", "his")]);
        let edit = json!({format!("turn{turn}"): true});
        match random.weighted(&[(4, "add"), (4, "delete"), (4, "undo"), (2, "edit"), (2, "owner")]) {
            "add" => {
                let sender = random.pick(&[person, tagged]);
                add(random, "votes", sender, turn)
            }
            "edit" => format!("{person} calls items/update on \"{entry}\" with {edit}"),
            "owner" => format!("the owner calls collections/update on \"{entry}\" with {edit}"),
            action => format!("{person} calls items/{action} on \"{entry}\""),
        }
    };
    let calls = Vec::from_iter((1..=CALLS).map(call));
    let set_up = [
        "a name \"votes\" from the recipe \"One per person\"",
        "alice has added \"hers\"",
        "bob has added \"his\"",
        "alice has called items/delete on \"hers\"",
    ];
    let set_up = set_up.map(|step| format!("Given {step}")).to_vec();
    [set_up, race_steps(random, &calls, "2xx or 4xx", &["the owner calls data/get".into()])].concat()
}
