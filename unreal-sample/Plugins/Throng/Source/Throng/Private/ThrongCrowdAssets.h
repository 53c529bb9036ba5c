// What the editor builds for a model. Each is saved inside `Owner`.
#pragma once

#include "CoreMinimal.h"

#if WITH_EDITOR

class UMaterial;
class USkeletalMesh;
class UStaticMesh;

// Skins instances with ThrongCrowd.ush, with their normals and motion vectors.
UMaterial* ThrongBuildCrowdMaterial(UObject* Owner);

// Every level of detail of `Source` in its rest pose, with its skinning in UV sets 1 to 3.
UStaticMesh* ThrongBuildCrowdMesh(UObject* Owner, USkeletalMesh* Source, UMaterial* Material);

#endif
