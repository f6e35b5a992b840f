//! The list of all that a snapshot holds. What is missing here comes out of a rollback wrong.

use bevy::{ecs::component::Mutable, prelude::*};

use super::{
    checksum::{of_hash, of_point},
    column::{Column, Figures, Immutable, Kind, Moment, Newcomer, Saved},
    resources::{Everywhere, Single},
};
use crate::{
    agent::{
        choice::Choosers,
        components::{LastSeen, NavAgent, NavAvoid},
        crowd::AgentCrowd,
        goal::{Goal, NavTarget},
        goal_sets::{GoalSets, NavGoalOf},
        group::{GroupOrders, March},
        motion::{NavAgentState, NavMotion},
        patrol::NavPatrol,
        target::TargetBodies,
    },
    backend::{
        KnownColliders,
        contract::{Character, Leaves, TargetShapes, TargetSpaces},
    },
    build::{
        area::Claimed,
        geometry::{NavGeometry, SentGeometry},
        markers::{NavAnchor, NavHold, NavHoldBounds},
        pipeline::Pipelines,
    },
    clock::Clock,
    grid::{nav_grid::NavGrid, state::GridState, stats::NavGridStats, status::NavGridStatus},
    overlay::{
        gate::{NavGate, NavGateStatus, SentGates},
        gate_watch::GateWatch,
        link::{NavLink, NavLinkStatus},
        steady::Steady,
        zone::CostZone,
    },
    platform::{
        calls::Dispatch,
        components::{NavPlatform, NavPlatformStatus},
        docks::Docks,
        stops::Services,
        trip::Trips,
    },
    requests::{
        components::{NavPath, PathRequest},
        fields::{FailedAt, FieldRequest, NavField},
        held_paths::PathWatch,
        homes::Homes,
        questions::Questions,
        queue::RequestQueue,
        spots::SpotRequest,
    },
    settings::{ActiveSettings, NavGridSettings},
    space::{
        components::{InSpace, NavSpace},
        frames::Frames,
    },
    turns::LockstepId,
};

/// What a game puts on its entities. The rest follows from these.
type GameComponents = (
    (NavAgent, NavTarget, NavPatrol, NavAvoid, NavGoalOf, InSpace),
    (PathRequest, FieldRequest, SpotRequest, CostZone, NavLink, NavGate),
    (NavPlatform, NavSpace, NavAnchor, NavHold),
);

/// For one that is marked as despawned. Each peer despawns it for good on another tick, so by then that
/// must change nothing.
pub fn retire<Mark: Component>(marked: On<Add, Mark>, mut commands: Commands) {
    commands.entity(marked.entity).try_remove::<GameComponents>();
}

/// Components go first, since their observers alter resources. The game's go before ours likewise.
pub fn take(now: &Moment) -> Vec<Box<dyn Saved>> {
    let mut list = List { now, parts: Vec::with_capacity(80) };
    list.of_the_game();
    list.beside_those();
    list.of_each_grid();
    list.of_all_grids();
    list.parts
}

struct List<'a> {
    now: &'a Moment<'a>,
    parts: Vec<Box<dyn Saved>>,
}

