//! Draws the lines that a diagnostic is about, with its caret, ranges and labels, and the lines as its fix leaves them.
//!
//! ariadne draws one line at a time. So a range over several lines is underlined in each, and a long line can be cut.

use crate::{Location, Sources, Span, printable};
use ariadne::{Color, Config, Fmt, IndexType, Label, Report, ReportKind, Source};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

/// How many bytes of a long line are shown on each side of the place.
const REACH: usize = 120;
/// How many lines are shown from the start of a range. Its last is shown too.
const LINES_OF_RANGE: usize = 3;
const RANGE_COLORS: [Color; 2] = [Color::Green, Color::Blue];

pub(crate) struct Excerpts<'e, 'a> {
    pub sources: &'e Sources<'a>,
    pub color: bool,
    pub output: &'e mut String,
}

/// The part of a range that is in one line.
struct Piece<'p> {
    columns: Range<usize>,
    label: &'p str,
    color: Color,
}

/// The length of the word that a text starts with, or else 1.
pub(crate) fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80).count().max(1)
}

/// The columns around `focus`, without half a character at either end.
fn window(line: &[u8], focus: usize) -> Range<usize> {
    let is_boundary = |&column: &usize| line.get(column).is_none_or(|byte| byte & 0xc0 != 0x80);
    let boundary = |column: usize| (column..column + 4).find(is_boundary).unwrap_or(column).min(line.len());
    boundary(focus.saturating_sub(REACH))..boundary(focus + REACH)
}

fn shown(bytes: &[u8]) -> String {
    printable(bytes).replace('\t', "    ")
}

impl Excerpts<'_, '_> {
    pub fn draw(&mut self, caret: Location, ranges: &[(Span, String)], color: Color) {
        let (sources, caret) = (self.sources, self.sources.file_location(caret));
        let is_here =
            |span: &Span| span.start != Location::NONE && sources.file(span.start).start == sources.file(caret).start;
        let ranges: Vec<_> = ranges.iter().filter(|range| is_here(&range.0)).collect();
        let mut lines = BTreeSet::from([sources.line_range(caret).start]);
        for (span, _) in &ranges {
            let following = |line: &Range<Location>| {
                (line.end < span.end && !line.is_empty()).then(|| sources.line_range(line.end))
            };
            let first = std::iter::successors(Some(sources.line_range(span.start)), following);
            lines.extend(first.take(LINES_OF_RANGE).chain([sources.line_range(span.end)]).map(|line| line.start));
        }
        for start in lines {
            let (text, end) = (sources.line_text(start), sources.line_range(start).end);
            let column = |location: Location| (location.max(start).distance_from(start) as usize).min(text.len());
            let indentation = text.len() - text.trim_ascii_start().len();
            let mut pieces = Vec::new();
            for ((span, label), &color) in ranges.iter().zip(RANGE_COLORS.iter().cycle()) {
                let columns = column(span.start).max(indentation)..column(span.end);
                if !columns.is_empty() {
                    pieces.push(Piece { columns, label: if span.end <= end { label } else { "" }, color });
                }
            }
            let caret = (sources.line_range(caret).start == start).then(|| column(caret));
            self.draw_line(text, sources.position(start).line, caret, pieces, color);
        }
    }

    fn draw_line(&mut self, line: &[u8], number: u32, caret: Option<usize>, mut pieces: Vec<Piece>, color: Color) {
        let Some(focus) = caret.or(pieces.first().map(|piece| piece.columns.start)) else { return };
        if !pieces.iter().any(|piece| piece.columns.contains(&focus)) {
            pieces.push(Piece { columns: focus..focus + word_length(&line[focus..]), label: "", color });
        }
        let window = window(line, focus);
        let index = |column: usize| shown(&line[window.start..column.clamp(window.start, window.end)]).chars().count();
        // The blank gives a caret at the end of the line something to point at.
        let source = Source::from(shown(&line[window.clone()]) + " ");
        let anchor = index(focus);
        // ariadne underlines only in a line where some label has a message, and joins the two with a stem.
        let first = Label::new(anchor..anchor + 1).with_message("").with_order(i32::MIN).with_priority(1);
        let mut report = Report::build(ReportKind::Error, anchor..anchor + 1)
            .with_config(Config::new().with_color(self.color).with_index_type(IndexType::Char))
            .with_label(first.with_color(if caret.is_some() { color } else { pieces[0].color }));
        let mut stems = BTreeSet::new();
        for piece in &pieces {
            let range = index(piece.columns.start)..index(piece.columns.end);
            if range.is_empty() {
                continue;
            }
            let middle = range.start.midpoint(range.end);
            let mut label = Label::new(range).with_color(piece.color);
            if !piece.label.is_empty() {
                stems.insert(middle);
                // From the right, so that no two lines cross.
                label = label.with_message(printable(piece.label.as_bytes())).with_order(-(middle as i32));
            }
            report.add_label(label);
        }
        let mut drawn = Vec::new();
        if report.finish().write(source, &mut drawn).is_err() {
            return;
        }
        // Of ariadne's frame we keep the source line, its underlines and the labels; the heading and gutter are ours.
        let drawn = String::from_utf8_lossy(&drawn);
        let rows: Vec<&str> = drawn.lines().skip(3).filter_map(|row| Some(row.split_once('│')?.1)).collect();
        let [text, underlines, _, labels @ ..] = &rows[..] else { return };
        let mut underlines = (*underlines).to_owned();
        let anchor_stem = underlines.match_indices('┬').nth(stems.range(..anchor).count()).map(|found| found.0);
        if let Some(at) = anchor_stem
            && (caret.is_some() || !stems.contains(&anchor))
        {
            underlines.replace_range(at..at + '┬'.len_utf8(), if caret.is_some() { "^" } else { "─" });
        }
        self.row(&number.to_string(), text);
        self.row("", &underlines);
        labels.iter().skip(1).step_by(2).for_each(|label| self.row("", label));
    }

    fn row(&mut self, gutter: &str, text: &str) {
        let _ = writeln!(self.output, "{gutter:>5} │{}", text.trim_end());
    }

    /// Shows each line that the edits change, as it is afterwards.
    pub fn draw_fix(&mut self, edits: &[(Span, String)]) {
        let sources = self.sources;
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.0.start);
        let around = |location: Location| {
            let line = sources.line_text(location);
            let column = (location.distance_from(sources.line_range(location).start) as usize).min(line.len());
            let window = window(line, column);
            (&line[window.start..column], &line[column..window.end])
        };
        for group in edits.chunk_by(|edit, next| sources.line_range(edit.0.end) == sources.line_range(next.0.start)) {
            let mut text = shown(around(group[0].0.start).0);
            for (index, (span, new)) in group.iter().enumerate() {
                let paint = |part: &str| shown(part.as_bytes()).fg(self.color.then_some(Color::Green)).to_string();
                text += &new.split('\n').map(paint).collect::<Vec<_>>().join("\n");
                let after = around(span.end).1;
                let kept = group.get(index + 1).map(|next| next.0.start.max(span.end).distance_from(span.end) as usize);
                // New lines of their own leave the one below them as it is.
                if kept.is_some() || !new.ends_with('\n') {
                    text += &shown(&after[..kept.map_or(after.len(), |kept| kept.min(after.len()))]);
                }
            }
            text.lines().filter(|line| !line.trim().is_empty()).for_each(|line| self.row("fix", &format!(" {line}")));
        }
    }
}
