#include "ThrongTaskAction.h"

#include "ThrongModule.h"

namespace Tu = throng::unreal;

// The task is deferred, so that the node's pins are bound before it starts.
static throng_task_options ThrongTaskOptions(const FThrongTaskSettings& Settings, const std::string& Template) {
    auto Options = throng::defaults(throng_task_options_defaults);
    Options.lock = Settings.bSoftLock ? THRONG_LOCK_SOFT : THRONG_LOCK_HARD;
    Options.interruptible = Settings.bInterruptible;
    Options.stuck_speed = static_cast<float>(Settings.StuckSpeed / Tu::Centimetres);
    Options.stuck_seconds = Settings.StuckSeconds;
    Options.fail_radius = static_cast<float>(Settings.FailRadius / Tu::Centimetres);
    Options.draw_seconds = Settings.DrawSeconds;
    Options.template_key = Template.empty() ? nullptr : Template.c_str();
    Options.deferred = true;
    return Options;
}

UThrongTaskAction* UThrongTaskAction::Make(UObject* WorldContext) {
    UThrongTaskAction* Action = NewObject<UThrongTaskAction>();
    Action->Subsystem = UThrongSubsystem::Of(WorldContext);
    Action->RegisterWithGameInstance(WorldContext);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::ThrongChaseAndAttack(UObject* WorldContext, const TArray<int64>& Agents,
                                                           int64 Target, FThrongTaskSettings Settings) {
    UThrongTaskAction* Action = Make(WorldContext);
    if (!Action->Subsystem.IsValid()) return Action;
    const std::string Template = Tu::Utf8(Settings.Template);
    const throng_task_options Options = ThrongTaskOptions(Settings, Template);
    throng_task_chase(Action->Subsystem->GetDriver().Get(), Tu::Ids(Agents), Agents.Num(), Target, &Options,
                      &Action->Id);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::ThrongMoveTo(UObject* WorldContext, const TArray<int64>& Agents,
                                                   const TArray<FVector>& Points, FThrongTaskSettings Settings) {
    UThrongTaskAction* Action = Make(WorldContext);
    if (!Action->Subsystem.IsValid()) return Action;
    const std::string Template = Tu::Utf8(Settings.Template);
    const throng_task_options Options = ThrongTaskOptions(Settings, Template);
    std::vector<throng_vec3> Goals;
    for (const FVector& Point : Points) Goals.push_back(Tu::ToThrong(Point));
    throng_task_move_to(Action->Subsystem->GetDriver().Get(), Tu::Ids(Agents), Agents.Num(), Goals.data(), Goals.size(),
                        &Options, &Action->Id);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::RebindThrongTask(UObject* WorldContext, int32 TaskId) {
    UThrongTaskAction* Action = Make(WorldContext);
    Action->Id = TaskId;
    Action->bWaitsForActivation = false;
    return Action;
}

void UThrongTaskAction::Activate() {
    const TWeakObjectPtr<UThrongTaskAction> Self(this);
    const auto Handler = [Self](const throng_event& Event) {
        if (Self.IsValid()) Self->Handle(FThrongEvent::From(Event));
    };
    if (!Subsystem.IsValid() || !Subsystem->GetDriver().Bind(Id, Handler)) {
        FThrongEvent End;
        End.Kind = EThrongEventKind::TaskEnd;
        Handle(End);
    } else if (bWaitsForActivation) {
        throng_task_activate(Subsystem->GetDriver().Get(), Id);
    }
}

void UThrongTaskAction::Cancel() {
    if (Subsystem.IsValid() && Id != 0) throng_task_cancel(Subsystem->GetDriver().Get(), std::exchange(Id, 0));
}

void UThrongTaskAction::Handle(const FThrongEvent& Event) {
    FThrongEventDelegate* const Pins[] = {&OnStart, &OnFail, &OnInterrupt, &OnTransfer, &OnSuccess, &OnEnd};
    const bool bEnds = Event.Kind == EThrongEventKind::TaskEnd;
    if (bEnds) Id = 0;
    Pins[static_cast<int>(Event.Kind) - static_cast<int>(EThrongEventKind::TaskStart)]->Broadcast(Event);
    if (bEnds) SetReadyToDestroy();
}
