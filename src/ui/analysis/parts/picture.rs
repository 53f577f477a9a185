//! A card as a picture. Its shapes are drawn again off screen, so the picture is whole and sharp whatever the
//! window's size, scrolling and screen. egui gives the triangles; only filling them is done here.

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::layers::ShapeIdx;
use eframe::egui::{Color32, ColorImage, FontDefinitions, Pos2, Rect, Shape, Ui, Vec2};
use eframe::epaint::text::{Fonts, FontsView};
use eframe::epaint::{ClippedShape, Primitive, TessellationOptions, Tessellator, TextOptions, Vertex};
use image::ImageEncoder;

use crate::model::{Error, Result, limits};
use crate::ui::theme::palette;

/// Pixels for each point: sharp on a slide.
const SCALE: f32 = 2.0;
const MARGIN: f32 = 22.0;
const MOST_PIXELS: usize = 100_000_000;

pub struct Picture {
    shapes: Vec<ClippedShape>,
    size: Vec2,
    background: Color32,
    fonts: FontDefinitions,
    text_options: TextOptions,
}

impl Picture {
    /// All that was painted on `ui`'s layer from `first` on, which lies within `contents`.
    pub fn take(ui: &Ui, first: ShapeIdx, contents: Rect) -> Self {
        let area = contents.expand(MARGIN);
        let mut shapes = ui.graphics(|layers| {
            let all = layers.get(ui.layer_id()).into_iter().flat_map(|layer| layer.all_entries());
            Vec::from_iter(all.skip(first.0).cloned())
        });
        shapes
            .iter_mut()
            .for_each(|shape| shape.transform(TSTransform::from_translation(-area.min.to_vec2())));
        let (fonts, text_options) = ui.fonts(|shown| {
            // The system's fonts that the window has needed so far, for other scripts.
            let mut fonts = shown.definitions().clone();
            for found in shown.discovered_fonts() {
                fonts.font_data.insert(found.name.clone(), Arc::new(found.data.clone()));
                fonts.families.values_mut().for_each(|family| family.push(found.name.clone()));
            }
            (fonts, *shown.options())
        });
        Self { shapes, size: area.size(), background: palette(ui).surface, fonts, text_options }
    }

    pub fn draw(&self) -> Result<ColorImage> {
        let size = [self.size.x, self.size.y].map(|side| (side * SCALE).ceil() as usize);
        limits::check("the number of pixels in a picture", size[0] * size[1], MOST_PIXELS)?;
        let (mut fonts, mut shapes) =
            (Fonts::new(self.text_options, self.fonts.clone()), self.shapes.clone());
        shapes
            .iter_mut()
            .for_each(|shape| set_again(&mut shape.shape, &mut fonts.with_pixels_per_point(SCALE)));
        let (glyphs, mut image) = (fonts.image(), ColorImage::filled(size, self.background));
        let mut tessellator =
            Tessellator::new(SCALE, TessellationOptions::default(), glyphs.resolution(), Vec::new());
        for part in tessellator.tessellate_shapes(shapes) {
            let Primitive::Mesh(mesh) = part.primitive else { continue };
            let clip = part.clip_rect.intersect(Rect::from_min_size(Pos2::ZERO, self.size)) * SCALE;
            for corners in mesh.triangles() {
                fill(&mut image, corners.map(|at| mesh.vertices[at as usize]), clip, &glyphs);
            }
        }
        Ok(image)
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (image, mut bytes) = (self.draw()?, Vec::new());
        let [width, height] = image.resolution().map(|side| side as u32);
        let pixels =
            Vec::from_iter(image.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]));
        image::codecs::png::PngEncoder::new(&mut bytes)
            .write_image(&pixels, width, height, image::ExtendedColorType::Rgb8)
            .map_err(|error| Error::invalid(format!("the picture could not be made: {error}")))?;
        Ok(bytes)
    }
}

/// Lays text out again, with glyphs of the picture's own resolution.
fn set_again(shape: &mut Shape, fonts: &mut FontsView) {
    match shape {
        Shape::Vec(shapes) => shapes.iter_mut().for_each(|shape| set_again(shape, fonts)),
        Shape::Text(text) => text.galley = fonts.layout_job((*text.galley.job).clone()),
        _ => {}
    }
}

/// Blends a triangle over the pixels whose centres it covers.
fn fill(image: &mut ColorImage, mut corners: [Vertex; 3], clip: Rect, glyphs: &ColorImage) {
    // Exact for any two triangles that share an edge, so that a pixel on it belongs to just one.
    let side = |from: Pos2, to: Pos2, at: Pos2| {
        let [from, to] = [from, to].map(|end| [f64::from(end.x - at.x), f64::from(end.y - at.y)]);
        from[0] * to[1] - from[1] * to[0]
    };
    corners.iter_mut().for_each(|corner| corner.pos *= SCALE);
    if side(corners[0].pos, corners[1].pos, corners[2].pos) < 0.0 {
        corners.swap(0, 1);
    }
    let [a, b, c] = corners.map(|corner| corner.pos);
    let (edges, area) = ([(b, c), (c, a), (a, b)], side(a, b, c));
    let bounds = Rect::from_points(&[a, b, c]).intersect(clip);
    let span = |from: f32, to: f32, len: usize| from as usize..(to.ceil() as usize).min(len);
    for y in span(bounds.top(), bounds.bottom(), image.height()).filter(|_| area > 0.0) {
        for x in span(bounds.left(), bounds.right(), image.width()) {
            let centre = Pos2::new(x as f32 + 0.5, y as f32 + 0.5);
            let sides = edges.map(|(from, to)| side(from, to, centre));
            let is_inside = |(side, (from, to)): (&f64, &(Pos2, Pos2))| {
                *side > 0.0 || *side == 0.0 && (from.y, from.x) > (to.y, to.x)
            };
            if !sides.iter().zip(&edges).all(is_inside) {
                continue;
            }
            let mixed = |part: &dyn Fn(&Vertex) -> f32| {
                (0..3).map(|at| part(&corners[at]) * (sides[at] / area) as f32).sum::<f32>()
            };
            let texel = |place: f32, len: usize| ((place * len as f32) as usize).min(len - 1);
            let glyph = glyphs[(
                texel(mixed(&|corner| corner.uv.x), glyphs.width()),
                texel(mixed(&|corner| corner.uv.y), glyphs.height()),
            )];
            let [red, green, blue, alpha] =
                [0, 1, 2, 3].map(|channel| mixed(&|corner| corner.color[channel].into()).round() as u8);
            let ink = Color32::from_rgba_premultiplied(red, green, blue, alpha) * glyph;
            image[(x, y)] = image[(x, y)].blend(ink);
        }
    }
}

pub const PICTURED: &str = "pictured";

/// Whether `ui` is being drawn for a picture, in which nothing scrolls and controls have no place.
pub fn is_pictured(ui: &Ui) -> bool {
    ui.stack().iter().any(|level| level.tags().contains(PICTURED))
}
