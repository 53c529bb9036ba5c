#include "ThrongLockstepComponent.h"

#include "GameFramework/PlayerController.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

UThrongLockstepComponent::UThrongLockstepComponent() {
    PrimaryComponentTick.bCanEverTick = true;
    SetIsReplicatedByDefault(true);
}

void UThrongLockstepComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                             FActorComponentTickFunction* Function) {
    Super::TickComponent(DeltaTime, TickType, Function);
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    const APlayerController* Controller = Cast<APlayerController>(GetOwner());
    if (Subsystem == nullptr || !Subsystem->IsRunning() || Controller == nullptr) return;
    Tu::Lockstep& Network = Subsystem->GetDriver().Network;
    const TWeakObjectPtr<UThrongLockstepComponent> Self(this);

    if (Network.IsHost() && !Controller->IsLocalController() && AdmittedTo != Network.Get().id) {
        AdmittedTo = Network.Get().id;
        Player = static_cast<int32>(Network.Admit([Self](throng::Span<const uint8_t> Packet) {
            if (Self.IsValid()) Self->ClientReceive(Tu::ToArray(Packet));
        }));
        ClientAssign(Player, static_cast<int32>(Network.InputDelay()), Network.IsServer());
    }

    if (!std::exchange(bWaitsToJoin, false)) return;
    if (bIsThin ? Subsystem->EnterAsClient() : Subsystem->EnterSession(Player, 1, InputDelay)) {
        Network.Connect([Self](throng::Span<const uint8_t> Packet) {
            if (Self.IsValid()) Self->ServerReceive(Tu::ToArray(Packet));
        });
    }
}

void UThrongLockstepComponent::EndPlay(const EEndPlayReason::Type Reason) {
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem != nullptr && Player != 0) {
        Tu::Lockstep& Network = Subsystem->GetDriver().Network;
        Network.Disconnect(Network.IsHost() ? Player : 0);
    }
    Super::EndPlay(Reason);
}

void UThrongLockstepComponent::ClientAssign_Implementation(int32 Number, int32 LeadersDelay, bool bThin) {
    bIsThin = bThin;
    InputDelay = LeadersDelay;
    Player = Number;
    bWaitsToJoin = Number != 0;
    if (Number == 0) {
        UE_LOG(LogThrong, Error, TEXT("The server's session is full"));
    }
}

void UThrongLockstepComponent::ClientReceive_Implementation(const TArray<uint8>& Packet) {
    if (UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this))
        Subsystem->GetDriver().Network.Receive(0, Tu::ToSpan(Packet));
}

void UThrongLockstepComponent::ServerReceive_Implementation(const TArray<uint8>& Packet) {
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem != nullptr && Player != 0) Subsystem->GetDriver().Network.Receive(Player, Tu::ToSpan(Packet));
}
