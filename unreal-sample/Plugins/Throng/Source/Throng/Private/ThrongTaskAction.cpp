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
    Options.template_key = Template.empty() ? nullptr : Template.c_str();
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
    const auto Give = [&](throng::World& To, const throng_task_options& Options) {
        return To.chase({Tu::Ids(Agents), static_cast<size_t>(Agents.Num())}, Target, &Options);
    };
    Action->Ordered = Action->Subsystem->GetDriver().Order(ThrongTaskOptions(Settings, Template), Give);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::ThrongMoveTo(UObject* WorldContext, const TArray<int64>& Agents,
                                                   const TArray<FVector>& Points, FThrongTaskSettings Settings) {
    UThrongTaskAction* Action = Make(WorldContext);
    if (!Action->Subsystem.IsValid()) return Action;
    const std::string Template = Tu::Utf8(Settings.Template);
    const auto Give = [&](throng::World& To, const throng_task_options& Options) {
        return To.move_to({Tu::Ids(Agents), static_cast<size_t>(Agents.Num())}, Tu::Points(Points), &Options);
    };
    Action->Ordered = Action->Subsystem->GetDriver().Order(ThrongTaskOptions(Settings, Template), Give);
    return Action;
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
