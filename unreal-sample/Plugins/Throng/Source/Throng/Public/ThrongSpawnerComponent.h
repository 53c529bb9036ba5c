#pragma once

#include "Components/SceneComponent.h"
#include "ThrongSubsystem.h"
#include "ThrongSpawnerComponent.generated.h"

// Owns a ticket: spawns agents where it stands, and takes them with it when its play ends.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongSpawnerComponent : public USceneComponent {
    GENERATED_BODY()

public:
    // A prefab or a unit type of the content.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FString Prefab;
    // The first team, if this is empty.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FString Team;
    // How many it spawns when the world starts.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 InitialCount = 0;
    // A request of its ticket has ended.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnRequestDone;

    // A block of the prefab's first member, with the middle of its front rank here.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Spawn(int32 Count);
    // One of each of the prefab's members.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SpawnAll();
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void DespawnAll();
    UFUNCTION(BlueprintPure, Category = "Throng")
    TArray<int64> GetAgents() const;

protected:
    void BeginPlay() override;
    void EndPlay(const EEndPlayReason::Type Reason) override;
    UFUNCTION()
    virtual void HandleEvent(const FThrongEvent& Event);
    UFUNCTION()
    void HandleStarted();

    uint32_t TicketId = 0;

private:
    void Request(throng_request_kind Kind, int32 Count);

    throng::Ticket Ticket;
};
