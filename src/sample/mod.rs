//! The seeded generator of the sample shop and of the benchmark workload.
