//! Draws the cost of a tick against the number of agents, on logarithmic axes.

const LINES: [(&str, &str); 2] = [("one thread", "#306ed6"), ("two threads", "#c96a0a")];

/// Each point is a number of agents from a thousand to a million, and the milliseconds for each of `LINES`.
pub fn svg(points: &[(usize, [f64; 2])]) -> String {
    let x = |agents: usize| 80.0 + 160.0 * ((agents as f64).log10() - 3.0);
    let y = |ms: f64| 230.0 - 70.0 * ms.log10();
    let text = |x: f64, y: f64, anchor: &str, colour: &str, words: &str| {
        format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}' fill='{colour}'>{words}</text>")
    };
    let mut parts = vec![
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 660 350' width='660' font-family='sans-serif' font-size='13'>".into(),
        "<rect width='660' height='350' fill='white'/>".into(),
        text(320.0, 342.0, "middle", "black", "agents in the clash"),
    ];
    for ms in [0.1, 1.0, 10.0, 100.0, 1000.0] {
        parts.push(format!("<path d='M80 {:.0}H560' stroke='#ddd'/>", y(ms)));
        parts.push(text(70.0, y(ms) + 4.0, "end", "black", &format!("{ms} ms")));
    }
    let frame = y(1000.0 / 60.0);
    parts.push(format!("<path d='M80 {frame:.0}H560' stroke='#555' stroke-dasharray='5'/>"));
    parts.push(text(570.0, frame + 4.0, "start", "#555", "60 Hz frame"));
    parts.extend(points.iter().map(|point| text(x(point.0), 320.0, "middle", "black", &point.0.to_string())));
    for (line, (name, colour)) in LINES.into_iter().enumerate() {
        let places = Vec::from_iter(points.iter().map(|(agents, ms)| (x(*agents), y(ms[line]))));
        let path = String::from_iter(places.iter().map(|(x, y)| format!("{x:.0},{y:.0} ")));
        parts.push(format!("<polyline points='{path}' fill='none' stroke='{colour}' stroke-width='2'/>"));
        parts.extend(places.iter().map(|(x, y)| format!("<circle cx='{x:.0}' cy='{y:.0}' r='3' fill='{colour}'/>")));
        parts.extend(places.last().map(|(x, y)| text(x + 10.0, y + 4.0, "start", colour, name)));
    }
    parts.join("\n") + "\n</svg>\n"
}
