#include "ThrongSpawnerComponent.h"

#include "ThrongModule.h"

namespace Tu = throng::unreal;

void UThrongSpawnerComponent::BeginPlay() {
    Super::BeginPlay();
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem == nullptr) return;
    Subsystem->OnStarted.AddDynamic(this, &UThrongSpawnerComponent::HandleStarted);
    Subsystem->OnEvent.AddDynamic(this, &UThrongSpawnerComponent::HandleEvent);
    if (Subsystem->IsRunning()) HandleStarted();
}

void UThrongSpawnerComponent::EndPlay(const EEndPlayReason::Type Reason) {
    if (UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this)) {
        Subsystem->OnStarted.RemoveAll(this);
        Subsystem->OnBeforeTick.RemoveAll(this);
        Subsystem->OnEvent.RemoveAll(this);
    }
    Ticket.reset();
    Super::EndPlay(Reason);
}

void UThrongSpawnerComponent::HandleStarted() {
    Ticket.reset();
    TicketId = 0;
    if (InitialCount > 0) Spawn(InitialCount);
}

void UThrongSpawnerComponent::HandleEvent(const FThrongEvent& Event) {
    if (Event.Kind == EThrongEventKind::Ticket && Event.Id == static_cast<int32>(TicketId))
        OnRequestDone.Broadcast(Event);
}

void UThrongSpawnerComponent::Spawn(int32 Count) { Request(THRONG_REQUEST_SPAWN_INDICES, Count); }

void UThrongSpawnerComponent::SpawnAll() { Request(THRONG_REQUEST_SPAWN_ALL, 0); }

void UThrongSpawnerComponent::DespawnAll() { Request(THRONG_REQUEST_DESPAWN_ALL, 0); }

void UThrongSpawnerComponent::Request(throng_request_kind Kind, int32 Count) {
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem == nullptr) return;
    auto Wanted = throng::defaults(throng_request_defaults);
    Wanted.kind = Kind;
    Wanted.index_count = Count;
    Wanted.position = Tu::ToThrong(GetComponentLocation());
    Wanted.yaw = Tu::YawToThrong(GetComponentRotation().Yaw);
    if (!Ticket) throng_world_create_ticket(Subsystem->GetDriver().Get(), Tu::Utf8(Prefab).c_str(), Ticket.out());
    const bool bHasTeam = Team.IsEmpty() || throng_content_find_team(Subsystem->GetContent(), Tu::Utf8(Team).c_str(),
                                                                     &Wanted.team) == THRONG_OK;
    if (!Ticket || !bHasTeam || throng_ticket_id(Ticket, &TicketId) != THRONG_OK ||
        throng_ticket_request(Ticket, &Wanted, nullptr) != THRONG_OK) {
        UE_LOG(LogThrong, Error, TEXT("%s cannot spawn %s"), *GetPathName(), *Prefab);
    }
}

TArray<int64> UThrongSpawnerComponent::GetAgents() const {
    std::vector<throng_entity> Found;
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Ticket && Subsystem != nullptr && Subsystem->IsRunning()) {
        (void)throng::list(Found, [&](throng_entity* Items, size_t Room, size_t* Count) {
            return throng_world_ticket_agents(Subsystem->GetDriver().Get(), TicketId, Items, Room, Count);
        });
    }
    return Tu::Agents(Found.data(), Found.size());
}
