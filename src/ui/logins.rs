//! The window's passwords: in memory while it is open, and in the system's keychain if the analyst wishes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::places::Places;
use crate::model::database::DatabaseUrl;
use crate::model::{Error, Result};
use crate::project::Project;
use crate::project::databases::{Agreed, Server};

const KEYCHAIN_SERVICE: &str = "Crowdlens";

/// Clones share one state. Whatever touches the keychain or a file belongs in a job.
#[derive(Clone)]
pub struct Logins {
    agreed: Agreed,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    servers: Vec<Server>,
    /// The address that a dialog is to ask about.
    wanted: Option<DatabaseUrl>,
    made: u64,
}

fn keychain(url: &DatabaseUrl) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(KEYCHAIN_SERVICE, &url.account())
}

impl Logins {
    pub fn new(places: &Places) -> Self {
        Self { agreed: Agreed::in_folder(&places.settings.with_file_name("")), state: Arc::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets a project reach what the analyst has agreed to. Any other wish of its own brings up the dialog.
    pub fn allow(&self, project: &Project) {
        let (logins, path) = (self.clone(), project.path().to_owned());
        project.log_in_with(Arc::new(move |url| {
            logins.agreed.has(&path, url).then(|| logins.known(url)).flatten().ok_or_else(|| {
                logins.ask_for(url);
                Error::NeedsServer(format!("not connected to {}", url.host_and_port()))
            })
        }));
    }

    fn known(&self, url: &DatabaseUrl) -> Option<Server> {
        let in_memory = self.state().servers.iter().rfind(|server| server.url == *url).cloned();
        in_memory.or_else(|| Some(Server::new(url.clone(), keychain(url).ok()?.get_password().ok()?)))
    }

    /// With the password that was typed, or where none was, with any that is known.
    pub fn server(&self, url: &DatabaseUrl, typed: &str) -> Server {
        let known = typed.is_empty().then(|| self.known(url)).flatten();
        known.unwrap_or_else(|| Server::new(url.clone(), typed.to_owned()))
    }

    /// Notes a login that has worked. Gives what the analyst should be told, if anything.
    pub fn keep(&self, server: &Server, in_keychain: bool) -> Option<Error> {
        self.state().servers.push(server.clone());
        let kept = in_keychain.then(|| keychain(&server.url)?.set_password(server.password()))?;
        kept.err().map(|_| {
            Error::invalid(
                "The system's keychain did not take the password, so it will be asked for again next time.",
            )
        })
    }

    pub fn agree(&self, project: &Project, url: &DatabaseUrl) -> Result<()> {
        self.agreed.add(project.path(), url)?;
        self.state().made += 1;
        Ok(())
    }

    /// Changes with each login for a project.
    pub fn made(&self) -> u64 {
        self.state().made
    }

    pub fn ask_for(&self, url: &DatabaseUrl) {
        self.state().wanted = Some(url.clone());
    }

    pub fn wanted(&self) -> Option<DatabaseUrl> {
        self.state().wanted.clone()
    }

    pub fn stop_asking(&self) {
        self.state().wanted = None;
    }
}
