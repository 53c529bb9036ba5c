// Throng: deterministic gameplay for very large crowds. MIT or Apache-2.0. This file is generated; do not edit it.
//
// These hold for every function:
//
// Status   A call returns THRONG_OK, or changes nothing and leaves a message for throng_last_error().
// Handles  A handle is a struct with one id, passed by value. {0} is null. A null, destroyed or wrong-typed handle is
//          an error, never a crash. A function that writes a handle creates it, and the host destroys it, in any
//          order: an object keeps what it was made from.
// Memory   No call keeps a pointer that it is given. Where one gives a pointer, it says how long that lasts. Text is
//          UTF-8 with a closing NUL. An array with a count of 0 may be null.
// Options  An option struct starts with its size. Fill it with its _defaults() function, or pass null for the defaults.
// Structs  A struct that may grow in a later release is passed with its sizeof, as `size` or `stride`.
// Lists    A function that "lists" writes the number of items to `count`, and the items if they fit in `capacity`.
//          If they do not, it fails with THRONG_ERROR_BUFFER. Pass a null buffer to ask only for the number.
// Threads  Any thread may call any function, and calls may overlap, except that a call marked "Exclusive" must be the
//          only one on the objects that it names. One that would break this fails with THRONG_ERROR_BUSY.
// Units    Metres, seconds and radians. Y is up and the axes are right-handed, as in glTF. Numbers must be finite.

#ifndef THRONG_H
#define THRONG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Goes up with each release that adds to this header. A library serves every program built with its number or less.
#define THRONG_ABI_VERSION 3

// Stands for "none" where an index is expected.
#define THRONG_NONE 4294967295

// What a ticket's current request reads as while one is partly done.
#define THRONG_REQUEST_PROCESSING 4294967295

// A cell that blocks walking but not sight.
#define THRONG_CELL_WATER 254

// A cell that blocks walking and sight. So does 0.
#define THRONG_CELL_WALL 255

// The bits of what an obstacle lets through.
#define THRONG_LETS_SIGHT 1

#define THRONG_LETS_MISSILES 2

#define THRONG_LETS_BLASTS 4

#define THRONG_LETS_FLYERS 8

// The bits of what throng_world_allow_player() may allow a tied player.
#define THRONG_RIGHT_SPAWN 1

#define THRONG_RIGHT_PLACE 2

#define THRONG_RIGHT_TREES 4

#define THRONG_RIGHT_ANIMATE 8

#define THRONG_RIGHT_STATS 16

#define THRONG_RIGHT_WEAPONS 32

#define THRONG_RIGHT_GROUND 64

#define THRONG_RIGHT_DIPLOMACY 128

#define THRONG_RIGHT_VARIABLES 256

// How a call went. After anything but THRONG_OK, throng_last_error() says why.
typedef uint32_t throng_status;
enum {
    THRONG_OK = 0,
    // A value is null, out of range, not finite or not UTF-8.
    THRONG_ERROR_ARGUMENT = 1,
    // A handle is null, destroyed or of another type.
    THRONG_ERROR_HANDLE = 2,
    // A name or an id refers to nothing.
    THRONG_ERROR_NOT_FOUND = 3,
    // An output buffer is too short.
    THRONG_ERROR_BUFFER = 4,
    // A stated limit would be passed.
    THRONG_ERROR_LIMIT = 5,
    // A file could not be read.
    THRONG_ERROR_IO = 6,
    // A file or a message is malformed.
    THRONG_ERROR_FORMAT = 7,
    // The call is not allowed in the object's present state.
    THRONG_ERROR_REFUSED = 8,
    // Stored state belongs to other content.
    THRONG_ERROR_MISMATCH = 9,
    // Another call is using the object.
    THRONG_ERROR_BUSY = 10,
    // A bug in Throng stopped this call, or an earlier one on the same object.
    THRONG_ERROR_INTERNAL = 11,
};

// The part of a transform that a track animates.
typedef uint32_t throng_channel;
enum {
    THRONG_CHANNEL_TRANSLATION,
    THRONG_CHANNEL_ROTATION,
    THRONG_CHANNEL_SCALE,
};

// How a track moves between keys, as in glTF.
typedef uint32_t throng_interpolation;
enum {
    THRONG_INTERPOLATION_STEP,
    THRONG_INTERPOLATION_LINEAR,
    // Each key has three values: the tangent in, the value, and the tangent out.
    THRONG_INTERPOLATION_CUBIC_SPLINE,
};

// A job that a clip does in nearly every game.
typedef uint32_t throng_role;
enum {
    THRONG_ROLE_IDLE,
    THRONG_ROLE_WALK,
    THRONG_ROLE_RUN,
    THRONG_ROLE_ATTACK,
    THRONG_ROLE_SHOOT,
    THRONG_ROLE_HIT,
    THRONG_ROLE_DEATH,
    THRONG_ROLE_WAVE,
};

// The way that a character looks in its file.
typedef uint32_t throng_facing;
enum {
    // Its feet do not tell.
    THRONG_FACING_UNKNOWN,
    THRONG_FACING_PLUS_Z,
    THRONG_FACING_MINUS_Z,
    THRONG_FACING_PLUS_X,
    THRONG_FACING_MINUS_X,
};

// What a pose is written as. 4X4 is 16 floats, column by column. 3X4 is the upper three rows, row by row.
typedef uint32_t throng_pose_format;
enum {
    // A throng_transform for each joint.
    THRONG_POSE_LOCAL,
    // A model-space matrix for each joint.
    THRONG_POSE_MODEL_4X4,
    THRONG_POSE_MODEL_3X4,
    // A skinning matrix for each binding.
    THRONG_POSE_SKINNING_4X4,
    THRONG_POSE_SKINNING_3X4,
};

// What a constraint does.
typedef uint32_t throng_ik;
enum {
    // Turns `upper` and `middle` so that `joint` reaches for `target`.
    THRONG_IK_TWO_BONE,
    // Turns `joint` so that its own axis `forward` points at `target`.
    THRONG_IK_LOOK_AT,
};

// What a handle's slot and offset make of its property.
typedef uint32_t throng_latent_state;
enum {
    // The property is inline.
    THRONG_LATENT_STATE_INVALID,
    // A snapshot evaluates the slot and stores the value at the offset.
    THRONG_LATENT_STATE_LATENT_AND_CACHED,
    // It reads the value that an earlier property stored.
    THRONG_LATENT_STATE_CACHED_ONLY,
};

// The type of a value.
typedef uint32_t throng_type;
enum {
    THRONG_TYPE_BOOL,
    THRONG_TYPE_INT,
    THRONG_TYPE_FLOAT,
    THRONG_TYPE_VECTOR,
    THRONG_TYPE_ENTITY,
    // A host's own type, for latent properties only.
    THRONG_TYPE_BYTES,
};

// The lists of named things in a machine.
typedef uint32_t throng_machine_list;
enum {
    THRONG_MACHINE_LIST_PARAMETERS,
    // The first is "base".
    THRONG_MACHINE_LIST_LAYERS,
    // Of one layer.
    THRONG_MACHINE_LIST_STATES,
    // The names of events and constraint tags.
    THRONG_MACHINE_LIST_LABELS,
};

// The type of a machine's parameter. A trigger is set with a bool.
typedef uint32_t throng_parameter;
enum {
    THRONG_PARAMETER_FLOAT,
    THRONG_PARAMETER_INT,
    THRONG_PARAMETER_BOOL,
    THRONG_PARAMETER_TRIGGER,
};

// How a group's status follows from its tasks'.
typedef uint32_t throng_mask_rule;
enum {
    // Failed if one failed; succeeded if one succeeded; stopped if one stopped; else running.
    THRONG_MASK_RULE_ANY,
    // Failed if one failed; running if one runs; succeeded if one succeeded; else stopped.
    THRONG_MASK_RULE_ALL,
};

// How far a task or a group has got. Its high bit lies in a pair's first word, and its low bit in the second.
typedef uint32_t throng_mask_status;
enum {
    THRONG_MASK_STATUS_RUNNING,
    THRONG_MASK_STATUS_STOPPED,
    THRONG_MASK_STATUS_SUCCEEDED,
    THRONG_MASK_STATUS_FAILED,
};

// How firmly a chase holds its agents to their target.
typedef uint32_t throng_lock;
enum {
    // Targeting is pinned to the target.
    THRONG_LOCK_HARD,
    // Targeting may pick someone else. The task's target is the fallback.
    THRONG_LOCK_SOFT,
};

// What an agent does when no path leads to its goal.
typedef uint32_t throng_unreachable;
enum {
    THRONG_UNREACHABLE_FAIL,
    // It goes as near as it can, and succeeds there.
    THRONG_UNREACHABLE_NEAREST,
    // It attacks the hostile buildings on the cheapest way in.
    THRONG_UNREACHABLE_BREAK_THROUGH,
};

// The shape in which a group stands and marches.
typedef uint32_t throng_formation;
enum {
    // Eight times as wide as deep.
    THRONG_FORMATION_LINE,
    // Eight times as deep as wide.
    THRONG_FORMATION_COLUMN,
    THRONG_FORMATION_WEDGE,
    THRONG_FORMATION_SQUARE,
    // They face outward.
    THRONG_FORMATION_RING,
    // The host's own.
    THRONG_FORMATION_SLOTS,
};

// What a task has its agents do. Later releases may add kinds.
typedef uint32_t throng_task_kind;
enum {
    THRONG_TASK_KIND_CHASE,
    THRONG_TASK_KIND_MOVE_TO,
    THRONG_TASK_KIND_HOLD,
    THRONG_TASK_KIND_HALT,
    THRONG_TASK_KIND_PATROL,
    THRONG_TASK_KIND_GUARD,
    THRONG_TASK_KIND_BOMBARD,
    THRONG_TASK_KIND_FORM_UP,
    THRONG_TASK_KIND_CLAIM,
};

// What happened. Each kind says what the fields of its throng_event hold. Later releases may add kinds.
typedef uint32_t throng_event_kind;
enum {
    // A ticket's request ended. `id` is the ticket, `request` the request, and `details` the prototypes. The first
    // `despawned` agents are gone.
    THRONG_EVENT_TICKET,
    // A task took its agents. In every task event, `id` is the task, `request` its tag and `name` its template.
    THRONG_EVENT_TASK_START,
    // Agents failed their task. `details` holds each `throng_fail`.
    THRONG_EVENT_TASK_FAIL,
    // Agents turned to other targets, in `others`, and are still in their task.
    THRONG_EVENT_TASK_INTERRUPT,
    // Another task took agents over.
    THRONG_EVENT_TASK_TRANSFER,
    // Agents did what their task asked.
    THRONG_EVENT_TASK_SUCCESS,
    // A task is gone. It lists every agent that failed along the way, with reasons in `details`.
    THRONG_EVENT_TASK_END,
    // Agents began to wind up attacks on `others`. `name` is that of the attack, if it has one. `details` holds the
    // attacker's unit type times 65,536, plus the attack's place among that type's attacks, counted from 1.
    THRONG_EVENT_ATTACK,
    // Agents let projectiles fly at `others`, to land in `values` seconds. `name` and `details` are as for an attack.
    THRONG_EVENT_LAUNCH,
    // Agents lost `values` of health to `others`, or to the host. `name` is the damage type, if there is one.
    // `details` is as for an attack, or 0 if none did it.
    THRONG_EVENT_DAMAGE,
    // Agents regained `values` of health from `others`. `details` is as for damage.
    THRONG_EVENT_HEAL,
    // Agents were killed by `others`, and began to die. `details` is as for damage.
    THRONG_EVENT_DEATH,
    // Agents finished dying, and are gone.
    THRONG_EVENT_REMOVED,
    // Agents' trees sent the event `name` to `others`, with `values`.
    THRONG_EVENT_TREE,
    // Agents began the host task `name`, with `values` and `others` as arguments. `details` holds the tokens to finish
    // with.
    THRONG_EVENT_HOST_TASK,
    // Agents left the host task `name` before it was finished. `details` holds its tokens.
    THRONG_EVENT_HOST_TASK_CANCELLED,
    // Agents' clips passed the event `name`. `values` holds weights, and `details` the layer times 65,536 plus the
    // state.
    THRONG_EVENT_ANIMATION,
    // A queued command made the ticket, task or obstacle `id`, or spawned the agents. `request` is the player who sent
    // it, and `name` says which.
    THRONG_EVENT_CREATED,
    // A queued command was refused. `request` is the player who sent it, and `name` the reason. `id` is the tag of a
    // task that it would have made, all ones for a ticket, or 0.
    THRONG_EVENT_REFUSED,
    // A custom command, for the game's rules to carry out. `request` is the player who sent it, `id` its tag, and
    // `data` its bytes. It lists those of its agents that still exist.
    THRONG_EVENT_CUSTOM,
    // The sync test ran this tick twice, with different results. `name` says what differs first, and the event lists
    // the agent that it lies in, if any.
    THRONG_EVENT_DESYNC,
    // Agents got the effect `name` from `others`, or another stack of it. `details` holds the stacks, and `values` the
    // seconds that are left, which are 0 for one that lasts.
    THRONG_EVENT_EFFECT_START,
    // Agents lost the effect `name`.
    THRONG_EVENT_EFFECT_END,
    // A limit held something back, on every peer alike. `name` says which. The agents are among its causes.
    THRONG_EVENT_LIMIT,
    // Agents stepped onto the link `id`, which is called `name`. `details` holds the end at which each did, 0 or 1,
    // and `values` the link's seconds.
    THRONG_EVENT_LINK_START,
    // Agents are off the link `id`: they are across, or were killed, removed or put somewhere else. It has the same
    // fields.
    THRONG_EVENT_LINK_END,
    // The referee has seen an agent do something that looks wrong. `name` says who, when, where and what, `id` is the
    // number of the fault in the referee's manual, and `others` holds anyone else whom it concerns. It comes on this
    // peer alone.
    THRONG_EVENT_FINDING,
    // Agents became the unit type `name`.
    THRONG_EVENT_BECAME,
};

// What a ticket is asked to do.
typedef uint32_t throng_request_kind;
enum {
    // One instance of each prototype, with a fresh reference map.
    THRONG_REQUEST_SPAWN_ALL,
    // The prototypes in `indices`, in that order.
    THRONG_REQUEST_SPAWN_INDICES,
    // Removes `entity`. One that is already gone is no error.
    THRONG_REQUEST_DESPAWN,
    THRONG_REQUEST_DESPAWN_ALL,
    // Swaps in a new version of the prefab, despawns, and spawns again.
    THRONG_REQUEST_RELOAD,
    // Reports its entities.
    THRONG_REQUEST_LIST,
    // Hands its entities to the caller. They outlive the ticket.
    THRONG_REQUEST_CLAIM,
    // Reports that all earlier requests are done.
    THRONG_REQUEST_BARRIER,
    // In events only: the ticket has despawned what it still held, and is gone.
    THRONG_REQUEST_TEARDOWN,
};

// How a ticket's request ended.
typedef uint32_t throng_outcome;
enum {
    THRONG_OUTCOME_DONE,
    // An index was out of range, and nothing was spawned.
    THRONG_OUTCOME_BAD_INDEX,
    // The entity to despawn is alive but not this ticket's, and was left alone.
    THRONG_OUTCOME_NOT_OWNED,
    // The limit on entities or on memory was reached. The event lists those spawned before that.
    THRONG_OUTCOME_FULL,
};

// Why a tree's transition was taken.
typedef uint32_t throng_cause;
enum {
    // There has been no transition.
    THRONG_CAUSE_NONE,
    THRONG_CAUSE_SUCCESS,
    THRONG_CAUSE_FAILURE,
    THRONG_CAUSE_CONDITION,
    THRONG_CAUSE_EVENT,
    // A state completed and no transition wanted that, so selection began again at the root.
    THRONG_CAUSE_RESTART,
};

// How an agent's transform is written.
typedef uint32_t throng_transform_layout;
enum {
    // Four floats: x, y, z and the yaw.
    THRONG_TRANSFORM_POSITION_YAW,
    // Seven floats: x, y, z and a quaternion.
    THRONG_TRANSFORM_POSITION_ROTATION,
    // Sixteen floats, column by column, with the character's scale.
    THRONG_TRANSFORM_4X4,
    // Twelve floats: the upper three rows of that, row by row.
    THRONG_TRANSFORM_3X4,
};

// The space of a pose's matrices, and of its constraints' points.
typedef uint32_t throng_space;
enum {
    THRONG_SPACE_MODEL,
    // With the agent's transform applied.
    THRONG_SPACE_WORLD,
};

