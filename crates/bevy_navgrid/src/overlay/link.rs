use bevy::{ecs::entity::EntityHashSet, prelude::*};
use navgrid::{Key, Link, LinkId, LinkState, setters};

use super::steady::{Overlay, Steady};
use crate::{
    clock::Clock,
    grid::access::{GridMut, GridsMut},
    placement::Placements,
    space::{Space, membership::Spaces, parts::EachMut},
    warning::Warnings,
};

/// A way between two places other than walking: a ladder, a jump or a teleporter.
///
/// The ends are in the entity's own space, which is world space unless it is given a `Transform`.
/// They snap to floors as the ends of a query do, and again after each rescan.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let mut world = World::new();
/// world.spawn(NavLink::two_way(Vec3::ZERO, Vec3::new(1.0, 3.0, 0.0)).with_profiles(["person"]));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[require(Transform, NavLinkStatus)]
#[non_exhaustive]
pub struct NavLink {
    /// Where it is entered.
    pub start: Vec3,
    /// Where it is left.
    pub end: Vec3,
    /// Whether it also leads from `end` to `start`.
    pub two_way: bool,
    /// Its cost in metres of plain ground, from 0. `None` is its length. An agent crosses a link
    /// that costs less than its length that much faster, and a free one at once.
    pub cost: Option<f32>,
    /// The names of the profiles that may use it. Empty allows all.
    pub profiles: Vec<String>,
    /// Whether agents hand over to the game here. See [`LinkReached`](crate::LinkReached).
    pub manual: bool,
    /// Only the holders of this key may use it.
    #[reflect(default)]
    pub key: Option<String>,
    /// Metres across it, from 0 to 64. As many agents as fit in that cross abreast, 32 at most.
    #[reflect(default)]
    pub width: f32,
}

impl NavLink {
    /// A link from `start` to `end` only.
    pub fn one_way(start: Vec3, end: Vec3) -> Self {
        Self {
            start,
            end,
            two_way: false,
            cost: None,
            profiles: Vec::new(),
            manual: false,
            key: None,
            width: 0.0,
        }
    }

    /// A link that leads both ways.
    pub fn two_way(start: Vec3, end: Vec3) -> Self {
        Self { two_way: true, ..Self::one_way(start, end) }
    }

    setters! { with_cost(cost: f32), with_manual(manual: bool), with_width(width: f32) }

    /// Sets [`key`](field@Self::key).
    #[must_use]
    pub fn with_key(self, name: impl Into<String>) -> Self {
        Self { key: Some(name.into()), ..self }
    }

    /// Allows only the named profiles.
    #[must_use]
    pub fn with_profiles(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { profiles: names.into_iter().map(Into::into).collect(), ..self }
    }

    fn at(&self, transform: &GlobalTransform) -> Link {
        let mut link = Link::one_way(
            transform.transform_point(self.start),
            transform.transform_point(self.end),
        );
        (link.two_way, link.cost, link.width) = (self.two_way, self.cost, self.width);
        link.key = self.key.as_deref().map(Key::named);
        link.with_profiles(&self.profiles)
    }
}

/// Whether a [`NavLink`] works. The plugin keeps this current.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct NavLinkStatus {
    /// `Connected` if it works for any profile, given its key, or else what stops the first that may use it.
    /// `None` until the link is in the grid. [`GridView::link_state`](crate::GridView::link_state)
    /// answers for one profile.
    pub state: Option<LinkState>,
}

/// On the entity of a link that stands for a ride on a [`NavPlatform`](crate::NavPlatform). The plugin
/// makes these, so that paths lead over platforms.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlatformLink {
    /// The platform.
    pub platform: Entity,
    /// The indices of the stops that it joins. It leads both ways.
    pub stops: [usize; 2],
}

