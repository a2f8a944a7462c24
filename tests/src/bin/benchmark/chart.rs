//! Draws compile time against run time, as SVG.

pub struct Point<'p> {
    pub compiler: &'p str,
    pub flags: &'p str,
    /// CPU seconds.
    pub compiling: f64,
    pub running: f64,
}

const LEFT: f64 = 60.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 330.0;

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{words}</text>\n")
}

pub fn draw(points: &[Point]) -> String {
    let decades = points.iter().map(|point| point.compiling.log10());
    let (first, last) = (decades.clone().fold(0.0, f64::min).floor(), decades.fold(1.0, f64::max).ceil());
    let longest = points.iter().map(|point| point.running).fold(1.0, f64::max).ceil();
    let x_of = |seconds: f64| LEFT + (seconds.log10() - first) / (last - first) * (RIGHT - LEFT);
    let y_of = |seconds: f64| BOTTOM - seconds / longest * (BOTTOM - TOP);
    let mut svg =
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 660 380' font-family='sans-serif' font-size='12'>\n\
        <rect width='660' height='380' fill='white'/>\n"
            .to_owned();
    for seconds in (first as i32..=last as i32).map(|power| 10f64.powi(power)) {
        svg += &format!("<path d='M{:.0} {TOP}V{BOTTOM}' stroke='#ddd'/>\n", x_of(seconds));
        svg += &text(x_of(seconds), BOTTOM + 16.0, "middle", &seconds.to_string());
    }
    for seconds in (0..=4).map(|quarter| longest * f64::from(quarter) / 4.0) {
        svg += &format!("<path d='M{LEFT} {:.0}H{RIGHT}' stroke='#ddd'/>\n", y_of(seconds));
        svg += &text(LEFT - 6.0, y_of(seconds) + 4.0, "end", &seconds.to_string());
    }
    svg +=
        &text((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, "middle", "CPU seconds to compile (geometric mean of the programs)");
    svg += &format!(
        "<g transform='rotate(-90)'>{}</g>\n",
        text(-(TOP + BOTTOM) / 2.0, 16.0, "middle", "CPU seconds to run")
    );
    // tcc has only one level.
    let is_repeat = |&(index, point): &(usize, &Point)| {
        point.compiler == "tcc" && points[..index].iter().any(|earlier| earlier.compiler == "tcc")
    };
    for (_, point) in points.iter().enumerate().filter(|entry| !is_repeat(entry)) {
        let (x, y) = (x_of(point.compiling), y_of(point.running));
        let colour = if point.compiler == "sancc" { "#c2410c" } else { "#475569" };
        svg += &format!("<circle cx='{x:.0}' cy='{y:.0}' r='5' fill='{colour}'/>\n");
        // gcc and clang lie close together, so their labels go on opposite sides.
        let (offset, flags) = (
            if point.compiler == "gcc" { 19.0 } else { -10.0 },
            if point.compiler == "tcc" { "" } else { point.flags },
        );
        svg += &text(x, y + offset, "middle", format!("{} {flags}", point.compiler).trim_end());
    }
    svg + "</svg>\n"
}
