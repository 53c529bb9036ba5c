#pragma once

#include "Kismet/BlueprintFunctionLibrary.h"
#include "ThrongAnswers.h"
#include "ThrongTypes.h"
#include "ThrongQueries.generated.h"

// What can be asked of the world. One that fails logs why, and gives an empty answer.
UCLASS()
class THRONG_API UThrongQueries : public UBlueprintFunctionLibrary {
    GENERATED_BODY()

public:
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongWorldInfo GetWorldInfo(const UObject* Context);
    // A checksum of the whole state, which is the same on every machine.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static int64 GetChecksum(const UObject* Context);
    // `Winner` is the one team that is left, or -1.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static bool IsScenarioOver(const UObject* Context, int32& Winner);
    // The unit types, by index.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<FThrongUnit> GetUnits(const UObject* Context);
    // The teams, by index.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<FThrongTeam> GetTeams(const UObject* Context);
    // Every agent, dying or not.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int64> GetAllAgents(const UObject* Context);
    // The agents that touch a circle on the ground.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int64> SelectInCircle(const UObject* Context, FVector Centre, float Radius, FThrongFilter Filter);
    // The agents that touch the box between two opposite corners.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int64> SelectInBox(const UObject* Context, FVector Corner, FVector Opposite, FThrongFilter Filter);
    // The agents on the side of every plane that its normal points to.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int64> SelectInPlanes(const UObject* Context, const TArray<FPlane>& Planes, FThrongFilter Filter);
    // Whether there is an agent between two points. With `bWalls`, one behind a wall is not hit.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static bool TraceAgents(const UObject* Context, FVector From, FVector To, FThrongFilter Filter, bool bWalls,
                            FThrongHit& Hit);
    // The corners of the route that an agent of a unit type would walk alone. There are none if there is no path.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<FVector> FindRoute(const UObject* Context, int32 Unit, FVector From, FVector To);
    // Whether a point is on open ground, with no obstacle on it.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static bool IsWalkable(const UObject* Context, FVector Point);
    // A variable of an agent's tree.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongValue GetVariable(const UObject* Context, int64 Agent, const FString& Name);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongValue GetWorldVariable(const UObject* Context, const FString& Name);
    // The bytes that the game keeps under a name. A name that it has not set has none.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<uint8> GetGameState(const UObject* Context, const FString& Name);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<uint8> GetAgentState(const UObject* Context, int64 Agent, const FString& Name);
    // A random number for the game's rules, which is not negative. It follows from the seed, the tick and the key
    // alone.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static int64 Random(const UObject* Context, int64 Key);
    // An agent's active states, from the root to the leaf.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<FThrongTreeState> GetTreeStates(const UObject* Context, int64 Agent);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongTransition GetLastTransition(const UObject* Context, int64 Agent);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongLayer GetLayer(const UObject* Context, int64 Agent, int32 Layer);
    // The ids of all tasks.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int32> GetTasks(const UObject* Context);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static FThrongTask GetTask(const UObject* Context, int32 Task);
    // The tasks that wait in an agent's queue, the next first.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int32> GetQueue(const UObject* Context, int64 Agent);
    // A task's record, for Rebuild Task.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<uint8> CaptureTask(const UObject* Context, int32 Task);
    // The task id that was handed out last.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static int32 GetTaskCounter(const UObject* Context);
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<int64> GetTicketAgents(const UObject* Context, int32 Ticket);
    // The ticket of one of the scenario's armies once that has been spawned, or 0.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static int32 GetArmyTicket(const UObject* Context, const FString& Name);
    // Those in flight at this frame.
    UFUNCTION(BlueprintCallable, Category = "Throng|Queries", meta = (WorldContext = "Context"))
    static TArray<FThrongProjectile> GetProjectiles(const UObject* Context);
};
