//! What many requests at once do to a frame.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::Collider;

use super::{app, paced_frame, settle};
use crate::table::Report;

/// The most milliseconds of the main thread that a frame takes until all are answered.
fn worst_frame(count: u32) -> f64 {
    let mut app = app(NavGridSettings::default(), |_| {});
    app.world_mut().spawn((Collider::cuboid(50.0, 0.5, 50.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    settle(&mut app);
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = move || Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 90.0;
    app.world_mut().spawn_batch((0..count).map(move |_| PathRequest::new(place(), place())));
    let mut worst = paced_frame(&mut app).our_cpu;
    while app.world().resource::<NavGridStats>().queue_depth > 0 {
        worst = worst.max(paced_frame(&mut app).our_cpu);
    }
    worst * 1e3
}

pub fn bursts(report: &mut Report) {
    let [small, large] = [10_000, 100_000].map(worst_frame);
    report.figure(
        "the worst frame of 100,000 requests at once, against 10,000",
        format!("{:.2}× ({large:.1} and {small:.1} ms)", large / small),
    );
}
