//! How to get from one page of a list to the next: as the profile says, or else by the usual names.

use bythebook_spec::{Field, Location, Paging, Route};
use reqwest::Url;
use serde_json::{Value, json};

use super::ServiceUnderTest;
use crate::wire::json::{self, at, bare_key};
use crate::wire::{Call, Exchange};

const SIZES: [&str; 16] = [
    "limit",
    "perpage",
    "pagesize",
    "size",
    "pagelimit",
    "maxresults",
    "itemsperpage",
    "take",
    "first",
    "top",
    "count",
    "per",
    "max",
    "rows",
    "num",
    "n",
];
const PAGES: [&str; 5] = ["page", "pagenumber", "pagenum", "pageno", "pageindex"];
const OFFSETS: [&str; 4] = ["offset", "skip", "pageoffset", "startindex"];
const CURSORS: [&str; 11] = [
    "cursor",
    "pagetoken",
    "nextcursor",
    "nexttoken",
    "pagecursor",
    "continuationtoken",
    "startingafter",
    "after",
    "afterid",
    "pageafter",
    "marker",
];
const NEXT: [&str; 12] = [
    "next",
    "nextcursor",
    "nextpagetoken",
    "nexttoken",
    "nexturl",
    "nextpageurl",
    "nextlink",
    "nextpage",
    "nextoffset",
    "continuationtoken",
    "endcursor",
    "cursor",
];
const MORE: [&str; 4] = ["hasmore", "hasnext", "hasnextpage", "more"];
const ARRAYS: [&str; 7] = ["items", "data", "results", "result", "records", "entries", "content"];
const IDS: [&str; 7] = ["id", "uuid", "uid", "slug", "key", "code", "name"];

pub struct Pager {
    pub fields: Paging,
    /// The last fixed segment of the path, which often names the array.
    noun: String,
    first_page: u64,
    is_stated: bool,
    /// The README's sample has a key that leads on, so a page without it is the last.
    shows_next: bool,
    address: String,
}

pub enum NextPage {
    End,
    Call(Box<Call>),
    /// There may be more, and nothing says how to ask for it.
    Unknown,
}

impl ServiceUnderTest {
    pub fn pager(&self, route: &Route) -> Pager {
        let is_sent =
            |field: &&Field| !matches!(field.location, Some(Location::Path | Location::Header | Location::Cookie));
        let documented = route.request_fields.iter().filter(is_sent).map(|field| &field.name);
        let shown = route.exchanges.iter().flat_map(|example| &example.query).map(|(name, _)| name);
        let names: Vec<&String> = documented.chain(shown).collect();
        let find = |usual: &[&str]| {
            usual
                .iter()
                .find_map(|usual| names.iter().find(|name| bare_key(name) == *usual))
                .map(|name| (*name).clone())
        };
        let described = |phrases: &[&str]| {
            let is_usual = |field: &&Field| {
                [&SIZES[..], &PAGES, &OFFSETS, &CURSORS]
                    .iter()
                    .any(|usual| usual.contains(&bare_key(&field.name).as_str()))
            };
            let is_it = |field: &&Field| phrases.iter().any(|phrase| field.description.to_lowercase().contains(phrase));
            let mut found = route.request_fields.iter().filter(is_sent).filter(|field| !is_usual(field)).filter(is_it);
            // Fields that one sentence names share its words.
            found
                .next()
                .filter(|field| {
                    found.next().is_none()
                        && route.request_fields.iter().filter(|other| other.description == field.description).count()
                            == 1
                })
                .map(|field| field.name.clone())
        };
        let stated = self.profile.paging.get(self.route_name(route));
        let inferred = || Paging {
            size: find(&SIZES)
                .or_else(|| described(&["page size", "per page", "to a page", "at a time", "how many to return"])),
            page: find(&PAGES),
            offset: find(&OFFSETS).or_else(|| described(&["to skip"])),
            cursor: find(&CURSORS).or_else(|| described(&["cursor", "previous page", "`next`"])),
            ..Paging::default()
        };
        let fields = stated.cloned().unwrap_or_else(inferred);
        let page = route.request_fields.iter().find(|field| Some(&field.name) == fields.page.as_ref());
        let starts_at_zero =
            page.is_some_and(|page| page.rules.default == Some(json!(0)) || page.rules.minimum == Some(0.0));
        Pager {
            fields,
            noun: route
                .path
                .rsplit('/')
                .find(|segment| !segment.is_empty() && !segment.contains('{'))
                .map(bare_key)
                .unwrap_or_default(),
            first_page: u64::from(!starts_at_zero),
            is_stated: stated.is_some(),
            shows_next: route
                .exchanges
                .iter()
                .flat_map(|example| &example.answer)
                .flat_map(keys)
                .any(|(_, key, _)| NEXT.contains(&key.as_str())),
            address: self.address.clone(),
        }
    }

