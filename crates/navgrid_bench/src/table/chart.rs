//! The chart of speed-ups: a bar for each geomean and a dot for each map, on a logarithmic axis.

use crate::measure::geomean;

pub fn draw(series: &[(&str, Vec<f64>)]) -> String {
    let x_of = |ratio: f64| 250.0 + (ratio.log10().clamp(-1.0, 3.3) + 1.0) * 115.0;
    let bottom = 50 + 36 * series.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='770' height='{}' font-family='sans-serif' \
         font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n<text x='12' y='24' \
         font-weight='bold'>Speed-up over the pathfinding crate's A* (bar: geomean; dots: \
         maps)</text>\n",
        bottom + 30
    );
    for ratio in [0.1, 1.0, 10.0, 100.0, 1000.0] {
        let x = x_of(ratio);
        svg += &format!(
            "<path d='M{x} 40V{bottom}' stroke='#ccc'/><text x='{x}' y='{}' \
             text-anchor='middle'>{ratio}×</text>\n",
            bottom + 18
        );
    }
    for (y, (name, ratios)) in (62..).step_by(36).zip(series) {
        let (mean, color) =
            (geomean(ratios), if name.starts_with("navgrid") { "#56b4e9" } else { "#e69f00" });
        svg += &format!(
            "<path d='M{} {y}H{:.1}' stroke='{color}' stroke-width='22'/>\n",
            x_of(1.0),
            x_of(mean)
        );
        svg += &format!("<text x='12' y='{}'>{name}: {mean:.0}×</text>\n", y + 4);
        svg.extend(ratios.iter().map(|ratio| {
            format!("<circle cx='{:.1}' cy='{y}' r='3' fill='#333'/>\n", x_of(*ratio))
        }));
    }
    svg + "</svg>\n"
}
