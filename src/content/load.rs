//! Reads a content file and those that it includes into one document.

use super::def::ContentDef;
use super::{Builtins, Content, Fingerprint, compile};
use crate::anim::{Character, GltfOptions};
use crate::document::{Document, OneOrMany, Place, Problems, Report};
use crate::error::error;
use crate::files::{self, Files, MemoryFiles};
use crate::ground::{Cell, Ground, GroundExtras};
use crate::{Result, builtin, limits, math};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What a host changes about content as it loads it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Scales the scenario's armies to this total.
    pub agents: Option<usize>,
    /// Replaces the ground with a Moving AI map, and fits the scenario onto it.
    pub map: Option<String>,
    /// Replaces the ground, and leaves the scenario where it is.
    pub ground: Option<Arc<Ground>>,
    /// Replaces the file of every character.
    pub character_file: Option<String>,
    /// Characters that the host has built, by their names in the content.
    pub characters: BTreeMap<String, Character>,
    /// How glTF files are read.
    pub gltf: GltfOptions,
    /// With this, a character that has no file is no problem, and is listed here. Such content is not fit to run.
    pub(crate) absent_characters: Option<Arc<parking_lot::Mutex<Vec<String>>>>,
    /// Whether the files have come out of a save or a replay.
    pub(crate) is_stored: bool,
}

/// A ground's origin, cell size, size, cells and heights.
type StoredGround = ([f32; 2], f32, [usize; 2], Vec<u8>, Vec<f32>);

/// The files and options of a load, which a recording carries so that it plays anywhere.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bundle {
    pub files: MemoryFiles,
    path: String,
    agents: Option<usize>,
    map: Option<String>,
    character_file: Option<String>,
    ground: Option<StoredGround>,
    #[serde(default)]
    under_seams: BTreeMap<usize, u8>,
    #[serde(default)]
    ground_extras: GroundExtras,
}

impl Bundle {
    pub fn load(&self) -> Result<Arc<Content>> {
        let ground = |(origin, cell_size, size, cells, heights): &StoredGround| {
            let mut ground = Ground::new(*origin, *cell_size, *size, Cell::WALL)?;
            ground.set_cells(cells)?;
            ground.set_under_seams(&self.under_seams);
            if !heights.is_empty() {
                ground.set_heights(heights)?;
            }
            ground.set_extras(&self.ground_extras).map(|()| Arc::new(ground))
        };
        let options = LoadOptions {
            agents: self.agents,
            map: self.map.clone(),
            ground: self.ground.as_ref().map(ground).transpose()?,
            character_file: self.character_file.clone(),
            characters: BTreeMap::new(),
            absent_characters: None,
            is_stored: true,
            // It can reach only what the bundle holds.
            gltf: GltfOptions { allow_outside_folder: true },
        };
        Content::load_from(&self.files, &self.path, &options)
    }
}

/// Keeps a copy of each file that is read, and of each link that leads to one.
struct Keeper<'a> {
    source: &'a dyn Files,
    kept: RefCell<MemoryFiles>,
    /// The path under which each file is kept, by its real path. A real path says where the game is installed, so a
    /// save has one only where nothing else leads to the file.
    spellings: RefCell<BTreeMap<String, String>>,
    builtin_hashes: RefCell<BTreeMap<String, u64>>,
}

impl Files for Keeper<'_> {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let bytes = builtin::read(self.source, path, limit)?;
        if builtin::is_builtin(path) {
            self.builtin_hashes.borrow_mut().insert(path.into(), math::hash(0, &bytes));
        }
        let spelling = self.real_path(path);
        self.kept.borrow_mut().insert(spelling.as_deref().unwrap_or(path), bytes.clone());
        Ok(bytes)
    }

    fn escapes(&self, path: &str, folder: &str) -> bool {
        self.source.escapes(path, folder)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        let real = self.source.real_path(path)?;
        let plain = files::normalize(path);
        let plain_leads_there = self.source.real_path(&plain).as_ref() == Some(&real);
        let first = if plain_leads_there { plain.clone() } else { files::normalize(&real) };
        let spelling = self.spellings.borrow_mut().entry(real).or_insert(first).clone();
        if spelling != plain {
            self.kept.borrow_mut().link(path, &spelling);
        }
        Some(spelling)
    }
}

