// Floors, links and buildings, and the queries of an action game.
#pragma once

#include "Kismet/BlueprintFunctionLibrary.h"
#include "ThrongAnswers.h"
#include "ThrongTypes.h"
#include "ThrongGroundQueries.generated.h"

// Neighbouring cells of one kind and one height, as a box.
USTRUCT(BlueprintType)
struct THRONG_API FThrongBlock {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Centre = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Size = FVector::ZeroVector;
    // The cost of crossing it from 1 to 253, or 254 for water and 255 for a wall.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Cell = 0;
};

// What can be asked of the ground. One that fails logs why, and gives an empty answer.
UCLASS()
class THRONG_API UThrongGroundQueries : public UBlueprintFunctionLibrary {
    GENERATED_BODY()

public:
    // The point on the floor that is nearest to it in height.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static FVector FloorAt(const UObject* Context, FVector Point);
    // Whether a wall, a floor or the ground stops a line, and where.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static bool TraceGround(const UObject* Context, FVector From, FVector To, FVector& Hit);
    // Where an agent ends up that tries to move straight to a point, if walls and the filter's agents block it.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static FVector Slide(const UObject* Context, int64 Agent, FVector To, FThrongFilter Filter);
    // Whether a building would lie on one floor, clear of walls, obstacles and other buildings.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static bool FootprintFits(const UObject* Context, int32 Unit, FVector Location, float Yaw);
    // Whether any link with a name is open now.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static bool IsLinkOpen(const UObject* Context, const FString& Name);
    // The agents within a range of an apex, and within so many degrees of a direction.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static TArray<int64> SelectInCone(const UObject* Context, FVector Apex, FVector Direction, float Degrees,
                                      float Range, FThrongFilter Filter);
    // The agents that a sphere touches on its way from one point to another.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static TArray<int64> SelectInCapsule(const UObject* Context, FVector From, FVector To, float Radius,
                                         FThrongFilter Filter);
    // Whether it touches one, and the first. The hit's location is where its centre then is.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static bool SweepAgents(const UObject* Context, FVector From, FVector To, float Radius, FThrongFilter Filter,
                            bool bWalls, FThrongHit& Hit);
    // Boxes that together are all the ground, for drawing ground that content has built. None on an open plain. A wall
    // that nothing can pass over is given a height.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static TArray<FThrongBlock> GetBlocks(const UObject* Context, float WallHeight);
    // The ends of the links, two for each.
    UFUNCTION(BlueprintCallable, Category = "Throng|Ground", meta = (WorldContext = "Context"))
    static TArray<FVector> GetLinkEnds(const UObject* Context);
};
