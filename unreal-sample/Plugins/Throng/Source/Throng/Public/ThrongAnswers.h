// What the queries give. Lengths are centimetres, and agents are 64-bit integers of which 0 is nobody.
#pragma once

#include "ThrongMask.h"
#include "ThrongAnswers.generated.h"

// Why a tree's transition was taken. The values are those of throng_cause in throng.h.
UENUM(BlueprintType)
enum class EThrongCause : uint8 { None, Success, Failure, Condition, Event, Restart };

// What a task has its agents do.
UENUM(BlueprintType)
enum class EThrongTaskKind : uint8 { Chase, MoveTo, Hold, Halt, Patrol, Guard, Bombard, FormUp };

USTRUCT(BlueprintType)
struct THRONG_API FThrongWorldInfo {
    GENERATED_BODY()

    // The ticks that it has completed.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Tick = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Seed = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 TickRate = 0;
    // The memory that it holds.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Bytes = 0;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongUnit {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Radius = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float MaxHealth = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bAnimated = false;
    // Of a box around one of them, or around its footprint.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Size = FVector::ZeroVector;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongTeam {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FColor Color = FColor(255, 255, 255, 255);
    // Its agents that are not dying.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Living = 0;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongHit {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Agent = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Distance = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Location = FVector::ZeroVector;
};

// One of an agent's active states.
USTRUCT(BlueprintType)
struct THRONG_API FThrongTreeState {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongStatus Status = EThrongStatus::Running;
    // Each task's kind, such as wait, and its status.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<FString> TaskKinds;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<EThrongStatus> TaskStatuses;
};

// The last change of an agent's leaf state.
USTRUCT(BlueprintType)
struct THRONG_API FThrongTransition {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString From;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString To;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongCause Cause = EThrongCause::None;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Tick = 0;
};

// What a layer of an agent's machine is playing.
USTRUCT(BlueprintType)
struct THRONG_API FThrongLayer {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString State;
    // From 0 to 1 in each pass.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Time = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bInTransition = false;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Progress = 1;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Weight = 0;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongTask {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongTaskKind Kind = EThrongTaskKind::Chase;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bChase = false;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bActive = false;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Target = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Template;
    // Those that it still tracks.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<int64> Agents;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Failed = 0;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongProjectile {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Attacker = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Target = 0;
    // The attacker's unit type.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Unit = 0;
    // On the ground: where it left, and where it will land if its target stands still.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector From = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector To = FVector::ZeroVector;
    // From 0 to 1.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Progress = 0;
    // In the air.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Location = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Velocity = FVector::ZeroVector;
    // Among its unit type's attacks.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Attack = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Team = 0;
};
