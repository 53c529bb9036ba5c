// Stats, effects, zones and the fog of war.
#pragma once

#include "Kismet/BlueprintFunctionLibrary.h"
#include "ThrongAnswers.h"
#include "ThrongTypes.h"
#include "ThrongCombatQueries.generated.h"

// An effect that an agent has.
USTRUCT(BlueprintType)
struct THRONG_API FThrongEffect {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    // Who gave it, or 0.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Source = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Stacks = 0;
    // -1 if it lasts.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float SecondsLeft = 0;
};

// A zone on the ground.
USTRUCT(BlueprintType)
struct THRONG_API FThrongZone {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Centre = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Radius = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Team = 0;
    // -1 if it lasts.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float SecondsLeft = 0;
};

// What a team and its allies know. Rows follow each other along +X, and the cells of a row along -Y.
USTRUCT(BlueprintType)
struct THRONG_API FThrongFog {
    GENERATED_BODY()

    // The outer corner of the first cell.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Corner = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float CellSize = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Columns = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Rows = 0;
    // 255 for what they see, 128 for what they have seen, and 0 for the rest.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<uint8> Cells;
};

// What can be asked of combat. One that fails logs why, and gives an empty answer.
UCLASS()
class THRONG_API UThrongCombatQueries : public UBlueprintFunctionLibrary {
    GENERATED_BODY()

public:
    // One stat of each agent, with all that modifies it. Like the content, it is in metres.
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<float> GetStat(const UObject* Context, const TArray<int64>& Agents, const FString& Stat);
    // An agent's effects, the oldest first.
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<FThrongEffect> GetEffects(const UObject* Context, int64 Agent);
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<FThrongZone> GetZones(const UObject* Context);
    // It has no cells if the content has no fog.
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static FThrongFog GetFog(const UObject* Context, int32 Team);
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<FString> GetEffectNames(const UObject* Context);
    // The built-in ones come first.
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<FString> GetStatNames(const UObject* Context);
    // Those of a unit type, with its basic one last.
    UFUNCTION(BlueprintCallable, Category = "Throng|Combat", meta = (WorldContext = "Context"))
    static TArray<FString> GetAttackNames(const UObject* Context, int32 Unit);
};
