//! What spaces cost: moving against still, and many against few.

use std::time::Instant;

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::Collider;

use super::{app, frames::percentile};
use crate::{
    measure::heap_bytes,
    table::{Report, growth_row},
};

const FRAMES: usize = 600;

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    World,
    Still,
    Sailing,
}

struct Costs {
    /// Seconds until all are scanned, and the bytes that they then hold.
    scan: [f64; 2],
    /// The median milliseconds of the plugin in a frame.
    frame: f64,
}

fn sail(mut ships: Query<&mut Transform, With<NavSpace>>, time: Res<Time>) {
    for mut ship in &mut ships {
        ship.rotation = Quat::from_euler(
            EulerRot::YXZ,
            time.elapsed_secs() / 20.0,
            0.0,
            0.3 * time.elapsed_secs().sin(),
        );
        ship.translation.z -= 20.0 * time.delta_secs();
    }
}

/// Square decks with a crate and a sailor for every 16 square metres.
fn fleet(ships: u32, side: f32, ground: Ground) -> Costs {
    let inline = Execution::inline().with_tiles_per_frame(u32::MAX);
    let mut app = app(NavGridSettings::default().with_execution(inline), |app| {
        app.add_systems(Update, sail.run_if(move || ground == Ground::Sailing));
    });
    app.update();
    let (before, began, mut crews) = (heap_bytes(), Instant::now(), Vec::new());
    for nth in 0..ships {
        let origin = Vec3::X * nth as f32 * (side + 8.0);
        let mut ship = app.world_mut().spawn(Transform::from_translation(origin));
        if ground != Ground::World {
            ship.insert(NavSpace::default());
        }
        ship.with_child((
            Collider::cuboid(side / 2.0, 0.5, side / 2.0),
            Transform::from_xyz(0.0, -0.5, 0.0),
        ));
        let across = (side / 4.0) as u32;
        let plots = (0..across * across).map(|plot| {
            Vec3::new((plot % across) as f32 + 0.5, 0.0, (plot / across) as f32 + 0.5) * 4.0
                - Vec3::new(side, 0.0, side) / 2.0
        });
        for plot in plots {
            ship.with_child((
                Collider::cuboid(0.4, 0.5, 0.4),
                Transform::from_translation(plot + Vec3::Y * 0.5),
            ));
            crews.push((ship.id(), origin, plot + Vec3::new(1.2, 0.0, 1.2)));
        }
    }
    let is_ready = |grids: NavGrids| grids.iter().filter(|(_, grid)| grid.is_ready()).count();
    while app
        .world_mut()
        .run_system_cached(is_ready)
        .is_ok_and(|ready| ready < if ground == Ground::World { 1 } else { ships as usize })
    {
        app.update();
    }
    let scan = [began.elapsed().as_secs_f64(), heap_bytes() as f64 - before as f64];
    for (ship, origin, post) in crews {
        let round = [post, Vec3::new(-post.x, 0.0, post.z)];
        let world = app.world_mut();
        let feet =
            world.get::<GlobalTransform>(ship).map_or(post, |deck| deck.transform_point(post));
        let patrol = match ground {
            Ground::World => NavPatrol::looping(round.map(|point| point + origin)),
            _ => NavPatrol::looping(round).in_space(ship),
        };
        world.spawn((NavAgent::default(), Transform::from_translation(feet), patrol));
    }
    let frame = |_| {
        app.update();
        app.world().resource::<super::Spent>().ours * 1e3
    };
    Costs { scan, frame: percentile((0..FRAMES).map(frame), 0.5) }
}

pub fn fleets(report: &mut Report) {
    let versus = |new: f64, old: f64| format!("{:.2}× ({new:.3} and {old:.3} ms)", new / old);
    let [world, still, sailing] =
        [Ground::World, Ground::Still, Ground::Sailing].map(|ground| fleet(1, 64.0, ground).frame);
    report.figure(
        "a frame of 256 agents on a sailing space, against a still one",
        versus(sailing, still),
    );
    report.figure("on a still space, against the world", versus(still, world));
    let [few, many] = [10, 100].map(|ships| fleet(ships, 12.0, Ground::Sailing));
    growth_row(report, "small spaces, to scan", [few.scan, many.scan]);
    report.figure("a frame of 100 small spaces, against 10", versus(many.frame, few.frame));
    let [one, joined] = [(1, 120.0, Ground::Sailing), (100, 12.0, Ground::World)]
        .map(|(ships, side, ground)| fleet(ships, side, ground));
    report.figure("against one space with as much deck and crew", versus(many.frame, one.frame));
    report.figure(
        "their scan, against the same decks in the world",
        versus(many.scan[0] * 1e3, joined.scan[0] * 1e3),
    );
}
