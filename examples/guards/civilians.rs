//! Civilians keep away from the intruder, and hide once they are far enough.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use navgrid_examples::figure;

use super::{Intruder, building::at};

/// Metres within which a civilian takes fright, and that it then puts between them on foot.
const FRIGHT: f32 = 5.0;
const SAFE: f32 = 9.0;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Calm,
    Fleeing,
    Hiding,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_civilians)
        .add_systems(Update, take_fright)
        .add_observer(look_for_cover)
        .add_observer(take_cover);
}

fn spawn_civilians(mut commands: Commands) {
    for (name, place) in
        [("Clerk", at(-4.0, 3.5)), ("Cook", at(3.0, 3.0)), ("Visitor", at(11.5, 8.0))]
    {
        let agent = NavAgent::default().with_origin_height(0.9).with_speed(3.5);
        commands.spawn((
            Name::new(name),
            figure(place, 0.4, 1.8, Color::srgb_u8(240, 200, 80)),
            agent,
            Mood::Calm,
        ));
    }
}

fn take_fright(
    mut commands: Commands,
    mut civilians: Query<(Entity, &Transform, &mut Mood)>,
    intruder: Single<(Entity, &Transform), With<Intruder>>,
    grid: Res<NavGrid>,
) {
    let (intruder, place) = (intruder.0, intruder.1.translation);
    for (civilian, transform, mut mood) in &mut civilians {
        let sees = transform.translation.distance(place) < FRIGHT
            && grid.default_view().raycast(transform.translation, place).is_none();
        if sees && mood.set_if_neq(Mood::Fleeing) {
            commands
                .entity(civilian)
                .remove::<SpotRequest>()
                .insert(NavTarget::away_from(intruder, SAFE));
        }
    }
}

/// Cover is out of the intruder's sight, and the nearer the better. It is scored off the main thread.
fn look_for_cover(
    arrived: On<Arrived>,
    mut commands: Commands,
    civilians: Query<(&Transform, &Mood)>,
    intruder: Single<&Transform, With<Intruder>>,
) {
    if let Ok((transform, Mood::Fleeing)) = civilians.get(arrived.entity) {
        let eyes = intruder.translation + Vec3::Y * 0.7;
        commands.entity(arrived.entity).insert(SpotRequest::best(
            transform.translation,
            4.0,
            move |spot, view| view.raycast(eyes, spot.position + Vec3::Y * 1.6).map(|_| -spot.cost),
        ));
    }
}

fn take_cover(found: On<SpotFound>, mut commands: Commands) {
    if let Some(spot) = found.spot {
        commands
            .entity(found.entity)
            .insert((Mood::Hiding, NavTarget::point(spot.position).within(0.5)));
    }
}
