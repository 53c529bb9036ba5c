// A thin C++17 layer over throng.h: handles that own, spans, and results. It uses no exceptions and no RTTI.
//
// An owning handle converts to its C handle, so every function of throng.h takes it:
//
//     throng::Mask mask;
//     if (throng_mask_create(layout, mask.out()) != THRONG_OK) log(throng_last_error());
#ifndef THRONG_HPP
#define THRONG_HPP

#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "throng.h"

namespace throng {

// Items that someone else owns. It is made from a pointer and a count, or from any contiguous container.
template <class T>
class Span {
public:
    constexpr Span() = default;
    constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}
    template <class Container,
              class = std::enable_if_t<std::is_convertible_v<decltype(std::data(std::declval<Container&>())), T*>>>
    constexpr Span(Container&& items) : data_(std::data(items)), size_(std::size(items)) {}

    constexpr T* data() const { return data_; }
    constexpr std::size_t size() const { return size_; }
    constexpr bool empty() const { return size_ == 0; }
    constexpr T* begin() const { return data_; }
    constexpr T* end() const { return data_ + size_; }
    constexpr T& operator[](std::size_t index) const { return data_[index]; }
    // At most `count` of them.
    constexpr Span first(std::size_t count) const { return {data_, count < size_ ? count : size_}; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

// Whether a call worked. If not, throng_last_error() says why.
struct [[nodiscard]] Status {
    throng_status code;
    constexpr Status(throng_status status) : code(status) {}
    constexpr explicit operator bool() const { return code == THRONG_OK; }
};

// A value, which is empty or zero if the call failed.
template <class T>
struct [[nodiscard]] Result {
    T value{};
    throng_status code = THRONG_OK;
    constexpr explicit operator bool() const { return code == THRONG_OK; }
};

template <class Handle>
struct Traits;

#define THRONG_OWNED(handle, function)                         \
    template <>                                                \
    struct Traits<handle> {                                    \
        static void destroy(handle owned) { function(owned); } \
    };
THRONG_OWNED(throng_bake, throng_bake_destroy)
THRONG_OWNED(throng_bytes, throng_bytes_destroy)
THRONG_OWNED(throng_character, throng_character_destroy)
THRONG_OWNED(throng_content, throng_content_destroy)
THRONG_OWNED(throng_draw_list, throng_draw_list_destroy)
THRONG_OWNED(throng_evaluator, throng_evaluator_destroy)
THRONG_OWNED(throng_expressions, throng_expressions_destroy)
THRONG_OWNED(throng_files, throng_files_destroy)
THRONG_OWNED(throng_ground, throng_ground_destroy)
THRONG_OWNED(throng_latent, throng_latent_destroy)
THRONG_OWNED(throng_latent_layout, throng_latent_layout_destroy)
THRONG_OWNED(throng_machine, throng_machine_destroy)
THRONG_OWNED(throng_machine_instance, throng_machine_instance_destroy)
THRONG_OWNED(throng_mask, throng_mask_destroy)
THRONG_OWNED(throng_mask_layout, throng_mask_layout_destroy)
THRONG_OWNED(throng_migration, throng_migration_destroy)
THRONG_OWNED(throng_plan, throng_plan_destroy)
THRONG_OWNED(throng_prefab, throng_prefab_destroy)
THRONG_OWNED(throng_replay, throng_replay_destroy)
THRONG_OWNED(throng_session, throng_session_destroy)
THRONG_OWNED(throng_snapshot, throng_snapshot_destroy)
THRONG_OWNED(throng_spawner, throng_spawner_destroy)
THRONG_OWNED(throng_ticket, throng_ticket_release)
THRONG_OWNED(throng_world, throng_world_destroy)
#undef THRONG_OWNED

// Destroys its handle when it goes. It can be moved, but not copied.
template <class Handle>
class Owned {
public:
    Owned() = default;
    explicit Owned(Handle handle) : handle_(handle) {}
    Owned(Owned&& other) noexcept : handle_(other.release()) {}
    Owned& operator=(Owned&& other) noexcept {
        reset(other.release());
        return *this;
    }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { reset(); }

    operator Handle() const { return handle_; }
    explicit operator bool() const { return handle_.id != 0; }
    // Empties it, and gives the place for a function to create a new handle in.
    Handle* out() {
        reset();
        return &handle_;
    }
    Handle release() { return std::exchange(handle_, Handle{}); }
    void reset(Handle handle = {}) {
        if (handle_.id != 0) Traits<Handle>::destroy(handle_);
        handle_ = handle;
    }

private:
    Handle handle_{};
};

using Bake = Owned<throng_bake>;
using Character = Owned<throng_character>;
using Content = Owned<throng_content>;
using DrawList = Owned<throng_draw_list>;
using Evaluator = Owned<throng_evaluator>;
using Expressions = Owned<throng_expressions>;
using Files = Owned<throng_files>;
using Ground = Owned<throng_ground>;
using Latent = Owned<throng_latent>;
using LatentLayout = Owned<throng_latent_layout>;
using Machine = Owned<throng_machine>;
using MachineInstance = Owned<throng_machine_instance>;
using Mask = Owned<throng_mask>;
using MaskLayout = Owned<throng_mask_layout>;
using Migration = Owned<throng_migration>;
using Plan = Owned<throng_plan>;
using Prefab = Owned<throng_prefab>;
using Replay = Owned<throng_replay>;
using Session = Owned<throng_session>;
using Snapshot = Owned<throng_snapshot>;
using Spawner = Owned<throng_spawner>;
using Ticket = Owned<throng_ticket>;

class Bytes : public Owned<throng_bytes> {
public:
    // Empty if there is no handle.
    Span<const uint8_t> span() const {
        const uint8_t* data = nullptr;
        std::size_t size = 0;
        if (*this) throng_bytes_data(*this, &data, &size);
        return {data, size};
    }
};

// An option struct with its defaults: `auto options = throng::defaults(throng_world_options_defaults);`
template <class Options>
Options defaults(throng_status (*fill)(Options*, std::size_t)) {
    Options options{};
    fill(&options, sizeof options);
    return options;
}

// Replaces `out` with what a listing function gives, and reuses its memory. `call` takes (buffer, capacity, count).
template <class T, class Call>
Status list(std::vector<T>& out, Call&& call) {
    std::size_t count = 0;
    throng_status code = call(nullptr, 0, &count);
    out.resize(code == THRONG_OK ? count : 0);
    if (!out.empty()) code = call(out.data(), out.size(), &count);
    return code;
}

// The bytes of a plain value, for a custom command or the game's own state. Its padding counts too, so it should have
// none.
template <class T>
Span<const uint8_t> bytes_of(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const uint8_t*>(&value), sizeof value};
}

// For a filter. THRONG_NONE gives 0.
constexpr uint32_t team_bit(uint32_t team) { return team < 32 ? 1U << team : 0; }

// A world or an outbox, with every order and the calls that a game makes each frame.
class World : public Owned<throng_world> {
public:
    using Agents = Span<const throng_entity>;

