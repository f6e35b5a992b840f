//! The debug view's meshes and reveals, with no renderer.

use std::collections::HashSet;

use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};

use crate::{plane, support::*};

#[derive(Resource, Default)]
struct Cues(Vec<(RevealPhase, u32)>);

fn game() -> Game {
    let meshes = |app: &mut App| _ = app.init_asset::<Mesh>();
    let mut game = Game::with_plugins((
        NavGridDebugPlugin::default(),
        AssetPlugin::default(),
        meshes,
        physics(),
        NavGridPlugin::new(settings()),
    ));
    game.init_resource::<Cues>().add_observer(
        |cue: On<RevealCue>, mut cues: ResMut<Cues>, log: Res<Log>| {
            cues.0.push((cue.phase, log.frame))
        },
    );
    game.spawn(floor(20.0));
    game
}

fn drawn_as(game: &mut Game, topology: PrimitiveTopology) -> HashSet<Entity> {
    let mut all = game.settle().world_mut().query::<(Entity, &Mesh3d)>();
    game.run(6);
    let meshes = game.world().resource::<Assets<Mesh>>();
    let wanted = all
        .iter(game.world())
        .filter(|(_, mesh)| meshes.get(&mesh.0).unwrap().primitive_topology() == topology);
    wanted.map(|(entity, _)| entity).collect()
}

fn drawn(game: &mut Game) -> HashSet<Entity> {
    drawn_as(game, PrimitiveTopology::TriangleList)
}

fn vertices(game: &mut Game, topology: PrimitiveTopology) -> Vec<(Vec3, [f32; 4])> {
    let (entities, meshes) = (drawn_as(game, topology), game.world().resource::<Assets<Mesh>>());
    let of = |entity: &Entity| {
        let (mesh, origin) =
            (meshes.get(&game.get::<Mesh3d>(*entity).0).unwrap(), game.position(*entity));
        let Some(VertexAttributeValues::Float32x4(colors)) = mesh.attribute(Mesh::ATTRIBUTE_COLOR)
        else {
            panic!()
        };
        let places = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        places.iter().map(move |place| origin + Vec3::from(*place)).zip(colors.iter().copied())
    };
    entities.iter().flat_map(of).collect()
}

/// The square metres that the floors' meshes cover, seen from above.
fn drawn_area(game: &mut Game) -> f32 {
    let (entities, meshes) = (drawn(game), game.world().resource::<Assets<Mesh>>());
    let triangles = entities.iter().flat_map(|entity| {
        meshes.get(&game.get::<Mesh3d>(*entity).0).unwrap().triangles().unwrap()
    });
    triangles
        .map(|triangle| {
            Triangle3d { vertices: triangle.vertices.map(|corner| corner.with_y(0.0)) }.area()
        })
        .sum()
}

fn options(game: &mut Game) -> Mut<'_, NavGridDebug> {
    game.world_mut().resource_mut()
}

#[test]
fn only_changed_patches_are_rebuilt_and_a_view_that_is_off_holds_nothing() {
    let mut game = game();
    let before = drawn(&mut game);
    assert_eq!(before.len(), 16);
    assert_eq!(drawn(&mut game), before);

    game.spawn(obstacle(standing(at(4.0, 4.0), Vec3::ONE)));
    let after = drawn(&mut game);
    assert_eq!((after.len(), after.difference(&before).count()), (16, 1));

    options(&mut game).enabled = false;
    assert_eq!(drawn(&mut game).len(), 0);
    assert_eq!(game.world().resource::<Assets<Mesh>>().len(), 0);
    options(&mut game).enabled = true;
    assert_eq!(drawn(&mut game).len(), 16);
}

#[test]
fn the_floors_drawn_follow_the_profile_the_slice_and_the_colors() {
    let mut game = game();
    game.settings().grid.profiles.push(Profile::new("ogre").with_radius(1.0).with_height(3.5));
    game.spawn(slab(Vec3::Y * 4.0, Vec2::splat(6.0)));
    // Walkability shows the refused rims too.
    assert_near(drawn_area(&mut game), 400.0 + 36.0, 0.01);
    options(&mut game).colors = FloorColors::Cost;
    assert_near(drawn_area(&mut game), 19.0 * 19.0 + 25.0, 0.01);
    options(&mut game).slice = Some(HeightSlice::new(3.0, 5.0));
    assert_near(drawn_area(&mut game), 25.0, 0.01);
    options(&mut game).profile = Some("ogre".into());
    assert_near(drawn_area(&mut game), 16.0, 0.01);
}

#[test]
fn a_reveal_counts_down_once_and_a_new_path_replaces_the_old() {
    use RevealPhase::*;
    let mut game = game();
    game.set_frame_time(0.02);
    let holder = game.spawn((PathRequest::new(A, B).with_refresh(true), PathReveal::default()));
    game.run(3);
    assert_eq!(game.events(holder), [Seen::Found]);
    assert!(game.get::<PathReveal>(holder).shown().is_empty());

    let mut counts = Vec::new();
    game.run_until(400, |game| {
        counts.push(game.get::<PathReveal>(holder).shown().len());
        game.get::<PathReveal>(holder).phase() == Finished
    });
    assert!(counts.windows(2).all(|pair| (pair[0]..=pair[0] + 1).contains(&pair[1])));
    let straight = game.get::<PathReveal>(holder).shown().to_vec();
    assert_eq!((straight[0], straight[straight.len() - 1], straight.len()), (A, B, 16));

    game.spawn(obstacle(wall(0.0, -5.0, 5.0)));
    game.run(5);
    assert!(
        game.get::<PathReveal>(holder).shown()[1..].iter().all(|point| !straight.contains(point))
    );
    game.run(60);
    let cues = &game.world().resource::<Cues>().0;
    let phases: Vec<_> = cues.iter().map(|cue| cue.0).collect();
    assert_eq!(
        phases,
        [
            Countdown(5),
            Countdown(4),
            Countdown(3),
            Countdown(2),
            Countdown(1),
            Revealing,
            Finished,
            Revealing,
            Finished
        ]
    );
    assert_near((cues[5].1 - cues[0].1) as f32, 250.0, 5.0);
}

