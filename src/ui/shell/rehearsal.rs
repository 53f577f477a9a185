//! While the window is idle, each tab is drawn once where nobody sees it. Its questions load and work out
//! whatever its first opening will need, and the project's cache keeps that within its budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use eframe::egui::{Context, Pos2, RawInput, Rect, vec2};

use crate::model::{Progress, Result, Table};
use crate::project::{Project, Snapshot};
use crate::ui::analysis::Analysis;
use crate::ui::job::guarded;
use crate::ui::places::Places;
use crate::ui::theme;
use crate::ui::view::{Shell, View};
use crate::ui::work::{Answers, OpenProject, ServerAnswers, Tab, Work};

/// With fewer rows, any tab opens at once.
const FEWEST_ROWS: u64 = 500_000;
/// The pause after which the window counts as idle.
const IDLE: Duration = Duration::from_millis(250);
/// How soon it gives way to a click.
const GLANCE: Duration = Duration::from_millis(1);
/// An answer may lead to further questions, but not for ever.
const MOST_PASSES: usize = 6;
/// In order, each with about the most bytes for each row that it adds to the cache. One that might push
/// something out is passed over.
const TABS: [(Tab, u64); 8] = [
    (Tab::Overview, 2),
    (Tab::Profile, 2),
    (Tab::Activity, 2),
    (Tab::Members, 2),
    (Tab::Compare, 2),
    (Tab::Value, 2),
    (Tab::Journeys, 11),
    (Tab::Products, 16),
];
/// Of a UUID, with its place.
const UID_BYTES: u64 = 40;
/// Each tab for the crowd on show; then for another, since much is kept only once a second crowd asks for it.
const SCENES: usize = 2 * TABS.len();

#[derive(Default)]
pub struct Rehearsal {
    /// Of the data that `played` is about.
    revision: u64,
    played: Arc<Played>,
    running: Option<Progress>,
}

#[derive(Default)]
struct Played {
    scenes: AtomicUsize,
    /// The end of the scenes of the last tab that had room. They go on after a click, though they have used some of it.
    with_room: AtomicUsize,
}

struct Stage {
    project: Arc<Project>,
    snapshot: Arc<Snapshot>,
    places: Places,
    work: Work,
    progress: Progress,
}

impl Rehearsal {
    /// Called at the end of each pass. `is_idle` says that no other work is going on.
    pub fn follow(&mut self, open: &OpenProject, places: &Places, is_idle: bool) {
        if self.revision != open.revision {
            *self = Self { revision: open.revision, played: Arc::default(), running: None };
        }
        if !is_idle {
            return self.running.take().iter().for_each(Progress::cancel);
        }
        // A linked project would put questions to its server that nobody has asked.
        let is_linked = open.snapshot.manifest.sample().is_some();
        if is_linked
            || self.running.is_some()
            || rows(&open.snapshot) < FEWEST_ROWS
            || self.played.scenes.load(Relaxed) >= SCENES
        {
            return;
        }
        let stage = Stage {
            project: open.project.clone(),
            snapshot: open.snapshot.clone(),
            places: places.clone(),
            work: open.workspace.work.clone(),
            progress: self.running.insert(Progress::default()).clone(),
        };
        let played = self.played.clone();
        // Any fault shows when the tab is opened.
        std::thread::spawn(move || guarded(|| stage.play(&played)));
    }
}

/// Of the largest table.
fn rows(snapshot: &Snapshot) -> u64 {
    snapshot.manifest.tables.iter().map(Table::rows).max().unwrap_or(0)
}

impl Drop for Rehearsal {
    fn drop(&mut self) {
        self.running.iter().for_each(Progress::cancel);
    }
}

impl Stage {
    fn find_room(&self, bytes: u64) -> bool {
        let cache = self.snapshot.cache();
        if (cache.room() as u64) < bytes {
            cache.shed();
        }
        cache.room() as u64 >= bytes
    }

