//! Bodies that the game puts down where they could not have walked.

use fastrand::Rng;

use super::{
    obstacles::{Site, between},
    *,
};

#[test]
fn two_who_are_put_down_too_near_each_other_and_a_wall_both_get_away() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let [behind, before] = [0.0, 0.8].map(|x| at(x, between(&mut random, 1.55..=1.68)));
        let scene = Scene::on_floor("wall", Vec2::splat(16.0)).wall([-8.0, 8.0], [2.0, 3.0]);
        let mut scene =
            scene.with([Body::going(behind, at(5.0, 1.0)), Body::going(before, at(6.5, 0.0))]);
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
        assert!(Site::of((scene.turned(seed), 144.0)).all_arrive_within(30), "seed {seed}");
    }
}

#[test]
fn two_who_are_put_down_abreast_in_a_slanting_hall_get_away_and_keep_off_its_walls() {
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let (half, radius) = (between(&mut random, 0.75..=0.9), [0.3, 0.4][seed as usize % 2]);
        let hall = Scene::on_floor("hall", Vec2::new(16.0, 8.0));
        let hall = hall.wall([-4.0, 4.0], [half, 4.0]).wall([-4.0, 4.0], [-4.0, -half]);
        let beside = at(between(&mut random, -0.3..=0.3), radius + 0.05 - half);
        let other = Body::going(beside, at(if random.bool() { 6.0 } else { -6.0 }, -1.0));
        let mut scene =
            hall.with([Body::going(at(0.0, half - 0.45), at(6.0, 1.0)), Body { radius, ..other }]);
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = seed % 4 < 2);
        let (figures, _) = figures::run(&scene.turned(seed), 20.0, 40.0).unwrap();
        let (arrival, clearance) = (figures.last_arrival, figures.least_clearance);
        assert!(arrival.is_some() && clearance > 0.84, "seed {seed}: {arrival:?}, {clearance}");
    }
}

/// Eight in a closet that holds four.
fn closet(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed);
    let closet = Scene::on_floor("closet", Vec2::new(22.0, 8.0)).divided(0.1, &[(0.0, 1.3)]);
    let closet = closet.wall([-3.0, 0.0], [0.85, 2.0]).wall([-3.0, 0.0], [-2.0, -0.85]);
    let bodies = block(2, 4, 1.5).map(|place| {
        let [x, z] = [(); 2].map(|()| between(&mut random, -0.35..=0.35));
        Body::going(at(x - 0.85, z), place + Vec3::X * 7.0)
    });
    closet.wall([-3.0, -1.7], [-0.85, 0.85]).with(bodies).turned(seed)
}

#[test]
fn more_than_a_closet_can_hold_all_get_out_of_it_and_part() {
    // In the last, two are left who rock to and fro.
    for seed in (0..60).chain([451]) {
        let mut site = Site::of((closet(seed), 20.0));
        assert!(site.all_arrive_within(60), "seed {seed}");
        site.sunk_for = 0.0;
        site.run(1.0);
        let is_crammed = site.simulation.actors.iter().any(|actor| actor.walker.is_crammed());
        assert!(site.sunk_for == 0.0 && !is_crammed, "seed {seed}");
    }
}

#[test]
fn solid_bodies_that_have_parted_in_a_closet_never_sink_in_again() {
    for seed in 0..60 {
        let mut scene = closet(seed);
        scene.bodies.iter_mut().for_each(|body| body.gait.solid = true);
        let (mut site, mut have_parted) = (Site::of((scene, 20.0)), [[false; 8]; 8]);
        for _ in 0..300 {
            site.run(0.1);
            let actors = &site.simulation.actors;
            for (one, other) in (0..8).flat_map(|one| (0..one).map(move |other| (one, other))) {
                let apart = actors[one].feet.distance(actors[other].feet) / 0.8;
                assert!(apart > 0.85 || !have_parted[one][other], "seed {seed}: {apart}");
                have_parted[one][other] |= apart >= 1.0;
            }
        }
    }
}

#[test]
fn one_who_is_called_off_is_crammed_no_longer() {
    let is_crammed =
        |site: &Site| site.simulation.actors.iter().any(|actor| actor.walker.is_crammed());
    let mut crammed = 0;
    for seed in 0..20 {
        let mut site = Site::of((closet(seed), 20.0));
        crammed += u32::from((0..100).any(|_| {
            site.run(0.1);
            is_crammed(&site)
        }));
        site.simulation.actors.iter_mut().for_each(|actor| actor.goal = None);
        site.run(1.0);
        assert!(!is_crammed(&site), "seed {seed}");
    }
    assert!(crammed >= 5, "{crammed}");
}
