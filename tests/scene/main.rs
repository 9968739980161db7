//! Known answers for the scene layer, and for the window loop without a display.
#![cfg(all(feature = "window", feature = "formats"))]

mod animation;
mod cameras;
mod clouds;
mod controllers;
mod data_maps;
mod game_loop;
mod input;
mod lighting;
mod materials;
mod renderer;
mod scripts;
mod shapes;
mod sprites;
mod support;
mod texture_cache;
mod transforms;
mod tree;
