//! Runs Recast and Detour beside navgrid, through a driver that is compiled when it is asked for.

use std::{
    fmt::Write as _,
    io::Write as _,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;

use crate::level::Mesh;

pub struct Driver(PathBuf);

pub struct LevelCost {
    pub build_seconds: f64,
    pub query_seconds: f64,
    pub bytes: f64,
    /// How many of the routes it found.
    pub found: usize,
}

pub struct CrowdCost {
    /// For each agent and frame.
    pub seconds: f64,
    /// The agents' mean speed at the end.
    pub speed: f64,
}

fn output_of(command: &mut Command, input: &str) -> Result<String> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("no input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

impl Driver {
    pub fn compile() -> Result<Self> {
        let program = std::env::current_exe()?.with_file_name("navgrid-detour");
        let mut compiler = Command::new("c++");
        compiler
            .args(["-O2", "-std=c++17", "-I/usr/include/recastnavigation", "-x", "c++", "-", "-o"])
            .arg(&program);
        output_of(
            compiler.args(["-lDetourCrowd", "-lDetour", "-lRecast"]),
            include_str!("driver.cpp"),
        )
        .context(
            "cannot compile the Detour driver: it needs `c++` and the package `librecast-dev`",
        )?;
        Ok(Self(program))
    }

    pub fn time_level(&self, mesh: &Mesh, routes: &[[Vec3; 2]]) -> Result<LevelCost> {
        let [build_seconds, query_seconds, bytes, found] = self.run("level", mesh, routes, "")?;
        Ok(LevelCost { build_seconds, query_seconds, bytes, found: found as usize })
    }

    pub fn time_crowd(
        &self,
        mesh: &Mesh,
        routes: &[[Vec3; 2]],
        [warm_up, timed]: [u32; 2],
    ) -> Result<CrowdCost> {
        let [seconds, speed] = self.run("crowd", mesh, routes, &format!("{warm_up} {timed}"))?;
        Ok(CrowdCost { seconds, speed })
    }

    fn run<const N: usize>(
        &self,
        job: &str,
        mesh: &Mesh,
        routes: &[[Vec3; 2]],
        more: &str,
    ) -> Result<[f64; N]> {
        let corners: Vec<Vec3> = mesh
            .triangles
            .as_flattened()
            .iter()
            .map(|index| mesh.vertices[*index as usize])
            .collect();
        let mut input = format!("{job}\n");
        for (count, points) in
            [(mesh.triangles.len(), &corners[..]), (routes.len(), routes.as_flattened())]
        {
            writeln!(input, "{count}")?;
            points
                .iter()
                .try_for_each(|point| writeln!(input, "{} {} {}", point.x, point.y, point.z))?;
        }
        let output = output_of(&mut Command::new(&self.0), &(input + more))
            .context("the Detour driver failed")?;
        let numbers: Vec<f64> =
            output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        numbers.try_into().map_err(|_| anyhow!("the Detour driver printed: {output}"))
    }
}
