#pragma once

#include <throng.hpp>

#include "ThrongTypes.h"
#include "UObject/Object.h"
#include "ThrongLatent.generated.h"

USTRUCT(BlueprintType)
struct THRONG_API FThrongProperty {
    GENERATED_BODY()

    // What a snapshot asks for. With -1, the property is its constant.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Slot = -1;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bCanFreeze = false;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FThrongValue Constant;
};

DECLARE_DYNAMIC_DELEGATE_RetVal_OneParam(FThrongValue, FThrongEvaluate, int32, Slot);

// A node's properties, each a constant or computed by a snapshot and cached.
UCLASS(BlueprintType)
class THRONG_API UThrongLatent : public UObject {
    GENERATED_BODY()

public:
    // Null on an error.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    static UThrongLatent* MakeThrongLatent(const TArray<FThrongProperty>& Properties);
    // Evaluates each slot at most once. A frozen snapshot skips those that can freeze.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Snapshot(bool bFrozen, FThrongEvaluate Evaluate);
    UFUNCTION(BlueprintPure, Category = "Throng")
    FThrongValue Read(int32 Property) const;
    // A property's handle. The index is -1 without a slot, and the offset is 0 if it is inline.
    UFUNCTION(BlueprintPure, Category = "Throng")
    void GetHandle(int32 Property, int32& Index, int32& Offset, bool& bCanFreeze) const;

private:
    throng::LatentLayout Layout;
    throng::Latent Instance;
};