    static Result<World> create(throng_content content, const throng_world_options* options = nullptr) {
        Result<World> made;
        made.code = throng_world_create(content, options, made.value.out());
        return made;
    }
    Status step() { return throng_world_step(*this); }
    // Runs one tick, and then `rules(*this)` in its window. The sync test runs them twice.
    template <class Rules>
    Status step_with(Rules&& rules) {
        Status done = throng_world_begin_tick(*this);
        for (bool again = true; done && again;) {
            rules(*this);
            done = throng_world_end_tick(*this, &again);
        }
        return done;
    }
    // The same for the next tick of this world's session. The value says whether that tick was ready.
    template <class Rules>
    Result<bool> step_with(throng_session session, Rules&& rules) {
        Result<bool> stepped;
        stepped.code = throng_session_begin_step(session, &stepped.value);
        for (bool again = stepped.value; stepped && again;) {
            rules(*this);
            stepped.code = throng_session_end_step(session, &again);
        }
        return stepped;
    }
    Status set_sync_test(bool on) { return throng_world_set_sync_test(*this, on); }
    Result<uint64_t> random(uint64_t key) const {
        Result<uint64_t> bits;
        bits.code = throng_world_random(*this, key, &bits.value);
        return bits;
    }
    Status game_state(const char* name, std::vector<uint8_t>& out) const {
        return list(out, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_world_get_game_state(*this, name, items, room, count);
        });
    }
    // A plain value for each agent. One that has none gets zeros.
    template <class T>
    Status agent_states(Agents agents, const char* name, std::vector<T>& out) const {
        static_assert(std::is_trivially_copyable_v<T>);
        out.resize(agents.size());
        return throng_world_read_agent_states(*this, agents.data(), agents.size(), name, sizeof(T), out.data(),
                                              out.size() * sizeof(T));
    }
    Result<Bytes> save() const {
        Result<Bytes> state;
        state.code = throng_world_save(*this, state.value.out());
        return state;
    }
    Status load(Span<const uint8_t> state) { return throng_world_load(*this, state.data(), state.size()); }
    // Takes on a state that may have been saved with other content. The value has a line for each thing that changed.
    Result<std::vector<std::string>> load_migrating(Span<const uint8_t> state) {
        Result<std::vector<std::string>> lines;
        Migration report;
        lines.code = throng_world_load_migrating(*this, state.data(), state.size(), report.out());
        if (!lines) return lines;
        std::vector<throng_change> changes;
        lines.code = list(changes, [&](throng_change* items, std::size_t room, std::size_t* count) {
                         return throng_migration_changes(report, items, room, sizeof(throng_change), count);
                     }).code;
        for (const throng_change& change : changes) lines.value.emplace_back(change.text);
        return lines;
    }
    Result<throng_world_info> info() const { return get<throng_world_info>(throng_world_get_info); }
    Result<throng_scenario_status> scenario_status() const {
        return get<throng_scenario_status>(throng_world_scenario_status);
    }
    Result<uint64_t> checksum() const {
        Result<uint64_t> sum;
        sum.code = throng_world_checksum(*this, &sum.value);
        return sum;
    }
    Status events(std::vector<throng_event>& out) const {
        return list(out, [&](throng_event* items, std::size_t room, std::size_t* count) {
            return throng_world_events(*this, items, room, sizeof(throng_event), count);
        });
    }
    // With no planes, every agent that the filter takes.
    Status select(Span<const throng_plane> planes, const throng_filter& filter, std::vector<throng_entity>& out) const {
        // Counting first would run the query twice, so this asks for room for everyone.
        std::size_t count = 0;
        throng_status code = throng_world_agents(*this, nullptr, 0, &count);
        out.resize(count);
        if (code == THRONG_OK)
            code = throng_world_select_planes(*this, planes.data(), planes.size(), &filter, out.data(), out.size(),
                                              &count);
        out.resize(code == THRONG_OK ? count : 0);
        return code;
    }
    // The first agent that a sphere touches on its way. With a radius of 0, that is a ray.
    Result<throng_ray_hit> sweep_sphere(throng_vec3 from, throng_vec3 to, float radius, const throng_filter& filter,
                                        bool walls) const {
        Result<throng_ray_hit> hit;
        hit.code = throng_world_sweep_sphere(*this, from, to, radius, &filter, walls, &hit.value, sizeof hit.value);
        return hit;
    }
    Status select_cone(throng_vec3 apex, throng_vec3 direction, float angle, float range, const throng_filter& filter,
                       std::vector<throng_entity>& out) const {
        return list(out, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_cone(*this, apex, direction, angle, range, &filter, items, room, count);
        });
    }
    Status select_capsule(throng_vec3 from, throng_vec3 to, float radius, const throng_filter& filter,
                          std::vector<throng_entity>& out) const {
        return list(out, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_capsule(*this, from, to, radius, &filter, items, room, count);
        });
    }
    Result<throng_vec3> floor_at(throng_vec3 point) const { return ask<throng_vec3>(throng_world_floor_at, point); }
    // The share of the way at which a wall, a floor or the ground stops a line, or 1.
    Result<float> cast_ground(throng_vec3 from, throng_vec3 to) const {
        return ask<float>(throng_world_cast_ground, from, to);
    }
    // Where an agent ends up that tries to move straight to a point, if walls and the filter's agents block it.
    Result<throng_vec3> slide(throng_entity agent, throng_vec3 to, const throng_filter& filter) const {
        return ask<throng_vec3>(throng_world_slide, agent, to, &filter);
    }
    Result<bool> footprint_fits(uint32_t unit, throng_vec3 position, float yaw) const {
        return ask<bool>(throng_world_footprint_fits, unit, position, yaw);
    }
    Result<bool> is_link_open(const char* name) const { return ask<bool>(throng_world_is_link_open, name); }
    // One stat of each agent, with all that modifies it.
    Status stats(Agents agents, const char* stat, std::vector<float>& out) const {
        out.resize(agents.size());
        return throng_world_read_stat(*this, agents.data(), agents.size(), stat, out.data());
    }
    Status effects(throng_entity agent, std::vector<throng_effect>& out) const {
        return list(out, [&](throng_effect* items, std::size_t room, std::size_t* count) {
            return throng_world_effects(*this, agent, items, room, sizeof(throng_effect), count);
        });
    }
    // The tasks that wait in an agent's queue, the next first.
    Status queue(throng_entity agent, std::vector<uint32_t>& out) const {
        return list(out, [&](uint32_t* items, std::size_t room, std::size_t* count) {
            return throng_task_queue(*this, agent, items, room, count);
        });
    }
    Status zones(std::vector<throng_zone>& out) const {
        return list(out, [&](throng_zone* items, std::size_t room, std::size_t* count) {
            return throng_world_zones(*this, items, room, sizeof(throng_zone), count);
        });
    }
    Status projectiles(float alpha, std::vector<throng_projectile>& out) const {
        return list(out, [&](throng_projectile* items, std::size_t room, std::size_t* count) {
            return throng_world_projectiles(*this, alpha, items, room, sizeof(throng_projectile), count);
        });
    }
    // Writes what a team knows, a byte for each cell, and gives where those lie. Without fog there are none.
    Result<throng_fog_grid> fog(uint32_t team, std::vector<uint8_t>& cells) const {
        Result<throng_fog_grid> grid = get<throng_fog_grid>(throng_world_fog_grid);
        cells.resize(std::size_t{grid.value.columns} * grid.value.rows);
        if (!cells.empty()) grid.code = throng_world_fog(*this, team, cells.data(), cells.size());
        return grid;
    }
    Status transforms(Agents agents, float alpha, throng_transform_layout layout, std::size_t stride,
                      Span<float> out) const {
        return throng_world_transforms(*this, agents.data(), agents.size(), alpha, layout, stride, out.data(),
                                       out.size());
    }
    Status poses(Agents agents, float alpha, throng_plan plan, throng_space space, Span<float> out,
                 Span<const throng_constraint> constraints = {}) const {
        return throng_world_poses(*this, agents.data(), agents.size(), alpha, plan, space, constraints.data(),
                                  constraints.size(), sizeof(throng_constraint), out.data(), out.size());
    }
    Status records(Agents agents, float alpha, throng_bake bake, Span<throng_record> out) const {
        return throng_world_records(*this, agents.data(), agents.size(), alpha, bake, out.data(), out.size());
    }

    // Orders. Agents that are gone are left out, and a list beside the agents has one item for each, or one for all.
    // One that makes something gives its id, which is 0 from an outbox.

    // Finishes host tasks, with a token from their event for each agent. It fails if the two differ in number.
    Status finish_host_task(Agents agents, Span<const uint32_t> tokens, bool success) {
        const uint32_t* one_each = tokens.size() == agents.size() ? tokens.data() : nullptr;
        return throng_world_finish_host_task(*this, agents.data(), agents.size(), one_each, success);
    }
    // Spawns agents at once, and gives their ids. A count of 0 spawns each of the prefab's members once.
    Result<std::vector<throng_entity>> spawn(const char* prefab, uint32_t count,
                                             const throng_placement* placement = nullptr) {
        Result<std::vector<throng_entity>> made;
        // A guess at the room. If that is short, nothing is spawned, and the call says how much is needed.
        std::size_t spawned = count > 0 && count < (1U << 22) ? count : 256;
        do {
            made.value.resize(spawned);
            made.code =
                throng_world_spawn(*this, prefab, count, placement, made.value.data(), made.value.size(), &spawned);
        } while (made.code == THRONG_ERROR_BUFFER && spawned > made.value.size());
        made.value.resize(made ? spawned : 0);
        return made;
    }
    // clang-format off
    // Generated by tools/generate: orders.
    // Creates a ticket that has no handle, as a lockstep game must. It lasts until `close_ticket`.
    Result<uint32_t> open_ticket(const char* prefab) {
        Result<uint32_t> made;
        made.code = throng_world_open_ticket(*this, prefab, &made.value);
        return made;
    }
    // Queues a request on a ticket by its id.
    Result<uint32_t> request(uint32_t id, const throng_request* request = nullptr) {
        Result<uint32_t> made;
        made.code = throng_world_request(*this, id, request, &made.value);
        return made;
    }
    // Tears a ticket down after its queued requests, whatever its count.
    Status close_ticket(uint32_t id) {
        return throng_world_close_ticket(*this, id);
    }
    // Makes a chase-and-attack task.
    Result<uint32_t> chase(Agents agents, throng_entity target, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_chase(*this, agents.data(), agents.size(), target, options, &made.value);
        return made;
    }
    // Makes a move-to task. A group that is sent to one point spreads out around it.
    Result<uint32_t> move_to(Agents agents, Span<const throng_vec3> points,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_move_to(*this, agents.data(), agents.size(), points.data(), points.size(), options,
                                        &made.value);
        return made;
    }
    // Activates a task that was deferred or rebuilt.
    Status activate_task(uint32_t task) {
        return throng_task_activate(*this, task);
    }
    // Ends a task, and releases the agents that it still owns.
    Status cancel_task(uint32_t task) {
        return throng_task_cancel(*this, task);
    }
    // Drops a task without writing to any agent, for a resync.
    Status terminate_task(uint32_t task, bool report_end) {
        return throng_task_terminate(*this, task, report_end);
    }
    // Rebuilds a task from its record, with the same id. It waits for `activate_task`.
    Result<uint32_t> rebuild_task(Span<const uint8_t> record) {
        Result<uint32_t> made;
        made.code = throng_task_rebuild(*this, record.data(), record.size(), &made.value);
        return made;
    }
    // Sets the task id that counts as handed out last.
    Status set_task_counter(uint32_t counter) {
        return throng_task_set_counter(*this, counter);
    }
    // Takes health. `source` may be nobody.
    Status damage(Agents agents, Span<const float> amounts, throng_entity source) {
        return throng_world_damage(*this, agents.data(), agents.size(), amounts.data(), amounts.size(), source);
    }
    // Gives health, up to each unit's maximum.
    Status heal(Agents agents, Span<const float> amounts, throng_entity source) {
        return throng_world_heal(*this, agents.data(), agents.size(), amounts.data(), amounts.size(), source);
    }
    // Damages or heals each agent to a health.
    Status set_health(Agents agents, Span<const float> health) {
        return throng_world_set_health(*this, agents.data(), agents.size(), health.data(), health.size());
    }
    // Adds a velocity, which then wears off: knock-back.
    Status shove(Agents agents, Span<const throng_vec3> velocities) {
        return throng_world_shove(*this, agents.data(), agents.size(), velocities.data(), velocities.size());
    }
    // Removes agents at once, without their dying.
    Status remove(Agents agents) {
        return throng_world_remove(*this, agents.data(), agents.size());
    }
    // Moves agents. `yaws` may be empty.
    Status set_positions(Agents agents, Span<const throng_vec3> positions, Span<const float> yaws) {
        return throng_world_set_positions(*this, agents.data(), agents.size(), positions.data(), positions.size(),
                                          yaws.data(), yaws.size());
    }
    // Turns a flag on or off.
    Status set_flag(Agents agents, throng_flag flag, bool on) {
        return throng_world_set_flag(*this, agents.data(), agents.size(), flag, on);
    }
    // Moves agents to a team.
    Status set_team(Agents agents, uint32_t team) {
        return throng_world_set_team(*this, agents.data(), agents.size(), team);
    }
    // Sets a variable of the agents' trees.
    Status set_variable(Agents agents, const char* name, throng_value value) {
        return throng_world_set_variable(*this, agents.data(), agents.size(), name, value);
    }
    // Sets a variable of the world.
    Status set_world_variable(const char* name, throng_value value) {
        return throng_world_set_world_variable(*this, name, value);
    }
    // Sends an event to the agents' trees.
    Status send_event(Agents agents, const char* name) {
        return throng_world_send_event(*this, agents.data(), agents.size(), name);
    }
    // Plays a state of the agents' machines.
    Status play(Agents agents, uint32_t layer, const char* state, float crossfade, float offset) {
        return throng_world_play(*this, agents.data(), agents.size(), layer, state, crossfade, offset);
    }
    // Sets a parameter of the agents' machines.
    Status set_parameter(Agents agents, const char* name, throng_value value) {
        return throng_world_set_parameter(*this, agents.data(), agents.size(), name, value);
    }
    // Sets the weight of a layer of the agents' machines.
    Status set_layer_weight(Agents agents, uint32_t layer, float weight) {
        return throng_world_set_layer_weight(*this, agents.data(), agents.size(), layer, weight);
    }
    // Blocks part of the ground.
    Result<uint32_t> add_obstacle(throng_shape shape, bool blocks_sight) {
        Result<uint32_t> made;
        made.code = throng_world_add_obstacle(*this, shape, blocks_sight, &made.value);
        return made;
    }
    // Frees the ground that an obstacle blocked.
    Status remove_obstacle(uint32_t obstacle) {
        return throng_world_remove_obstacle(*this, obstacle);
    }
    // Says whether `team` attacks `other`.
    Status set_hostile(uint32_t team, uint32_t other, bool hostile) {
        return throng_world_set_hostile(*this, team, other, hostile);
    }
    // Ties a player to the teams whose bits are set. Orders that it submits to other agents are then refused.
    Status tie_player(uint32_t player, uint32_t teams) {
        return throng_world_tie_player(*this, player, teams);
    }
    // Lets a player give any order again.
    Status untie_player(uint32_t player) {
        return throng_world_untie_player(*this, player);
    }
    // Changes the budgets that throng_world_options set.
    Status set_budgets(uint32_t spawn_budget, uint32_t route_budget) {
        return throng_world_set_budgets(*this, spawn_budget, route_budget);
    }
    // Sets a variable of the agents' trees, to a value for each.
    Status set_variables(Agents agents, const char* name, Span<const throng_value> values) {
        return throng_world_set_variables(*this, agents.data(), agents.size(), name, values.data(), values.size());
    }
    // Sends a command of the game's own, which changes nothing. It comes back on every peer at the same tick, as an
    // event of the custom kind, for the game's rules to carry out. The tag and the agents may be anything.
    Status send_custom(uint32_t tag, Agents agents, Span<const uint8_t> bytes) {
        return throng_world_send_custom(*this, tag, agents.data(), agents.size(), bytes.data(), bytes.size());
    }
    // Keeps bytes of the game's own under a name, in place of any that it had. No bytes take the name away.
    Status set_game_state(const char* name, Span<const uint8_t> bytes) {
        return throng_world_set_game_state(*this, name, bytes.data(), bytes.size());
    }
    // Keeps `size` bytes of the game's own under a name for each agent, until that agent is removed. One name has one
    // size for all who have it. A size of 0 takes the agents' bytes away.
    Status set_agent_state(Agents agents, const char* name, uint32_t size, Span<const uint8_t> bytes) {
        return throng_world_set_agent_state(*this, agents.data(), agents.size(), name, size, bytes.data(),
                                            bytes.size());
    }
    // Gives agents one of the content's effects. `source` may be nobody, and the effect is then on each one's own side.
    Status apply_effect(Agents agents, const char* effect, throng_entity source) {
        return throng_world_apply_effect(*this, agents.data(), agents.size(), effect, source);
    }
    // Ends an effect before its time, which sets nothing off.
    Status remove_effect(Agents agents, const char* effect) {
        return throng_world_remove_effect(*this, agents.data(), agents.size(), effect);
    }
    // Sets the base of one of the content's own stats, for those whose unit type has it.
    Status set_stat(Agents agents, const char* stat, Span<const float> values) {
        return throng_world_set_stat(*this, agents.data(), agents.size(), stat, values.data(), values.size());
    }
    // Modifies a stat of agents, in place of what this command last did to it. Adding 0 and scaling by 1 undoes it.
    Status modify_stat(Agents agents, const char* stat, float add, float scale) {
        return throng_world_modify_stat(*this, agents.data(), agents.size(), stat, add, scale);
    }
    // Modifies a stat of all present and future agents of the teams whose bits are set: those of one unit type, or with
    // "" of all. It replaces what this command last did to that stat of theirs.
    Status modify_team_stat(uint32_t teams, const char* unit, const char* stat, float add, float scale) {
        return throng_world_modify_team_stat(*this, teams, unit, stat, add, scale);
    }
    // Says whether `team` counts `other` as a friend, and shares its sight.
    Status set_allied(uint32_t team, uint32_t other, bool allied) {
        return throng_world_set_allied(*this, team, other, allied);
    }
    // Lays one of the content's zones at each point, for a team. `source` may be nobody.
    Status add_zones(const char* zone, Span<const throng_vec3> points, uint32_t team, throng_entity source) {
        return throng_world_add_zones(*this, zone, points.data(), points.size(), team, source);
    }
    // Takes away the zones of a kind whose centres are within `radius` of any of the points.
    Status remove_zones(const char* zone, Span<const throng_vec3> points, float radius) {
        return throng_world_remove_zones(*this, zone, points.data(), points.size(), radius);
    }
    // Fires missiles of a unit type's attack, or with "" of its basic one, from `muzzles` through `aims`. One that
    // would home flies straight. `source` may be nobody.
    Status fire(const char* unit, const char* attack, Span<const throng_vec3> muzzles, Span<const throng_vec3> aims,
                uint32_t team, throng_entity source) {
        return throng_world_fire(*this, unit, attack, muzzles.data(), muzzles.size(), aims.data(), aims.size(), team,
                                 source);
    }
    // Adds a velocity, whose upward part throws agents into the air. They can do nothing until they land.
    Status toss(Agents agents, Span<const throng_vec3> velocities) {
        return throng_world_toss(*this, agents.data(), agents.size(), velocities.data(), velocities.size());
    }
    // Opens or closes all links that have a name. Those who are on one go on to its end.
    Status set_links(const char* name, bool open) {
        return throng_world_set_links(*this, name, open);
    }
    // Puts agents at the far ends of the links that they are on. It ends the crossings that the host carries out.
    Status finish_links(Agents agents) {
        return throng_world_finish_links(*this, agents.data(), agents.size());
    }
    // Makes a task that keeps agents where they are. They strike what comes in range, and nobody pushes them away.
    Result<uint32_t> hold(Agents agents, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_hold(*this, agents.data(), agents.size(), options, &made.value);
        return made;
    }
    // Makes a task that stops agents: it ends their orders and empties their queues, and succeeds at once.
    Result<uint32_t> halt(Agents agents, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_halt(*this, agents.data(), agents.size(), options, &made.value);
        return made;
    }
    // Makes a task that walks agents round two or more points for ever. If it is interruptible, they fight on the way.
    Result<uint32_t> patrol(Agents agents, Span<const throng_vec3> points,
                            const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_patrol(*this, agents.data(), agents.size(), points.data(), points.size(), options,
                                       &made.value);
        return made;
    }
    // Makes a task that keeps agents within a distance of another, and fails when that dies. If it is interruptible,
    // they fight those who come near it. Otherwise they only follow.
    Result<uint32_t> guard(Agents agents, throng_entity ward, float distance,
                           const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_guard(*this, agents.data(), agents.size(), ward, distance, options, &made.value);
        return made;
    }
    // Makes a chase that uses the attack of this name, or with "" any. With `once`, each succeeds when it has made it.
    Result<uint32_t> attack(Agents agents, throng_entity target, const char* attack, bool once,
                            const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_attack(*this, agents.data(), agents.size(), target, attack, once, options, &made.value);
        return made;
    }
    // Makes a task that attacks one point of the ground, or one for each agent, with the attack of this name, or with
    // "" the basic one. With `once`, each succeeds when it has made it.
    Result<uint32_t> bombard(Agents agents, Span<const throng_vec3> points, const char* attack, bool once,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_bombard(*this, agents.data(), agents.size(), points.data(), points.size(), attack, once,
                                        options, &made.value);
        return made;
    }
    // Makes a task that marches agents in formation, until its front is at `point` and faces `yaw`. A `width` or
    // `spacing` of 0 is chosen for them. `slots` are the host's own, from that point and for a yaw of 0. With `stay`,
    // the task goes on there, and keeps closing their ranks.
    Result<uint32_t> form_up(Agents agents, throng_vec3 point, float yaw, throng_formation shape, float width,
                             float spacing, Span<const throng_vec3> slots, bool stay,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_form_up(*this, agents.data(), agents.size(), point, yaw, shape, width, spacing,
                                        slots.data(), slots.size(), stay, options, &made.value);
        return made;
    }
    // End of generated code.
    // clang-format on

private:
    // Calls a function whose last parameter is its result.
    template <class T, class Function, class... Arguments>
    Result<T> ask(Function function, Arguments... arguments) const {
        Result<T> found;
        found.code = function(*this, arguments..., &found.value);
        return found;
    }
    template <class T>
    Result<T> get(throng_status (*function)(throng_world, T*, std::size_t)) const {
        Result<T> found;
        found.code = function(*this, &found.value, sizeof(T));
        return found;
    }
};

inline Span<const uint8_t> data_of(const throng_event& event) { return {event.data, event.data_size}; }

inline Span<const throng_entity> agents_of(const throng_event& event) { return {event.agents, event.count}; }

}  // namespace throng

#endif
