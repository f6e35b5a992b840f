//! Sends a group to one goal, each member to a place of its own.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use navgrid::{Formation, GridView, PathQuery, setters};

use super::{
    components::NavAgent,
    goal::NavTarget,
    motion::NavMotion,
    order::{Order, Source},
};
use crate::{
    clock::Lockstep,
    grid::{nav_grid::NavGrid, pin::Place},
    placement::Placements,
    space::{Space, parts::Each},
    turns::Roll,
};

/// A command that gives each agent of a group a [`NavTarget`] at its own place in a formation.
///
/// The group takes one way round whatever is wider than itself, at the pace of its slowest member.
/// Entities that are gone or are no agents are passed over. Until some member can reach the goal,
/// and no [`NavHold`](crate::NavHold) covers it, each has the goal itself as its target.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// fn charge(mut commands: Commands, units: Query<Entity, With<NavAgent>>) {
///     commands.queue(OrderGroup::new(units, Vec3::X * 20.0).with_formation(Formation::Line));
/// }
/// # bevy::ecs::system::assert_is_system(charge);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OrderGroup {
    /// The agents.
    pub units: Vec<Entity>,
    /// The middle of the formation.
    pub goal: Vec3,
    /// Its shape.
    pub formation: Formation,
}

impl OrderGroup {
    /// Sends `units` to `goal`, in a block.
    pub fn new(units: impl IntoIterator<Item = Entity>, goal: Vec3) -> Self {
        Self { units: units.into_iter().collect(), goal, formation: Formation::default() }
    }

    setters! { with_formation(formation: Formation) }
}

impl Command for OrderGroup {
    type Out = ();

    fn apply(mut self, world: &mut World) {
        let mut seen = EntityHashSet::new();
        self.units.retain(|unit| world.get::<NavAgent>(*unit).is_some() && seen.insert(*unit));
        // The list is often a query's.
        if world.contains_resource::<Lockstep>() {
            self.units.sort_by_key(|unit| world.resource::<Roll>().turn_of(*unit));
        }
        for unit in &self.units {
            world.entity_mut(*unit).insert(NavTarget::point(self.goal)).remove::<March>();
        }
        if let Some(mut orders) = world.get_resource_mut::<GroupOrders>() {
            // Only the latest order of a unit counts.
            for older in &mut orders.0 {
                older.order.units.retain(|unit| !seen.contains(unit));
            }
            orders.0.retain(|older| !older.order.units.is_empty());
            orders.0.push(WaitingOrder { order: self, tried_at: None });
        }
    }
}

/// The orders whose places are yet to be given out.
#[derive(Resource, Clone, Default)]
pub struct GroupOrders(Vec<WaitingOrder>);

#[derive(Clone)]
struct WaitingOrder {
    order: OrderGroup,
    /// The revision of the grid in which no member could reach the goal.
    tried_at: Option<u64>,
}

/// How a member keeps with its group, for as long as its target is its place.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component)]
pub struct March {
    /// This and `speed` are in the game's units.
    place: Vec3,
    #[reflect(default)]
    #[entities]
    space: Option<Entity>,
    pub speed: f32,
    /// A corner that it has yet to pass, and within how many metres. So all go round the same way.
    pub waypoint: Option<(Vec3, f32)>,
}

impl March {
    fn target_at(&self, point: Vec3) -> NavTarget {
        NavTarget { space: self.space, ..NavTarget::point(point) }
    }

    pub fn is_for(&self, target: &NavTarget) -> bool {
        *target == self.target_at(self.place)
    }

    pub fn order(&self) -> Option<Order> {
        let (corner, range) = self.waypoint?;
        Some(Order {
            target: self.target_at(corner).within(range).passing(),
            source: Source::Waypoint,
        })
    }
}

pub fn has_work(orders: Res<GroupOrders>) -> bool {
    !orders.0.is_empty()
}

