#pragma once

#include "GameFramework/GameModeBase.h"
#include "ThrongSampleGameMode.generated.h"

// Starts the built-in battle, and draws it with the engine's own shapes, so that the project needs no assets.
UCLASS()
class AThrongSampleGameMode : public AGameModeBase {
    GENERATED_BODY()

public:
    void StartPlay() override;
};
