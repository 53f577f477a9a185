//! Decides who is in an export, and in which group.

use super::draws::{Recipients, sample, seed_of_groups, split};
use super::segments::{Segment, share_out};
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::contact::{Admitted, Consent, Gate};
use crate::model::export::{Change, Request};
use crate::model::{Day, Grid, Join, Result};
use crate::warehouse::Extract;
use crate::words;

#[derive(Clone)]
pub struct Selection {
    pub as_of: Option<Day>,
    /// The size of the crowd, before anyone is left out.
    pub crowd: u64,
    /// Those who share an address with someone barred are among them.
    pub never_contact: u64,
    pub shared_address: u64,
    /// The data's consent column, and how many of those exported have not agreed by it, if any.
    pub not_agreed: Option<(Consent, u64)>,
    pub(super) gate: Gate,
    /// A never-contact crowd is chosen and holds nobody, which is likely a mistake.
    never_contact_is_empty: bool,
    /// Left out of a list for Meta or Google.
    pub no_address: u64,
    /// Those that are exported, then any hold-out.
    pub groups: Vec<Recipients>,
    /// What they were drawn under.
    pub seed: String,
    pub segments: Vec<Segment>,
    unlabelled: u64,
    /// The list as it would be if it held more than changes, its hold-out included.
    pub whole: UserSet,
    /// On the list at the last run too.
    unchanged: u64,
    /// Those who have left the list and whom no file can name.
    pub left_unnamed: u64,
}

/// A warning where the as-of date is over a week before `today`.
fn staleness(as_of: Option<Day>, today: Day) -> Option<String> {
    let days = u64::try_from(today.0 - as_of?.0).ok().filter(|days| *days > 7)?;
    Some(format!("The as-of date, {}, is {} old.", words::day(as_of?), words::counted(days, "day")))
}

impl Selection {
    /// Users without an address go before the draw, so that the hold-out is like the other groups.
    pub fn new(scope: &Scope, request: &Request) -> Result<Self> {
        let gate = Gate::new(scope, request.phones(&scope.snapshot).as_ref())?;
        Self::through(scope, request, gate, Consent::find(&scope.snapshot)?)
    }

    /// For the screen alone, since in a linked project it is of the sample.
    pub fn foreseen(scope: &Scope, request: &Request) -> Result<Self> {
        let gate = Gate::of_own_rows(scope, request.phones(&scope.snapshot).as_ref())?;
        Self::through(scope, request, gate, Consent::find(&scope.snapshot)?)
    }

    pub fn of_extract(extract: &Extract) -> Result<Self> {
        Self::through(&extract.scope, &extract.request, extract.gate.clone(), extract.consent.clone())
    }

    fn through(scope: &Scope, request: &Request, gate: Gate, consent: Option<Consent>) -> Result<Self> {
        request.check()?;
        let crowd = scope.members(&request.crowd)?;
        let reachable = |users: UserSet| match request.format.is_hashed() {
            true => request.addresses.reachable(scope, request.format, &gate, &users),
            false => Ok((users, 0)),
        };
        let Admitted { users, barred, .. } = gate.admit(&crowd);
        let (mut whole, no_address) = reachable(users)?;
        let never_contact = crowd.len() - whole.len() - no_address;
        if let Some(size) = request.sample {
            whole = sample(scope, &whole, size, &request.seed)?;
        }
        let (mut segments, mut unlabelled) = (share_out(scope, request, &gate, &whole)?, 0);
        if request.segments.is_some() {
            unlabelled = whole.len() - segments.iter().map(|own| own.users.len() + own.over_cap).sum::<u64>();
            let nobody = UserSet::empty(scope.snapshot.buckets());
            whole = segments.iter().fold(nobody, |all, segment| all.joined(Join::Any, &segment.users));
        }
        let (mut users, mut unchanged, mut left_unnamed) = (whole.clone(), 0, 0);
        if let Some((change, name)) = &request.since {
            let last = last_list(scope, name)?;
            unchanged = last.common(&whole);
            users = users.without(&last);
            if *change == Change::Left {
                let admitted = gate.admit(&last.without(&whole)).users;
                (users, segments) = (reachable(admitted)?.0, Vec::new());
                let saved = scope.snapshot.library.campaigns.saved_named(name);
                let then = saved.and_then(|saved| saved.runs.last()).map_or(0, |run| run.whole);
                left_unnamed = then.saturating_sub(unchanged + users.len());
            }
            segments.iter_mut().for_each(|own| own.users = users.clone().joined(Join::All, &own.users));
        }
        let seed = seed_of_groups(&scope.snapshot.library, request)?;
        let groups = split(scope, request, &seed, users)?;
        let never_contact_is_empty =
            scope.snapshot.library.campaigns.never_contact.is_some() && gate.bars_nobody();
        Ok(Self {
            as_of: scope.as_of,
            crowd: crowd.len(),
            never_contact,
            shared_address: never_contact - barred,
            not_agreed: not_agreed(scope, consent, &groups)?,
            never_contact_is_empty: never_contact_is_empty && never_contact == 0,
            no_address,
            groups,
            seed,
            segments,
            unlabelled,
            whole,
            unchanged,
            left_unnamed,
            gate,
        })
    }