// Something that the host sets for an agent in one draw list. It is no part of the simulation.
typedef uint32_t throng_style;
enum {
    // Multiplies the size at which it is drawn. With 0 it is left out.
    THRONG_STYLE_SCALE,
    // Three floats: red, green and blue, from 0 to 1.
    THRONG_STYLE_TINT,
    // 0 or 1.
    THRONG_STYLE_SELECTED,
    // Up to 24 bits as a whole number, or -1 for those of its unit type.
    THRONG_STYLE_HIDDEN_PARTS,
    // Four floats of the host's own.
    THRONG_STYLE_CUSTOM,
};

// How an agent is carried from one end of a link to the other.
typedef uint32_t throng_link_motion;
enum {
    // A climb if the link is steeper than 45 degrees, and otherwise a straight line.
    THRONG_LINK_AUTO,
    THRONG_LINK_STRAIGHT,
    // Straight up or down at the lower end, and level at the upper one.
    THRONG_LINK_CLIMB,
    THRONG_LINK_JUMP,
    // It waits where it is, and then is at the other end.
    THRONG_LINK_TELEPORT,
    // The host sets its positions, and calls throng_world_finish_links when it is across.
    THRONG_LINK_HOST,
};

// What became of something that the new content has no place for as it was. Later releases may add kinds.
typedef uint32_t throng_change_kind;
enum {
    // It is gone.
    THRONG_CHANGE_DROPPED,
    // It starts again, as on a new agent or in a new world.
    THRONG_CHANGE_RESTARTED,
    // Agents stood where the ground is now blocked, and took the nearest open place.
    THRONG_CHANGE_MOVED,
};

// Something about an agent that is on or off.
typedef uint32_t throng_flag;
enum {
    // An inactive agent keeps its state, but does not think, move, collide or count as a target.
    THRONG_FLAG_ACTIVE,
    // The host writes its position, and reads back the velocity that it wants.
    THRONG_FLAG_HOST_MOVED,
    THRONG_FLAG_CAN_TARGET,
};

// How far an agent has got with a place.
typedef uint32_t throng_place_status;
enum {
    // It has no place.
    THRONG_PLACE_STATUS_NONE,
    // It is on its way to the place, or to the end of its queue.
    THRONG_PLACE_STATUS_COMING,
    THRONG_PLACE_STATUS_QUEUING,
    // It stands at the place.
    THRONG_PLACE_STATUS_THERE,
    // The place's owner carries it.
    THRONG_PLACE_STATUS_ABOARD,
};

// What happened in a session.
typedef uint32_t throng_session_event_kind;
enum {
    // There are no more events.
    THRONG_SESSION_NONE,
    // `player` takes part from `tick` on, or no longer does. Every peer reports the same tick.
    THRONG_SESSION_JOINED,
    THRONG_SESSION_LEFT,
    // The leader or the server closed or refused `player`'s connection, for `reason`.
    THRONG_SESSION_DISCONNECTED,
    // `player`'s state differed from the leader's after `tick` ticks. `parts` has a bit for each of throng_checksums that did.
    THRONG_SESSION_DIVERGED,
    // `player` goes on from the leader's snapshot of `tick`. A client reports it when it has skipped ahead.
    THRONG_SESSION_RESYNCED,
    // The session is over for this peer, for `reason`.
    THRONG_SESSION_ENDED,
    // `player` leads now, who may be this peer.
    THRONG_SESSION_NEW_LEADER,
};

// The widest vectors to use. Results are the same for all.
typedef uint32_t throng_vectors;
enum {
    THRONG_VECTORS_WIDEST,
    THRONG_VECTORS_PORTABLE,
    THRONG_VECTORS_128,
    THRONG_VECTORS_256,
};

// What playing one more tick of a replay came to.
typedef uint32_t throng_replay_result;
enum {
    // The tick gave the checksum that was recorded.
    THRONG_REPLAY_RESULT_VERIFIED,
    // It gave another. The replay can still be played on.
    THRONG_REPLAY_RESULT_DIVERGED,
    // There are no more ticks.
    THRONG_REPLAY_RESULT_ENDED,
    // There are no more ticks, and the recording was cut off before it was finished.
    THRONG_REPLAY_RESULT_CUT_OFF,
};

// Why an agent failed its task.
typedef uint32_t throng_fail;
enum {
    // The target was not valid when the task was activated, or the agent that it guarded has died.
    THRONG_FAIL_INVALID_TARGET = 1,
    // The agent is dead or gone.
    THRONG_FAIL_DEAD = 2,
    // The agent is inactive, its targeting was turned off, or it has no attack for the order.
    THRONG_FAIL_CANNOT_TARGET = 3,
    // The target of a hard lock got beyond the agent's maximum chase distance.
    THRONG_FAIL_TOO_FAR = 4,
    // The agent met the task's fail conditions.
    THRONG_FAIL_STUCK = 5,
    THRONG_FAIL_NO_PATH = 6,
    // The agent's tree gave the order up.
    THRONG_FAIL_GAVE_UP = 7,
    // No place that it could reach was free.
    THRONG_FAIL_NO_PLACE = 8,
};

// Is told of each failed call, on the thread that made it. `message` lasts until it returns.
typedef void (*throng_log_fn)(void *user, throng_status status, const char *message);

// Bytes that the library made. The host owns the handle.
typedef struct throng_bytes {
    uint64_t id;
} throng_bytes;

// Files in memory, for an engine that packs its own.
typedef struct throng_files {
    uint64_t id;
} throng_files;

// How a glTF file is read.
typedef struct throng_gltf_options {
    size_t size;
    // Where to read from. Null is the disk.
    throng_files files;
    // Lets the file name buffers outside its own folder. Leave it off for files that players can supply.
    bool allow_outside_folder;
} throng_gltf_options;

// A skeleton and its clips.
typedef struct throng_character {
    uint64_t id;
} throng_character;

// A point or a direction, in metres.
typedef struct throng_vec3 {
    float x;
    float y;
    float z;
} throng_vec3;

// A joint's place in its parent's space. The rotation is a quaternion: x, y, z, w.
typedef struct throng_transform {
    throng_vec3 translation;
    float rotation[4];
    throng_vec3 scale;
} throng_transform;

// One joint of a skeleton.
typedef struct throng_joint {
    // May be null, empty or repeated.
    const char *name;
    // Any other joint, earlier or later, or THRONG_NONE.
    uint32_t parent;
    // Its transform where no clip animates it.
    throng_transform rest;
} throng_joint;

// One skinning matrix: a joint's model-space matrix times a column-major inverse bind matrix.
typedef struct throng_binding {
    uint32_t joint;
    float inverse_bind[16];
} throng_binding;

// The keys of one channel of one joint. Times are seconds, in order. A value is three floats, or four for a rotation.
typedef struct throng_track {
    uint32_t joint;
    throng_channel channel;
    throng_interpolation interpolation;
    const float *times;
    size_t time_count;
    const float *values;
    size_t float_count;
} throng_track;

// How many of each thing a character has.
typedef struct throng_character_info {
    uint32_t joints;
    uint32_t bindings;
    uint32_t clips;
} throng_character_info;

// A clip: the time of its first key, the seconds from there to its last, and the memory that it takes.
typedef struct throng_clip_info {
    const char *name;
    float start;
    float duration;
    size_t bytes;
} throng_clip_info;

// A format and a choice of joints, for the poses of one skeleton. It never changes.
typedef struct throng_plan {
    uint64_t id;
} throng_plan;

// Working memory and results. Once warm it allocates nothing. Use one for each thread.
typedef struct throng_evaluator {
    uint64_t id;
} throng_evaluator;

// A correction to one pose of a batch. Points are in the space of the pose's matrices.
typedef struct throng_constraint {
    // The pose's position in the batch. A list of constraints is sorted by this.
    uint32_t pose;
    throng_ik ik;
    uint32_t joint;
    uint32_t middle;
    uint32_t upper;
    throng_vec3 target;
    throng_vec3 forward;
    // With `has_pole`, a point that the middle joint bends toward. Otherwise it bends as in the animation.
    throng_vec3 pole;
    bool has_pole;
    // From 0 to 1. With `has_tag`, the present weight of the constraint tag with the label `tag` scales it.
    float weight;
    bool has_tag;
    uint32_t tag;
} throng_constraint;

// What an evaluation does besides advancing. The defaults advance every layer.
typedef struct throng_evaluate_options {
    size_t size;
    // The one layer to advance after giving it `weight`, or THRONG_NONE for all.
    uint32_t layer;
    float weight;
    // Asks for root motion.
    bool root_motion;
    const throng_constraint *constraints;
    size_t constraint_count;
    // Set it to `sizeof(throng_constraint)`. The default is that of the first release, whatever the header.
    size_t constraint_stride;
} throng_evaluate_options;

// One character's place in a machine.
typedef struct throng_machine_instance {
    uint64_t id;
} throng_machine_instance;

// An animation event that a step passed.
typedef struct throng_machine_event {
    // The instance's position in the batch.
    uint32_t instance;
    // Its name, as an index into THRONG_MACHINE_LIST_LABELS.
    uint32_t label;
    uint32_t layer;
    uint32_t state;
    // The layer's weight times the entry's.
    float weight;
} throng_machine_event;

// How far a character moved in a step, in its own space at the start of that step.
typedef struct throng_root_motion {
    throng_vec3 translation;
    float rotation[4];
} throng_root_motion;

// Says which expression computes a property, and where an instance keeps the result. It is a value, and owns nothing.
typedef struct throng_latent_handle {
    // The slot plus one in the low 15 bits, and the can-freeze flag in the top bit. All ones is no slot.
    uint16_t word;
    // Bytes from the start of the instance's data. 0 is no offset.
    uint16_t offset;
} throng_latent_handle;

// A handle, unpacked. `index` is the slot or -1.
typedef struct throng_latent_info {
    int32_t index;
    uint32_t offset;
    bool index_valid;
    bool offset_valid;
    bool can_freeze;
    throng_latent_state state;
} throng_latent_info;

// One property of a node.
typedef struct throng_latent_property {
    throng_type type;
    // The slot of the expression that computes it, or -1 if it is inline.
    int32_t slot;
    // Whether a frozen snapshot keeps its value.
    bool can_freeze;
    // An inline property's value, which is copied: a bool, int32_t, float, throng_vec3, throng_entity or `size` bytes.
    const void *value;
    // For THRONG_TYPE_BYTES only. The alignment is a power of two.
    uint32_t size;
    uint32_t alignment;
} throng_latent_property;

// The handles of one node's properties. It never changes.
typedef struct throng_latent_layout {
    uint64_t id;
} throng_latent_layout;

// One node instance's cached values.
typedef struct throng_latent {
    uint64_t id;
} throng_latent;

// Writes the value of `slot` for instance number `instance` of the call to `value`, which is aligned for its type.
typedef void (*throng_latent_fn)(void *user, size_t instance, uint32_t slot, void *value, size_t size);

// Compiled expressions, numbered by slot. They never change.
typedef struct throng_expressions {
    uint64_t id;
} throng_expressions;

// Names an agent, or a spawner's entity. 0 is nobody. It is the same on every peer, survives a restore and is never
// reused. Its low 32 bits are a small number that no other living entity has, to index the host's own arrays with.
typedef uint64_t throng_entity;

// A value. Only the field that `type` names counts.
typedef struct throng_value {
    throng_type type;
    bool boolean;
    int32_t integer;
    float number;
    throng_vec3 vector;
    throng_entity entity;
} throng_value;

// A name that expressions can read.
typedef struct throng_latent_input {
    const char *name;
    throng_type type;
} throng_latent_input;

// A graph of animation states and transitions. It never changes.
typedef struct throng_machine {
    uint64_t id;
} throng_machine;

// What a layer is playing.
typedef struct throng_layer_status {
    // The current state, which is the top entry's, and its normalised time. The name lasts as long as the machine.
    uint32_t state;
    const char *name;
    float time;
    // Whether anything lies under the top entry.
    bool in_transition;
    // The top entry's fade. It is 1 when there is no transition.
    float progress;
    uint32_t entries;
    float weight;
} throng_layer_status;

// One entry of a layer's stack, with its normalised time. The weights of a layer's entries sum to 1.
typedef struct throng_machine_entry {
    uint32_t state;
    float time;
    float weight;
} throng_machine_entry;

// An active constraint tag.
typedef struct throng_machine_tag {
    uint32_t label;
    uint32_t layer;
    float weight;
} throng_machine_tag;

// The global tasks of a tree, or the tasks of one state. All zeros is a group with no tasks.
typedef struct throng_mask_group {
    // At most 32.
    uint32_t tasks;
    throng_mask_rule rule;
    // Bit n is set if task n does not count toward the group's status: the completion mask, inverted.
    uint32_t ignored;
    // In a tree, an earlier group or THRONG_NONE. The first group never has a parent.
    uint32_t parent;
    // For error messages. May be null.
    const char *name;
} throng_mask_group;

// The places of a tree's groups. It never changes.
typedef struct throng_mask_layout {
    uint64_t id;
} throng_mask_layout;

// Where a group lies: in words `2 * pair` and `2 * pair + 1`, in `width` bits from `first_bit` up.
typedef struct throng_mask_place {
    uint32_t pair;
    uint32_t first_bit;
    uint32_t width;
} throng_mask_place;

// The task statuses of one instance of a tree.
typedef struct throng_mask {
    uint64_t id;
} throng_mask;

// How a task is made.
typedef struct throng_task_options {
    size_t size;
    // For a chase.
    throng_lock lock;
    // For a move: whether its agents fight what they meet, and then go on.
    bool interruptible;
    // An agent fails when its average speed has stayed under `stuck_speed` for `stuck_seconds`, within `fail_radius` of
    // its goal. 0 seconds turns that off.
    float stuck_speed;
    float stuck_seconds;
    float fail_radius;
    // Wall-clock seconds for which it draws debug lines. 0 turns them off.
    float draw_seconds;
    // A template of the content, to use in place of all the above, or null. The task's events carry it.
    const char *template_key;
    // Any number. The task's events carry it.
    uint32_t tag;
    // Leaves the task waiting for throng_task_activate(), so that handlers can be attached first.
    bool deferred;
    // What an agent does when no path leads to its goal. A template replaces this and the pace too.
    throng_unreachable unreachable;
    // The share of their full speed at which its agents go, up to 1. 0 also means all of it.
    float pace;
    // Each agent takes it up when it is done with its present orders, as with a shift-click.
    bool queued;
} throng_task_options;

// A crowd and all that happens to it, or an outbox that collects orders for one. Destroying it joins its threads. Its
// tickets must still be released.
typedef struct throng_world {
    uint64_t id;
} throng_world;

// All that a designer wrote, ready to run. It never changes, and any number of worlds can share it.
typedef struct throng_content {
    uint64_t id;
} throng_content;

// A task as it stands.
typedef struct throng_task_info {
    throng_task_kind kind;
    throng_lock lock;
    bool active;
    uint32_t tag;
    throng_entity target;
    // The agents that it still tracks, and those that have failed so far.
    size_t tracked;
    size_t failed;
} throng_task_info;

// A line from an agent to its goal: magenta for a hard lock, orange for a soft one, and green for a move.
typedef struct throng_debug_line {
    throng_vec3 from;
    throng_vec3 to;
    uint8_t rgba[4];
    uint32_t task;
} throng_debug_line;

// What a prototype refers to.
typedef struct throng_reference {
    // A prototype of the same prefab, which is fixed up to an instance, or THRONG_NONE.
    uint32_t prototype;
    // With THRONG_NONE, something outside the prefab, which is left as it is.
    throng_entity outside;
} throng_reference;

// One entity of a prefab. The payload is whatever the host needs to create it. Both arrays are copied.
typedef struct throng_prototype {
    const void *payload;
    size_t payload_size;
    const throng_reference *references;
    size_t reference_count;
} throng_prototype;

// A list of the host's own prototypes. It never changes.
typedef struct throng_prefab {
    uint64_t id;
} throng_prefab;

// Hands out tickets and entity ids for the host's own entities. Once it is destroyed, its tickets refuse further
// requests, and must still be released.
typedef struct throng_spawner {
    uint64_t id;
} throng_spawner;

// A counted claim on one prefab. The handle lasts until it has been released once more than it was retained.
typedef struct throng_ticket {
    uint64_t id;
} throng_ticket;

// A ticket as of the last time that requests were run.
typedef struct throng_ticket_info {
    // The request that runs next, or THRONG_REQUEST_PROCESSING.
    uint32_t current_request;
    size_t entities;
    // Whether a reload would spawn every prototype.
    bool load_all;
} throng_ticket_info;

