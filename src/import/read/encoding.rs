//! The encodings on offer, and what is asked when a file is plainly not in the one that it is read in.

use std::io::{BufRead, Read};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::DecodingReader;
use rayon::prelude::*;

use super::encoding;
use super::sheet::Sheet;
use crate::import::source::Source;
use crate::import::terms::{Choices, Need, Question, Step, Stop, clipped, flag, refuse};
use crate::model::recipe::Reading;
use crate::model::{Error, Progress};

/// The encodings that are offered, each with whose it is. Any other of the web's can be named.
pub const ENCODINGS: [(&str, &str); 9] = [
    ("utf-8", "Unicode"),
    ("windows-1252", "Western European"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("shift_jis", "Japanese"),
    ("euc-kr", "Korean"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("utf-16le", "Unicode, two bytes a letter"),
];

pub fn named(name: &str) -> Step<&'static Encoding> {
    let label = match name.to_ascii_lowercase().replace('_', "-").as_str() {
        "latin-1" => "latin1".to_owned(),
        "cp936" => "gbk".to_owned(),
        "utf-8-sig" => "utf-8".to_owned(),
        _ => name.to_owned(),
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let known = ENCODINGS.map(|(name, _)| name).join(", ");
        Error::invalid(format!("\"{name}\" is not an encoding; try one of {known}")).into()
    })
}

/// What a file's bytes are as UTF-8.
#[derive(Clone, Copy, PartialEq)]
pub enum AsUtf8 {
    /// It is ASCII, has a byte-order mark, or is no plain text: no choice of encoding garbles it unseen.
    Moot,
    WellFormed,
    Malformed,
}

impl Source {
    fn as_utf8(&self) -> AsUtf8 {
        let read = |bytes: &mut dyn BufRead| {
            let start = bytes.fill_buf().map_err(|error| self.error(error))?;
            if Encoding::for_bom(start).is_some() || start.contains(&0) {
                return Ok(AsUtf8::Moot);
            }
            let mut text = DecodingReader::new(bytes, UTF_8.new_decoder());
            let (mut buffer, mut found) = (vec![0; 64 << 10], AsUtf8::Moot);
            loop {
                match text.read(&mut buffer) {
                    Ok(0) => return Ok::<_, Error>(found),
                    Ok(count) if buffer[..count].is_ascii() => {}
                    Ok(_) => found = AsUtf8::WellFormed,
                    Err(_) => return Ok(AsUtf8::Malformed),
                }
            }
        };
        *self
            .found::<super::Found>()
            .as_utf8
            .get_or_init(|| self.read(&Progress::default(), read).unwrap_or(AsUtf8::Moot))
    }

    /// The older encodings take any bytes, UTF-8 among them, and so never fail on what they garble.
    pub(in crate::import) fn is_utf8_despite(&self, reading: &Reading) -> bool {
        let is_other = |name| named(name).is_ok_and(|encoding| encoding != UTF_8);
        reading.encoding.as_deref().is_some_and(is_other) && self.as_utf8() == AsUtf8::WellFormed
    }

    /// Reads a name that its archive gives no encoding in the one chosen, or else leaves it as it is.
    pub(in crate::import) fn settle_name(&mut self, reading: &Reading) {
        let encoding = reading.name_encoding.as_ref().or(reading.encoding.as_ref());
        if let Some((raw, encoding)) = self.raw_name.take().zip(encoding.and_then(|name| named(name).ok())) {
            self.name = encoding.decode(&raw).0.into_owned();
        }
    }

    /// The first lines that are more than ASCII.
    fn unusual_lines(&self) -> Vec<u8> {
        let lines = self.read(&Progress::default(), |bytes| {
            let lines = bytes.take(64 << 20).split(b'\n').map_while(Result::ok);
            let unusual = lines.filter(|line| !line.is_ascii() || line.contains(&0));
            Ok::<_, Error>(Vec::from_iter(unusual.take(20)).join(&b'\n'))
        });
        lines.unwrap_or_default()
    }
}

