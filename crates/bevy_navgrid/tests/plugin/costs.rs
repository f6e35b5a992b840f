//! Areas, zones and links.

use std::time::Duration;

use crate::support::*;

fn cost_at(game: &mut Game, point: Vec3) -> Option<f32> {
    let view = game.settle().view();
    Some(view.cell_info(view.cell_at(point)?)?.cost)
}

#[test]
fn a_path_goes_round_dear_ground_and_smoothing_never_raises_its_cost() {
    let mut game = Game::new();
    let before = game.settle().stats().columns_scanned;
    game.spawn(CostZone::circle(3.0, 10.0));
    let path = game.settle().path(A, B).unwrap();
    assert!((17.0..=18.5).contains(&path.length()) && path.cost() < 18.5, "{path:?}");
    assert!(
        path.cost()
            <= game.grid().find_path(&PathQuery::new(A, B).with_smooth(false)).unwrap().cost()
    );
    assert_eq!(game.stats().columns_scanned, before, "a cost casts no ray");
}

#[test]
fn a_cheap_road_is_worth_a_detour() {
    let mut game =
        Game::empty(settings().with_grid(GridSettings::default().with_area("road", 0.25)));
    game.spawn(floor(20.0));
    game.spawn((slab(Vec3::new(0.0, 0.01, 3.5), Vec2::new(20.0, 1.0)), NavArea::new("road")));
    game.settle();
    for mode in [SearchMode::Exact, SearchMode::Fast, SearchMode::Auto] {
        let path = game.grid().find_path(&PathQuery::new(A, B).with_mode(mode)).unwrap();
        assert!(
            (9.5..11.0).contains(&path.cost()) && (3.0..4.0).contains(&crossing(path.points())),
            "{path:?}"
        );
    }
}

#[test]
fn areas_are_inherited_and_a_profile_can_override_them() {
    let duck = Profile::new("duck").with_area("water", 0.5);
    let mut game = Game::with(settings_with(0.25, [Profile::default(), duck]));
    let river = game.spawn((Transform::default(), NavArea::new("water")));
    game.spawn((slab(Vec3::Y * 0.01, Vec2::new(4.0, 20.0)), ChildOf(river)));
    assert_eq!(game.settle().path(A, B), Err(PathError::NoPath));
    assert_near(
        game.grid().find_path(&PathQuery::new(A, B).with_profile("duck")).unwrap().cost(),
        14.0,
        0.05,
    );
    game.get_mut::<NavArea>(river).name = "swamp".into();
    assert_eq!(cost_at(&mut game, Vec3::ZERO), Some(3.0));
    let before = game.stats().columns_scanned;
    game.settings().grid.areas.insert("swamp".into(), Cost::Times(5.0));
    assert_eq!((cost_at(&mut game, Vec3::ZERO), game.stats().columns_scanned), (Some(5.0), before));
}

#[test]
fn zones_overlap_move_and_keep_to_their_storey() {
    let mut game = Game::new();
    game.spawn((slab(Vec3::Y * 3.0, Vec2::splat(8.0)), NavArea::new("sand")));
    let fire = game.spawn(CostZone::circle(2.0, 4.0));
    let smoke = game.spawn(CostZone::rectangle(Vec2::new(7.0, 1.0), 2.0).with_height(8.0));
    assert_eq!(
        [Vec3::ZERO, at(3.0, 0.0), Vec3::Y * 3.0].map(|point| cost_at(&mut game, point)),
        [Some(4.0), Some(2.0), Some(3.0)]
    );
    game.get_mut::<Transform>(smoke).rotate_y(std::f32::consts::FRAC_PI_4);
    assert_eq!(
        [at(2.0, -2.0), at(2.0, 2.0)].map(|point| cost_at(&mut game, point)),
        [Some(2.0), Some(1.0)]
    );
    game.move_to(fire, B);
    assert_eq!([Vec3::ZERO, B].map(|point| cost_at(&mut game, point)), [Some(2.0), Some(4.0)]);
    game.entity(smoke).remove::<CostZone>();
    assert_eq!([Vec3::ZERO, B].map(|point| cost_at(&mut game, point)), [Some(1.0), Some(4.0)]);
    game.world_mut().commands().queue(ClearCostZones);
    game.world_mut().flush();
    assert_eq!((cost_at(&mut game, B), game.position(fire)), (Some(1.0), B));
}

#[test]
fn a_forbidding_zone_keeps_out_the_whole_body() {
    let mut game = Game::new();
    game.spawn(CostZone::circle(3.0, Cost::Impassable));
    let path = game.settle().path(A, B).unwrap();
    let samples = path
        .points()
        .windows(2)
        .flat_map(|pair| (0..100).map(|step| pair[0].lerp(pair[1], step as f32 / 100.0)));
    assert!(samples.map(Vec3::length).all(|distance| distance >= 3.34));
}

#[test]
fn zones_expire_and_despawn_only_if_asked() {
    let mut game = Game::new();
    let kept = game.spawn(CostZone::circle(1.0, 5.0).expires_after(Duration::from_secs(1)));
    let gone = game.spawn((
        CostZone::circle(1.0, 5.0).despawns_after(Duration::from_secs(1)),
        Transform::from_translation(B),
    ));
    game.run(55);
    assert_eq!([Vec3::ZERO, B].map(|point| cost_at(&mut game, point)), [Some(5.0); 2]);
    game.run(10);
    assert_eq!([Vec3::ZERO, B].map(|point| cost_at(&mut game, point)), [Some(1.0); 2]);
    assert!(game.world().get_entity(kept).is_ok() && game.world().get_entity(gone).is_err());
}

#[test]
fn a_link_is_used_one_way_by_its_profiles_and_reports_a_lost_end() {
    let mut game = Game::with(settings_with(0.25, [Profile::default(), Profile::new("cart")]));
    let ledge = Vec3::Y * 3.0;
    game.spawn(slab(ledge, Vec2::splat(4.0)));
    let drop =
        game.spawn(NavLink::one_way(ledge + Vec3::X, at(5.0, 0.0)).with_profiles(["person"]));
    let path = game.settle().path(ledge, B).unwrap();
    let [used] = path.links() else { panic!("{path:?}") };
    assert_eq!(used.id.entity(), Some(drop));
    assert!(path.points()[used.point].y > 2.9 && path.points()[used.point + 1].y < 0.1);
    assert_eq!(game.path(B, ledge), Err(PathError::NoPath));
    assert!(!game.grid().view("cart").unwrap().is_reachable(ledge, B));

    let asker = game.spawn(PathRequest::new(ledge, B));
    game.settle();
    let heap = game.spawn(obstacle(standing(at(5.0, 0.0), Vec3::new(4.0, 2.0, 4.0))));
    assert_eq!(game.settle().get::<NavLinkStatus>(drop).state, Some(LinkState::NoFloorAtEnd));
    game.assert_warned(drop, &["no walkable floor near its end"]);
    assert_eq!(game.events(asker), [Seen::Found, Seen::Blocked]);
    game.entity(heap).despawn();
    assert_eq!(game.settle().get::<NavLinkStatus>(drop).state, Some(LinkState::Connected));
    game.entity(drop).despawn();
    assert_eq!(game.settle().path(ledge, B), Err(PathError::NoPath));
}
