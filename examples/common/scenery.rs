//! Pieces of levels, and the meshes that show them when there is a window.

use std::collections::HashMap;

use bevy::{light::CascadeShadowConfigBuilder, prelude::*};
use bevy_rapier3d::prelude::*;

/// The colour of an entity's [`Shape`].
#[derive(Component, Clone, Copy, Debug)]
pub struct Paint(pub Color);

/// What an entity looks like.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A box of this full size.
    Block(Vec3),
    /// A capsule of this radius and height, with a visor in front.
    Figure(f32, f32),
    /// A pin that stands on its origin.
    Marker,
}

/// A solid box of a full size.
pub fn block(transform: Transform, size: Vec3, color: Color) -> impl Bundle {
    (
        transform,
        Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Block(size),
        Paint(color),
    )
}

/// A plank whose top runs from `foot` to `head`.
pub fn ramp(foot: Vec3, head: Vec3, width: f32, color: Color) -> impl Bundle {
    const THICKNESS: f32 = 0.15;
    let mut transform = Transform::from_translation(foot.midpoint(head)).looking_at(head, Vec3::Y);
    transform.translation += transform.down() * THICKNESS / 2.0;
    block(transform, Vec3::new(width, THICKNESS, foot.distance(head)), color)
}

/// The looks of a character, centred half its height above `feet`.
pub fn figure(feet: Vec3, radius: f32, height: f32, color: Color) -> impl Bundle {
    (
        Transform::from_translation(feet + Vec3::Y * height / 2.0),
        Shape::Figure(radius, height),
        Paint(color),
    )
}

/// A pin that marks a point.
pub fn marker(point: Vec3, color: Color) -> impl Bundle {
    (Transform::from_translation(point), Shape::Marker, Paint(color))
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb_u8(18, 21, 30)))
        .insert_resource(GlobalAmbientLight {
            brightness: 420.0,
            color: Color::srgb(0.8, 0.86, 1.0),
            ..default()
        })
        .add_systems(Startup, spawn_sun)
        .add_systems(Update, dress);
}

fn spawn_sun(mut commands: Commands) {
    commands.spawn((
        DirectionalLight {
            illuminance: 2300.0,
            shadow_maps_enabled: true,
            color: Color::srgb(1.0, 0.96, 0.88),
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 75.0,
            maximum_distance: 220.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(-4.0, 9.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn mesh_of(shape: Shape) -> Result<Mesh> {
    let (mut mesh, extra) =
        match shape {
            Shape::Block(size) => return Ok(Cuboid::from_size(size).into()),
            Shape::Figure(radius, height) => (
                Capsule3d::new(radius, height - 2.0 * radius)
                    .mesh()
                    .longitudes(12)
                    .latitudes(6)
                    .build(),
                Mesh::from(Cuboid::new(1.2 * radius, 0.5 * radius, radius))
                    .translated_by(Vec3::new(0.0, height / 2.0 - radius, -0.7 * radius)),
            ),
            Shape::Marker => (
                Mesh::from(Cylinder::new(0.7, 0.12)),
                Mesh::from(Cone::new(0.5, 1.3))
                    .rotated_by(Quat::from_rotation_x(std::f32::consts::PI))
                    .translated_by(Vec3::Y * 2.8),
            ),
        };
    mesh.merge(&extra)?;
    Ok(mesh)
}

/// Things that look alike share their mesh and material, so that a crowd is drawn in one batch.
fn dress(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut known_shapes: Local<Vec<(Shape, Handle<Mesh>)>>,
    mut known_colors: Local<HashMap<[u8; 4], Handle<StandardMaterial>>>,
    bare: Query<(Entity, &Shape, &Paint), Or<(Changed<Shape>, Changed<Paint>)>>,
) -> Result {
    for (entity, shape, paint) in &bare {
        let at =
            known_shapes.iter().position(|known| known.0 == *shape).unwrap_or(known_shapes.len());
        if at == known_shapes.len() {
            known_shapes.push((*shape, meshes.add(mesh_of(*shape)?)));
        }
        let material = known_colors.entry(paint.0.to_srgba().to_u8_array()).or_insert_with(|| {
            materials.add(StandardMaterial {
                base_color: paint.0,
                perceptual_roughness: 0.9,
                reflectance: 0.1,
                ..default()
            })
        });
        commands
            .entity(entity)
            .try_insert((Mesh3d(known_shapes[at].1.clone()), MeshMaterial3d(material.clone())));
    }
    Ok(())
}
