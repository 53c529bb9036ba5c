#pragma once

#include "Core/ThrongDriver.h"
#include "Subsystems/WorldSubsystem.h"
#include "ThrongStartOptions.h"
#include "ThrongTypes.h"
#include "ThrongSubsystem.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE(FThrongNotice);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FThrongEventDelegate, const FThrongEvent&, Event);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FThrongRules, const TArray<FThrongEvent>&, Events);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FThrongTaskRestored, int32, Task, const FString&, Template);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(FThrongSessionDelegate, EThrongSessionEvent, Kind, int32, Player, int64,
                                              AtTick, const FString&, Reason);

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
    // The window for the game's own rules, with the tick's events. Here orders run at once, even in a session, so every
    // peer must give the same ones. The sync test calls it twice for each tick, so show things from OnEvent.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongRules OnRules;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongEventDelegate OnEvent;
    // A load or a resync brought a task that nothing is bound to. Use Rebind Throng Task.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongTaskRestored OnTaskRestored;
    // A player joined, left or diverged, or the session ended.
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongSessionDelegate OnSessionEvent;

    // The subsystem of an object's world, or null if Throng is disabled.
    static UThrongSubsystem* Of(const UObject* Object);
    // The driver of an object's world. It is null, with an error in the log, unless that world is running.
    static throng::unreal::Driver* RunningDriver(const UObject* Object);

    // Starts a world, in place of any that is running. `Content` is a path under the project's Content folder, or such
    // as builtin:battle.toml. `Agents` scales its scenario, unless it is 0. The level's navigation mesh can replace its
    // ground.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool Start(const FString& Content, int32 Agents = 0, bool bUseNavigationMesh = false);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool StartWith(const FString& Content, const FThrongStartOptions& Options);
    // Reads the content again into the running world. If that fails, nothing changes.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool Reload();
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Stop();
    // Stops its clock. Step still works.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetPaused(bool bPaused);
    UFUNCTION(BlueprintPure, Category = "Throng")
    bool IsPaused() const;
    // Runs one tick now, unless a session is waiting for another player.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool Step();
    UFUNCTION(BlueprintPure, Category = "Throng")
    bool IsRunning() const;
    // False if the agent is gone.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool GetAgent(int64 Agent, FThrongAgent& Found);
    // Finishes the host task that an event began, for all its agents.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void FinishHostTask(const FThrongEvent& Event, bool bSuccess);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    TArray<uint8> SaveState();
    // Tasks that the state lacks end, and those that it brings are reported by OnTaskRestored.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool LoadState(const TArray<uint8>& State);
    // For a state that may have been saved with other content. It gives a line for all that it dropped, restarted or
    // moved.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    bool LoadStateMigrating(const TArray<uint8>& State, TArray<FString>& Changes);

    // Starts a lockstep session on the server. Each client whose player controller has a Throng Lockstep component
    // joins by itself, at any time. The first tick waits until so many players are in, the server included.
    // `InputDelay` is the ticks from giving an order to running it, or a client's round trip if that is longer.
    UFUNCTION(BlueprintCallable, Category = "Throng|Lockstep")
    bool HostSession(int32 PlayersToStart = 2, int32 InputDelay = 4);
    // If this is the server, the session ends for all. The world then runs on alone.
    UFUNCTION(BlueprintCallable, Category = "Throng|Lockstep")
    void LeaveSession();
    // This peer's number in its session, or -1. The server's is 0.
    UFUNCTION(BlueprintPure, Category = "Throng|Lockstep")
    int32 GetSessionPlayer() const;
    // A bit for each player whom the game is waiting for.
    UFUNCTION(BlueprintPure, Category = "Throng|Lockstep")
    int64 GetLatePlayers() const;
    bool EnterSession(int32 Player, int32 PlayersToStart, int32 InputDelay);

    // In place of Host Session: only this world simulates, and each client's shows what its player may know. Tie a
    // player to its teams, or it can give no orders. `FrameTicks` are the ticks between two frames for a client.
    UFUNCTION(BlueprintCallable, Category = "Throng|Server")
    bool HostServer(int32 FrameTicks = 3);
    // Has the server show a player what is within `Radius` of a location, or of an agent that the view follows. Unless
    // it is fixed or follows one, the client may move it.
    UFUNCTION(BlueprintCallable, Category = "Throng|Server")
    bool SetViewpoint(int32 Player, FVector Location, float Radius = 6000, int64 Follows = 0, int32 MostAgents = 2000,
                      bool bFixed = false, bool bIgnoresFog = false);
    // Has the server tell all clients of the variable and the game's own state that have this name.
    UFUNCTION(BlueprintCallable, Category = "Throng|Server")
    bool Share(const FString& Name);
    // Has a client ask to be shown what is around a location.
    UFUNCTION(BlueprintCallable, Category = "Throng|Server")
    bool LookAt(FVector Location);
    // The moment that is being drawn. A client sends it with its shot.
    UFUNCTION(BlueprintPure, Category = "Throng|Server")
    void GetMoment(int64& AtTick, float& Alpha);
    // Has the server trace among the agents of some teams as a client drew them at a moment, up to a second ago.
    UFUNCTION(BlueprintCallable, Category = "Throng|Server")
    bool TraceAgentsAsSeen(int32 Player, int64 AtTick, float Alpha, FVector From, FVector To, FThrongHit& Hit,
                           int32 Teams = -1, bool bWalls = true);
    bool EnterAsClient();

    // For C++: the rest of throng.h takes GetDriver().Get() as its world, and gives orders to GetDriver().Recipient().
    throng::unreal::Driver& GetDriver() { return Driver; }
    throng_content GetContent() const { return Loaded; }
    const TArray<TObjectPtr<UThrongModel>>& GetModels() const { return StartOptions.Models; }

    bool ShouldCreateSubsystem(UObject* Outer) const override;
    void Initialize(FSubsystemCollectionBase& Collection) override;
    void Deinitialize() override;
    void Tick(float DeltaTime) override;
    TStatId GetStatId() const override;

protected:
    bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;

private:
    // It is null after an error.
    throng::Content LoadContent(const FString& Path, const FThrongStartOptions& Options);

    // What the running world was started with.
    FString ContentPath;
    UPROPERTY()
    FThrongStartOptions StartOptions;

    throng::unreal::Driver Driver;
    throng::Content Loaded;
};
