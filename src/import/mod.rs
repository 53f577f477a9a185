//! Files to typed columns: formats, guesses, recipes and the report.
