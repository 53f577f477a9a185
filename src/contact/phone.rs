//! Puts phone numbers in international form, by the numbering plans of `phonenumber`.
//!
//! Its own parser is not used: it takes the first digit off `+86 138…` when the default
//! country is the US, and the first two off Indian numbers that start with 91.

use std::str::FromStr;

use phonenumber::Metadata;
use phonenumber::metadata::{DATABASE, Descriptor};

use crate::model::export::Country;
use crate::model::{Error, MASKS, normalize_key};

impl FromStr for Country {
    type Err = Error;

    fn from_str(letters: &str) -> Result<Self, Error> {
        let id = letters.trim().to_uppercase().replace("UK", "GB");
        if id.len() != 2 || DATABASE.by_id(&id).is_none() {
            return Err(Error::invalid(format!(
                "\"{letters}\" is no country code; write two letters, like US or CN"
            )));
        }
        Ok(Self(id))
    }
}

/// The digits of a number, and whether a `+` leads them. `None` where some are masked.
fn digits_of(text: &str) -> Option<(String, bool)> {
    let text = normalize_key(text);
    // What follows a letter is an extension or a remark.
    let number =
        text[text.find(|c: char| c.is_ascii_digit() || c == '+')?..].split(char::is_alphabetic).next()?;
    let digits = String::from_iter(number.chars().filter(char::is_ascii_digit));
    (!text.contains(MASKS) && !text.to_lowercase().contains("xx")).then(|| (digits, number.starts_with('+')))
}

/// Two spellings of one number share one of these, though only one has its country code.
pub(super) fn phone_forms(text: &str, country: Option<&Country>) -> Vec<String> {
    const SHORTEST: usize = 7;
    const LONGEST_NATIONAL: usize = 10;
    let Some((written, has_plus)) = digits_of(text).filter(|_| !text.contains('@')) else {
        return Vec::new();
    };
    let national = |digits: &str| Some(split_code(digits)?.1.trim_start_matches('0').to_owned());
    let digits = written.trim_start_matches('0');
    let may_have_code = has_plus || written.starts_with("00") || digits.len() > LONGEST_NATIONAL;
    let at_home = country.and_then(|_| national(&international(text, country)?));
    let forms = [Some(digits.to_owned()), national(digits).filter(|_| may_have_code), at_home];
    forms.into_iter().flatten().filter(|form| form.len() >= SHORTEST).collect()
}

fn split_code(digits: &str) -> Option<(u16, &str)> {
    (1..=3).find_map(|length| {
        let (code, national) = digits.split_at_checked(length)?;
        let code: u16 = code.parse().ok()?;
        DATABASE.by_code(&code).map(|_| (code, national))
    })
}

/// The country code and the national number, as digits. `None` where no phone could have it.
pub fn international(text: &str, country: Option<&Country>) -> Option<String> {
    let (digits, has_plus) = digits_of(text)?;
    let home = country.and_then(|country| DATABASE.by_id(&country.0));
    let exit_code =
        home.and_then(|home| home.international_prefix()?.find(&digits)).filter(|exit| exit.start() == 0);
    let abroad = match exit_code {
        _ if has_plus => Some(digits.as_str()),
        Some(exit) => Some(&digits[exit.end()..]),
        None => digits.strip_prefix("00"),
    };
    let (code, readings) = match abroad.filter(|digits| !digits.starts_with('0')) {
        Some(digits) => split_code(digits).map(|(code, national)| (code, vec![national]))?,
        None => {
            let code = home?.country_code();
            (
                code,
                Vec::from_iter(
                    [Some(&*digits), digits.strip_prefix(&code.to_string())].into_iter().flatten(),
                ),
            )
        }
    };
    let plans = DATABASE.by_code(&code)?;
    let undialled = if let [only] = plans[..] { without_dialling_codes(only, readings[0]) } else { None };
    let national = likeliest(&plans, &readings).or_else(|| likeliest(&plans, &[undialled.as_deref()?]))?;
    Some(format!("{code}{national}"))
}

/// Less what only callers within the country dial, such as Brazil's carrier codes and Argentina's 15.
fn without_dialling_codes(plan: &Metadata, digits: &str) -> Option<String> {
    let prefix = plan.national_prefix_for_parsing()?.captures(digits)?;
    let (whole, mut national) = (prefix.get(0).filter(|whole| whole.start() == 0)?, String::new());
    if let Some(rule) =
        plan.national_prefix_transform_rule().filter(|_| prefix.get(prefix.len() - 1).is_some())
    {
        prefix.expand(rule, &mut national);
    }
    Some(national + &digits[whole.end()..])
}

/// The reading, with or without the prefix for calls within the country, that fits a plan best.
fn likeliest<'a>(plans: &[&Metadata], readings: &[&'a str]) -> Option<&'a str> {
    let trunk = plans.iter().find_map(|plan| plan.national_prefix());
    let kinds = Vec::from_iter(plans.iter().flat_map(|plan| {
        let all = plan.descriptors();
        [all.mobile(), all.fixed_line(), all.toll_free(), all.voip()].into_iter().flatten()
    }));
    let fits = |kind: &Descriptor, national: &str| kind.possible_length().contains(&(national.len() as u16));
    let possible = readings
        .iter()
        .flat_map(|digits| [Some(*digits), trunk.and_then(|trunk| digits.strip_prefix(trunk))]);
    let possible = Vec::from_iter(possible.flatten().filter(|national| {
        !(trunk.is_some() && national.starts_with('0')) && kinds.iter().any(|kind| fits(kind, national))
    }));
    let is_valid =
        |national: &&&str| kinds.iter().any(|kind| fits(kind, national) && kind.is_match(national));
    match possible[..] {
        [only] => Some(only),
        // Germany's plan is so loose that a number with its 49 also fits as a whole, so the shorter wins.
        _ => possible.iter().rfind(is_valid).or(possible.first()).copied(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_as_people_write_them() {
        for (written, country, expected) in [
            ("(650)555-1212", "US", "16505551212"),
            ("1 650 555 1212 ext. 4", "US", "16505551212"),
            ("+86 138 0013 8000", "US", "8613800138000"),
            ("011 44 20 7946 0958", "US", "442079460958"),
            ("+44 (0)20 7946 0958", "", "442079460958"),
            ("07700 900123", "UK", "447700900123"),
            ("13800138000.0", "CN", "8613800138000"),
            ("8613800138000", "CN", "8613800138000"),
            ("9123456789", "IN", "919123456789"),
            ("8 812 123 45 67", "RU", "78121234567"),
            ("02 1234 5678", "IT", "390212345678"),
            ("4915123456789", "DE", "4915123456789"),
            ("011 15-2345-6789", "AR", "5491123456789"),
            ("0 21 11 98765-4321", "BR", "5511987654321"),
            ("650 555 1212", "", ""),
            ("555-1212", "US", ""),
            ("1.38E+10", "CN", ""),
            ("n/a", "US", ""),
            ("030 1234**78", "DE", ""),
            ("030 123456xx", "DE", ""),
        ] {
            let found = international(written, country.parse().ok().as_ref());
            assert_eq!(found.unwrap_or_default(), expected, "{written}");
        }
    }
}
