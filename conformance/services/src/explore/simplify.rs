//! Smaller variants of a request's body.

use serde_json::Value;

/// The value without each of its parts in turn, at any depth and from first to last.
pub fn without_a_part(value: &Value) -> Vec<Value> {
    let mut variants = Vec::new();
    for (key, child) in value.as_object().into_iter().flatten() {
        let others = value.as_object().into_iter().flatten().filter(|(other, _)| *other != key);
        variants.push(others.map(|(other, child)| (other.as_str(), child.clone())).collect());
        // A group's setting is often required, so null is its smallest form.
        let nothing = (key.ends_with("group") && !child.is_null()).then_some(Value::Null);
        variants.extend(nothing.into_iter().chain(without_a_part(child)).map(|part| replaced(value, key, part)));
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        let others = value.as_array().into_iter().flatten().enumerate().filter(|(other, _)| *other != index);
        variants.push(others.map(|(_, child)| child.clone()).collect());
        variants.extend(without_a_part(child).into_iter().map(|part| replaced(value, index, part)));
    }
    variants
}

fn replaced(value: &Value, at: impl serde_json::value::Index, part: Value) -> Value {
    let mut variant = value.clone();
    variant[at] = part;
    variant
}
