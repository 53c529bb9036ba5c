#pragma once

#include "Core/ThrongFigure.h"
#include "CoreMinimal.h"

class UAnimSequence;
class USkinnedAsset;

// Gives a figure a mesh's bones and these clips. If it cannot, it logs one line that names `Owner` and what is missing.
bool ThrongBuildFigure(throng::unreal::Figure<FTransform>& Figure, const UObject* Owner, const USkinnedAsset* Mesh,
                       const TMap<FString, TObjectPtr<UAnimSequence>>& Clips, throng::unreal::Facing Forward);
