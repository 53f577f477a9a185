//! Which menus are open.

use eframe::egui::{Context, Id, Popup, Rect, Ui};

/// The open menus, outermost first, each with the pass in which it was last drawn.
#[derive(Clone, Default)]
struct OpenMenus(Vec<(Id, u64)>);

pub fn with_open<R>(ctx: &Context, work: impl FnOnce(&mut Vec<(Id, u64)>) -> R) -> R {
    let pass = ctx.cumulative_pass_nr();
    ctx.data_mut(|data| {
        let open = &mut data.get_temp_mut_or_default::<OpenMenus>(Id::NULL).0;
        open.retain(|(_, drawn)| drawn + 2 >= pass);
        work(open)
    })
}

pub fn is_any_menu_open(ctx: &Context) -> bool {
    Popup::is_any_open(ctx) || with_open(ctx, |open| !open.is_empty())
}

pub fn is_menu_open(ctx: &Context, id: Id) -> bool {
    with_open(ctx, |open| open.iter().any(|(menu, _)| *menu == id))
}

/// Opens the [`popup`] with this id, in place of any other that was opened from where `ui` is.
pub fn open_menu(ui: &Ui, id: Id) {
    let pass = ui.cumulative_pass_nr();
    ui.data_mut(|data| data.remove::<Rect>(id.with("place")));
    with_open(ui, |open| {
        open.truncate(open.iter().position(|(menu, _)| *menu == ui.layer_id().id).map_or(0, |at| at + 1));
        open.push((id, pass));
    });
}