/// The tables of named definitions, with what one of them is called. Files add to these; any other key is set once.
const TABLES: [(&str, &str); 14] = [
    ("variables", "variable"),
    ("teams", "team"),
    ("characters", "character"),
    ("machines", "machine"),
    ("trees", "tree"),
    ("stats", "stat"),
    ("damage_types", "damage type"),
    ("effects", "effect"),
    ("zones", "zone"),
    ("units", "unit"),
    ("prefabs", "prefab"),
    ("templates", "template"),
    ("ground_kinds", "ground kind"),
    ("movement", "movement"),
];

/// How messages and fingerprints name a definition.
pub(super) fn key(what: &str, name: &str) -> String {
    format!("{what} {name:?}")
}

struct Loader<'a> {
    files: &'a dyn Files,
    schema: Json,
    merged: Document,
    report: Report,
    /// Whether a file could not be read at all, so that what it defines is unknown.
    incomplete: bool,
    seen: Vec<String>,
    including: Vec<String>,
    builtin_roots: BTreeSet<String>,
}

pub(super) fn load(files: &dyn Files, path: &str, options: &LoadOptions) -> Result<Content> {
    let keeper = Keeper {
        source: files,
        kept: RefCell::default(),
        spellings: RefCell::default(),
        builtin_hashes: RefCell::default(),
    };
    let schema = schemars::schema_for!(ContentDef).to_value();
    let mut loader = Loader {
        files: &keeper,
        schema,
        merged: Document::default(),
        report: Report::default(),
        incomplete: false,
        seen: Vec::new(),
        including: Vec::new(),
        builtin_roots: BTreeSet::new(),
    };
    loader.merged.value = Json::Object(Default::default());
    loader.read(path)?;
    let Loader { merged, mut report, incomplete, builtin_roots, .. } = loader;
    let mut problems = Problems::new(options.is_stored);
    let def = if incomplete { None } else { merged.convert::<ContentDef>(&mut report) };
    let content =
        def.map(|def| compile::compile(&def, (&merged, &keeper), options, fingerprint(&merged.value), &mut problems));
    report.note_all(&merged, problems);
    let mut content = report.finish(content)?;
    content.builtins = Builtins {
        roots: builtin_roots,
        files: keeper.builtin_hashes.into_inner(),
        keys: builtin_keys(&merged, options),
    };
    let stored = |ground: &Arc<Ground>| {
        let (cells, heights) = ground.contents();
        (ground.origin(), ground.cell_size(), ground.size(), cells, heights)
    };
    content.bundle = options.characters.is_empty().then(|| Bundle {
        files: keeper.kept.into_inner(),
        path: path.into(),
        agents: options.agents,
        map: options.map.clone(),
        character_file: options.character_file.clone(),
        ground: options.ground.as_ref().map(stored),
        under_seams: options.ground.as_ref().map(|ground| ground.under_seams().clone()).unwrap_or_default(),
        ground_extras: options.ground.as_ref().map(|ground| ground.extras()).unwrap_or_default(),
    });
    Ok(content)
}

/// Hashes values as they were written, so that a key which a later release adds changes no hash.
fn hash(value: &Json) -> u64 {
    match value {
        Json::Object(table) => {
            table.iter().fold(1, |sum, (key, value)| sum.wrapping_add(math::hash(hash(value), key.as_bytes())))
        }
        Json::Array(items) => items.iter().fold(2, |seed, item| math::mix(seed, hash(item))),
        Json::Number(number) => math::mix(3, number.as_f64().unwrap_or(0.0).to_bits()),
        other => math::hash(4, other.to_string().as_bytes()),
    }
}

/// Characters and ground are added by the compiler, from their data and not from their paths.
fn fingerprint(merged: &Json) -> Fingerprint {
    let table = |(table, what): (&str, &'static str)| {
        merged[table].as_object().into_iter().flatten().map(move |(name, value)| (key(what, name), hash(value)))
    };
    let singles = [("scenario", "the scenario"), ("fog", "the fog"), ("spawn_limit", "the spawn limit")];
    let singles = singles.into_iter().filter_map(|(section, key)| Some((key.to_owned(), hash(merged.get(section)?))));
    TABLES.into_iter().flat_map(table).chain(singles).collect()
}

