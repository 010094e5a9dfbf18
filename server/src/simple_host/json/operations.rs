//! The five operations of a patch.

use indexmap::IndexMap;
use serde::Serialize;

use super::Fields;
use super::decimal::Decimal;
use crate::error::{Error, Result, require};
use crate::raw_json::{self, RawJson};
use crate::web::Object;

// Each operation may pass over the whole document, and so may each level of a path.
const MAX_OPERATIONS: usize = 100;
const MAX_PATH_DEPTH: usize = 32;
/// The bytes of JSON that all the `removeWhere` operations of one patch may pass over.
const MAX_SEARCHED_BYTES: usize = 16 << 20;

pub struct Operations(Vec<(Vec<String>, Operation)>);

enum Operation {
    Inc(Decimal),
    Append(RawJson),
    Set(RawJson),
    Remove,
    RemoveWhere(IndexMap<String, Wanted>),
}

/// A value of a `match`, read once for all the items that it is held against.
enum Wanted {
    Number(Decimal),
    String(String),
    Object(IndexMap<String, Wanted>),
    Array(Vec<Wanted>),
    /// Equal only to the same text.
    Other(RawJson),
}

/// A document, taken apart only as far as operations reach into it.
#[derive(Serialize)]
#[serde(untagged)]
enum Node {
    Text(RawJson),
    Object(IndexMap<String, Node>),
    Array(Vec<Node>),
}

impl Operations {
    pub fn of(body: &Object) -> Result<Self> {
        let listed: Vec<Object> = body.required("ops", "an array of objects")?;
        require(listed.len() <= MAX_OPERATIONS, || format!("a patch has at most {MAX_OPERATIONS} operations"))?;
        listed.iter().map(|op| Ok((path(op)?, Operation::of(op)?))).collect::<Result<_>>().map(Self)
    }

    pub fn apply(&self, document: RawJson) -> Result<RawJson> {
        let (mut root, mut searched) = (Node::Text(document), 0);
        let searches = self.0.iter().filter(|(_, operation)| matches!(operation, Operation::RemoveWhere(_)));
        // Sizes are taken before the first operation for a quick refusal, and again for what the patch itself adds.
        within_search_limit(searches.map(|(path, _)| root.bytes_at(path)).sum())?;
        for (path, operation) in &self.0 {
            if matches!(operation, Operation::RemoveWhere(_)) {
                searched += root.bytes_at(path);
                within_search_limit(searched)?;
            }
            operation.apply(&mut root, path)?;
        }
        Ok(RawJson::of(&root))
    }
}

fn within_search_limit(bytes: usize) -> Result {
    require(bytes <= MAX_SEARCHED_BYTES, || {
        format!(
            "the `removeWhere` operations of one patch may search {MAX_SEARCHED_BYTES} bytes in all; split the patch"
        )
    })
}

fn path(op: &Object) -> Result<Vec<String>> {
    let text: String = op.required("path", "a string")?;
    let keys: Vec<String> = text.split('.').take(MAX_PATH_DEPTH + 1).map(String::from).collect();
    require(keys.len() <= MAX_PATH_DEPTH && keys.iter().all(|key| !key.is_empty()), || {
        format!("a `path` is 1 to {MAX_PATH_DEPTH} keys with dots between them")
    })?;
    Ok(keys)
}

impl Operation {
    fn of(op: &Object) -> Result<Self> {
        Ok(match op.required::<String>("op", "a string")?.as_str() {
            "inc" => Self::Inc(number(op.0.get("by").map_or("1", |by| by.get()))?),
            "append" => Self::Append(op.required("value", "JSON")?),
            "set" => Self::Set(op.required("value", "JSON")?),
            "remove" => Self::Remove,
            "removeWhere" => {
                let pattern: Fields = op.required("match", "an object")?;
                require(!pattern.is_empty(), || "`match` needs at least one field".into())?;
                Self::RemoveWhere(Wanted::fields(pattern, MAX_PATH_DEPTH))
            }
            _ => return Err(Error::bad_request("`op` must be inc, append, set, remove or removeWhere")),
        })
    }

