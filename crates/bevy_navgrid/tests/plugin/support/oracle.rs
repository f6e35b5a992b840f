//! Checks that do not trust the grid: the engine's own queries, and a scan from nothing.

use std::collections::HashMap;

use bevy::ecs::system::RunSystemOnce;

use super::*;

impl Game {
    /// Says what is wrong with walking these lines, by the engine's shape casts and rays.
    pub fn sweep(&mut self, points: &[Vec3], body: &Profile) -> Result<(), String> {
        // A grid can be ready before physics has first run.
        self.run(3_u32.saturating_sub(self.log().frame));
        let (points, body, cell_size) = (points.to_vec(), body.clone(), self.view().cell_size());
        let check = move |probe: Probe, others: Query<(), Or<(With<NavAgent>, With<Sensor>)>>| {
            let is_level = |entity| !others.contains(entity);
            let (radius, half_height) =
                (body.radius * 0.85, (body.height - body.step) / 2.0 - body.radius);
            // The cylinder is not lifted over slopes, so a squat body is swept on level ground only.
            let capsule = match half_height >= 0.0 {
                true => shapes::capsule_y(half_height, radius),
                false => shapes::cylinder((body.height - body.step) / 2.0 - 0.01, radius),
            };
            let lift = Vec3::Y * (body.step + body.height) / 2.0;
            let mut unsupported = 0.0;
            for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
                if let Some((entity, share)) =
                    probe.sweep((&capsule, pair[0] + lift, pair[1] - pair[0]), &is_level)
                {
                    return Err(format!(
                        "the body hits {entity} at {}",
                        pair[0].lerp(pair[1], share)
                    ));
                }
                let length = pair[0].xz().distance(pair[1].xz());
                let samples = (length / 0.04).ceil().max(1.0);
                for sample in 0..samples as u32 {
                    let point = pair[0].lerp(pair[1], (sample as f32 + 0.5) / samples);
                    let reach = Vec3::Y * (body.step + 0.02);
                    let normals = probe.normals(point + reach, -2.0 * reach, &is_level);
                    let is_supported = normals
                        .iter()
                        .any(|normal| normal.y >= (body.slope + 1.0).to_radians().cos());
                    unsupported = if is_supported { 0.0 } else { unsupported + length / samples };
                    if unsupported > 1.5 * cell_size + 0.04 {
                        return Err(format!("there is no ground under {point}, but {normals:?}"));
                    }
                }
            }
            Ok(())
        };
        self.world_mut().run_system_once(check).unwrap()
    }

    #[track_caller]
    pub fn assert_walkable(&mut self, points: &[Vec3]) {
        let body = self.view().profile().clone();
        self.sweep(points, &body).unwrap();
    }

    /// A path that exists and passes the sweep.
    #[track_caller]
    pub fn walkable_path(&mut self, from: Vec3, to: Vec3) -> Path {
        let path = self.path(from, to).unwrap();
        self.assert_walkable(path.points());
        path
    }

    /// A new game with this one's colliders, zones and links as they are now.
    pub fn fresh_copy(&mut self) -> Self {
        let mut fresh = Self::empty(self.settings().clone().with_execution(settings().execution));
        let world = self.world_mut();
        let mut colliders = world.query_filtered::<(
            &Collider,
            Entity,
            Option<&DynamicObstacle>,
            Option<&NavArea>,
        ), (Without<Sensor>, Without<NavAgent>, Without<ColliderDisabled>)>(
        );
        for (collider, entity, obstacle, area) in colliders.iter(world) {
            let copy = fresh.place_like(world, entity);
            let mut copy = fresh.entity(copy);
            copy.insert(collider.clone());
            if let Some(obstacle) = obstacle {
                copy.insert(*obstacle);
            }
            if let Some(area) = area {
                copy.insert(area.clone());
            }
        }
        for (zone, transform) in world.query::<(&CostZone, &Transform)>().iter(world) {
            let mut zone = zone.clone();
            zone.lifetime = None;
            fresh.spawn((zone, *transform));
        }
        for (link, transform) in world.query::<(&NavLink, &Transform)>().iter(world) {
            fresh.spawn((link.clone(), *transform));
        }
        fresh.settle();
        fresh
    }

    /// Copies the parents too, since taking a global transform apart would round it.
    fn place_like(&mut self, world: &World, entity: Entity) -> Entity {
        let copy = self.spawn(world.get::<Transform>(entity).copied().unwrap_or_default());
        if let Some(child) = world.get::<ChildOf>(entity) {
            let parent = self.place_like(world, child.parent());
            self.entity(copy).insert(ChildOf(parent));
        }
        copy
    }

    #[track_caller]
    pub fn assert_same_as_fresh(&mut self) {
        let mut fresh = self.settle().fresh_copy();
        for profile in &self.grid().settings().profiles {
            let (ours, theirs) = (
                describe(self.grid().view(&profile.name).unwrap()),
                describe(fresh.grid().view(&profile.name).unwrap()),
            );
            assert_eq!(ours.iter().zip(&theirs).find(|(a, b)| a != b), None);
            assert_eq!(ours.len(), theirs.len());
        }
        assert_eq!(self.link_states(), fresh.link_states());
    }

    fn link_states(&mut self) -> Vec<String> {
        let mut links = self.world_mut().query::<(&NavLink, &NavLinkStatus)>();
        let mut states: Vec<_> = links.iter(self.world()).map(|link| format!("{link:?}")).collect();
        states.sort();
        states
    }
}

/// Each cell with its area and cost, the first cell of its region, and each step and link from it.
fn describe(view: GridView) -> Vec<(Vec3, Area, f32, usize, Vec<(Cell, f32)>)> {
    let mut firsts = HashMap::new();
    (view.cells_in(Bounds::EVERYWHERE).enumerate())
        .map(|(index, info)| {
            (
                info.position,
                info.area,
                info.cost,
                *firsts.entry(info.region).or_insert(index),
                view.neighbors(info.cell).collect(),
            )
        })
        .collect()
}
