//! The order of a sorted list, as far as the manual fixes it.

use std::cmp::Ordering;

use bythebook_engine::scenario::Disorder;
use bythebook_engine::wire::excerpt;
use bythebook_engine::wire::json::{compare_numbers, text};
use jiff::Timestamp;
use serde_json::Value;

use super::ID;

/// `None` where the order is open: for null, for booleans, and for text that collations disagree on.
pub fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase());
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => Some(compare_numbers(left, right)),
        _ if left == right => Some(Ordering::Equal),
        (Value::String(left), Value::String(right)) if is_plain(left) && is_plain(right) => Some(left.cmp(right)),
        _ => Some(instant(left)?.cmp(&instant(right)?)),
    }
}

pub fn instant(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// `sort` is the value of `_sort`.
pub fn disorder(sort: &str, records: &[Value]) -> Option<Disorder> {
    let found = |rule: String, records: &[&Value]| {
        let keys = || sort.split(',').map(|key| key.trim_start_matches('-')).chain([ID]);
        let shown =
            |record: &&Value| excerpt(&keys().map(|key| (key, record[key].clone())).collect::<Value>().to_string());
        Disorder { rule, found: Vec::from_iter(records.iter().map(shown)).join(" before ") }
    };
    // Neighbours are not enough, since a record whose place is open may stand between two others.
    for (index, first) in records.iter().enumerate() {
        if let Some(later) =
            records[index + 1..].iter().find(|later| by_keys(sort, first, later) == Some(Ordering::Greater))
        {
            return Some(found(format!("records in the order of {sort}"), &[first, later]));
        }
    }
    let are_tied =
        |three: &&[Value]| three.windows(2).all(|two| by_keys(sort, &two[0], &two[1]) == Some(Ordering::Equal));
    let rises = |two: &[Value]| text(&two[0][ID]) < text(&two[1][ID]);
    let three = records.windows(3).filter(are_tied).find(|three| rises(three) != rises(&three[1..]))?;
    Some(found("ties in the order of their ids, either way".into(), &Vec::from_iter(three)))
}

fn by_keys(sort: &str, left: &Value, right: &Value) -> Option<Ordering> {
    for key in sort.split(',') {
        let field = key.trim_start_matches('-');
        match compare(left.get(field)?, right.get(field)?)? {
            // The server may keep its own times more exactly than it shows them.
            Ordering::Equal if ["created_at", "updated_at"].contains(&field) => return None,
            Ordering::Equal => {}
            order => return Some(if key == field { order } else { order.reverse() }),
        }
    }
    Some(Ordering::Equal)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_in_order(sort: &str, ids: &str, values: Value) -> bool {
        let record = |(id, value)| json!({"id": String::from(id), "value": value});
        disorder(sort, &Vec::from_iter(ids.chars().zip(values.as_array().unwrap()).map(record))).is_none()
    }

    #[test]
    fn nulls_and_unusual_texts_may_stand_anywhere_but_hide_no_disorder() {
        assert!(is_in_order("value", "abc", json!([null, 2, 10])) && is_in_order("value", "abc", json!([2, 10, null])));
        assert!(is_in_order("-value", "abc", json!(["A", "b", "a"])));
        assert!(!is_in_order("-value", "abc", json!(["a", "A", "b"])));
    }

    #[test]
    fn ties_follow_their_ids_in_one_direction() {
        assert!(is_in_order("value", "abc", json!([1, 1, 1])) && is_in_order("value", "cba", json!([1, 1, 1])));
        assert!(!is_in_order("value", "acb", json!([1, 1, 1])));
    }
}
