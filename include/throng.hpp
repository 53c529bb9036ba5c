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

// A world or an outbox, with the calls that a game makes each frame.
class World : public Owned<throng_world> {
public:
    using Agents = Span<const throng_entity>;

    static Result<World> create(throng_content content, const throng_world_options* options = nullptr) {
        Result<World> made;
        made.code = throng_world_create(content, options, made.value.out());
        return made;
    }
    Status step() { return throng_world_step(*this); }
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
    Result<uint32_t> chase(Agents agents, throng_entity target, const throng_task_options* options = nullptr) {
        Result<uint32_t> task;
        task.code = throng_task_chase(*this, agents.data(), agents.size(), target, options, &task.value);
        return task;
    }
    Result<uint32_t> move_to(Agents agents, Span<const throng_vec3> points,
                             const throng_task_options* options = nullptr) {
        Result<uint32_t> task;
        task.code = throng_task_move_to(*this, agents.data(), agents.size(), points.data(), points.size(), options,
                                        &task.value);
        return task;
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

private:
    template <class T>
    Result<T> get(throng_status (*function)(throng_world, T*, std::size_t)) const {
        Result<T> found;
        found.code = function(*this, &found.value, sizeof(T));
        return found;
    }
};

inline Span<const throng_entity> agents_of(const throng_event& event) { return {event.agents, event.count}; }

}  // namespace throng

#endif
