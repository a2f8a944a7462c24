//! Prints diagnostics as a SARIF 2.1.0 document, for editors and code scanners.

use crate::{Diagnostic, Diagnostics, Location, Severity, Sources};
use serde_json::{Value, json};

pub fn render(diagnostics: &Diagnostics, sources: &Sources) -> String {
    // A note belongs to the error or warning before it.
    let groups = diagnostics.list.chunk_by(|_, next| next.severity == Severity::Note);
    let results: Vec<Value> = groups.map(|group| result(&group[0], &group[1..], sources)).collect();
    let document = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "sancc", "version": env!("CARGO_PKG_VERSION") } },
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    // JSON lets the controls from U+007F on stand as they are, and a terminal would obey them.
    let escape = |character: char| match character.is_control() {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.to_string(),
    };
    document.to_string().chars().map(escape).collect::<String>() + "\n"
}

fn result(diagnostic: &Diagnostic, notes: &[Diagnostic], sources: &Sources) -> Value {
    let related = |note: &Diagnostic| {
        let mut place = place(note.location, sources).unwrap_or(json!({}));
        place["message"] = json!({ "text": note.message });
        place
    };
    json!({
        "level": if diagnostic.severity == Severity::Warning { "warning" } else { "error" },
        "ruleId": diagnostic.warning.map_or("error".into(), |warning| format!("-W{}", warning.name())),
        "message": { "text": diagnostic.message },
        "locations": Vec::from_iter(place(diagnostic.location, sources)),
        "relatedLocations": notes.iter().map(related).collect::<Vec<_>>(),
    })
}

fn place(location: Location, sources: &Sources) -> Option<Value> {
    let position = Some(location).filter(|&location| location != Location::NONE).map(|at| sources.position(at))?;
    let line = sources.line_text(location);
    let before = line.get(..position.column as usize - 1).unwrap_or(line);
    let column = String::from_utf8_lossy(before).chars().count() + 1;
    Some(json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri(position.file) },
        "region": { "startLine": position.line.max(1), "startColumn": column },
    } }))
}

fn uri(path: &[u8]) -> String {
    let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with(b"/") { "file://" } else { "" };
    scheme.to_owned() + &path.iter().map(escape).collect::<String>()
}
