//! Lets the player select agents with a box, and order them about as a group.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;

/// A drag of fewer metres than this is a click.
const CLICK: f32 = 0.5;
const FORMATIONS: [(KeyCode, Formation); 4] = [
    (KeyCode::Digit1, Formation::Block),
    (KeyCode::Digit2, Formation::Keep),
    (KeyCode::Digit3, Formation::Line),
    (KeyCode::Digit4, Formation::Loose),
];

/// It goes only where the player sends it.
#[derive(Component)]
pub struct Selected;

#[derive(Resource, Default)]
struct Commander {
    /// The ground on which the present drag began.
    anchor: Option<Vec3>,
    formation: Formation,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Commander>()
        .add_systems(Update, (choose_formation, select_or_order, draw).chain());
}

fn choose_formation(mut commander: ResMut<Commander>, keys: Res<ButtonInput<KeyCode>>) {
    if let Some((_, formation)) = FORMATIONS.iter().find(|(key, _)| keys.just_pressed(*key)) {
        commander.formation = *formation;
    }
}

fn select_or_order(
    mut commands: Commands,
    mut commander: ResMut<Commander>,
    agents: Query<(Entity, &Transform, Has<Selected>), With<NavAgent>>,
    buttons: Res<ButtonInput<MouseButton>>,
    pointer: NavPointer,
) {
    if buttons.just_pressed(MouseButton::Left) {
        commander.anchor = pointer.point();
    }
    let ended = commander.anchor.take_if(|_| !buttons.pressed(MouseButton::Left));
    let Some((anchor, point)) = ended.zip(pointer.point()) else { return };
    if anchor.distance(point) < CLICK {
        let units = agents.iter().filter(|agent| agent.2).map(|agent| agent.0);
        return commands.queue(OrderGroup::new(units, point).with_formation(commander.formation));
    }
    let area = Bounds::new(anchor.min(point), anchor.max(point) + Vec3::Y * 2.0);
    for (agent, transform, was_selected) in &agents {
        match (area.contains(transform.translation), was_selected) {
            (true, false) => _ = commands.entity(agent).insert(Selected).remove::<NavTarget>(),
            (false, true) => _ = commands.entity(agent).remove::<Selected>(),
            _ => {}
        }
    }
}

fn draw(
    mut gizmos: Gizmos,
    selected: Query<(&Transform, &NavAgent), With<Selected>>,
    commander: Res<Commander>,
    pointer: NavPointer,
) {
    let (flat, green) = (Quat::from_rotation_arc(Vec3::Z, Vec3::Y), Color::srgb_u8(60, 255, 120));
    for (transform, agent) in &selected {
        let feet = transform.translation - Vec3::Y * (agent.origin_height - 0.1);
        gizmos.circle(Isometry3d::new(feet, flat), 0.6 * agent.origin_height, green).resolution(12);
    }
    if let Some((anchor, point)) = commander.anchor.zip(pointer.point()) {
        let middle = anchor.midpoint(point).with_y(anchor.y.max(point.y) + 0.1);
        gizmos.rect(Isometry3d::new(middle, flat), (point - anchor).xz().abs(), green);
    }
}