// One kind of thing that happened to `count` agents. A spawner's events have null `others`, `values` and `positions`.
typedef struct throng_event {
    throng_event_kind kind;
    // Whether its tick had been run before a rollback, so that the host has probably shown it once.
    bool repeated;
    uint32_t id;
    uint32_t request;
    const char *name;
    size_t count;
    const throng_entity *agents;
    const throng_entity *others;
    const uint32_t *details;
    const float *values;
    // For THRONG_EVENT_TICKET. The first `despawned` agents are gone: a reload lists the old and then the new.
    throng_request_kind request_kind;
    throng_outcome outcome;
    uint32_t despawned;
    // For THRONG_EVENT_CUSTOM. It has no alignment, so copy a struct out of it.
    const uint8_t *data;
    size_t data_size;
    // Where each agent was at the end of the tick or the command, or when it was removed.
    const throng_vec3 *positions;
} throng_event;

// What a spawner knows of an entity. The pointers last until the spawner is next processed.
typedef struct throng_spawned {
    bool alive;
    uint32_t prototype;
    const void *payload;
    size_t payload_size;
    // Its prototype's references, fixed up.
    const throng_entity *references;
    size_t reference_count;
} throng_spawned;

// A request. The default spawns all, at the origin. Fields that its kind does not use are ignored, and arrays are copied.
typedef struct throng_request {
    size_t size;
    throng_request_kind kind;
    // Puts it before the regular requests of other tickets.
    bool high_priority;
    // For THRONG_REQUEST_SPAWN_INDICES. Repeats are allowed. With null `indices`, prototype 0 `index_count` times.
    const uint32_t *indices;
    size_t index_count;
    bool fresh_map;
    // For THRONG_REQUEST_DESPAWN.
    throng_entity entity;
    // For THRONG_REQUEST_RELOAD: a spawner's new prefab, or the name of a world's.
    throng_prefab prefab;
    const char *prefab_name;
    // In a world, the middle of the prefab, or of the front rank of a block of indices.
    throng_vec3 position;
    // Radians about +Y. 0 faces +Z.
    float yaw;
    uint32_t team;
    // Between neighbours in a block. 0 means three radii.
    float spacing;
    // The width of a block. 0 makes it square.
    uint32_t columns;
    // If there are any, each agent takes the next of these instead.
    const throng_vec3 *positions;
    size_t position_count;
} throng_request;

// An agent as it stands.
typedef struct throng_agent {
    // 0 if the agent that was asked for is gone. All else is then 0 too.
    throng_entity id;
    throng_entity target;
    uint32_t unit;
    uint32_t team;
    throng_vec3 position;
    // Radians about +Y. 0 faces +Z.
    float yaw;
    // For an agent that the host moves, the velocity that it wants: toward its goal, round others and clear of walls.
    throng_vec3 velocity;
    float health;
    // The task that holds it and the ticket that owns it, or 0.
    uint32_t task;
    uint32_t ticket;
    bool dying;
    bool active;
    bool host_moved;
    bool asleep;
    // It is attacking its target, or close enough to.
    bool in_range;
} throng_agent;

// One of an agent's active states. The global tasks are in "root". Names last as long as the content.
typedef struct throng_tree_state {
    const char *name;
    throng_mask_status status;
    uint32_t task_count;
    // Each task's kind, such as "wait", and its status.
    const char *task_kinds[32];
    throng_mask_status task_statuses[32];
} throng_tree_state;

// The last change of an agent's leaf state, with the low 32 bits of its tick. Names last as long as the content.
typedef struct throng_tree_transition {
    const char *from;
    const char *to;
    throng_cause cause;
    uint32_t tick;
} throng_tree_transition;

// An effect that an agent has.
typedef struct throng_effect {
    // It lasts as long as the world's content.
    const char *name;
    // Who gave it, or 0.
    throng_entity source;
    // Its index among the content's effects.
    uint32_t effect;
    uint32_t stacks;
    // -1 if it lasts.
    float seconds_left;
} throng_effect;

// A zone on the ground.
typedef struct throng_zone {
    // It lasts as long as the world's content.
    const char *name;
    throng_vec3 centre;
    float radius;
    uint32_t team;
    // -1 if it lasts.
    float seconds_left;
} throng_zone;

// Where the cells of the fog of war lie. Without fog, all is 0.
typedef struct throng_fog_grid {
    // The low corner.
    float origin_x;
    float origin_z;
    float cell_size;
    // Cells along x, and along z.
    uint32_t columns;
    uint32_t rows;
} throng_fog_grid;

// Points `data` at the whole of a file, or returns false. The bytes must last until it is next called, or the load ends.
typedef bool (*throng_read_fn)(void *user, const char *path, const void **data, size_t *size);

// Walkable ground. Outside it, all is wall.
typedef struct throng_ground {
    uint64_t id;
} throng_ground;

// What the host changes about content as it loads it.
typedef struct throng_load_options {
    size_t size;
    // Where to read from. Null is the disk.
    throng_files files;
    // Reads each file in place of either, or null.
    throng_read_fn read;
    void *user;
    // Scales the scenario's armies to this total, unless it is 0.
    size_t agents;
    // Replaces the ground with a Moving AI map, and fits the scenario onto it. May be null.
    const char *map;
    // Replaces the ground, and leaves the scenario where it is. May be null.
    throng_ground ground;
    // Replaces the file of every character. May be null.
    const char *character_file;
    // Characters that the host has built, and their names in the content.
    const char *const *character_names;
    const throng_character *characters;
    size_t character_count;
    // Lets glTF files name buffers outside their own folders.
    bool allow_outside_folder;
} throng_load_options;

// What content holds.
typedef struct throng_content_info {
    uint32_t tick_rate;
    uint32_t units;
    uint32_t teams;
    // The agents that its scenario spawns and the most ticks that it runs for, or 0 without one.
    size_t scenario_agents;
    uint64_t scenario_ticks;
} throng_content_info;

// A unit type. They are numbered in alphabetical order.
typedef struct throng_unit_info {
    const char *name;
    float radius;
    float max_health;
    bool animated;
} throng_unit_info;

// A team. They are numbered in alphabetical order.
typedef struct throng_team_info {
    const char *name;
    uint8_t rgb[3];
} throng_team_info;

// The clips of a machine's base layer, as a texture of skinning matrices. It never changes.
typedef struct throng_bake {
    uint64_t id;
} throng_bake;

// An RGBA32F texture. A frame is three texels for each binding: the upper rows of its skinning matrix. Frame f starts
// at x = (f % frames_per_row) * 3 * bindings, y = f / frames_per_row. The texels last as long as the bake.
typedef struct throng_bake_info {
    const float *texels;
    uint32_t width;
    uint32_t height;
    uint32_t bindings;
    uint32_t frames;
    uint32_t frames_per_row;
} throng_bake_info;

// What a vertex shader needs of an agent: four RGBA32F texels. It never grows.
typedef struct throng_record {
    throng_vec3 position;
    // Metres for each unit of the character.
    float scale;
    // The (x, z) direction that it faces. Normalise it in the shader.
    float facing[2];
    float team;
    // Its share of its unit's full health.
    float health;
    // Frames of the bake. The fraction blends toward the next frame.
    float frames[4];
    // Each frame's weight. They sum to 1, and unused ones are 0.
    float weights[4];
} throng_record;

// A projectile in flight.
typedef struct throng_projectile {
    throng_entity attacker;
    throng_entity target;
    // The attacker's unit type.
    uint32_t unit;
    // On the ground: where it left, and where it will land if its target stands still.
    throng_vec3 from;
    throng_vec3 to;
    // From 0 to 1.
    float progress;
    // In the air. One that homes is given a low arc.
    throng_vec3 position;
    throng_vec3 velocity;
    // Among that unit type's `attacks`. Its `attack` comes after those.
    uint32_t attack;
    uint32_t team;
} throng_projectile;

// How a draw list chooses levels of detail.
typedef struct throng_draw_list_options {
    size_t size;
    // The least size for each level, from the finest. An agent that is smaller than the last is not drawn.
    // They are copied. By default they are 0.1, 0.04, 0.015 and 0.
    const float *level_sizes;
    size_t level_count;
    // The share by which an agent's size must pass a limit for its level to change, so that none flickers.
    float hysteresis;
    // Metres from the camera within which agents cast shadows. With 0, the default, there are no batches for shadows.
    float shadow_distance;
    // The longest shadow, in metres. An agent that is so near to the view casts one into it.
    float shadow_length;
    // The finest level that shadows are drawn with.
    uint32_t shadow_level;
    // How many of the largest agents of level 0 are left to the host's own skeletons.
    size_t skeletons;
    // How many of the dead are still drawn after the world has removed them. The oldest go first.
    size_t corpses;
    // Whether it writes a throng_look beside each record.
    bool looks;
    // Whether it keeps each agent's record of the last frame.
    bool previous_records;
    // Takes only the agents that this team sees through the fog of war, unless it is THRONG_NONE.
    uint32_t seen_by;
} throng_draw_list_options;

// What a renderer draws of a crowd. Keep one for each camera, because it remembers the last frame.
typedef struct throng_draw_list {
    uint64_t id;
} throng_draw_list;

// What a game shows of an agent beside its pose: four RGBA32F texels. It never grows.
typedef struct throng_look {
    // From 0 to 1, and the same all its life. It is the `variation` of expressions.
    float variety;
    // Seconds since it last lost health, or a million.
    float since_hit;
    // Seconds since it died, or -1 while it lives.
    float since_died;
    // Its radius in metres if it is selected, and otherwise 0.
    float selection;
    // 0xRRGGBB, as a whole number.
    float tint;
    // A bit for each of the content's first 24 effects that it has, as a whole number.
    float effects;
    // A bit for each of 24 parts that are not to be drawn, as a whole number.
    float hidden_parts;
    // Metres to the top of its head.
    float height;
    // Frames of the bake's upper layer, and weights that sum to the layer's.
    float layer_frames[2];
    float layer_weights[2];
    // The host's own.
    float custom[4];
} throng_look;

// Agents that are drawn with one mesh and one bake. Its arrays last until the list is updated or destroyed.
typedef struct throng_draw_batch {
    // Corpses come last, and the world no longer knows their ids.
    const throng_entity *agents;
    // Those of the next batch follow them in memory.
    const throng_record *records;
    size_t count;
    // Where they start in the arrays of throng_draw_list_info.
    size_t first;
    // The index of their bake, among those that the list was updated with.
    uint32_t bake;
    // 0 is the finest.
    uint32_t level;
    // The corners of a box around them.
    throng_vec3 low;
    throng_vec3 high;
    // Whether it is drawn into shadow maps and not into the view.
    bool shadow;
} throng_draw_batch;

// All of a draw list's records, for a single upload: one for each skeleton, and then one batch after another. That of
// a free skeleton is all zeros. The arrays last until the list is updated or destroyed.
typedef struct throng_draw_list_info {
    const throng_record *records;
    // One for each record, or null if the options do not ask for them.
    const throng_look *looks;
    // The same agents' records in the last frame, for motion vectors, or null. One that was not drawn has its present one.
    const throng_record *previous_records;
    size_t count;
} throng_draw_list_info;

// An agent that the host draws by itself, such as a building. It never grows.
typedef struct throng_prop {
    throng_record record;
    throng_look look;
} throng_prop;

// How a navigation mesh becomes ground.
typedef struct throng_navmesh_options {
    size_t size;
    // The radius of the agent that the mesh was baked for. Agents up to that size go right to its edges.
    float baked_radius;
    // Metres by which the mesh floats above the level, as engines bake it. Feet are that far below it.
    float offset;
    // The side of a cell. With 0, the default, it is 0.25, or more for a level over 500 m across.
    float cell_size;
    // Neighbouring cells that differ in height by more than this are not joined.
    float max_step;
} throng_navmesh_options;

// An area of the ground plane: a circle if it has a radius, and otherwise a box turned by `yaw`.
typedef struct throng_shape {
    float x;
    float z;
    float radius;
    float size_x;
    float size_z;
    float yaw;
} throng_shape;

// A walkable surface at a height of its own.
typedef struct throng_floor {
    throng_shape shape;
    // At the -z end and at the +z end of its shape, before that is turned. They differ in a ramp.
    float heights[2];
    // Whether all below it is filled in. Otherwise what lies 2 m or more below it stays walkable.
    bool solid;
    // The byte of its cells. 0 is open ground.
    uint8_t cell;
} throng_floor;

// A way between two points of the ground that is not walked. Its texts are copied.
typedef struct throng_link {
    size_t size;
    // Its events carry this, and it is switched by this. Links may share a name, or have none.
    const char *name;
    throng_vec3 from;
    throng_vec3 to;
    // How long it takes. With a negative number, the default, it is crossed at 3 m/s.
    float seconds;
    // The metres of open ground that it counts as. With a negative number, the default, 3 for each second.
    float cost;
    // How many may be on it at once. 0 is any number.
    uint32_t capacity;
    throng_link_motion motion;
    // The names of the unit types and of the teams that may use it. With none, all may.
    const char *const *units;
    size_t unit_count;
    const char *const *teams;
    size_t team_count;
    // A state of the first layer that an agent on it plays if its machine has it, or null.
    const char *state;
    // Whether it leads only from `from` to `to`.
    bool one_way;
    // Whether it is open at first.
    bool open;
} throng_link;

// Cells of one kind at one height, as a rectangle. It never grows.
typedef struct throng_block {
    // Its corners, at the height of its surface. For a wall that is its top, or infinity.
    throng_vec3 low;
    throng_vec3 high;
    uint8_t cell;
    // Whether it is a deck with room under it. Otherwise all below it is solid.
    bool is_upper;
} throng_block;

// A grid: its low corner, the side of a cell, and its cells along x and z.
typedef struct throng_grid {
    float x;
    float z;
    float cell_size;
    uint32_t columns;
    uint32_t rows;
} throng_grid;

// The report of a migrating load.
typedef struct throng_migration {
    uint64_t id;
} throng_migration;

// One line of that report. Its text lasts as long as the report.
typedef struct throng_change {
    throng_change_kind kind;
    // Such as `tree "knight"`.
    const char *what;
    // How many agents it happened to. 0 for something of the world's.
    size_t agents;
    // All of that as a line for a log.
    const char *text;
} throng_change;

// The place that an agent has claimed.
typedef struct throng_place {
    // It lasts as long as the world's content.
    const char *name;
    throng_entity owner;
    // Among the owner's places of that name, or in their queue.
    uint32_t number;
    throng_place_status status;
    // Whether it is out of sight in its carrier.
    bool hidden;
} throng_place;

// Where a turret points.
typedef struct throng_turret {
    // Whom it aims at, or 0.
    throng_entity target;
    // Radians about +Y from its agent's facing.
    float yaw;
} throng_turret;

// Which agents a query takes. The default takes all that are active and not dying.
typedef struct throng_filter {
    size_t size;
    // A bit for each team.
    uint32_t teams;
    // Only this unit type, or THRONG_NONE.
    uint32_t unit;
    // Whether to take these too. Drawing wants the dying, and weapons do not.
    bool dying;
    bool inactive;
    // `1 << team`, to take only what that team sees through the fog of war. With no bit or all, fog hides nothing.
    size_t seen_by_bit;
} throng_filter;

// The space where `x * normal.x + y * normal.y + z * normal.z + offset >= 0`.
typedef struct throng_plane {
    throng_vec3 normal;
    float offset;
} throng_plane;

// Where a ray meets an agent, which counts as an upright cylinder. `agent` is 0 if it meets none.
typedef struct throng_ray_hit {
    throng_entity agent;
    float distance;
    throng_vec3 point;
} throng_ray_hit;

// How a session runs. Guests take the input delay, the checksum interval, `order_bytes` and `takeover_seconds` from
// the leader.
typedef struct throng_session_options {
    size_t size;
    // This peer's number, under 64. Guests talk to the leader alone.
    uint32_t player;
    // The leader holds the first tick until this many are in, itself included. More can join later.
    uint32_t players_to_start;
    // Ticks from giving an order to running it. A guest whose round trip is longer waits for that instead.
    uint32_t input_delay;
    // Ticks between comparisons of checksums.
    uint32_t checksum_interval;
    // Whether a guest that diverges asks for a snapshot by itself. On by default.
    bool resync;
    // The largest packet.
    size_t packet_bytes;
    // How long to wait for a confirmation before sending again.
    double resend_seconds;
    // How long a peer may be silent before it counts as gone.
    double timeout_seconds;
    // How long the leader may be silent before a guest takes over. With 0, the session ends with its leader.
    double takeover_seconds;
    // The most bytes of a guest's orders that may be on their way. It may give a quarter of that each second.
    size_t order_bytes;
    // The most ticks that this peer runs ahead of the leader's turns, and then runs again if others gave orders in them.
    // Its own orders then run at once. With 0, it never rolls back.
    uint32_t prediction_ticks;
    // The player who leads as this peer enters: 0, unless another has taken over.
    uint32_t leader;
} throng_session_options;