    fn apply(&self, root: &mut Node, path: &[String]) -> Result {
        match self {
            Self::Set(value) => *root.make(path)? = Node::Text(value.clone()),
            Self::Append(value) => root.make(path)?.array().ok_or_else(not_an_array)?.push(Node::Text(value.clone())),
            Self::Inc(by) => {
                let node = root.make(path)?;
                let sum = number(if node.is_null() { "0" } else { node.text() })?.plus(by);
                *node =
                    Node::Text(sum.and_then(|sum| raw_json::from_str(&sum.to_string()).ok()).ok_or_else(not_a_number)?);
            }
            Self::Remove => {
                let (parents, key) = path.split_at(path.len() - 1);
                root.find(parents).and_then(Node::object).and_then(|parent| parent.shift_remove(&key[0]));
            }
            Self::RemoveWhere(pattern) => {
                if let Some(node) = root.find(path) {
                    node.array().ok_or_else(not_an_array)?.retain_mut(|item| !item.has(pattern));
                }
            }
        }
        Ok(())
    }
}

impl Node {
    fn text(&self) -> &str {
        if let Self::Text(text) = self { text.get() } else { "" }
    }

    fn bytes_at(&mut self, path: &[String]) -> usize {
        self.find(path).map_or(0, |node| node.bytes())
    }

    /// About the length of its JSON.
    fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.get().len() + 1,
            Self::Object(fields) => fields.iter().map(|(key, value)| key.len() + 3 + value.bytes()).sum::<usize>() + 2,
            Self::Array(items) => items.iter().map(Self::bytes).sum::<usize>() + 2,
        }
    }

    fn is_null(&self) -> bool {
        self.text() == "null"
    }

    fn object(&mut self) -> Option<&mut IndexMap<String, Self>> {
        if let Self::Text(text) = self
            && text.get().starts_with('{')
        {
            *self = Self::Object(
                text.parse::<Fields>()?.into_iter().map(|(key, value)| (key, Self::Text(value))).collect(),
            );
        }
        if let Self::Object(fields) = self { Some(fields) } else { None }
    }

    /// A null becomes an empty array.
    fn array(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Text(text) = self {
            *self = Self::Array(text.parse::<Option<Vec<RawJson>>>()?.into_iter().flatten().map(Self::Text).collect());
        }
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// What is at the path, unless it is null.
    fn find(&mut self, path: &[String]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, key| node.object()?.get_mut(key)).filter(|node| !node.is_null())
    }

    /// Makes the objects on the way, and a null at the end, where they are missing.
    fn make(&mut self, path: &[String]) -> Result<&mut Self> {
        path.iter().try_fold(self, |node, key| {
            if node.is_null() {
                *node = Self::Object(IndexMap::new());
            }
            let fields = node
                .object()
                .ok_or_else(|| Error::bad_request("a `path` leads through something that is no object"))?;
            Ok(fields.entry(key.clone()).or_insert_with(|| Self::Text(RawJson::NULL.clone())))
        })
    }

    fn has(&mut self, pattern: &IndexMap<String, Wanted>) -> bool {
        let Some(fields) = self.object() else { return false };
        pattern.iter().all(|(key, wanted)| fields.get_mut(key).is_some_and(|found| found.equals(wanted)))
    }

    fn equals(&mut self, wanted: &Wanted) -> bool {
        match wanted {
            Wanted::Number(number) => Decimal::parse(self.text()).is_some_and(|found| found == *number),
            Wanted::String(text) => serde_json::from_str::<String>(self.text()).is_ok_and(|found| found == *text),
            Wanted::Object(fields) => {
                self.object().is_some_and(|found| found.len() == fields.len()) && self.has(fields)
            }
            Wanted::Array(_) if self.is_null() => false,
            Wanted::Array(items) => self.array().is_some_and(|found| {
                found.len() == items.len() && found.iter_mut().zip(items).all(|(found, wanted)| found.equals(wanted))
            }),
            Wanted::Other(text) => self.text() == text.get(),
        }
    }
}

