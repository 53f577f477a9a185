//! Saves crowds, lists and named measures.