impl Overlay for Link {
    fn moved_from(&self, old: &Self) -> Option<f32> {
        let is_same = (self.two_way, self.cost, &self.profiles, self.key, self.width)
            == (old.two_way, old.cost, &old.profiles, old.key, old.width);
        is_same.then(|| self.start.distance(old.start).max(self.end.distance(old.end)))
    }
}

pub fn sync_links(
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    mut known: EachMut<Steady<Link>>,
    clock: Res<Clock>,
    links: Query<(Entity, Ref<NavLink>, Ref<GlobalTransform>)>,
    spaces: Spaces,
    placements: Placements,
) {
    let mut put_off = EntityHashSet::new();
    for (entity, link, transform) in &links {
        let space = spaces.of(entity);
        let (Some(mut known), Some(GridMut { grid, state, settings, .. })) =
            (known.get(space), grids.get(space))
        else {
            continue;
        };
        if !link.is_changed()
            && !transform.is_changed()
            && !settings.is_changed()
            && space == Space::WORLD
            && known.sent(entity).is_some()
        {
            continue;
        }
        let link = link.at(&spaces.place(entity, space, &transform, &placements));
        let link = spaces.frames.projection.to_grid(link);
        let checked = link.validate(&settings.grid);
        // Before the grid is ready, the settings file may still bring the profile.
        if let Some(error) =
            checked.as_ref().err().filter(|error| grid.is_ready() || error.field != "profile")
        {
            warnings.refuse(entity, "the `NavLink` is not used", error);
        } else if checked.is_err() {
            put_off.insert(entity);
            continue;
        }
        known.observe(
            entity,
            checked.ok().map(|()| link),
            settings.grid.cell_size,
            clock.seconds,
            &mut state.inbox.changes.links,
        );
    }
    for GridMut { space, state, .. } in grids.iter() {
        let Some(mut known) = known.get(space) else { continue };
        let is_gone = |entity| {
            !links.contains(entity) || put_off.contains(&entity) || spaces.of(entity) != space
        };
        known.forget(is_gone, &mut state.inbox.changes.links);
        state.readiness.restless |= known.finish(clock.seconds, &mut state.inbox.changes.links);
    }
}

pub fn report_links(
    mut links: Query<(Entity, &mut NavLinkStatus)>,
    mut warnings: ResMut<Warnings>,
    mut grids: GridsMut,
    replaced: Query<Entity, Changed<NavLink>>,
    spaces: Spaces,
) {
    let (mut due, mut are_all_due): (Vec<Entity>, _) = (replaced.iter().collect(), false);
    for GridMut { state, status, .. } in grids.iter() {
        due.extend(state.disturbed_links.drain(..).map(|id| Entity::from_bits(id.0)));
        are_all_due |= std::mem::replace(&mut state.were_links_ready, status.ready) != status.ready;
    }
    if are_all_due {
        due.extend(links.iter().map(|(entity, _)| entity));
    }
    for entity in due {
        let (Ok((_, mut link)), Some(GridMut { grid, status, settings, .. })) =
            (links.get_mut(entity), grids.get(spaces.of(entity)))
        else {
            continue;
        };
        let views =
            grid.settings().profiles.iter().filter_map(|profile| grid.view(&profile.name).ok());
        let states = views.filter_map(|view| view.link_state(LinkId(entity.to_bits())));
        let states = states
            .map(|state| if state == LinkState::Locked { LinkState::Connected } else { state });
        let state = states.min_by_key(|state| *state != LinkState::Connected);
        link.set_if_neq(NavLinkStatus { state });
        let end = match state {
            Some(LinkState::NoFloorAtStart) => "start",
            Some(LinkState::NoFloorAtEnd) => "end",
            _ => continue,
        };
        // Outside the anchors' area no link has a floor, and that is no mistake.
        if status.ready && !settings.scan.area.follows_anchors() {
            warnings.once(Some(entity), end, || {
                format!("the `NavLink` has no walkable floor near its {end}")
            });
        }
    }
}