    /// The path of a link, as a call names it. `None` for a link that leaves the target.
    pub fn path_of_link(&self, from: &Exchange, link: &str) -> Option<String> {
        let (base, url) = (Url::parse(&self.address).ok()?, Url::parse(&from.url).ok()?.join(link).ok()?);
        let path =
            url.path().strip_prefix(base.path().trim_end_matches('/')).filter(|_| url.origin() == base.origin())?;
        Some(format!("{path}{}", url.query().map(|query| format!("?{query}")).unwrap_or_default()))
            .filter(|path| path.starts_with('/'))
    }
}

impl Pager {
    /// The dotted key of a page's array. It is empty where the page is the array.
    pub fn items_key(&self, page: &Value) -> Option<String> {
        if let Some(key) = &self.fields.items {
            return Some(key.clone());
        }
        let arrays: Vec<(String, String)> =
            keys(page).filter(|(_, _, value)| value.is_array()).map(|(path, key, _)| (path, key)).collect();
        let named = arrays
            .iter()
            .find(|(_, key)| *key == self.noun)
            .or_else(|| arrays.iter().find(|(_, key)| ARRAYS.contains(&key.as_str())));
        let found = named.or(arrays.first().filter(|_| arrays.len() == 1)).map(|(path, _)| path.clone());
        if page.is_array() { Some(String::new()) } else { found }
    }

