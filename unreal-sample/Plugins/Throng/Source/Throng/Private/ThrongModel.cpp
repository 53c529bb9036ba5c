#include "ThrongModel.h"

#include "Engine/SkeletalMesh.h"
#include "ThrongClips.h"
#include "ThrongCrowdAssets.h"
#include "ThrongModule.h"

throng::Character UThrongModel::MakeCharacter() const {
    throng::unreal::Figure<FTransform> Figure;
    if (!ThrongBuildFigure(Figure, this, Mesh, Clips, throng::unreal::Facing::AlongY)) return {};
    return std::move(Figure.Body);
}

#if WITH_EDITOR

void UThrongModel::BuildCrowdMesh() {
    Modify();
    if (Mesh == nullptr) {
        CrowdMesh = nullptr;
        UE_LOG(LogThrong, Error, TEXT("%s has no skeletal mesh"), *GetPathName());
        return;
    }
    CrowdMesh = ThrongBuildCrowdMesh(this, Mesh, ThrongBuildCrowdMaterial(this));
}

void UThrongModel::PostEditChangeProperty(FPropertyChangedEvent& Change) {
    Super::PostEditChangeProperty(Change);
    if (Change.GetPropertyName() == GET_MEMBER_NAME_CHECKED(UThrongModel, Mesh)) BuildCrowdMesh();
}

#endif
