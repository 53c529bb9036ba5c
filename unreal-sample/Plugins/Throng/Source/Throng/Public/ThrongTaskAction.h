#pragma once

#include "Kismet/BlueprintAsyncActionBase.h"
#include "ThrongSubsystem.h"
#include "ThrongTaskAction.generated.h"

// A batch task as a Blueprint node. OnEnd fires exactly once, also if the order is refused or the world stops.
UCLASS(BlueprintType, meta = (ExposedAsyncProxy = "Task"))
class THRONG_API UThrongTaskAction : public UBlueprintAsyncActionBase {
    GENERATED_BODY()

public:
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnStart;
    // Reasons says why each agent failed.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnFail;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnInterrupt;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnTransfer;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnSuccess;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnEnd;

    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongChaseAndAttack(UObject* WorldContext, const TArray<int64>& Agents, int64 Target,
                                                   FThrongTaskSettings Settings);
    // To one point, which the agents spread out around, or to one each.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongMoveTo(UObject* WorldContext, const TArray<int64>& Agents,
                                           const TArray<FVector>& Points, FThrongTaskSettings Settings);
    // Keeps agents where they are. They strike what comes in range, and nobody pushes them away.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongHold(UObject* WorldContext, const TArray<int64>& Agents,
                                         FThrongTaskSettings Settings);
    // Ends agents' orders, and drops those that are queued.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongHalt(UObject* WorldContext, const TArray<int64>& Agents,
                                         FThrongTaskSettings Settings);
    // Round two or more points, for ever.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongPatrol(UObject* WorldContext, const TArray<int64>& Agents,
                                           const TArray<FVector>& Points, FThrongTaskSettings Settings);
    // Keeps agents near another. If it is interruptible, they fight those who come near it.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongGuard(UObject* WorldContext, const TArray<int64>& Agents, int64 Ward,
                                          float Distance, FThrongTaskSettings Settings);
    // A chase with the attack of this name. With bOnce, each succeeds when it has made it.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongAttack(UObject* WorldContext, const TArray<int64>& Agents, int64 Target,
                                           const FString& Attack, bool bOnce, FThrongTaskSettings Settings);
    // The same, on one point of the ground or on one for each agent.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* ThrongBombard(UObject* WorldContext, const TArray<int64>& Agents,
                                            const TArray<FVector>& Points, const FString& Attack, bool bOnce,
                                            FThrongTaskSettings Settings);
    // Marches agents in formation, until its front is at Point. A Width or Spacing of 0 is chosen for them.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext", AutoCreateRefTerm = "Slots"))
    static UThrongTaskAction* ThrongFormUp(UObject* WorldContext, const TArray<int64>& Agents, FVector Point, float Yaw,
                                           EThrongFormation Shape, float Width, float Spacing,
                                           const TArray<FVector>& Slots, bool bStay, FThrongTaskSettings Settings);
    // Binds a task that OnTaskRestored has reported.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* RebindThrongTask(UObject* WorldContext, int32 TaskId);

    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Cancel();

    void Activate() override;

private:
    static UThrongTaskAction* Make(UObject* WorldContext);
    template <class Giver>
    static UThrongTaskAction* Order(UObject* WorldContext, const TArray<int64>& Agents,
                                    const FThrongTaskSettings& Settings, Giver Give);
    void Handle(const FThrongEvent& Event);

    TWeakObjectPtr<UThrongSubsystem> Subsystem;
    throng::unreal::TaskOrder Ordered;
    bool bRebinds = false;
};
