// Steps one world at a fixed rate, alone or over a network, and hands its events to whoever is waiting for them.
#pragma once

#include "ThrongList.h"
#include "ThrongLockstep.h"
#include "ThrongTasks.h"

namespace throng::unreal {

class Driver {
public:
    using Handler = EventHandler;

    // The most ticks in a frame. A slow machine then plays slowly, and does not fall ever further behind.
    static constexpr int MostTicks = 4;

    // Handlers may give orders, and may start, load or stop this driver.
    std::function<void()> BeforeTick;
    // The game's own rules, with the tick's events. Here orders run at once, even in a session, so they may follow only
    // from the world and those events. The sync test calls it twice for each tick. A thin client has none.
    std::function<void(const std::vector<throng_event>&)> OnRules;
    Handler OnEvent;
    std::function<void(const throng_session_event&)> OnSessionEvent;
    // A load brought a task that has no handler. Bind one again, by its template.
    std::function<void(uint32_t Task, const std::string& Template)> OnTaskRestored;

    // Stops its clock. `Step` still works, and a session still exchanges packets.
    bool bPaused = false;
    Lockstep Network;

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
        Network.Drop();
        Current.reset();
        Rebind();
    }

    World& Get() { return Current; }
    // What takes orders: the world, or in a session its outbox, but for the rules.
    World& Recipient() { return DefersOrders() ? Network.Outbox() : Current; }
    // How far the frame is from the start of the last tick to its end.
    float Alpha() const { return static_cast<float>(std::min(Progress, 1.0)); }

    // How often its state has been replaced. Whatever was kept by an agent's id is then stale.
    uint64_t StatesTaken() const { return States; }

    // Runs a frame, and returns the ticks that it ran.
    int Advance(double Seconds) {
        Clock += Seconds;
        UpdateSession();
        if (!bPaused) Progress += Seconds * Rate;
        int Ticks = 0;
        while (!bPaused && Ticks < MostTicks) {
            const bool bDue = Progress >= 1;
            if (!bDue && !Network.IsBehind()) break;
            if (!Step()) break;
            if (bDue) Progress -= 1;
            ++Ticks;
        }
        Progress = std::min(Progress, 1.0);
        Network.SendPackets();
        SecondsOver = Network.IsOver() ? SecondsOver + Seconds : 0;
        if (SecondsOver > LingerSeconds) PlayOnAlone();
        return Ticks;
    }

    // Runs one tick now. False if there is no world, or if its session is waiting for another player.
    bool Step() {
        if (Current && BeforeTick) BeforeTick();
        if (!Current || !RunTick()) return false;
        Dispatch();
        return true;
    }

    // Orders a task, for `Activate`. `Give(Recipient, Options)` calls `chase` or `move_to`.
    template <class Giver>
    TaskOrder Order(throng_task_options Options, Giver&& Give) {
        // Alone, the task waits until it has a handler. In a session it has one long before it runs.
        Options.deferred = !DefersOrders();
        Options.tag = DefersOrders() ? Bound.NextTag(Network.Player()) : 0;
        const Result<uint32_t> Made = Give(Recipient(), Options);
        return Made ? TaskOrder{Made.value, Options.tag} : TaskOrder{};
    }

    // The handler's last event is always the task's end. False if the order was refused at once.
    bool Activate(TaskOrder Ordered, Handler Events) {
        if (Ordered.Tag != 0) return Bound.Bind(Ordered, std::move(Events));
        if (bInRules) Ruled.push_back(Ordered.Id);
        return Bind(Ordered.Id, std::move(Events)) && Current.activate_task(Ordered.Id);
    }

    // Cancels a task that has a handler.
    void Cancel(TaskOrder Ordered) {
        Bound.Cancel(Ordered);
        // A handler is one peer's own, so what it wants must not reach the world from the rules.
        if (!bInRules) OrderCancellations();
    }

    // Binds a task that is waiting for activation or running. The handler's last event is always the task's end.
    // False if the task is gone, or has a handler already.
    bool Bind(uint32_t Task, Handler Events) { return Exists(Task) && Bound.Bind({Task, 0}, std::move(Events)); }

    Status Load(Span<const uint8_t> State) {
        const throng_status Code = throng_world_load(Current, State.data(), State.size());
        if (Code == THRONG_OK) Rebind();
        return Code;
    }

    // For a state that may have been saved with other content. The value has a line for each thing that changed.
    Result<std::vector<std::string>> LoadMigrating(Span<const uint8_t> State) {
        auto Report = Current.load_migrating(State);
        if (Report) Rebind();
        return Report;
    }

