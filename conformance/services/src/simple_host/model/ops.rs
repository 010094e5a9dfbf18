//! The operations of a `PATCH`, and the merge of an edit, as far as the manual fixes them.

use bythebook_engine::wire::json::same;
use serde_json::{Value, json};

use crate::simple_host::STAMPS;

/// Below this, sums of quarters are exact in binary and in decimal.
const EXACT_BELOW: f64 = 1e9;

/// The document after all operations. `None` if a path leads nowhere, or to a value of another type.
pub fn patched(document: &Value, body: &Value) -> Option<Value> {
    let mut document = document.clone();
    for op in body["ops"].as_array().filter(|ops| !ops.is_empty())? {
        let mut path = op["path"].as_str()?.split('.');
        let key = path.next_back()?;
        let parent = path.try_fold(&mut document, |value, key| value.get_mut(key))?.as_object_mut()?;
        match op["op"].as_str()? {
            "set" => drop(parent.insert(key.into(), op.get("value")?.clone())),
            "remove" => drop(parent.shift_remove(key)?),
            "append" => parent.get_mut(key)?.as_array_mut()?.push(op.get("value")?.clone()),
            "inc" => {
                let number = parent.entry(key).or_insert(json!(0));
                *number = sum(number, &op["by"])?;
            }
            "removeWhere" => {
                let fields = op["match"].as_object().filter(|fields| !fields.is_empty())?;
                let is_match = |item: &Value| fields.iter().all(|(key, wanted)| same(&item[key], wanted));
                parent.get_mut(key)?.as_array_mut()?.retain(|item| !is_match(item));
            }
            _ => return None,
        }
    }
    Some(document)
}

/// Only sums that 64-bit integers or floats hold exactly.
fn sum(left: &Value, right: &Value) -> Option<Value> {
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        return left.checked_add(right).map(Value::from);
    }
    let exact = |number: &Value| number.as_f64().filter(|it| it.abs() < EXACT_BELOW && (it * 4.0).fract() == 0.0);
    Some(json!(exact(left)? + exact(right)?))
}

/// An item's data after an edit. `None` if it matters whether the merge goes into nested objects.
pub fn merged(data: &Value, edit: &Value) -> Option<Value> {
    let (mut data, edit) = (data.as_object()?.clone(), without_stamps(edit));
    for (key, value) in edit.as_object().filter(|fields| !fields.is_empty())? {
        let has_nested_null = value.as_object().is_some_and(|fields| fields.values().any(Value::is_null));
        if has_nested_null || (value.is_object() && data.get(key).is_some_and(Value::is_object)) {
            return None;
        }
        if value.is_null() {
            data.shift_remove(key)
        } else {
            data.insert(key.clone(), value.clone())
        };
    }
    Some(data.into())
}

pub fn without_stamps(data: &Value) -> Value {
    let fields = data.as_object().into_iter().flatten().filter(|(key, _)| !STAMPS.contains(&key.as_str()));
    fields.map(|(key, value)| (key, value.clone())).collect()
}
