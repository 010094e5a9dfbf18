//! Steps that create collections, and that declare and give grants.

use bythebook_engine::contract::{Result, Stop};
use bythebook_engine::scenario::{Step, Steps};
use bythebook_spec::slug;
use serde_json::{Value, json};

use super::answers::result;
use super::callers::by_secret_key;
use super::definition::{Definition, OPERATIONS};
use super::{COLLECTION, ID, Sch3ma, World};

pub fn register(steps: &mut Steps<Sch3ma>) {
    const FIELDS: &str = "(?: (?:with|and) the fields(?: (.+))?)?";
    steps.given(&format!(r#"a( public)? collection "(\w+)"{FIELDS}"#), a_collection);
    steps.given(&format!(r#"a collection "(\w+)" with the rules (\{{[^}}]*\}}){FIELDS}"#), with_rules);
    steps.given(&format!(r#"a collection "(\w+)" from the recipe "([^"]+)"{FIELDS}"#), from_recipe);
    steps.given_or_when(r"the grants (.+) are declared", grants_are_declared);
    steps.given(r#"(\w+) holds the grant "(\w+)""#, holds_grant);
}

/// Anyone may do anything in a public collection. Any other has no rules.
async fn a_collection(world: &mut World, step: Step, public: String, name: String, fields: String) -> Result {
    let open = OPERATIONS.into_iter().filter(|_| !public.is_empty());
    let rules = open.map(|operation| (operation.into(), "public".into())).collect();
    create(world, &name, Definition { rules, ..Definition::default() }, step.docstring().unwrap_or(&fields)).await
}

async fn with_rules(world: &mut World, step: Step, name: String, rules: String, fields: String) -> Result {
    let rules = world.render_json(&rules).await?.as_object().cloned().unwrap_or_default();
    create(world, &name, Definition { rules, ..Definition::default() }, step.docstring().unwrap_or(&fields)).await
}

async fn from_recipe(world: &mut World, step: Step, name: String, label: String, fields: String) -> Result {
    let id = slug(&label);
    let recipe = world.service.spec().recipes.iter().find(|recipe| recipe.id == id);
    let definition = recipe.and_then(Definition::of).ok_or_else(|| Stop::not_in_spec(format!("recipe `{id}`")))?;
    if !definition.grants.is_empty() {
        declare(world, definition.grants.clone().into()).await?;
    }
    create(world, &name, definition, step.docstring().unwrap_or(&fields)).await?;
    let obligation = world.service.recipe_id(&id);
    world.evidence.consult(obligation);
    Ok(())
}

async fn grants_are_declared(world: &mut World, grants: String) -> Result {
    let grants = world.render_json(&grants).await?;
    declare(world, grants).await
}

/// Later calls can be `on alice's grant`.
async fn holds_grant(world: &mut World, person: String, grant: String) -> Result {
    let identity = world.required(&format!("{person}.id")).await?;
    let minted = world.must(by_secret_key("grants/mint").with(&json!({"identity": identity, "grant": grant}))).await?;
    let id = result(&minted)["id"].as_str().ok_or_else(|| world.fail(&minted, "a grant with an `id`").in_set_up())?;
    world.variables.named_params.insert(format!("{person}'s grant"), [(ID.into(), id.into())].into());
    Ok(())
}

async fn declare(world: &mut World, grants: Value) -> Result {
    world.session.control.with("project_grants")?;
    let call = by_secret_key("schemas/change").on(COLLECTION, "_grants").with(&json!({"grants": grants}));
    world.must(call).await.map(drop)
}

async fn create(world: &mut World, name: &str, definition: Definition, fields: &str) -> Result {
    if definition.needs_grants() {
        world.session.control.with("project_grants")?;
    }
    let body = definition.body(name, &world.render_object(fields).await?);
    world.must(by_secret_key("schemas/create").on(COLLECTION, name).with(&body)).await?;
    world.variables.params.insert(COLLECTION.into(), name.into());
    world.variables.named_params.insert(name.into(), [(COLLECTION.into(), name.into())].into());
    world.state.collections.insert(name.into());
    Ok(())
}