// One peer's part in a lockstep game, or a server, or a client. It opens no socket: the host carries its packets,
// reliably or not. A world that it has put in lockstep stays so when it is destroyed.
typedef struct throng_session {
    uint64_t id;
} throng_session;

// A packet for player `to`. Its data lasts until the next is taken. A size of 0 means that there are no more.
typedef struct throng_packet {
    uint32_t to;
    const uint8_t *data;
    size_t size;
} throng_packet;

// An event of a session. The reason lasts until the next is taken.
typedef struct throng_session_event {
    throng_session_event_kind kind;
    uint32_t player;
    uint64_t tick;
    uint32_t parts;
    const char *reason;
} throng_session_event;

// A session as it stands.
typedef struct throng_session_info {
    // The ticks that could run now.
    size_t ready_ticks;
    // A bit for each player in the last tick, and for each whom the next is waiting for.
    uint64_t players;
    uint64_t late_players;
    bool ended;
    // Whether the others have confirmed all that this peer has said, or have timed out.
    bool flushed;
    // The ticks that this peer has run ahead of the leader's turns, and may have to run again.
    size_t predicted_ticks;
    // The player who leads.
    uint32_t leader;
    // This peer's own number. A client has one once the server has answered.
    uint32_t player;
    // Whether it should run a tick at once, though none is due.
    bool behind;
} throng_session_info;

// How a server runs.
typedef struct throng_server_options {
    size_t size;
    // Ticks between two frames for a client. Fewer cost more bytes and more time, and show everything sooner.
    uint32_t frame_ticks;
    // The most that it writes for one client in a second. Beyond that, the client's frames come less often.
    size_t bytes_per_second;
    // The most bytes of a client's orders that may be on their way. It may give a quarter of that each second.
    size_t order_bytes;
    // The largest packet that it sends or takes. Give the clients the same.
    size_t packet_bytes;
    // How long a client may be silent before it counts as gone.
    double timeout_seconds;
} throng_server_options;

// How a client runs.
typedef struct throng_client_options {
    size_t size;
    // The frames that it keeps in hand, so that one which comes late does not stop it.
    uint32_t spare_frames;
    // The largest packet that it sends or takes. Give the server the same.
    size_t packet_bytes;
    // How long the server may be silent before it counts as gone.
    double timeout_seconds;
} throng_client_options;

// What a server shows one client.
typedef struct throng_viewpoint {
    size_t size;
    // Its height does not count.
    throng_vec3 centre;
    // On the ground plane.
    float radius;
    // An agent with whom the centre moves, or 0.
    throng_entity follows;
    // If more agents are in view, it has the nearest.
    size_t most_agents;
    // Whether the centre stays as it is set here, wherever the client asks to look.
    bool fixed;
    // Whether it sees through the fog of war and into every carrier, as a spectator may.
    bool ignores_fog;
} throng_viewpoint;

// A checksum of each part of a world. The first to differ between two peers points at the cause.
typedef struct throng_checksums {
    uint64_t world;
    uint64_t movement;
    uint64_t combat;
    uint64_t trees;
    uint64_t animation;
    uint64_t tickets;
    uint64_t tasks;
    uint64_t navigation;
} throng_checksums;

// A copy of a world's state in memory, for rollback. Taking another into it reuses its memory.
typedef struct throng_snapshot {
    uint64_t id;
} throng_snapshot;

// One share of a world's work.
typedef void (*throng_job_fn)(void *context, size_t index);

// Calls `job(context, index)` once with each index below `count`, on any threads, and returns when all have returned.
typedef void (*throng_parallel_for_fn)(void *user, size_t count, throng_job_fn job, void *context);

// How a world is made. Only the seed, the scenario, the budgets and the memory limit affect its results.
typedef struct throng_world_options {
    size_t size;
    // With `has_seed`, replaces the scenario's own.
    bool has_seed;
    uint64_t seed;
    // Whether it plays the content's scenario. On by default.
    bool scenario;
    // The most entities that tickets spawn and despawn in a tick. 0 means no limit.
    uint32_t spawn_budget;
    // The most cells that route finding visits in a tick. 0 picks a number from the size of the crowd.
    uint32_t route_budget;
    // Threads that work on a tick, the caller's included. 0 means one for each core.
    uint32_t threads;
    // The host's job system, in place of threads of the world's own, or null. It is used until the world is destroyed.
    throng_parallel_for_fn parallel_for;
    void *user;
    throng_vectors vectors;
    // Whether it keeps what is needed to draw between ticks. On by default; a server can save the time and memory.
    bool interpolate;
    // The bytes that it may come to hold. A spawn, a load or a ground that would take it past them is refused.
    size_t memory_limit;
    // Whether it starts with the sync test on: see throng_world_set_sync_test().
    bool sync_test;
} throng_world_options;

// A save or a replay that is being played.
typedef struct throng_replay {
    uint64_t id;
} throng_replay;

// Where new agents stand, and whose they are. The default is a square block at the origin, on the first team.
typedef struct throng_placement {
    size_t size;
    // The middle of the prefab, or of the front rank of a block.
    throng_vec3 position;
    // Radians about +Y. 0 faces +Z.
    float yaw;
    uint32_t team;
    // Between neighbours in a block. 0 means three radii.
    float spacing;
    // The width of a block. 0 makes it square.
    uint32_t columns;
    // If there are any, each agent takes the next of these instead.
    const throng_vec3 *positions;
    size_t position_count;
} throng_placement;

// What a 2D renderer needs of an agent, in 32 bytes. It never grows.
typedef struct throng_sprite {
    // Its feet. y is its height over the ground.
    throng_vec3 position;
    // How many times its picture's size it is.
    float scale;
    uint16_t unit;
    // Among its character's clips: the heaviest of its newest state. It is 0 for a unit type that has no machine.
    uint16_t clip;
    // How far it is through that clip, in 65,536ths.
    uint16_t time;
    // Its yaw in 256ths of a turn: 0 faces down the screen, and 64 right.
    uint8_t direction;
    uint8_t team;
    // Red, green and blue.
    uint8_t tint[3];
    // Its share of its unit's full health, in 255ths.
    uint8_t health;
    // Hundredths of a second since it last lost health, up to 255.
    uint8_t since_hit;
    // 0 while it lives. Then 1, and one more for each tenth of a second, up to 255.
    uint8_t since_died;
    // 0 or 1.
    uint8_t selected;
    // The same all its life.
    uint8_t variety;
} throng_sprite;

// A world as it stands.
typedef struct throng_world_info {
    // The ticks that it has completed, which is also the number of the next.
    uint64_t tick;
    uint64_t seed;
    uint32_t tick_rate;
    uint32_t threads;
    bool lockstep;
    // The heap memory that it holds, apart from its content.
    size_t bytes;
    // The bytes that count toward its memory limit. Unlike `bytes`, they are the same on every peer.
    size_t counted_bytes;
    // Whether the rules window is open.
    bool in_rules;
} throng_world_info;

// How long a stage took in the last step. The name lasts as long as the library is loaded.
typedef struct throng_stage_time {
    const char *name;
    double seconds;
} throng_stage_time;

// How a scenario stands.
typedef struct throng_scenario_status {
    // Whether its time is up, or what it waited for has happened. The world can still be stepped.
    bool over;
    // The one team that is left, or THRONG_NONE.
    uint32_t winner;
} throng_scenario_status;



#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// ---------------------------------------------------------------------------------------------------------------------
// The library itself.
// ---------------------------------------------------------------------------------------------------------------------

// The library's THRONG_ABI_VERSION. It must be at least the header's.
uint32_t throng_abi_version(void);

// The release, such as "0.1.0". The text lasts as long as the library is loaded.
const char *throng_version(void);

// The revision of the simulation's rules. Two builds give the same results exactly when they have the same one.
uint32_t throng_rules_revision(void);

// Why the last failed call on this thread failed, or "". The text lasts until this thread's next failure.
const char *throng_last_error(void);

// Sets the one callback of the process that is told of every failed call. Null turns it off.
void throng_set_log(throng_log_fn log, void *user);

// ---------------------------------------------------------------------------------------------------------------------
// Bytes that the library made, such as a save.
// ---------------------------------------------------------------------------------------------------------------------

// The bytes and their number. They last until the handle is destroyed.
throng_status throng_bytes_data(throng_bytes bytes, const uint8_t **data, size_t *size);

// Destroys a throng_bytes. What was made from it goes on working.
throng_status throng_bytes_destroy(throng_bytes bytes);

// ---------------------------------------------------------------------------------------------------------------------
// Characters: skeletons and clips, from glTF or from an engine's own importer, and plans that say how to write a pose.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_gltf_options_defaults(throng_gltf_options *options, size_t size);

// Loads a .glb or .gltf file. Every node becomes a joint, with its glTF index. "builtin:figure.glb" is Throng's own.
throng_status throng_character_load(const char *path, const throng_gltf_options *options, throng_character *character);

// Adds the clips of another glTF file, matching its nodes to joints by name.
// Exclusive: character.
throng_status throng_character_load_clips(throng_character character, const char *path,
    const throng_gltf_options *options);

// Creates a character with no clips from plain arrays. Without bindings, each joint is bound in its rest pose.
throng_status throng_character_create(const throng_joint *joints, size_t joint_count, size_t joint_stride,
    const throng_binding *bindings, size_t binding_count, size_t binding_stride, throng_character *character);

// Adds a clip from plain keys.
// `clip` gets its index, and may be null.
// Exclusive: character.
throng_status throng_character_add_clip(throng_character character, const char *name, const throng_track *tracks,
    size_t count, size_t stride, uint32_t *clip);

// How many joints, bindings and clips it has.
throng_status throng_character_get_info(throng_character character, throng_character_info *info, size_t size);

// A joint. Its name lasts as long as the character.
throng_status throng_character_joint(throng_character character, uint32_t index, throng_joint *joint, size_t size);

// A binding. Those of a glTF file are the joints of each skin in turn, and then one for each rigid mesh.
throng_status throng_character_binding(throng_character character, uint32_t index, throng_binding *binding,
    size_t size);

// A clip. Its name lasts as long as the character.
throng_status throng_character_clip(throng_character character, uint32_t index, throng_clip_info *info, size_t size);

// The first joint with this name.
throng_status throng_character_find_joint(throng_character character, const char *name, uint32_t *joint);

// The first clip with this name.
throng_status throng_character_find_clip(throng_character character, const char *name, uint32_t *clip);

// The clip for a role, going by its name, or one that can stand in for it. It fails only if there is no idle.
throng_status throng_character_find_role(throng_character character, throng_role role, uint32_t *clip, bool *stands_in);

// The way that it goes in its walk, or else in its run.
throng_status throng_character_facing(throng_character character, throng_facing *facing);

// How tall it is at rest, in its own units, or 0 if it is flat. Its joints are measured if its meshes are not known.
throng_status throng_character_height(throng_character character, float *height);

// Metres for each of its own units, for a new unit type: 1 or 0.01 if it seems to be in metres or centimetres, and
// otherwise halved or doubled until its size is likely. Characters with one rig get one scale.
throng_status throng_character_likely_scale(throng_character character, float *scale);

// The radius of a circle that holds its body, in its own units: half its length if it is long, as a fox is, and
// otherwise in proportion to its height.
throng_status throng_character_body_radius(throng_character character, float *radius);

// Says how far the meshes of a character that the host built reach at rest, in its own units: from `bottom`, up by
// `height`. A definition's `height` then scales those, and not its joints.
// Exclusive: character.
throng_status throng_character_set_extent(throng_character character, float bottom, float height);

// A copy of a built-in file, such as "builtin:figure.glb", for an engine's own importer or an editor.
throng_status throng_builtin_file(const char *path, throng_bytes *bytes);

// Writes the pose of one clip at a time in seconds, which is clamped to the clip.
throng_status throng_character_sample(throng_character character, uint32_t clip, float time, throng_plan plan,
    float *floats, size_t capacity);

// Creates a plan for some joints, such as attachments or a distant character's, or with a count of 0 for all. Local
// and model poses list just those joints. A skinning pose has every binding: one whose joint is left out follows its
// nearest computed ancestor.
throng_status throng_plan_create(throng_character character, throng_pose_format format, const uint32_t *joints,
    size_t count, throng_plan *plan);

// The floats in one pose.
throng_status throng_plan_floats(throng_plan plan, size_t *floats);

// Destroys a throng_character. What was made from it goes on working.
throng_status throng_character_destroy(throng_character character);

// Destroys a throng_plan. What was made from it goes on working.
throng_status throng_plan_destroy(throng_plan plan);

// ---------------------------------------------------------------------------------------------------------------------
// Evaluators, which advance and pose any number of machine instances in one call.
// ---------------------------------------------------------------------------------------------------------------------

// Creates an evaluator.
throng_status throng_evaluator_create(throng_evaluator *evaluator);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_evaluate_options_defaults(throng_evaluate_options *options, size_t size);

// Advances each instance by `seconds`, and writes its pose to `floats`, one after another.
// Exclusive: evaluator, instances.
throng_status throng_machine_evaluate(throng_evaluator evaluator, const throng_machine_instance *instances,
    size_t count, float seconds, const throng_evaluate_options *options, throng_plan plan, float *floats,
    size_t capacity);

// Advances each instance without posing it. State and events are the same as with a pose.
// Exclusive: evaluator, instances.
throng_status throng_machine_advance(throng_evaluator evaluator, const throng_machine_instance *instances, size_t count,
    float seconds, const throng_evaluate_options *options);

// Writes each instance's present pose without advancing it. Of the options, only the constraints count.
// Exclusive: evaluator, instances.
throng_status throng_machine_pose(throng_evaluator evaluator, const throng_machine_instance *instances, size_t count,
    const throng_evaluate_options *options, throng_plan plan, float *floats, size_t capacity);

// Lists the events of the last step, by instance.
throng_status throng_evaluator_events(throng_evaluator evaluator, throng_machine_event *events, size_t capacity,
    size_t stride, size_t *count);

// Lists each instance's root motion in the last step, if it was asked for.
throng_status throng_evaluator_root_motion(throng_evaluator evaluator, throng_root_motion *motions, size_t capacity,
    size_t stride, size_t *count);

// Destroys a throng_evaluator. What was made from it goes on working.
throng_status throng_evaluator_destroy(throng_evaluator evaluator);

// ---------------------------------------------------------------------------------------------------------------------
// Latent property handles: properties that are constants, or are computed on demand and cached in each instance.
// ---------------------------------------------------------------------------------------------------------------------

// Packs a handle from a slot up to 32,765 or -1, and an offset or 0. With neither, it is the default handle.
throng_status throng_latent_pack(int32_t slot, uint32_t offset, bool can_freeze, throng_latent_handle *handle);

// Unpacks a handle.
throng_status throng_latent_query(throng_latent_handle handle, throng_latent_info *info, size_t size);

// Gives each of a node's properties its handle.
throng_status throng_latent_layout_create(const throng_latent_property *properties, size_t count, size_t stride,
    throng_latent_layout *layout);

// A property's handle.
throng_status throng_latent_layout_handle(throng_latent_layout layout, uint32_t property, throng_latent_handle *handle);

// The bytes of data in an instance.
throng_status throng_latent_layout_size(throng_latent_layout layout, size_t *size);

// Creates an instance that has had no snapshot.
throng_status throng_latent_create(throng_latent_layout layout, throng_latent *instance);

// Refreshes each instance's cached values from a callback, which is called at most once for each slot.
// Exclusive: instances.
throng_status throng_latent_snapshot(const throng_latent *instances, size_t count, bool frozen,
    throng_latent_fn evaluate, void *user);

// Refreshes each instance's cached values from expressions. `inputs` has all the first instance's, then the next's.
// Exclusive: instances.
throng_status throng_latent_snapshot_expressions(const throng_latent *instances, size_t count, bool frozen,
    throng_expressions expressions, const throng_value *inputs, size_t input_count);

