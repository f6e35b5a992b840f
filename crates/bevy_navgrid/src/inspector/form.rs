//! Rows of settings, each with its unit, its tooltip, its reset and its error.

use std::{fmt::Debug, ops::RangeInclusive};

use bevy::prelude::*;
use bevy_egui::egui::{self, emath::Numeric};
use navgrid::{InputError, Projection};

use crate::{asset::help::help_for, debug::screen::unit_of};

pub struct Form<'a> {
    pub ui: &'a mut egui::Ui,
    /// The path of the struct whose fields these are, with a dot after it.
    prefix: String,
    error: Option<&'a InputError>,
    pub projection: Projection,
}

/// `max_floors` is shown as "Max floors".
pub fn label_of(field: &str) -> String {
    let words = field.replace('_', " ");
    words[..1].to_uppercase() + &words[1..]
}

pub fn show_error(ui: &mut egui::Ui, text: impl ToString) {
    ui.colored_label(ui.visuals().warn_fg_color, text.to_string());
}

/// Three boxes for x, y and z.
pub fn edit_point(ui: &mut egui::Ui, name: &str, point: &mut Vec3) {
    ui.horizontal(|ui| {
        for (axis, value) in ["x ", "y ", "z "].into_iter().zip(point.as_mut()) {
            ui.add(
                egui::DragValue::new(value)
                    .speed(0.05)
                    .prefix(axis)
                    .custom_formatter(|value, _| format!("{value:.2}")),
            );
        }
        ui.label(name);
    });
}

impl<'a> Form<'a> {
    pub fn new(ui: &'a mut egui::Ui, error: Option<&'a InputError>) -> Self {
        Self { ui, prefix: String::new(), error, projection: default() }
    }

    /// A group that folds. `path` leads from this form's struct to the group's, with a dot after it.
    pub fn group(&mut self, title: &str, path: &str, is_open: bool, fill: impl FnOnce(&mut Form)) {
        let (prefix, error) = (format!("{}{path}", self.prefix), self.error);
        let projection = self.projection.clone();
        let header = egui::CollapsingHeader::new(title)
            .id_salt((&prefix, path.is_empty().then_some(title)))
            .default_open(is_open);
        header.show(self.ui, |ui| fill(&mut Form { ui, prefix, error, projection }));
    }

    /// One row, with a button that puts `default` back.
    pub fn row<T: PartialEq>(
        &mut self,
        field: &str,
        value: &mut T,
        default: T,
        edit: impl FnOnce(&mut egui::Ui, &mut T) -> egui::Response,
    ) {
        self.ui.push_id(field, |ui| {
            ui.horizontal(|ui| {
                let reset = ui
                    .add_enabled(*value != default, egui::Button::new("⟲").small())
                    .on_hover_text("Reset to the default");
                reset.widget_info(|| {
                    egui::WidgetInfo::labeled(
                        egui::WidgetType::Button,
                        true,
                        format!("Reset {field}"),
                    )
                });
                let response = edit(ui, value);
                help_for(field).map(|help| response.on_hover_text(help));
                if reset.clicked() {
                    *value = default;
                }
            })
        });
        self.explain(field);
    }

    /// Shows the error, if it is about this field.
    pub fn explain(&mut self, field: &str) {
        if let Some(error) =
            self.error.filter(|error| error.field.strip_prefix(&self.prefix) == Some(field))
        {
            show_error(self.ui, format!("This {}.", error.problem));
        }
    }

    /// A slider over the usual values. Any other can be typed.
    pub fn number<T: Numeric>(
        &mut self,
        field: &str,
        unit: &str,
        range: RangeInclusive<T>,
        value: &mut T,
        default: T,
    ) {
        self.row(field, value, default, |ui, value| {
            ui.add(slider(value, range).suffix(unit).text(label_of(field)))
        });
    }

    /// The same for a length in the game's units. The range and the default are in metres.
    pub fn length(
        &mut self,
        field: &str,
        range: RangeInclusive<f32>,
        value: &mut f32,
        default: f32,
    ) {
        let [least, most, default] =
            self.projection.to_game([*range.start(), *range.end(), default]);
        self.number(field, unit_of(&self.projection), least..=most, value, default);
    }

    pub fn switch(&mut self, field: &str, value: &mut bool, default: bool) {
        self.row(field, value, default, |ui, value| ui.checkbox(value, label_of(field)));
    }

    pub fn choice<T: Copy + Debug + Default + PartialEq>(
        &mut self,
        field: &str,
        choices: &[T],
        value: &mut T,
    ) {
        self.row(field, value, T::default(), |ui, value| {
            choices.iter().for_each(|choice| {
                drop(ui.selectable_value(value, *choice, format!("{choice:?}")))
            });
            ui.label(label_of(field))
        });
    }
}

pub fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> egui::Slider<'_> {
    let is_wide =
        range.start().to_f64() > 0.0 && range.end().to_f64() / range.start().to_f64() >= 20.0;
    egui::Slider::new(value, range)
        .logarithmic(is_wide)
        .clamping(egui::SliderClamping::Never)
        .update_while_editing(false)
}
