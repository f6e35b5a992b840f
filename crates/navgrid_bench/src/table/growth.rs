//! How the work grows with links, storeys and ranges.

use anyhow::{Result, ensure};
use navgrid::{Link, LinkId, PathQuery, SearchMode, glam::Vec3};
use navgrid_parry::Solid;

use super::{
    Report,
    scaling::{Site, cuboid, versus},
};
use crate::measure::{best_time, time_each};

fn pillared_floor() -> Result<Site> {
    let mut random = fastrand::Rng::with_seed(2);
    let place = |_| Vec3::new(random.f32() - 0.5, 0.005, random.f32() - 0.5) * 196.0;
    Site::new(200.0, (0..800).map(place).map(|place| cuboid(place, Vec3::new(1.0, 2.0, 1.0))))
}

/// Short links that beat walking by a little, scattered over x from `least_x` on.
fn with_links(site: &Site, count: u64, least_x: f32) -> Result<Site> {
    let (mut random, mut edit) = (fastrand::Rng::with_seed(count), site.grid.edit());
    for id in 0..count {
        let start =
            Vec3::new(least_x + (95.0 - least_x) * random.f32(), 0.0, 190.0 * random.f32() - 95.0);
        edit.set_link(LinkId(id), Link::two_way(start, start + Vec3::new(3.0, 0.0, 1.25)))?;
    }
    Ok(Site { grid: edit.into_work().finish().grid, ..site.clone() })
}

pub fn links(report: &mut Report) -> Result<()> {
    let plain = pillared_floor()?;
    let query = |from: [f32; 2], to: [f32; 2]| {
        let [from, to] = [from, to].map(|[x, z]| Vec3::new(x, 0.0, z));
        PathQuery::new(from, to).with_mode(SearchMode::Exact).with_smooth(false)
    };
    let across: Vec<_> = (0..20)
        .map(|nth| nth as f32 * 8.0 - 80.0)
        .map(|z| query([-60.0, z], [60.0, -z / 2.0]))
        .collect();
    let nodes = |site: &Site| {
        across.iter().map(|query| site.grid.default_view().search(query).expanded).sum::<u32>()
    };
    let (none, five) = (nodes(&plain), nodes(&with_links(&plain, 5, -95.0)?));
    report.figure(
        "nodes of an exact search, five scattered links against none",
        format!("{:.2}×", f64::from(five) / f64::from(none)),
    );

    let near: Vec<_> = (0..20)
        .map(|nth| nth as f32 * 8.0 - 80.0)
        .map(|z| query([-95.0, z], [-65.0, z + 9.0]))
        .collect();
    let near: Vec<_> = near.iter().collect();
    let mut sites = [with_links(&plain, 1000, 0.0)?, with_links(&plain, 10_000, 0.0)?];
    let [small, large] =
        sites.each_ref().map(|site| time_each(&near, |query| site.grid.find_path(query)));
    report.figure("a query, 10,000 links elsewhere against 1,000", versus(small, large, 0));
    let [small, large] = sites
        .each_mut()
        .map(|site| site.time_move(Vec3::ONE, [-51.5, -52.5].map(|x| Vec3::new(x, 0.5, 12.0))));
    report.figure("moving a 1 m crate, the same", versus(small, large, 0));
    Ok(())
}

fn storeys_of(count: u32) -> impl Iterator<Item = Solid> {
    (1..count).flat_map(|storey| {
        let floor = Vec3::Y * 3.0 * storey as f32;
        let walls = (-2..=2).map(move |x| {
            cuboid(floor + Vec3::new(x as f32 * 6.0, 1.4, 0.0), Vec3::new(0.2, 2.8, 20.0))
        });
        walls.chain([cuboid(floor - Vec3::Y * 0.1, Vec3::new(32.0, 0.2, 32.0))])
    })
}

pub fn storeys(report: &mut Report) -> Result<()> {
    let [small, large] = [10, 100].map(|count| best_time(|| Site::new(32.0, storeys_of(count))));
    report.figure("scanning 100 storeys against 10", versus(small, large, 0));
    let [small, large] = [10, 100].map(|count| -> Result<f64> {
        Ok(Site::new(32.0, storeys_of(count))?
            .time_move(Vec3::ONE, [3.5, 4.5].map(|x| Vec3::new(x, 0.5, 4.0))))
    });
    report.figure("moving a 1 m crate on the ground floor, the same", versus(small?, large?, 0));
    Ok(())
}

pub fn ranges(report: &mut Report) -> Result<()> {
    let site = Site::new(260.0, [cuboid(Vec3::Y * 2.0, Vec3::splat(4.0))])?;
    let view = site.grid.default_view();
    for (goal, what) in
        [(Vec3::X * 5.0, "a goal on the ground"), (Vec3::Y * 4.0, "a goal out of reach")]
    {
        let queries =
            [10.0, 100.0].map(|range| PathQuery::new(Vec3::X * -125.0, goal).with_range(range));
        ensure!(queries.iter().all(|query| view.check(query).is_ok()), "no floor is in range");
        let [small, large] =
            queries.map(|query| time_each(&[&query; 10], |query| view.check(query)));
        report.figure(&format!("`check` of {what}, range 100 against 10"), versus(small, large, 1));
    }
    Ok(())
}
