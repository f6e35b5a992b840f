//! Picks the first step of the cheapest way from one space to another. Within a grid, its own
//! search decides, and that knows of the platforms that stop there.

use bevy::prelude::*;
use navgrid::{GridView, PathQuery};

use super::{
    components::{NavPlatform, NavPlatformStatus},
    docks::{DockId, Docks},
    gangway::Side,
    trip::Hop,
};
use crate::{
    agent::components::NavAgent,
    grid::{access::Grids, pin::Place},
    space::{Space, frames::Frames},
    turns::Turns,
};

/// Past this many searches for one route, straight lines stand in for paths.
const MOST_SEARCHES: u32 = 48;

pub type Platforms<'w, 's> = Query<'w, 's, (&'static NavPlatform, &'static NavPlatformStatus)>;

pub fn view_in<'g>(grids: &'g Grids, space: Space, agent: &NavAgent) -> Option<GridView<'g>> {
    grids
        .get(space)?
        .grid
        .snapshot()
        .view_or_default(agent.profile.as_deref())
        .ok()?
        .with_filter(&agent.filter)
        .ok()
}

pub struct Router<'a, 'w, 's> {
    pub agent: &'a NavAgent,
    pub docks: &'a Docks,
    pub platforms: &'a Platforms<'w, 's>,
    pub frames: &'a Frames,
    pub grids: &'a Grids<'w, 's>,
    pub turns: &'a Turns<'w>,
}

/// A walk within one space, to a hop or else to the goal.
struct Walk {
    cost: f32,
    /// The cost before it, until it has been searched.
    before: Option<f32>,
    from: Place,
    to: Option<usize>,
    first: Option<usize>,
}

impl Router<'_, '_, '_> {
    fn platform(&self, dock: DockId) -> Option<(&NavPlatform, &NavPlatformStatus, usize)> {
        let (platform, status) = self.platforms.get(dock.deck.0?).ok()?;
        Some((platform, status, dock.stop.filter(|stop| *stop < platform.stops.len())?))
    }

    /// The hops that may be of use between two spaces.
    fn hops(&self, ends: [Space; 2]) -> Vec<Hop> {
        let realm = self.frames.realm(ends[0]);
        let is_touched = |deck| {
            self.docks.all.iter().any(|(id, dock)| {
                id.stop.is_none()
                    && !dock.gangways.is_empty()
                    && (id.deck == deck || id.shore == deck)
            })
        };
        let usable = self.docks.all.iter().filter(|(id, dock)| {
            let serves = |(_, status, _): (_, &NavPlatformStatus, _)| {
                (dock.is_open || !status.is_stalled)
                    && (ends.contains(&id.deck) || is_touched(id.deck))
            };
            self.frames.realm(id.deck) == realm
                && (id.stop.is_none() || self.platform(**id).is_some_and(serves))
        });
        let hops = usable.flat_map(|(id, dock)| {
            let names = [id.deck, id.shore].map(|space| {
                view_in(self.grids, space, self.agent).map(|view| &view.profile().name)
            });
            let fitting = dock
                .gangways
                .iter()
                .filter(move |gangway| gangway.profiles.each_ref().map(Some) == names);
            fitting.flat_map(|gangway| {
                [Side::Deck, Side::Shore].map(|from| Hop {
                    dock: *id,
                    from,
                    gangway: gangway.clone(),
                })
            })
        });
        let mut hops = Vec::from_iter(hops);
        hops.sort_by_key(|hop| [hop.dock.deck, hop.dock.shore].map(|space| self.turns.of(space.0)));
        hops
    }

    /// What a hop costs besides the walk to it. `origin` is where a platform that is left comes from.
    fn toll(&self, hop: &Hop, origin: Option<Vec3>) -> f32 {
        match self.platform(hop.dock) {
            None => 1.0,
            Some((platform, status, stop)) if hop.from == Side::Shore => {
                1.0 + if status.docked == Some(stop) { 0.0 } else { platform.cost_of_waiting() }
            }
            Some((platform, _, stop)) => {
                let now = || self.frames.between(hop.dock.deck, hop.dock.shore).translation.into();
                1.0 + platform
                    .cost_of_riding(origin.unwrap_or_else(now).distance(platform.stops[stop]))
            }
        }
    }

    /// `goal` is a query in `goal_space`, whose start is ignored.
    pub fn first_hop(&self, start: Place, goal_space: Space, goal: &PathQuery) -> Option<Hop> {
        let hops = self.hops([start.space, goal_space]);
        let (mut open, mut is_taken, mut searches) =
            (Vec::<Walk>::new(), vec![false; hops.len()], 0);
        let end_of = |to: Option<usize>, from: Place| {
            to.map_or(goal.goal, |to| {
                hops[to].from.of(hops[to].gangway.nearest(hops[to].from, from.point).ends)
            })
        };
        let go_on = |open: &mut Vec<Walk>, from: Place, cost: f32, first, origin| {
            let onward = hops
                .iter()
                .enumerate()
                .filter(|(_, hop)| hop.space() == from.space)
                .map(|(index, hop)| (Some(index), self.toll(hop, origin)));
            for (to, toll) in onward.chain((from.space == goal_space).then_some((None, 0.0))) {
                open.push(Walk {
                    cost: cost + toll + from.point.distance(end_of(to, from)),
                    before: Some(cost + toll),
                    from,
                    to,
                    first,
                });
            }
        };
        go_on(&mut open, start, 0.0, None, None);
        while let Some(at) = (0..open.len()).min_by(|a, b| open[*a].cost.total_cmp(&open[*b].cost))
        {
            let walk = open.swap_remove(at);
            if walk.to.is_some_and(|to| is_taken[to]) {
                continue;
            }
            if let Some(before) = walk.before {
                let mut query = walk.to.map_or_else(
                    || goal.clone(),
                    |_| PathQuery::new(Vec3::ZERO, end_of(walk.to, walk.from)),
                );
                query.start = walk.from.point;
                let Some(view) = view_in(self.grids, walk.from.space, self.agent)
                    .filter(|view| view.check(&query).is_ok())
                else {
                    continue;
                };
                searches += 1;
                let path =
                    (searches <= MOST_SEARCHES).then(|| view.find_path(&query).ok()).flatten();
                open.push(Walk {
                    cost: path.map_or(walk.cost, |path| before + path.cost()),
                    before: None,
                    ..walk
                });
                continue;
            }
            let Some(index) = walk.to else { return walk.first.map(|first| hops[first].clone()) };
            is_taken[index] = true;
            let hop = &hops[index];
            let point = hop.from.other().of(hop.gangway.nearest(hop.from, walk.from.point).ends);
            let origin = self
                .platform(hop.dock)
                .filter(|_| hop.from == Side::Shore)
                .map(|(platform, _, stop)| platform.stops[stop]);
            go_on(
                &mut open,
                Place { space: hop.beyond(), point },
                walk.cost,
                walk.first.or(Some(index)),
                origin,
            );
        }
        None
    }
}