// Copies a property's value into `size` bytes at `value`, whatever the state of its handle.
throng_status throng_latent_read(throng_latent instance, uint32_t property, void *value, size_t size);

// Copies the value that a handle stands for: the cached one, or if the handle is invalid, `size` bytes at
// `inline_value`.
throng_status throng_latent_read_handle(throng_latent instance, throng_latent_handle handle, const void *inline_value,
    void *value, size_t size);

// Compiles `sources`, such as "health < 0.25 * max_health", into slots 0, 1 and so on.
throng_status throng_expressions_create(const throng_latent_input *inputs, size_t input_count, size_t stride,
    const char *const *sources, size_t source_count, throng_expressions *expressions);

// Destroys a throng_latent_layout. What was made from it goes on working.
throng_status throng_latent_layout_destroy(throng_latent_layout layout);

// Destroys a throng_latent. What was made from it goes on working.
throng_status throng_latent_destroy(throng_latent instance);

// Destroys a throng_expressions. What was made from it goes on working.
throng_status throng_expressions_destroy(throng_expressions expressions);

// ---------------------------------------------------------------------------------------------------------------------
// Animation state machines, and their instances.
// ---------------------------------------------------------------------------------------------------------------------

// Compiles a definition in TOML or JSON. `name` stands for its file in error messages.
throng_status throng_machine_create(throng_character character, const char *name, const void *definition, size_t size,
    throng_machine *machine);

// Creates a character that has the machine's skeleton and no clips, to make plans and look joints up with.
throng_status throng_machine_skeleton(throng_machine machine, throng_character *character);

// Lists names by index. `layer` is 0 except for states. The names last as long as the machine.
throng_status throng_machine_names(throng_machine machine, throng_machine_list list, uint32_t layer, const char **names,
    size_t capacity, size_t *count);

// The index of a name. `layer` is 0 except for states.
throng_status throng_machine_find(throng_machine machine, throng_machine_list list, uint32_t layer, const char *name,
    uint32_t *index);

// A parameter's type.
throng_status throng_machine_parameter_type(throng_machine machine, uint32_t parameter, throng_parameter *kind);

// Creates an instance in each layer's default state.
throng_status throng_machine_instance_create(throng_machine machine, throng_machine_instance *instance);

// Creates a handle to the machine that an instance runs.
throng_status throng_machine_of_instance(throng_machine_instance instance, throng_machine *machine);

// Sets a parameter. A bool that is true fires a trigger.
// Exclusive: instance.
throng_status throng_machine_set_parameter(throng_machine_instance instance, uint32_t parameter, throng_value value);

// A parameter's value.
throng_status throng_machine_get_parameter(throng_machine_instance instance, uint32_t parameter, throng_value *value);

// Sets a layer's weight, from 0 to 1.
// Exclusive: instance.
throng_status throng_machine_set_layer_weight(throng_machine_instance instance, uint32_t layer, float weight);

// Goes to a state whatever the graph says, over `crossfade` seconds, from a normalised time. The graph does not
// interrupt that fade.
// Exclusive: instance.
throng_status throng_machine_play(throng_machine_instance instance, uint32_t layer, uint32_t state, float crossfade,
    float offset);

// The same, by the state's name.
// Exclusive: instance.
throng_status throng_machine_play_named(throng_machine_instance instance, uint32_t layer, const char *state,
    float crossfade, float offset);

// What a layer is playing.
throng_status throng_machine_status(throng_machine_instance instance, uint32_t layer, throng_layer_status *status,
    size_t size);

// Lists a layer's entries, bottom first. There are at most 4.
throng_status throng_machine_entries(throng_machine_instance instance, uint32_t layer, throng_machine_entry *entries,
    size_t capacity, size_t stride, size_t *count);

// Lists the active constraint tags, each once for each layer that has it.
throng_status throng_machine_tags(throng_machine_instance instance, throng_machine_tag *tags, size_t capacity,
    size_t stride, size_t *count);

// Lists the bytes of an instance's whole state, with its parameters.
throng_status throng_machine_capture(throng_machine_instance instance, uint8_t *state, size_t capacity, size_t *count);

// Takes on the state that an instance of the same machine captured.
// Exclusive: instance.
throng_status throng_machine_apply(throng_machine_instance instance, const void *state, size_t size);

// Destroys a throng_machine. What was made from it goes on working.
throng_status throng_machine_destroy(throng_machine machine);

// Destroys a throng_machine_instance. What was made from it goes on working.
throng_status throng_machine_instance_destroy(throng_machine_instance instance);

// ---------------------------------------------------------------------------------------------------------------------
// Completion masks: how far each task of a state tree's active states has got.
// ---------------------------------------------------------------------------------------------------------------------

// Lays out groups that are all active together, each under the one before.
throng_status throng_mask_layout_create_chain(const throng_mask_group *groups, size_t count, size_t stride,
    throng_mask_layout *layout);

// Lays out a tree of groups, in which siblings share bits.
throng_status throng_mask_layout_create_tree(const throng_mask_group *groups, size_t count, size_t stride,
    throng_mask_layout *layout);

// Where a group lies.
throng_status throng_mask_layout_place(throng_mask_layout layout, uint32_t group, throng_mask_place *place,
    size_t size);

// The words that a mask needs for the most demanding path from root to leaf. Two are kept inline.
throng_status throng_mask_layout_words(throng_mask_layout layout, size_t *words);

// Creates a mask in which everything is running.
throng_status throng_mask_create(throng_mask_layout layout, throng_mask *mask);

// Creates a copy of a mask.
throng_status throng_mask_copy(throng_mask mask, throng_mask *copy);

// Sets one task's status.
// Exclusive: mask.
throng_status throng_mask_set_task(throng_mask mask, uint32_t group, uint32_t task, throng_mask_status status);

// One task's status.
throng_status throng_mask_get_task(throng_mask mask, uint32_t group, uint32_t task, throng_mask_status *status);

// Sets every entry of a group.
// Exclusive: mask.
throng_status throng_mask_set_group(throng_mask mask, uint32_t group, throng_mask_status status);

// Sets a group's entries to running, as entering its state does.
// Exclusive: mask.
throng_status throng_mask_reset_group(throng_mask mask, uint32_t group);

// A group's status, by its rule and its completion mask.
throng_status throng_mask_get_group(throng_mask mask, uint32_t group, throng_mask_status *status);

// One group's status in each of `count` masks.
throng_status throng_mask_get_groups(const throng_mask *masks, size_t count, uint32_t group,
    throng_mask_status *statuses);

// Lists the raw words.
throng_status throng_mask_get_words(throng_mask mask, uint32_t *words, size_t capacity, size_t *count);

// Replaces all the raw words.
// Exclusive: mask.
throng_status throng_mask_set_words(throng_mask mask, const uint32_t *words, size_t count);

// Destroys a throng_mask_layout. What was made from it goes on working.
throng_status throng_mask_layout_destroy(throng_mask_layout layout);

// Destroys a throng_mask. What was made from it goes on working.
throng_status throng_mask_destroy(throng_mask mask);

// ---------------------------------------------------------------------------------------------------------------------
// Batch tasks: one order given to many agents, which reports back on each of them through the world's events.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_task_options_defaults(throng_task_options *options, size_t size);

// Makes a chase-and-attack task.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_chase(throng_world world, const throng_entity *agents, size_t count, throng_entity target,
    const throng_task_options *options, uint32_t *task);

// Makes a move-to task. A group that is sent to one point spreads out around it.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_move_to(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *points, size_t point_count, const throng_task_options *options, uint32_t *task);

// Makes a task that keeps agents where they are. They strike what comes in range, and nobody pushes them away.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_hold(throng_world world, const throng_entity *agents, size_t count,
    const throng_task_options *options, uint32_t *task);

// Makes a task that stops agents: it ends their orders and empties their queues, and succeeds at once.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_halt(throng_world world, const throng_entity *agents, size_t count,
    const throng_task_options *options, uint32_t *task);

// Makes a task that walks agents round two or more points for ever. If it is interruptible, they fight on the way.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_patrol(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *points, size_t point_count, const throng_task_options *options, uint32_t *task);

// Makes a task that keeps agents within a distance of another, and fails when that dies. If it is interruptible, they
// fight those who come near it. Otherwise they only follow.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_guard(throng_world world, const throng_entity *agents, size_t count, throng_entity ward,
    float distance, const throng_task_options *options, uint32_t *task);

// Makes a chase that uses the attack of this name, or with "" any. With `once`, each succeeds when it has made it.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_attack(throng_world world, const throng_entity *agents, size_t count, throng_entity target,
    const char *attack, bool once, const throng_task_options *options, uint32_t *task);

// Makes a task that attacks one point of the ground, or one for each agent, with the attack of this name, or with ""
// the basic one. With `once`, each succeeds when it has made it.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_bombard(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *points, size_t point_count, const char *attack, bool once, const throng_task_options *options,
    uint32_t *task);

// Makes a task that marches agents in formation, until its front is at `point` and faces `yaw`. A `width` or `spacing`
// of 0 is chosen for them. `slots` are the host's own, from that point and for a yaw of 0. With `stay`, the task goes
// on there, and keeps closing their ranks.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_form_up(throng_world world, const throng_entity *agents, size_t count, throng_vec3 point,
    float yaw, throng_formation shape, float width, float spacing, const throng_vec3 *slots, size_t slot_count,
    bool stay, const throng_task_options *options, uint32_t *task);

// Makes a task that sends each agent to the nearest free place of this name: one of `owner`, or with nobody anyone's.
// Each succeeds when it is there or aboard, and keeps the place until it is sent somewhere else.
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_claim(throng_world world, const throng_entity *agents, size_t count, const char *place,
    throng_entity owner, const throng_task_options *options, uint32_t *task);

// Fills in the settings of a template, to change some of them. Pass `sizeof *options`.
throng_status throng_task_options_from_template(throng_content content, const char *key, throng_task_options *options,
    size_t size);

// Activates a task that was deferred or rebuilt.
// Exclusive: world.
throng_status throng_task_activate(throng_world world, uint32_t task);

// Ends a task, and releases the agents that it still owns.
// Exclusive: world.
throng_status throng_task_cancel(throng_world world, uint32_t task);

// Lists the tasks that wait in an agent's queue, the next first.
throng_status throng_task_queue(throng_world world, throng_entity agent, uint32_t *tasks, size_t capacity,
    size_t *count);

// Lists the tasks that wait in each agent's queue.
// The lists follow each other, and `lengths` gets the number of items of each agent.
throng_status throng_world_read_queues(throng_world world, const throng_entity *agents, size_t agent_count,
    uint32_t *lengths, uint32_t *tasks, size_t capacity, size_t *count);

// Lists the ids of all tasks, in order.
throng_status throng_task_list(throng_world world, uint32_t *tasks, size_t capacity, size_t *count);

// A task as it stands. One that has ended is not found.
throng_status throng_task_get_info(throng_world world, uint32_t task, throng_task_info *info, size_t size);

// Lists the characters of a task's template key, with the closing NUL.
throng_status throng_task_template_key(throng_world world, uint32_t task, char *key, size_t capacity, size_t *count);

// Lists the agents that a task still tracks, in the order given.
throng_status throng_task_agents(throng_world world, uint32_t task, throng_entity *agents, size_t capacity,
    size_t *count);

// Lists the debug lines of all tasks. `now` is the host's wall clock in seconds, from any start. A task's lines stop
// once its `draw_seconds` have passed since the first call after its activation or restore.
// Exclusive: world.
throng_status throng_task_debug_lines(throng_world world, double now, throng_debug_line *lines, size_t capacity,
    size_t stride, size_t *count);

// The task id that was handed out last.
throng_status throng_task_get_counter(throng_world world, uint32_t *counter);

// Sets the task id that counts as handed out last.
// Exclusive: world.
throng_status throng_task_set_counter(throng_world world, uint32_t counter);

// Creates a task's record, for throng_task_rebuild().
throng_status throng_task_capture(throng_world world, uint32_t task, throng_bytes *record);

// Drops a task without writing to any agent, for a resync.
// Exclusive: world.
throng_status throng_task_terminate(throng_world world, uint32_t task, bool report_end);

// Rebuilds a task from its record, with the same id. It waits for throng_task_activate().
// `task` gets its id, and may be null.
// Exclusive: world.
throng_status throng_task_rebuild(throng_world world, const void *record, size_t size, uint32_t *task);

// Begins or ends a resync by hand. Meanwhile terminating, rebuilding and activating tasks and setting their counter
// pass the lockstep gate, and all other changes are refused. Restoring a snapshot needs none of this.
// Exclusive: world.
throng_status throng_task_set_resyncing(throng_world world, bool resyncing);

// ---------------------------------------------------------------------------------------------------------------------
// Spawn tickets: ordered queues of requests to spawn from a prefab, for a world or for the host's own entities.
// ---------------------------------------------------------------------------------------------------------------------

// Creates a prefab for a spawner.
throng_status throng_prefab_create(const throng_prototype *prototypes, size_t count, size_t stride,
    throng_prefab *prefab);

// Creates a spawner.
throng_status throng_spawner_create(throng_spawner *spawner);

// Creates a ticket with a count of 1.
// Exclusive: spawner.
throng_status throng_spawner_create_ticket(throng_spawner spawner, throng_prefab prefab, throng_ticket *ticket);

// Looks a ticket up by its id, and retains it in a new handle. It is not found once its count has reached 0.
throng_status throng_spawner_find_ticket(throng_spawner spawner, uint32_t id, throng_ticket *ticket);

// How far a ticket has got.
throng_status throng_spawner_ticket_info(throng_spawner spawner, uint32_t id, throng_ticket_info *info, size_t size);

// Runs queued requests until `budget` entities have been spawned or despawned. 0 means no limit.
// Exclusive: spawner.
throng_status throng_spawner_process(throng_spawner spawner, size_t budget);

// Lists the events of the last throng_spawner_process(). What they point at lasts until the next.
throng_status throng_spawner_events(throng_spawner spawner, throng_event *events, size_t capacity, size_t stride,
    size_t *count);

// A living entity, or one that the last events name. An id that is only reserved is not found.
throng_status throng_spawner_entity(throng_spawner spawner, throng_entity entity, throng_spawned *info, size_t size);

// Says that the host has destroyed an entity itself. Its ticket forgets it.
// Exclusive: spawner.
throng_status throng_spawner_remove(throng_spawner spawner, throng_entity entity);

// Creates a ticket with a count of 1, for a prefab or a unit type of the world's content.
// Exclusive: world.
throng_status throng_world_create_ticket(throng_world world, const char *prefab, throng_ticket *ticket);

// Looks a ticket up by its id, and retains it in a new handle. After a load, the first look-up of a ticket that the
// host had created takes over that reference.
throng_status throng_world_find_ticket(throng_world world, uint32_t id, throng_ticket *ticket);

// How far a ticket has got.
throng_status throng_world_ticket_info(throng_world world, uint32_t id, throng_ticket_info *info, size_t size);

// Lists a ticket's agents, in the order in which they were spawned.
throng_status throng_world_ticket_agents(throng_world world, uint32_t id, throng_entity *agents, size_t capacity,
    size_t *count);

// Creates a ticket that has no handle, as a lockstep game must. It lasts until throng_world_close_ticket().
// `id` gets its id, and may be null.
// Exclusive: world.
throng_status throng_world_open_ticket(throng_world world, const char *prefab, uint32_t *id);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_request_defaults(throng_request *options, size_t size);

// Queues a request on a ticket by its id.
// `request_id` gets its id, and may be null.
// Exclusive: world.
throng_status throng_world_request(throng_world world, uint32_t id, const throng_request *request,
    uint32_t *request_id);

// Tears a ticket down after its queued requests, whatever its count.
// Exclusive: world.
throng_status throng_world_close_ticket(throng_world world, uint32_t id);

// Queues a request, which runs after all that this ticket was asked before, and ends in one event.
// `request_id` gets its id, and may be null.
throng_status throng_ticket_request(throng_ticket ticket, const throng_request *request, uint32_t *request_id);

// Its id, which is never 0 and never reused.
throng_status throng_ticket_id(throng_ticket ticket, uint32_t *id);

// Its reference count, over all its handles.
throng_status throng_ticket_count(throng_ticket ticket, uint32_t *count);

// Adds a reference.
throng_status throng_ticket_retain(throng_ticket ticket);

// Drops a reference. After the last, the queued requests still run, and then the ticket's entities are despawned. In
// lockstep, only throng_world_close_ticket() does that.
throng_status throng_ticket_release(throng_ticket ticket);

