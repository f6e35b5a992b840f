//! Doors as games make them, and a watch on who touches one.

use std::f32::consts::FRAC_PI_2;

use super::parry::{math::Pose, query::distance};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opening {
    /// About its hinge, to one side or the other.
    Swings(f32),
    Slides,
    Rises,
    Sinks,
    Vanishes,
}

pub const OPENINGS: [Opening; 6] = [
    Opening::Swings(1.0),
    Opening::Swings(-1.0),
    Opening::Slides,
    Opening::Rises,
    Opening::Sinks,
    Opening::Vanishes,
];

/// On a hinge, with the collider under it.
#[derive(Component, Clone)]
pub struct Leaf {
    gate: Entity,
    opening: Opening,
    shut: Transform,
    /// Along z from the hinge.
    width: f32,
    pub seconds: f32,
    share: f32,
}

/// On a gate whose leaves are to open.
#[derive(Component)]
pub struct Opens;

fn move_leaves(
    mut commands: Commands,
    mut leaves: Query<(&mut Leaf, &mut Transform, &Children)>,
    opening: Query<(), With<Opens>>,
    time: Res<Time>,
) {
    for (mut leaf, mut transform, children) in &mut leaves {
        let step =
            time.delta_secs() / leaf.seconds * if opening.contains(leaf.gate) { 1.0 } else { -1.0 };
        leaf.share = (leaf.share + step).clamp(0.0, 1.0);
        let by = match leaf.opening {
            Opening::Swings(side) => {
                Transform::from_rotation(Quat::from_rotation_y(side * FRAC_PI_2 * leaf.share))
            }
            Opening::Slides => Transform::from_xyz(0.0, 0.0, -leaf.width * leaf.share),
            Opening::Rises => Transform::from_xyz(0.0, 2.0 * leaf.share, 0.0),
            Opening::Sinks => Transform::from_xyz(0.0, -2.2 * leaf.share, 0.0),
            Opening::Vanishes if leaf.share == 1.0 => {
                commands.entity(children[0]).insert_if_new(ColliderDisabled);
                continue;
            }
            Opening::Vanishes => {
                commands.entity(children[0]).remove::<ColliderDisabled>();
                continue;
            }
        };
        transform.set_if_neq(leaf.shut * by);
    }
}

impl Game {
    /// Gates open when they are reached.
    pub fn with_doormen(mut self) -> Self {
        self.add_systems(Update, move_leaves).add_observer(
            |at: On<GateReached>, mut commands: Commands| {
                commands.entity(at.gate).insert(Opens);
            },
        );
        self
    }

    /// And they shut behind the last.
    pub fn with_tidy_doormen(mut self) -> Self {
        self.add_observer(|passed: On<GatePassed>, mut commands: Commands| {
            if passed.is_last {
                commands.entity(passed.gate).remove::<Opens>();
            }
        });
        self.with_doormen()
    }

    /// A leaf that reaches `width` along z from its hinge, which is in the gate's own frame.
    pub fn leaf(&mut self, gate: Entity, hinge: Vec3, width: f32, opening: Opening) -> Entity {
        let shut = Transform::from_translation(hinge);
        let hinge = self.spawn((
            shut,
            ChildOf(gate),
            Leaf { gate, opening, shut, width, seconds: 1.5, share: 0.0 },
        ));
        self.spawn((
            standing(at(0.0, width / 2.0), Vec3::new(0.06, 2.2, width.abs())),
            ChildOf(hinge),
        ));
        hinge
    }

    /// A door of one leaf in a wall along z.
    pub fn door(&mut self, gate: NavGate, middle: Vec3, width: f32, opening: Opening) -> Entity {
        let gate = self.spawn((gate, Transform::from_translation(middle)));
        self.leaf(gate, at(0.0, -width / 2.0), width, opening);
        gate
    }

    /// The metres from an agent's axis to the nearest solid leaf, by Parry.
    pub fn gap_to_leaves(&mut self, agent: Entity) -> f32 {
        let (axis, middle) = (shapes::capsule_y(0.3, 0.001), self.feet(agent) + Vec3::Y * 1.1);
        let world = self.world_mut();
        let mut solids = world
            .query_filtered::<(&Collider, &GlobalTransform, &ChildOf), Without<ColliderDisabled>>();
        let leaves =
            solids.iter(world).filter(|solid| world.get::<Leaf>(solid.2.parent()).is_some());
        let gap = |(collider, place, _): (&Collider, &GlobalTransform, _)| {
            let pose = Pose::from_parts(place.translation(), place.rotation());
            distance(
                &Pose::from_translation(middle),
                &**shape_of(&axis),
                &pose,
                &**shape_of(collider),
            )
            .unwrap()
        };
        leaves.map(gap).fold(f32::MAX, f32::min)
    }

    /// Runs until all have arrived. Returns the frames that took, and fails if anyone touches a leaf.
    #[track_caller]
    pub fn walk_clear_of_leaves(&mut self, agents: &[Entity], most: u32) -> u32 {
        self.run_until(most, |game| {
            for &agent in agents {
                let (gap, feet) = (game.gap_to_leaves(agent), game.feet(agent));
                assert!(gap > 0.32, "{gap} m from a leaf at {feet} in frame {}", game.log().frame);
            }
            agents.iter().all(|agent| game.events(*agent).contains(&Seen::Arrived))
        })
    }

    pub fn is_open(&self, gate: Entity) -> bool {
        self.get::<NavGateStatus>(gate).is_open
    }
}
