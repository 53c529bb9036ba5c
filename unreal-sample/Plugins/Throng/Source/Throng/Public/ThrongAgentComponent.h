#pragma once

#include "ThrongSpawnerComponent.h"
#include "ThrongAgentComponent.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FThrongDamaged, float, Amount, int64, Attacker);

// Makes its actor an agent, which the crowd avoids, chases and hurts. The actor moves itself. Put this at its feet.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongAgentComponent : public UThrongSpawnerComponent {
    GENERATED_BODY()

public:
    // 0 until it has been spawned.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Agent = 0;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongDamaged OnDamaged;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongNotice OnDied;

protected:
    void BeginPlay() override;
    void HandleEvent(const FThrongEvent& Event) override;
    UFUNCTION()
    void HandleBeforeTick();
};