impl List<'_> {
    fn of_the_game(&mut self) {
        self.immutable::<LockstepId, LockstepId>();
        self.game::<NavSpace>(None);
        self.game::<NavPlatform>(None);
        self.game::<InSpace>(None);
        self.game::<NavAgent>(Some(("NavAgent", |agent, out| {
            out.extend(
                [agent.speed, agent.acceleration, agent.mass, agent.paused.into()].map(f64::from),
            );
        })));
        self.game::<NavTarget>(Some(("NavTarget", |target, out| {
            if let Goal::Point(point) = target.goal {
                out.extend(of_point(point));
            }
            out.push(target.range.into());
        })));
        self.game::<NavPatrol>(Some(("NavPatrol", |patrol, out| out.push(patrol.index as f64))));
        self.answer::<March>(None);
        self.game::<NavAvoid>(None);
        self.immutable::<NavGoalOf, NavGoalOf>();
        self.immutable::<ChildOf, NavAgent>();
        let place: Figures<Transform> = Some(("Transform", |place, out| {
            out.extend(
                of_point(place.translation)
                    .into_iter()
                    .chain(place.rotation.to_array().map(f64::from)),
            );
        }));
        self.column::<Transform, NavAgent>(Kind::cloned(Newcomer::Keeps, place));
        self.game::<PathRequest>(None);
        self.game::<FieldRequest>(None);
        self.game::<SpotRequest>(None);
        self.game::<CostZone>(Some(("CostZone", |zone, out| {
            out.extend(zone.lifetime.map(|left| left.as_secs_f64()))
        })));
        self.game::<NavLink>(None);
        self.game::<NavGate>(None);
        self.game::<NavAnchor>(None);
        self.game::<NavHold>(None);
        self.game::<NavHoldBounds>(None);
    }

    fn beside_those(&mut self) {
        self.column::<NavMotion, NavMotion>(Kind {
            copy: NavMotion::exact_copy,
            put_back: NavMotion::copy_exactly_from,
            fetch: Some(|motion| _ = std::hint::black_box(motion.walker.state())),
            newcomer: Newcomer::Resets(default),
            figures: Some(("NavMotion", |motion, out| {
                out.extend(of_point(motion.walker.velocity()));
                out.extend(motion.walker.remaining_distance().map(f64::from));
            })),
        });
        self.own::<NavAgentState>(Some(("NavAgentState", |state, out| {
            out.push(f64::from(*state as u8))
        })));
        self.own::<Character>(None);
        self.own::<LastSeen>(None);
        self.own::<NavLinkStatus>(None);
        self.own::<NavGateStatus>(Some(("NavGateStatus", |gate, out| {
            out.extend([gate.is_open.into(), gate.users.len() as f64])
        })));
        self.own::<Leaves>(None);
        self.own::<GateWatch>(None);
        self.own::<NavPlatformStatus>(Some(("NavPlatformStatus", |status, out| {
            out.extend(
                [status.docked, status.called_to].map(|stop| stop.map_or(-1.0, |stop| stop as f64)),
            );
            out.extend([status.aboard, status.waiting].map(f64::from));
        })));
        self.own::<Dispatch>(None);
        self.answer::<NavPath>(Some(("NavPath", |path, out| {
            out.extend(path.points().iter().copied().flat_map(of_point))
        })));
        self.answer::<NavField>(Some(("NavField", |field, out| {
            out.extend([field.cells().len() as f64, field.is_stale().into()])
        })));
        self.answer::<FailedAt>(None);
    }

    fn of_each_grid(&mut self) {
        self.everywhere::<NavGrid>(Some(("NavGrid", |grid, out| {
            let cells = grid.snapshot().default_view().walkable_cells();
            out.extend([grid.is_ready().into(), grid.revision() as f64, cells as f64]);
        })));
        self.everywhere::<GridState>(Some(("Cells", |state, out| {
            out.extend(of_hash(state.checksum))
        })));
        self.everywhere::<RequestQueue>(Some(("Requests", |queue, out| {
            out.extend(queue.counts().map(|count| count as f64))
        })));
        self.everywhere::<NavGridStatus>(None);
        self.everywhere::<Pipelines>(None);
        self.everywhere::<Claimed>(None);
        self.everywhere::<Steady<navgrid::Zone>>(None);
        self.everywhere::<Steady<navgrid::Link>>(None);
        self.everywhere::<SentGates>(None);
        self.everywhere::<PathWatch>(None);
        // Only those who step between spaces look at the last frame's.
        if self.now.world.resource::<Frames>().is_in_use() {
            self.everywhere::<AgentCrowd>(None);
        }
        // To these, a change would mean that everything has to be looked at again.
        self.parts
            .push(Box::new(Everywhere::<ActiveSettings>::take(self.now.world, None).quietly()));
    }

    fn of_all_grids(&mut self) {
        self.resource::<Clock>(Some(("Tick", |clock, out| out.push(clock.frame as f64))));
        self.resource::<NavGridSettings>(None);
        self.resource::<NavGridStats>(None);
        self.resource::<NavGeometry>(None);
        self.resource::<SentGeometry>(None);
        self.resource::<Frames>(None);
        self.resource::<Homes>(None);
        self.resource::<Questions<FieldRequest>>(None);
        self.resource::<Questions<SpotRequest>>(None);
        self.resource::<TargetBodies>(None);
        self.resource::<TargetShapes>(None);
        self.resource::<TargetSpaces>(None);
        self.resource::<GroupOrders>(None);
        self.resource::<Choosers>(None);
        self.resource::<GoalSets>(None);
        self.resource::<Docks>(None);
        self.resource::<Trips>(None);
        self.resource::<Services>(None);
        self.parts.push(Box::new(KnownColliders::take(self.now.world)));
    }

    fn column<T: Component<Mutability = Mutable>, Beside: Component>(&mut self, kind: Kind<T>) {
        self.parts.push(Box::new(Column::<T, Beside>::take(self.now, kind)));
    }

    fn game<T: Component<Mutability = Mutable> + Clone>(&mut self, figures: Figures<T>) {
        self.column::<T, T>(Kind::cloned(Newcomer::Keeps, figures));
    }

    fn own<T: Component<Mutability = Mutable> + Clone + Default>(&mut self, figures: Figures<T>) {
        self.column::<T, T>(Kind::cloned(Newcomer::Resets(T::default), figures));
    }

    fn answer<T: Component<Mutability = Mutable> + Clone>(&mut self, figures: Figures<T>) {
        self.column::<T, T>(Kind::cloned(Newcomer::Loses, figures));
    }

    fn immutable<T: Component + Clone + PartialEq, Beside: Component>(&mut self) {
        let kind = Kind::cloned(Newcomer::Keeps, None);
        self.parts.push(Box::new(Immutable(Column::<T, Beside>::take(self.now, kind))));
    }

    fn resource<T: Resource<Mutability = Mutable> + Clone>(&mut self, figures: Figures<T>) {
        if let Some(value) = self.now.world.get_resource::<T>().cloned() {
            self.parts.push(Box::new(Single { value, figures }));
        }
    }

    fn everywhere<T: Resource<Mutability = Mutable> + Clone>(&mut self, figures: Figures<T>) {
        self.parts.push(Box::new(Everywhere::take(self.now.world, figures)));
    }
}
