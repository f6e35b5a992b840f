//! Finds a field's line, by parsing up to it and failing there on purpose.

use std::fmt;

use ron::{Options, Value};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

const FOUND: &str = "found the field";

/// The line of a path such as `profiles[1].radius`, or of as much of it as the text has.
pub fn line_of(options: &Options, text: &str, field: &str) -> Option<usize> {
    let path: Vec<&str> = field.split(['.', '[', ']']).filter(|part| !part.is_empty()).collect();
    (1..=path.len()).rev().find_map(|length| {
        let error = options.from_str_seed(text, Seek(&path[..length])).err()?;
        (error.code == ron::Error::Message(FOUND.into())).then_some(error.span.end.line)
    })
}

struct Seek<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.0.is_empty() {
            Err(Error::custom(FOUND))
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a struct, a map or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<Value>()? {
            if matches!(key, Value::String(name) if name == self.0[0]) {
                return map.next_value_seed(Seek(&self.0[1..]));
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for _ in 0..self.0[0].parse::<usize>().map_err(Error::custom)? {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(&self.0[1..])).map(drop)
    }
}
