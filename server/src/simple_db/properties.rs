//! Seeded property tests of the pure rules, each against a naive twin.

use std::cmp::Ordering;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use uuid::Uuid;

use super::cursor::Cursors;
use super::filter::Parser;
use super::limits::Limits;
use super::record::Record;
use super::sort_key::SortKeys;
use super::table::{Column, Table};
use super::value::Kind;
use crate::keys::Keys;
use crate::pilely::Memberships;
use crate::platform::Caller;
use crate::raw_json::{self, RawJson};
use crate::store::{IndexEntry, Key, Query, Store, Write};
use crate::web::Object;

/// Short, so that most generated texts reach the cut.
const TEXT_BYTES: usize = 3;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn operand(kind: Kind) -> BoxedStrategy<Value> {
    match kind {
        Kind::Text => "[a\0é]{0,5}".prop_map(Value::from).boxed(),
        Kind::Integer => prop_oneof![-3..3_i64, i64::MAX - 2..=i64::MAX, i64::MIN..i64::MIN + 2, any::<i64>()]
            .prop_map(Value::from)
            .boxed(),
        Kind::Real => {
            prop_oneof![Just(0.0), Just(-0.0), Just(f64::MIN), Just(5e-324), any::<f64>()].prop_map(Value::from).boxed()
        }
        _ => any::<bool>().prop_map(Value::from).boxed(),
    }
}

fn cell(kind: Kind) -> impl Strategy<Value = Value> {
    prop_oneof![1 => Just(Value::Null), 5 => operand(kind)]
}

fn naive_order(left: &Value, right: &Value, cut: usize) -> Ordering {
    let head = |text: &str| text.bytes().take(cut).collect::<Vec<_>>();
    match (left, right) {
        (Value::String(left), Value::String(right)) => head(left).cmp(&head(right)),
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        _ if left.is_i64() && right.is_i64() => left.as_i64().cmp(&right.as_i64()),
        _ => (!left.is_null(), left.as_f64()).partial_cmp(&(!right.is_null(), right.as_f64())).unwrap(),
    }
}

/// A `where` on the column `c`.
fn condition(kind: Kind) -> impl Strategy<Value = Value> {
    let comparisons = ["eq", "ne", "lt", "lte", "gt", "gte", "begins_with", "contains"];
    let comparison = prop::sample::select(comparisons[..if kind == Kind::Text { 8 } else { 6 }].to_vec());
    let leaf = prop_oneof![
        6 => (comparison, operand(kind)).prop_map(|(operator, value)| json!({operator: value})),
        1 => any::<bool>().prop_map(|wanted| json!({"is_null": wanted})),
        1 => prop::collection::vec(operand(kind), 1..4).prop_map(|values| json!({"in": values})),
        2 => [operand(kind), operand(kind)].prop_map(|mut ends| {
            ends.sort_by(|left, right| naive_order(left, right, usize::MAX));
            json!({"between": ends})
        }),
    ];
    leaf.prop_map(|test| json!({"c": test})).prop_recursive(3, 8, 3, |inner| {
        let list = || prop::collection::vec(inner.clone(), 1..3);
        prop_oneof![3 => list().prop_map(|all| json!({"and": all})), 1 => list().prop_map(|any| json!({"or": any})), 1 => inner.clone().prop_map(|not| json!({"not": not}))]
    })
}

fn naive_holds(condition: &Value, cell: &Value) -> bool {
    let (word, rest) = condition.as_object().unwrap().iter().next().unwrap();
    let order = |operand: &Value| (!cell.is_null()).then(|| naive_order(cell, operand, usize::MAX));
    let parts = || rest.as_array().unwrap().iter();
    let text = cell.as_str().zip(rest.as_str());
    match word.as_str() {
        "c" => naive_holds(rest, cell),
        "and" => parts().all(|part| naive_holds(part, cell)),
        "or" => parts().any(|part| naive_holds(part, cell)),
        "not" => !naive_holds(rest, cell),
        "is_null" => *rest == cell.is_null(),
        "in" => parts().any(|operand| order(operand) == Some(Ordering::Equal)),
        "between" => naive_holds(&json!({"and": [{"gte": rest[0]}, {"lte": rest[1]}]}), cell),
        "begins_with" => text.is_some_and(|(text, start)| text.find(start) == Some(0)),
        "contains" => text.is_some_and(|(text, part)| text.find(part).is_some()),
        "ne" => order(rest) != Some(Ordering::Equal),
        _ => matches!(
            (word.as_str(), order(rest)),
            ("eq" | "lte" | "gte", Some(Ordering::Equal))
                | ("lt" | "lte", Some(Ordering::Less))
                | ("gt" | "gte", Some(Ordering::Greater))
        ),
    }
}

