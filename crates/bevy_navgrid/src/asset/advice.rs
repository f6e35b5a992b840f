//! Says what to write, for the mistakes that people make in typing a file.

use ron::Error;

use super::help::help_for;

/// What is wrong on a line of `text`, counted from 1.
pub fn advice_for(error: &Error, text: &str, line: usize, field: Option<&str>) -> String {
    let is_syntax = matches!(
        error,
        Error::SuggestRawIdentifier(_)
            | Error::ExpectedIdentifier
            | Error::ExpectedString
            | Error::ExpectedStructLikeEnd
    );
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let names: Vec<&str> = field.unwrap_or_default().split('.').collect();
    match (error, &names[..], decimal_comma(line).filter(|_| is_syntax)) {
        (Error::SuggestRawIdentifier(typed), [.., "areas", _], _) => {
            format!("is `{typed}`; write `Times({typed})`, or `Impassable`")
        }
        (Error::SuggestRawIdentifier(typed), [.., "directions"], _) => {
            format!("is `{typed}`; write `Four` or `Eight`")
        }
        (_, _, Some(typed)) => {
            format!("has `{typed}`; write `{}`, with a point", typed.replace(',', "."))
        }
        (Error::SuggestRawIdentifier(_) | Error::ExpectedIdentifier, [.., name], _) => {
            format!("needs a name here, with no quotes. {}", help_for(name).unwrap_or_default())
                .trim_end()
                .to_owned()
        }
        _ => format!("cannot be read: {error}"),
    }
}

/// A number such as `0,5`, with no space after its comma.
fn decimal_comma(line: &str) -> Option<&str> {
    let words = line.split(|letter: char| !letter.is_ascii_digit() && !",.".contains(letter));
    let is_whole = |part: &str| part.parse::<u64>().is_ok();
    words
        .map(|word| word.trim_matches(','))
        .find(|word| word.split_once(',').is_some_and(|(a, b)| is_whole(a) && is_whole(b)))
}