    pub fn items<'a>(&self, page: &'a Value) -> Option<&'a [Value]> {
        match at(page, &self.items_key(page)?) {
            Some(items) => items.as_array().map(Vec::as_slice),
            // A page may hold a count in place of its items. The answer's schema says whether it may.
            None => page.is_object().then_some(&[]),
        }
    }

    /// What tells an item from the others.
    pub fn identity(&self, item: &Value) -> String {
        let usual = || {
            keys(item)
                .find(|(path, key, _)| !path.contains('.') && IDS[..3].contains(&key.as_str()))
                .map(|(_, _, id)| id)
        };
        self.fields.id.as_ref().map_or_else(usual, |key| at(item, key)).unwrap_or(item).to_string()
    }

    /// Whether the field says where a page starts.
    pub fn is_position(&self, name: &str) -> bool {
        let Paging { page, offset, cursor, .. } = &self.fields;
        [page, offset, cursor].into_iter().flatten().any(|known| known == name)
    }

    /// The call with a field set: in the query of a GET, and otherwise in the body.
    pub fn asking(call: &Call, method: &str, name: &str, value: Value) -> Call {
        let mut call = call.clone();
        if method == "GET" {
            call.set_query(name, json::plain(&value));
            return call;
        }
        let mut body = Some(call.sent()).filter(Value::is_object).unwrap_or_else(|| json!({}));
        body[name] = value;
        call.with(&body)
    }

    /// `seen` is the number of items on this page and those before it.
    pub fn next(&self, page: &Exchange, seen: usize) -> NextPage {
        let (body, fields) = (page.answer.value(), &self.fields);
        let ask = |name: &str, value: Value| NextPage::Call(Self::asking(&page.call, &page.method, name, value).into());
        let usual = |names: &[&str]| {
            names.iter().find_map(|name| keys(body).find(|(_, key, _)| key == name)).map(|(_, _, value)| value)
        };
        let count = self.items(body).map_or(0, <[Value]>::len);
        let more = if self.is_stated { fields.more.as_ref().and_then(|key| at(body, key)) } else { usual(&MORE) };
        if more == Some(&Value::Bool(false)) {
            return NextPage::End;
        }
        let last_page = Self::number(body, &["totalpages", "pages", "pagecount", "lastpage"]).map(|(_, last)| last);
        let this_page = Self::number(body, &["page", "currentpage"]).map(|(_, this)| this);
        // A page past the end may repeat the last one.
        let is_counted_out =
            Self::number(body, &["total", "totalcount", "totalitems"]).is_some_and(|(_, total)| total == seen as u64);
        if !self.is_stated
            && fields.page.is_some()
            && usual(&NEXT).is_none()
            && (is_counted_out
                || last_page
                    .zip(this_page)
                    .is_some_and(|(last, this)| this >= last && this > 0 && self.first_page == 1))
        {
            return NextPage::End;
        }
        let next = match &fields.next {
            Some(key) => Some(at(body, key).unwrap_or(&Value::Null)),
            None => {
                // A page may have the cursor under the parameter's own name, unless that only repeats the request.
                let by_name = || {
                    fields.cursor.as_ref().and_then(|name| {
                        usual(&[&bare_key(name)]).filter(|cursor| {
                            Some(json::plain(cursor).as_str()) != page.call.query_value(name) && !cursor.is_null()
                        })
                    })
                };
                usual(&NEXT).map(|next| next.get("href").unwrap_or(next)).or_else(by_name)
            }
        };
        let position = fields.cursor.as_ref().or(fields.page.as_ref()).or(fields.offset.as_ref());
        match (next, position) {
            (Some(Value::Null | Value::Bool(false)), _) => return NextPage::End,
            (Some(Value::String(text)), _) if text.is_empty() => return NextPage::End,
            (Some(Value::String(link)), _) if link.contains('?') && !(self.is_stated && position.is_some()) => {
                if let Some(call) = self.follow(page, link) {
                    return NextPage::Call(call.into());
                }
            }
            (Some(Value::Object(more)), _) if self.is_stated => {
                let add = |call: Call, (name, value): (&String, &Value)| {
                    Self::asking(&call, &page.method, name, value.clone())
                };
                return NextPage::Call(more.iter().fold(page.call.clone(), add).into());
            }
            (Some(cursor @ (Value::String(_) | Value::Number(_))), Some(name)) => return ask(name, cursor.clone()),
            _ => {}
        }
        if let Some(call) = Self::link_header(page).and_then(|link| self.follow(page, link)) {
            return NextPage::Call(call.into());
        }
        let asked = |name: &String| {
            page.call.query_value(name).and_then(|value| value.parse().ok()).or(page.call.sent()[name].as_u64())
        };
        let header_cursor = ["x-next-cursor", "next-cursor"].iter().find_map(|name| page.answer.header(name));
        let has_more = next.is_some() || usual(&MORE) == Some(&Value::Bool(true));
        let is_short = fields.size.as_ref().and_then(asked).is_some_and(|size| (count as u64) < size.min(10));
        match (&fields.page, &fields.offset, &fields.cursor) {
            _ if count == 0 || (is_short && !has_more) => NextPage::End,
            (_, _, Some(name)) if header_cursor.is_some() => ask(name, header_cursor.into()),
            (Some(name), _, _) => {
                let is_page_zero = Self::number(body, &["page", "currentpage", "number", "pagenumber"])
                    .is_some_and(|(_, this)| this == 0);
                ask(name, (asked(name).unwrap_or(if is_page_zero { 0 } else { self.first_page }) + 1).into())
            }
            (_, Some(name), _) => ask(name, seen.into()),
            (_, _, Some(name)) if bare_key(name).contains("after") && !self.shows_next => {
                let last = self.items(body).and_then(<[Value]>::last).and_then(|item| item.get("id"));
                last.map_or(NextPage::Unknown, |id| ask(name, id.clone()))
            }
            _ if has_more || (fields.cursor.is_none() && fields.size.is_some()) => NextPage::Unknown,
            _ => NextPage::End,
        }
    }

    /// The same call with the link's query. A link to another origin is not followed.
    fn follow(&self, page: &Exchange, link: &str) -> Option<Call> {
        let url = Url::parse(&page.url).ok()?.join(link).ok()?;
        let is_ours = url.origin() == Url::parse(&self.address).ok()?.origin();
        is_ours.then(|| Call { query: url.query_pairs().into_owned().collect(), ..page.call.clone() })
    }

    /// The address of the next page in the `Link` header.
    pub fn link_header(page: &Exchange) -> Option<&str> {
        let links = page
            .answer
            .headers
            .get_all("link")
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split('<'));
        links
            .filter_map(|link| link.split_once('>'))
            .find(|(_, rest)| rest.replace('"', "").contains("rel=next"))
            .map(|(url, _)| url)
    }

    /// The first whole number that a page holds under one of these keys.
    pub fn number(page: &Value, names: &[&str]) -> Option<(String, u64)> {
        keys(page)
            .find_map(|(path, key, value)| Some((path, value.as_u64().filter(|_| names.contains(&key.as_str()))?)))
    }
}

/// The dotted path, the bare key and the value of each key of an object, and then of the objects directly inside it.
fn keys(value: &Value) -> impl Iterator<Item = (String, String, &Value)> {
    let own = || value.as_object().into_iter().flatten();
    let inner = own().flat_map(|(outer, value)| {
        value
            .as_object()
            .into_iter()
            .flatten()
            .map(move |(key, value)| (format!("{outer}.{key}"), bare_key(key), value))
    });
    own().map(|(key, value)| (key.clone(), bare_key(key), value)).chain(inner)
}
