#pragma once

class UWorld;

// Starts the built-in battle, and draws it with the engine's own shapes, so that the project needs no assets.
// It does nothing if the battle is running already.
void SetUpSampleStage(UWorld* World);
