#include "ThrongTaskAction.h"

#include "ThrongModule.h"

namespace Tu = throng::unreal;

static throng_task_options ThrongTaskOptions(const FThrongTaskSettings& Settings, const std::string& Template) {
    auto Options = throng::defaults(throng_task_options_defaults);
    Options.lock = Settings.bSoftLock ? THRONG_LOCK_SOFT : THRONG_LOCK_HARD;
    Options.interruptible = Settings.bInterruptible;
    Options.stuck_speed = static_cast<float>(Settings.StuckSpeed / Tu::Centimetres);
    Options.stuck_seconds = Settings.StuckSeconds;
    Options.fail_radius = static_cast<float>(Settings.FailRadius / Tu::Centimetres);
    Options.draw_seconds = Settings.DrawSeconds;
    Options.unreachable = static_cast<throng_unreachable>(Settings.Unreachable);
    Options.pace = Settings.Pace;
    Options.queued = Settings.bQueued;
    Options.template_key = Template.empty() ? nullptr : Template.c_str();
    return Options;
}

UThrongTaskAction* UThrongTaskAction::Make(UObject* WorldContext) {
    UThrongTaskAction* Action = NewObject<UThrongTaskAction>();
    Action->Subsystem = UThrongSubsystem::Of(WorldContext);
    Action->RegisterWithGameInstance(WorldContext);
    return Action;
}

template <class Giver>
UThrongTaskAction* UThrongTaskAction::Order(UObject* WorldContext, const TArray<int64>& Agents,
                                            const FThrongTaskSettings& Settings, Giver Give) {
    UThrongTaskAction* Action = Make(WorldContext);
    if (!Action->Subsystem.IsValid()) return Action;
    const std::string Template = Tu::Utf8(Settings.Template);
    const auto GiveToAgents = [&](throng::World& To, const throng_task_options& Options) {
        return Give(To, throng::World::Agents{Tu::Ids(Agents), static_cast<size_t>(Agents.Num())}, Options);
    };
    Action->Ordered = Action->Subsystem->GetDriver().Order(ThrongTaskOptions(Settings, Template), GiveToAgents);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::ThrongChaseAndAttack(UObject* WorldContext, const TArray<int64>& Agents,
                                                           int64 Target, FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.chase(Who, Target, &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongMoveTo(UObject* WorldContext, const TArray<int64>& Agents,
                                                   const TArray<FVector>& Points, FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.move_to(Who, Tu::Points(Points), &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongHold(UObject* WorldContext, const TArray<int64>& Agents,
                                                 FThrongTaskSettings Settings) {
    return Order(
        WorldContext, Agents, Settings,
        [&](throng::World& To, throng::World::Agents Who, const auto& Options) { return To.hold(Who, &Options); });
}

UThrongTaskAction* UThrongTaskAction::ThrongHalt(UObject* WorldContext, const TArray<int64>& Agents,
                                                 FThrongTaskSettings Settings) {
    return Order(
        WorldContext, Agents, Settings,
        [&](throng::World& To, throng::World::Agents Who, const auto& Options) { return To.halt(Who, &Options); });
}

UThrongTaskAction* UThrongTaskAction::ThrongPatrol(UObject* WorldContext, const TArray<int64>& Agents,
                                                   const TArray<FVector>& Points, FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.patrol(Who, Tu::Points(Points), &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongGuard(UObject* WorldContext, const TArray<int64>& Agents, int64 Ward,
                                                  float Distance, FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.guard(Who, Ward, Tu::Metres(Distance), &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongAttack(UObject* WorldContext, const TArray<int64>& Agents, int64 Target,
                                                   const FString& Attack, bool bOnce, FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.attack(Who, Target, Tu::Utf8(Attack).c_str(), bOnce, &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongBombard(UObject* WorldContext, const TArray<int64>& Agents,
                                                    const TArray<FVector>& Points, const FString& Attack, bool bOnce,
                                                    FThrongTaskSettings Settings) {
    return Order(WorldContext, Agents, Settings,
                 [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
                     return To.bombard(Who, Tu::Points(Points), Tu::Utf8(Attack).c_str(), bOnce, &Options);
                 });
}

UThrongTaskAction* UThrongTaskAction::ThrongFormUp(UObject* WorldContext, const TArray<int64>& Agents, FVector Point,
                                                   float Yaw, EThrongFormation Shape, float Width, float Spacing,
                                                   const TArray<FVector>& Slots, bool bStay,
                                                   FThrongTaskSettings Settings) {
    return Order(
        WorldContext, Agents, Settings, [&](throng::World& To, throng::World::Agents Who, const auto& Options) {
            return To.form_up(Who, Tu::ToThrong(Point), Tu::YawToThrong(Yaw), static_cast<throng_formation>(Shape),
                              Tu::Metres(Width), Tu::Metres(Spacing), Tu::Points(Slots), bStay, &Options);
        });
}

UThrongTaskAction* UThrongTaskAction::RebindThrongTask(UObject* WorldContext, int32 TaskId) {
    UThrongTaskAction* Action = Make(WorldContext);
    Action->Ordered.Id = TaskId;
    Action->bRebinds = true;
    return Action;
}

void UThrongTaskAction::Activate() {
    const TWeakObjectPtr<UThrongTaskAction> Self(this);
    const auto Handler = [Self](const throng_event& Event) {
        if (Self.IsValid()) Self->Handle(FThrongEvent::From(Event));
    };
    if (Subsystem.IsValid()) {
        Tu::Driver& Driver = Subsystem->GetDriver();
        if (bRebinds ? Driver.Bind(Ordered.Id, Handler) : Driver.Activate(Ordered, Handler)) return;
    }
    FThrongEvent End;
    End.Kind = EThrongEventKind::TaskEnd;
    Handle(End);
}

void UThrongTaskAction::Cancel() {
    if (Subsystem.IsValid()) Subsystem->GetDriver().Cancel(std::exchange(Ordered, {}));
}

void UThrongTaskAction::Handle(const FThrongEvent& Event) {
    FThrongEventDelegate* const Pins[] = {&OnStart, &OnFail, &OnInterrupt, &OnTransfer, &OnSuccess, &OnEnd};
    const bool bEnds = Event.Kind == EThrongEventKind::TaskEnd;
    if (bEnds) Ordered = {};
    Pins[static_cast<int>(Event.Kind) - static_cast<int>(EThrongEventKind::TaskStart)]->Broadcast(Event);
    if (bEnds) SetReadyToDestroy();
}
