//! E-mail addresses and phone numbers, normalised and hashed as Meta and Google prescribe.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::analysis::{Scope, UserValues};
use crate::bits::UserSet;
use crate::contact::{Gate, Phones, international, shown_column};
use crate::model::export::{Addresses, Format, Request, UserField};
use crate::model::{Grid, Measure, Result, UserId, Value, email_parts, mailbox, sha256_hex};
use crate::table::Snapshot;

impl UserField {
    fn texts(&self, scope: &Scope, users: &[UserId]) -> Result<Vec<String>> {
        let Self::Measure(measure) = self else { return scope.uids(users) };
        let values = scope.ask(&UserValues { users: users.to_vec(), measures: vec![measure.clone()] })?;
        Ok(values
            .into_iter()
            .next()
            .unwrap_or_default()
            .into_iter()
            .map(|value| match value {
                Some(Value::Text(text)) => text,
                other => other.map(|value| value.to_string()).unwrap_or_default(),
            })
            .collect())
    }
}

impl Request {
    /// Where it holds phone numbers, where they come from.
    pub(crate) fn phones(&self, snapshot: &Snapshot) -> Option<Phones> {
        if !self.format.is_hashed() {
            return Phones::among(snapshot, &self.measures());
        }
        let field = self.addresses.phone.as_ref()?;
        let column = field.measure().and_then(|measure| shown_column(snapshot, measure));
        Some(Phones { column, are_uids: *field == UserField::Uid, country: self.addresses.country.clone() })
    }

    pub(super) fn measures(&self) -> Vec<Measure> {
        self.all_columns().iter().filter_map(|column| column.field.measure().cloned()).collect()
    }
}

/// A header, and each user's normalised address if it is usable.
type AddressColumn = (&'static str, Vec<Option<String>>);

impl Addresses {
    fn normalized(&self, scope: &Scope, format: Format, users: &[UserId]) -> Result<Vec<AddressColumn>> {
        let for_google = format == Format::Google;
        let mut columns = Vec::new();
        if let Some(field) = &self.email {
            let addresses =
                field.texts(scope, users)?.into_par_iter().map(|text| email(text, for_google)).collect();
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

    /// The users who have a usable address, and how many have none. It may be another's, which the gate bars.
    pub(super) fn reachable(
        &self,
        scope: &Scope,
        format: Format,
        gate: &Gate,
        users: &UserSet,
    ) -> Result<(UserSet, u64)> {
        let (mut kept, mut no_address) = (Vec::new(), 0);
        for batch in Vec::from_iter(users.iter()).chunks(UserValues::BATCH) {
            let columns = self.normalized(scope, format, batch)?;
            for (row, user) in batch.iter().enumerate() {
                let mut addresses =
                    columns.iter().filter_map(|(_, addresses)| addresses[row].as_ref()).peekable();
                if addresses.peek().is_none() {
                    no_address += 1;
                } else if !addresses.any(|address| gate.bars(address)) {
                    kept.push(*user);
                }
            }
        }
        Ok((UserSet::of(scope.snapshot.buckets(), kept), no_address))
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

fn email(text: String, for_google: bool) -> Option<String> {
    let (name, domain) = email_parts(&text)?;
    match (if for_google { mailbox(name, &domain) } else { name }, domain) {
        (Cow::Borrowed(name), Cow::Borrowed(domain)) if name.len() + 1 + domain.len() == text.len() => {
            Some(text)
        }
        (name, domain) => (!name.is_empty()).then(|| [&name, "@", &domain].concat()),
    }
}

#[cfg(test)]
mod tests {
    fn email(text: &str, for_google: bool) -> Option<String> {
        super::email(text.to_owned(), for_google)
    }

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