    fn play(&self, played: &Played) -> Result<()> {
        std::thread::sleep(IDLE);
        self.progress.check()?;
        let ctx = Context::default();
        theme::install(&ctx);
        let (shell, answers, server) =
            (Shell::new(self.places.clone()), Answers::new(&ctx), ServerAnswers::new(&ctx));
        for scene in played.scenes.load(Relaxed)..SCENES {
            let (mut work, mut analysis) = (self.work.clone(), Analysis::default());
            let mut view = View::new(&shell, &self.project, &self.snapshot, &work, &answers, &server, 0);
            let ((tab, bytes), is_second) = (TABS[scene / 2], scene % 2 == 1);
            let orders = self.snapshot.manifest.main_activity().map_or(0, Table::rows);
            let rows = if tab == Tab::Products { orders } else { rows(&self.snapshot) };
            if played.with_room.load(Relaxed) <= scene && self.find_room(bytes * rows) {
                played.with_room.store(scene / 2 * 2 + 2, Relaxed);
            }
            let has_room = scene < played.with_room.load(Relaxed);
            if is_second {
                view.crowd = view.crowd.negated();
            }
            for _ in (0..MOST_PASSES).filter(|_| has_room) {
                let answered = answers.so_far();
                let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(900.0, 4000.0)));
                let input = RawInput { screen_rect, ..RawInput::default() };
                ctx.run_ui(input, |ui| {
                    _ = ui.push_id(scene, |ui| analysis.tab_ui(ui, &view, tab, &mut work))
                })
                .drop_without_applying_deltas();
                while self.progress.check().map(|()| answers.is_working())? {
                    std::thread::sleep(GLANCE);
                }
                if answers.so_far() == answered {
                    break;
                }
            }
            // A top list would otherwise read a chunk of uids for each of its lines.
            let uids = &self.snapshot.manifest.uids;
            if scene == 0 && self.find_room(UID_BYTES * u64::from(uids.len)) {
                (0..uids.chunks.len()).try_for_each(|chunk| {
                    self.progress.check().and_then(|()| self.snapshot.chunk(uids, chunk).map(drop))
                })?;
            }
            played.scenes.store(scene + 1, Relaxed);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{Ladder, Rfm, Scope};
    use crate::model::text::parse_rule;
    use crate::project::importing::{Choices, Source};

    /// The bytes that a new crowd's ladder and RFM grid add to the cache after a rehearsal, and the scenes played.
    fn added_after(progress: Progress) -> (usize, usize) {
        let home = tempfile::tempdir().unwrap();
        let (path, sources) = (
            home.path().join("shop.crowdlens"),
            crate::sample::FILES.map(|(name, bytes)| Source::from_bytes(name, bytes)),
        );
        Project::import_at(&path, &sources, &Choices::default(), &Progress::default()).unwrap();
        let project = Arc::new(Project::open(&path).unwrap());
        let (snapshot, played) = (project.snapshot(), Played::default());
        let places = Places { projects: home.path().into(), settings: home.path().join("settings.json") };
        _ = Stage { project, snapshot: snapshot.clone(), places, work: Work::default(), progress }
            .play(&played);

        let (before, table) = (snapshot.cache().bytes(), snapshot.manifest.main_activity().unwrap().id);
        let crowd = parse_rule("gender = 'Male'", snapshot.catalog()).unwrap();
        let scope = Scope::new(snapshot.clone(), None, Progress::default());
        scope
            .ask(&Rfm { table, crowd: crowd.clone(), against: Default::default(), cuts: Default::default() })
            .unwrap();
        scope.ask(&Ladder { table, crowd, rungs: 10, soon: 60 }).unwrap();
        (snapshot.cache().bytes() - before, played.scenes.into_inner())
    }

    #[test]
    fn it_leaves_little_for_a_first_opening_unless_it_has_given_way() {
        let cancelled = Progress::default();
        cancelled.cancel();
        let ((warm, all), (cold, none)) = (added_after(Progress::default()), added_after(cancelled));
        assert_eq!((all, none), (SCENES, 0));
        assert!(warm * 10 < cold, "{warm} bytes after it, and {cold} without it");
    }
}
