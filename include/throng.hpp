// A thin C++17 layer over throng.h: handles that own, spans, and results. It uses no exceptions and no RTTI.
//
// Each function of throng.h is a method of its handle's class, and is documented there. An array is a span, a list
// fills a vector, and what a function writes is the value of a result. An owning handle also converts to its C handle.
//
//     auto mask = throng::Mask::create(layout);
//     if (!mask || !mask.value.set_task(0, 1, THRONG_MASK_STATUS_FAILED)) log(throng_last_error());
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

template <class Handle>
class Held {
public:
    operator Handle() const { return handle_; }
    explicit operator bool() const { return handle_.id != 0; }

protected:
    Handle handle_{};
};

// What can be done with a handle. There is one below for each type.
template <class Handle>
class Methods : public Held<Handle> {};

// Destroys its handle when it goes. It can be moved, but not copied.
template <class Handle>
class Owned : public Methods<Handle> {
public:
    Owned() = default;
    explicit Owned(Handle handle) { this->handle_ = handle; }
    Owned(Owned&& other) noexcept : Owned(other.release()) {}
    Owned& operator=(Owned&& other) noexcept {
        reset(other.release());
        return *this;
    }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { reset(); }

    // Empties it, and gives the place for a function to create a new handle in.
    Handle* out() {
        reset();
        return &this->handle_;
    }
    Handle release() { return std::exchange(this->handle_, Handle{}); }
    void reset(Handle handle = {}) {
        if (this->handle_.id != 0) Traits<Handle>::destroy(this->handle_);
        this->handle_ = handle;
    }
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

// clang-format off
// Generated by tools/generate: methods.
template <>
class Methods<throng_files> : public Held<throng_files> {
public:
    static Result<Bytes> builtin(const char* path) {
        Result<Bytes> made;
        made.code = throng_builtin_file(path, made.value.out());
        return made;
    }
    static Result<Files> create() {
        Result<Files> made;
        made.code = throng_files_create(made.value.out());
        return made;
    }
    Status add(const char* path, Span<const uint8_t> data) {
        return throng_files_add(handle_, path, data.data(), data.size());
    }
};

template <>
class Methods<throng_character> : public Held<throng_character> {
public:
    static Result<Character> load(const char* path, const throng_gltf_options* options = nullptr) {
        Result<Character> made;
        made.code = throng_character_load(path, options, made.value.out());
        return made;
    }
    Status load_clips(const char* path, const throng_gltf_options* options = nullptr) {
        return throng_character_load_clips(handle_, path, options);
    }
    static Result<Character> create(Span<const throng_joint> joints, Span<const throng_binding> bindings) {
        Result<Character> made;
        made.code = throng_character_create(joints.data(), joints.size(), sizeof(throng_joint), bindings.data(),
                                            bindings.size(), sizeof(throng_binding), made.value.out());
        return made;
    }
    Result<uint32_t> add_clip(const char* name, Span<const throng_track> tracks) {
        Result<uint32_t> made;
        made.code = throng_character_add_clip(handle_, name, tracks.data(), tracks.size(), sizeof(throng_track),
                                              &made.value);
        return made;
    }
    Result<throng_character_info> info() const {
        Result<throng_character_info> made;
        made.code = throng_character_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_joint> joint(uint32_t index) const {
        Result<throng_joint> made;
        made.code = throng_character_joint(handle_, index, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_binding> binding(uint32_t index) const {
        Result<throng_binding> made;
        made.code = throng_character_binding(handle_, index, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_clip_info> clip(uint32_t index) const {
        Result<throng_clip_info> made;
        made.code = throng_character_clip(handle_, index, &made.value, sizeof made.value);
        return made;
    }
    Result<uint32_t> find_joint(const char* name) const {
        Result<uint32_t> made;
        made.code = throng_character_find_joint(handle_, name, &made.value);
        return made;
    }
    Result<uint32_t> find_clip(const char* name) const {
        Result<uint32_t> made;
        made.code = throng_character_find_clip(handle_, name, &made.value);
        return made;
    }
    Result<uint32_t> find_role(throng_role role, bool& stands_in) const {
        Result<uint32_t> made;
        made.code = throng_character_find_role(handle_, role, &made.value, &stands_in);
        return made;
    }
    Result<throng_facing> facing() const {
        Result<throng_facing> made;
        made.code = throng_character_facing(handle_, &made.value);
        return made;
    }
    Result<float> height() const {
        Result<float> made;
        made.code = throng_character_height(handle_, &made.value);
        return made;
    }
    Result<float> likely_scale() const {
        Result<float> made;
        made.code = throng_character_likely_scale(handle_, &made.value);
        return made;
    }
    Result<float> body_radius() const {
        Result<float> made;
        made.code = throng_character_body_radius(handle_, &made.value);
        return made;
    }
    Status set_extent(float bottom, float height) {
        return throng_character_set_extent(handle_, bottom, height);
    }
    Status sample(uint32_t clip, float time, throng_plan plan, Span<float> floats) const {
        return throng_character_sample(handle_, clip, time, plan, floats.data(), floats.size());
    }
    static Result<Character> create_for_sprites() {
        Result<Character> made;
        made.code = throng_character_create_for_sprites(made.value.out());
        return made;
    }
    Result<uint32_t> add_sprite_clip(const char* name, float seconds) {
        Result<uint32_t> made;
        made.code = throng_character_add_sprite_clip(handle_, name, seconds, &made.value);
        return made;
    }
};

template <>
class Methods<throng_plan> : public Held<throng_plan> {
public:
    static Result<Plan> create(throng_character character, throng_pose_format format, Span<const uint32_t> joints) {
        Result<Plan> made;
        made.code = throng_plan_create(character, format, joints.data(), joints.size(), made.value.out());
        return made;
    }
    Result<size_t> floats() const {
        Result<size_t> made;
        made.code = throng_plan_floats(handle_, &made.value);
        return made;
    }
};

template <>
class Methods<throng_machine> : public Held<throng_machine> {
public:
    static Result<Machine> create(throng_character character, const char* name, Span<const uint8_t> definition) {
        Result<Machine> made;
        made.code = throng_machine_create(character, name, definition.data(), definition.size(), made.value.out());
        return made;
    }
    Result<Character> skeleton() const {
        Result<Character> made;
        made.code = throng_machine_skeleton(handle_, made.value.out());
        return made;
    }
    Status names(throng_machine_list list, uint32_t layer, std::vector<const char*>& names) const {
        return throng::list(names, [&](const char** items, std::size_t room, std::size_t* count) {
            return throng_machine_names(handle_, list, layer, items, room, count);
        });
    }
    Result<uint32_t> find(throng_machine_list list, uint32_t layer, const char* name) const {
        Result<uint32_t> made;
        made.code = throng_machine_find(handle_, list, layer, name, &made.value);
        return made;
    }
    Result<throng_parameter> parameter_type(uint32_t parameter) const {
        Result<throng_parameter> made;
        made.code = throng_machine_parameter_type(handle_, parameter, &made.value);
        return made;
    }
};

template <>
class Methods<throng_machine_instance> : public Held<throng_machine_instance> {
public:
    static Result<MachineInstance> create(throng_machine machine) {
        Result<MachineInstance> made;
        made.code = throng_machine_instance_create(machine, made.value.out());
        return made;
    }
    Result<Machine> machine() const {
        Result<Machine> made;
        made.code = throng_machine_of_instance(handle_, made.value.out());
        return made;
    }
    Status set_parameter(uint32_t parameter, throng_value value) {
        return throng_machine_set_parameter(handle_, parameter, value);
    }
    Result<throng_value> parameter(uint32_t parameter) const {
        Result<throng_value> made;
        made.code = throng_machine_get_parameter(handle_, parameter, &made.value);
        return made;
    }
    Status set_layer_weight(uint32_t layer, float weight) {
        return throng_machine_set_layer_weight(handle_, layer, weight);
    }
    Status play(uint32_t layer, uint32_t state, float crossfade, float offset) {
        return throng_machine_play(handle_, layer, state, crossfade, offset);
    }
    Status play_named(uint32_t layer, const char* state, float crossfade, float offset) {
        return throng_machine_play_named(handle_, layer, state, crossfade, offset);
    }
    Result<throng_layer_status> status(uint32_t layer) const {
        Result<throng_layer_status> made;
        made.code = throng_machine_status(handle_, layer, &made.value, sizeof made.value);
        return made;
    }
    Status entries(uint32_t layer, std::vector<throng_machine_entry>& entries) const {
        return throng::list(entries, [&](throng_machine_entry* items, std::size_t room, std::size_t* count) {
            return throng_machine_entries(handle_, layer, items, room, sizeof(throng_machine_entry), count);
        });
    }
    Status tags(std::vector<throng_machine_tag>& tags) const {
        return throng::list(tags, [&](throng_machine_tag* items, std::size_t room, std::size_t* count) {
            return throng_machine_tags(handle_, items, room, sizeof(throng_machine_tag), count);
        });
    }
    Status capture(std::vector<uint8_t>& state) const {
        return throng::list(state, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_machine_capture(handle_, items, room, count);
        });
    }
    Status apply(Span<const uint8_t> state) {
        return throng_machine_apply(handle_, state.data(), state.size());
    }
};

template <>
class Methods<throng_evaluator> : public Held<throng_evaluator> {
public:
    static Result<Evaluator> create() {
        Result<Evaluator> made;
        made.code = throng_evaluator_create(made.value.out());
        return made;
    }
    Status evaluate(Span<const throng_machine_instance> instances, float seconds,
                    const throng_evaluate_options* options, throng_plan plan, Span<float> floats) {
        return throng_machine_evaluate(handle_, instances.data(), instances.size(), seconds, options, plan,
                                       floats.data(), floats.size());
    }
    Status advance(Span<const throng_machine_instance> instances, float seconds,
                   const throng_evaluate_options* options = nullptr) {
        return throng_machine_advance(handle_, instances.data(), instances.size(), seconds, options);
    }
    Status pose(Span<const throng_machine_instance> instances, const throng_evaluate_options* options, throng_plan plan,
                Span<float> floats) {
        return throng_machine_pose(handle_, instances.data(), instances.size(), options, plan, floats.data(),
                                   floats.size());
    }
    Status events(std::vector<throng_machine_event>& events) const {
        return throng::list(events, [&](throng_machine_event* items, std::size_t room, std::size_t* count) {
            return throng_evaluator_events(handle_, items, room, sizeof(throng_machine_event), count);
        });
    }
    Status root_motion(std::vector<throng_root_motion>& motions) const {
        return throng::list(motions, [&](throng_root_motion* items, std::size_t room, std::size_t* count) {
            return throng_evaluator_root_motion(handle_, items, room, sizeof(throng_root_motion), count);
        });
    }
};

template <>
class Methods<throng_bake> : public Held<throng_bake> {
public:
    static Result<Bake> create(throng_machine machine, float frames_per_second) {
        Result<Bake> made;
        made.code = throng_bake_create(machine, frames_per_second, made.value.out());
        return made;
    }
    static Result<Bake> create_layered(throng_machine machine, float frames_per_second) {
        Result<Bake> made;
        made.code = throng_bake_create_layered(machine, frames_per_second, made.value.out());
        return made;
    }
    Result<uint32_t> mask_frame() const {
        Result<uint32_t> made;
        made.code = throng_bake_mask_frame(handle_, &made.value);
        return made;
    }
    Result<throng_bake_info> info() const {
        Result<throng_bake_info> made;
        made.code = throng_bake_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
};

template <>
class Methods<throng_draw_list> : public Held<throng_draw_list> {
public:
    static Result<DrawList> create(const throng_draw_list_options* options = nullptr) {
        Result<DrawList> made;
        made.code = throng_draw_list_create(options, made.value.out());
        return made;
    }
    Status set_options(const throng_draw_list_options* options = nullptr) {
        return throng_draw_list_set_options(handle_, options);
    }
    Status update(throng_world world, throng_vec3 eye, const float* view_projection, Span<const throng_bake> bakes,
                  float alpha) {
        return throng_draw_list_update(handle_, world, eye, view_projection, bakes.data(), bakes.size(), alpha);
    }
    Status update_into(throng_world world, throng_vec3 eye, const float* view_projection, Span<const throng_bake> bakes,
                       float alpha, throng_record* records, throng_look* looks, size_t capacity) {
        return throng_draw_list_update_into(handle_, world, eye, view_projection, bakes.data(), bakes.size(), alpha,
                                            records, looks, capacity);
    }
    Status batches(std::vector<throng_draw_batch>& batches) const {
        return throng::list(batches, [&](throng_draw_batch* items, std::size_t room, std::size_t* count) {
            return throng_draw_list_batches(handle_, items, room, sizeof(throng_draw_batch), count);
        });
    }
    Status skeletons(std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_draw_list_skeletons(handle_, items, room, count);
        });
    }
    Result<throng_draw_list_info> info() const {
        Result<throng_draw_list_info> made;
        made.code = throng_draw_list_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
    Status set_style(throng_world world, Span<const throng_entity> agents, throng_style field,
                     Span<const float> floats) {
        return throng_draw_list_set_style(handle_, world, agents.data(), agents.size(), field, floats.data(),
                                          floats.size());
    }
    Status set_unit(uint32_t unit, bool is_drawn, uint32_t hidden_parts) {
        return throng_draw_list_set_unit(handle_, unit, is_drawn, hidden_parts);
    }
    Status props(throng_world world, Span<const throng_entity> agents, float alpha, Span<throng_prop> props) const {
        return throng_draw_list_props(handle_, world, agents.data(), agents.size(), alpha, props.data(), props.size());
    }
    Status forget() {
        return throng_draw_list_forget(handle_);
    }
    Status forget_frames() {
        return throng_draw_list_forget_frames(handle_);
    }
    Result<size_t> update_sprites(throng_world world, throng_vec3 low, throng_vec3 high, float alpha) {
        Result<size_t> made;
        made.code = throng_draw_list_update_sprites(handle_, world, low, high, alpha, &made.value);
        return made;
    }
    Status write_sprites(Span<throng_sprite> sprites) {
        return throng_draw_list_write_sprites(handle_, sprites.data(), sprites.size());
    }
    Result<size_t> corpse_sprites() const {
        Result<size_t> made;
        made.code = throng_draw_list_corpse_sprites(handle_, &made.value);
        return made;
    }
};

template <>
class Methods<throng_expressions> : public Held<throng_expressions> {
public:
    static Result<Expressions> create(Span<const throng_latent_input> inputs, Span<const char* const> sources) {
        Result<Expressions> made;
        made.code = throng_expressions_create(inputs.data(), inputs.size(), sizeof(throng_latent_input), sources.data(),
                                              sources.size(), made.value.out());
        return made;
    }
};

template <>
class Methods<throng_latent_layout> : public Held<throng_latent_layout> {
public:
    static Result<throng_latent_handle> pack(int32_t slot, uint32_t offset, bool can_freeze) {
        Result<throng_latent_handle> made;
        made.code = throng_latent_pack(slot, offset, can_freeze, &made.value);
        return made;
    }
    static Result<throng_latent_info> query(throng_latent_handle handle) {
        Result<throng_latent_info> made;
        made.code = throng_latent_query(handle, &made.value, sizeof made.value);
        return made;
    }
    static Result<LatentLayout> create(Span<const throng_latent_property> properties) {
        Result<LatentLayout> made;
        made.code = throng_latent_layout_create(properties.data(), properties.size(), sizeof(throng_latent_property),
                                                made.value.out());
        return made;
    }
    Result<throng_latent_handle> handle(uint32_t property) const {
        Result<throng_latent_handle> made;
        made.code = throng_latent_layout_handle(handle_, property, &made.value);
        return made;
    }
    Result<size_t> size() const {
        Result<size_t> made;
        made.code = throng_latent_layout_size(handle_, &made.value);
        return made;
    }
};

template <>
class Methods<throng_latent> : public Held<throng_latent> {
public:
    static Result<Latent> create(throng_latent_layout layout) {
        Result<Latent> made;
        made.code = throng_latent_create(layout, made.value.out());
        return made;
    }
    static Status snapshot(Span<const throng_latent> instances, bool frozen, throng_latent_fn evaluate, void* user) {
        return throng_latent_snapshot(instances.data(), instances.size(), frozen, evaluate, user);
    }
    static Status snapshot_expressions(Span<const throng_latent> instances, bool frozen, throng_expressions expressions,
                                       Span<const throng_value> inputs) {
        return throng_latent_snapshot_expressions(instances.data(), instances.size(), frozen, expressions,
                                                  inputs.data(), inputs.size());
    }
    Status read(uint32_t property, Span<uint8_t> value) const {
        return throng_latent_read(handle_, property, value.data(), value.size());
    }
    Status read_handle(throng_latent_handle handle, const void* inline_value, Span<uint8_t> value) const {
        return throng_latent_read_handle(handle_, handle, inline_value, value.data(), value.size());
    }
};

template <>
class Methods<throng_mask_layout> : public Held<throng_mask_layout> {
public:
    static Result<MaskLayout> create_chain(Span<const throng_mask_group> groups) {
        Result<MaskLayout> made;
        made.code = throng_mask_layout_create_chain(groups.data(), groups.size(), sizeof(throng_mask_group),
                                                    made.value.out());
        return made;
    }
    static Result<MaskLayout> create_tree(Span<const throng_mask_group> groups) {
        Result<MaskLayout> made;
        made.code = throng_mask_layout_create_tree(groups.data(), groups.size(), sizeof(throng_mask_group),
                                                   made.value.out());
        return made;
    }
    Result<throng_mask_place> place(uint32_t group) const {
        Result<throng_mask_place> made;
        made.code = throng_mask_layout_place(handle_, group, &made.value, sizeof made.value);
        return made;
    }
    Result<size_t> words() const {
        Result<size_t> made;
        made.code = throng_mask_layout_words(handle_, &made.value);
        return made;
    }
};

template <>
class Methods<throng_mask> : public Held<throng_mask> {
public:
    static Result<Mask> create(throng_mask_layout layout) {
        Result<Mask> made;
        made.code = throng_mask_create(layout, made.value.out());
        return made;
    }
    Result<Mask> copy() const {
        Result<Mask> made;
        made.code = throng_mask_copy(handle_, made.value.out());
        return made;
    }
    Status set_task(uint32_t group, uint32_t task, throng_mask_status status) {
        return throng_mask_set_task(handle_, group, task, status);
    }
    Result<throng_mask_status> task(uint32_t group, uint32_t task) const {
        Result<throng_mask_status> made;
        made.code = throng_mask_get_task(handle_, group, task, &made.value);
        return made;
    }
    Status set_group(uint32_t group, throng_mask_status status) {
        return throng_mask_set_group(handle_, group, status);
    }
    Status reset_group(uint32_t group) {
        return throng_mask_reset_group(handle_, group);
    }
    Result<throng_mask_status> group(uint32_t group) const {
        Result<throng_mask_status> made;
        made.code = throng_mask_get_group(handle_, group, &made.value);
        return made;
    }
    static Status groups(Span<const throng_mask> masks, uint32_t group, std::vector<throng_mask_status>& statuses) {
        statuses.resize(masks.size());
        return throng_mask_get_groups(masks.data(), masks.size(), group, statuses.data());
    }
    Status words(std::vector<uint32_t>& words) const {
        return throng::list(words, [&](uint32_t* items, std::size_t room, std::size_t* count) {
            return throng_mask_get_words(handle_, items, room, count);
        });
    }
    Status set_words(Span<const uint32_t> words) {
        return throng_mask_set_words(handle_, words.data(), words.size());
    }
};

template <>
class Methods<throng_prefab> : public Held<throng_prefab> {
public:
    static Result<Prefab> create(Span<const throng_prototype> prototypes) {
        Result<Prefab> made;
        made.code = throng_prefab_create(prototypes.data(), prototypes.size(), sizeof(throng_prototype),
                                         made.value.out());
        return made;
    }
};

template <>
class Methods<throng_ticket> : public Held<throng_ticket> {
public:
    Result<uint32_t> request(const throng_request* request = nullptr) const {
        Result<uint32_t> made;
        made.code = throng_ticket_request(handle_, request, &made.value);
        return made;
    }
    Result<uint32_t> id() const {
        Result<uint32_t> made;
        made.code = throng_ticket_id(handle_, &made.value);
        return made;
    }
    Result<uint32_t> count() const {
        Result<uint32_t> made;
        made.code = throng_ticket_count(handle_, &made.value);
        return made;
    }
    Status retain() const {
        return throng_ticket_retain(handle_);
    }
};

template <>
class Methods<throng_spawner> : public Held<throng_spawner> {
public:
    static Result<Spawner> create() {
        Result<Spawner> made;
        made.code = throng_spawner_create(made.value.out());
        return made;
    }
    Result<Ticket> create_ticket(throng_prefab prefab) {
        Result<Ticket> made;
        made.code = throng_spawner_create_ticket(handle_, prefab, made.value.out());
        return made;
    }
    Result<Ticket> find_ticket(uint32_t id) const {
        Result<Ticket> made;
        made.code = throng_spawner_find_ticket(handle_, id, made.value.out());
        return made;
    }
    Result<throng_ticket_info> ticket_info(uint32_t id) const {
        Result<throng_ticket_info> made;
        made.code = throng_spawner_ticket_info(handle_, id, &made.value, sizeof made.value);
        return made;
    }
    Status process(size_t budget) {
        return throng_spawner_process(handle_, budget);
    }
    Status events(std::vector<throng_event>& events) const {
        return throng::list(events, [&](throng_event* items, std::size_t room, std::size_t* count) {
            return throng_spawner_events(handle_, items, room, sizeof(throng_event), count);
        });
    }
    Result<throng_spawned> entity(throng_entity entity) const {
        Result<throng_spawned> made;
        made.code = throng_spawner_entity(handle_, entity, &made.value, sizeof made.value);
        return made;
    }
    Status remove(throng_entity entity) {
        return throng_spawner_remove(handle_, entity);
    }
};

template <>
class Methods<throng_ground> : public Held<throng_ground> {
public:
    static Result<Ground> from_navmesh(Span<const throng_vec3> vertices, Span<const uint32_t> indices,
                                       const throng_navmesh_options* options = nullptr) {
        Result<Ground> made;
        made.code = throng_ground_from_navmesh(vertices.data(), vertices.size(), indices.data(), indices.size(),
                                               options, made.value.out());
        return made;
    }
    static Result<Ground> load_navmesh(throng_files files, const char* path,
                                       const throng_navmesh_options* options = nullptr) {
        Result<Ground> made;
        made.code = throng_ground_load_navmesh(files, path, options, made.value.out());
        return made;
    }
    Status paint_wall(throng_shape shape, float height) {
        return throng_ground_paint_wall(handle_, shape, height);
    }
    Status add_floors(Span<const throng_floor> floors) {
        return throng_ground_add_floors(handle_, floors.data(), floors.size());
    }
    Status add_link(const throng_link& link) {
        return throng_ground_add_link(handle_, &link);
    }
    Status floors_at(float x, float z, std::vector<float>& heights) const {
        return throng::list(heights, [&](float* items, std::size_t room, std::size_t* count) {
            return throng_ground_floors_at(handle_, x, z, items, room, count);
        });
    }
    Status blocks(std::vector<throng_block>& blocks) const {
        return throng::list(blocks, [&](throng_block* items, std::size_t room, std::size_t* count) {
            return throng_ground_blocks(handle_, items, room, count);
        });
    }
    Status link_ends(std::vector<throng_vec3>& ends) const {
        return throng::list(ends, [&](throng_vec3* items, std::size_t room, std::size_t* count) {
            return throng_ground_link_ends(handle_, items, room, count);
        });
    }
    static Result<Ground> create(throng_grid grid, Span<const uint8_t> cells, Span<const float> heights) {
        Result<Ground> made;
        made.code = throng_ground_create(grid, cells.data(), cells.size(), heights.data(), heights.size(),
                                         made.value.out());
        return made;
    }
    static Result<Ground> load_map(throng_files files, const char* path, float x, float z, float cell_size) {
        Result<Ground> made;
        made.code = throng_ground_load_map(files, path, x, z, cell_size, made.value.out());
        return made;
    }
    Status paint(throng_shape shape, uint8_t cell) {
        return throng_ground_paint(handle_, shape, cell);
    }
    Result<throng_grid> grid() const {
        Result<throng_grid> made;
        made.code = throng_ground_grid(handle_, &made.value);
        return made;
    }
    Status cells(std::vector<uint8_t>& cells) const {
        return throng::list(cells, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_ground_cells(handle_, items, room, count);
        });
    }
    Result<float> height(float x, float z) const {
        Result<float> made;
        made.code = throng_ground_height(handle_, x, z, &made.value);
        return made;
    }
};

template <>
class Methods<throng_content> : public Held<throng_content> {
public:
    Result<throng_task_options> task_options_from_template(const char* key) const {
        Result<throng_task_options> made;
        made.code = throng_task_options_from_template(handle_, key, &made.value, sizeof made.value);
        return made;
    }
    Status effects(std::vector<const char*>& names) const {
        return throng::list(names, [&](const char** items, std::size_t room, std::size_t* count) {
            return throng_content_effects(handle_, items, room, count);
        });
    }
    Status stats(std::vector<const char*>& names) const {
        return throng::list(names, [&](const char** items, std::size_t room, std::size_t* count) {
            return throng_content_stats(handle_, items, room, count);
        });
    }
    Status attacks(uint32_t unit, std::vector<const char*>& names) const {
        return throng::list(names, [&](const char** items, std::size_t room, std::size_t* count) {
            return throng_content_attacks(handle_, unit, items, room, count);
        });
    }
    static Result<Content> load(const char* path, const throng_load_options* options = nullptr) {
        Result<Content> made;
        made.code = throng_content_load(path, options, made.value.out());
        return made;
    }
    static Result<Content> from_text(const char* name, const char* text) {
        Result<Content> made;
        made.code = throng_content_from_text(name, text, made.value.out());
        return made;
    }
    Result<throng_content_info> info() const {
        Result<throng_content_info> made;
        made.code = throng_content_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_unit_info> unit(uint32_t unit) const {
        Result<throng_unit_info> made;
        made.code = throng_content_unit(handle_, unit, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_vec3> unit_size(uint32_t unit) const {
        Result<throng_vec3> made;
        made.code = throng_content_unit_size(handle_, unit, &made.value);
        return made;
    }
    Result<throng_team_info> team(uint32_t team) const {
        Result<throng_team_info> made;
        made.code = throng_content_team(handle_, team, &made.value, sizeof made.value);
        return made;
    }
    Result<uint32_t> find_unit(const char* name) const {
        Result<uint32_t> made;
        made.code = throng_content_find_unit(handle_, name, &made.value);
        return made;
    }
    Result<uint32_t> find_team(const char* name) const {
        Result<uint32_t> made;
        made.code = throng_content_find_team(handle_, name, &made.value);
        return made;
    }
    Result<Machine> machine(const char* name) const {
        Result<Machine> made;
        made.code = throng_content_machine(handle_, name, made.value.out());
        return made;
    }
    Result<Machine> unit_machine(uint32_t unit) const {
        Result<Machine> made;
        made.code = throng_content_unit_machine(handle_, unit, made.value.out());
        return made;
    }
    Result<Character> character(const char* name) const {
        Result<Character> made;
        made.code = throng_content_character(handle_, name, made.value.out());
        return made;
    }
    Result<Ground> ground() const {
        Result<Ground> made;
        made.code = throng_content_ground(handle_, made.value.out());
        return made;
    }
    Result<Bytes> warnings() const {
        Result<Bytes> made;
        made.code = throng_content_warnings(handle_, made.value.out());
        return made;
    }
    Result<uint32_t> unit_sharing_machine(uint32_t unit) const {
        Result<uint32_t> made;
        made.code = throng_content_unit_sharing_machine(handle_, unit, &made.value);
        return made;
    }
    Result<Bytes> unit_character(uint32_t unit) const {
        Result<Bytes> made;
        made.code = throng_content_unit_character(handle_, unit, made.value.out());
        return made;
    }
    Result<throng_shape> unit_footprint(uint32_t unit) const {
        Result<throng_shape> made;
        made.code = throng_content_unit_footprint(handle_, unit, &made.value);
        return made;
    }
};

template <>
class Methods<throng_snapshot> : public Held<throng_snapshot> {
public:
    static Result<Snapshot> create() {
        Result<Snapshot> made;
        made.code = throng_snapshot_create(made.value.out());
        return made;
    }
};

template <>
class Methods<throng_world> : public Held<throng_world> {
public:
    Result<uint32_t> chase(Span<const throng_entity> agents, throng_entity target,
                           const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_chase(handle_, agents.data(), agents.size(), target, options, &made.value);
        return made;
    }
    Result<uint32_t> move_to(Span<const throng_entity> agents, Span<const throng_vec3> points,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_move_to(handle_, agents.data(), agents.size(), points.data(), points.size(), options,
                                        &made.value);
        return made;
    }
    Result<uint32_t> hold(Span<const throng_entity> agents, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_hold(handle_, agents.data(), agents.size(), options, &made.value);
        return made;
    }
    Result<uint32_t> halt(Span<const throng_entity> agents, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_halt(handle_, agents.data(), agents.size(), options, &made.value);
        return made;
    }
    Result<uint32_t> patrol(Span<const throng_entity> agents, Span<const throng_vec3> points,
                            const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_patrol(handle_, agents.data(), agents.size(), points.data(), points.size(), options,
                                       &made.value);
        return made;
    }
    Result<uint32_t> guard(Span<const throng_entity> agents, throng_entity ward, float distance,
                           const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_guard(handle_, agents.data(), agents.size(), ward, distance, options, &made.value);
        return made;
    }
    Result<uint32_t> attack(Span<const throng_entity> agents, throng_entity target, const char* attack, bool once,
                            const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_attack(handle_, agents.data(), agents.size(), target, attack, once, options,
                                       &made.value);
        return made;
    }
    Result<uint32_t> bombard(Span<const throng_entity> agents, Span<const throng_vec3> points, const char* attack,
                             bool once, const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_bombard(handle_, agents.data(), agents.size(), points.data(), points.size(), attack,
                                        once, options, &made.value);
        return made;
    }
    Result<uint32_t> form_up(Span<const throng_entity> agents, throng_vec3 point, float yaw, throng_formation shape,
                             float width, float spacing, Span<const throng_vec3> slots, bool stay,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_form_up(handle_, agents.data(), agents.size(), point, yaw, shape, width, spacing,
                                        slots.data(), slots.size(), stay, options, &made.value);
        return made;
    }
    Result<uint32_t> claim(Span<const throng_entity> agents, const char* place, throng_entity owner,
                           const throng_task_options* options = nullptr) {
        Result<uint32_t> made;
        made.code = throng_task_claim(handle_, agents.data(), agents.size(), place, owner, options, &made.value);
        return made;
    }
    Status activate_task(uint32_t task) {
        return throng_task_activate(handle_, task);
    }
    Status cancel_task(uint32_t task) {
        return throng_task_cancel(handle_, task);
    }
    Status queue(throng_entity agent, std::vector<uint32_t>& tasks) const {
        return throng::list(tasks, [&](uint32_t* items, std::size_t room, std::size_t* count) {
            return throng_task_queue(handle_, agent, items, room, count);
        });
    }
    Status read_queues(Span<const throng_entity> agents, std::vector<uint32_t>& lengths,
                       std::vector<uint32_t>& tasks) const {
        lengths.resize(agents.size());
        return throng::list(tasks, [&](uint32_t* items, std::size_t room, std::size_t* count) {
            return throng_world_read_queues(handle_, agents.data(), agents.size(), lengths.data(), items, room, count);
        });
    }
    Status tasks(std::vector<uint32_t>& tasks) const {
        return throng::list(tasks, [&](uint32_t* items, std::size_t room, std::size_t* count) {
            return throng_task_list(handle_, items, room, count);
        });
    }
    Result<throng_task_info> task_info(uint32_t task) const {
        Result<throng_task_info> made;
        made.code = throng_task_get_info(handle_, task, &made.value, sizeof made.value);
        return made;
    }
    Status task_template_key(uint32_t task, std::vector<char>& key) const {
        return throng::list(key, [&](char* items, std::size_t room, std::size_t* count) {
            return throng_task_template_key(handle_, task, items, room, count);
        });
    }
    Status task_agents(uint32_t task, std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_task_agents(handle_, task, items, room, count);
        });
    }
    Status task_debug_lines(double now, std::vector<throng_debug_line>& lines) {
        return throng::list(lines, [&](throng_debug_line* items, std::size_t room, std::size_t* count) {
            return throng_task_debug_lines(handle_, now, items, room, sizeof(throng_debug_line), count);
        });
    }
    Result<uint32_t> task_counter() const {
        Result<uint32_t> made;
        made.code = throng_task_get_counter(handle_, &made.value);
        return made;
    }
    Status set_task_counter(uint32_t counter) {
        return throng_task_set_counter(handle_, counter);
    }
    Result<Bytes> task_capture(uint32_t task) const {
        Result<Bytes> made;
        made.code = throng_task_capture(handle_, task, made.value.out());
        return made;
    }
    Status terminate_task(uint32_t task, bool report_end) {
        return throng_task_terminate(handle_, task, report_end);
    }
    Result<uint32_t> rebuild_task(Span<const uint8_t> record) {
        Result<uint32_t> made;
        made.code = throng_task_rebuild(handle_, record.data(), record.size(), &made.value);
        return made;
    }
    Status task_set_resyncing(bool resyncing) {
        return throng_task_set_resyncing(handle_, resyncing);
    }
    Result<Ticket> create_ticket(const char* prefab) {
        Result<Ticket> made;
        made.code = throng_world_create_ticket(handle_, prefab, made.value.out());
        return made;
    }
    Result<Ticket> find_ticket(uint32_t id) const {
        Result<Ticket> made;
        made.code = throng_world_find_ticket(handle_, id, made.value.out());
        return made;
    }
    Result<throng_ticket_info> ticket_info(uint32_t id) const {
        Result<throng_ticket_info> made;
        made.code = throng_world_ticket_info(handle_, id, &made.value, sizeof made.value);
        return made;
    }
    Status ticket_agents(uint32_t id, std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_ticket_agents(handle_, id, items, room, count);
        });
    }
    Result<uint32_t> open_ticket(const char* prefab) {
        Result<uint32_t> made;
        made.code = throng_world_open_ticket(handle_, prefab, &made.value);
        return made;
    }
    Result<uint32_t> request(uint32_t id, const throng_request* request = nullptr) {
        Result<uint32_t> made;
        made.code = throng_world_request(handle_, id, request, &made.value);
        return made;
    }
    Status close_ticket(uint32_t id) {
        return throng_world_close_ticket(handle_, id);
    }
    Status living(std::vector<size_t>& living) const {
        return throng::list(living, [&](size_t* items, std::size_t room, std::size_t* count) {
            return throng_world_living(handle_, items, room, count);
        });
    }
    Status read_agents(Span<const throng_entity> agents, std::vector<throng_agent>& infos) const {
        infos.resize(agents.size());
        return throng_world_read_agents(handle_, agents.data(), agents.size(), infos.data(), sizeof(throng_agent));
    }
    Status tree_states(throng_entity agent, std::vector<throng_tree_state>& states) const {
        return throng::list(states, [&](throng_tree_state* items, std::size_t room, std::size_t* count) {
            return throng_world_tree_states(handle_, agent, items, room, sizeof(throng_tree_state), count);
        });
    }
    Result<throng_tree_transition> tree_transition(throng_entity agent) const {
        Result<throng_tree_transition> made;
        made.code = throng_world_tree_transition(handle_, agent, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_layer_status> layer_status(throng_entity agent, uint32_t layer) const {
        Result<throng_layer_status> made;
        made.code = throng_world_layer_status(handle_, agent, layer, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_value> variable(throng_entity agent, const char* name) const {
        Result<throng_value> made;
        made.code = throng_world_get_variable(handle_, agent, name, &made.value);
        return made;
    }
    Result<throng_value> world_variable(const char* name) const {
        Result<throng_value> made;
        made.code = throng_world_get_world_variable(handle_, name, &made.value);
        return made;
    }
    Status read_tree_states(Span<const throng_entity> agents, std::vector<uint32_t>& lengths,
                            std::vector<throng_tree_state>& states) const {
        lengths.resize(agents.size());
        return throng::list(states, [&](throng_tree_state* items, std::size_t room, std::size_t* count) {
            return throng_world_read_tree_states(handle_, agents.data(), agents.size(), lengths.data(), items, room,
                                                 sizeof(throng_tree_state), count);
        });
    }
    Status read_tree_transitions(Span<const throng_entity> agents,
                                 std::vector<throng_tree_transition>& transitions) const {
        transitions.resize(agents.size());
        return throng_world_read_tree_transitions(handle_, agents.data(), agents.size(), transitions.data(),
                                                  sizeof(throng_tree_transition));
    }
    Status read_layer_statuses(Span<const throng_entity> agents, uint32_t layer,
                               std::vector<throng_layer_status>& statuses) const {
        statuses.resize(agents.size());
        return throng_world_read_layer_statuses(handle_, agents.data(), agents.size(), layer, statuses.data(),
                                                sizeof(throng_layer_status));
    }
    Status read_layer_entries(Span<const throng_entity> agents, uint32_t layer, std::vector<uint32_t>& lengths,
                              std::vector<throng_machine_entry>& entries) const {
        lengths.resize(agents.size());
        return throng::list(entries, [&](throng_machine_entry* items, std::size_t room, std::size_t* count) {
            return throng_world_read_layer_entries(handle_, agents.data(), agents.size(), layer, lengths.data(), items,
                                                   room, sizeof(throng_machine_entry), count);
        });
    }
    Status read_variables(Span<const throng_entity> agents, const char* name, std::vector<throng_value>& values) const {
        values.resize(agents.size());
        return throng_world_read_variables(handle_, agents.data(), agents.size(), name, values.data());
    }
    Status effects(throng_entity agent, std::vector<throng_effect>& effects) const {
        return throng::list(effects, [&](throng_effect* items, std::size_t room, std::size_t* count) {
            return throng_world_effects(handle_, agent, items, room, sizeof(throng_effect), count);
        });
    }
    Status read_effects(Span<const throng_entity> agents, std::vector<uint32_t>& lengths,
                        std::vector<throng_effect>& effects) const {
        lengths.resize(agents.size());
        return throng::list(effects, [&](throng_effect* items, std::size_t room, std::size_t* count) {
            return throng_world_read_effects(handle_, agents.data(), agents.size(), lengths.data(), items, room,
                                             sizeof(throng_effect), count);
        });
    }
    Status zones(std::vector<throng_zone>& zones) const {
        return throng::list(zones, [&](throng_zone* items, std::size_t room, std::size_t* count) {
            return throng_world_zones(handle_, items, room, sizeof(throng_zone), count);
        });
    }
    Status floor_fog(uint32_t team, float height, std::vector<uint8_t>& cells) const {
        return throng::list(cells, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_world_floor_fog(handle_, team, height, items, room, count);
        });
    }
    Status layer_entries(throng_entity agent, uint32_t layer, std::vector<throng_machine_entry>& entries) const {
        return throng::list(entries, [&](throng_machine_entry* items, std::size_t room, std::size_t* count) {
            return throng_world_layer_entries(handle_, agent, layer, items, room, sizeof(throng_machine_entry), count);
        });
    }
    Status projectiles(float alpha, std::vector<throng_projectile>& projectiles) const {
        return throng::list(projectiles, [&](throng_projectile* items, std::size_t room, std::size_t* count) {
            return throng_world_projectiles(handle_, alpha, items, room, sizeof(throng_projectile), count);
        });
    }
    Status events(std::vector<throng_event>& events) const {
        return throng::list(events, [&](throng_event* items, std::size_t room, std::size_t* count) {
            return throng_world_events(handle_, items, room, sizeof(throng_event), count);
        });
    }
    Result<Ground> ground() const {
        Result<Ground> made;
        made.code = throng_world_ground(handle_, made.value.out());
        return made;
    }
    Status damage(Span<const throng_entity> agents, Span<const float> amounts, throng_entity source) {
        return throng_world_damage(handle_, agents.data(), agents.size(), amounts.data(), amounts.size(), source);
    }
    Status heal(Span<const throng_entity> agents, Span<const float> amounts, throng_entity source) {
        return throng_world_heal(handle_, agents.data(), agents.size(), amounts.data(), amounts.size(), source);
    }
    Status set_health(Span<const throng_entity> agents, Span<const float> health) {
        return throng_world_set_health(handle_, agents.data(), agents.size(), health.data(), health.size());
    }
    Status shove(Span<const throng_entity> agents, Span<const throng_vec3> velocities) {
        return throng_world_shove(handle_, agents.data(), agents.size(), velocities.data(), velocities.size());
    }
    Status remove(Span<const throng_entity> agents) {
        return throng_world_remove(handle_, agents.data(), agents.size());
    }
    Status set_positions(Span<const throng_entity> agents, Span<const throng_vec3> positions, Span<const float> yaws) {
        return throng_world_set_positions(handle_, agents.data(), agents.size(), positions.data(), positions.size(),
                                          yaws.data(), yaws.size());
    }
    Status set_flag(Span<const throng_entity> agents, throng_flag flag, bool on) {
        return throng_world_set_flag(handle_, agents.data(), agents.size(), flag, on);
    }
    Status set_team(Span<const throng_entity> agents, uint32_t team) {
        return throng_world_set_team(handle_, agents.data(), agents.size(), team);
    }
    Status set_variable(Span<const throng_entity> agents, const char* name, throng_value value) {
        return throng_world_set_variable(handle_, agents.data(), agents.size(), name, value);
    }
    Status set_world_variable(const char* name, throng_value value) {
        return throng_world_set_world_variable(handle_, name, value);
    }
    Status send_event(Span<const throng_entity> agents, const char* name) {
        return throng_world_send_event(handle_, agents.data(), agents.size(), name);
    }
    Status play(Span<const throng_entity> agents, uint32_t layer, const char* state, float crossfade, float offset) {
        return throng_world_play(handle_, agents.data(), agents.size(), layer, state, crossfade, offset);
    }
    Status set_parameter(Span<const throng_entity> agents, const char* name, throng_value value) {
        return throng_world_set_parameter(handle_, agents.data(), agents.size(), name, value);
    }
    Status set_layer_weight(Span<const throng_entity> agents, uint32_t layer, float weight) {
        return throng_world_set_layer_weight(handle_, agents.data(), agents.size(), layer, weight);
    }
    Status remove_obstacle(uint32_t obstacle) {
        return throng_world_remove_obstacle(handle_, obstacle);
    }
    Status set_hostile(uint32_t team, uint32_t other, bool hostile) {
        return throng_world_set_hostile(handle_, team, other, hostile);
    }
    Status set_variables(Span<const throng_entity> agents, const char* name, Span<const throng_value> values) {
        return throng_world_set_variables(handle_, agents.data(), agents.size(), name, values.data(), values.size());
    }
    Status set_game_state(const char* name, Span<const uint8_t> bytes) {
        return throng_world_set_game_state(handle_, name, bytes.data(), bytes.size());
    }
    Status set_agent_state(Span<const throng_entity> agents, const char* name, uint32_t size,
                           Span<const uint8_t> bytes) {
        return throng_world_set_agent_state(handle_, agents.data(), agents.size(), name, size, bytes.data(),
                                            bytes.size());
    }
    Status apply_effect(Span<const throng_entity> agents, const char* effect, throng_entity source) {
        return throng_world_apply_effect(handle_, agents.data(), agents.size(), effect, source);
    }
    Status remove_effect(Span<const throng_entity> agents, const char* effect) {
        return throng_world_remove_effect(handle_, agents.data(), agents.size(), effect);
    }
    Status set_stat(Span<const throng_entity> agents, const char* stat, Span<const float> values) {
        return throng_world_set_stat(handle_, agents.data(), agents.size(), stat, values.data(), values.size());
    }
    Status modify_stat(Span<const throng_entity> agents, const char* stat, float add, float scale) {
        return throng_world_modify_stat(handle_, agents.data(), agents.size(), stat, add, scale);
    }
    Status modify_team_stat(uint32_t teams, const char* unit, const char* stat, float add, float scale) {
        return throng_world_modify_team_stat(handle_, teams, unit, stat, add, scale);
    }
    Status set_allied(uint32_t team, uint32_t other, bool allied) {
        return throng_world_set_allied(handle_, team, other, allied);
    }
    Status add_zones(const char* zone, Span<const throng_vec3> points, uint32_t team, throng_entity source) {
        return throng_world_add_zones(handle_, zone, points.data(), points.size(), team, source);
    }
    Status remove_zones(const char* zone, Span<const throng_vec3> points, float radius) {
        return throng_world_remove_zones(handle_, zone, points.data(), points.size(), radius);
    }
    Status fire(const char* unit, const char* attack, Span<const throng_vec3> muzzles, Span<const throng_vec3> aims,
                uint32_t team, throng_entity source) {
        return throng_world_fire(handle_, unit, attack, muzzles.data(), muzzles.size(), aims.data(), aims.size(), team,
                                 source);
    }
    Status toss(Span<const throng_entity> agents, Span<const throng_vec3> velocities) {
        return throng_world_toss(handle_, agents.data(), agents.size(), velocities.data(), velocities.size());
    }
    Status set_links(const char* name, bool open) {
        return throng_world_set_links(handle_, name, open);
    }
    Status finish_links(Span<const throng_entity> agents) {
        return throng_world_finish_links(handle_, agents.data(), agents.size());
    }
    Status paint_ground(throng_shape shape, float floor, const char* kind) {
        return throng_world_paint_ground(handle_, shape, floor, kind);
    }
    Status build_wall(throng_shape shape, float floor, float height) {
        return throng_world_build_wall(handle_, shape, floor, height);
    }
    Status level_ground(throng_shape shape, float height, float rim) {
        return throng_world_level_ground(handle_, shape, height, rim);
    }
    Status raise_ground(throng_shape shape, float metres, float rim) {
        return throng_world_raise_ground(handle_, shape, metres, rim);
    }
    Status add_floor(throng_shape shape, float back, float front, bool solid, const char* kind) {
        return throng_world_add_floor(handle_, shape, back, front, solid, kind);
    }
    Status remove_floors(throng_shape shape, float low, float high) {
        return throng_world_remove_floors(handle_, shape, low, high);
    }
    Status add_link(const throng_link& link) {
        return throng_world_add_link(handle_, &link);
    }
    Status remove_links(const char* name) {
        return throng_world_remove_links(handle_, name);
    }
    Status allow_player(uint32_t player, uint32_t rights) {
        return throng_world_allow_player(handle_, player, rights);
    }
    Status leave_places(Span<const throng_entity> agents) {
        return throng_world_leave_places(handle_, agents.data(), agents.size());
    }
    Result<uint32_t> add_obstacle(throng_shape shape, bool blocks_sight) {
        Result<uint32_t> made;
        made.code = throng_world_add_obstacle(handle_, shape, blocks_sight, &made.value);
        return made;
    }
    Result<uint32_t> place_obstacle(throng_shape shape, float bottom, float top, uint32_t lets_through) {
        Result<uint32_t> made;
        made.code = throng_world_place_obstacle(handle_, shape, bottom, top, lets_through, &made.value);
        return made;
    }
    Status tie_player(uint32_t player, uint32_t teams) {
        return throng_world_tie_player(handle_, player, teams);
    }
    Status untie_player(uint32_t player) {
        return throng_world_untie_player(handle_, player);
    }
    Status set_budgets(uint32_t spawn_budget, uint32_t route_budget) {
        return throng_world_set_budgets(handle_, spawn_budget, route_budget);
    }
    Status read_places(Span<const throng_entity> agents, std::vector<throng_place>& places) const {
        places.resize(agents.size());
        return throng_world_read_places(handle_, agents.data(), agents.size(), places.data(), sizeof(throng_place));
    }
    Status holders(throng_entity owner, const char* place, std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_holders(handle_, owner, place, items, room, count);
        });
    }
    Status read_turrets(Span<const throng_entity> agents, const char* attack, float alpha,
                        std::vector<throng_turret>& turrets) const {
        turrets.resize(agents.size());
        return throng_world_read_turrets(handle_, agents.data(), agents.size(), attack, alpha, turrets.data(),
                                         sizeof(throng_turret));
    }
    Status select_circle(throng_vec3 centre, float radius, const throng_filter& filter,
                         std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_circle(handle_, centre, radius, &filter, items, room, count);
        });
    }
    Status select_floor(throng_vec3 centre, float radius, const throng_filter& filter,
                        std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_floor(handle_, centre, radius, &filter, items, room, count);
        });
    }
    Status select_nearest(throng_vec3 centre, float range, size_t most, const throng_filter& filter,
                          std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_nearest(handle_, centre, range, most, &filter, items, room, count);
        });
    }
    Status select_box(throng_vec3 low, throng_vec3 high, const throng_filter& filter,
                      std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_box(handle_, low, high, &filter, items, room, count);
        });
    }
    Status select_cone(throng_vec3 apex, throng_vec3 direction, float angle, float range, const throng_filter& filter,
                       std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_cone(handle_, apex, direction, angle, range, &filter, items, room, count);
        });
    }
    Status select_capsule(throng_vec3 from, throng_vec3 to, float radius, const throng_filter& filter,
                          std::vector<throng_entity>& agents) const {
        return throng::list(agents, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_select_capsule(handle_, from, to, radius, &filter, items, room, count);
        });
    }
    Result<throng_ray_hit> raycast(throng_vec3 from, throng_vec3 to, const throng_filter& filter, bool walls) const {
        Result<throng_ray_hit> made;
        made.code = throng_world_raycast(handle_, from, to, &filter, walls, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_ray_hit> sweep_sphere(throng_vec3 from, throng_vec3 to, float radius, const throng_filter& filter,
                                        bool walls) const {
        Result<throng_ray_hit> made;
        made.code = throng_world_sweep_sphere(handle_, from, to, radius, &filter, walls, &made.value,
                                              sizeof made.value);
        return made;
    }
    Status route(uint32_t unit, throng_vec3 from, throng_vec3 to, std::vector<throng_vec3>& corners) const {
        return throng::list(corners, [&](throng_vec3* items, std::size_t room, std::size_t* count) {
            return throng_world_route(handle_, unit, from, to, items, room, count);
        });
    }
    Status read_routes_left(Span<const throng_entity> agents, std::vector<float>& metres) const {
        metres.resize(agents.size());
        return throng_world_read_routes_left(handle_, agents.data(), agents.size(), metres.data());
    }
    Status cut_off_agents(uint32_t unit, throng_vec3 position, float yaw, Span<const throng_entity> agents,
                          throng_vec3 goal, std::vector<throng_entity>& cut_off) const {
        return throng::list(cut_off, [&](throng_entity* items, std::size_t room, std::size_t* count) {
            return throng_world_cut_off_agents(handle_, unit, position, yaw, agents.data(), agents.size(), goal, items,
                                               room, count);
        });
    }
    Status cut_off_places(uint32_t unit, throng_vec3 position, float yaw, uint32_t walker,
                          Span<const throng_vec3> places, throng_vec3 goal, std::vector<throng_vec3>& cut_off) const {
        return throng::list(cut_off, [&](throng_vec3* items, std::size_t room, std::size_t* count) {
            return throng_world_cut_off_places(handle_, unit, position, yaw, walker, places.data(), places.size(), goal,
                                               items, room, count);
        });
    }
    Result<bool> is_walkable(throng_vec3 point) const {
        Result<bool> made;
        made.code = throng_world_is_walkable(handle_, point, &made.value);
        return made;
    }
    Result<throng_vec3> floor_at(throng_vec3 point) const {
        Result<throng_vec3> made;
        made.code = throng_world_floor_at(handle_, point, &made.value);
        return made;
    }
    Result<float> cast_ground(throng_vec3 from, throng_vec3 to) const {
        Result<float> made;
        made.code = throng_world_cast_ground(handle_, from, to, &made.value);
        return made;
    }
    Result<throng_vec3> slide(throng_entity agent, throng_vec3 to, const throng_filter& filter) const {
        Result<throng_vec3> made;
        made.code = throng_world_slide(handle_, agent, to, &filter, &made.value);
        return made;
    }
    Result<bool> footprint_fits(uint32_t unit, throng_vec3 position, float yaw) const {
        Result<bool> made;
        made.code = throng_world_footprint_fits(handle_, unit, position, yaw, &made.value);
        return made;
    }
    Result<bool> is_link_open(const char* name) const {
        Result<bool> made;
        made.code = throng_world_is_link_open(handle_, name, &made.value);
        return made;
    }
    Status set_sync_test(bool on) {
        return throng_world_set_sync_test(handle_, on);
    }
    Result<uint64_t> random(uint64_t key) const {
        Result<uint64_t> made;
        made.code = throng_world_random(handle_, key, &made.value);
        return made;
    }
    Status send_custom(uint32_t tag, Span<const throng_entity> agents, Span<const uint8_t> bytes) {
        return throng_world_send_custom(handle_, tag, agents.data(), agents.size(), bytes.data(), bytes.size());
    }
    Status game_state(const char* name, std::vector<uint8_t>& bytes) const {
        return throng::list(bytes, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_world_get_game_state(handle_, name, items, room, count);
        });
    }
    Status agent_state(throng_entity agent, const char* name, std::vector<uint8_t>& bytes) const {
        return throng::list(bytes, [&](uint8_t* items, std::size_t room, std::size_t* count) {
            return throng_world_get_agent_state(handle_, agent, name, items, room, count);
        });
    }
    Result<Bytes> take_orders() {
        Result<Bytes> made;
        made.code = throng_outbox_take(handle_, made.value.out());
        return made;
    }
    Status submit(uint64_t tick, uint32_t player, uint32_t sequence, Span<const uint8_t> orders) {
        return throng_world_submit(handle_, tick, player, sequence, orders.data(), orders.size());
    }
    Status set_lockstep(bool lockstep) {
        return throng_world_set_lockstep(handle_, lockstep);
    }
    Result<uint64_t> checksum() const {
        Result<uint64_t> made;
        made.code = throng_world_checksum(handle_, &made.value);
        return made;
    }
    Result<throng_checksums> checksums() const {
        Result<throng_checksums> made;
        made.code = throng_world_checksums(handle_, &made.value, sizeof made.value);
        return made;
    }
    Status snapshot(throng_snapshot snapshot) {
        return throng_world_snapshot(handle_, snapshot);
    }
    Status restore(throng_snapshot snapshot) {
        return throng_world_restore(handle_, snapshot);
    }
    Result<Bytes> save() {
        Result<Bytes> made;
        made.code = throng_world_save(handle_, made.value.out());
        return made;
    }
    Status load(Span<const uint8_t> state) {
        return throng_world_load(handle_, state.data(), state.size());
    }
    Status resync(Span<const uint8_t> state) {
        return throng_world_resync(handle_, state.data(), state.size());
    }
    Result<Bytes> save_with_content() {
        Result<Bytes> made;
        made.code = throng_world_save_with_content(handle_, made.value.out());
        return made;
    }
    static Result<Bytes> diff(Span<const uint8_t> first, Span<const uint8_t> second) {
        Result<Bytes> made;
        made.code = throng_save_diff(first.data(), first.size(), second.data(), second.size(), made.value.out());
        return made;
    }
    Status start_recording() {
        return throng_world_start_recording(handle_);
    }
    Result<Bytes> take_recording(bool finish) {
        Result<Bytes> made;
        made.code = throng_world_take_recording(handle_, finish, made.value.out());
        return made;
    }
    Status step() {
        return throng_world_step(handle_);
    }
    Result<throng_world_info> info() const {
        Result<throng_world_info> made;
        made.code = throng_world_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<Content> content() const {
        Result<Content> made;
        made.code = throng_world_content(handle_, made.value.out());
        return made;
    }
    Status reload(throng_content content) {
        return throng_world_reload(handle_, content);
    }
    Status set_referee(bool on) {
        return throng_world_set_referee(handle_, on);
    }
    Status stage_times(std::vector<throng_stage_time>& stages) const {
        return throng::list(stages, [&](throng_stage_time* items, std::size_t room, std::size_t* count) {
            return throng_world_stage_times(handle_, items, room, sizeof(throng_stage_time), count);
        });
    }
    Result<throng_scenario_status> scenario_status() const {
        Result<throng_scenario_status> made;
        made.code = throng_world_scenario_status(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<uint32_t> army(const char* name) const {
        Result<uint32_t> made;
        made.code = throng_world_army(handle_, name, &made.value);
        return made;
    }
};

template <>
class Methods<throng_session> : public Held<throng_session> {
public:
    static Result<Session> create(throng_world world, const throng_session_options* options = nullptr) {
        Result<Session> made;
        made.code = throng_session_create(world, options, made.value.out());
        return made;
    }
    Status submit(throng_world outbox) {
        return throng_session_submit(handle_, outbox);
    }
    Status receive(uint32_t from, Span<const uint8_t> data) {
        return throng_session_receive(handle_, from, data.data(), data.size());
    }
    Status update(double now) {
        return throng_session_update(handle_, now);
    }
    Result<bool> step() {
        Result<bool> made;
        made.code = throng_session_step(handle_, &made.value);
        return made;
    }
    Result<throng_packet> next_packet() {
        Result<throng_packet> made;
        made.code = throng_session_next_packet(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_session_event> next_event() {
        Result<throng_session_event> made;
        made.code = throng_session_next_event(handle_, &made.value, sizeof made.value);
        return made;
    }
    Result<throng_session_info> info() const {
        Result<throng_session_info> made;
        made.code = throng_session_get_info(handle_, &made.value, sizeof made.value);
        return made;
    }
    Status resync() {
        return throng_session_resync(handle_);
    }
    Status dismiss(uint32_t player) {
        return throng_session_dismiss(handle_, player);
    }
    Status leave() {
        return throng_session_leave(handle_);
    }
    static Result<Session> create_server(throng_world world, const throng_server_options* options = nullptr) {
        Result<Session> made;
        made.code = throng_session_create_server(world, options, made.value.out());
        return made;
    }
    static Result<Session> create_client(throng_world world, const throng_client_options* options = nullptr) {
        Result<Session> made;
        made.code = throng_session_create_client(world, options, made.value.out());
        return made;
    }
    Status set_viewpoint(uint32_t player, const throng_viewpoint* viewpoint) {
        return throng_session_set_viewpoint(handle_, player, viewpoint);
    }
    Status share(const char* name) {
        return throng_session_share(handle_, name);
    }
    Status look_at(throng_vec3 centre) {
        return throng_session_look_at(handle_, centre);
    }
    Result<throng_ray_hit> raycast(uint32_t player, uint64_t tick, float alpha, throng_vec3 from, throng_vec3 to,
                                   const throng_filter& filter, bool walls) const {
        Result<throng_ray_hit> made;
        made.code = throng_session_raycast(handle_, player, tick, alpha, from, to, &filter, walls, &made.value,
                                           sizeof made.value);
        return made;
    }
};

template <>
class Methods<throng_replay> : public Held<throng_replay> {
public:
    static Result<Replay> open(Span<const uint8_t> data, throng_content content, const throng_world_options* options,
                               Owned<throng_world>& world) {
        Result<Replay> made;
        made.code = throng_replay_open(data.data(), data.size(), content, options, made.value.out(), world.out());
        return made;
    }
    Result<uint32_t> rules_revision() const {
        Result<uint32_t> made;
        made.code = throng_replay_rules_revision(handle_, &made.value);
        return made;
    }
    Result<throng_replay_result> step(throng_world world) {
        Result<throng_replay_result> made;
        made.code = throng_replay_step(handle_, world, &made.value);
        return made;
    }
};
// End of generated code.
// clang-format on

// A world or an outbox, with every order and the calls that a game makes each frame.
class World : public Owned<throng_world> {
public:
    using Agents = Span<const throng_entity>;

    static Result<World> create_outbox() {
        Result<World> made;
        made.code = throng_outbox_create(made.value.out());
        return made;
    }
    static Result<World> create(throng_content content, const throng_world_options* options = nullptr) {
        Result<World> made;
        made.code = throng_world_create(content, options, made.value.out());
        return made;
    }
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
    // A plain value for each agent. One that has none gets zeros.
    template <class T>
    Status agent_states(Agents agents, const char* name, std::vector<T>& out) const {
        static_assert(std::is_trivially_copyable_v<T>);
        out.resize(agents.size());
        return throng_world_read_agent_states(*this, agents.data(), agents.size(), name, sizeof(T), out.data(),
                                              out.size() * sizeof(T));
    }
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
    // One stat of each agent, with all that modifies it.
    Status stats(Agents agents, const char* stat, std::vector<float>& out) const {
        out.resize(agents.size());
        return throng_world_read_stat(*this, agents.data(), agents.size(), stat, out.data());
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
