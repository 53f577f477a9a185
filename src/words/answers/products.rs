//! The analyses of products as tables.

use crate::analysis::{BoughtWithAnswer, FirstProductsAnswer, ProductSharesAnswer};
use crate::model::Grid;

impl ProductSharesAnswer {
    pub fn grid(&self) -> Grid {
        let rows = || self.listed.products.iter();
        Grid::default()
            .values("product", rows().map(|row| Some(row.product.clone())))
            .counts("users", rows().map(|row| row.users))
            .numbers("percent", rows().map(|row| row.share))
            .counts("baseline users", rows().map(|row| row.baseline_users))
            .numbers("baseline percent", rows().map(|row| row.baseline_share))
            .numbers("index", rows().map(|row| row.index))
            .numbers("spend", rows().map(|row| row.spend))
    }
}

impl BoughtWithAnswer {
    pub fn grid(&self) -> Grid {
        let rows = || self.listed.products.iter();
        Grid::default()
            .values("product", rows().map(|row| Some(row.product.clone())))
            .counts("same people", rows().map(|row| row.same_people))
            .numbers("percent", rows().map(|row| row.share))
            .numbers("index", rows().map(|row| row.index))
            .counts("same order", rows().map(|row| row.same_order))
            .counts("next", rows().map(|row| row.next))
            .counts("not yet", rows().map(|row| self.buyers - row.same_people))
    }
}

impl FirstProductsAnswer {
    pub fn grid(&self) -> Grid {
        let rows = || self.listed.products.iter().map(|(_, newcomers)| newcomers);
        Grid::default()
            .values("product", self.listed.products.iter().map(|(product, _)| Some(product.clone())))
            .counts("customers", rows().map(|row| row.customers))
            .counts("repeat buyers", rows().map(|row| row.repeaters))
            .numbers("repeat percent", rows().map(|row| row.repeat_rate))
            .counts("reached the age", rows().map(|row| row.aged))
            .numbers("value", rows().map(|row| row.value))
    }
}
