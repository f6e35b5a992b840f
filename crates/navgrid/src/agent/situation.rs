//! What a walker is shown of its world in one frame.

use super::gait::Gait;
use crate::{build::change_log::ChangeLog, graph::view::GraphView, query::view::GridView};

/// What a [`Walker`](crate::Walker) needs to know in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'g> {
    pub(crate) view: GraphView<'g>,
    pub(crate) changes: &'g ChangeLog,
    pub(crate) gait: Gait,
    pub(crate) seconds: f32,
}

impl<'g> Situation<'g> {
    /// A frame that lasts `seconds`. A gait that is not [valid](Gait::validate) stands still.
    #[inline]
    pub fn new(view: GridView<'g>, changes: &'g ChangeLog, gait: Gait, seconds: f32) -> Self {
        let gait = if gait.validate().is_ok() { gait } else { Gait::default().with_speed(0.0) };
        Self { view: view.inner, changes, gait, seconds: frame_length(seconds) }
    }

    /// The length that "near" is measured in: the radius, or a cell for a body smaller than that.
    #[inline]
    pub(crate) fn body_size(&self) -> f32 {
        self.view.profile().radius.max(self.view.cell_size)
    }
}

#[inline]
pub fn frame_length(seconds: f32) -> f32 {
    if seconds > 0.0 { seconds.min(10.0) } else { 0.0 }
}
