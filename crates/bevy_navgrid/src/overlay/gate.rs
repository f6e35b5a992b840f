//! Doors, as a game describes them.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use navgrid::{GateId, Mapping, Panel, setters};

use super::gate_watch::GateWatch;
use crate::{
    backend::contract::Leaves,
    clock::Clock,
    grid::{
        access::{GridMut, GridsMut},
        nav_grid::NavGrid,
        state::GridState,
    },
    placement::Placements,
    space::{membership::Spaces, parts::EachMut},
    warning::Warnings,
};

/// A door that agents may have opened. The colliders on and under the entity are its leaves.
///
/// Paths lead through it while it is shut, if their filter may open it. An agent triggers
/// [`GateReached`](crate::GateReached) in time, and waits until the game has moved the leaves out
/// of the way or removed them. For those without the key it is an obstacle like any other.
///
/// Its doorway is where its leaves were when the plugin first saw them, so spawn it shut or give it
/// a `shut_pose`. To move the doorway, remove this component and add it again.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # use bevy_rapier3d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Collider::cuboid(0.6, 1.1, 0.05), NavGate::locked("red")));
/// world.add_observer(|at: On<GateReached>, mut commands: Commands| {
///     commands.entity(at.gate).insert(ColliderDisabled);
/// });
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, NavGateStatus, Leaves, GateWatch)]
#[non_exhaustive]
pub struct NavGate {
    /// Only those whose [`NavFilter`](crate::NavFilter) has this key may open it.
    pub key: Option<String>,
    /// For a gate with no colliders: the full size in metres of its one leaf, a box around the
    /// entity. Each side may be up to 256 m. In a plane, its z is ignored.
    pub size: Option<Vec3>,
    /// Whether it counts as open wherever its leaves are. Any colliders are then plain obstacles.
    pub open: bool,
    /// Metres from the doorway that waiting agents leave free, up to 256. `None` is the width of its
    /// widest leaf. A gate that slides or vanishes can do with 0.
    pub swing: Option<f32>,
    /// Seconds that an agent waits for it to move before taking another way, from 0. 4 by default.
    pub patience: f32,
    /// The entity's `Transform` when it is shut, for a gate that is spawned open.
    pub shut_pose: Option<Transform>,
}

impl Default for NavGate {
    fn default() -> Self {
        Self { key: None, size: None, open: false, swing: None, patience: 4.0, shut_pose: None }
    }
}

impl NavGate {
    /// A gate that only the holders of a key may open.
    pub fn locked(key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..default() }
    }

    setters! {
        with_size(size: Vec3),
        with_open(open: bool),
        with_swing(swing: f32),
        with_patience(patience: f32),
        with_shut_pose(shut_pose: Transform),
    }
}

/// A sprite's `Transform`, as it lies on the grid.
fn laid_flat(transform: impl Into<GlobalTransform>, by: Mapping) -> Transform {
    let placed = transform.into().affine();
    let (along, across) = (placed.x_axis.xy(), placed.y_axis.xy());
    let (sin, cos) = libm::sincosf(by.angle(libm::atan2f(along.y, along.x)) / 2.0);
    Transform {
        translation: by.map(placed.translation.into()),
        rotation: Quat::from_xyzw(0.0, sin, 0.0, cos),
        scale: Vec3::new(along.length(), 1.0, along.normalize_or_zero().perp_dot(across)),
    }
}

impl NavGate {
    fn laid_flat(&self, by: Mapping) -> Self {
        /// In metres, half of it above the floor.
        const HEIGHT: f32 = 4.0;
        Self {
            size: self.size.map(|size| Vec3::new(by.map(size.x), HEIGHT, by.map(size.y))),
            swing: by.map(self.swing),
            shut_pose: self.shut_pose.map(|shut| laid_flat(shut, by)),
            ..self.clone()
        }
    }
}

/// How a [`NavGate`] stands. The plugin keeps this current.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct NavGateStatus {
    /// Whether its leaves are out of the way.
    pub is_open: bool,
    /// The agents that have reached it, and have neither passed nor abandoned it. A door that stays
    /// open while there are any needs no observer at all.
    #[reflect(ignore)]
    pub users: Vec<Entity>,
}

