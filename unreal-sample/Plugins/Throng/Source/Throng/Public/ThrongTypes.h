// Events and requests, and through ThrongAnswers.h all other structs that Blueprints pass.
#pragma once

#include "ThrongAnswers.h"
#include "ThrongTypes.generated.h"

// Why an agent failed its task.
UENUM(BlueprintType)
enum class EThrongFail : uint8 { None, InvalidTarget, Dead, CannotTarget, TooFar, Stuck, NoPath, GaveUp };

USTRUCT(BlueprintType)
struct THRONG_API FThrongEvent {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongEventKind Kind = EThrongEventKind::Ticket;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Id = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FString Name;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<int64> Agents;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<int64> Others;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<int32> Details;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<float> Values;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Request = 0;
    // For a ticket: what was asked, how it ended, and how many of the first agents are gone.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongRequestKind RequestKind = EThrongRequestKind::SpawnAll;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    EThrongOutcome Outcome = EThrongOutcome::Done;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Despawned = 0;
    // For a task's failure or end: why each agent failed.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<EThrongFail> Reasons;
    // The bytes of a custom command.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    TArray<uint8> Data;
    // Its tick had run before a rollback or a resync, so the game has probably shown it once.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bRepeated = false;

    static FThrongEvent From(const throng_event& Event);
};

// What is asked of a ticket.
USTRUCT(BlueprintType)
struct THRONG_API FThrongRequest {
    GENERATED_BODY()

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    EThrongRequestKind Kind = EThrongRequestKind::SpawnIndices;
    // Puts it before the regular requests of other tickets.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bUrgent = false;
    // The prototypes to spawn. With none, it spawns the first one Count times.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TArray<int32> Indices;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Count = 1;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bFreshMap = false;
    // The one to despawn.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int64 Entity = 0;
    // The one to reload as.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FString Prefab;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FThrongPlacement Placement;
};