impl Wanted {
    fn of(json: RawJson, levels_left: usize) -> Self {
        let inner = || {
            let levels = levels_left.checked_sub(1)?;
            let array =
                |items: Vec<RawJson>| Self::Array(items.into_iter().map(|item| Self::of(item, levels)).collect());
            json.parse().map(|fields| Self::Object(Self::fields(fields, levels))).or_else(|| json.parse().map(array))
        };
        let known =
            Decimal::parse(json.get()).map(Self::Number).or_else(|| json.parse().map(Self::String)).or_else(inner);
        known.unwrap_or(Self::Other(json))
    }

    fn fields(fields: Fields, levels_left: usize) -> IndexMap<String, Self> {
        fields.into_iter().map(|(key, value)| (key, Self::of(value, levels_left))).collect()
    }
}

fn number(json: &str) -> Result<Decimal> {
    Decimal::parse(json).ok_or_else(not_a_number)
}

fn not_a_number() -> Error {
    Error::bad_request("`inc` adds numbers, and their sum has at most 38 digits")
}

fn not_an_array() -> Error {
    Error::bad_request("`append` and `removeWhere` need an array at their `path`")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(document: &str, op: &str) -> Option<String> {
        let body = format!(r#"{{"ops": [{op}]}}"#);
        let operations = Operations::of(&raw_json::from_str(&body).unwrap()).ok()?;
        Some(operations.apply(raw_json::from_str(document).unwrap()).ok()?.into_string())
    }

    #[test]
    fn what_is_missing_is_made_and_removing_it_changes_nothing() {
        for (op, expected) in [
            (r#"{"op": "inc", "path": "a.b"}"#, r#"{"a":{"b":1}}"#),
            (r#"{"op": "append", "path": "a", "value": null}"#, r#"{"a":[null]}"#),
            (r#"{"op": "remove", "path": "a.b"}"#, "null"),
            (r#"{"op": "removeWhere", "path": "a", "match": {"k": 1}}"#, "null"),
        ] {
            assert_eq!(patched("null", op).as_deref(), Some(expected), "{op}");
        }
    }

    #[test]
    fn a_value_of_another_type_is_never_overwritten_on_the_way() {
        for op in [
            r#"{"op": "inc", "path": "a"}"#,
            r#"{"op": "append", "path": "a", "value": 1}"#,
            r#"{"op": "set", "path": "a.b", "value": 1}"#,
            r#"{"op": "removeWhere", "path": "a", "match": {"k": 1}}"#,
        ] {
            assert_eq!(patched(r#"{"a": "text"}"#, op), None, "{op}");
        }
    }

    #[test]
    fn a_match_compares_values_and_rounds_no_number() {
        let items = r#"{"a": [{"k": 9007199254740993}, {"k": 9007199254740992.0}, {"k": "9007199254740992"}, 7]}"#;
        let left = patched(items, r#"{"op": "removeWhere", "path": "a", "match": {"k": 9007199254740992}}"#);
        assert_eq!(left.unwrap(), r#"{"a":[{"k":9007199254740993},{"k":"9007199254740992"},7]}"#);
    }

    #[test]
    fn a_nested_match_is_exact_too() {
        let items =
            r#"{"a":[{"k":[{"n":18446744073709551617.0}]},{"k":[{"n":18446744073709551618}]},{"k":null},{"k":[]}]}"#;
        let left =
            patched(items, r#"{"op": "removeWhere", "path": "a", "match": {"k": [{"n": 18446744073709551617}]}}"#);
        assert_eq!(left.unwrap(), r#"{"a":[{"k":[{"n":18446744073709551618}]},{"k":null},{"k":[]}]}"#);
    }

    #[test]
    fn a_deep_neighbour_is_left_as_it_is() {
        let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
        let changed = patched(&format!(r#"{{"deep":{deep}}}"#), r#"{"op": "inc", "path": "n", "by": 2}"#);
        assert_eq!(changed.unwrap(), format!(r#"{{"deep":{deep},"n":2}}"#));
    }
}
