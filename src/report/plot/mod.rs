//! Drawing in SVG: a canvas, axes, curves, heat maps and labelled points. Nothing here knows about POMDPs.
//!
//! Colour never carries a meaning alone: series also differ in their markers, and heat maps have one hue and print
//! their numbers. So figures read in grey and for colour-blind readers.

mod axis;
mod canvas;
mod curves;
mod heat;
mod scatter;
mod style;
mod text;

pub(super) use axis::{Axis, Frame};
pub(super) use canvas::{Area, Drawing, WIDTH, draw};
pub(super) use curves::{Curve, Legend, Span, plot_curves};
pub(super) use heat::{HeatMap, Tile};
pub(super) use scatter::{Point, plot_points};
pub(super) use style::{BLUE, GREEN, GREY, INK, Marker, ORANGE, VERMILION};
pub(super) use text::{Text, brief, raised, shorten};
