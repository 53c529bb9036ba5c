// The structs that take another form in Unreal than in throng.h. ThrongAnswers.h has the generated ones.
#pragma once

#include <throng.h>

#include "CoreMinimal.h"
#include "ThrongValues.generated.h"

namespace throng::unreal {
class Scope;
}

UENUM(BlueprintType)
enum class EThrongType : uint8 { Bool, Integer, Float, Vector, Entity };

// A value of any type that Blueprints use here.
USTRUCT(BlueprintType)
struct THRONG_API FThrongValue {
    GENERATED_BODY()

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bBool = false;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Integer = 0;
    // It is passed as it is, so a length in it is in metres, as in the content.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float Float = 0;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FVector Vector = FVector::ZeroVector;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int64 Entity = 0;
    // The field that counts for a variable or a parameter. A latent property keeps them all.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    EThrongType Type = EThrongType::Float;

    static FThrongValue FromC(const throng_value& Value);
    throng_value Get() const;
};

// Part of the ground: a circle if it has a radius, and otherwise a box.
USTRUCT(BlueprintType)
struct THRONG_API FThrongShape {
    GENERATED_BODY()

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FVector Centre = FVector::ZeroVector;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float Radius = 0;
    // Along the box's own X and Y.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float Length = 0;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float Width = 0;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float Yaw = 0;

    static FThrongShape FromC(const throng_shape& Shape);
    throng_shape Get() const;
};

// Cells of the ground. Rows follow each other along +X, and the cells of a row along -Y.
USTRUCT(BlueprintType)
struct THRONG_API FThrongGrid {
    GENERATED_BODY()

    // The outer corner of the first cell.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FVector Corner = FVector::ZeroVector;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float CellSize = 100;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Columns = 0;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Rows = 0;

    static FThrongGrid FromC(const throng_grid& Grid);
    throng_grid Get() const;
};
