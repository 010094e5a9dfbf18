//! Control calls on groups.

use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::json;

use super::Control;
use crate::control::{Answer, Input, Nothing, done, id};
use crate::error::Result;
use crate::pilely::Member;
use crate::web::Json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewGroup {
    owner_id: String,
}

#[derive(Deserialize)]
#[serde(tag = "subject_type", content = "subject_id", rename_all = "snake_case", deny_unknown_fields)]
pub enum Subject {
    User(String),
    App(String),
}

impl Subject {
    fn member(&self) -> Result<Member> {
        match self {
            Self::User(user) => id(user).map(Member::User),
            Self::App(app) => id(app).map(Member::App),
        }
    }
}

pub async fn create(State(control): State<Control>, Input(request): Input<NewGroup>) -> Answer {
    Ok(Json(json!({"group_id": control.platform.create_group(id(&request.owner_id)?).await?})))
}

pub async fn add_member(
    State(control): State<Control>,
    Path(group): Path<String>,
    Input(subject): Input<Subject>,
) -> Answer {
    control.platform.set_membership(&group, subject.member()?, true).await?;
    done()
}

pub async fn remove_member(
    State(control): State<Control>,
    Path(group): Path<String>,
    Input(subject): Input<Subject>,
) -> Answer {
    control.platform.set_membership(&group, subject.member()?, false).await?;
    done()
}

pub async fn archive(State(control): State<Control>, Path(group): Path<String>, _: Input<Nothing>) -> Answer {
    control.platform.archive_group(&group).await?;
    done()
}
