//! Crates, towers and doors that come down among walkers, and go again.

use std::ops::RangeInclusive;

use fastrand::Rng;
use navgrid::{Claim, ClaimId, ColliderId, Survey};
use navgrid_parry::ParryGeometry;

use super::*;

/// A scene whose obstacles change.
pub struct Site {
    scene: Scene,
    hertz: f32,
    pub simulation: Simulation,
    geometry: ParryGeometry,
    survey: Survey,
    /// The seconds for which pairs have overlapped by over 30%.
    pub sunk_for: f32,
}

impl Site {
    pub fn of((scene, hertz): (Scene, f32)) -> Self {
        let simulation = Simulation::of(&scene).unwrap();
        let mut survey = Survey::new(&simulation.grid);
        let all = Bounds::around(scene.shift, Vec3::splat(30.0));
        survey.claim(ClaimId(0), Claim::Area(all)).unwrap();
        let geometry = scene.geometry().unwrap();
        Self { scene, hertz, simulation, geometry, survey, sunk_for: 0.0 }
    }

    /// Stands an obstacle of half this size somewhere, or takes it away.
    fn set(&mut self, nth: u64, obstacle: Option<(Vec3, Vec2)>) {
        let id = ColliderId(1000 + nth);
        let old = self.geometry.remove(id);
        let new = obstacle.map(|(center, half)| {
            let half = at(half.x, half.y);
            let bounds = Bounds::new(center - half, center + half + Vec3::Y * 2.0);
            self.geometry.insert(id, self.scene.solid(bounds).with_walkable(false)).unwrap()
        });
        old.into_iter().chain(new).for_each(|bounds| self.survey.touch(bounds));
        let mut edit = self.simulation.grid.edit();
        self.survey.plan(&mut edit, Arc::new(self.geometry.clone()));
        let update = edit.commit();
        self.simulation.changes.record(update.grid.revision(), &update.changed);
        self.simulation.grid = update.grid;
    }

    fn feet(&self, index: usize) -> Vec3 {
        self.scene.unplaced(self.simulation.actors[index].feet)
    }

    #[track_caller]
    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds * self.hertz) as u32 {
            self.simulation.step(1.0 / self.hertz).unwrap();
            let actors = &self.simulation.actors;
            for (index, actor) in actors.iter().enumerate() {
                let waist = self.feet(index) + Vec3::Y;
                let wall = self.scene.boxes.iter().find(|wall| wall.contains(waist));
                assert!(wall.is_none(), "{index} is in a wall at {waist}");
                let sunk = actors[..index].iter().filter(|other| {
                    actor.feet.distance(other.feet) < 0.7 * (actor.body.radius + other.body.radius)
                });
                self.sunk_for += sunk.count() as f32 / self.hertz;
            }
        }
    }

    #[track_caller]
    pub fn all_arrive_within(&mut self, seconds: u32) -> bool {
        (0..seconds).any(|_| {
            self.run(1.0);
            let mut walkers = self.simulation.actors.iter().filter(|actor| actor.goal.is_some());
            walkers.all(|actor| actor.walker.state() == WalkState::Arrived)
        })
    }
}

pub fn between(random: &mut Rng, range: RangeInclusive<f32>) -> f32 {
    range.start() + (range.end() - range.start()) * random.f32()
}

#[test]
fn all_arrive_once_the_towers_that_were_built_on_them_have_gone() {
    for name in random_scenes::NAMES.into_iter().chain(["stair"]) {
        for seed in 0..40 {
            let (mut site, mut random) = (Site::of(varied(name, seed)), Rng::with_seed(seed));
            for nth in 0..6 {
                site.run(between(&mut random, 2.0..=4.0));
                let under = site.feet(random.usize(..site.scene.bodies.len()));
                site.set(nth, Some((under, Vec2::new(random.f32(), random.f32()) + 0.5)));
            }
            site.run(5.0);
            (0..6).for_each(|nth| site.set(nth, None));
            assert!(site.all_arrive_within(120), "{name}, seed {seed}");
        }
    }
}

#[test]
fn those_whom_a_door_shuts_on_do_not_walk_into_the_others() {
    let mut sunk_for = 0.0;
    for seed in 0..45 {
        let mut site = Site::of(varied("door_both_ways", seed));
        for is_shut in [true, false, true, false] {
            site.run(1.5);
            site.set(0, is_shut.then_some((Vec3::ZERO, Vec2::new(0.1, 1.0))));
        }
        assert!(site.all_arrive_within(120), "seed {seed}");
        sunk_for += site.sunk_for;
    }
    assert!(sunk_for == 0.0, "{sunk_for}");
}

#[test]
fn a_crate_that_sweeps_along_a_wall_drives_nobody_into_it() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let scene = Scene::on_floor("wall", Vec2::splat(12.0)).wall([-4.0, 1.0], [0.0, 0.1]);
        let idlers = [-1.0, 0.0, 1.0].map(|x| Body::idle(at(x, -0.5)));
        let mut site = Site::of((scene.with(idlers).turned(seed), 60.0));
        let heading = Vec2::from_angle(between(&mut random, 0.3..=2.8));
        let half = Vec2::new(random.f32(), random.f32()) + 0.5;
        for step in -20..10 {
            site.set(0, Some((at(heading.x, heading.y) * step as f32 * 0.15, half)));
            site.run(0.15);
            for feet in [0, 1, 2].map(|index| site.feet(index)) {
                let gap = site.scene.boxes[1].nearest(feet).distance(feet);
                assert!(gap > 0.25, "seed {seed}: {gap}");
            }
        }
        site.set(0, None);
        site.run(3.0);
        assert!(site.simulation.actors.iter().all(|actor| !actor.walker.is_off_grid()), "{seed}");
    }
}
