//! What the debug view takes out of a frame.

use std::time::Instant;

use bevy::{mesh::PrimitiveTopology, prelude::*};
use bevy_navgrid::prelude::*;

use super::{
    frames::{percentile, town},
    settle,
};
use crate::{
    measure::{heap_bytes, timed},
    table::Report,
};

/// A patch may have lines too.
fn floors_shown(app: &App) -> usize {
    let meshes = app.world().resource::<Assets<Mesh>>().iter();
    meshes.filter(|(_, mesh)| mesh.primitive_topology() == PrimitiveTopology::TriangleList).count()
}

/// Without a renderer, so this is the view's work on the processor.
pub fn debug_view(report: &mut Report) {
    let mut app = town(256.0, 650, 1.5, |app| {
        app.add_plugins((
            AssetPlugin::default(),
            NavGridDebugPlugin::new(NavGridDebug::default().with_enabled(false)),
        ))
        .init_asset::<Mesh>();
    });
    settle(&mut app);
    let frame_ms = |app: &mut App| timed(|| app.update()).1 * 1e3;
    let median_ms = |app: &mut App| percentile((0..500).map(|_| frame_ms(app)), 0.5);
    let (off, start, before) = (median_ms(&mut app), Instant::now(), heap_bytes());
    app.world_mut().resource_mut::<NavGridDebug>().enabled = true;
    let (patches, mut longest) =
        (app.world().resource::<NavGrid>().default_view().patches().count(), 0.0_f64);
    while floors_shown(&app) < patches {
        longest = longest.max(frame_ms(&mut app) - off);
        std::thread::sleep(super::FRAME);
    }
    let (seconds, megabytes) =
        (start.elapsed().as_secs_f64(), (heap_bytes() as f64 - before as f64) / 1e6);
    // The difference of two medians is noise below this, and may be negative.
    let idle = match median_ms(&mut app) - off {
        ..0.01 => "under 0.01".to_owned(),
        added => format!("{added:.2}"),
    };
    let measured = format!(
        "built in {seconds:.1} s, adding at most {longest:.1} ms a frame; {megabytes:.0} MB; then \
         {idle} ms a frame"
    );
    report.figure("the debug view on a million cells, drawing aside", measured);
}
