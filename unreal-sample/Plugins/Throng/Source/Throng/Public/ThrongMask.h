#pragma once

#include <throng.hpp>

#include "ThrongAnswers.h"
#include "UObject/Object.h"
#include "ThrongMask.generated.h"

// The global tasks of a state tree, or the tasks of one state.
USTRUCT(BlueprintType)
struct THRONG_API FThrongMaskGroup {
    GENERATED_BODY()

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Tasks = 0;
    // It is done when all its tasks are, and not when any is.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bAll = false;
    // A bit for each task that does not count.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Ignored = 0;
    // An earlier group. With -1, the one before it.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Parent = -1;
};

// A completion mask: the status of each task of a tree's active states.
UCLASS(BlueprintType)
class THRONG_API UThrongMask : public UObject {
    GENERATED_BODY()

public:
    // Null on an error.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    static UThrongMask* MakeThrongMask(const TArray<FThrongMaskGroup>& Groups);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetTask(int32 Group, int32 Task, EThrongStatus Status);
    UFUNCTION(BlueprintPure, Category = "Throng")
    EThrongStatus GetTask(int32 Group, int32 Task) const;
    // Set a group to Running when its state is entered.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetGroup(int32 Group, EThrongStatus Status);
    UFUNCTION(BlueprintPure, Category = "Throng")
    EThrongStatus GetGroup(int32 Group) const;

private:
    throng::Mask Mask;
};
