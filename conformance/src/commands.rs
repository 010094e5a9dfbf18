//! The entry points: start the target where asked, do the work, and stop it on every way out.

use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::call::Call;
use crate::credential::Secrets;
use crate::outcome::Stop;
use crate::report::Progress;
use crate::session::Session;
use crate::stage::Stage;
use crate::subject::Subject;
use crate::target::Launched;
use crate::{Error, Exploration, Options, Report, Target, plan, run};

/// Checks a target. Progress goes to standard error. When `interrupt` ends, the running scenarios
/// stop and clean up, and there is no verdict.
pub async fn check(target: &Target, options: &Options, interrupt: impl Future<Output = ()>) -> Result<Report, Error> {
    let work = async |session: Rc<Session>| {
        let subjects = Subject::select(Some(&session.target), options)?;
        let scenarios = plan::plan(&subjects, options, Some(&session))?;
        preflight(&session, &subjects).await?;
        let progress = Progress::new(scenarios.iter().filter(|scenario| scenario.selected).count());
        let results = run::run(&session, options, &scenarios, progress).await?;
        Ok(Report::new(&subjects, &scenarios, results, options))
    };
    let (report, log) = with_session(target, options.keep, interrupt, work).await?;
    Ok(report.with_log(log))
}

/// Runs random episodes on the services of `options` until one fails or `duration` has passed.
pub async fn explore(
    target: &Target,
    options: &Options,
    seed: u64,
    duration: Duration,
    interrupt: impl Future<Output = ()>,
) -> Result<Exploration, Error> {
    let work = async |session: Rc<Session>| {
        let subjects = Subject::select(Some(&session.target), options)?;
        preflight(&session, &subjects).await?;
        crate::explore::search(&session, &subjects, seed, duration).await
    };
    Ok(with_session(target, false, interrupt, work).await?.0)
}

/// Tests the control API alone. Returns each probe's name, and its fault if it has one.
pub async fn doctor(
    target: &Target,
    interrupt: impl Future<Output = ()>,
) -> Result<Vec<(String, Option<String>)>, Error> {
    let work = async |session: Rc<Session>| {
        if session.target.control.is_none() {
            return Err(Error("the target file has no [control] to examine".into()));
        }
        let services: Vec<&str> = session.target.services.keys().map(String::as_str).collect();
        Ok(crate::doctor::examine(&session.control, &services, true).await)
    };
    Ok(with_session(target, false, interrupt, work).await?.0)
}

/// The id and title of each scenario that [`check`] would run.
pub fn list(target: Option<&Target>, options: &Options) -> Result<Vec<(String, String)>, Error> {
    // A target that has yet to write its addresses may offer any service.
    let scenarios =
        plan::plan(&Subject::select(target.filter(|target| !target.services.is_empty()), options)?, options, None)?;
    Ok(scenarios
        .iter()
        .filter(|scenario| scenario.selected)
        .map(|scenario| (scenario.id.clone(), scenario.title.clone()))
        .collect())
}

/// Also returns the end of the log of a target that was started here.
async fn with_session<T>(
    target: &Target,
    keep: bool,
    interrupt: impl Future<Output = ()>,
    work: impl AsyncFnOnce(Rc<Session>) -> Result<T, Error>,
) -> Result<(T, Option<String>), Error> {
    let (abort, secrets) = (CancellationToken::new(), Rc::<Secrets>::default());
    let mut launched = None;
    let outcome = tokio::select! {
        outcome = async {
            let reachable = match &target.start {
                Some(start) => launched.insert(Launched::start(start, target).await?).ready(start, target, &abort).await?,
                None => target.clone(),
            };
            let done = work(Rc::new(Session::open(&reachable, &secrets, keep, abort.clone()).await?)).await?;
            if let Some(launched) = &mut launched && launched.has_ended().await {
                return Err(Error("the target ended during the run, so something else may have answered".into()));
            }
            Ok(done)
        } => outcome,
        never = interrupt.map(|()| abort.cancel()).then(|()| std::future::pending()) => never,
    };
    let log = match launched {
        Some(launched) => Some(
            secrets
                .redact(&launched.stop().await)
                .lines()
                .map(|line| format!("  | {}", crate::http::excerpt(line)))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        None => None,
    };
    match (outcome, log.filter(|log| !log.is_empty())) {
        (Err(Error(cause)), Some(log)) => Err(Error(format!("{cause}\nthe end of the target's log:\n{log}"))),
        (outcome, log) => Ok((outcome?, log)),
    }
}

async fn preflight(session: &Rc<Session>, subjects: &[Rc<Subject>]) -> Result<(), Error> {
    let known: Vec<_> = subjects.iter().filter(|subject| subject.service.has_conventions()).collect();
    let Some(first) = known.first() else { return Ok(()) };
    if let Some(ready_made) = &session.target.ready_made {
        for (subject, app) in
            known.iter().flat_map(|subject| ready_made.disposable_apps.iter().map(move |app| (subject, app)))
        {
            require_vacant(session, subject, app).await?;
        }
        return Ok(());
    }
    if session.target.control.is_none() {
        return Err(Error(format!("checking {} needs [control] or [ready_made] in the target file", first.name())));
    }
    let services: Vec<&str> = known.iter().map(|subject| subject.name()).collect();
    match crate::doctor::examine(&session.control, &services, false)
        .await
        .into_iter()
        .find_map(|(probe, fault)| Some((probe, fault?)))
    {
        Some((probe, fault)) => Err(Error(format!("the control API is at fault ({probe}): {fault}"))),
        None => Ok(()),
    }
}

/// Scenarios delete what is in a disposable app, so there must be nothing that they did not make.
async fn require_vacant(session: &Rc<Session>, subject: &Rc<Subject>, app: &str) -> Result<(), Error> {
    let Some((route, parameter)) = subject.service.vacancy_route().zip(subject.service.app_parameter()) else {
        return Ok(());
    };
    let mut stage = Stage::new(Rc::clone(session), Rc::clone(subject), false);
    let exchange =
        stage.send(Call::by_owner(route).on(parameter, app)).await.map_err(|stop| Error(Stop::into_cause(stop)))?;
    if exchange.answer.status == 404 {
        return Ok(());
    }
    Err(Error(format!(
        "the disposable app {app} has to be empty, but {route} answers {}; nothing was changed",
        exchange.answer.status
    )))
}
