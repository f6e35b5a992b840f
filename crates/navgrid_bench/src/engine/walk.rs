//! A real character controller on a real level.

use anyhow::Result;
use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;

use super::{app, settle};
use crate::level;

fn character(body: &Profile, feet: Vec3, goal: Vec3) -> impl Bundle {
    (
        (controller_for(body), Collider::capsule_y(body.height / 2.0 - body.radius, body.radius)),
        // Dropped from a step up, so that it starts clear of a slope.
        Transform::from_translation(feet + Vec3::Y * (body.height / 2.0 + body.step / 2.0)),
        (NavAgent::default().with_origin_height(body.height / 2.0), NavTarget::point(goal)),
    )
}

/// Walks routes between random cells, of those that there is no way between on foot.
pub fn leap(mesh: &level::Mesh, routes: usize) -> Result<()> {
    let settings =
        GridSettings::default().with_profiles([level::athlete(), Profile::new("on foot")]);
    let grid = navgrid::Grid::scan(settings, mesh.geometry()?)?;
    let (leaping, on_foot) = (grid.default_view(), grid.view("on foot")?);
    let (cells, mut random) =
        (Vec::from_iter(leaping.cells_in(Bounds::EVERYWHERE)), fastrand::Rng::with_seed(1));
    let pairs = (0..1_000_000)
        .filter_map(|_| Some([random.choice(&cells)?.position, random.choice(&cells)?.position]));
    let needy = pairs
        .filter(|[from, to]| leaping.is_reachable(*from, *to) && !on_foot.is_reachable(*from, *to));
    walk(mesh, level::athlete(), &Vec::from_iter(needy.take(routes)))
}

/// Each query gets twice the time of its path at full speed, plus five seconds.
pub fn walk(mesh: &level::Mesh, body: Profile, queries: &[[Vec3; 2]]) -> Result<()> {
    let settings =
        NavGridSettings::default().with_grid(GridSettings::default().with_profiles([body.clone()]));
    let mut app = app(settings.with_execution(Execution::inline()), |_| {});
    app.world_mut().spawn((
        Collider::trimesh(mesh.vertices.clone(), mesh.triangles.clone())?,
        Transform::default(),
    ));
    settle(&mut app);
    let (mut arrivals, mut slowness) = (0, 0.0);
    for (index, [start, goal]) in queries.iter().enumerate() {
        let path = app.world().resource::<NavGrid>().find_path(&PathQuery::new(*start, *goal))?;
        let agent = app.world_mut().spawn(character(&body, path.start(), *goal)).id();
        let least_frames = path.length() / NavAgent::default().speed * 60.0;
        let arrived_in = (0..(2.0 * least_frames) as u32 + 300).find(|_| {
            app.update();
            app.world().get(agent) == Some(&NavAgentState::Arrived)
        });
        let walker = app.world_mut().entity_mut(agent);
        let feet = walker
            .get::<Transform>()
            .map_or(Vec3::NAN, |transform| transform.translation - Vec3::Y * body.height / 2.0);
        match arrived_in.filter(|_| feet.distance(path.end()) < 0.5) {
            Some(frames) => {
                (arrivals, slowness) =
                    (arrivals + 1, slowness + frames as f32 / least_frames.max(1.0))
            }
            None => {
                let ahead: Vec<Vec3> = walker
                    .get::<NavMotion>()
                    .iter()
                    .flat_map(|motion| motion.corners().take(2))
                    .collect();
                println!(
                    "query {index}: {:?} at {feet:.2}, making for {ahead:.2?}",
                    walker.get::<NavAgentState>()
                );
            }
        }
        walker.despawn();
    }
    println!(
        "{arrivals} of {} arrived, in {:.2} times the least time on average",
        queries.len(),
        slowness / arrivals as f32
    );
    Ok(())
}
