//! Levels in RON files. `docs/examples.md` describes the format.

use std::path::Path;

use bevy::prelude::*;
use bevy_navgrid::{InputError, RonFile, RonReader, prelude::*};
use bevy_rapier3d::prelude::*;
use serde::Deserialize;

use crate::{block, ramp};

const MOST_STEPS: u32 = 1000;

/// Red, green and blue, from 0 to 255.
#[derive(Deserialize, Clone, Copy, Debug)]
struct Rgb(u8, u8, u8);

impl Default for Rgb {
    fn default() -> Self {
        Self(176, 182, 196)
    }
}

impl From<Rgb> for Color {
    fn from(Rgb(red, green, blue): Rgb) -> Self {
        Color::srgb_u8(red, green, blue)
    }
}

/// Walls drawn in characters. A square takes three across and two down, with its walls.
#[derive(Deserialize, Clone, Debug)]
#[serde(default, deny_unknown_fields)]
struct Maze {
    square: f32,
    wall_height: f32,
    wall_thickness: f32,
    color: Rgb,
    rows: Vec<String>,
}

impl Default for Maze {
    fn default() -> Self {
        Self {
            square: 2.8,
            wall_height: 1.3,
            wall_thickness: 0.3,
            color: default(),
            rows: Vec::new(),
        }
    }
}

#[derive(Deserialize, Clone, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Block {
    name: String,
    min: Vec3,
    max: Vec3,
    color: Rgb,
    area: Option<String>,
    /// Makes it a door, which slides this far.
    slide: Option<Vec3>,
}

#[derive(Deserialize, Clone, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Slope {
    name: String,
    foot: Vec3,
    head: Vec3,
    width: f32,
    color: Rgb,
    /// Makes it stairs.
    steps: u32,
}

#[derive(Deserialize, Clone, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Link {
    name: String,
    start: Vec3,
    end: Vec3,
    two_way: bool,
}

/// A level of the examples.
#[derive(Resource, Deserialize, Clone, Debug, Default)]
#[serde(default, deny_unknown_fields)]
pub struct LevelFile {
    #[serde(rename = "version")]
    _version: u32,
    /// Where the path starts.
    pub start: Vec3,
    /// Where it leads.
    pub goal: Vec3,
    maze: Maze,
    blocks: Vec<Block>,
    slopes: Vec<Slope>,
    links: Vec<Link>,
}

/// A sliding door.
#[derive(Component, Debug)]
pub struct Door {
    /// Where it is heading, and its other place. Swap them to slide it.
    pub places: [Vec3; 2],
}

fn check_place(field: &str, point: Vec3) -> Result<(), InputError> {
    point
        .to_array()
        .into_iter()
        .try_for_each(|value| InputError::check_range(field, value, -1e5, 1e5))
}

fn check_each<T>(
    field: &str,
    items: &[T],
    check: impl Fn(&T) -> Result<(), InputError>,
) -> Result<(), InputError> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|error| error.inside(format!("{field}[{index}]")))
    })
}

impl RonFile for LevelFile {
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), InputError> {
        check_place("start", self.start).and(check_place("goal", self.goal))?;
        self.maze.check().map_err(|error| error.inside("maze"))?;
        check_each("blocks", &self.blocks, |block| {
            check_place("min", block.min).and(check_place("max", block.max))?;
            check_place("slide", block.slide.unwrap_or_default())?;
            block
                .min
                .cmplt(block.max)
                .all()
                .then_some(())
                .ok_or(InputError::new("max", "must be more than `min` on every axis"))
        })?;
        check_each("slopes", &self.slopes, |slope| {
            check_place("foot", slope.foot).and(check_place("head", slope.head))?;
            InputError::check_range("width", slope.width, 0.01, 1e4)?;
            InputError::check_range("steps", slope.steps, 0, MOST_STEPS)?;
            let rises = slope.head.y > slope.foot.y && slope.head.xz() != slope.foot.xz();
            rises.then_some(()).ok_or(InputError::new(
                "head",
                "must be higher than `foot`, and not straight above it",
            ))
        })?;
        check_each("links", &self.links, |link| {
            check_place("start", link.start).and(check_place("end", link.end))
        })
    }
}

impl Maze {
    fn check(&self) -> Result<(), InputError> {
        InputError::check_range("square", self.square, 0.1, 100.0)?;
        InputError::check_range("wall_height", self.wall_height, 0.01, 100.0)?;
        InputError::check_range("wall_thickness", self.wall_thickness, 0.01, self.square)?;
        for (index, row) in self.rows.iter().enumerate() {
            let allowed =
                |x: usize| [["+", "- "], ["| ", " "]][index % 2][usize::from(!x.is_multiple_of(3))];
            if let Some((x, stray)) =
                row.chars().enumerate().find(|(x, character)| !allowed(*x).contains(*character))
            {
                let problem = format!(
                    "has `{stray}` in column {}, which takes one of \"{}\"",
                    x + 1,
                    allowed(x)
                );
                return Err(InputError::new(format!("rows[{index}]"), problem));
            }
        }
        Ok(())
    }

