// Steps one world at a fixed rate, and hands its events to whoever is waiting for them.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <throng.hpp>

namespace throng::unreal {

class Driver {
public:
    using Handler = std::function<void(const throng_event&)>;

    // The most ticks in a frame. A slow machine then plays slowly, and does not fall ever further behind.
    static constexpr int MostTicks = 4;

    // Handlers may give orders, and may start, load or stop this driver.
    std::function<void()> BeforeTick;
    Handler OnEvent;
    // A load brought a task that has no handler. Bind one again, by its template.
    std::function<void(uint32_t Task, const std::string& Template)> OnTaskRestored;

    Status Start(throng_content Content, const throng_world_options& Options) {
        Result<World> Made = World::create(Content, &Options);
        if (!Made) return Made.code;
        Stop();
        Current = std::move(Made.value);
        Rate = Current.info().value.tick_rate;
        Progress = 1;
        return THRONG_OK;
    }

    // Every bound task gets its end event.
    void Stop() {
        Current.reset();
        EndMissingTasks();
    }

    World& Get() { return Current; }
    // How far the frame is from the start of the last tick to its end.
    float Alpha() const { return static_cast<float>(std::min(Progress, 1.0)); }

    // Returns the ticks that it ran.
    int Advance(double Seconds) {
        int Ticks = 0;
        for (Progress += Seconds * Rate; Current && Progress >= 1 && Ticks < MostTicks; ++Ticks) {
            Progress -= 1;
            Step();
        }
        Progress = std::min(Progress, 1.0);
        return Ticks;
    }

    void Step() {
        if (BeforeTick) BeforeTick();
        std::vector<throng_event> Events;
        if (!Current || !Current.step() || !Current.events(Events)) return;
        // Events point into the world, so none is sent on once a handler has replaced its state.
        const uint64_t Mine = ++Generation;
        for (const throng_event& Event : Events) {
            if (Generation == Mine && OnEvent) OnEvent(Event);
            if (Generation == Mine && Event.kind >= THRONG_EVENT_TASK_START && Event.kind <= THRONG_EVENT_TASK_END)
                Deliver(Event);
        }
    }

    // Binds a task that is waiting for activation or running. The handler's last event is always the task's end.
    // False if the task is gone, or has a handler already.
    bool Bind(uint32_t Task, Handler Events) { return Exists(Task) && Tasks.emplace(Task, std::move(Events)).second; }

    Status Load(Span<const uint8_t> State) {
        const throng_status Code = throng_world_load(Current, State.data(), State.size());
        if (Code == THRONG_OK) Rebind();
        return Code;
    }

    // Call it after the world's state has been replaced in any other way, as by a resync.
    void Rebind() {
        EndMissingTasks();
        for (const uint32_t Task : Running()) {
            std::vector<char> Key;
            const auto Read = [&](char* Items, size_t Room, size_t* Count) {
                return throng_task_template_key(Current, Task, Items, Room, Count);
            };
            if (OnTaskRestored && Tasks.count(Task) == 0 && Exists(Task) && list(Key, Read))
                OnTaskRestored(Task, Key.data());
        }
    }

private:
    std::vector<uint32_t> Running() {
        std::vector<uint32_t> Found;
        if (Current)
            (void)list(Found, [&](uint32_t* Items, size_t Room, size_t* Count) {
                return throng_task_list(Current, Items, Room, Count);
            });
        return Found;
    }

    // Asking about the task itself would log an error for one that is gone.
    bool Exists(uint32_t Task) {
        const std::vector<uint32_t> Found = Running();
        return std::binary_search(Found.begin(), Found.end(), Task);
    }

    void Deliver(const throng_event& Event) {
        const auto Found = Tasks.find(Event.id);
        if (Found == Tasks.end()) return;
        const Handler Events = Found->second;
        if (Event.kind == THRONG_EVENT_TASK_END) Tasks.erase(Found);
        Events(Event);
    }

    void EndMissingTasks() {
        ++Generation;
        for (const auto& Bound : std::map<uint32_t, Handler>(Tasks)) {
            throng_event End{};
            End.kind = THRONG_EVENT_TASK_END;
            End.id = Bound.first;
            End.name = "";
            if (!Exists(Bound.first)) Deliver(End);
        }
    }

    World Current;
    std::map<uint32_t, Handler> Tasks;
    double Rate = 30;
    double Progress = 1;
    uint64_t Generation = 0;
};

}  // namespace throng::unreal
