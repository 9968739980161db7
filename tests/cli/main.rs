//! The `rastrum` command, run as a user would run it.

#![cfg(feature = "cli")]

mod batches;
mod data;
mod explain;
mod outputs;
mod pictures;
mod protection;
mod resources;
mod support;
mod tools;