/// Stops where UTF-8 would be read in the encoding that its table remembers. One that `is_chosen` for these
/// very files stands, with a warning.
pub fn check(sources: &[Source], reading: &Reading, is_chosen: bool) -> Step<Option<String>> {
    reading.name_encoding.as_deref().map(named).transpose()?;
    let raw_names = Vec::from_iter(sources.iter().filter_map(|source| source.raw_name.as_deref()).take(20));
    if !raw_names.is_empty() {
        return Err(ask_for_names(&raw_names.join(&b' ')).into());
    }
    let source = sources.par_iter().find_first(|source| source.is_utf8_despite(reading));
    let (Some(source), Some(encoding)) = (source, &reading.encoding) else { return Ok(None) };
    let name = &source.name;
    if let Some(other) = sources.par_iter().find_first(|other| other.as_utf8() == AsUtf8::Malformed) {
        return refuse(format!(
            "{name} looks like UTF-8 text, and {} is not. Import them one after the other, each with its own encoding.",
            other.name
        ));
    }
    if is_chosen {
        return Ok(Some(format!(
            "{name} looks like UTF-8 text, which {encoding} garbles. Check its accents."
        )));
    }
    let question = Question::new(format!(
        "{name} looks like UTF-8 text, but the table's earlier files were {encoding}. Choose the encoding that reads right."
    ));
    let lines = source.unusual_lines();
    let question = offer(question, "utf-8", &UTF_8.decode(&lines).0);
    Err(offer(question, encoding, &named(encoding)?.decode(&lines).0).into())
}

/// The other encodings that can read some lines, each with what it makes of them.
fn readings(lines: &[u8], tried: &'static Encoding) -> Vec<(&'static str, String)> {
    let readings = ENCODINGS.iter().filter_map(|(name, _)| {
        let encoding = named(name).ok().filter(|encoding| *encoding != tried)?;
        let (text, _, has_errors) = encoding.decode(lines);
        let is_wide = name.starts_with("utf-16");
        let is_unreadable = has_errors || text.contains(|c| ('\u{80}'..='\u{9f}').contains(&c));
        (is_wide == lines.contains(&0)).then_some((*name, text, is_wide || !is_unreadable))
    });
    let mut readings = Vec::from_iter(readings);
    if readings.iter().any(|(.., is_readable)| *is_readable) {
        readings.retain(|(.., is_readable)| *is_readable);
    }
    readings.into_iter().map(|(name, text, _)| (name, text.into_owned())).collect()
}

fn ask_for_names(names: &[u8]) -> Question {
    let text = "The names in the archive tell its tables apart, and are not UTF-8. Choose the encoding that reads right.";
    readings(names, UTF_8).into_iter().fold(
        Question::new(text).with(Need::First),
        |question, (name, text)| {
            let choose = move |choices: &mut Choices| choices.reading.name_encoding = Some(name.to_owned());
            question.answer(whose(name), flag("name-encoding", name), choose).showing(clipped(&text))
        },
    )
}

fn whose(encoding: &str) -> &str {
    ENCODINGS.iter().find(|(name, _)| *name == encoding).map_or(encoding, |(_, whose)| whose)
}

/// Asks for the encoding, among those that can read the start of the file's unusual text.
pub fn not_text(source: &Source, tried: &'static Encoding, line: u64) -> Stop {
    let question = Question::new(format!(
        "{}, line {line}: this is not {} text. Choose the encoding that reads right.",
        source.name,
        tried.name()
    ));
    let readings = readings(&source.unusual_lines(), tried).into_iter();
    readings.fold(question, |question, (name, text)| offer(question, name, &text)).into()
}

/// Adds an encoding as an answer, with some of the words in the `text` that it gives which are more than ASCII.
fn offer(question: Question, name: &str, text: &str) -> Question {
    const WORDS_SHOWN: usize = 6;
    let (is_ascii, mut seen) = (text.is_ascii(), foldhash::HashSet::default());
    let words = text.split(|c: char| c.is_control() || " ,;|\"".contains(c));
    let unusual = words.filter(|word| !word.is_empty() && word.is_ascii() == is_ascii && seen.insert(*word));
    let example = Vec::from_iter(unusual.take(WORDS_SHOWN)).join(", ");
    let chosen = name.to_owned();
    question
        .answer(whose(name), flag("encoding", name), move |choices| {
            choices.reading.encoding = Some(chosen.clone())
        })
        .showing(clipped(&example))
}

/// What has been found out about a source.
#[derive(Default)]
pub struct Found {
    pub opened: Mutex<Option<(Reading, Arc<Sheet>)>>,
    pub wants_all_columns: AtomicBool,
    as_utf8: OnceLock<encoding::AsUtf8>,
}
