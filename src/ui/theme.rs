//! Colours, fonts and sizes, named by purpose. No other file spells a colour.

use std::sync::Arc;

use eframe::egui::{
    Color32, Context, CornerRadius, CursorIcon, FontData, FontDefinitions, FontFamily, FontId, Margin,
    Shadow, Stroke, Style, TextStyle, Theme, Ui, vec2,
};

pub const SMALL: f32 = 11.5;
pub const BODY: f32 = 13.0;
pub const HEADING: f32 = 15.0;
pub const FIGURE: f32 = 22.0;
pub const BUTTON_HEIGHT: f32 = 30.0;
pub const CHIP_HEIGHT: f32 = 22.0;
pub const ROW_HEIGHT: f32 = 25.0;
/// Between cards, and between the things in a row.
pub const GAP: f32 = 8.0;
pub const CARD_RADIUS: u8 = 8;
pub const CONTROL_RADIUS: u8 = 6;
const BOLD: &str = "bold";

pub struct Palette {
    /// Cards, bars, dialogs and the fields pane.
    pub surface: Color32,
    /// Behind the rule cards.
    pub pane: Color32,
    /// Behind the figures.
    pub canvas: Color32,
    pub border: Color32,
    pub control_border: Color32,
    pub hover: Color32,
    pub text: Color32,
    pub muted: Color32,
    /// The crowd's marks, and the main button.
    pub accent: Color32,
    pub on_accent: Color32,
    pub link: Color32,
    pub chip: Color32,
    pub chip_text: Color32,
    /// The small bars beside values.
    pub accent_soft: Color32,
    /// The marks of whoever the crowd is compared against.
    pub baseline: Color32,
    /// Grid lines, and the empty part of a bar.
    pub track: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    pub shadow: Color32,
    /// Dims the window behind a dialog.
    pub backdrop: Color32,
    /// For up to four crowds or series side by side.
    pub series: [Color32; 4],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}
const LIGHT: Palette = Palette {
    surface: rgb(0xffffff),
    pane: rgb(0xfafbfc),
    canvas: rgb(0xf4f5f8),
    border: rgb(0xe2e5ec),
    control_border: rgb(0xd3d8e2),
    hover: rgb(0xf0f2f7),
    text: rgb(0x1c2230),
    muted: rgb(0x667085),
    accent: rgb(0x3558d6),
    on_accent: rgb(0xffffff),
    link: rgb(0x3558d6),
    chip: rgb(0xeaeffd),
    chip_text: rgb(0x2645b5),
    accent_soft: rgb(0x9db0ef),
    baseline: rgb(0xc5ccdb),
    track: rgb(0xeceff5),
    good: rgb(0x12804a),
    warning: rgb(0xb4531a),
    error: rgb(0xc22f2f),
    shadow: Color32::from_black_alpha(28),
    backdrop: Color32::from_black_alpha(80),
    series: [rgb(0x3558d6), rgb(0xe08a1e), rgb(0x14957f), rgb(0xa04fc9)],
};
const DARK: Palette = Palette {
    surface: rgb(0x1c202a),
    pane: rgb(0x171a22),
    canvas: rgb(0x12151c),
    border: rgb(0x2c323f),
    control_border: rgb(0x3c4455),
    hover: rgb(0x272d3a),
    text: rgb(0xe6e9f0),
    muted: rgb(0x98a2b6),
    accent: rgb(0x4d6fe8),
    on_accent: rgb(0xffffff),
    link: rgb(0x8fa8ff),
    chip: rgb(0x252f52),
    chip_text: rgb(0xb0c2ff),
    accent_soft: rgb(0x4a5fa8),
    baseline: rgb(0x535d74),
    track: rgb(0x282e3b),
    good: rgb(0x4cc38a),
    warning: rgb(0xf0a15c),
    error: rgb(0xff8080),
    shadow: Color32::from_black_alpha(110),
    backdrop: Color32::from_black_alpha(150),
    series: [rgb(0x4d6fe8), rgb(0xe8a04a), rgb(0x35b59f), rgb(0xb97ae0)],
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

pub fn install(ctx: &Context) {
    ctx.set_fonts(fonts());
    ctx.options_mut(|options| options.fallback_theme = Theme::Light);
    ctx.style_mut_of(Theme::Light, |style| restyle(style, &LIGHT));
    ctx.style_mut_of(Theme::Dark, |style| restyle(style, &DARK));
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let files: [(&str, &'static [u8]); 3] = [
        ("regular", include_bytes!("../../assets/fonts/Inter-Regular.otf")),
        (BOLD, include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
        ("icons", lucide_icons::LUCIDE_FONT_BYTES),
    ];
    fonts
        .font_data
        .extend(files.map(|(name, bytes)| (name.to_owned(), Arc::new(FontData::from_static(bytes)))));
    let fallbacks = fonts.families.remove(&FontFamily::Proportional).unwrap_or_default();
    for (family, first) in [(FontFamily::Proportional, "regular"), (FontFamily::Name(BOLD.into()), BOLD)] {
        fonts
            .families
            .insert(family, [vec![first.to_owned(), "icons".to_owned()], fallbacks.clone()].concat());
    }
    fonts
}

fn restyle(style: &mut Style, colors: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, regular(SMALL)),
        (TextStyle::Body, regular(BODY)),
        (TextStyle::Button, regular(BODY)),
        (TextStyle::Heading, bold(HEADING)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, 6.0);
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size = vec2(24.0, CHIP_HEIGHT);
    spacing.menu_margin = Margin::same(6);
    spacing.tooltip_width = 340.0;
    spacing.scroll.bar_width = 7.0;
    spacing.scroll.dormant_handle_opacity = 0.25;

    let visuals = &mut style.visuals;
    visuals.weak_text_color = Some(colors.muted);
    visuals.hyperlink_color = colors.link;
    visuals.warn_fg_color = colors.warning;
    visuals.error_fg_color = colors.error;
    visuals.panel_fill = colors.surface;
    visuals.window_fill = colors.surface;
    visuals.faint_bg_color = colors.pane;
    visuals.extreme_bg_color = colors.track;
    visuals.text_edit_bg_color = Some(colors.surface);
    visuals.window_stroke = Stroke::new(1.0, colors.control_border);
    visuals.menu_corner_radius = CornerRadius::same(CARD_RADIUS);
    visuals.popup_shadow = Shadow { offset: [0, 6], blur: 20, spread: 0, color: colors.shadow };
    visuals.selection.bg_fill = colors.accent_soft.gamma_multiply(0.55);
    visuals.selection.stroke = Stroke::new(1.0, colors.link);
    visuals.text_cursor.stroke = Stroke::new(1.5, colors.link);
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;
    visuals.interact_cursor = Some(CursorIcon::PointingHand);

    let widgets = &mut visuals.widgets;
    for (state, fill, border) in [
        (&mut widgets.noninteractive, colors.surface, colors.border),
        (&mut widgets.inactive, colors.surface, colors.control_border),
        (&mut widgets.hovered, colors.hover, colors.accent_soft),
        (&mut widgets.active, colors.chip, colors.accent),
        (&mut widgets.open, colors.hover, colors.control_border),
    ] {
        state.weak_bg_fill = fill;
        state.bg_fill = colors.baseline;
        state.bg_stroke = Stroke::new(1.0, border);
        state.fg_stroke = Stroke::new(1.0, colors.text);
        state.corner_radius = CornerRadius::same(CONTROL_RADIUS);
        state.expansion = 0.0;
    }
}

pub const ICON: &[u8] = include_bytes!("../../assets/icon.png");
