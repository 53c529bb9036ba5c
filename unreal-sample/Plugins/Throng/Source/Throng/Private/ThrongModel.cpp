#include "ThrongModel.h"

#include "Animation/AnimSequence.h"
#include "Engine/SkeletalMesh.h"
#include "ThrongClips.h"
#include "ThrongCrowdAssets.h"
#include "ThrongModule.h"

#if WITH_EDITOR
#include "AnimPose.h"
#endif

namespace Tu = throng::unreal;

static const FThrongClipKeys* ThrongFindKeys(const TArray<FThrongClipKeys>& Sampled, const FString& Name) {
    for (const FThrongClipKeys& Own : Sampled) {
        if (Tu::Utf8(Own.Name) == Tu::Utf8(Name)) return &Own;
    }
    return nullptr;
}

throng::Character UThrongModel::MakeCharacter() const {
    Tu::Figure<FTransform> Figure;
    if (!ThrongSetBones(Figure, this, Mesh, Tu::Facing::AlongY)) return {};
    for (const auto& Pair : Clips) {
        if (!ThrongHasSequence(this, Pair.Key, Pair.Value)) continue;
        const FThrongClipKeys* Own = ThrongFindKeys(Sampled, Pair.Key);
        const size_t Floats = Own == nullptr ? 0 : Own->Keys.Num();
        if (Figure.Fits(Floats)) {
            if (!Figure.AddKeys(Tu::Utf8(Pair.Key), Own->Seconds, {Own->Keys.GetData(), Floats})) return {};
            continue;
        }
        UE_LOG(LogThrong, Warning,
               TEXT("%s has not sampled the clip %s for its mesh, so a session may refuse it; press Sample Clips"),
               *GetPathName(), *Pair.Key);
        if (!ThrongAddSequence(Figure, Mesh, Pair.Key, Pair.Value)) return {};
    }
    return std::move(Figure.Body);
}

#if WITH_EDITOR

// As the engine would play it on the mesh, with the skeleton's retargeting.
static std::vector<float> ThrongRetargetedKeys(const Tu::Figure<FTransform>& Figure, USkeletalMesh* Mesh,
                                               const UAnimSequence* Clip) {
    FAnimPoseEvaluationOptions Options;
    Options.bShouldRetarget = true;
    Options.bIncorporateRootMotionIntoPose = true;
    Options.OptionalSkeletalMesh = Mesh;
    const FReferenceSkeleton& Bones = Mesh->GetRefSkeleton();
    FAnimPose Pose;
    TArray<FName> Posed;
    return Figure.SampleKeys(Clip->GetPlayLength(), [&](int32 Bone, double Seconds) -> FTransform {
        if (Bone == 0) {
            Pose = FAnimPose();
            Posed.Reset();
            UAnimPoseExtensions::GetAnimPoseAtTime(Clip, Seconds, Options, Pose);
            UAnimPoseExtensions::GetBoneNames(Pose, Posed);
        }
        if (!Posed.Contains(Bones.GetBoneName(Bone))) return Bones.GetRefBonePose()[Bone];
        return UAnimPoseExtensions::GetBonePose(Pose, Bones.GetBoneName(Bone));
    });
}

void UThrongModel::SampleClips() {
    Modify();
    Sampled.Reset();
    Tu::Figure<FTransform> Figure;
    if (!ThrongSetBones(Figure, this, Mesh, Tu::Facing::AlongY)) return;
    for (const auto& Pair : Clips) {
        if (!ThrongHasSequence(this, Pair.Key, Pair.Value)) continue;
        const std::vector<float> Keys = ThrongRetargetedKeys(Figure, Mesh, Pair.Value);
        FThrongClipKeys Own;
        Own.Name = Pair.Key;
        Own.Seconds = Pair.Value->GetPlayLength();
        Own.Keys = TArray<float>(Keys.data(), static_cast<int32>(Keys.size()));
        Sampled.Add(Own);
    }
}

void UThrongModel::BuildCrowdMesh() {
    SampleClips();
    CrowdMesh = Mesh == nullptr ? nullptr : ThrongBuildCrowdMesh(this, Mesh, ThrongBuildCrowdMaterial(this));
}

void UThrongModel::PostEditChangeProperty(FPropertyChangedEvent& Change) {
    Super::PostEditChangeProperty(Change);
    if (Change.GetMemberPropertyName() == GET_MEMBER_NAME_CHECKED(UThrongModel, Mesh)) BuildCrowdMesh();
    if (Change.GetMemberPropertyName() == GET_MEMBER_NAME_CHECKED(UThrongModel, Clips)) SampleClips();
}

#endif
