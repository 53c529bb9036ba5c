// The structs that Blueprints pass. Lengths are centimetres, and agents are 64-bit integers of which 0 is nobody.
#pragma once

#include "CoreMinimal.h"
#include "ThrongTypes.generated.h"

// The values are those of throng_event_kind in throng.h, which says what each one's fields hold.
UENUM(BlueprintType)
enum class EThrongEventKind : uint8 {
    Ticket,
    TaskStart,
    TaskFail,
    TaskInterrupt,
    TaskTransfer,
    TaskSuccess,
    TaskEnd,
    Attack,
    Launch,
    Damage,
    Heal,
    Death,
    Removed,
    Tree,
    HostTask,
    HostTaskCancelled,
    Animation,
    Created,
    Refused
};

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

    static FThrongEvent From(const struct throng_event& Event);
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongAgent {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int64 Target = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Unit = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    int32 Team = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Location = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Yaw = 0;
    // For an actor's agent, the velocity that it wants.
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    FVector Velocity = FVector::ZeroVector;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    float Health = 0;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bDying = false;
    UPROPERTY(BlueprintReadOnly, Category = "Throng")
    bool bInRange = false;
};

USTRUCT(BlueprintType)
struct THRONG_API FThrongTaskSettings {
    GENERATED_BODY()

    // A template of the content, to use in place of all the rest.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FString Template;
    // For a chase: agents may turn to other targets.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bSoftLock = false;
    // For a move: agents fight what they meet, and then go on.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bInterruptible = false;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float StuckSpeed = 10;
    // 0 means that nobody is ever stuck.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float StuckSeconds = 0;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float FailRadius = 1e8F;
    // For how long it draws debug lines.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float DrawSeconds = 0;
};
