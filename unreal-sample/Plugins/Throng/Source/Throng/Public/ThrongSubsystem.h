#pragma once

#include "Core/ThrongDriver.h"
#include "Subsystems/WorldSubsystem.h"
#include "ThrongTypes.h"
#include "ThrongSubsystem.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE(FThrongNotice);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FThrongEventDelegate, const FThrongEvent&, Event);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FThrongTaskRestored, int32, Task, const FString&, Template);

// One Throng world for each UWorld, so that play-in-editor clients stay independent. It steps each frame at a fixed
// rate.
UCLASS()
class THRONG_API UThrongSubsystem : public UTickableWorldSubsystem {
    GENERATED_BODY()

public:
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongNotice OnStarted;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongNotice OnBeforeTick;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnEvent;
    // A load or a resync brought a task that nothing is bound to. Use Rebind Throng Task.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongTaskRestored OnTaskRestored;

    // The subsystem of an object's world, or null if Throng is disabled.
    static UThrongSubsystem* Of(const UObject* Object);

    // Starts a world, in place of any that is running. `Content` is a path under the project's Content folder, or such
    // as builtin:battle.toml. `Agents` scales its scenario, unless it is 0. The level's navigation mesh can replace its
    // ground.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool Start(const FString& Content, int32 Agents = 0, bool bUseNavigationMesh = false);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Stop();
    UFUNCTION(BlueprintPure, Category = "Throng")
    bool IsRunning() const;
    // False if the agent is gone.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool GetAgent(int64 Agent, FThrongAgent& Found);
    // The living agents in a circle. `Teams` has a bit for each team to take.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    TArray<int64> SelectCircle(FVector Centre, float Radius, int32 Teams = -1);
    // The first agent between two points, or 0.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    int64 Raycast(FVector From, FVector To, int32 Teams = -1);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Damage(const TArray<int64>& Agents, float Amount, int64 Source = 0);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SendTreeEvent(const TArray<int64>& Agents, const FString& Name);
    // Finishes the host task that an event began, for all its agents.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void FinishHostTask(const FThrongEvent& Event, bool bSuccess);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    TArray<uint8> SaveState();
    // Tasks that the state lacks end, and those that it brings are reported by OnTaskRestored.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool LoadState(const TArray<uint8>& State);

    // For C++: the rest of throng.h takes GetDriver().Get() as its world.
    throng::unreal::Driver& GetDriver() { return Driver; }
    throng_content GetContent() const { return Loaded; }

    bool ShouldCreateSubsystem(UObject* Outer) const override;
    void Initialize(FSubsystemCollectionBase& Collection) override;
    void Deinitialize() override;
    void Tick(float DeltaTime) override;
    TStatId GetStatId() const override;

protected:
    bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;

private:
    throng::unreal::Driver Driver;
    throng::Content Loaded;
    std::vector<throng_debug_line> Lines;
};
