//! Prints diagnostics as a SARIF 2.1.0 document, for editors and code scanners.

use crate::excerpt::word_length;
use crate::{Diagnostic, Diagnostics, Location, Position, Severity, Sources, Span, Warning};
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
        let mut place = place(note, sources).unwrap_or(json!({}));
        place["message"] = json!({ "text": note.message });
        place
    };
    let is_warning = diagnostic.severity == Severity::Warning;
    let level = if is_warning { "warning" } else { "error" };
    let name = diagnostic.warning.map(Warning::name).filter(|name| !name.is_empty());
    let mut result = json!({
        "level": level,
        "ruleId": name.map_or(level.into(), |name| format!("-W{name}")),
        "message": { "text": diagnostic.message },
        "locations": Vec::from_iter(place(diagnostic, sources)),
        "relatedLocations": notes.iter().map(related).collect::<Vec<_>>(),
    });
    // Those of the notes are alternatives.
    let fixes: Vec<Value> = [diagnostic].into_iter().chain(notes).filter_map(|each| fix(each, sources)).collect();
    if !fixes.is_empty() {
        result["fixes"] = fixes.into();
    }
    result
}

fn place(diagnostic: &Diagnostic, sources: &Sources) -> Option<Value> {
    if diagnostic.location == Location::NONE {
        return None;
    }
    let (start, position) = (sources.file_location(diagnostic.location), sources.position(diagnostic.location));
    let rest = sources.line_text(start).get(position.column as usize - 1..).unwrap_or_default();
    let end = start.advanced(word_length(rest).min(rest.len()) as u32);
    let region = |start: Location, end: Location| region([start, end], sources, Sources::position);
    let mut place = json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri(position.file) },
        "region": region(start, end),
    } });
    let annotation = |(span, label): &(Span, String)| {
        let mut region = region(span.start, span.end);
        if !label.is_empty() {
            region["message"] = json!({ "text": label });
        }
        region
    };
    let ranges = diagnostic.ranges.iter().filter(|range| sources.position(range.0.start).file == position.file);
    let annotations: Vec<Value> = ranges.map(annotation).collect();
    if !annotations.is_empty() {
        place["annotations"] = annotations.into();
    }
    Some(place)
}

fn region<'a>(
    ends: [Location; 2],
    sources: &Sources<'a>,
    position: fn(&Sources<'a>, Location) -> Position<'a>,
) -> Value {
    let [start, end] = ends.map(|location| {
        let (position, line) = (position(sources, location), sources.line_text(location));
        let (before, trimmed) = (position.column as usize - 1, line.len());
        let characters = String::from_utf8_lossy(&line[..before.min(trimmed)]).chars().count();
        (position.line.max(1), characters + before.saturating_sub(trimmed) + 1)
    });
    json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 })
}

fn fix(diagnostic: &Diagnostic, sources: &Sources) -> Option<Value> {
    let file = |edit: &(Span, String)| sources.file(edit.0.start).name;
    let replacement = |(span, text): &(Span, String)| {
        let region = region([span.start, span.end], sources, Sources::saved_position);
        json!({ "deletedRegion": region, "insertedContent": { "text": text } })
    };
    let change = |edits: &[(Span, String)]| {
        let replacements = Vec::from_iter(edits.iter().map(replacement));
        json!({ "artifactLocation": { "uri": uri(file(&edits[0])) }, "replacements": replacements })
    };
    let changes: Vec<Value> = diagnostic.fix.chunk_by(|edit, next| file(edit) == file(next)).map(change).collect();
    (!changes.is_empty()).then(|| json!({ "description": { "text": diagnostic.message }, "artifactChanges": changes }))
}

fn uri(path: &[u8]) -> String {
    let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with(b"/") { "file://" } else { "" };
    scheme.to_owned() + &path.iter().map(escape).collect::<String>()
}