// Destroys a throng_prefab. What was made from it goes on working.
throng_status throng_prefab_destroy(throng_prefab prefab);

// Destroys a throng_spawner. What was made from it goes on working.
throng_status throng_spawner_destroy(throng_spawner spawner);

// ---------------------------------------------------------------------------------------------------------------------
// Reading agents. A function that takes many gives zeros, empty text or an empty list for one that is gone, or that has
// no such tree, variable or layer. If none of them has it, that is an error.
// ---------------------------------------------------------------------------------------------------------------------

// Lists every agent, dying or not.
throng_status throng_world_agents(throng_world world, throng_entity *agents, size_t capacity, size_t *count);

// Lists how many agents of each team are not dying.
throng_status throng_world_living(throng_world world, size_t *living, size_t capacity, size_t *count);

// Writes each agent as it stands.
throng_status throng_world_read_agents(throng_world world, const throng_entity *agents, size_t count,
    throng_agent *infos, size_t stride);

// Lists an agent's active states, from the root to the leaf.
throng_status throng_world_tree_states(throng_world world, throng_entity agent, throng_tree_state *states,
    size_t capacity, size_t stride, size_t *count);

// The last transition of an agent's tree.
throng_status throng_world_tree_transition(throng_world world, throng_entity agent, throng_tree_transition *transition,
    size_t size);

// What a layer of an agent's machine is playing.
throng_status throng_world_layer_status(throng_world world, throng_entity agent, uint32_t layer,
    throng_layer_status *status, size_t size);

// A variable of an agent's tree.
throng_status throng_world_get_variable(throng_world world, throng_entity agent, const char *name, throng_value *value);

// A variable of the world.
throng_status throng_world_get_world_variable(throng_world world, const char *name, throng_value *value);

// Lists each agent's active states, from the root to the leaf.
// The lists follow each other, and `lengths` gets the number of items of each agent.
throng_status throng_world_read_tree_states(throng_world world, const throng_entity *agents, size_t agent_count,
    uint32_t *lengths, throng_tree_state *states, size_t capacity, size_t stride, size_t *count);

// Writes the last transition of each agent's tree.
throng_status throng_world_read_tree_transitions(throng_world world, const throng_entity *agents, size_t count,
    throng_tree_transition *transitions, size_t stride);

// Writes what a layer of each agent's machine is playing.
throng_status throng_world_read_layer_statuses(throng_world world, const throng_entity *agents, size_t count,
    uint32_t layer, throng_layer_status *statuses, size_t stride);

// Lists the entries of a layer of each agent's machine, bottom first.
// The lists follow each other, and `lengths` gets the number of items of each agent.
throng_status throng_world_read_layer_entries(throng_world world, const throng_entity *agents, size_t agent_count,
    uint32_t layer, uint32_t *lengths, throng_machine_entry *entries, size_t capacity, size_t stride, size_t *count);

// Writes a variable of each agent's tree. One that has none gets a bool that is false.
throng_status throng_world_read_variables(throng_world world, const throng_entity *agents, size_t count,
    const char *name, throng_value *values);

// ---------------------------------------------------------------------------------------------------------------------
// Combat: agents' stats and effects, zones on the ground, and the fog of war. The orders that change them are among the others.
// ---------------------------------------------------------------------------------------------------------------------

// Lists the names of the effects, by index. They last as long as the content.
throng_status throng_content_effects(throng_content content, const char **names, size_t capacity, size_t *count);

// Lists the names of the stats. The built-in ones come first. They last as long as the content.
throng_status throng_content_stats(throng_content content, const char **names, size_t capacity, size_t *count);

// Lists the names of a unit type's attacks, with its basic one last. They last as long as the content.
throng_status throng_content_attacks(throng_content content, uint32_t unit, const char **names, size_t capacity,
    size_t *count);

// Writes one stat of each agent, with all that modifies it. "damage" and "range" are those of its basic attack.
throng_status throng_world_read_stat(throng_world world, const throng_entity *agents, size_t count, const char *stat,
    float *values);

// Lists an agent's effects, the oldest first.
throng_status throng_world_effects(throng_world world, throng_entity agent, throng_effect *effects, size_t capacity,
    size_t stride, size_t *count);

// Lists each agent's effects, the oldest first.
// The lists follow each other, and `lengths` gets the number of items of each agent.
throng_status throng_world_read_effects(throng_world world, const throng_entity *agents, size_t agent_count,
    uint32_t *lengths, throng_effect *effects, size_t capacity, size_t stride, size_t *count);

// Lists the zones on the ground.
throng_status throng_world_zones(throng_world world, throng_zone *zones, size_t capacity, size_t stride, size_t *count);

// Says where the cells of the fog of war lie.
throng_status throng_world_fog_grid(throng_world world, throng_fog_grid *grid, size_t size);

// Writes what a team and its allies know as a texture, a byte for each cell, row by row: 255 for what they see on any
// floor, 128 for what they have seen, and 0 for the rest.
throng_status throng_world_fog(throng_world world, uint32_t team, uint8_t *cells, size_t capacity);

// Lists the same bytes as throng_world_fog, for the floor of each cell that is nearest to a height.
throng_status throng_world_floor_fog(throng_world world, uint32_t team, float height, uint8_t *cells, size_t capacity,
    size_t *count);

// ---------------------------------------------------------------------------------------------------------------------
// Content: unit types, prefabs, trees, machines, templates, ground and scenarios, compiled from definition files.
// ---------------------------------------------------------------------------------------------------------------------

// Creates an empty set of files.
throng_status throng_files_create(throng_files *files);

// Adds a copy of a file, or replaces it.
// Exclusive: files.
throng_status throng_files_add(throng_files files, const char *path, const void *data, size_t size);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_load_options_defaults(throng_load_options *options, size_t size);

// Loads a TOML or JSON file and all that it names. "builtin:battle.toml" is a built-in scenario. The error lists every
// problem, each with its file and line.
throng_status throng_content_load(const char *path, const throng_load_options *options, throng_content *content);

// Loads text that names no files but built-in ones. `name` stands for it in error messages.
throng_status throng_content_from_text(const char *name, const char *text, throng_content *content);

// What it holds.
throng_status throng_content_get_info(throng_content content, throng_content_info *info, size_t size);

// A unit type. Its name lasts as long as the content.
throng_status throng_content_unit(throng_content content, uint32_t unit, throng_unit_info *info, size_t size);

// The width, the height and the depth of a box around an agent of a unit type, or around its footprint.
throng_status throng_content_unit_size(throng_content content, uint32_t unit, throng_vec3 *extent);

// A team. Its name lasts as long as the content.
throng_status throng_content_team(throng_content content, uint32_t team, throng_team_info *info, size_t size);

// The index of a unit type.
throng_status throng_content_find_unit(throng_content content, const char *name, uint32_t *unit);

// The index of a team.
throng_status throng_content_find_team(throng_content content, const char *name, uint32_t *team);

// Creates a handle to a machine, by name. It can also run without a world.
throng_status throng_content_machine(throng_content content, const char *name, throng_machine *machine);

// Creates a handle to the machine that animates a unit type.
throng_status throng_content_unit_machine(throng_content content, uint32_t unit, throng_machine *machine);

// Creates a handle to a character, by name.
throng_status throng_content_character(throng_content content, const char *name, throng_character *character);

// Creates a handle to its ground. That of an open plain is not found.
throng_status throng_content_ground(throng_content content, throng_ground *ground);

// What did not stop the load but a designer should know, such as a clip that stands in for a missing one. It is UTF-8
// with a line for each, and no closing NUL.
throng_status throng_content_warnings(throng_content content, throng_bytes *text);

// Destroys a throng_files. What was made from it goes on working.
throng_status throng_files_destroy(throng_files files);

// Destroys a throng_content. What was made from it goes on working.
throng_status throng_content_destroy(throng_content content);

// ---------------------------------------------------------------------------------------------------------------------
// Drawing: transforms, exact poses and records for a vertex shader, at any moment between the last two ticks.
// `alpha` says which: 0 is the start of the last tick, and 1 is now. Every agent that is asked for must exist.
// ---------------------------------------------------------------------------------------------------------------------

// Writes each agent's transform, `stride` floats apart. What lies between them is left as it is.
throng_status throng_world_transforms(throng_world world, const throng_entity *agents, size_t count, float alpha,
    throng_transform_layout layout, size_t stride, float *floats, size_t capacity);

// Writes each agent's exact pose, one after another, in parallel. All must have the plan's skeleton.
throng_status throng_world_poses(throng_world world, const throng_entity *agents, size_t count, float alpha,
    throng_plan plan, throng_space space, const throng_constraint *constraints, size_t constraint_count,
    size_t constraint_stride, float *floats, size_t capacity);

// Bakes a machine's clips, with at least this many frames a second.
throng_status throng_bake_create(throng_machine machine, float frames_per_second, throng_bake *bake);

// Also bakes the first layer over the base that is not additive, if there is one. A throng_look has its frames.
throng_status throng_bake_create_layered(throng_machine machine, float frames_per_second, throng_bake *bake);

// The frame that holds its layer's mask, or THRONG_NONE. Each binding's first texel there has its weight in the layer,
// and then its anchor: the binding that its matrices in the layer's frames are relative to, or -1.
throng_status throng_bake_mask_frame(throng_bake bake, uint32_t *frame);

// The first unit type that has the same machine as this one, so that one bake serves both.
throng_status throng_content_unit_sharing_machine(throng_content content, uint32_t unit, uint32_t *first);

// The name of the character that a unit type is animated as. It is UTF-8 with no closing NUL.
throng_status throng_content_unit_character(throng_content content, uint32_t unit, throng_bytes *name);

// Lists the entries of a layer of an agent's machine, bottom first. There are at most 4.
throng_status throng_world_layer_entries(throng_world world, throng_entity agent, uint32_t layer,
    throng_machine_entry *entries, size_t capacity, size_t stride, size_t *count);

// Its texture.
throng_status throng_bake_get_info(throng_bake bake, throng_bake_info *info, size_t size);

// Writes each agent's record. All must be animated by the machine that was baked.
throng_status throng_world_records(throng_world world, const throng_entity *agents, size_t count, float alpha,
    throng_bake bake, throng_record *records, size_t capacity);

// Lists the projectiles in flight.
throng_status throng_world_projectiles(throng_world world, float alpha, throng_projectile *projectiles, size_t capacity,
    size_t stride, size_t *count);

// Destroys a throng_bake. What was made from it goes on working.
throng_status throng_bake_destroy(throng_bake bake);

// ---------------------------------------------------------------------------------------------------------------------
// Draw lists: one call takes the camera, culls, and gives records in batches by bake and level of detail.
// An agent's size is the share of the view's height that its unit type's height takes.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_draw_list_options_defaults(throng_draw_list_options *options, size_t size);

// Creates an empty draw list.
throng_status throng_draw_list_create(const throng_draw_list_options *options, throng_draw_list *list);

// Gives it other options from the next update on. It keeps its styles and its corpses.
// Exclusive: list.
throng_status throng_draw_list_set_options(throng_draw_list list, const throng_draw_list_options *options);

// Fills it with what a camera at `eye` sees. Agents whose machine has no bake among `bakes` are left out.
// `view_projection` is sixteen floats, column by column, that take a point of the world to clip space. Its depth is
// not read, so it may follow any convention.
// Exclusive: list.
throng_status throng_draw_list_update(throng_draw_list list, throng_world world, throng_vec3 eye,
    const float *view_projection, const throng_bake *bakes, size_t count, float alpha);

// As throng_draw_list_update, but it saves a copy by writing straight into `records` and `looks`, which each have room
// for `capacity`. The records and looks of the list's info, and the records of its batches, are then null. If there is
// too little room the arrays are left alone, and the list has them all. They must not overlap.
// Exclusive: list.
throng_status throng_draw_list_update_into(throng_draw_list list, throng_world world, throng_vec3 eye,
    const float *view_projection, const throng_bake *bakes, size_t count, float alpha, throng_record *records,
    throng_look *looks, size_t capacity);

// Lists its batches: the view's and then the shadows', each in order of bake and then of level. None is empty.
throng_status throng_draw_list_batches(throng_draw_list list, throng_draw_batch *batches, size_t capacity,
    size_t stride, size_t *count);

// Lists the agent that each of the host's skeletons shows, or 0. Those agents are in no batch, and each keeps its
// skeleton for as long as it has one.
throng_status throng_draw_list_skeletons(throng_draw_list list, throng_entity *agents, size_t capacity, size_t *count);

// Its records and looks.
throng_status throng_draw_list_get_info(throng_draw_list list, throng_draw_list_info *info, size_t size);

// Sets one field of some agents' styles, to one value for all or one for each. Agents that are gone are left out.
// Exclusive: list.
throng_status throng_draw_list_set_style(throng_draw_list list, throng_world world, const throng_entity *agents,
    size_t count, throng_style field, const float *floats, size_t float_count);

// Sets whether a unit type is drawn, and the parts that its agents hide unless their own styles say otherwise. There
// is a bit for each of 24.
// Exclusive: list.
throng_status throng_draw_list_set_unit(throng_draw_list list, uint32_t unit, bool is_drawn, uint32_t hidden_parts);

// Writes each agent's record, with no frames, and its look, whether or not it has a machine or is in view. So a
// building can have the bars, rings and tints that a crowd has.
throng_status throng_draw_list_props(throng_draw_list list, throng_world world, const throng_entity *agents,
    size_t count, float alpha, throng_prop *props, size_t capacity);

// Forgets its styles, its corpses and the last frame. Call it after loading a save, in which an id may be another
// agent's.
// Exclusive: list.
throng_status throng_draw_list_forget(throng_draw_list list);

// Forgets its corpses and the last frame, and keeps its styles. Call it after reloading content.
// Exclusive: list.
throng_status throng_draw_list_forget_frames(throng_draw_list list);

// Destroys a throng_draw_list. What was made from it goes on working.
throng_status throng_draw_list_destroy(throng_draw_list list);

// ---------------------------------------------------------------------------------------------------------------------
// Events: what a tick reports, in batches.
// ---------------------------------------------------------------------------------------------------------------------

// Lists the events of the last step, with those of the orders given before it. What they point at lasts until the
// world is next stepped, restored or destroyed, or a tick begins or ends, so a handler can safely give new orders.
throng_status throng_world_events(throng_world world, throng_event *events, size_t capacity, size_t stride,
    size_t *count);

// ---------------------------------------------------------------------------------------------------------------------
// Floors and links: ground as an engine's level has it, with bridges, roofs, ladders and jumps.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_navmesh_options_defaults(throng_navmesh_options *options, size_t size);

// Creates ground from an engine's navigation mesh, with all its floors. Each triangle is three indices.
throng_status throng_ground_from_navmesh(const throng_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
    size_t index_count, const throng_navmesh_options *options, throng_ground *ground);

// Loads a navigation mesh from an OBJ or a glTF file. Null `files` is the disk.
throng_status throng_ground_load_navmesh(throng_files files, const char *path, const throng_navmesh_options *options,
    throng_ground *ground);

// Paints a wall that rises `height` above the ground. Sight, missiles and flyers pass over it.
// Exclusive: ground.
throng_status throng_ground_paint_wall(throng_ground ground, throng_shape shape, float height);

// Lays floors over it, in order. Each call goes over the whole ground, so pass them together.
// Exclusive: ground.
throng_status throng_ground_add_floors(throng_ground ground, const throng_floor *floors, size_t floor_count);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_link_defaults(throng_link *options, size_t size);

// Adds a link. Links are numbered from 0 in the order in which they are added. Its ends, unit types and teams are
// checked when content is loaded with the ground.
// Exclusive: ground.
throng_status throng_ground_add_link(throng_ground ground, const throng_link *link);

// Lists the heights of the surfaces that lie above each other at a point, from the lowest up. Walls are left out.
throng_status throng_ground_floors_at(throng_ground ground, float x, float z, float *heights, size_t capacity,
    size_t *count);

// Lists all its surfaces, merged into rectangles, for drawing. A slope is a flight of small steps.
throng_status throng_ground_blocks(throng_ground ground, throng_block *blocks, size_t capacity, size_t *count);

// Lists the ends of its links, two for each.
throng_status throng_ground_link_ends(throng_ground ground, throng_vec3 *ends, size_t capacity, size_t *count);

// The ground that a unit type blocks, around the origin. It is all zeros unless the unit type is a building.
throng_status throng_content_unit_footprint(throng_content content, uint32_t unit, throng_shape *footprint);