    /// It is centred on the origin.
    fn spawn(&self, commands: &mut Commands) {
        let width = self.rows.iter().map(String::len).max().unwrap_or(1) as f32;
        let middle = Vec2::new(width - 1.0, self.rows.len() as f32 - 1.0) / 2.0;
        for (y, row) in self.rows.iter().enumerate() {
            for (x, character) in row.chars().enumerate() {
                let (thin, long, high) = (self.wall_thickness, self.square, self.wall_height);
                let (shift, size) = match character {
                    '-' if x % 3 == 1 => (0.5, Vec3::new(long, high, thin)),
                    '|' => (0.0, Vec3::new(thin, high, long)),
                    '+' => (0.0, Vec3::new(thin * 1.4, high * 1.08, thin * 1.4)),
                    _ => continue,
                };
                let flat =
                    (Vec2::new(x as f32 + shift, y as f32) - middle) / Vec2::new(3.0, 2.0) * long;
                let place = Transform::from_xyz(flat.x, size.y / 2.0, flat.y);
                commands.spawn((Name::new("Maze wall"), block(place, size, self.color.into())));
            }
        }
    }
}

impl Slope {
    fn spawn(&self, commands: &mut Commands) {
        let name = Name::new(self.name.clone());
        if self.steps == 0 {
            commands
                .spawn((name.clone(), ramp(self.foot, self.head, self.width, self.color.into())));
        }
        let step = (self.head - self.foot) / self.steps.max(1) as f32;
        for nth in 1..=self.steps {
            let size = Vec3::new(self.width, step.y, step.xz().length());
            let place = Transform::from_translation(self.foot + step * (nth as f32 - 0.5))
                .looking_to(step.with_y(0.0), Vec3::Y);
            commands.spawn((name.clone(), block(place, size, self.color.into())));
        }
    }
}

impl LevelFile {
    /// Reads a level, or says what is wrong with it and exits.
    pub fn read_or_exit(file: impl AsRef<Path>) -> Self {
        RonReader::default().read(file).unwrap_or_else(|error| {
            eprintln!("{error}");
            std::process::exit(1)
        })
    }

    /// One of `assets/levels`. Bevy finds that folder: by `BEVY_ASSET_ROOT`, under Cargo, or beside
    /// the program.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn path_of(name: &str) -> std::path::PathBuf {
        bevy::asset::io::file::FileAssetReader::get_base_path().join("assets/levels").join(name)
    }

    /// That file, or else the maze of the demo. A web page has no files, so there it is built in.
    pub fn maze_or_exit(file: Option<std::path::PathBuf>) -> Self {
        cfg_select! {
            target_arch = "wasm32" => {
                _ = file;
                let text = include_bytes!("../../assets/levels/maze.ron");
                RonReader::default().parse("maze.ron", text).expect("the demo's level is tested")
            }
            _ => Self::read_or_exit(file.unwrap_or_else(|| Self::path_of("maze.ron"))),
        }
    }

    /// Spawns everything but the start and the goal.
    pub fn spawn(&self, commands: &mut Commands) {
        self.maze.spawn(commands);
        self.slopes.iter().for_each(|slope| slope.spawn(commands));
        for Block { name, min, max, color, area, slide } in &self.blocks {
            let center = min.midpoint(*max);
            let mut entity = commands.spawn((
                Name::new(name.clone()),
                block(Transform::from_translation(center), max - min, (*color).into()),
            ));
            if let Some(area) = area {
                entity.insert(NavArea::new(area.clone()));
            }
            if let Some(slide) = slide {
                entity.insert((
                    Door { places: [center, center + slide] },
                    RigidBody::KinematicPositionBased,
                    DynamicObstacle::default(),
                ));
            }
        }
        for link in &self.links {
            let way = if link.two_way { NavLink::two_way } else { NavLink::one_way };
            commands.spawn((Name::new(link.name.clone()), way(link.start, link.end)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<LevelFile, String> {
        RonReader::default().parse("level.ron", text.as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_version_1_level_opens_whole() {
        let level = parse(include_str!("fixtures/level_v1.ron")).unwrap();
        let mut world = World::new();
        level.spawn(&mut world.commands());
        world.flush();
        assert_eq!(
            (level.start, level.goal),
            (Vec3::new(-1.0, 0.0, 0.0), Vec3::new(1.0, 0.0, 0.5))
        );
        // Six posts, six walls, two blocks, a ramp and four steps.
        assert_eq!(world.query::<&Collider>().iter(&world).len(), 19);
        assert_eq!(
            world.query::<&Door>().single(&world).unwrap().places[1],
            Vec3::new(0.0, 1.0, 2.0)
        );
        assert_eq!(world.query::<&NavArea>().single(&world).unwrap().name, "sand");
        assert!(world.query::<&NavLink>().single(&world).unwrap().two_way);
    }

    #[test]
    fn a_bad_level_names_the_line_and_the_field() {
        for (text, expected) in [
            ("(\nversion: 2, moat: 1)", "level.ron:2: `version` is 2"),
            (
                "(blocks: [(max: (1, 1, 1)),\n(max: (1, 0, 1))])",
                "level.ron:2: `blocks[1].max` must be",
            ),
            (
                "(maze: (rows: [\"+--+\",\n\n\"| x|\"]))",
                "level.ron:3: `maze.rows[1]` has `x` in column 3",
            ),
            ("(slopes: [\n(widht: 1)])", "level.ron:2: `slopes[0].widht`"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
