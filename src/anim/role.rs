//! Finds the clip that does a job, under the names that character packs use.
//!
//! A name is split into words, so that `AnimalArmature|Gallop`, `run_root.001` and `RunForward` all hold a word for
//! running. Of the clips with such a word, the plainest wins.

use super::{Character, Clip};
use crate::Result;
use crate::error::bail;

/// A job that a clip does in nearly every game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClipRole {
    /// Standing about. Every other role falls back to it in the end.
    Idle,
    /// Walking forward. It falls back to `run`.
    Walk,
    /// Running forward. It falls back to `walk`.
    Run,
    /// A blow at close quarters. It falls back to `shoot`.
    Attack,
    /// A shot, a throw or a spell. It falls back to `attack`.
    Shoot,
    /// Being hit.
    Hit,
    /// Dying. It falls back to `hit`.
    Death,
    /// A greeting or a cheer.
    Wave,
}

/// The clip that a character has for a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoleClip {
    /// Its index.
    pub clip: usize,
    /// The role that it was made for. If that is not the one asked for, it stands in.
    pub made_for: ClipRole,
}

/// Words that make a clip something other than the plain action.
const OTHER_ACTIONS: &[&str] = &[
    "to",
    "start",
    "stop",
    "turn",
    "jump",
    "jumping",
    "air",
    "land",
    "sit",
    "sitting",
    "lie",
    "lying",
    "sleep",
    "pose",
    "block",
    "reload",
    "wheelchair",
    "climb",
    "climbing",
    "revive",
];
/// Words that make a clip a variant, which is taken only for want of the plain one.
const VARIANTS: &[&str] = &[
    "crouch",
    "crouched",
    "crouching",
    "sneak",
    "swim",
    "swimming",
    "fly",
    "flying",
    "injured",
    "wounded",
    "spin",
    "spinning",
    "combo",
    "kick",
    "aim",
    "aiming",
    "2h",
    "dualwield",
];
/// Words that make a walk or a run go some other way than forward.
const DIRECTIONS: &[&str] =
    &["back", "backward", "backwards", "bwd", "strafe", "strafing", "left", "right", "l", "r", "side", "sideways"];

impl ClipRole {
    /// Every role.
    pub const ALL: &[Self] =
        &[Self::Idle, Self::Walk, Self::Run, Self::Attack, Self::Shoot, Self::Hit, Self::Death, Self::Wave];

