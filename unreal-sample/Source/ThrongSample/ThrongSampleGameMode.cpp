#include "ThrongSampleGameMode.h"

#include "Engine/World.h"
#include "Modules/ModuleManager.h"
#include "ThrongSampleCommander.h"
#include "ThrongSampleStage.h"
#include "ThrongSubsystem.h"

IMPLEMENT_PRIMARY_GAME_MODULE(FDefaultGameModuleImpl, ThrongSample, "ThrongSample");

AThrongSampleGameMode::AThrongSampleGameMode() { PlayerControllerClass = AThrongSampleCommander::StaticClass(); }

void AThrongSampleGameMode::StartPlay() {
    Super::StartPlay();
    SetUpSampleStage(GetWorld());
    UThrongSubsystem* Throng = UThrongSubsystem::Of(this);
    if (Throng != nullptr && GetNetMode() != NM_Standalone) Throng->HostSession(1);
}

void AThrongSampleGameMode::RestartPlayer(AController* Player) {
    const FVector Overlook(-19000, 0, 8000);
    RestartPlayerAtTransform(Player, FTransform(FQuat::Identity, Overlook, FVector(1, 1, 1)));
}
