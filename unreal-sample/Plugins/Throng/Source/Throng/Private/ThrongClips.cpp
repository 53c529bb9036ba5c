#include "ThrongClips.h"

#include "Animation/AnimSequence.h"
#include "Animation/Skeleton.h"
#include "Engine/SkinnedAsset.h"
#include "ThrongModule.h"

namespace Tu = throng::unreal;

// Newer engines take the time in a context, and older ones by itself. This takes whichever the engine has.
template <class Sequence>
static void ThrongSampleBone(const Sequence& Clip, FSkeletonPoseBoneIndex Bone, double Seconds, FTransform& Pose) {
    const FAnimExtractContext Moment(Seconds);
    if constexpr (requires { Clip.GetBoneTransform(Pose, Bone, Moment, false); }) {
        Clip.GetBoneTransform(Pose, Bone, Moment, false);
    } else {
        Clip.GetBoneTransform(Pose, Bone, Seconds, false);
    }
}

bool ThrongSetBones(Tu::Figure<FTransform>& Figure, const UObject* Owner, const USkinnedAsset* Mesh,
                    Tu::Facing Forward) {
    // The module has said so already.
    if (!Tu::IsAvailable()) return false;
    if (Mesh == nullptr) {
        UE_LOG(LogThrong, Error, TEXT("%s has no skeletal mesh"), *Owner->GetPathName());
        return false;
    }
    const FReferenceSkeleton& Own = Mesh->GetRefSkeleton();
    std::vector<Tu::Figure<FTransform>::Bone> Bones;
    for (int32 Bone = 0; Bone < Own.GetNum(); ++Bone)
        Bones.push_back(
            {Tu::Utf8(Own.GetBoneName(Bone).ToString()), Own.GetParentIndex(Bone), Own.GetRefBonePose()[Bone]});
    return static_cast<bool>(Figure.SetBones(Bones, Forward));
}

bool ThrongHasSequence(const UObject* Owner, const FString& Name, const UAnimSequence* Clip) {
    if (Clip != nullptr && Clip->GetSkeleton() != nullptr) return true;
    UE_LOG(LogThrong, Warning, TEXT("%s has no sequence for the clip %s"), *Owner->GetPathName(), *Name);
    return false;
}

bool ThrongAddSequence(Tu::Figure<FTransform>& Figure, const USkinnedAsset* Mesh, const FString& Name,
                       const UAnimSequence* Clip) {
    const FReferenceSkeleton& Own = Mesh->GetRefSkeleton();
    const auto Sample = [&](int32 Bone, double Seconds) {
        FTransform Pose = Own.GetRefBonePose()[Bone];
        const int32 Index = Clip->GetSkeleton()->GetReferenceSkeleton().FindBoneIndex(Own.GetBoneName(Bone));
        if (Index != INDEX_NONE) ThrongSampleBone(*Clip, FSkeletonPoseBoneIndex(Index), Seconds, Pose);
        return Pose;
    };
    return static_cast<bool>(Figure.AddClip(Tu::Utf8(Name), Clip->GetPlayLength(), Sample));
}
