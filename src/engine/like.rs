//! `LIKE` patterns.

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Plain(char),
    AnyLetter,
    AnyText,
}

pub struct Pattern(Vec<Token>);

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let mut letters = pattern.chars();
        let next = || {
            Some(match letters.next()? {
                '%' => Token::AnyText,
                '_' => Token::AnyLetter,
                '\\' => Token::Plain(letters.next().unwrap_or('\\')),
                letter => Token::Plain(letter),
            })
        };
        Self(std::iter::from_fn(next).collect())
    }

    /// The longest text that every match holds, and whether holding it is enough.
    pub fn longest_part(&self) -> (String, bool) {
        let letter = |token: &Token| if let Token::Plain(letter) = token { Some(*letter) } else { None };
        let part = self.0.split(|token| letter(token).is_none()).max_by_key(|part| part.len()).unwrap_or(&[]);
        let is_enough = matches!(&self.0[..], [Token::AnyText, inner @ .., Token::AnyText] if inner == part);
        (part.iter().filter_map(letter).collect(), is_enough)
    }

    /// Only the latest `%` is ever retried, so the time is at worst text times pattern.
    pub fn matches(&self, text: &str) -> bool {
        let (mut tokens, mut letters) = (self.0.as_slice(), text.chars());
        let mut retry = None;
        loop {
            if let [Token::AnyText, rest @ ..] = tokens {
                (tokens, retry) = (rest, Some((rest, letters.clone())));
                continue;
            }
            match (tokens, letters.next()) {
                (_, None) => return tokens.is_empty(),
                ([token, rest @ ..], Some(letter))
                    if [Token::AnyLetter, Token::Plain(letter)].contains(token) =>
                {
                    tokens = rest;
                }
                _ => {
                    let Some((rest, from)) = &mut retry else { return false };
                    from.next();
                    (tokens, letters) = (rest, from.clone());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn matches_wildcards_and_escapes() {
        let cases = [
            ("%", "", true),
            ("a%b%c", "axxbxbxc", true),
            ("a%b", "abx", false),
            ("_东%", "广东省", true),
            ("%aab", "aaab", true),
            ("100\\%", "100%", true),
            ("100\\%", "1000", false),
            ("a_", "a", false),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(Pattern::new(pattern).matches(text), expected, "{pattern} on {text}");
        }
    }
}
