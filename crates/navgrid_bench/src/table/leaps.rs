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

/// Whether a body that is 15% thinner touches the level, at any hundredth of a second. For a quarter
/// of a second at an end where it touches a slope as it stands, it is lifted by a step.
fn touches(level: &TriMesh, body: &Profile, arc: &LinkArc) -> bool {
    let Profile { radius, height, step, .. } = *body;
    let hits = |feet: Vec3, lift: f32, margin: f32| {
        let capsule = Capsule::new(
            Vec3::Y * (radius + lift),
            Vec3::Y * (height - radius),
            0.85 * radius + margin,
        );
        intersection_test(&Pose::from_translation(feet), &capsule, &Pose::IDENTITY, level)
            != Ok(false)
    };
    let [first, last] =
        [arc.from, arc.to].map(|end| if hits(end, 0.05, 0.04) { 0.25 } else { 0.0 });
    (0..=(arc.seconds() * 100.0) as u32).map(|nth| nth as f32 / 100.0).any(|seconds| {
        let is_lifted = seconds < first || seconds > arc.seconds() - last;
        hits(arc.point_at(seconds), if is_lifted { step } else { 0.05 }, 0.0)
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
