#pragma once

#include "CoreMinimal.h"
#include "ThrongStartOptions.generated.h"

class UThrongGround;
class UThrongModel;

// How content is loaded, and how a world is made from it.
USTRUCT(BlueprintType)
struct THRONG_API FThrongStartOptions {
    GENERATED_BODY()

    // Skeletal meshes and sequences that stand for the content's characters.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TArray<TObjectPtr<UThrongModel>> Models;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bPlayScenario = true;
    // Scales the scenario's armies to this total, unless it is 0.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Agents = 0;
    // The seed of all random numbers. With -1, the scenario's own.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int64 Seed = -1;
    // Replaces the content's ground with the level's navigation mesh, with every floor and link that it has.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bUseNavigationMesh = false;
    // The side of a cell of that ground.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float CellSize = 50;
    // How far that mesh floats above the level. Feet are that far below it.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float NavigationOffset = 10;
    // Ground that the game has built, in place of either.
    UPROPERTY(BlueprintReadWrite, Category = "Throng")
    TObjectPtr<UThrongGround> Ground;
    // The most agents that tickets spawn and despawn in a tick. 0 means no limit.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 SpawnBudget = 0;
    // The most cells that route finding visits in a tick. 0 picks a number from the size of the crowd.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 RouteBudget = 0;
    // The mebibytes that the world may come to hold. With 0, the library's default.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 MemoryLimit = 0;
    // Runs each tick twice, the game's rules included, and logs whatever differs.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bSyncTest = false;
    // Watches the game as a player would, and logs whatever looks wrong. It changes no result.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bReferee = false;
};