    /// As a definition writes it.
    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    /// The words that name such a clip, the surest first.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Idle => &["idle", "idling", "stand", "breathe", "breathing", "survey", "wait", "standing", "static"],
            Self::Walk => &["walk", "walking", "walkcycle", "march", "trot", "move", "moving"],
            Self::Run => &["run", "running", "runcycle", "gallop", "jog", "jogging", "sprint", "sprinting"],
            Self::Attack => &[
                "attack",
                "attacking",
                "atk",
                "slash",
                "punch",
                "punching",
                "strike",
                "stab",
                "swing",
                "chop",
                "bite",
                "headbutt",
                "melee",
                "kick",
                "kicking",
            ],
            Self::Shoot => &["shoot", "shooting", "shot", "fire", "firing", "throw", "cast", "spell", "spellcast"],
            Self::Hit => &[
                "hit", "hitreact", "gethit", "hurt", "damage", "damaged", "flinch", "pain", "impact", "react",
                "reaction",
            ],
            Self::Death => &["death", "die", "dying", "dead", "died", "defeat", "killed"],
            Self::Wave => &["wave", "waving", "cheer", "cheering", "victory", "greet", "hello", "taunt", "yes"],
        }
    }

    fn fallbacks(self) -> &'static [Self] {
        match self {
            Self::Idle => &[],
            Self::Walk => &[Self::Run, Self::Idle],
            Self::Run => &[Self::Walk, Self::Idle],
            Self::Attack => &[Self::Shoot, Self::Idle],
            Self::Shoot => &[Self::Attack, Self::Idle],
            Self::Death => &[Self::Hit, Self::Idle],
            Self::Hit | Self::Wave => &[Self::Idle],
        }
    }

    /// How far a name is from the plain name of this role. `None` if it names something else.
    fn distance(self, name: &Words) -> Option<Distance> {
        let rank = self.words().iter().position(|word| name.has(&[word]))?;
        (!self.is_ruled_out(name)).then(|| Distance { is_variant: self.is_variant(name), rank, words: name.0.len() })
    }

    /// `Idle_HitReact` is no idle, `Run_Shoot` is no run, and `Melee_Idle` is no attack.
    fn is_ruled_out(self, name: &Words) -> bool {
        let is_other = match self {
            Self::Idle => {
                let acts = name.tells(&[Self::Walk, Self::Run, Self::Attack, Self::Shoot, Self::Wave]);
                name.tells(&[Self::Hit, Self::Death]) || (acts && !name.has(&["idle"]))
            }
            Self::Walk | Self::Run => {
                name.has(DIRECTIONS) || name.tells(&[Self::Attack, Self::Shoot, Self::Hit, Self::Death])
            }
            Self::Attack => name.tells(&[Self::Death]) || (name.has(&["idle"]) && !name.has(&["attack"])),
            Self::Shoot | Self::Hit => name.tells(&[Self::Death]),
            Self::Death | Self::Wave => false,
        };
        is_other || name.has(OTHER_ACTIONS)
    }

    fn is_variant(self, name: &Words) -> bool {
        let is_mixed = match self {
            Self::Idle => name.tells(&[Self::Walk, Self::Run, Self::Attack, Self::Shoot, Self::Wave]),
            Self::Walk | Self::Run => false,
            Self::Attack => name.tells(&[Self::Walk, Self::Run, Self::Shoot, Self::Hit]) || name.has(&["ranged"]),
            Self::Shoot => name.tells(&[Self::Walk, Self::Run]) || name.has(&["spell", "spellcast"]),
            Self::Hit => name.tells(&[Self::Walk, Self::Run, Self::Attack]),
            Self::Death | Self::Wave => name.tells(&[Self::Walk, Self::Run]),
        };
        is_mixed || name.has(VARIANTS)
    }
}

/// The earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_variant: bool,
    /// The place of the name's best word among the role's.
    rank: usize,
    words: usize,
}

/// The words of a name, in lower case.
struct Words(Vec<String>);

impl Words {
    /// A word ends at punctuation, at a capital after a small letter, and at a digit after a letter.
    fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut before = ' ';
        for letter in name.chars() {
            let starts_word = (before.is_ascii_lowercase() && letter.is_ascii_uppercase())
                || (before.is_ascii_alphabetic() && letter.is_ascii_digit());
            if starts_word {
                spaced.push(' ');
            }
            spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
            before = letter;
        }
        Self(spaced.split_whitespace().map(String::from).collect())
    }

    /// The part of a clip's name that says what it does, or else its file's name. Mixamo calls every clip `mixamo.com`.
    fn of_clip(clip: &Clip) -> Self {
        let action = match clip.name().split('|').collect::<Vec<_>>()[..] {
            // An FBX file's take comes before its layer.
            [.., take, layer] if layer.contains("Layer") => take,
            // Blender writes the armature's name first, and `Fire_Imp|Idle` is no shot.
            [.., action] => action,
            [] => "",
        };
        let words = Self::of(action);
        match &clip.file_stem {
            Some(stem) if !words.tells(ClipRole::ALL) => Self::of(stem),
            _ => words,
        }
    }

    fn has(&self, any_of: &[&str]) -> bool {
        self.0.iter().any(|word| any_of.contains(&word.as_str()))
    }

    fn tells(&self, any_of: &[ClipRole]) -> bool {
        any_of.iter().any(|role| self.has(role.words()))
    }
}

