#pragma once

#include "Core/ThrongFigure.h"
#include "CoreMinimal.h"

class UAnimSequence;
class USkinnedAsset;

// Each of these that fails logs one line, which names `Owner` and what is missing.

bool ThrongSetBones(throng::unreal::Figure<FTransform>& Figure, const UObject* Owner, const USkinnedAsset* Mesh,
                    throng::unreal::Facing Forward);

// Whether a sequence is there to be sampled. The machine may not need one that is not.
bool ThrongHasSequence(const UObject* Owner, const FString& Name, const UAnimSequence* Clip);

// Samples a sequence as the running game has it, by bone name and with no retargeting.
bool ThrongAddSequence(throng::unreal::Figure<FTransform>& Figure, const USkinnedAsset* Mesh, const FString& Name,
                       const UAnimSequence* Clip);
