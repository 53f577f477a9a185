//! Quotes written as `\"`, the way of MySQL, PHP and Spark.

/// Doubles the escaped quotes of each whole line that makes sense only with its backslashes as escapes.
/// A cell such as `"C:\"` stays as it is.
pub fn double_quotes(text: &mut [u8], delimiter: u8) {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let mut from = 0;
    while let Some(found) = memchr::memmem::find(&text[from..], b"\\\"").map(|at| from + at) {
        let start = text[..found].iter().rposition(is_line_end).map_or(0, |at| at + 1);
        from = text[found..].iter().position(is_line_end).map_or(text.len(), |at| found + at);
        let line = &mut text[start..from];
        if escapes(line, delimiter, false).is_none() {
            escapes(line, delimiter, true).into_iter().flatten().for_each(|at| line[at] = b'"');
        }
    }
}

/// Where backslashes escape quotes. `None` if that reading leaves a quote astray.
fn escapes(line: &[u8], delimiter: u8, has_escapes: bool) -> Option<Vec<usize>> {
    let (mut found, mut is_quoted, mut at) = (Vec::new(), false, 0);
    while let Some(&byte) = line.get(at) {
        match (is_quoted, byte, line.get(at + 1).copied()) {
            (true, b'\\', Some(next)) if has_escapes => {
                found.extend((next == b'"').then_some(at));
                at += 1;
            }
            (true, b'"', Some(b'"')) => at += 1,
            (true, b'"', next) if next.is_none_or(|next| next == delimiter) => is_quoted = false,
            (false, b'"', _) if at == 0 || line[at - 1] == delimiter => is_quoted = true,
            (_, b'"', _) => return None,
            _ => {}
        }
        at += 1;
    }
    (!is_quoted).then_some(found)
}
