//! Walks a scene's bodies through the core's public API, with no engine.

use anyhow::Result;
use glam::Vec3;
use navgrid::{
    BodyId, ChangeLog, Crowd, Grid, Path, PathError, PathQuery, Situation, WalkEvent, Walker,
};

use super::scene::{Body, Scene};

pub const HEIGHT: f32 = 1.8;

pub struct Actor {
    pub body: Body,
    pub feet: Vec3,
    pub goal: Option<PathQuery>,
    pub walker: Walker,
    pub events: Vec<WalkEvent>,
    profile: String,
    /// Answers come a frame late, as they do in a game.
    answer: Option<Result<Path, PathError>>,
}

pub struct Simulation {
    pub grid: Grid,
    pub actors: Vec<Actor>,
    pub queries: u32,
    pub changes: ChangeLog,
    crowd: Crowd,
}

impl Simulation {
    pub fn of(scene: &Scene) -> Result<Self> {
        let actor = |(index, body): (u64, &Body)| {
            let goal = body.goal.map(|goal| match &body.volume {
                Some(volume) => PathQuery::to_volume(Vec3::ZERO, volume.clone(), body.range),
                None => PathQuery::new(Vec3::ZERO, scene.placed(goal)).with_range(body.range),
            });
            let (feet, profile, mut walker) =
                (scene.placed(body.start), body.profile(), Walker::default());
            walker.set_id(BodyId(index));
            Actor {
                body: body.clone(),
                feet,
                goal,
                walker,
                events: Vec::new(),
                profile,
                answer: None,
            }
        };
        let actors = (0..).zip(&scene.bodies).map(actor).collect();
        Ok(Self {
            grid: scene.grid()?,
            actors,
            queries: 0,
            changes: ChangeLog::default(),
            crowd: Crowd::default(),
        })
    }

    pub fn step(&mut self, seconds: f32) -> Result<()> {
        let Self { grid, actors, changes, crowd, queries } = self;
        let situation = |actor: &Actor| {
            grid.view(&actor.profile)
                .map(|view| Situation::new(view, changes, actor.body.gait, seconds))
        };
        crowd.clear();
        for (index, actor) in (0..).zip(actors.iter_mut()) {
            if actor.body.is_bystander {
                crowd.add_named_bystander(
                    BodyId(index),
                    actor.feet,
                    Vec3::ZERO,
                    actor.body.radius,
                    HEIGHT,
                );
                continue;
            }
            let now = situation(actor)?;
            if let Some(answer) = actor.answer.take() {
                actor.walker.deliver(answer);
            }
            actor.walker.think(&now, actor.feet, actor.goal.as_ref());
            if actor.walker.has_news() {
                actor.answer = actor.walker.take_query().map(|query| grid.find_path(&query));
                *queries += u32::from(actor.answer.is_some());
                actor.events.extend(actor.walker.take_events());
            }
            actor.walker.join(&now, crowd);
        }
        crowd.sort();
        for actor in actors.iter_mut().filter(|actor| !actor.body.is_bystander) {
            actor.feet = actor.walker.step(&situation(actor)?, crowd);
        }
        Ok(())
    }
}
