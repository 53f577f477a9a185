//! Crowds beside one another, as tables.

use crate::analysis::{CrowdRows, MovementAnswer, Region, Regions};
use crate::model::{Grid, Value};

impl Region {
    pub fn name(&self, names: &[String]) -> String {
        let inside = Vec::from_iter(
            names.iter().zip(&self.inside).filter(|(_, is)| **is).map(|(name, _)| name.clone()),
        );
        match (inside.len(), names.len()) {
            (1, _) if inside[0] == "Everyone" => "Everyone else".to_owned(),
            (2, 2) => "Both".to_owned(),
            (3, 3) => "All three".to_owned(),
            (4, _) => "All four".to_owned(),
            _ => format!("{} only", crate::words::listed(&inside, "and")),
        }
    }
}

impl MovementAnswer {
    pub fn grid(&self) -> Grid {
        Grid::default()
            .texts("change", ["entered", "stayed", "left"])
            .counts("users", [self.entered, self.stayed, self.left])
    }
}

impl CrowdRows {
    pub fn grid(&self, measure_names: &[String]) -> Grid {
        let figures = || self.0.iter().map(|row| row.figures.as_ref().ok());
        let mut grid = Grid::default()
            .texts("crowd", self.0.iter().map(|row| &row.name))
            .counts("users", figures().map(|figures| figures.map(|(users, _)| *users)));
        for (at, name) in measure_names.iter().enumerate() {
            let of = || figures().map(|figures| figures.map(|(_, measures)| &measures[at]));
            grid = grid
                .numbers(format!("{name}: total"), of().map(|measure| measure?.sum))
                .numbers(format!("{name}: mean"), of().map(|measure| measure?.mean))
                .values(format!("{name}: median"), of().map(|measure| measure?.quantiles.first().cloned()));
        }
        let errors = Vec::from_iter(
            self.0.iter().map(|row| row.figures.as_ref().err().map(|error| Value::text(error.to_string()))),
        );
        if errors.iter().any(Option::is_some) { grid.values("error", errors) } else { grid }
    }
}

impl Regions {
    pub fn grid(&self, names: &[String]) -> Grid {
        let side = |region: &Region, inside: bool| {
            let chosen = names.iter().zip(&region.inside).filter(|(_, is)| **is == inside);
            Vec::from_iter(chosen.map(|(name, _)| name.as_str())).join("; ")
        };
        Grid::default()
            .texts("in", self.0.iter().map(|region| side(region, true)))
            .texts("not in", self.0.iter().map(|region| side(region, false)))
            .counts("users", self.0.iter().map(|region| region.users))
    }
}
