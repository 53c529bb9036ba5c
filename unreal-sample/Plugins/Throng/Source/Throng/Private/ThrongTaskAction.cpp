#include "ThrongTaskAction.h"

#include "ThrongScope.h"

namespace Tu = throng::unreal;

UThrongTaskAction* UThrongTaskAction::Make(UObject* WorldContext) {
    UThrongTaskAction* Action = NewObject<UThrongTaskAction>();
    Action->Subsystem = UThrongSubsystem::Of(WorldContext);
    Action->RegisterWithGameInstance(WorldContext);
    return Action;
}

UThrongTaskAction* UThrongTaskAction::Order(UObject* WorldContext, const FThrongTaskSettings& Settings,
                                            const FGiver& Give) {
    UThrongTaskAction* Action = Make(WorldContext);
    Tu::Scope Scope;
    if (Action->Subsystem.IsValid()) Action->Ordered = Action->Subsystem->GetDriver().Order(Settings.Get(Scope), Give);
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
