//! Crowd text: the written form of rules, measures, filters and formulas.
