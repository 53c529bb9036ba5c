#include "ThrongPoseComponent.h"

#include "ThrongClips.h"
#include "ThrongModule.h"

namespace Tu = throng::unreal;

UThrongPoseComponent::UThrongPoseComponent(const FObjectInitializer& Initializer) : Super(Initializer) {
    PrimaryComponentTick.bCanEverTick = true;
}

void UThrongPoseComponent::BeginPlay() {
    Super::BeginPlay();
    if (!ThrongSetBones(Rig, this, GetSkinnedAsset(), Tu::Facing::AlongX)) return;
    for (const auto& Pair : Clips) {
        if (!ThrongHasSequence(this, Pair.Key, Pair.Value)) continue;
        if (!ThrongAddSequence(Rig, GetSkinnedAsset(), Pair.Key, Pair.Value)) return;
    }
    (void)Rig.Start(Tu::Utf8(GetPathName()), Tu::Utf8(Definition));
}

void UThrongPoseComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) {
    const auto Report = [this](const std::string& Name, float Weight) {
        OnAnimationEvent.Broadcast(Tu::Text(Name.c_str()), Weight);
    };
    if (Rig.Instance &&
        Rig.Advance(DeltaTime, {BoneSpaceTransforms.GetData(), static_cast<size_t>(BoneSpaceTransforms.Num())}, Report))
        MarkRefreshTransformDirty();
    Super::TickComponent(DeltaTime, TickType, Function);
}

void UThrongPoseComponent::Set(const FString& Parameter, throng_value Value) {
    uint32_t Index = 0;
    if (Rig.Instance && throng_machine_find(Rig.Definition, THRONG_MACHINE_LIST_PARAMETERS, 0,
                                            Tu::Utf8(Parameter).c_str(), &Index) == THRONG_OK)
        throng_machine_set_parameter(Rig.Instance, Index, Value);
}

void UThrongPoseComponent::SetFloat(const FString& Parameter, float Value) {
    Set(Parameter, {THRONG_TYPE_FLOAT, false, 0, Value, {}, 0});
}

void UThrongPoseComponent::SetInteger(const FString& Parameter, int32 Value) {
    Set(Parameter, {THRONG_TYPE_INT, false, Value, 0, {}, 0});
}

void UThrongPoseComponent::SetBool(const FString& Parameter, bool bValue) {
    Set(Parameter, {THRONG_TYPE_BOOL, bValue, 0, 0, {}, 0});
}

void UThrongPoseComponent::Play(const FString& State, float Crossfade, float Offset, int32 Layer) {
    if (Rig.Instance) throng_machine_play_named(Rig.Instance, Layer, Tu::Utf8(State).c_str(), Crossfade, Offset);
}
