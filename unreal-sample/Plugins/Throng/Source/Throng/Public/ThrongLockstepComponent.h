#pragma once

#include "Components/ActorComponent.h"
#include "ThrongLockstepComponent.generated.h"

// Carries a session's packets between a client and the server. Put it on the player controller.
// The client joins as soon as the server has called Host Session or Host Server, and its own world has started.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongLockstepComponent : public UActorComponent {
    GENERATED_BODY()

public:
    // The number of this controller's client in the session, or 0 before it has one.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Player = 0;

    UThrongLockstepComponent();
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

protected:
    void EndPlay(const EEndPlayReason::Type Reason) override;

private:
    UFUNCTION(Client, Reliable)
    void ClientAssign(int32 Number, int32 LeadersDelay, bool bThin);
    // The session sends again what is lost.
    UFUNCTION(Client, Unreliable)
    void ClientReceive(const TArray<uint8>& Packet);
    UFUNCTION(Server, Unreliable)
    void ServerReceive(const TArray<uint8>& Packet);

    // On the server, the session that `Player` is of.
    uint64 AdmittedTo = 0;
    // On the client: it has a number, but its world has yet to start.
    bool bWaitsToJoin = false;
    bool bIsThin = false;
    int32 InputDelay = 0;
};
