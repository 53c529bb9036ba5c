// Hands each task's events to its handler, whose last event is always the task's end.
//
// In a session an order has no task until it has run. Its handler then waits for the first event that carries its tag.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <throng.hpp>

namespace throng::unreal {

using EventHandler = std::function<void(const throng_event&)>;

// An order for a task. Outside a session it has only an id, and in one only a tag. It has neither if it was refused.
struct TaskOrder {
    uint32_t Id = 0;
    uint32_t Tag = 0;
};

class Tasks {
public:
    static throng_event EndOf(uint32_t Task) {
        throng_event End{};
        End.kind = THRONG_EVENT_TASK_END;
        End.id = Task;
        End.name = "";
        return End;
    }

    // A tag that no other player uses, and that no running task of this one has.
    uint32_t NextTag(uint32_t Player) {
        LastNumber = LastNumber % NumberMask + 1;
        return Player << NumberBits | LastNumber;
    }

    // False if it has a handler already.
    bool Bind(TaskOrder Order, EventHandler Handler) {
        if (Order.Id == 0) return Waiting.emplace(Order.Tag, Binding{Order.Tag, std::move(Handler)}).second;
        return Running.emplace(Order.Id, Binding{Order.Tag, std::move(Handler)}).second;
    }

    // Gives the handler back, or an empty one, and tells it nothing.
    EventHandler Unbind(uint32_t Task) {
        auto Found = Running.extract(Task);
        return Found ? std::move(Found.mapped().Handler) : EventHandler();
    }

    bool IsBound(uint32_t Task) const { return Running.count(Task) != 0; }

    // An order that has yet to run is cancelled as soon as it has.
    void Cancel(TaskOrder Order) {
        for (auto& [Id, Own] : Running)
            Own.bCancel |= Order.Id == 0 ? Order.Tag != 0 && Own.Tag == Order.Tag : Id == Order.Id;
        const auto Found = Waiting.find(Order.Tag);
        if (Found != Waiting.end()) Found->second.bCancel = true;
    }

    // The running tasks that are to be cancelled, each only once.
    std::vector<uint32_t> TakeCancelled() {
        std::vector<uint32_t> Cancelled;
        for (auto& [Id, Own] : Running) {
            if (std::exchange(Own.bCancel, false)) Cancelled.push_back(Id);
        }
        return Cancelled;
    }

    // Takes any event of the world.
    void Deliver(const throng_event& Event, uint32_t Player) {
        if (Event.kind == THRONG_EVENT_REFUSED && Event.request == Player) EndWaiting(Event.id);
        if (Event.kind < THRONG_EVENT_TASK_START || Event.kind > THRONG_EVENT_TASK_END) return;
        Adopt(Event.id, Event.request);
        const auto Found = Running.find(Event.id);
        if (Found == Running.end()) return;
        // A copy, as the handler may bind or end tasks.
        const EventHandler Handler = Found->second.Handler;
        if (Event.kind == THRONG_EVENT_TASK_END) Running.erase(Found);
        Handler(Event);
    }

    // After the world's state has been replaced, or has gone: ends each handler whose task is not among `Present`.
    // That includes an order that has yet to run, as it cannot be told from one that ran and ended in skipped ticks.
    void Match(const std::vector<TaskOrder>& Present, uint32_t Player) {
        for (const TaskOrder& Task : Present) {
            Adopt(Task.Id, Task.Tag);
            if (Task.Tag >> NumberBits == Player) LastNumber = std::max(LastNumber, Task.Tag & NumberMask);
        }
        for (const auto& Bound : Bindings(Running)) {
            const auto IsIt = [&](const TaskOrder& Task) { return Task.Id == Bound.first; };
            if (std::none_of(Present.begin(), Present.end(), IsIt)) Deliver(EndOf(Bound.first), Player);
        }
        EndAllWaiting();
    }

    void EndAllWaiting() {
        for (const auto& Bound : Bindings(Waiting)) EndWaiting(Bound.first);
    }

private:
    // A tag is the player's number, and then so many bits that count its orders.
    static constexpr uint32_t NumberBits = 24;
    static constexpr uint32_t NumberMask = (1U << NumberBits) - 1;

    struct Binding {
        uint32_t Tag;
        EventHandler Handler;
        bool bCancel = false;
    };
    using Bindings = std::map<uint32_t, Binding>;

    void Adopt(uint32_t Task, uint32_t Tag) {
        if (IsBound(Task)) return;
        if (auto Found = Waiting.extract(Tag)) Running.emplace(Task, std::move(Found.mapped()));
    }

    void EndWaiting(uint32_t Tag) {
        if (const auto Found = Waiting.extract(Tag)) Found.mapped().Handler(EndOf(0));
    }

    // By task, and by tag.
    Bindings Running;
    Bindings Waiting;
    uint32_t LastNumber = 0;
};

}  // namespace throng::unreal
