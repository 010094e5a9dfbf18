//! Sorts, filters and pages, compared with a simple model over awkward values.

use std::cmp::Ordering;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{column, create, filter, keys, public, read, reference, start, walk};

/// The values of each field, which is named after its type.
fn awkward_values() -> Value {
    let long = "é".repeat(1_500);
    json!({
        "text": [
            null, "", "\0", " ", "A", "a", "a\0", "a\0b", "ab", "é", "\u{ffff}", "😀", "\u{10ffff}",
            long, format!("{long}a"), format!("{long}b"), format!("{long}{long}"),
        ],
        "integer": [null, i64::MIN, i64::MIN + 1, -1, 0, 9, 10, 1_i64 << 53, (1_i64 << 53) + 1, i64::MAX - 1, i64::MAX],
        "number": [null, f64::MIN, -1.5, -5e-324, -0.0, 0, 5e-324, 0.1, 1, 1.0, 1e21, f64::MAX],
        "boolean": [null, false, true],
        "timestamp": [
            null, "0001-01-01T00:00:00.000Z", "1969-12-31T23:59:59.999Z", "1970-01-01T00:00:00.000Z",
            "2026-01-02T03:04:05.006Z", "9999-01-01T00:00:00.000Z",
        ],
    })
}

fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.chars().cmp(b.chars()),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => match (a.as_i64(), b.as_i64()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => a.as_f64().partial_cmp(&b.as_f64()).unwrap(),
        },
        _ => b.is_null().cmp(&a.is_null()),
    }
}

fn holds(value: &Value, predicate: &str, operand: &Value) -> bool {
    let order = compare(value, operand);
    match predicate {
        "in" => operand.as_array().unwrap().iter().any(|each| compare(value, each).is_eq()),
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        _ if value.is_null() => false,
        "lt" => order.is_lt(),
        "lte" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}

fn expected_ids(records: &[Value], terms: &Value, sort: &[String]) -> Value {
    let passes = |record: &&Value| {
        terms.as_object().unwrap().iter().all(|(name, predicates)| {
            predicates.as_object().unwrap().iter().all(|(predicate, operand)| holds(&record[name], predicate, operand))
        })
    };
    let tie_break = if sort.last().unwrap().starts_with('-') { "-id" } else { "id" };
    let by_key = |a: &Value, b: &Value, key: &str| match key.strip_prefix('-') {
        Some(name) => compare(&b[name], &a[name]),
        None => compare(&a[key], &b[key]),
    };
    let mut found: Vec<_> = records.iter().filter(passes).collect();
    found.sort_by(|a, b| {
        let keys = sort.iter().map(String::as_str).chain([tie_break]);
        keys.fold(Ordering::Equal, |order, key| order.then(by_key(a, b, key)))
    });
    found.iter().map(|record| record["id"].clone()).collect()
}

fn pick(values: &Value, random: &mut StdRng) -> Value {
    values.as_array().unwrap().choose(random).unwrap().clone()
}

fn random_terms(values: &Value, random: &mut StdRng) -> Value {
    let mut terms = json!({});
    for _ in 0..random.random_range(0..3) {
        let name = *keys(values).choose(random).unwrap();
        let predicate = *["eq", "ne", "lt", "lte", "gt", "gte", "in"].choose(random).unwrap();
        let operand = pick(&values[name], random);
        if predicate == "in" {
            terms[name][predicate] = json!([operand, pick(&values[name], random)]);
        } else if !operand.is_null() || ["eq", "ne"].contains(&predicate) {
            terms[name][predicate] = operand;
        }
    }
    terms
}

#[tokio::test]
async fn lists_and_counts_agree_with_the_model_for_the_secret_key_and_for_an_owner() {
    let (rig, project) = start().await;
    let (mut random, mut values) = (StdRng::seed_from_u64(3), awkward_values());
    let mut fields: Value = keys(&values).into_iter().map(|kind| (kind, public(kind))).collect();
    fields["by"] = reference("users", "cascade");
    project.define("things", json!({"read": "owner:by", "create": "public"}), fields).await;
    let (ann, ann_id) = rig.sign_in(&project, None).await;
    for number in 0..48 {
        let record = keys(&values).into_iter().map(|name| (name, pick(&values[name], &mut random))).collect();
        let id = create(if number % 3 == 0 { &project.secret } else { &ann }, "things", record).await;
        match number % 8 {
            0 => project.secret.ok(&format!("DELETE /things/{id}"), "").await,
            1 => project.secret.ok(&format!("PATCH /things/{id}"), json!({"boolean": true})).await,
            _ => continue,
        };
    }
    let all = read(&project.secret, "/things").await;
    for name in ["id", "created_at", "updated_at", "version"] {
        values[name] = column(&all, name);
    }
    let all = all.as_array().unwrap().clone();
    let anns: Vec<_> = all.iter().filter(|record| record["by"]["id"] == ann_id).cloned().collect();
    assert_eq!((all.len(), anns.len()), (42, 28));

    for round in 0..64 {
        let (caller, records) = if round % 2 == 0 { (&project.secret, &all) } else { (&ann, &anns) };
        let (terms, key_count) = (random_terms(&values, &mut random), random.random_range(1..=3));
        let names: Vec<_> = keys(&values).sample(&mut random, key_count).copied().collect();
        let sort: Vec<_> =
            names.iter().map(|name| format!("{}{name}", ["", "-"].choose(&mut random).unwrap())).collect();
        let expected = expected_ids(records, &terms, &sort);
        let (query, limit) = (filter(terms.clone()), random.random_range(4..16));
        let listed = walk(caller, &format!("/things?{query}&_sort={}&_limit={limit}", sort.join(","))).await;
        assert_eq!(column(&listed, "id"), expected, "{sort:?} {terms}");
        let count = caller.get(&format!("/things/_count?{query}")).await;
        assert_eq!(count, json!({"count": expected.as_array().unwrap().len(), "exact": true}), "{terms}");
    }
}
