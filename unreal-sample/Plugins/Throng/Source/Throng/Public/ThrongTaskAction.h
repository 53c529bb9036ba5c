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
    // Binds a task that OnTaskRestored has reported.
    UFUNCTION(BlueprintCallable, Category = "Throng",
              meta = (BlueprintInternalUseOnly = "true", WorldContext = "WorldContext"))
    static UThrongTaskAction* RebindThrongTask(UObject* WorldContext, int32 TaskId);

    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Cancel();

    void Activate() override;

private:
    static UThrongTaskAction* Make(UObject* WorldContext);
    void Handle(const FThrongEvent& Event);

    TWeakObjectPtr<UThrongSubsystem> Subsystem;
    throng::unreal::TaskOrder Ordered;
    bool bRebinds = false;
};
