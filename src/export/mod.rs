//! Crowds and tables to files and to SQL.
