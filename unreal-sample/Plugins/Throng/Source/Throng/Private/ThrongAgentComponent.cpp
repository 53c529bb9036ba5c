#include "ThrongAgentComponent.h"

#include "ThrongModule.h"

void UThrongAgentComponent::BeginPlay() {
    InitialCount = 1;
    Super::BeginPlay();
    if (UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this))
        Subsystem->OnBeforeTick.AddDynamic(this, &UThrongAgentComponent::HandleBeforeTick);
}

void UThrongAgentComponent::HandleBeforeTick() {
    const TArray<int64> Own = GetAgents();
    Agent = Own.Num() > 0 ? Own[0] : 0;
    if (Agent == 0) return;
    const throng_world World = UThrongSubsystem::Of(this)->GetDriver().Recipient();
    const throng_vec3 Position = throng::unreal::ToThrong(GetComponentLocation());
    const float Yaw = throng::unreal::YawToThrong(GetComponentRotation().Yaw);
    throng_world_set_flag(World, throng::unreal::Ids(Own), 1, THRONG_FLAG_HOST_MOVED, true);
    throng_world_set_positions(World, throng::unreal::Ids(Own), 1, &Position, 1, &Yaw, 1);
}

void UThrongAgentComponent::HandleEvent(const FThrongEvent& Event) {
    Super::HandleEvent(Event);
    if (Event.Kind != EThrongEventKind::Damage && Event.Kind != EThrongEventKind::Death) return;
    for (int32 At = 0; At < Event.Agents.Num(); ++At) {
        if (Event.Agents[At] != Agent) continue;
        if (Event.Kind == EThrongEventKind::Damage) {
            OnDamaged.Broadcast(Event.Values[At], Event.Others[At]);
        } else {
            OnDied.Broadcast();
        }
    }
}
