//! Two peers with the same inputs, and whatever else differs between them.

use fastrand::Rng;

use crate::support::*;

#[derive(Component)]
struct Selected;

/// Where each of 200 agents is in every frame, on a peer that has `quirks` of its own.
fn play(quirks: Option<u64>) -> Vec<Vec<Vec3>> {
    let execution = Execution::inline().with_nodes_per_frame(300);
    let settings = settings_with(1.0, [Profile::default()]).with_execution(execution);
    let mut game = Game::with_plugins(NavGridPlugin::tile_map(settings)).at_hertz(30.0);
    let mut columns = (0..1600).map(|nth| IVec2::new(nth % 40, nth / 40));
    let floor = |column: IVec2| (column.x != 20 || column.y % 10 < 3).then_some(Floor::at(0.0));
    let mut grid = game.world_mut().resource_mut::<NavGrid>();
    grid.edit(|map| columns.try_for_each(|column| map.set_cell(column, floor(column)))).unwrap();

    let (mut shared, mut own) = (Rng::with_seed(1), quirks.map(Rng::with_seed));
    if let Some(own) = &mut own {
        // So its entities have other ids, in another order.
        let mut spare = Vec::from_iter((0..500).map(|_| game.spawn(())));
        own.shuffle(&mut spare);
        spare.into_iter().for_each(|entity| game.entity(entity).despawn());
    }
    let mut place = || at(shared.f32(), shared.f32()) * 38.0 + at(1.0, 1.0);
    let set = game.spawn(());
    game.spawn((NavGoalOf(set), NavAvoid::default(), Transform::from_translation(place())));
    let spawn = |nth| {
        // Some start on the very same point.
        let from = if nth % 20 == 0 { at(5.5, 5.5) } else { place() };
        let target =
            if nth % 7 == 0 { NavTarget::nearest_of(set) } else { NavTarget::point(place()) };
        game.spawn((NavAgent::default(), Transform::from_translation(from), target))
    };
    let agents = Vec::from_iter((0..200).map(spawn));
    let frame = |_| {
        for own in own.iter_mut() {
            for _ in 0..40 {
                let mut agent = game.entity(agents[own.usize(..200)]);
                if own.bool() {
                    agent.insert(Selected)
                } else {
                    agent.remove::<Selected>()
                };
            }
        }
        game.step();
        agents.iter().map(|agent| game.position(*agent)).collect()
    };
    (0..200).map(frame).collect()
}

#[test]
fn inline_agents_walk_the_same_whatever_their_ids_and_other_components() {
    let plain = play(None);
    assert!(plain[0].iter().zip(&plain[199]).filter(|(a, b)| a.distance(**b) > 3.0).count() > 150);
    for seed in 0..2 {
        let parted_at = play(Some(seed)).iter().zip(&plain).position(|(a, b)| a != b);
        assert_eq!(parted_at, None, "seed {seed}");
    }
}
