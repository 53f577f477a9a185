//! A question and a snapshot give an answer.
