//! Runners cross rooftops by drops, jumps and climbs that nobody has placed.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_navgrid::{LinkKind, prelude::*};
use bevy_rapier3d::prelude::*;
use clap::Parser;
use navgrid_examples::{Launch, Mode, Orbit, Paint, Shutter, block, figure, give_up, ramp};

/// Rooftops with no markers, and sliders for how far the runners drop, jump and climb.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

const ON_FOOT: Color = Color::srgb_u8(235, 235, 235);
/// The least and the greatest x and z of each roof, and its height.
const ROOFS: [([f32; 2], [f32; 2], f32); 7] = [
    ([-15.0, -9.0], [-8.0, -2.0], 3.6),
    ([-6.5, -9.0], [0.0, -3.0], 3.6),
    ([0.0, -9.0], [5.0, -3.0], 4.6),
    ([6.8, -9.0], [15.0, -2.0], 4.0),
    ([8.0, -0.5], [15.0, 6.0], 2.4),
    ([-1.0, 0.0], [5.2, 5.0], 2.4),
    ([3.0, 5.0], [5.2, 7.5], 1.2),
];

fn main() -> AppExit {
    let runner = Profile::default().with_drop(3.0).with_jump(2.0).with_climb(1.2);
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_profiles([runner]));
    (Cli::parse().launch.app("parkour"))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NavGridPlugin::new(settings)))
        .insert_resource(Orbit { pitch: 0.85, ..Orbit::around(Vec3::Y, 56.0) })
        .add_systems(Startup, set_up)
        .add_systems(Update, give_up("The runners have not dropped, jumped and climbed."))
        .add_systems(EguiPrimaryContextPass, show_sliders)
        .add_observer(take_off)
        .add_observer(|landed: On<LinkCrossed>, mut commands: Commands| {
            commands.entity(landed.entity).insert(Paint(ON_FOOT));
        })
        .run()
}

fn set_up(mut commands: Commands) {
    let (street, brick) = (Color::srgb_u8(90, 94, 104), Color::srgb_u8(170, 120, 100));
    commands.spawn(block(Transform::from_xyz(0.0, -0.25, 0.0), Vec3::new(32.0, 0.5, 20.0), street));
    for ([west, north], [east, south], height) in ROOFS {
        let (min, max) = (Vec3::new(west, 0.0, north), Vec3::new(east, height, south));
        commands.spawn(block(Transform::from_translation(min.midpoint(max)), max - min, brick));
    }
    commands.spawn(block(Transform::from_xyz(11.0, 4.45, -5.5), Vec3::new(0.2, 0.9, 7.0), street));
    commands.spawn(ramp(Vec3::new(-13.0, 0.0, 5.0), Vec3::new(-13.0, 3.6, -2.0), 2.5, street));

    let round = [
        Vec3::new(-12.0, 3.6, -6.0),
        Vec3::new(13.5, 4.0, -6.0),
        Vec3::new(11.5, 2.4, 3.0),
        Vec3::new(1.0, 2.4, 2.5),
        Vec3::new(-6.0, 0.0, 7.0),
    ];
    for nth in 0..6 {
        let feet = Vec3::new(-14.0 + (nth / 3) as f32, 3.6, -7.5 + 1.5 * (nth % 3) as f32);
        let agent = NavAgent::default().with_origin_height(0.9).with_speed(3.0 + 0.2 * nth as f32);
        commands.spawn((figure(feet, 0.4, 1.8, ON_FOOT), agent, NavPatrol::looping(round)));
    }
}

/// A game would start an animation here, and stretch it to the arc's seconds.
fn take_off(
    reached: On<LinkReached>,
    mut commands: Commands,
    mut seen: Local<Vec<LinkKind>>,
    mut shutter: ResMut<Shutter>,
    mut exit: MessageWriter<AppExit>,
    mode: Res<Mode>,
) {
    let color = match reached.kind {
        LinkKind::Jump => Color::srgb_u8(240, 200, 40),
        LinkKind::Climb => Color::srgb_u8(40, 190, 130),
        _ => Color::srgb_u8(230, 90, 40),
    };
    commands.entity(reached.entity).insert(Paint(color));
    if let Some(arc) = reached.arc.filter(|_| !seen.contains(&reached.kind)) {
        println!(
            "{:?} from {:.1} to {:.1}, in {:.2} s.",
            reached.kind,
            arc.from,
            arc.to,
            arc.seconds()
        );
        seen.push(reached.kind);
    }
    if seen.len() == 3 {
        shutter.press();
        if *mode == Mode::Headless {
            exit.write(AppExit::Success);
        }
    }
}

fn show_sliders(mut contexts: EguiContexts, mut settings: ResMut<NavGridSettings>) -> Result {
    let mut body = settings.grid.profiles[0].clone();
    egui::Window::new("Reach").default_pos([12.0, 120.0]).show(contexts.ctx_mut()?, |ui| {
        for (name, metres, most) in [
            ("drop", &mut body.drop, 6.0),
            ("jump", &mut body.jump, 4.0),
            ("climb", &mut body.climb, 3.0),
        ] {
            ui.add(egui::Slider::new(metres, 0.0..=most).step_by(0.1).suffix(" m").text(name));
        }
    });
    settings.reborrow().map_unchanged(|settings| &mut settings.grid.profiles[0]).set_if_neq(body);
    Ok(())
}
