//! E-mail addresses and phone numbers, normalised and hashed as Meta and Google prescribe.

use rayon::prelude::*;

use super::Format;
use super::phone::{Country, international};
use crate::analysis::{Scope, UserValues};
use crate::model::{Grid, Measure, Result, UserId, Value, sha256_hex};

/// Where each user's address comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AddressField {
    Uid,
    Measure(Measure),
}

impl AddressField {
    fn texts(&self, scope: &Scope, users: &[UserId]) -> Result<Vec<String>> {
        let Self::Measure(measure) = self else { return scope.uids(users) };
        let values = scope.ask(&UserValues { users: users.to_vec(), measures: vec![measure.clone()] })?;
        Ok(values
            .into_iter()
            .flatten()
            .map(|value| value.map(|value| value.to_string()).unwrap_or_default())
            .collect())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Addresses {
    pub email: Option<AddressField>,
    pub phone: Option<AddressField>,
    pub country: Option<Country>,
}

/// A header, and each user's normalised address if it is usable.
type AddressColumn = (&'static str, Vec<Option<String>>);

impl Addresses {
    pub(super) fn normalized(
        &self,
        scope: &Scope,
        format: Format,
        users: &[UserId],
    ) -> Result<Vec<AddressColumn>> {
        let for_google = format == Format::Google;
        let mut columns = Vec::new();
        if let Some(field) = &self.email {
            let addresses =
                field.texts(scope, users)?.par_iter().map(|text| email(text, for_google)).collect();
            columns.push((if for_google { "Email" } else { "email" }, addresses));
        }
        if let Some(field) = &self.phone {
            let (header, plus) = if for_google { ("Phone", "+") } else { ("phone", "") };
            let phone =
                |text: &String| Some(format!("{plus}{}", international(text, self.country.as_ref())?));
            columns.push((header, field.texts(scope, users)?.par_iter().map(phone).collect()));
        }
        Ok(columns)
    }

    pub(super) fn hashed(&self, scope: &Scope, format: Format, users: &[UserId]) -> Result<Grid> {
        let hash = |address: &Option<String>| address.as_deref().map(sha256_hex).map(Value::Text);
        Ok(self.normalized(scope, format, users)?.iter().fold(
            Grid::default(),
            |grid, (header, addresses)| {
                grid.values(*header, addresses.par_iter().map(hash).collect::<Vec<_>>())
            },
        ))
    }
}

fn email(text: &str, for_google: bool) -> Option<String> {
    let address = text.trim().to_lowercase();
    let (mut name, domain) = address.split_once('@').map(|(name, domain)| (name.to_owned(), domain))?;
    if for_google && ["gmail.com", "googlemail.com"].contains(&domain) {
        name = name.split('+').next()?.replace('.', "");
    }
    let is_stray = |c: char| c.is_whitespace() || "@,;<>".contains(c);
    let has_parts = !name.is_empty() && domain.contains('.') && !domain.split('.').any(str::is_empty);
    (has_parts && !name.contains(is_stray) && !domain.contains(is_stray)).then(|| format!("{name}@{domain}"))
}

#[cfg(test)]
mod tests {
    use super::email;

    #[test]
    fn only_google_rewrites_gmail_addresses() {
        assert_eq!(email(" A.B+x@GMail.com ", true).unwrap(), "ab@gmail.com");
        assert_eq!(email(" A.B+x@GMail.com ", false).unwrap(), "a.b+x@gmail.com");
        assert_eq!(email("a.b+x@example.com", true).unwrap(), "a.b+x@example.com");
        for unusable in ["", "none", "a@b", "@example.com", "a b@example.com", "a@example.com;b@example.com"]
        {
            assert_eq!(email(unusable, false), None);
        }
    }
}
