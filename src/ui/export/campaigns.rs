//! The record of exports, and what came of each.

use eframe::egui::{Align2, Role, Ui, WidgetInfo};

use super::form::{crowd_ui, line, never_contact_ui};
use crate::analysis::Lift;
use crate::model::{Campaign, Condition, Day, Error, Grid, Logic, same_name};
use crate::project::exporting::{Gate, clipboard_text};
use crate::ui::analysis::grid_ui;
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::shell::Screen;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use crate::words;

const NOTHING_YET: &str = "Nothing has been exported yet. Each export is recorded here. Give one a hold-out, \
    and after the next import you can see what it brought in.";

#[derive(Default)]
pub struct CampaignsDialog {
    /// The latest, unless one was clicked.
    chosen: Option<u32>,
    from: Option<Day>,
    segment: Option<usize>,
    confirms_delete: bool,
}

impl CampaignsDialog {
    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        never_contact_ui(ui, view);
        let campaigns = &view.snapshot.library.campaigns;
        let chosen =
            self.chosen.and_then(|number| campaigns.export(number).ok()).or(campaigns.exports.last());
        let Some(chosen) = chosen else {
            widgets::notice(ui, Tone::Info, NOTHING_YET);
            return;
        };
        widgets::card(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            widgets::scrolling(ui, theme::ROW_HEIGHT * 5.5, |ui| {
                for campaign in campaigns.exports.iter().rev() {
                    if row_ui(ui, campaign, campaign.number == chosen.number) {
                        *self = Self { chosen: Some(campaign.number), ..Self::default() };
                    }
                }
            });
        });
        widgets::scrolling(ui, (ui.content_rect().height() - 420.0).max(120.0), |ui| {
            self.results_ui(ui, view, chosen)
        });
        widgets::dialog_buttons(ui, |ui| self.buttons_ui(ui, view, chosen.number));
    }

    fn results_ui(&mut self, ui: &mut Ui, view: &View, campaign: &Campaign) {
        widgets::strong(ui, &campaign.name);
        crowd_ui(ui, view, &campaign.crowd, campaign.as_of);
        line(ui, "Orders from", |ui| {
            let mut from = self.from.unwrap_or_else(|| campaign.first_new_day());
            if widgets::day_chip(ui, "Orders from", &mut from) {
                self.from = Some(from);
            }
        });
        if !campaign.segments.is_empty() {
            let names = campaign.segments.iter().enumerate().map(|(at, (name, _))| (Some(at), name.as_str()));
            let all = [(None, "all")].into_iter().chain(names);
            line(ui, "Segment", |ui| _ = widgets::choice(ui, "Segment", &mut self.segment, all));
        }
        line(ui, "As a crowd", |ui| crowds_ui(ui, view, campaign));
        let lift = Lift { campaign: campaign.number, from: self.from, segment: self.segment };
        // Having no results yet is the usual state, and no error.
        let answer = view.ask_with("lift", lift, |scope, lift| match scope.ask(lift) {
            Err(Error::Invalid(why)) => Ok(Err(why)),
            other => {
                other.and_then(|answer| Ok(Ok((Gate::clear(scope, answer.grid())?.marked(scope), answer))))
            }
        });
        answer.show(ui, |ui, answer| match answer {
            Ok((table, answer)) => {
                widgets::card(ui, |ui| grid_ui(ui, view, table.grid()));
                answer.verdicts().into_iter().for_each(|verdict| drop(ui.label(verdict)));
                if ui.add(Button::new(Look::Link, "Copy the figures").icon(Icon::Copy)).clicked() {
                    ui.copy_text(clipboard_text(table));
                    view.send(Command::Notify("Copied the table, to paste into a spreadsheet".to_owned()));
                }
            }
            Err(why) => {
                let groups = || campaign.groups.iter();
                let sizes = Grid::default().texts("Group", groups().map(|group| group.label()));
                widgets::card(ui, |ui| {
                    grid_ui(ui, view, &sizes.counts("Users", groups().map(|group| group.users)))
                });
                widgets::notice(ui, Tone::Info, why);
            }
        });
    }

    fn buttons_ui(&mut self, ui: &mut Ui, view: &View, number: u32) {
        if !self.confirms_delete {
            if widgets::primary_button(ui, "Done").clicked() {
                ui.close();
            }
            self.confirms_delete = widgets::button(ui, "Delete this record…").clicked();
            return;
        }
        let delete = ui.add(Button::new(Look::Danger, "Delete")).clicked();
        self.confirms_delete = !(widgets::button(ui, "Keep").clicked() || delete);
        widgets::muted(ui, "Its users will no longer count as contacted.");
        if delete {
            view.send(Command::edit(move |draft| {
                draft.library.campaigns.delete(number);
                Ok(Vec::new())
            }));
        }
    }
}

/// A link for each group, which opens it as a crowd.
fn crowds_ui(ui: &mut Ui, view: &View, campaign: &Campaign) {
    let all = &view.snapshot.library.campaigns.exports;
    let is_alone = all.iter().filter(|own| same_name(&own.name, &campaign.name)).count() == 1;
    for own in
        campaign.groups.iter().filter(|own| widgets::link(ui, &own.label()).clicked()).collect::<Vec<_>>()
    {
        view.send(Command::SetCrowd(Logic::Leaf(Condition::Exported {
            campaign: if is_alone { campaign.name.clone() } else { campaign.number.to_string() },
            held_out: own.held_out,
            group: Some(own.name.clone()).filter(|name| !own.held_out && !name.is_empty()),
        })));
        view.send(Command::GoTo(Screen::Crowd));
        ui.close();
    }
}

/// Returns whether it was clicked.
fn row_ui(ui: &mut Ui, campaign: &Campaign, is_chosen: bool) -> bool {
    let held_out = Some(campaign.users(true)).filter(|users| *users > 0);
    let held_out = held_out.map(|users| format!(", {} held out", words::count(users))).unwrap_or_default();
    let detail =
        format!("{}{held_out}  ·  {}", format::users(campaign.users(false)), words::day(campaign.day));
    let row =
        widgets::row(ui, || WidgetInfo::labeled(Role::Button, true, format!("{}: {detail}", campaign.name)));
    let (colors, font) = (palette(ui), theme::regular(theme::BODY));
    if is_chosen {
        ui.painter().rect_filled(row.rect, 5, colors.chip);
    }
    let rect = row.rect.shrink2([8.0, 0.0].into());
    let used = widgets::paint_text(ui, rect, Align2::RIGHT_CENTER, &detail, font.clone(), colors.muted);
    widgets::paint_text(
        ui,
        rect.with_max_x(used.left() - 12.0),
        Align2::LEFT_CENTER,
        &campaign.name,
        font,
        colors.text,
    );
    row.clicked()
}
