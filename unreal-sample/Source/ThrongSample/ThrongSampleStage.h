#pragma once

#include "CoreMinimal.h"

class UWorld;

// Starts the built-in battle, and draws it with the engine's own shapes, so that the project needs no assets.
// It does nothing if the battle is running already.
void SetUpSampleStage(UWorld* World);

// Puts rings and health bars on some agents, or takes them off.
void ShowSampleSelection(UWorld* World, const TArray<int64>& Agents, bool bSelected);
