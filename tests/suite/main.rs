//! The Rust API, as a user sees it. It is one program, so that it links once.

#[path = "../common/crowd.rs"]
mod crowd;
mod glb;
mod network;
mod support;

mod allocation;
mod attacks;
mod buildings;
mod characters;
mod combat;
mod content;
mod crowds;
mod docs;
mod draw_lists;
mod drawing;
mod effects;
mod feet;
mod fitting;
mod floors;
mod fog;
mod fuzzed;
mod ground;
mod joining;
mod levels;
mod links;
mod lockstep;
mod maneuvers;
mod memory;
mod migration;
mod missiles;
mod models;
mod motion;
mod queries;
mod reach;
mod rest;
mod routes;
mod rules;
mod snapshots;
mod stats;
mod targeting;
mod trees;
mod ways;
