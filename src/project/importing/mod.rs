//! Imports files into a project, and edits its tables.