pub fn give_places(
    mut commands: Commands,
    mut orders: ResMut<GroupOrders>,
    mut agents: Query<(&NavAgent, &NavMotion, &mut NavTarget)>,
    placements: Placements,
    grids: Each<NavGrid>,
) {
    orders.0.retain_mut(|WaitingOrder { order, tried_at }| {
        let OrderGroup { goal, formation, .. } = *order;
        order.units.retain(|unit| {
            agents.get(*unit).is_ok_and(|(.., target)| *target == NavTarget::point(goal))
        });
        // The formation stands in the space of the goal, and is made of those who are there.
        let Some((_, first, _)) = order.units.first().and_then(|unit| agents.get(*unit).ok())
        else {
            return false;
        };
        let known = first.whereabouts.as_ref().map(|known| {
            known.target.as_ref().filter(|mark| mark.given == goal).and_then(|mark| mark.place)
        });
        let Some(Place { space, point: goal }) =
            known.unwrap_or(Some(Place { space: Space::WORLD, point: goal }))
        else {
            return true;
        };
        let Some(grid) = grids.get(space).filter(|grid| grid.is_ready()) else {
            return grids.get(space).is_some();
        };
        let (projection, goal) = (&grid.projection, grid.projection.to_grid(goal));
        if grid.holds.meet(&[goal; 2]) || tried_at.replace(grid.revision()) == Some(grid.revision())
        {
            return !order.units.is_empty();
        }
        let member = |&unit: &Entity| {
            let (agent, motion, _) =
                agents.get(unit).ok().filter(|(_, motion, _)| motion.space == space)?;
            let view = grid
                .snapshot()
                .view_or_default(agent.profile.as_deref())
                .ok()?
                .with_filter(&agent.filter)
                .ok()?;
            let origin = motion.aboard().map(|aboard| aboard.local.translation);
            let feet = origin.or_else(|| Some(placements.of(unit)?.translation()))?
                - Vec3::Y * agent.origin_height;
            let feet = projection.to_grid(feet);
            (agent.gait(projection).is_ok() && feet.is_finite())
                .then_some(((unit, agent.speed), (feet, view)))
        };
        let (units, members): (Vec<_>, Vec<_>) = order.units.iter().filter_map(member).unzip();
        // The ground there may be yet to come, or a door to open.
        if !members.iter().any(|(feet, view)| view.is_reachable(*feet, goal)) {
            return true;
        }
        let speeds = units.iter().map(|(_, speed)| *speed).filter(|speed| *speed > 0.0);
        let (speed, waypoints) = (speeds.fold(f32::MAX, f32::min), waypoints(&members, goal));
        for (((unit, _), place), waypoint) in
            units.iter().zip(formation.places(&members, goal)).zip(waypoints)
        {
            if let Ok((.., mut target)) = agents.get_mut(*unit) {
                let place = projection.to_game(place);
                let march = March { place, space: space.0, speed, waypoint };
                *target = march.target_at(place);
                commands.entity(*unit).try_insert(march);
            }
        }
        false
    });
}

/// For each member that is with the group: the corner at which the group's way bends out furthest.
fn waypoints(members: &[(Vec3, GridView)], goal: Vec3) -> Vec<Option<(Vec3, f32)>> {
    let radii = || members.iter().map(|member| member.1.profile().radius);
    let extent = 1.5 * radii().map(|radius| radius * radius).sum::<f32>().sqrt();
    let center = members.iter().map(|member| member.0).sum::<Vec3>() / members.len() as f32;
    let widest = members
        .iter()
        .map(|member| member.1)
        .max_by(|a, b| a.profile().radius.total_cmp(&b.profile().radius));
    let middle = members
        .iter()
        .map(|member| member.0)
        .min_by(|a, b| a.distance(center).total_cmp(&b.distance(center)));
    let corner = widest.zip(middle).filter(|_| members.len() > 1).and_then(|(view, start)| {
        let path = view.find_path(&PathQuery::new(start, goal)).ok()?;
        let across = (goal - start).xz().perp().normalize_or_zero();
        let bulge = |point: &Vec3| (*point - start).xz().dot(across).abs();
        let corner = path.points().iter().copied().max_by(|a, b| bulge(a).total_cmp(&bulge(b)))?;
        (bulge(&corner) > extent).then_some((start, corner))
    });
    let waypoint = |(feet, view): &(Vec3, GridView)| {
        let (start, corner) = corner?;
        let is_with_group = feet.distance(start) < 4.0 * extent && view.is_reachable(*feet, corner);
        is_with_group.then_some((corner, extent))
    };
    members.iter().map(waypoint).collect()
}
