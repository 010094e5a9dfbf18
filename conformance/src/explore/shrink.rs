//! Makes a failing episode as small as it can be while it still fails.
//!
//! A failing run may wait seconds for a read that never comes right. So each round tries all its
//! edits side by side, and then as many of the harmless ones together as still fail.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::episode::Script;
use super::operation::Operation;
use super::trial::Trials;
use crate::Error;

/// No round starts after this long.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Clone)]
enum Edit {
    Drop,
    CallAsOwner,
    SkipComparison,
    DropMember(usize),
    /// A JSON pointer to the parent in the body, and the key or index in it.
    Remove(String, String),
    /// A JSON pointer.
    Nullify(String),
}

/// `script` fails on its last operation, or somewhere that the run did not tell.
pub async fn shrink(trials: &Trials<'_>, mut script: Script) -> Result<Script, Error> {
    let deadline = Instant::now() + PATIENCE;
    let mut lean = script.operations();
    let mut matters =
        script.scenes.iter().enumerate().map(|(at, (_, steps))| steps.has_effect || at + 1 == script.scenes.len());
    lean.retain(|_| matters.next() == Some(true));
    if let Some(smaller) = trials.try_sequences(&[lean]).await?.remove(0) {
        script = smaller;
    }
    // Whole operations go first, which makes every later run shorter.
    for edits_of in [|_: &Operation| vec![Edit::Drop], edits] {
        while Instant::now() < deadline {
            match round(trials, &script.operations(), edits_of).await? {
                Some(smaller) => script = smaller,
                None => break,
            }
        }
    }
    Ok(script)
}

async fn round(
    trials: &Trials<'_>,
    operations: &[Operation],
    edits_of: fn(&Operation) -> Vec<Edit>,
) -> Result<Option<Script>, Error> {
    // From the back, so that no edit moves what a later one points at.
    let all: Vec<(usize, Edit)> = (operations.iter().enumerate())
        .flat_map(|(at, operation)| edits_of(operation).into_iter().map(move |edit| (at, edit)))
        .rev()
        .collect();
    let alone: Vec<_> = all.chunks(1).map(|edit| edited(operations, edit)).collect();
    let (harmless, mut smaller): (Vec<_>, Vec<_>) = all
        .into_iter()
        .zip(trials.try_sequences(&alone).await?)
        .filter_map(|(edit, failed)| Some((edit, failed?)))
        .unzip();
    let together: Vec<_> = (2..=harmless.len()).map(|count| edited(operations, &harmless[..count])).collect();
    smaller.extend(trials.try_sequences(&together).await?.into_iter().flatten());
    // Of equally short ones, the last has the most edits.
    Ok(smaller.into_iter().rev().min_by_key(|script| script.scenes.len()))
}

/// Each makes the operation smaller, so the rounds come to an end.
fn edits(operation: &Operation) -> Vec<Edit> {
    let mut edits = vec![Edit::Drop];
    match operation {
        Operation::Call(request) => {
            edits.extend((request.caller != "the owner").then_some(Edit::CallAsOwner));
            edits.extend(request.compares.then_some(Edit::SkipComparison));
            body_edits(&request.body, "", &mut edits);
        }
        Operation::Group { members, .. } => edits.extend((0..members.len()).map(Edit::DropMember)),
        _ => {}
    }
    edits
}

fn body_edits(value: &Value, pointer: &str, edits: &mut Vec<Edit>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(object) => object.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let own = format!("{pointer}/{key}");
        edits.extend(key.ends_with("group").then(|| Edit::Nullify(own.clone())).filter(|_| !child.is_null()));
        edits.push(Edit::Remove(pointer.into(), key));
        body_edits(child, &own, edits);
    }
}

fn edited(operations: &[Operation], edits: &[(usize, Edit)]) -> Vec<Operation> {
    let mut operations = operations.to_vec();
    for (at, edit) in edits {
        match (edit, &mut operations[*at]) {
            (Edit::Drop, _) => drop(operations.remove(*at)),
            (Edit::CallAsOwner, Operation::Call(request)) => request.caller = "the owner",
            (Edit::SkipComparison, Operation::Call(request)) => request.compares = false,
            (Edit::DropMember(index), Operation::Group { members, .. }) => drop(members.remove(*index)),
            (Edit::Nullify(pointer), Operation::Call(request)) => {
                drop(request.body.pointer_mut(pointer).map(Value::take))
            }
            (Edit::Remove(parent, key), Operation::Call(request)) => {
                match (request.body.pointer_mut(parent), key.parse()) {
                    (Some(Value::Object(object)), _) => drop(object.shift_remove(key)),
                    (Some(Value::Array(items)), Ok(index)) => drop(items.remove(index)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    operations
}
