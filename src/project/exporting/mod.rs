//! Exports crowds, and keeps the record of it.
