//! What drops, jumps and climbs add to a level's build and to its queries.

use anyhow::Result;
use glam::Vec3;
use navgrid::{Bounds, Grid, GridSettings, LinkArc, PathQuery, Profile};
use parry3d::{
    math::Pose,
    query::intersection_test,
    shape::{Capsule, TriMesh},
};

use super::{Report, data::Data};
use crate::{level::athlete, measure::best_times};

/// Whether a body that is 15% thinner touches the level, at any hundredth of a second.
fn touches(level: &TriMesh, body: &Profile, arc: &LinkArc) -> bool {
    let Profile { radius, height, .. } = *body;
    let capsule =
        Capsule::new(Vec3::Y * (radius + 0.05), Vec3::Y * (height - radius), 0.85 * radius);
    (0..=(arc.seconds() * 100.0) as u32).any(|nth| {
        let pose = Pose::from_translation(arc.point_at(nth as f32 / 100.0));
        intersection_test(&pose, &capsule, &Pose::IDENTITY, level) != Ok(false)
    })
}

pub fn run(data: &Data, report: &mut Report) -> Result<()> {
    let mut rows = Vec::new();
    for case in &data.levels {
        let geometry = case.mesh.geometry()?;
        let scan =
            |body| Grid::scan(GridSettings::default().with_profiles([body]), geometry.clone());
        let (plain, linked) = (scan(Profile::default())?, scan(athlete())?);
        let builds =
            best_times([&mut || drop(scan(Profile::default())), &mut || drop(scan(athlete()))]);
        let ask = |grid: &Grid| {
            case.queries
                .iter()
                .for_each(|[from, to]| drop(grid.find_path(&PathQuery::new(*from, *to))))
        };
        let queries = best_times([&mut || ask(&plain), &mut || ask(&linked)]);
        let links = Vec::from_iter(linked.default_view().found_links_in(Bounds::EVERYWHERE));
        let lanes = || links.iter().flat_map(|link| &link.lanes);
        let level = TriMesh::new(case.mesh.vertices.clone(), case.mesh.triangles.clone())?;
        let counts = [
            links.len(),
            lanes().count(),
            lanes().filter(|arc| touches(&level, &athlete(), arc)).count(),
        ];
        let ratios = [builds, queries].map(|[without, with]| format!("{:.2}×", with / without));
        rows.push(
            [case.name.clone()]
                .into_iter()
                .chain(ratios)
                .chain(counts.map(|count| count.to_string()))
                .collect(),
        );
    }
    report.detail(
        &["With found links", "build", "query", "links", "lanes", "arcs that touch the level"],
        &rows,
    );
    Ok(())
}
