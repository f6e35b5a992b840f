//! Builds the meshes of one patch of the grid, relative to its middle.

use std::hash::BuildHasher;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::hash::FixedHasher,
    prelude::*,
};
use navgrid::{Bounds, Cell, CellInfo, GridView, Patch, Refusal, RegionId};

use super::{options::HeightSlice, palette};

/// How cells get their colours.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Walkability,
    Cost,
    Region,
    Height {
        lowest: f32,
        highest: f32,
    },
    /// The regions on each side of a missing path.
    Sides([[RegionId; 2]; 2]),
}

impl Paint {
    pub fn shows_regions(self) -> bool {
        matches!(self, Self::Region | Self::Sides(_))
    }

    pub fn shows_refusals(self) -> bool {
        matches!(self, Self::Walkability | Self::Cost)
    }

    /// The refusals that it draws.
    pub fn refusals(self) -> impl Iterator<Item = (Refusal, Color)> {
        palette::REFUSALS.into_iter().filter(move |(refusal, _)| {
            self == Self::Walkability
                || self == Self::Cost && matches!(refusal, Refusal::Impassable | Refusal::Locked)
        })
    }

    fn color(self, cell: &CellInfo) -> Color {
        match self {
            Self::Walkability => palette::WALKABLE,
            Self::Cost => palette::of_cost(cell.cost),
            Self::Region => {
                palette::REGIONS
                    [(FixedHasher.hash_one(cell.region) % palette::REGIONS.len() as u64) as usize]
            }
            Self::Height { lowest, highest } => {
                palette::ramp((cell.position.y - lowest) / (highest - lowest))
            }
            Self::Sides([start, _]) if start.contains(&cell.region) => palette::BLUE,
            Self::Sides([_, goal]) if goal.contains(&cell.region) => palette::ORANGE,
            Self::Sides(_) => palette::GREY,
        }
    }
}

/// Some cells in a row along x.
struct Strip {
    first: Vec3,
    cells: f32,
    /// The rise for each metre along x and z.
    gradient: Vec2,
    color: Color,
}

pub fn lift(view: &GridView) -> Vec3 {
    Vec3::Y * (0.12 * view.cell_size()).min(0.05)
}

pub fn floor_mesh(
    view: &GridView,
    patch: &Patch,
    paint: Paint,
    slice: Option<HeightSlice>,
) -> Option<Mesh> {
    let mut cells: Vec<Strip> = (view.cells_in(patch.bounds()))
        .map(|cell| Strip {
            first: cell.position,
            cells: 1.0,
            gradient: if patch.bounds().size().y > 0.0 {
                gradient_at(view, &cell)
            } else {
                Vec2::ZERO
            },
            color: paint.color(&cell),
        })
        .collect();
    if paint.shows_refusals() {
        cells.extend(refused_cells(view, patch, paint));
    }
    cells.retain(|cell| HeightSlice::holds(slice, cell.first));
    let size = view.cell_size();
    cells.dedup_by(|next, strip| {
        let joins = (strip.first + Vec3::X * strip.cells * size)
            .abs_diff_eq(next.first, size / 100.0)
            && (strip.gradient.x, strip.gradient, strip.color) == (0.0, next.gradient, next.color);
        strip.cells += f32::from(joins);
        joins
    });
    strips_mesh(view, &cells, patch.bounds().center())
}

/// Some cells, each in a colour of its own, in the world's own frame.
pub fn spots_mesh(view: &GridView, cells: impl Iterator<Item = (Cell, Color)>) -> Option<Mesh> {
    let strip = |(cell, color)| {
        let cell = view.cell_info(cell)?;
        Some(Strip { first: cell.position, cells: 1.0, gradient: gradient_at(view, &cell), color })
    };
    strips_mesh(view, &cells.filter_map(strip).collect::<Vec<_>>(), Vec3::ZERO)
}

