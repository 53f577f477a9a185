//! E-mail addresses: the form in which two are the same, and the columns that hold a user's own.

use std::borrow::Cow;

use super::{Column, Table, any_byte, composed, fold_case};

/// An address on more accounts than this is a placeholder, and links nobody.
pub const MOST_ACCOUNTS_OF_AN_ADDRESS: usize = 10;
/// These deliver whatever the dots in the name, and whatever follows a `+`.
pub const GMAIL_DOMAINS: [&str; 2] = ["gmail.com", "googlemail.com"];
/// What shops put in the place of the characters that they hide.
pub const MASKS: [char; 5] = ['*', '＊', '•', '●', '…'];

/// The name and domain in lower case. `None` for what no mail could reach, as a masked address.
pub fn email_parts(text: &str) -> Option<(Cow<'_, str>, Cow<'_, str>)> {
    let text = text.trim();
    let at = memchr::memchr(b'@', text.as_bytes())?;
    let (name, domain) = (&text[..at], &text[at + 1..]);
    let without_gap = |(has_point, last), byte| match (last, byte) {
        (b'.', b'.') => None,
        _ => Some((has_point | (byte == b'.'), byte)),
    };
    let (has_point, last) = domain.bytes().try_fold((false, b'.'), without_gap)?;
    if name.is_empty() || !has_point || last == b'.' {
        return None;
    }
    let is_plain = |byte: u8| {
        byte.is_ascii_lowercase() | byte.is_ascii_digit() | (byte == b'.') | (byte == b'_') | (byte == b'-')
    };
    if !any_byte(text, |byte| !is_plain(byte) & (byte != b'@'))
        && memchr::memchr(b'@', domain.as_bytes()).is_none()
    {
        return Some((name.into(), domain.into()));
    }
    lowered(name).zip(lowered(domain))
}

/// `None` for a part of an address that holds what none can.
fn lowered(part: &str) -> Option<Cow<'_, str>> {
    let is_stray =
        |c: char| c.is_whitespace() || matches!(c, '@' | ',' | ';' | '<' | '>') || MASKS.contains(&c);
    (!part.contains(is_stray)).then(|| part.to_lowercase().into())
}

/// A Gmail name without its dots and `+tag`, and any other as it is.
pub fn mailbox<'a>(name: Cow<'a, str>, domain: &str) -> Cow<'a, str> {
    match GMAIL_DOMAINS.contains(&domain) {
        true => name.chars().take_while(|c| *c != '+').filter(|c| *c != '.').collect(),
        false => name,
    }
}

/// The normal form: equal for the spellings that reach one mailbox.
pub fn normal_email(text: &str) -> Option<String> {
    let (name, domain) = email_parts(text)?;
    let name = mailbox(name, &domain);
    let domain = if GMAIL_DOMAINS.contains(&&*domain) { GMAIL_DOMAINS[0] } else { &domain };
    (!name.is_empty()).then(|| [&composed(&name), "@", &composed(domain)].concat())
}

/// Each address in a cell that may hold several, or a name beside one, in normal form.
pub fn emails_in(cell: &str) -> impl Iterator<Item = String> {
    let cell = if cell.contains('@') { cell } else { "" };
    cell.split(|c: char| c.is_whitespace() || ",;|<>()\"".contains(c)).filter_map(normal_email)
}

impl Column {
    /// Whether its name says that it is about another person than the row's user, such as a referrer.
    fn is_about_someone_else(&self) -> bool {
        const STARTS: [&str; 13] = [
            "refer", "invit", "agent", "staff", "employee", "seller", "vendor", "supplier", "merchant",
            "manager", "gift", "friend", "cashier",
        ];
        const WORDS: [&str; 2] = ["rep", "by"];
        const PLACES: [&str; 2] = ["store", "shop"];
        const OWN: [&str; 5] = ["customer", "buyer", "user", "member", "client"];
        const PARTS: [&str; 5] = ["推荐", "邀请", "客服", "卖家", "商家"];
        let name = fold_case(&self.name);
        let mut words = name.split(|c: char| !c.is_alphanumeric());
        let is_place = |word: &str| PLACES.contains(&word) && !OWN.iter().any(|own| name.contains(own));
        words.any(|word| {
            WORDS.contains(&word) || is_place(word) || STARTS.iter().any(|start| word.starts_with(start))
        }) || PARTS.iter().any(|part| name.contains(part))
    }
}

impl Table {
    /// The columns in which an address would be that of the row's own user.
    pub fn own_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| !column.is_about_someone_else())
    }
}

#[cfg(test)]
mod tests {
    use super::normal_email;

    #[test]
    fn spellings_of_one_mailbox_are_equal() {
        for text in [" A.B+x@GMail.com ", "ab@googlemail.com"] {
            assert_eq!(normal_email(text).unwrap(), "ab@gmail.com");
        }
        assert_eq!(normal_email("A.b+x@example.com").unwrap(), "a.b+x@example.com");
        let unusable = [
            "",
            "none",
            "a@b",
            "a@.de",
            "a@x.",
            "a@x..de",
            "a@b@x.de",
            "@example.com",
            "a b@example.com",
            "a***@example.com",
            "a@x.de;b@x.de",
        ];
        assert!(unusable.iter().all(|text| normal_email(text).is_none()));
    }
}
