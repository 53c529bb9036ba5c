//! The Rust API, as a user sees it. It is one program, so that it links once.

#[path = "../common/arena.rs"]
mod arena;
#[path = "../common/commands.rs"]
mod commands;
#[path = "../common/crowd.rs"]
mod crowd;
mod games;
mod glb;
mod network;
#[path = "../common/reading.rs"]
mod reading;
#[allow(dead_code, reason = "the benchmark reads more of it")]
mod served;
mod support;
mod terraces;

mod alike;
mod allocation;
mod answers;
mod attacks;
mod buildings;
mod changes;
mod characters;
mod claims;
mod clips;
mod colonies;
mod combat;
mod content;
mod corners;
mod crowds;
mod docs;
mod draw_lists;
mod drawing;
mod edits;
mod effects;
mod feet;
mod fitting;
mod floors;
mod fog;
mod formations;
mod fuzzed;
mod gaits;
mod goods;
mod ground;
mod joining;
mod levels;
mod links;
mod lockstep;
mod maneuvers;
mod memory;
mod migration;
mod minds;
mod missiles;
mod models;
mod motion;
mod orders;
mod pairs;
mod places;
mod press;
mod queries;
mod random_commands;
mod random_games;
mod reach;
mod referee;
mod rest;
mod riding;
mod rights;
mod routes;
mod rules;
mod served_places;
mod server;
mod sessions;
mod shots;
mod showcases;
mod snapshots;
mod solids;
mod sprites;
mod stats;
mod targeting;
mod trees;
mod turrets;
mod waiting;
mod ways;
