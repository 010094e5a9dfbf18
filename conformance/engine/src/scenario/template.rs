//! `${...}` in a step's text: finding the expressions, and evaluating them with minijinja.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use minijinja::{Environment, UndefinedBehavior, Value};
use regex::Regex;

use crate::contract::{Result, Stop};

pub type Variables = BTreeMap<String, Value>;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    // A path into an answer that lacks it is a wrong answer, not a broken scenario.
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    for (name, ms) in [("second", 1_000), ("minute", 60_000), ("hour", 3_600_000), ("day", 86_400_000)] {
        environment.add_global(name, ms);
    }
    environment.add_function("repeat", |text: &str, times: usize| text.repeat(times));
    environment.add_function("copies", |value: Value, times: usize| vec![value; times]);
    environment.add_function("numbers", |first: i64, last: i64| (first..=last).collect::<Vec<_>>());
    environment.add_function("keys", |prefix: &str, count: usize, value: Value| {
        Value::from_iter((1..=count).map(|index| (format!("{prefix}{index}"), value.clone())))
    });
    environment.add_function("sized", |bytes: usize| {
        Value::from_iter([("text", "x".repeat(bytes.saturating_sub(r#"{"text":""}"#.len())))])
    });
    environment.add_function("parts", |value: Value| {
        Value::from_serialize(crate::wire::json::parts(&serde_json::to_value(value).unwrap_or_default()))
    });
    environment.add_function("uuid", || uuid::Uuid::new_v4().to_string());
    environment.add_function("basic", |user: &str, password: &str| crate::target::basic(user, password));
    environment.add_function("altered", altered);
    environment
});

/// The text with the letter or digit nearest to `percent` of its length replaced by another.
pub fn altered(text: &str, percent: usize) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let aim = characters.len() * percent / 100;
    let candidates = (0..characters.len()).filter(|&index| characters[index].is_ascii_alphanumeric());
    if let Some(index) = candidates.min_by_key(|index| index.abs_diff(aim)) {
        // Both stay valid hex, and they differ in base64's high bits, which always count.
        characters[index] = if characters[index].is_ascii_digit() || characters[index] >= 'w' { 'c' } else { '7' };
    }
    characters.into_iter().collect()
}

pub enum Piece<'a> {
    Text(&'a str),
    Expression(&'a str),
}

pub fn pieces(mut text: &str) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once("${") {
        let end = closing_brace(rest).ok_or_else(|| Stop::script(format!("`${{{rest}` is never closed")))?;
        pieces.extend([Piece::Text(before), Piece::Expression(&rest[..end])]);
        text = &rest[end + 1..];
    }
    pieces.push(Piece::Text(text));
    Ok(pieces)
}

/// The index of the `}` that ends an expression which starts at index 0.
pub fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    let mut quote = None;
    text.find(|character| {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

/// The variables that an expression reads.
pub fn names(expression: &str) -> Result<HashSet<String>> {
    let mut names = variables_of(expression, false)?;
    names.retain(|name| ENVIRONMENT.globals().all(|(global, _)| global != name));
    Ok(names)
}

/// The `NAME` of each `env.NAME` in an expression.
pub fn environment_names(expression: &str) -> Result<Vec<String>> {
    let paths = variables_of(expression, true)?;
    Ok(paths.iter().filter_map(|path| path.strip_prefix("env.")).map(str::to_owned).collect())
}

/// minijinja does not look into the value that a slice is taken of, so the expression is also read without its slices.
fn variables_of(expression: &str, with_paths: bool) -> Result<HashSet<String>> {
    static SLICE: LazyLock<Regex> = crate::pattern!(r#"\[[^\[\]{}'"]*:[^\[\]{}'"]*\]"#);
    let mut variables = compile(expression)?.undeclared_variables(with_paths);
    if let Cow::Owned(unsliced) = SLICE.replace_all(expression, "") {
        variables.extend(compile(&unsliced)?.undeclared_variables(with_paths));
    }
    Ok(variables)
}

/// `None` where the expression leads nowhere.
pub fn evaluate(expression: &str, variables: &Variables) -> Result<Option<serde_json::Value>> {
    let value =
        compile(expression)?.eval(Value::from(variables.clone())).map_err(|error| unusable(expression, &error))?;
    if value.is_undefined() {
        return Ok(None);
    }
    serde_json::to_value(&value).map(Some).map_err(|error| unusable(expression, &error))
}

/// A value as it stands in a JSON text. A string comes without its quotes, so that it can be part of one.
pub fn spell(value: &serde_json::Value) -> String {
    let mut json = value.to_string();
    if value.is_string() {
        json.pop();
        json.remove(0);
    }
    json
}

fn compile(expression: &str) -> Result<minijinja::Expression<'static, 'static>> {
    ENVIRONMENT.compile_expression_owned(expression.to_owned()).map_err(|error| unusable(expression, &error))
}

fn unusable(expression: &str, error: &dyn std::fmt::Display) -> Stop {
    Stop::script(format!("cannot evaluate `{expression}`: {error}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn value(expression: &str) -> Option<serde_json::Value> {
        evaluate(expression, &[("n".into(), Value::from(2))].into()).unwrap()
    }

    #[test]
    fn an_expression_may_hold_braces_and_quotes() {
        let found = pieces(r#"{"a": ${copies({'b': '}'}, n)}}"#).unwrap();
        assert!(matches!(
            found[..],
            [Piece::Text(r#"{"a": "#), Piece::Expression("copies({'b': '}'}, n)"), Piece::Text("}")]
        ));
    }

    #[test]
    fn integers_stay_exact_and_a_missing_path_is_none() {
        assert_eq!(value("9223372036854775805 + n"), Some(json!(i64::MAX)));
        assert_eq!(value("keys('c', n, none)"), Some(json!({"c1": null, "c2": null})));
        assert_eq!(value("n.missing.deeper"), None);
    }

    #[test]
    fn a_variable_that_is_sliced_is_found() {
        assert_eq!(names("answer.items[:n]|length").unwrap(), ["answer", "n"].map(String::from).into());
        assert_eq!(environment_names("env.TOKEN[1:-1]").unwrap(), ["TOKEN"]);
    }

    #[test]
    fn a_string_is_escaped_for_its_place_in_json() {
        assert_eq!(spell(&json!("a\"b")), "a\\\"b");
    }

    #[test]
    fn altering_changes_one_letter_or_digit() {
        assert_eq!(altered("r2.abc==", 100), "r2.ab7==");
        assert_eq!(altered("7abc", 0), "cabc");
    }
}