// The world's ground with all that orders have done to it, for drawing. Let go of it soon: while it is held, the next
// such order must copy it. It fails on an open plain.
throng_status throng_world_ground(throng_world world, throng_ground *ground);

// Destroys a throng_ground. What was made from it goes on working.
throng_status throng_ground_destroy(throng_ground ground);

// ---------------------------------------------------------------------------------------------------------------------
// Ground: a grid of costs and heights, to load content with.
// A cell's byte is the cost of crossing it from 1 to 253, THRONG_CELL_WATER or THRONG_CELL_WALL.
// ---------------------------------------------------------------------------------------------------------------------

// Creates ground from a byte and a height for each cell, row by row with x running fastest. With no cells it is all
// open, and with no heights flat.
throng_status throng_ground_create(throng_grid grid, const uint8_t *cells, size_t cell_count, const float *heights,
    size_t height_count, throng_ground *ground);

// Loads a Moving AI map, with its low corner at a point. Null `files` is the disk.
throng_status throng_ground_load_map(throng_files files, const char *path, float x, float z, float cell_size,
    throng_ground *ground);

// Sets the cells that a shape covers. Content that was loaded with this ground keeps it as it was.
// Exclusive: ground.
throng_status throng_ground_paint(throng_ground ground, throng_shape shape, uint8_t cell);

// Its grid.
throng_status throng_ground_grid(throng_ground ground, throng_grid *grid);

// Lists the bytes of its lowest cells, row by row.
throng_status throng_ground_cells(throng_ground ground, uint8_t *cells, size_t capacity, size_t *count);

// The height of the lowest floor at a point.
throng_status throng_ground_height(throng_ground ground, float x, float z, float *height);

// ---------------------------------------------------------------------------------------------------------------------
// Loading a save that was made with other content, as after a patch.
// ---------------------------------------------------------------------------------------------------------------------

// Takes on a state that may have been saved with other content, and creates a report of all that it restarted, dropped
// or moved. Things are matched by name, as in throng_world_reload(), but agents whose unit type or team is gone are
// dropped. `state` may also be a save with its content, or a replay, of which it takes the start.
// Exclusive: world.
throng_status throng_world_load_migrating(throng_world world, const void *state, size_t size,
    throng_migration *migration);

// Lists the report's lines. There are none if everything goes on as it was.
throng_status throng_migration_changes(throng_migration migration, throng_change *changes, size_t capacity,
    size_t stride, size_t *count);

// Destroys a throng_migration. What was made from it goes on working.
throng_status throng_migration_destroy(throng_migration migration);

// ---------------------------------------------------------------------------------------------------------------------
// Orders: every change to a world. A world carries one out at once, and an outbox keeps it for later.
// Agents that are gone are left out. A list beside the agents has one item for each, or one for all.
// ---------------------------------------------------------------------------------------------------------------------

// Takes health. `source` may be nobody.
// Exclusive: world.
throng_status throng_world_damage(throng_world world, const throng_entity *agents, size_t count, const float *amounts,
    size_t amount_count, throng_entity source);

// Gives health, up to each unit's maximum.
// Exclusive: world.
throng_status throng_world_heal(throng_world world, const throng_entity *agents, size_t count, const float *amounts,
    size_t amount_count, throng_entity source);

// Damages or heals each agent to a health.
// Exclusive: world.
throng_status throng_world_set_health(throng_world world, const throng_entity *agents, size_t count,
    const float *health, size_t health_count);

// Adds a velocity, which then wears off: knock-back.
// Exclusive: world.
throng_status throng_world_shove(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *velocities, size_t velocity_count);

// Removes agents at once, without their dying.
// Exclusive: world.
throng_status throng_world_remove(throng_world world, const throng_entity *agents, size_t count);

// Moves agents. `yaws` may be empty.
// Exclusive: world.
throng_status throng_world_set_positions(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *positions, size_t position_count, const float *yaws, size_t yaw_count);

// Turns a flag on or off.
// Exclusive: world.
throng_status throng_world_set_flag(throng_world world, const throng_entity *agents, size_t count, throng_flag flag,
    bool on);

// Moves agents to a team.
// Exclusive: world.
throng_status throng_world_set_team(throng_world world, const throng_entity *agents, size_t count, uint32_t team);

// Sets a variable of the agents' trees.
// Exclusive: world.
throng_status throng_world_set_variable(throng_world world, const throng_entity *agents, size_t count, const char *name,
    throng_value value);

// Sets a variable of the world.
// Exclusive: world.
throng_status throng_world_set_world_variable(throng_world world, const char *name, throng_value value);

// Sends an event to the agents' trees.
// Exclusive: world.
throng_status throng_world_send_event(throng_world world, const throng_entity *agents, size_t count, const char *name);

// Plays a state of the agents' machines.
// Exclusive: world.
throng_status throng_world_play(throng_world world, const throng_entity *agents, size_t count, uint32_t layer,
    const char *state, float crossfade, float offset);

// Sets a parameter of the agents' machines.
// Exclusive: world.
throng_status throng_world_set_parameter(throng_world world, const throng_entity *agents, size_t count,
    const char *name, throng_value value);

// Sets the weight of a layer of the agents' machines.
// Exclusive: world.
throng_status throng_world_set_layer_weight(throng_world world, const throng_entity *agents, size_t count,
    uint32_t layer, float weight);

// Frees the ground that an obstacle blocked.
// Exclusive: world.
throng_status throng_world_remove_obstacle(throng_world world, uint32_t obstacle);

// Says whether `team` attacks `other`.
// Exclusive: world.
throng_status throng_world_set_hostile(throng_world world, uint32_t team, uint32_t other, bool hostile);

// Sets a variable of the agents' trees, to a value for each.
// Exclusive: world.
throng_status throng_world_set_variables(throng_world world, const throng_entity *agents, size_t count,
    const char *name, const throng_value *values, size_t value_count);

// Keeps bytes of the game's own under a name, in place of any that it had. No bytes take the name away.
// Exclusive: world.
throng_status throng_world_set_game_state(throng_world world, const char *name, const void *bytes, size_t byte_count);

// Keeps `size` bytes of the game's own under a name for each agent, until that agent is removed. One name has one size
// for all who have it. A size of 0 takes the agents' bytes away.
// Exclusive: world.
throng_status throng_world_set_agent_state(throng_world world, const throng_entity *agents, size_t count,
    const char *name, uint32_t size, const void *bytes, size_t byte_count);

// Gives agents one of the content's effects. `source` may be nobody, and the effect is then on each one's own side.
// Exclusive: world.
throng_status throng_world_apply_effect(throng_world world, const throng_entity *agents, size_t count,
    const char *effect, throng_entity source);

// Ends an effect before its time, which sets nothing off.
// Exclusive: world.
throng_status throng_world_remove_effect(throng_world world, const throng_entity *agents, size_t count,
    const char *effect);

// Sets the base of one of the content's own stats, for those whose unit type has it.
// Exclusive: world.
throng_status throng_world_set_stat(throng_world world, const throng_entity *agents, size_t count, const char *stat,
    const float *values, size_t value_count);

// Modifies a stat of agents, in place of what this command last did to it. Adding 0 and scaling by 1 undoes it.
// Exclusive: world.
throng_status throng_world_modify_stat(throng_world world, const throng_entity *agents, size_t count, const char *stat,
    float add, float scale);

// Modifies a stat of all present and future agents of the teams whose bits are set: those of one unit type, or with ""
// of all. It replaces what this command last did to that stat of theirs.
// Exclusive: world.
throng_status throng_world_modify_team_stat(throng_world world, uint32_t teams, const char *unit, const char *stat,
    float add, float scale);

// Says whether `team` counts `other` as a friend, and shares its sight.
// Exclusive: world.
throng_status throng_world_set_allied(throng_world world, uint32_t team, uint32_t other, bool allied);

// Lays one of the content's zones at each point, for a team. `source` may be nobody.
// Exclusive: world.
throng_status throng_world_add_zones(throng_world world, const char *zone, const throng_vec3 *points,
    size_t point_count, uint32_t team, throng_entity source);

// Takes away the zones of a kind whose centres are within `radius` of any of the points.
// Exclusive: world.
throng_status throng_world_remove_zones(throng_world world, const char *zone, const throng_vec3 *points,
    size_t point_count, float radius);

// Fires missiles of a unit type's attack, or with "" of its basic one, from `muzzles` through `aims`. One that would
// home flies straight. `source` may be nobody.
// Exclusive: world.
throng_status throng_world_fire(throng_world world, const char *unit, const char *attack, const throng_vec3 *muzzles,
    size_t muzzle_count, const throng_vec3 *aims, size_t aim_count, uint32_t team, throng_entity source);

// Adds a velocity, whose upward part throws agents into the air. They can do nothing until they land.
// Exclusive: world.
throng_status throng_world_toss(throng_world world, const throng_entity *agents, size_t count,
    const throng_vec3 *velocities, size_t velocity_count);

// Opens or closes all links that have a name. Those who are on one go on to its end.
// Exclusive: world.
throng_status throng_world_set_links(throng_world world, const char *name, bool open);

// Puts agents at the far ends of the links that they are on. It ends the crossings that the host carries out.
// Exclusive: world.
throng_status throng_world_finish_links(throng_world world, const throng_entity *agents, size_t count);

// Paints "open", "water", "wall" or one of the content's kinds of ground, on the surfaces that are nearest to the
// height `floor`. It takes the place of any wall there.
// Exclusive: world.
throng_status throng_world_paint_ground(throng_world world, throng_shape shape, float floor, const char *kind);

// Builds a wall that rises `height` over the surfaces that are nearest to the height `floor`. With 0 it has no height.
// Exclusive: world.
throng_status throng_world_build_wall(throng_world world, throng_shape shape, float floor, float height);

// Brings the lowest surface to a height. Over the `rim` metres inside the shape's edge, it blends in.
// Exclusive: world.
throng_status throng_world_level_ground(throng_world world, throng_shape shape, float height, float rim);

// Raises the lowest surface, or with a negative number digs into it. Over the `rim` metres inside the shape's edge, it
// blends in.
// Exclusive: world.
throng_status throng_world_raise_ground(throng_world world, throng_shape shape, float metres, float rim);

// Lays a floor of a kind of ground, or with "" an open one. `back` and `front` are its heights at the -z end and at
// the +z end of its shape. With `solid`, all below it is filled in.
// Exclusive: world.
throng_status throng_world_add_floor(throng_world world, throng_shape shape, float back, float front, bool solid,
    const char *kind);

// Takes away the floors between two heights, and those on them fall. One with nothing under it sinks to `low`.
// Exclusive: world.
throng_status throng_world_remove_floors(throng_world world, throng_shape shape, float low, float high);

// Adds a link to the world's ground.
// Exclusive: world.
throng_status throng_world_add_link(throng_world world, const throng_link *link);

// Takes away all links that have a name. Those who are on one fall.
// Exclusive: world.
throng_status throng_world_remove_links(throng_world world, const char *name);

// Allows a tied player more than orders and custom commands, in place of what it was allowed before. `rights` has the
// bits: 1 to spawn, 2 to place agents, 4 for trees, 8 for animation, 16 for stats, 32 for weapons, 64 for the ground,
// 128 for diplomacy and 256 for the world's variables.
// Exclusive: world.
throng_status throng_world_allow_player(throng_world world, uint32_t player, uint32_t rights);

// Has agents let go of their places, or get off their carriers as soon as there is free ground.
// Exclusive: world.
throng_status throng_world_leave_places(throng_world world, const throng_entity *agents, size_t count);

// Finishes host tasks, with a token from their event for each agent. One that has left its task is not affected.
// Exclusive: world.
throng_status throng_world_finish_host_task(throng_world world, const throng_entity *agents, size_t count,
    const uint32_t *tokens, bool success);

// Blocks part of the ground, on every floor. With `blocks_sight`, it is a wall without a height.
// `obstacle` gets its id, and may be null.
// Exclusive: world.
throng_status throng_world_add_obstacle(throng_world world, throng_shape shape, bool blocks_sight, uint32_t *obstacle);

// Adds an obstacle that is solid from `bottom` up to `top`, and so can stand on one floor. `lets_through` has the bits
// of what it does not stop, such as THRONG_LETS_SIGHT.
// `obstacle` gets its id, and may be null.
// Exclusive: world.
throng_status throng_world_place_obstacle(throng_world world, throng_shape shape, float bottom, float top,
    uint32_t lets_through, uint32_t *obstacle);

// Ties a player to the teams whose bits are set. It may then submit only orders to their agents, and custom commands.
// Once any player is tied, one who is not is a spectator, unless it is the leader.
// Exclusive: world.
throng_status throng_world_tie_player(throng_world world, uint32_t player, uint32_t teams);

// Unties a player. It may give any order again if it is the leader, or if nobody else is tied.
// Exclusive: world.
throng_status throng_world_untie_player(throng_world world, uint32_t player);

// Changes the budgets that throng_world_options set.
// Exclusive: world.
throng_status throng_world_set_budgets(throng_world world, uint32_t spawn_budget, uint32_t route_budget);

// ---------------------------------------------------------------------------------------------------------------------
// Places that agents claim, and turrets. The orders that claim and leave are among the others.
// ---------------------------------------------------------------------------------------------------------------------

// Writes the place that each agent has, or is on its way to.
throng_status throng_world_read_places(throng_world world, const throng_entity *agents, size_t count,
    throng_place *places, size_t stride);

// Lists who has each of an agent's places of a name. A free one has 0.
throng_status throng_world_holders(throng_world world, throng_entity owner, const char *place, throng_entity *agents,
    size_t capacity, size_t *count);

// Writes where the turret of each agent's attack points, or with "" its first. `alpha` goes from 0 at the tick before
// to 1 at this.
throng_status throng_world_read_turrets(throng_world world, const throng_entity *agents, size_t count,
    const char *attack, float alpha, throng_turret *turrets, size_t stride);

// ---------------------------------------------------------------------------------------------------------------------
// Queries: where agents are, and where they could go. The answers are the same on every peer.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_filter_defaults(throng_filter *options, size_t size);

