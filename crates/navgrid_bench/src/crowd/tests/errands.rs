//! Bodies that are sent somewhere else again and again, as in a game that runs for long.

use std::collections::HashSet;

use fastrand::Rng;

use super::*;

/// The metres that two goals keep between them.
const APART: f32 = 1.2;

fn is_single_file(name: &str) -> bool {
    matches!(name, "catwalk" | "ledge")
}

struct Errands {
    scene: Scene,
    simulation: Simulation,
    hertz: f32,
    seed: u64,
    random: Rng,
    squeezing: HashSet<[usize; 2]>,
    /// Around the scene's starts and goals.
    places: Vec<Vec3>,
}

impl Errands {
    fn new(name: &str, seed: u64) -> Self {
        let (scene, hertz) = varied(name, seed);
        let simulation = Simulation::of(&scene).unwrap();
        let widest = scene.bodies.iter().max_by(|a, b| a.radius.total_cmp(&b.radius)).unwrap();
        let is_reachable = |place: &Vec3| {
            let query = PathQuery::new(simulation.actors[0].feet, *place);
            let path = simulation.grid.find_path(&query.with_profile(widest.profile()));
            path.is_ok_and(|path| path.end().distance(*place) < 0.05)
        };
        // Beside the places of a random level, there may be a door.
        let count = if random_scenes::NAMES.contains(&name) { 1 } else { 4 };
        let around = |place: Vec3| {
            let shifts = [Vec3::ZERO, Vec3::X * place.x.signum(), Vec3::Z, Vec3::NEG_Z];
            shifts.map(|shift| scene.placed(place + 1.25 * shift)).into_iter().take(count)
        };
        let ends = scene.bodies.iter().flat_map(|body| [body.start, body.goal.unwrap()]);
        let places = ends.flat_map(around).filter(is_reachable).collect();
        let random = Rng::with_seed(seed);
        Self { scene, simulation, hertz, seed, random, squeezing: HashSet::new(), places }
    }

    fn step(&mut self) {
        self.simulation.step(1.0 / self.hertz).unwrap();
        let actors = &self.simulation.actors;
        for pair @ [a, b] in (0..actors.len()).flat_map(|a| (0..a).map(move |b| [a, b])) {
            let (overlap, is_solid) =
                (figures::overlap(&actors[a], &actors[b]), actors[a].body.gait.solid);
            if overlap.is_none_or(|overlap| overlap <= most_overlap(is_solid)) {
                self.squeezing.remove(&pair);
            } else if self.squeezing.insert(pair) {
                let stands_on_wall =
                    |nth: usize| self.is_done(nth) && self.scene.unplaced(actors[nth].feet).y > 2.4;
                let may = !is_solid
                    && is_single_file(self.scene.name)
                    && pair.into_iter().any(stands_on_wall);
                assert!(may, "{}, seed {}: {pair:?} overlap", self.scene.name, self.seed);
            }
        }
    }

    /// Does nothing if the place that it draws is taken.
    fn send(&mut self, nth: usize) -> bool {
        let place = self.places[self.random.usize(..self.places.len())];
        let actors = &mut self.simulation.actors;
        let mut goals = actors.iter().filter_map(|actor| actor.goal.as_ref());
        let is_free = goals.all(|query| query.goal.distance(place) > APART);
        if is_free {
            actors[nth].goal = Some(PathQuery::new(Vec3::ZERO, place));
        }
        is_free
    }

    fn is_done(&self, nth: usize) -> bool {
        let actor = &self.simulation.actors[nth];
        actor.goal.is_none() || actor.walker.state() == WalkState::Arrived
    }

    /// Sends each on a second or two after it has arrived. Returns the seconds of the longest trip.
    fn keep_busy(&mut self, seconds: f32) -> f32 {
        let (mut on_way, mut longest) = (vec![0.0; self.scene.bodies.len()], 0.0f32);
        for _ in 0..(seconds * self.hertz) as u32 {
            self.step();
            for (nth, on_way) in on_way.iter_mut().enumerate() {
                *on_way = if self.is_done(nth) { 0.0 } else { *on_way + 1.0 / self.hertz };
                longest = longest.max(*on_way);
                if self.is_done(nth) && self.random.f32() < 0.7 / self.hertz {
                    self.send(nth);
                }
            }
        }
        longest
    }

    /// For 12 s, changes or takes away each one's goal about every 4 s, wherever it is.
    fn change_minds(&mut self) {
        for _ in 0..(12.0 * self.hertz) as u32 {
            for nth in 0..self.scene.bodies.len() {
                if self.random.f32() > 0.25 / self.hertz {
                    continue;
                }
                if self.random.f32() < 0.15 {
                    self.simulation.actors[nth].goal = None;
                } else if self.send(nth) && self.random.bool() {
                    self.simulation.actors[nth].walker.restart();
                }
            }
            self.step();
        }
    }

    fn all_arrive_within(&mut self, seconds: f32) -> bool {
        let mut underway = Vec::from_iter(0..self.scene.bodies.len());
        (0..(seconds * self.hertz) as u32).any(|_| {
            self.step();
            underway.retain(|nth| !self.is_done(*nth));
            underway.is_empty()
        })
    }
}

#[test]
fn steady_traffic_locks_nobody_in() {
    for (name, limit) in [("rooms", 45.0), ("gap", 45.0), ("ladder", 75.0), ("ledge", 120.0)] {
        for seed in 0..6 {
            let longest = Errands::new(name, seed).keep_busy(300.0);
            assert!(longest < limit, "{name}, seed {seed}: {longest}");
        }
    }
}

#[test]
fn a_slow_one_gets_to_its_goal_on_a_ledge_though_another_keeps_climbing_up() {
    let longest = Errands::new("ledge", 192).keep_busy(600.0);
    assert!(longest < 120.0, "{longest}");
}

#[test]
fn an_idler_whose_way_aside_is_barred_is_given_room() {
    let mut errands = Errands::new("gap", 39);
    for _ in 0..2 {
        errands.change_minds();
        assert!(errands.all_arrive_within(30.0));
    }
}

#[test]
fn all_arrive_after_orders_that_were_changed_or_taken_back_on_the_way() {
    for name in ["rooms", "crossroads", "stair", "ladder", "catwalk", "ledge"] {
        // A solid body that is left standing on a catwalk shuts it.
        for seed in (0..6).filter(|seed| !is_single_file(name) || seed % 3 != 2) {
            let mut errands = Errands::new(name, seed);
            for round in 0..4 {
                errands.change_minds();
                assert!(errands.all_arrive_within(120.0), "{name}, seed {seed}, round {round}");
            }
        }
    }
}
