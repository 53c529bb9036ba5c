#pragma once

#include "GameFramework/GameModeBase.h"
#include "ThrongSampleGameMode.generated.h"

// Plays the battle. On a server it hosts a lockstep session, which clients may join at any time.
UCLASS()
class AThrongSampleGameMode : public AGameModeBase {
    GENERATED_BODY()

public:
    AThrongSampleGameMode();
    void StartPlay() override;
    void RestartPlayer(AController* Player) override;
};
