//! Shapes that are flat, mirrored, turned over or wound both ways, and bodies that are squat.

use std::{collections::HashSet, f32::consts::FRAC_PI_2};

use fastrand::Rng;

use crate::{
    random_levels::{between, place, shape},
    support::*,
};

fn quad(second: [u32; 3]) -> Collider {
    shapes::trimesh(
        vec![at(-3.0, -3.0), at(-3.0, 3.0), at(3.0, 3.0), at(3.0, -3.0)],
        vec![[0, 1, 2], second],
    )
    .unwrap()
}

#[test]
fn a_flat_hull_is_a_floor_of_its_own_outline() {
    let mut game = Game::empty(settings());
    let corners = [at(-8.0, 0.0), at(0.0, 8.0), at(8.0, 0.0), at(0.0, -8.0)];
    game.spawn((shapes::convex_hull(&corners).unwrap(), Transform::from_xyz(0.0, 3.0, 0.0)));
    game.spawn(floor(20.0));
    let cells = game.settle().cells();
    let above: Vec<_> = cells.iter().filter(|cell| cell.position.y > 1.0).collect();
    assert!(
        above.len() > 1500 && above.iter().all(|cell| cell.position.xz().abs().element_sum() < 8.0)
    );
    assert!(game.view().line_of_sight(A, B), "the floor beneath is not inside it");
}

#[test]
fn a_drawbridge_of_one_quad_is_a_floor_once_it_is_lowered() {
    let mut game = Game::empty(settings());
    game.spawn(slab(at(10.0, 0.0), Vec2::splat(4.0)));
    let bridge =
        game.spawn((quad([0, 2, 3]), Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2))));
    assert!(game.settle().view().cell_at(at(1.0, 1.0)).is_none());
    game.entity(bridge).insert(Transform::IDENTITY);
    assert!(game.settle().view().cell_at(at(1.0, 1.0)).is_some());
    game.assert_same_as_fresh();
}

#[test]
fn the_backs_of_triangles_are_floors_when_the_settings_say_so() {
    let mut game = Game::empty(settings());
    game.spawn((quad([0, 3, 2]), Transform::IDENTITY));
    let sides = |game: &mut Game| {
        [at(-2.0, 2.0), at(2.0, -2.0)].map(|point| game.settle().view().cell_at(point).is_some())
    };
    assert_eq!(sides(&mut game), [true, false]);
    game.settings().grid.two_sided = true;
    assert_eq!(sides(&mut game), [true, true]);
}

/// Avian mirrors no shape, so there the grid is to be the same.
#[test]
fn a_mirrored_shape_gives_the_mirror_image_of_its_grid() {
    for seed in 0..64 {
        let [plain, mirrored] = [1.0, -1.0].map(|sign: f32| {
            let (mut game, random) = (Game::empty(settings()), &mut Rng::with_seed(seed));
            game.spawn(floor(12.0));
            let side = if cfg!(feature = "rapier") { sign } else { 1.0 };
            let rotation =
                Quat::from_rotation_y(side * random.f32()) * Quat::from_rotation_z(side * 0.3);
            // Uneven, so that physics turns a round shape into a hull in both.
            let scale = Vec3::new(sign * 1.5, 1.1, 1.3);
            // Rapier does not mirror the rotations of a compound's parts, so these have none.
            let parts = vec![
                (Vec3::X, Quat::IDENTITY, shapes::cuboid(0.7, 0.2, 1.0)),
                (Vec3::NEG_X, Quat::IDENTITY, shapes::ball(0.8)),
            ];
            let collider = Some(shape(random))
                .filter(|shape| shape_of(shape).as_compound().is_none())
                .unwrap_or(shapes::compound(parts));
            game.spawn((collider, Transform { translation: Vec3::Y * 0.4, rotation, scale }));
            // A cell's point may be nudged off its centre.
            let rounded = |cell: &CellInfo| {
                let column = (cell.position.xz() * Vec2::new(4.0 * side, 4.0)).floor().as_ivec2();
                (column, cell.position.y.round() as i32)
            };
            game.settle().cells().iter().map(rounded).collect::<HashSet<_>>()
        });
        let differing: Vec<_> = plain.symmetric_difference(&mirrored).collect();
        assert!(differing.is_empty(), "seed {seed}: {differing:?}");
    }
}

#[test]
fn a_squat_body_keeps_clear_of_posts_walls_and_beams() {
    let mut checked = 0;
    for seed in 0..8 {
        let random = &mut Rng::with_seed(seed);
        let body = Profile::default()
            .with_radius(between(random, 0.5, 1.0))
            .with_height(0.8)
            .with_step(0.15);
        let mut game = Game::with(settings_with([0.25, 0.5][seed as usize % 2], [body.clone()]));
        for nth in 0..15 {
            let (size, height) = [
                (Vec3::new(0.04, 2.0, 0.04), 1.0),
                (Vec3::new(2.0, 2.0, 0.05), 1.0),
                (Vec3::new(2.0, 0.1, 0.1), 0.7),
            ][nth % 3];
            let (collider, transform) = block(place(random).with_y(height), size);
            game.spawn((
                collider,
                transform.with_rotation(Quat::from_rotation_y(random.f32() * 3.0)),
            ));
        }
        game.settle();
        for _ in 0..20 {
            let Ok(path) = game.path(place(random), place(random)) else { continue };
            assert_eq!(game.sweep(path.points(), &body), Ok(()), "seed {seed}");
            checked += 1;
        }
    }
    assert!(checked > 80, "{checked}");
}
