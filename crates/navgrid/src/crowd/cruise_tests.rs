//! What cruising must not change, seen through the public API.

use glam::{IVec2, Vec3};

use crate::{
    ChangeLog, Crowd, Gait, Gate, GateId, Grid, Panel, PathQuery, Situation, WalkState, Walker,
    fixtures::{at, edited, field},
};

const FRAME: f32 = 1.0 / 60.0;

struct Walk {
    grid: Grid,
    changes: ChangeLog,
    crowd: Crowd,
    /// Each with its feet and its goal.
    walkers: Vec<(Walker, Vec3, Option<Vec3>)>,
    /// The walkers' frames in all, and those in which they cruised.
    frames: [u32; 2],
}

impl Walk {
    fn new(grid: Grid, trips: impl IntoIterator<Item = [Vec3; 2]>) -> Self {
        let walkers =
            trips.into_iter().map(|[from, to]| (Walker::default(), from, Some(to))).collect();
        Self {
            grid,
            changes: ChangeLog::default(),
            crowd: Crowd::default(),
            walkers,
            frames: [0; 2],
        }
    }

    fn step(&mut self, asks_to_cruise: bool) {
        let Self { grid, changes, crowd, walkers, frames } = self;
        let now = Situation::new(grid.default_view(), changes, Gait::default(), FRAME);
        crowd.clear();
        let think = |(walker, feet, goal): &mut (Walker, Vec3, Option<Vec3>)| {
            if asks_to_cruise && walker.cruises(grid, changes, FRAME) {
                walker.join_cruising(crowd);
                return true;
            }
            walker.think(&now, *feet, goal.map(|goal| PathQuery::new(*feet, goal)).as_ref());
            if let Some(query) = walker.take_query() {
                walker.deliver(grid.find_path(&query));
            }
            walker.take_events().for_each(drop);
            walker.join(&now, crowd);
            false
        };
        let cruising = Vec::from_iter(walkers.iter_mut().map(think));
        crowd.sort();
        for ((walker, feet, _), cruises) in walkers.iter_mut().zip(cruising) {
            *feet = if cruises { walker.step_cruising(crowd) } else { walker.step(&now, crowd) };
            *frames = [frames[0] + 1, frames[1] + u32::from(cruises)];
        }
    }

    /// Runs these frames, and counts those in which a walker did not cruise.
    fn thoughts_in(&mut self, frames: u32) -> u32 {
        self.frames = [0; 2];
        (0..frames).for_each(|_| self.step(true));
        self.frames[0] - self.frames[1]
    }

    fn block(&mut self, columns: impl IntoIterator<Item = IVec2>) {
        let mut edit = self.grid.edit();
        columns.into_iter().for_each(|column| edit.set_column(column, &[]).unwrap());
        let update = edit.commit();
        self.changes.record(update.grid.revision(), &update.changed);
        self.grid = update.grid;
    }
}

#[test]
fn a_crowd_in_the_open_mostly_cruises_and_walks_the_same_either_way() {
    let pillars = field(96, 96, |x, z| if x % 24 == 12 && z % 24 == 12 { '#' } else { '.' });
    let trips = (0..200)
        .map(|nth| [at(2 + nth % 20 * 2, 3 + nth / 20 * 4), at(93 - nth * 7 % 31, 93 - nth % 47)]);
    let back = trips.clone().map(|[from, to]| [from + Vec3::X * 50.0, to - Vec3::X * 55.0]);
    let [thrifty, plain] = [true, false].map(|asks_to_cruise| {
        let mut walk = Walk::new(pillars.clone(), trips.clone().chain(back.clone()));
        for frame in 0..900 {
            if frame % 100 == 50 {
                walk.block([IVec2::new(20 + frame / 20, 60)]);
            }
            walk.step(asks_to_cruise);
        }
        walk
    });
    assert!(thrifty.walkers.iter().zip(&plain.walkers).all(|(a, b)| a.1 == b.1));
    // One frame in six has a tick, so most of those are cruised through too.
    let [all, cruised] = thrifty.frames;
    assert!(cruised as f32 > 0.9 * all as f32, "{cruised} of {all}");
}

#[test]
fn a_crowd_that_is_used_again_walks_as_a_new_one_whoever_was_in_it_before() {
    let pillars = field(48, 48, |x, z| if x % 6 == 3 && z % 6 == 3 { '#' } else { '.' });
    let trips = (0..120).map(|nth| {
        let from = at(2 + nth % 12 * 4, 2 + nth / 12 * 4);
        [from, if nth % 3 == 0 { from } else { at(46 - nth * 7 % 23 * 2, 46 - nth % 19 * 2) }]
    });
    let [reused, new] = [true, false].map(|is_reused| {
        let (mut walk, mut random) =
            (Walk::new(pillars.clone(), trips.clone()), fastrand::Rng::with_seed(1));
        let (mut other, mut earlier, mut tracks) = (Crowd::default(), Vec::new(), Vec::new());
        for _ in 0..2000 {
            match random.u8(..60) {
                0 => std::mem::swap(&mut walk.crowd, &mut other),
                1 => other = walk.crowd.clone(),
                2 => earlier = walk.walkers.clone(),
                3 if !earlier.is_empty() => walk.walkers = earlier.clone(),
                4 => _ = walk.walkers.swap_remove(random.usize(..walk.walkers.len())),
                _ => {}
            }
            if !is_reused {
                walk.crowd = Crowd::default();
            }
            walk.step(true);
            tracks.extend(walk.walkers.iter().map(|(_, feet, _)| *feet));
        }
        tracks
    });
    assert!(reused == new);
}