#[test]
fn the_floors_follow_the_filter_and_a_field_takes_their_place() {
    let mut game = game();
    let zone = CostZone::rectangle(Vec2::new(4.0, 30.0), Cost::Impassable).unless_key("red");
    game.spawn((zone, Transform::default()));
    options(&mut game).colors = FloorColors::Height;
    let plain = drawn_area(&mut game);
    options(&mut game).filter = NavFilter::default().with_key("red");
    let whole = drawn_area(&mut game);
    assert_near(whole - plain, 5.0 * 19.0, 1.0);

    let field = game.spawn(FieldRequest::new([at(-6.0, 0.0)], 3.0));
    options(&mut game).field = Some(field);
    let entities = &drawn(&mut game) | &drawn_as(&mut game, PrimitiveTopology::LineList);
    let meshes = game.world().resource::<Assets<Mesh>>();
    let mut vertices = Vec::from_iter(
        entities
            .iter()
            .map(|entity| meshes.get(&game.get::<Mesh3d>(*entity).0).unwrap().count_vertices()),
    );
    vertices.sort_unstable();
    // An arrow for each square metre or so, and a quad for each cell.
    assert!((20..30).contains(&(vertices[0] / 6)), "{vertices:?}");
    assert_eq!(vertices[1..], [4 * game.get::<NavField>(field).cells().len()]);
    game.entity(field).despawn();
    assert_eq!(drawn_area(&mut game), whole);
}

#[test]
fn in_a_plane_floors_and_fields_are_drawn_on_their_tiles() {
    for (rows_down, shows_field) in [(false, false), (true, false), (true, true)] {
        let origin = Vec2::new(-100.0, 50.0);
        let plane = plane::pixels().with_origin(origin).with_rows_down(rows_down);
        let meshes = |app: &mut App| _ = app.init_asset::<Mesh>();
        let view = (NavGridDebugPlugin::default(), AssetPlugin::default(), meshes);
        let mut game = Game::with_plugins((view, plane::plugin(plane)));
        plane::divide(&mut game);
        let field = game.spawn(FieldRequest::new([game.grid().tile_center(IVec2::ONE)], 1e4));
        options(&mut game).field = shows_field.then_some(field);
        game.settle().run(10);
        let mut parts = game.world_mut().query::<(&Mesh2d, &GlobalTransform)>();
        let meshes = game.world().resource::<Assets<Mesh>>();
        let corners = parts.iter(game.world()).flat_map(|(mesh, place)| {
            let positions = meshes.get(&mesh.0).unwrap().attribute(Mesh::ATTRIBUTE_POSITION);
            let positions = positions.unwrap().as_float3().unwrap().iter();
            positions.map(|position| place.transform_point(Vec3::from(*position)))
        });
        let drawn = Bounds::of_points(corners).unwrap();
        let far = origin + Vec2::new(24.0, if rows_down { -16.0 } else { 16.0 }) * 32.0;
        assert!(drawn.min.xy().abs_diff_eq(origin.min(far), 0.1), "{drawn:?}");
        assert!(drawn.max.xy().abs_diff_eq(origin.max(far), 0.1) && drawn.max.z < 1000.0);
    }
}

#[test]
fn walkable_ground_has_an_outline_and_the_costs_show_what_is_impassable() {
    let mut game = game();
    let ends = vertices(&mut game, PrimitiveTopology::LineList);
    assert_near(ends.chunks(2).map(|line| line[0].0.distance(line[1].0)).sum(), 4.0 * 19.0, 0.01);
    game.spawn(CostZone::circle(3.0, Cost::Impassable));
    options(&mut game).colors = FloorColors::Cost;
    assert_near(drawn_area(&mut game), 19.0 * 19.0, 0.01);
}

#[test]
fn the_start_of_a_failed_path_is_on_its_own_side_though_a_link_leads_on() {
    let mut game = game();
    game.divide(&[]);
    game.spawn(slab(A + Vec3::Y * 4.0, Vec2::splat(3.0)));
    game.spawn(NavLink::one_way(A + Vec3::Y * 4.0, at(-4.0, 0.0)));
    options(&mut game).selected = Some(PathQuery::new(A + Vec3::Y * 4.0, B));
    let all = vertices(&mut game, PrimitiveTopology::TriangleList);
    let color =
        |is_there: fn(Vec3) -> bool| all.iter().find(|vertex| is_there(vertex.0)).unwrap().1;
    assert_eq!(color(|place| place.y > 3.0), color(|place| place.y < 1.0 && place.x < -1.0));
    assert_ne!(color(|place| place.y > 3.0), color(|place| place.y < 1.0 && place.x > 1.0));
}

#[test]
fn no_refused_cell_stays_in_the_air_where_an_obstacle_was() {
    let mut game = game();
    let falling = game.spawn(obstacle(block(Vec3::new(4.0, 5.0, 4.0), Vec3::ONE)));
    let top = |game: &mut Game| {
        vertices(game, PrimitiveTopology::TriangleList)
            .iter()
            .map(|vertex| vertex.0.y)
            .fold(0.0, f32::max)
    };
    assert_near(top(&mut game), 5.5, 0.1);
    game.move_to(falling, Vec3::new(4.0, 3.0, 4.0));
    game.run(30);
    assert_near(top(&mut game), 3.5, 0.1);
}