fn strips_mesh(view: &GridView, cells: &[Strip], origin: Vec3) -> Option<Mesh> {
    let (size, offset) = (view.cell_size(), lift(view) - origin);
    let vertices = cells.iter().flat_map(|strip| {
        [Vec2::ZERO, Vec2::Y, Vec2::new(strip.cells, 1.0), Vec2::new(strip.cells, 0.0)].map(
            |corner| {
                let flat = (corner - 0.5) * size;
                let position =
                    strip.first + offset + Vec3::new(flat.x, flat.dot(strip.gradient), flat.y);
                (position, corner, strip.color)
            },
        )
    });
    let indices =
        (0..cells.len() as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner));
    Some(
        mesh_of(PrimitiveTopology::TriangleList, vertices)?
            .with_inserted_indices(Indices::U32(indices.collect())),
    )
}

/// The edges of walkable ground.
pub fn outline_mesh(view: &GridView, patch: &Patch, slice: Option<HeightSlice>) -> Option<Mesh> {
    let offset = 1.5 * lift(view) - patch.bounds().center();
    let cells =
        view.cells_in(patch.bounds()).filter(|cell| HeightSlice::holds(slice, cell.position));
    let edges = cells.flat_map(|cell| {
        let mut open = vec![IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        for (other, _) in view.neighbors(cell.cell) {
            open.retain(|way| cell.cell.column() + *way != other.column());
        }
        let gradient = if open.is_empty() { Vec2::ZERO } else { gradient_at(view, &cell) };
        open.into_iter().flat_map(|way| [way + way.perp(), way - way.perp()]).map(move |corner| {
            let flat = corner.as_vec2() * view.cell_size() / 2.0;
            cell.position + Vec3::new(flat.x, flat.dot(gradient), flat.y)
        })
    });
    let color = palette::WHITE.with_alpha(0.7);
    mesh_of(PrimitiveTopology::LineList, edges.map(|end| (end + offset, Vec2::splat(0.5), color)))
}

pub fn coarse_mesh(view: &GridView, patch: &Patch, slice: Option<HeightSlice>) -> Option<Mesh> {
    let offset = 3.0 * lift(view) - patch.bounds().center();
    let edges = view
        .coarse_edges(patch)
        .into_iter()
        .filter(|ends| ends.iter().all(|end| HeightSlice::holds(slice, *end)));
    mesh_of(
        PrimitiveTopology::LineList,
        edges.flatten().map(|end| (end + offset, Vec2::splat(0.5), palette::WHITE)),
    )
}

pub fn mesh_of(
    topology: PrimitiveTopology,
    vertices: impl Iterator<Item = (Vec3, Vec2, Color)>,
) -> Option<Mesh> {
    let (positions, uvs, colors): (Vec<Vec3>, Vec<Vec2>, Vec<[f32; 4]>) = vertices
        .map(|(position, uv, color)| (position, uv, color.to_linear().to_f32_array()))
        .collect();
    (!positions.is_empty()).then(|| {
        Mesh::new(topology, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    })
}

/// The gentler of the slopes to each side, so that a ramp tilts and a stair does not.
fn gradient_at(view: &GridView, cell: &CellInfo) -> Vec2 {
    let mut gentlest = Vec2::INFINITY;
    for other in view.neighbors(cell.cell).filter_map(|(other, _)| view.cell_info(other)) {
        let step = other.cell.column() - cell.cell.column();
        if step.abs().element_sum() == 1 {
            let axis = usize::from(step.x == 0);
            let slope = (other.position.y - cell.position.y) * step[axis] as f32 / view.cell_size();
            gentlest[axis] =
                if slope.abs() < gentlest[axis].abs() { slope } else { gentlest[axis] };
        }
    }
    Vec2::select(gentlest.is_finite_mask(), gentlest, Vec2::ZERO)
}

fn refused_cells(view: &GridView, patch: &Patch, paint: Paint) -> impl Iterator<Item = Strip> {
    let Bounds { min, max } = patch.bounds();
    let reports = view.explain_area(Bounds::new(min.with_y(f32::MIN), max.with_y(f32::MAX)));
    reports.into_iter().filter_map(move |report| {
        let (_, color) = paint.refusals().find(|(refusal, _)| Some(*refusal) == report.refusal)?;
        let gradient = (-report.normal.xz() / report.normal.y.max(1e-3)).clamp_length_max(4.0);
        Some(Strip { first: report.position, cells: 1.0, gradient, color })
    })
}