#[test]
fn a_cruising_walker_learns_of_a_wall_before_it_in_time_whenever_and_wherever_that_comes() {
    for (frames, metres) in (100..220).step_by(7).zip([2, 3, 5, 8, 12].into_iter().cycle()) {
        let mut walk = Walk::new(field(64, 24, |_, _| '.'), [[at(1, 12), at(62, 12)]]);
        (0..frames).for_each(|_| walk.step(true));
        let wall = walk.walkers[0].1.x as i32 + metres;
        walk.block((9..16).map(|z| IVec2::new(wall, z)));
        let mut learnt_at = None;
        for _ in 0..1500 {
            walk.step(true);
            let (walker, feet, _) = &walk.walkers[0];
            assert!(
                (feet.x - wall as f32 - 0.5).abs() > 0.99 || (feet.z - 12.5).abs() > 3.99,
                "{feet}"
            );
            let goes_straight = walker.corners().eq([at(62, 12)]);
            learnt_at = learnt_at.or((!goes_straight).then_some(wall as f32 - feet.x));
        }
        // A second's walk before it, or within two ticks.
        assert!(learnt_at.unwrap() > (metres as f32 - 1.7).min(3.0), "{frames}: {learnt_at:?}");
        assert_eq!(walk.walkers[0].0.state(), WalkState::Arrived);
    }
}

#[test]
fn those_who_set_out_together_in_a_changing_grid_do_not_think_in_bursts() {
    let trips = (0..2400).map(|nth| at(2 + nth % 40 * 3, 2 + nth / 40 * 3));
    let mut walk =
        Walk::new(field(330, 200, |_, _| '.'), trips.map(|from| [from, from + Vec3::X * 200.0]));
    let mut reviews = Vec::new();
    for frame in 0..600 {
        let reviewed = |walk: &Walk| Vec::from_iter(walk.walkers.iter().map(|of| of.0.reviewed()));
        let before = reviewed(&walk);
        walk.block([IVec2::new(frame % 300, 190 + frame / 300 * 4)]);
        walk.step(true);
        reviews.push(before.iter().zip(reviewed(&walk)).filter(|(a, b)| *a != b).count());
    }
    let (all, most) = (reviews[120..].iter().sum::<usize>(), *reviews[120..].iter().max().unwrap());
    assert!(all > 5000 && most < 3 * all / 480, "{most} in one frame, of {all}");
}

#[test]
fn a_cruising_walker_turns_at_once_when_its_goal_jumps() {
    for frames in 100..112 {
        let mut walk = Walk::new(field(64, 24, |_, _| '.'), [[at(9, 12), at(62, 12)]]);
        (0..frames).for_each(|_| walk.step(false));
        walk.walkers[0].2 = Some(at(1, 12));
        (0..24).for_each(|_| walk.step(false));
        assert!(walk.walkers[0].0.velocity().x < 0.0, "after {frames} frames");
    }
}

#[test]
fn a_cruising_walker_is_saved_with_the_velocity_that_it_has() {
    let trips = [[at(1, 12), at(62, 12)], [at(20, 12), at(1, 12)]];
    let mut walk = Walk::new(field(64, 24, |_, _| '.'), trips);
    for _ in 0..300 {
        walk.step(true);
        let walker = &walk.walkers[0].0;
        let loaded: Walker = ron::from_str(&ron::to_string(walker).unwrap()).unwrap();
        assert_eq!(loaded.velocity(), walker.velocity());
    }
}

#[test]
fn one_at_rest_sleeps_on_until_the_grid_changes_and_then_looks_within_seconds() {
    for (goal, is_called_off) in [(at(2, 1), false), (at(1, 1), false), (at(50, 1), true)] {
        let mut walk = Walk::new(field(60, 8, |_, _| '.'), [[at(1, 1), goal]]);
        assert!(walk.thoughts_in(30) > 0);
        walk.walkers[0].2.take_if(|_| is_called_off);
        walk.step(false);
        walk.thoughts_in(400);
        assert_eq!(walk.thoughts_in(1200), 0, "{goal}");
        walk.block([IVec2::new(55, 4)]);
        assert!(walk.thoughts_in(200) > 0, "{goal}");
        walk.thoughts_in(400);
        assert_eq!(walk.thoughts_in(1000), 0, "{goal}");
    }
}

#[test]
fn two_sleepers_part_within_seconds_when_one_is_back_in_the_crowd_on_the_others_place() {
    let [mut walk, back] = [0.0, 0.1].map(|aside| {
        let mut walk = Walk::new(field(9, 9, |_, _| '.'), [[at(4, 4) + Vec3::X * aside; 2]]);
        walk.walkers[0].2 = None;
        walk.thoughts_in(400);
        walk
    });
    walk.walkers.extend(back.walkers);
    walk.thoughts_in(300);
    let apart = walk.walkers[0].1.distance(walk.walkers[1].1);
    assert!(apart > 1.8 * walk.grid.default_view().profile().radius, "{apart}");
}

#[test]
fn one_who_has_given_a_gate_up_and_arrived_forgives_it_in_time() {
    let walled = field(9, 9, |x, z| if x == 4 && !matches!(z, 1 | 5) { '#' } else { '.' });
    let gate = Gate::new(Panel::new(at(4, 1) + Vec3::Y, Vec3::new(0.1, 2.0, 1.0)));
    let grid = edited(&walled, |edit| edit.set_gate(GateId(1), gate.with_patience(1.0)));
    let mut walk = Walk::new(grid, [[at(1, 1), at(7, 1)]]);
    walk.thoughts_in(480);
    let walker = &walk.walkers[0].0;
    assert_eq!((walker.state(), walker.gates_given_up().count()), (WalkState::Arrived, 1));
    walk.thoughts_in(720);
    assert_eq!(walk.walkers[0].0.gates_given_up().count(), 0);
}