// Lists the agents that touch a circle on the ground plane.
throng_status throng_world_select_circle(throng_world world, throng_vec3 centre, float radius,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the agents that touch a circle, and stand on the floor at its centre. That floor may slope, and runs on past
// walls.
throng_status throng_world_select_floor(throng_world world, throng_vec3 centre, float radius,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the `most` agents that are nearest to a point, within `range` and the nearest first. Distances are to their
// edges, on the ground plane.
throng_status throng_world_select_nearest(throng_world world, throng_vec3 centre, float range, size_t most,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the agents that touch a box.
throng_status throng_world_select_box(throng_world world, throng_vec3 low, throng_vec3 high,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the agents that touch a cone with a round end: those within `range` of its apex, and within `angle` radians of
// its direction.
throng_status throng_world_select_cone(throng_world world, throng_vec3 apex, throng_vec3 direction, float angle,
    float range, const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the agents that a sphere touches on its way from one point to another. The two may be the same.
throng_status throng_world_select_capsule(throng_world world, throng_vec3 from, throng_vec3 to, float radius,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// Lists the agents that may be seen inside every plane, such as a view frustum's. With no planes, that is all.
throng_status throng_world_select_planes(throng_world world, const throng_plane *planes, size_t plane_count,
    const throng_filter *filter, throng_entity *agents, size_t capacity, size_t *count);

// The first agent between two points. With `walls`, one behind a wall is not hit.
throng_status throng_world_raycast(throng_world world, throng_vec3 from, throng_vec3 to, const throng_filter *filter,
    bool walls, throng_ray_hit *hit, size_t size);

// The first agent that a sphere touches on its way from one point to another, leaving out any that it starts in. The
// hit's point is where its centre then is. With `walls`, one behind a wall is not hit.
throng_status throng_world_sweep_sphere(throng_world world, throng_vec3 from, throng_vec3 to, float radius,
    const throng_filter *filter, bool walls, throng_ray_hit *hit, size_t size);

// Lists the corners of the route that an agent of a unit type would walk alone. There are none if there is no path.
throng_status throng_world_route(throng_world world, uint32_t unit, throng_vec3 from, throng_vec3 to,
    throng_vec3 *corners, size_t capacity, size_t *count);

// Writes the metres that each agent has yet to go by its route. One who is going nowhere, or is gone, has 0.
throng_status throng_world_read_routes_left(throng_world world, const throng_entity *agents, size_t count,
    float *metres);

// Lists those of some agents who can walk to `goal` now, and could not if a building of a unit type stood at
// `position`. Nothing changes. A building on the goal itself cuts everyone off.
throng_status throng_world_cut_off_agents(throng_world world, uint32_t unit, throng_vec3 position, float yaw,
    const throng_entity *agents, size_t agent_count, throng_vec3 goal, throng_entity *cut_off, size_t capacity,
    size_t *count);

// Lists those of some places from which an agent of the unit type `walker` can walk to `goal` now, and could not if a
// building of a unit type stood at `position`. Nothing changes.
throng_status throng_world_cut_off_places(throng_world world, uint32_t unit, throng_vec3 position, float yaw,
    uint32_t walker, const throng_vec3 *places, size_t place_count, throng_vec3 goal, throng_vec3 *cut_off,
    size_t capacity, size_t *count);

// Whether a point is on open ground, with no obstacle or building on it. Its height picks the floor.
throng_status throng_world_is_walkable(throng_world world, throng_vec3 point, bool *walkable);

// The point on the floor that is nearest to it in height. On an open plain, that is the point itself.
throng_status throng_world_floor_at(throng_world world, throng_vec3 point, throng_vec3 *floor);

// The share of the way between two points at which a wall, a floor or the ground stops a line, or 1 if none does. It
// may start outside the ground, and passes through buildings.
throng_status throng_world_cast_ground(throng_world world, throng_vec3 from, throng_vec3 to, float *share);

// Where an agent ends up that tries to move straight to a point, if walls and other agents block it. It slides along
// them, and nothing changes. Move a host-moved player by this for the crowd to hold it up. Only agents that the filter
// takes block.
throng_status throng_world_slide(throng_world world, throng_entity agent, throng_vec3 to, const throng_filter *filter,
    throng_vec3 *end);

// Whether the footprint of a unit type would lie on one floor that its movement can enter, clear of all walls,
// obstacles and buildings. A unit type without a footprint counts as a circle. Agents do not count, as they are moved
// out of the way.
throng_status throng_world_footprint_fits(throng_world world, uint32_t unit, throng_vec3 position, float yaw,
    bool *fits);

// Whether any link with a name is open now.
throng_status throng_world_is_link_open(throng_world world, const char *name, bool *open);

// ---------------------------------------------------------------------------------------------------------------------
// The game's own rules: its commands, its state, and the window in each tick in which it acts on them.
// In the window a world takes direct orders, even in lockstep. Every peer must give the same ones, so they may follow
// only from the world, its events and throng_world_random().
// ---------------------------------------------------------------------------------------------------------------------

// Runs one tick, and opens its rules window. Read its events, give orders, and call throng_world_end_tick().
// Exclusive: world.
throng_status throng_world_begin_tick(throng_world world);

// Closes the rules window. If `again` is set, the sync test has rolled the tick back and run it once more, and the
// window is still open: read the events anew, run the rules again, and call this again.
// Exclusive: world.
throng_status throng_world_end_tick(throng_world world, bool *again);

// Turns the sync test on or off, from the next tick. It runs each tick twice from one state, the game's rules
// included, and reports what differs with THRONG_EVENT_DESYNC once the tick has ended.
// Exclusive: world.
throng_status throng_world_set_sync_test(throng_world world, bool on);

// Random bits for the game's rules. They follow from the seed, the tick and `key`, and from nothing else.
throng_status throng_world_random(throng_world world, uint64_t key, uint64_t *bits);

// Sends a command of the game's own, which changes nothing. It comes back on every peer at the same tick, as an event
// of the custom kind, for the game's rules to carry out. The tag and the agents may be anything.
// Exclusive: world.
throng_status throng_world_send_custom(throng_world world, uint32_t tag, const throng_entity *agents, size_t count,
    const void *bytes, size_t byte_count);

// Lists the bytes that the game keeps under a name. A name that it has not set has none, so `bytes` is left as it is.
throng_status throng_world_get_game_state(throng_world world, const char *name, void *bytes, size_t capacity,
    size_t *count);

// Lists the bytes that the game keeps under a name for one agent. If it has set none, there are none.
throng_status throng_world_get_agent_state(throng_world world, throng_entity agent, const char *name, void *bytes,
    size_t capacity, size_t *count);

// Writes `size` bytes of the game's own state for each agent, one after another. One that has none gets zeros.
throng_status throng_world_read_agent_states(throng_world world, const throng_entity *agents, size_t count,
    const char *name, uint32_t size, void *bytes, size_t capacity);

// ---------------------------------------------------------------------------------------------------------------------
// Multiplayer. Give orders to an outbox in place of the world, then hand it to a session or to your own netcode.
// What an order makes has no id until it has run, so those outputs are 0, and THRONG_EVENT_CREATED reports it.
// ---------------------------------------------------------------------------------------------------------------------

// Creates an outbox. Every function that gives an order takes it as its world. Values are checked when the order runs.
throng_status throng_outbox_create(throng_world *outbox);

// Empties an outbox into new bytes, for throng_world_submit() on every peer.
// Exclusive: outbox.
throng_status throng_outbox_take(throng_world outbox, throng_bytes *orders);

// Queues a player's orders to run at the start of `tick`, by player and then by sequence number, whatever order they
// arrived in. One that fails is skipped on every peer, with THRONG_EVENT_REFUSED.
// Exclusive: world.
throng_status throng_world_submit(throng_world world, uint64_t tick, uint32_t player, uint32_t sequence,
    const void *orders, size_t size);

// Enters or leaves lockstep, in which a world refuses direct changes. A session enters it itself.
// Exclusive: world.
throng_status throng_world_set_lockstep(throng_world world, bool lockstep);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_session_options_defaults(throng_session_options *options, size_t size);

// Creates a session, and puts the world in lockstep. A guest's world takes the leader's state as it joins.
// Exclusive: world.
throng_status throng_session_create(throng_world world, const throng_session_options *options, throng_session *session);

// Empties an outbox into the session. Its orders run on every peer once the input delay has passed, or on a client's
// server.
// Exclusive: outbox, session.
throng_status throng_session_submit(throng_session session, throng_world outbox);

// Takes a packet that a player sent. A corrupt or oversized one is an error, and can be ignored.
// Exclusive: session.
throng_status throng_session_receive(throng_session session, uint32_t from, const void *data, size_t size);

// Acts on what has arrived, which may change its world. Call it each frame, with the host's clock in seconds.
// Exclusive: session, world.
throng_status throng_session_update(throng_session session, double now);

// Runs its world's next tick if all the orders for it are here, and says whether it did.
// Exclusive: session, world.
throng_status throng_session_step(throng_session session, bool *stepped);

// Like throng_session_step(), but if it ran a tick, the rules window is open until throng_session_end_step(). A client
// has no window.
// Exclusive: session, world.
throng_status throng_session_begin_step(throng_session session, bool *stepped);

// Closes the rules window, as throng_world_end_tick() does. After a rollback, it asks again for each tick that is run
// anew.
// Exclusive: session, world.
throng_status throng_session_end_step(throng_session session, bool *again);

// Takes the next packet to send. Take them all at the end of each frame.
// Exclusive: session.
throng_status throng_session_next_packet(throng_session session, throng_packet *packet, size_t size);

// Takes the oldest event.
// Exclusive: session.
throng_status throng_session_next_event(throng_session session, throng_session_event *event, size_t size);

// A session as it stands.
throng_status throng_session_get_info(throng_session session, throng_session_info *info, size_t size);

// Has a guest ask the leader for a snapshot to go on from.
// Exclusive: session.
throng_status throng_session_resync(throng_session session);

// Has the leader put a guest out, or a server a client.
// Exclusive: session.
throng_status throng_session_dismiss(throng_session session, uint32_t player);

// Leaves. If this is the leader, a guest takes over. Carry packets on until it is flushed.
// Exclusive: session.
throng_status throng_session_leave(throng_session session);

// Destroys a throng_session. What was made from it goes on working.
throng_status throng_session_destroy(throng_session session);

// ---------------------------------------------------------------------------------------------------------------------
// A server with thin clients. Each is a session, and is driven by the same calls as a lockstep one. The server's world
// simulates, and a client's shows what that client may know of it.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_server_options_defaults(throng_server_options *options, size_t size);

// Creates a session that serves a world. Your own orders still go straight to that. A client sees through the eyes of
// the teams that throng_world_tie_player() ties it to, and has a tied player's rights.
// Exclusive: world.
throng_status throng_session_create_server(throng_world world, const throng_server_options *options,
    throng_session *session);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_client_options_defaults(throng_client_options *options, size_t size);

// Creates a session that makes a world show what a server tells it. The world must have the server's content. It
// simulates nothing and refuses orders, and is drawn and queried as any other. Its packets are all for the server.
// Exclusive: world.
throng_status throng_session_create_client(throng_world world, const throng_client_options *options,
    throng_session *session);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_viewpoint_defaults(throng_viewpoint *options, size_t size);

// Says what a server shows a player, whether or not that is here yet.
// Exclusive: session.
throng_status throng_session_set_viewpoint(throng_session session, uint32_t player, const throng_viewpoint *viewpoint);

// Has a server tell all clients of the world's variable, the game's own state and agents' own state that have this
// name.
// Exclusive: session.
throng_status throng_session_share(throng_session session, const char *name);

// Has a client ask to be shown what is around a point. The server heeds that unless its viewpoint is fixed or follows
// an agent.
// Exclusive: session.
throng_status throng_session_look_at(throng_session session, throng_vec3 centre);

// Has a server cast a ray, as throng_world_raycast() does, among the agents as a client showed them when its world was
// at `tick` and drew at `alpha`. It goes back by a second at most. Walls are as they are now.
throng_status throng_session_raycast(throng_session session, uint32_t player, uint64_t tick, float alpha,
    throng_vec3 from, throng_vec3 to, const throng_filter *filter, bool walls, throng_ray_hit *hit, size_t size);

// ---------------------------------------------------------------------------------------------------------------------
// Checksums, snapshots for rollback, saves and replays.
// ---------------------------------------------------------------------------------------------------------------------

// A checksum of all that affects the future. It is the same on every machine.
throng_status throng_world_checksum(throng_world world, uint64_t *checksum);

// A checksum of each part.
throng_status throng_world_checksums(throng_world world, throng_checksums *checksums, size_t size);

// Creates an empty snapshot.
throng_status throng_snapshot_create(throng_snapshot *snapshot);

// Copies a world's state into a snapshot.
// Exclusive: snapshot, world.
throng_status throng_world_snapshot(throng_world world, throng_snapshot snapshot);

// Rolls back or forward to a snapshot of any world with the same content. Submitted orders are dropped, and the events
// of ticks that are run again are marked as repeated.
// Exclusive: world.
throng_status throng_world_restore(throng_world world, throng_snapshot snapshot);

// Creates the state as portable, versioned and checksummed bytes, for throng_world_load().
// Exclusive: world.
throng_status throng_world_save(throng_world world, throng_bytes *state);

// Takes on a saved state, which may come from anywhere. State of other content is refused, with what differs.
// Exclusive: world.
throng_status throng_world_load(throng_world world, const void *state, size_t size);

// Like throng_world_load(), but the events of ticks that this world has run before are marked as repeated.
// Exclusive: world.
throng_status throng_world_resync(throng_world world, const void *state, size_t size);

// Creates the state together with the content, which throng_replay_open() turns into a world with no other file.
// Exclusive: world.
throng_status throng_world_save_with_content(throng_world world, throng_bytes *save);

// Creates a line of text, with a closing NUL, that names the first agent and field that differ between two saves. It
// is "" if none does.
throng_status throng_save_diff(const void *first, size_t first_size, const void *second, size_t second_size,
    throng_bytes *text);

// Starts recording from the present state.
// Exclusive: world.
throng_status throng_world_start_recording(throng_world world);

// Creates what has been recorded since the last call, and with `finish` stops. Append each to one file: that is a
// replay, which plays up to the cut if the game crashes.
// Exclusive: world.
throng_status throng_world_take_recording(throng_world world, bool finish, throng_bytes *recorded);

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_world_options_defaults(throng_world_options *options, size_t size);

// Opens a replay or a save with content, and creates a world at its start. With null `content`, it runs what is
// stored.
throng_status throng_replay_open(const void *data, size_t size, throng_content content,
    const throng_world_options *options, throng_replay *replay, throng_world *world);

// The revision of the rules that it was recorded under. If that is not throng_rules_revision(), results may differ.
throng_status throng_replay_rules_revision(throng_replay replay, uint32_t *revision);

// Plays the next tick on the replay's world.
// Exclusive: replay, world.
throng_status throng_replay_step(throng_replay replay, throng_world world, throng_replay_result *result);

// Destroys a throng_snapshot. What was made from it goes on working.
throng_status throng_snapshot_destroy(throng_snapshot snapshot);

// Destroys a throng_replay. What was made from it goes on working.
throng_status throng_replay_destroy(throng_replay replay);

// ---------------------------------------------------------------------------------------------------------------------
// Spawning agents at once, with no ticket.
// ---------------------------------------------------------------------------------------------------------------------

// Fills in the defaults. Pass `sizeof *options`.
throng_status throng_placement_defaults(throng_placement *options, size_t size);

// Spawns `wanted` agents at once, whatever the spawn budget, and lists them. No ticket owns them. It goes through the
// prefab's members again and again, and 0 spawns each once. If the list does not fit, it spawns none; with a null
// buffer it spawns them all the same. An outbox lists none: THRONG_EVENT_CREATED does, when the order has run.
// Exclusive: world.
throng_status throng_world_spawn(throng_world world, const char *prefab, uint32_t wanted,
    const throng_placement *placement, throng_entity *agents, size_t capacity, size_t *count);

// ---------------------------------------------------------------------------------------------------------------------
// Sprites: characters with no skeleton, and a draw list's agents in the order in which a 2D game draws them.
// x runs right and z down the screen.
// ---------------------------------------------------------------------------------------------------------------------

// Creates a character that needs no skeleton, and has no clips yet.
throng_status throng_character_create_for_sprites(throng_character *character);

// Adds a clip that has a length and moves no joint.
// `clip` gets its index, and may be null.
// Exclusive: character.
throng_status throng_character_add_sprite_clip(throng_character character, const char *name, float seconds,
    uint32_t *clip);

// Finds the agents whose feet are between two corners, whatever their y, and says how many sprites there are. Leave a
// margin for their pictures. Styles, throng_draw_list_set_unit and the options `corpses` and `seen_by` count.
// Exclusive: list.
throng_status throng_draw_list_update_sprites(throng_draw_list list, throng_world world, throng_vec3 low,
    throng_vec3 high, float alpha, size_t *total);

// Writes those sprites in the order in which to draw them: corpses, and then the rest by z, to within a 2,048th of the
// view's depth.
// Exclusive: list.
throng_status throng_draw_list_write_sprites(throng_draw_list list, throng_sprite *sprites, size_t capacity);

// How many of those sprites are corpses, which come first.
throng_status throng_draw_list_corpse_sprites(throng_draw_list list, size_t *corpses);

// ---------------------------------------------------------------------------------------------------------------------
// Worlds, which join the five blocks into one tick.
// ---------------------------------------------------------------------------------------------------------------------

// Creates a world at tick 0. A scenario's armies are spawned by its first step.
throng_status throng_world_create(throng_content content, const throng_world_options *options, throng_world *world);

// Runs one tick, for a game that has no rules of its own. Otherwise use throng_world_begin_tick().
// Exclusive: world.
throng_status throng_world_step(throng_world world);

// A world as it stands.
throng_status throng_world_get_info(throng_world world, throng_world_info *info, size_t size);

// Creates a handle to the content that it runs.
throng_status throng_world_content(throng_world world, throng_content *content);

// Runs new content from now on. Things are matched by name, and a tree or a machine that has changed starts again.
// Exclusive: world.
throng_status throng_world_reload(throng_world world, throng_content content);

// Turns the referee on or off, from the next tick. It watches the game as a player would, and reports what looks wrong
// with THRONG_EVENT_FINDING once a tick has ended. It changes no result.
// Exclusive: world.
throng_status throng_world_set_referee(throng_world world, bool on);

// Lists the stages of the last step, in the order in which they ran.
throng_status throng_world_stage_times(throng_world world, throng_stage_time *stages, size_t capacity, size_t stride,
    size_t *count);

// How the scenario stands.
throng_status throng_world_scenario_status(throng_world world, throng_scenario_status *status, size_t size);

// The id of the ticket of one of the scenario's armies, once that has been spawned.
throng_status throng_world_army(throng_world world, const char *name, uint32_t *ticket_id);

// Destroys a throng_world. What was made from it goes on working.
throng_status throng_world_destroy(throng_world world);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* THRONG_H */