    // Runs new content from now on.
    Status Reload(throng_content Content) {
        const throng_status Code = throng_world_reload(Current, Content);
        if (Code != THRONG_OK) return Code;
        Rate = Current.info().value.tick_rate;
        ++Generation;
        return Code;
    }

    // Call it after the world's state has been replaced in any other way, as by a rollback.
    void Rebind() {
        ++Generation;
        ++States;
        std::vector<TaskOrder> Present;
        for (const uint32_t Task : Running()) {
            throng_task_info Info{};
            throng_task_get_info(Current, Task, &Info, sizeof Info);
            Present.push_back({Task, Info.tag});
        }
        Bound.Match(Present, Network.Player());
        for (const TaskOrder& Task : Present) {
            // A handler may have ended it.
            if (!OnTaskRestored || Bound.IsBound(Task.Id) || !Exists(Task.Id)) continue;
            OnTaskRestored(Task.Id, Listed<char>(throng_task_template_key, Current, Task.Id).data());
        }
    }

private:
    // A session that is over stays for a few resends, as its last receipt may be lost, and the other side waits for
    // that.
    static constexpr double LingerSeconds = 0.5;

    bool DefersOrders() const { return Network.IsActive() && !Network.IsServer() && !bInRules; }

    bool RunTick() {
        OrderCancellations();
        std::vector<Handler> Undone;
        const auto Rules = [&](World& Own) {
            if (Network.IsClient()) return;
            // If this is the sync test's second run, the tasks of the first are gone, and their ids will be given
            // again.
            for (const uint32_t Task : std::exchange(Ruled, {})) Undone.push_back(Bound.Unbind(Task));
            std::vector<throng_event> Events;
            bInRules = true;
            if (OnRules && Own.events(Events)) OnRules(Events);
            bInRules = false;
        };
        bool bStepped = false;
        if (Network.IsActive()) {
            Network.SubmitOrders();
            bStepped = Current.step_with(Network.Get(), Rules).value;
        } else {
            bStepped = static_cast<bool>(Current.step_with(Rules));
        }
        Ruled.clear();
        for (const Handler& Events : Undone) {
            if (Events) Events(Tasks::EndOf(0));
        }
        return bStepped && Current;
    }

    void Dispatch() {
        std::vector<throng_event> Events;
        if (!Current.events(Events)) return;
        // Events point into the world, so none is sent on once a handler has replaced its state.
        const uint64_t Mine = ++Generation;
        for (const throng_event& Event : Events) {
            if (Generation == Mine && OnEvent) OnEvent(Event);
            if (Generation == Mine) Bound.Deliver(Event, Network.Player());
        }
    }

    void OrderCancellations() {
        for (const uint32_t Task : Bound.TakeCancelled()) {
            // A client's tasks are in the server's world.
            if (Network.IsClient() || Exists(Task)) (void)Recipient().cancel_task(Task);
        }
    }

    void UpdateSession() {
        if (!Network.IsActive()) return;
        const uint64_t Before = Current.info().value.tick;
        throng_session_update(Network.Get(), Clock);
        if (Current.info().value.tick != Before) Rebind();
        throng_session_event Event{};
        while (Network.NextEvent(Event)) {
            // A snapshot of the very tick that the world was at has not shown above.
            const bool bMine = Event.kind == THRONG_SESSION_RESYNCED && Event.player == Network.Player();
            if (bMine && Event.tick == Before) Rebind();
            if (OnSessionEvent) OnSessionEvent(Event);
        }
    }

    void PlayOnAlone() {
        Network.Drop();
        throng_world_set_lockstep(Current, false);
        Bound.EndAllWaiting();
    }

    std::vector<uint32_t> Running() {
        return Current ? Listed<uint32_t>(throng_task_list, Current) : std::vector<uint32_t>();
    }

    // Asking about the task itself would log an error for one that is gone.
    bool Exists(uint32_t Task) {
        const std::vector<uint32_t> Found = Running();
        return std::binary_search(Found.begin(), Found.end(), Task);
    }

    World Current;
    Tasks Bound;
    bool bInRules = false;
    // The tasks that the present run of the rules has bound.
    std::vector<uint32_t> Ruled;
    // Ticks a second, and the share of the next tick that has passed.
    double Rate = 30;
    double Progress = 1;
    // Seconds of all frames so far, for the session's timers.
    double Clock = 0;
    double SecondsOver = 0;
    // Goes up whenever the events that are being sent become stale.
    uint64_t Generation = 0;
    uint64_t States = 0;
};

}  // namespace throng::unreal
