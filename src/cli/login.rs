//! Where the command line gets a password, and its leave to connect.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::model::database::DatabaseUrl;
use crate::model::{Error, Progress, Result};
use crate::project::Project;
use crate::project::databases::{Agreed, Server};

const PASSWORD: &str = "CROWDLENS_PASSWORD";

/// With the script's password, or else one that is typed, if the server wants one.
pub fn log_in(url: &DatabaseUrl) -> Result<Server> {
    if let Some(password) = std::env::var_os(PASSWORD) {
        return Ok(Server::new(url.clone(), password.to_string_lossy().into_owned()));
    }
    let server = Server::new(url.clone(), String::new());
    match server.check_login(&Progress::default()) {
        Err(Error::Login { account, cause }) => {
            let typed = std::io::stdin()
                .is_terminal()
                .then(|| rpassword::prompt_password(format!("Password for {account}: ")).ok());
            let missing = || Error::Login { account, cause: format!("{cause}; give it in {PASSWORD}") };
            Ok(Server::new(url.clone(), typed.flatten().ok_or_else(missing)?))
        }
        checked => checked.map(|()| server),
    }
}

/// Lets a project reach the databases that were named for it on this computer.
pub fn allow_agreed(project: &Project) {
    let (path, servers) = (project.path().to_owned(), Mutex::new(Vec::<Server>::new()));
    project.log_in_with(Arc::new(move |url| {
        let mut servers = servers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(server) = servers.iter().find(|server| server.url == *url) {
            return Ok(server.clone());
        }
        if !Agreed::of_user().has(&path, url) {
            return Err(Error::NeedsServer(format!(
                "this project would connect to {url}, which you have not named for it. If you trust the project and \
                 that address, agree with: crowdlens-cli connect PROJECT '{url}'"
            )));
        }
        log_in(url).inspect(|server| servers.push(server.clone()))
    }));
}

pub fn agree(project: &Path, url: &DatabaseUrl) -> Result<()> {
    Agreed::of_user().add(project, url)
}
