//! Pieces of levels. Sizes are full sizes, in metres.

use super::*;

pub type Piece = (Collider, Transform);

pub fn block(center: Vec3, size: Vec3) -> Piece {
    (shapes::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0), Transform::from_translation(center))
}

/// A box that stands on y = 0.
pub fn standing(place: Vec3, size: Vec3) -> Piece {
    block(place + Vec3::Y * size.y / 2.0, size)
}

pub fn slab(top: Vec3, size: Vec2) -> Piece {
    block(top - Vec3::Y * 0.1, Vec3::new(size.x, 0.2, size.y))
}

pub fn floor(side: f32) -> Piece {
    slab(Vec3::ZERO, Vec2::splat(side))
}

/// A wall along z.
pub fn wall(x: f32, from_z: f32, to_z: f32) -> Piece {
    standing(at(x, (from_z + to_z) / 2.0), Vec3::new(0.2, 2.5, to_z - from_z))
}

pub fn obstacle(piece: Piece) -> impl Bundle {
    (piece, DynamicObstacle::default())
}

/// A plank whose top runs from `foot` to `head`.
pub fn ramp(foot: Vec3, head: Vec3, width: f32) -> Piece {
    let mut transform = Transform::from_translation(foot.midpoint(head)).looking_at(head, Vec3::Y);
    transform.translation += transform.down() * 0.05;
    (shapes::cuboid(width / 2.0, 0.05, foot.distance(head) / 2.0), transform)
}

impl Game {
    pub fn empty(settings: NavGridSettings) -> Self {
        Self::with_plugins((physics(), NavGridPlugin::new(settings)))
    }

    /// With a floor of 20 by 20.
    pub fn with(settings: NavGridSettings) -> Self {
        let mut game = Self::empty(settings);
        game.spawn(floor(20.0));
        game
    }

    pub fn new() -> Self {
        Self::with(settings())
    }

    /// A wall across the floor at x = 0, with gaps given as (middle, width) in order of z.
    pub fn divide(&mut self, gaps: &[(f32, f32)]) {
        let mut from = -10.0;
        for (middle, width) in gaps {
            self.spawn(wall(0.0, from, middle - width / 2.0));
            from = middle + width / 2.0;
        }
        self.spawn(wall(0.0, from, 10.0));
    }

    /// Four walls around a square, under one parent.
    pub fn pen(&mut self, center: Vec3, side: f32) -> Entity {
        let parent = self.spawn(Transform::from_translation(center));
        for sign in [-0.5, 0.5] {
            self.spawn((
                standing(at(sign * side, 0.0), Vec3::new(0.2, 2.5, side + 0.2)),
                ChildOf(parent),
            ));
            self.spawn((
                standing(at(0.0, sign * side), Vec3::new(side + 0.2, 2.5, 0.2)),
                ChildOf(parent),
            ));
        }
        parent
    }

    /// Steps that climb along +x and end at `head`.
    pub fn stairs(&mut self, head: Vec3, rise: f32, tread: f32, width: f32) {
        let count = (head.y / rise).round() as u32;
        for below in 1..count {
            let place = at(head.x - (below as f32 - 0.5) * tread, head.z);
            self.spawn(standing(place, Vec3::new(tread, head.y - below as f32 * rise, width)));
        }
    }
}

/// Two yards that a fence parts. The way between them is up a ladder, along a wall's top in single file, and down another.
pub fn lay_catwalk(game: &mut Game) {
    game.spawn(slab(Vec3::ZERO, Vec2::new(24.0, 8.0)));
    game.spawn(standing(Vec3::ZERO, Vec3::new(12.0, 2.5, 1.5)));
    game.spawn(standing(Vec3::ZERO, Vec3::new(0.2, 1.5, 24.0)));
    for side in [-1.0, 1.0] {
        game.spawn(NavLink::two_way(at(side * 6.8, 0.0), Vec3::new(side * 5.4, 2.5, 0.0)));
    }
}
