//! The items of a `TransactWriteItems` request.

use serde_json::{Value, json};

/// The `Put`, `Delete`, `Update` or `ConditionCheck`.
pub fn action(item: &Value) -> &Value {
    item.as_object().unwrap().values().next().unwrap()
}

pub fn key_of(item: &Value) -> Value {
    key_in(action(item).get("Key").unwrap_or(&action(item)["Item"]))
}

pub fn key_in(attributes: &Value) -> Value {
    json!({"pk": attributes["pk"], "sk": attributes["sk"]})
}

/// A `ConditionCheck` with the item's condition, if it has one.
pub fn condition_of(item: &Value) -> Option<Value> {
    let action = action(item);
    let condition = action["ConditionExpression"].as_str()?;
    let mut check = json!({"TableName": action["TableName"], "Key": key_of(item), "ConditionExpression": condition});
    for (name, value) in action["ExpressionAttributeValues"].as_object().into_iter().flatten() {
        if condition.contains(name) {
            check["ExpressionAttributeValues"][name] = value.clone();
        }
    }
    Some(json!({"ConditionCheck": check}))
}