/// The keys of the fingerprint that follow from built-in files alone.
fn builtin_keys(merged: &Document, options: &LoadOptions) -> BTreeSet<String> {
    let is_builtin = |place: &Place| builtin::is_builtin(merged.file(place));
    let mut keys = BTreeSet::new();
    for (table, what) in TABLES {
        for name in merged.value[table].as_object().into_iter().flat_map(|table| table.keys()) {
            let replaced =
                table == "characters" && (options.character_file.is_some() || options.characters.contains_key(name));
            if !replaced && is_builtin(&compile::at(table, name)) {
                keys.insert(key(what, name));
            }
        }
    }
    let singles = [
        ("scenario", "the scenario", false),
        ("scenario", "the number of agents", options.agents.is_some()),
        ("ground", "the ground", options.map.is_some() || options.ground.is_some()),
        ("tick_rate", "the tick rate", false),
        ("fog", "the fog", false),
        ("spawn_limit", "the spawn limit", false),
    ];
    for (section, key, replaced) in singles {
        if !replaced && !merged.value[section].is_null() && is_builtin(&Place::default().of(section)) {
            keys.insert(key.into());
        }
    }
    keys
}

impl Loader<'_> {
    /// Fails if the file cannot be read. All that is wrong within it goes into the report.
    fn read(&mut self, path: &str) -> Result<()> {
        let bytes = self.files.read(path, limits::CONTENT_BYTES)?;
        self.seen.push(self.identity(path));
        if builtin::is_builtin(path) && !self.including.iter().any(|open| builtin::is_builtin(open)) {
            self.builtin_roots.insert(path.into());
        }
        let mut document = match Document::parse(path, &bytes) {
            Ok(document) => document,
            Err(error) => {
                self.incomplete = true;
                self.report.note(error);
                return Ok(());
            }
        };
        document.check(&self.schema, &mut self.report);
        let mut problems = Problems::default();
        self.including.push(self.identity(path));
        for (index, name) in
            OneOrMany::deserialize(&document.value["include"]).unwrap_or_default().as_slice().iter().enumerate()
        {
            let included = self.include(&files::beside(self.files, path, name));
            self.incomplete |= problems.check(&Place::default().of("include").of(index), included).is_none();
        }
        self.including.pop();
        self.merge(&mut document, &mut problems);
        self.report.note_all(&document, problems);
        Ok(())
    }

    /// What is the same for all paths of one file.
    fn identity(&self, path: &str) -> String {
        self.files.real_path(path).unwrap_or_else(|| files::normalize(path))
    }

    fn include(&mut self, path: &str) -> Result<()> {
        let identity = self.identity(path);
        if let Some(start) = self.including.iter().position(|open| *open == identity) {
            Err(error!(
                Format,
                "these files include each other in a cycle: {} includes {path}",
                self.including[start..].join(" includes ")
            ))
        } else if self.seen.contains(&identity) {
            Ok(())
        } else if self.including.len() >= limits::INCLUDE_DEPTH {
            Err(error!(Limit, "includes may be nested at most {} deep", limits::INCLUDE_DEPTH))
        } else if self.seen.len() >= limits::CONTENT_FILES {
            Err(error!(Limit, "content may have at most {} files", limits::CONTENT_FILES))
        } else {
            self.read(path)
        }
    }

    fn merge(&mut self, document: &mut Document, problems: &mut Problems) {
        let Json::Object(top) = document.value.take() else { return };
        for (section, value) in
            top.into_iter().filter(|(key, _)| !["include", "version", "$schema"].contains(&key.as_str()))
        {
            let place = Place::default().of(&section);
            let mut add = |merged: &mut Document, name: Option<&str>, what: String, value: Json| {
                let place = name.map_or(place.clone(), |name| place.of(name));
                let own = &mut merged.value[&section];
                let own = if let Some(name) = name { &mut own[name] } else { own };
                if own.is_null() {
                    *own = value;
                    merged.adopt_lines(document, &place);
                } else if name.is_some() || *own != value {
                    problems.add(&place, error!(Format, "{what} is already defined at {}", merged.position(&place)));
                }
            };
            match (TABLES.iter().find(|table| table.0 == section), value) {
                (Some((_, what)), Json::Object(table)) => table
                    .into_iter()
                    .for_each(|(name, value)| add(&mut self.merged, Some(&name), key(what, &name), value)),
                (Some(_), _) => self.incomplete = true,
                (None, value) => add(&mut self.merged, None, format!("`{section}`"), value),
            }
        }
    }
}
