//! OBJ meshes and their queries.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use glam::Vec3;
use navgrid::{ColliderId, Profile};
use navgrid_parry::{ParryGeometry, Solid};
use parry3d::{
    math::Pose,
    shape::{Cuboid, SharedShape},
};

use crate::{
    map::read_text,
    scenario::{lines_of, numbers},
};

/// The default body, with drops, jumps and climbs.
pub fn athlete() -> Profile {
    Profile::default().with_drop(3.0).with_jump(2.0).with_climb(1.2)
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn read(file: &Path, scale: f32) -> Result<Self> {
        let (text, mut mesh) = (read_text(file)?, Self::default());
        for line in lines_of(&text) {
            match line.1[0] {
                "v" => mesh.vertices.push(Vec3::from(numbers::<f32, 3>(file, &line, 1)?) * scale),
                "f" => {
                    let count = mesh.vertices.len() as i64;
                    let vertex = |word: &&str| {
                        let number: i64 = word.split('/').next()?.parse().ok()?;
                        let index = if number < 0 { count + number } else { number - 1 };
                        (0..count).contains(&index).then_some(index as u32)
                    };
                    let face: Option<Vec<u32>> = line.1[1..].iter().map(vertex).collect();
                    let face = face.with_context(|| {
                        format!("{}:{}: no such vertex", file.display(), line.0)
                    })?;
                    mesh.triangles
                        .extend((2..face.len()).map(|at| [face[0], face[at - 1], face[at]]));
                }
                _ => {}
            }
        }
        Ok(mesh)
    }

    /// A box whose x axis is lifted by `rise` for each metre.
    pub fn add_box(&mut self, center: Vec3, size: Vec3, rise: f32) {
        let ((vertices, triangles), first) =
            (Cuboid::new(size / 2.0).to_trimesh(), self.vertices.len() as u32);
        self.vertices
            .extend(vertices.into_iter().map(|vertex| center + vertex + Vec3::Y * vertex.x * rise));
        self.triangles
            .extend(triangles.into_iter().map(|triangle| triangle.map(|index| first + index)));
    }

    pub fn geometry(&self) -> Result<Arc<ParryGeometry>> {
        let shape = SharedShape::trimesh(self.vertices.clone(), self.triangles.clone())?;
        let mut geometry = ParryGeometry::default();
        geometry.insert(ColliderId(0), Solid::new(shape, Pose::IDENTITY))?;
        Ok(Arc::new(geometry))
    }
}

pub fn read_queries(file: &Path) -> Result<Vec<[Vec3; 2]>> {
    let point = |line: &_, first| numbers::<f32, 3>(file, line, first).map(Vec3::from);
    lines_of(&read_text(file)?).map(|line| Ok([point(&line, 0)?, point(&line, 3)?])).collect()
}
