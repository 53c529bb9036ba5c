//! The Rust API, as a user sees it. It is one program, so that it links once.

#[path = "../common/crowd.rs"]
mod crowd;
mod glb;
mod network;
mod support;

mod allocation;
mod characters;
mod combat;
mod content;
mod crowds;
mod docs;
mod draw_lists;
mod drawing;
mod feet;
mod fitting;
mod fuzzed;
mod ground;
mod joining;
mod lockstep;
mod maneuvers;
mod memory;
mod migration;
mod models;
mod motion;
mod reach;
mod rest;
mod routes;
mod rules;
mod snapshots;
mod trees;