fn kinds<const N: usize>(kinds: [Kind; N]) -> impl Strategy<Value = Kind> {
    prop::sample::select(kinds.to_vec())
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn sort_keys_order_as_values_and_then_ids_do(
        (kind, left, right) in kinds([Kind::Text, Kind::Integer, Kind::Real, Kind::Boolean]).prop_flat_map(|kind| (Just(kind), cell(kind), cell(kind))),
        ids in any::<[u128; 2]>(),
    ) {
        let (keys, ids) = (SortKeys { kind, text_bytes: TEXT_BYTES }, ids.map(Uuid::from_u128));
        let expected = naive_order(&left, &right, TEXT_BYTES).then(ids[0].to_string().cmp(&ids[1].to_string()));
        prop_assert_eq!(keys.key(&left, ids[0]).cmp(&keys.key(&right, ids[1])), expected);
        prop_assert_eq!(keys.key(&left, ids[0]).len(), keys.key(&right, ids[1]).len());
    }

    #[test]
    fn a_filter_agrees_with_a_naive_one_and_its_bounds_keep_every_match(
        (kind, written, value) in kinds([Kind::Text, Kind::Integer, Kind::Real]).prop_flat_map(|kind| (Just(kind), condition(kind), cell(kind))),
        id in prop_oneof![Just(0), Just(u128::MAX), any::<u128>()],
    ) {
        let table = Table { columns: vec![Column { name: "c".into(), kind, default: None }], ..Table::default() };
        let text = written.to_string();
        let parsed = Parser::new(&table, Limits::builtin(), false).parse(&raw_json::from_str(&text).unwrap(), &Object::default(), 0).unwrap();
        let record = Record { cells: [("c".into(), RawJson::of(&value))].into(), ..Record::default() };
        prop_assert_eq!(parsed.matcher()(&record), naive_holds(&written, &value));
        let keys = SortKeys { kind, text_bytes: TEXT_BYTES };
        let (bounds, key) = (parsed.bounds("c", keys), keys.key(&value, Uuid::from_u128(id)));
        prop_assert!(!parsed.matcher()(&record) || (bounds.low.is_none_or(|low| low <= key) && bounds.high.is_none_or(|high| key <= high)));
    }

    #[test]
    fn an_altered_cursor_is_refused(position in any::<[u8; 25]>(), index in any::<prop::sample::Index>(), other in "[A-Za-z0-9_=-]?") {
        let (sealer, table) = (Keys::new("key").sealer("cursors"), Table::default());
        let owner = super::access::Actor::of(&Caller::Person { id: Uuid::max(), handle: String::new(), through: None }, table.app, Uuid::max()).unwrap();
        let grant = super::access::decide(owner, &table.access, &Memberships::default(), super::access::Action::Read).unwrap();
        let cursors = Cursors::new(&sealer, &table, &grant, None, true);
        let issued = cursors.seal(&position);
        let (mut altered, at) = (issued.clone(), index.index(issued.len()));
        altered.replace_range(at..=at, &other);
        prop_assert_eq!(cursors.open(&altered).ok(), (altered == issued).then(|| position.to_vec()));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_walk_returns_each_row_in_its_range_once(
        rows in prop::collection::btree_set(0..40_u8, 1..25),
        (low, high) in (prop::option::of(0..20_u8), prop::option::of(15..40_u8)),
        limit in 1..6_usize,
        descending: bool,
    ) {
        let walked = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let store = Store::open(&crate::Config::default(), None).await.unwrap();
            let entry = |row: u8| vec![IndexEntry { slot: 1, partition: "sort".into(), position: vec![row] }];
            store.commit(rows.iter().map(|&row| Write::put(Key::new("rows", row.to_string()), &row).unwrap().indexed(entry(row))).collect()).await.unwrap();
            let mut query = Query { index: Some(1), low: low.map(|low| vec![low]), high: high.map(|high| vec![high]), descending, ..Query::of("sort".into()) };
            let mut walked = Vec::new();
            loop {
                let page = store.next_page(&mut query, limit).await.unwrap();
                walked.extend(page.items.iter().map(|item| item.position[0]));
                if page.is_last {
                    return walked;
                }
            }
        });
        let mut expected: Vec<u8> = rows.into_iter().filter(|row| (low.unwrap_or(0)..=high.unwrap_or(u8::MAX)).contains(row)).collect();
        if descending {
            expected.reverse();
        }
        prop_assert_eq!(walked, expected);
    }
}