impl Character {
    /// The clip that was made for a role, going by its name.
    pub(super) fn made_for(&self, role: ClipRole) -> Option<usize> {
        let candidate = |(index, clip): (usize, &std::sync::Arc<Clip>)| {
            Some((clip.duration() == 0.0, role.distance(&Words::of_clip(clip))?, index))
        };
        self.clips().iter().enumerate().filter_map(candidate).min().map(|(_, _, index)| index)
    }

    /// The clip for a role, going by its name, or one that can stand in for it. It fails only if there is no idle.
    pub fn find_role(&self, role: ClipRole) -> Result<RoleClip> {
        for &made_for in [role].iter().chain(role.fallbacks()) {
            if let Some(clip) = self.made_for(made_for) {
                return Ok(RoleClip { clip, made_for });
            }
        }
        let name = |index| format!("{:?}", self.clip_name(index));
        let mut names: Vec<String> = (0..self.clips().len().min(12)).map(name).collect();
        match self.clips().len() {
            0 => bail!(NotFound, "the character has no clips, and needs at least an idle"),
            count if count > names.len() => names.push(format!("and {} more", count - names.len())),
            _ => {}
        }
        bail!(NotFound, "no clip's name says that it is an idle; choose one with `names`, from {}", names.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anim::{Joint, Skeleton};

    fn with_clips(names: &str) -> Character {
        let mut character = Character::new(Skeleton::new(&[Joint::default()], &[]).unwrap());
        for name in names.split(", ") {
            character.add_clip(name, &[]).unwrap();
        }
        character
    }

    /// The clips for idle, walk, run, attack, shoot, hit and death, with a star on each that stands in.
    fn found(names: &str) -> String {
        let character = with_clips(names);
        let describe = |&role: &ClipRole| {
            let found = character.find_role(role).unwrap();
            format!("{}{}", character.clips()[found.clip].name(), if found.made_for == role { "" } else { "*" })
        };
        ClipRole::ALL[..7].iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn the_plainest_clip_wins_however_a_pack_spells_its_names() {
        assert_eq!(
            found(
                "Fire_Imp|Jump_toIdle, Fire_Imp|Idle_HitReact1, Fire_Imp|Idle_2, Fire_Imp|Idle, Fire_Imp|Gallop_Jump, \
                 Fire_Imp|Gallop, Fire_Imp|Attack_Kick, Fire_Imp|Attack_Headbutt, Fire_Imp|Walk, Fire_Imp|Death"
            ),
            "Fire_Imp|Idle, Fire_Imp|Walk, Fire_Imp|Gallop, Fire_Imp|Attack_Headbutt, Fire_Imp|Attack_Headbutt*, \
             Fire_Imp|Idle_HitReact1, Fire_Imp|Death"
        );
        assert_eq!(
            found("static, idle, walk, sprint, die, holding-right-shoot, attack-kick-left, attack-melee-right"),
            "idle, walk, sprint, attack-melee-right, holding-right-shoot, idle*, die"
        );
        assert_eq!(
            found(
                "Run_Back, Run_Shoot, Run_Left, RunForward, Idle_Gun_Shoot, Gun_Shoot, Idle_Gun, HitRecieve, \
                 Sword_Slash, Death01, Crouch_Walk, Walk_Loop"
            ),
            "Idle_Gun, Walk_Loop, RunForward, Sword_Slash, Gun_Shoot, HitRecieve, Death01"
        );
        assert_eq!(
            found(
                "Standing React Death Left, Standing Melee Attack, Standing Idle, Standing Run Forward, Hit Reaction"
            ),
            "Standing Idle, Standing Run Forward*, Standing Run Forward, Standing Melee Attack, Standing Melee Attack*, \
             Hit Reaction, Standing React Death Left"
        );
    }

    #[test]
    fn only_an_idle_is_needed() {
        assert_eq!(found("Melee_Idle, Walk_Backwards"), format!("Melee_Idle{}", ", Melee_Idle*".repeat(6)));
        let error = with_clips("Dance, Walk").find_role(ClipRole::Death).unwrap_err().to_string();
        assert!(error.contains("idle") && error.contains("\"Dance\", \"Walk\""), "{error}");
    }
}