    pub fn exported(&self) -> impl Iterator<Item = &Recipients> {
        self.groups.iter().filter(|group| !group.held_out)
    }

    /// How many users are exported.
    pub fn users(&self) -> u64 {
        self.exported().map(|group| group.users.len()).sum()
    }

    pub fn held_out(&self) -> u64 {
        self.groups.iter().filter(|group| group.held_out).map(|group| group.users.len()).sum()
    }

    /// How many of a segment are exported.
    pub fn users_of(&self, segment: &Segment) -> u64 {
        self.exported().map(|group| group.users.common(&segment.users)).sum()
    }

    pub fn segments_grid(&self) -> Grid {
        let all = || self.segments.iter();
        Grid::default()
            .texts("segment", all().map(|own| &own.name))
            .counts("users", all().map(|own| self.users_of(own)))
            .counts("held out", all().map(|own| own.users.len() - self.users_of(own)))
            .counts("lost to those above", all().map(|own| own.lost))
            .counts("over the cap", all().map(|own| own.over_cap))
    }

    /// What should give the analyst pause.
    pub fn warnings(&self, today: Day) -> Vec<String> {
        let empty =
            "The never-contact crowd holds nobody. If it is a list, check the column that it is matched on.";
        let barred = format!(
            "In no file: {} who left the list, being never contacted, forgotten or without an address. \
             Remove them where you sent it.",
            words::counted(self.left_unnamed, "more user")
        );
        staleness(self.as_of, today)
            .into_iter()
            .chain((self.left_unnamed > 0).then_some(barred))
            .chain(self.never_contact_is_empty.then(|| empty.to_owned()))
            .collect()
    }

    pub fn consent_warning(&self) -> Option<String> {
        let (Consent { column, .. }, count) = self.not_agreed.as_ref()?;
        let verb = if *count == 1 { "has" } else { "have" };
        Some(format!(
            "Of these users, {} {verb} not agreed to marketing, going by {column}.",
            words::count(*count)
        ))
    }

    /// Who is left out, and why.
    pub fn remarks(&self) -> Vec<String> {
        let reasons = [
            (self.never_contact - self.shared_address, "on the never-contact list"),
            (self.shared_address, "sharing an address with someone who is never contacted"),
            (self.no_address, "with no usable address"),
            (self.unlabelled, "in no segment"),
            (self.segments.iter().map(|segment| segment.over_cap).sum(), "over a segment's cap"),
            (self.unchanged, "on the list both now and at the last run"),
            (self.held_out(), "held out for comparison"),
        ];
        let reasons = reasons.into_iter().filter(|(users, _)| *users > 0);
        reasons
            .map(|(users, reason)| format!("Left out: {} {reason}.", words::counted(users, "user")))
            .collect()
    }
}

/// Nobody, before the first run.
fn last_list(scope: &Scope, export: &str) -> Result<UserSet> {
    let mut last = UserSet::empty(scope.snapshot.buckets());
    if let Some(frozen) =
        scope.snapshot.library.campaigns.saved_named(export).and_then(|own| own.last.as_ref())
    {
        last = last.joined(Join::Any, &scope.frozen_members(frozen)?);
    }
    Ok(last)
}

fn not_agreed(
    scope: &Scope,
    consent: Option<Consent>,
    groups: &[Recipients],
) -> Result<Option<(Consent, u64)>> {
    let Some(consent) = consent else { return Ok(None) };
    let latest =
        scope.snapshot.manifest.latest_day().map_or_else(|| scope.clone(), |latest| scope.at(latest));
    let refusers = latest.members(&consent.has_not_agreed)?;
    let count =
        groups.iter().filter(|group| !group.held_out).map(|group| group.users.common(&refusers)).sum();
    Ok((count > 0).then_some((consent, count)))
}