pub fn forget_removed(removed: On<Remove, NavGate>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        // It may have been added again at once, to start afresh.
        match entity.contains::<NavGate>() {
            true => _ = entity.insert(GateWatch::default()),
            false => _ = entity.remove::<(NavGateStatus, Leaves, GateWatch)>(),
        }
    });
}

/// How far a doorway reaches above its floor, if that is no more than a step.
fn height_if_too_low(grid: &NavGrid, doorway: Panel) -> Option<f32> {
    let (view, half) = (grid.snapshot().default_view(), Vec3::Y * doorway.size.y / 2.0);
    let floor = view.nearest_point(doorway.center - half)?;
    let height = (doorway.center + half - floor).y;
    (floor.xz().distance(doorway.center.xz()) < view.cell_size()
        && height.abs() <= view.profile().step + 0.01)
        .then_some(height)
}

/// The gates that one grid has been told of.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct SentGates(EntityHashSet);

pub fn sync_gates(
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    mut sent: EachMut<SentGates>,
    mut gates: Query<(
        Entity,
        Ref<NavGate>,
        (&Transform, &GlobalTransform),
        &mut Leaves,
        &mut GateWatch,
        &mut NavGateStatus,
    )>,

    clock: Res<Clock>,
    spaces: Spaces,
    placements: Placements,
) {
    for GridMut { space, state, .. } in grids.iter() {
        let Some(mut sent) = sent.get(space) else { continue };
        let gone =
            sent.extract_if(|entity| !gates.contains(*entity) || spaces.of(*entity) != space);
        state.inbox.changes.gates.extend(gone.map(|entity| (entity, None)));
    }
    for (entity, gate, (local, global), mut leaves, mut watch, status) in &mut gates {
        let space = spaces.of(entity);
        let (Some(mut sent), Some(GridMut { grid, state, settings, .. })) =
            (sent.get(space), grids.get(space))
        else {
            continue;
        };
        let GridState { inbox, readiness, .. } = state;
        let changes = &mut inbox.changes.gates;
        let placed = spaces.place(entity, space, global, &placements);
        let is_known = sent.contains(&entity);
        let has_changed = watch.has_moved(space, placed)
            || gate.is_changed()
            || leaves.is_changed()
            || settings.is_changed();
        if is_known && !has_changed && watch.is_settled() && watch.is_measured {
            continue;
        }
        let flat =
            spaces.frames.projection.inward().map(|by| {
                (gate.laid_flat(by), laid_flat(*local, by), laid_flat(placed, by).into())
            });
        let (gate, local, placed) =
            flat.as_ref().map_or((&*gate, local, &placed), |flat| (&flat.0, &flat.1, &flat.2));
        watch.observe(gate, (local, placed), &leaves.parts, clock.seconds);
        let seen = watch.gate(gate, &settings.grid, clock.seconds).filter(|seen| {
            seen.validate()
                .map_err(|error| {
                    warnings.refuse(entity, "the `NavGate` is a plain obstacle", &error)
                })
                .is_ok()
        });
        if !watch.has_doorway() && grid.is_ready() {
            warnings.once(Some(entity), "leaves", || {
                "the `NavGate` has no solid collider on or under it; add one, or give it a `size`"
                    .into()
            });
        }
        let is_open = seen.as_ref().is_some_and(navgrid::Gate::is_open);
        // A collider that appears must not be scanned before the gate has been looked at again.
        leaves.bypass_change_detection().are_scanned =
            is_open || seen.is_none() && watch.has_doorway();
        status.map_unchanged(|status| &mut status.is_open).set_if_neq(is_open);
        let Some(seen) = seen else {
            changes.extend(sent.remove(&entity).then_some((entity, None)));
            continue;
        };
        if grid.is_ready()
            && !std::mem::replace(&mut watch.is_measured, true)
            && let Some(height) = height_if_too_low(&grid, seen.doorway)
        {
            warnings.once(Some(entity), "low", || {
                format!(
                    "the `NavGate` ends {height:.2} m above the floor, so it is stepped over; \
                     raise it, or make it taller"
                )
            });
        }
        let is_lacking = !is_known
            || settings.is_changed() && grid.snapshot().gate(GateId(entity.to_bits())).is_none();
        if let Some(news) = watch.news(seen, is_lacking, clock.seconds) {
            sent.insert(entity);
            changes.insert(entity, Some(news));
        }
        readiness.restless |= !watch.is_settled();
    }
}
