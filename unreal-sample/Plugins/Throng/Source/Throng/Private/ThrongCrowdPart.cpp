#include "ThrongCrowdPart.h"

#include "Components/PoseableMeshComponent.h"
#include "Core/ThrongSkinning.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/StaticMesh.h"
#include "Engine/Texture2D.h"
#include "GameFramework/Actor.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "StaticMeshResources.h"
#include "ThrongCrowdComponent.h"
#include "ThrongModel.h"

namespace Tu = throng::unreal;

void ThrongSetUpInstances(UInstancedStaticMeshComponent& Copies) {
    // Nanite would blend the bindings in the UV sets as it simplifies the mesh.
    Copies.SetForceDisableNanite(true);
    Copies.SetCollisionEnabled(ECollisionEnabled::NoCollision);
    Copies.SetCanEverAffectNavigation(false);
}

UInstancedStaticMeshComponent* ThrongAddInstances(const UThrongCrowdComponent& Crowd, UStaticMesh* Mesh) {
    auto* Made = NewObject<UInstancedStaticMeshComponent>(Crowd.GetOwner());
    ThrongSetUpInstances(*Made);
    Made->SetStaticMesh(Mesh);
    Made->RegisterComponent();
    return Made;
}

void ThrongShowInstances(UInstancedStaticMeshComponent& Copies, const std::vector<FTransform>& Places,
                         const std::vector<float>& CustomData) {
    const auto Count = static_cast<int32>(Places.size());
    while (Copies.GetInstanceCount() > Count) Copies.RemoveInstance(Copies.GetInstanceCount() - 1);
    if (Count == 0) return;
    const int32 Kept = Copies.GetInstanceCount();
    if (Kept < Count) Copies.AddInstances(TArray<FTransform>(Places.data() + Kept, Count - Kept), false, true, false);

    // Marking the render state dirty would rebuild the component's scene proxy. Only its instances have changed.
    constexpr bool bRebuild = false;
    constexpr int32 Floats = Tu::CustomSlot::Count;
    for (int32 At = 0; !CustomData.empty() && At < Count; ++At)
        Copies.SetCustomData(At, TArrayView<const float>(&CustomData[static_cast<size_t>(At) * Floats], Floats),
                             bRebuild);
    Copies.BatchUpdateInstancesTransforms(0, TArray<FTransform>(Places.data(), Count), true, bRebuild, true);
    Copies.MarkRenderInstancesDirty();
}

void UThrongCrowdPart::Animate(throng_bake Clips, const UThrongCrowdComponent& Crowd) {
    throng_bake_info Info{};
    if (throng_bake_get_info(Clips, &Info, sizeof Info) != THRONG_OK) return;
    const TConstArrayView64<uint8> Texels(reinterpret_cast<const uint8*>(Info.texels),
                                          int64{16} * Info.width * Info.height);
    UTexture2D* Texture = UTexture2D::CreateTransient(static_cast<int32>(Info.width), static_cast<int32>(Info.height),
                                                      PF_A32B32G32R32F, NAME_None, Texels);
    Texture->SRGB = false;
    Texture->UpdateResource();
    for (int32 Slot = 0; Slot < Copies->GetNumMaterials(); ++Slot) {
        UMaterialInstanceDynamic* Material = Copies->CreateDynamicMaterialInstance(Slot);
        if (Material == nullptr) continue;
        Material->SetTextureParameterValue(TEXT("ThrongClips"), Texture);
        Material->SetScalarParameterValue(TEXT("ThrongBindings"), static_cast<float>(Info.bindings));
        Material->SetScalarParameterValue(TEXT("ThrongFramesPerRow"), static_cast<float>(Info.frames_per_row));
        Material->SetScalarParameterValue(TEXT("ThrongPart"), static_cast<float>(Slot));
        Material->SetScalarParameterValue(TEXT("ThrongFlashSeconds"), Crowd.FlashSeconds);
        Material->SetScalarParameterValue(TEXT("ThrongVariety"), Crowd.Variety);
        Material->SetScalarParameterValue(TEXT("ThrongCorpseBrightness"), Crowd.CorpseBrightness);
        if (Model == nullptr) continue;
        Material->SetScalarParameterValue(TEXT("ThrongTeamTint"), Model->TeamTint);
        if (Slot < Model->BaseColors.Num())
            Material->SetTextureParameterValue(TEXT("ThrongBaseColor"), Model->BaseColors[Slot]);
    }

    // Only a mesh that carries skinning is moved, and one of the engine's own shapes must be left as it is.
    UStaticMesh* Mesh = Copies->GetStaticMesh();
    const FStaticMeshRenderData* Rendered = Mesh->GetRenderData();
    if (Rendered == nullptr || Mesh->GetNumTexCoords(0) < 4) return;
    // Each instance is culled by the mesh's bounds, which the shader turns and poses it out of.
    const double Radius = Tu::Reach(Info, Rendered->Bounds.Origin.Size() + Rendered->Bounds.SphereRadius);
    Mesh->SetExtendedBounds(FBoxSphereBounds(FVector::ZeroVector, FVector(Radius, Radius, Radius), Radius));
    // Distance fields never follow a world position offset, and rays do not by default. Both would meet the rest pose.
    Copies->bAffectDistanceFieldLighting = false;
    Copies->bVisibleInRayTracing = false;
    Copies->MarkRenderStateDirty();
}

void UThrongCrowdPart::Draw(const Tu::Instances<FTransform>::Group& Agents) {
    ThrongShowInstances(*Copies, Agents.Transforms, Agents.CustomData);
    KeepNearMeshes(static_cast<int32>(Agents.Near.size()));
    for (int32 At = 0; At < NearMeshes.Num(); ++At) {
        UPoseableMeshComponent* Own = NearMeshes[At];
        const size_t Count = std::min(Agents.BoneCount, static_cast<size_t>(Own->BoneSpaceTransforms.Num()));
        std::copy_n(&Agents.NearBones[At * Agents.BoneCount], Count, Own->BoneSpaceTransforms.GetData());
        Own->SetWorldTransform(Agents.NearTransforms[At]);
        Own->RefreshBoneTransforms();
    }
}

void UThrongCrowdPart::KeepNearMeshes(int32 Count) {
    while (NearMeshes.Num() > Count) NearMeshes.Pop()->DestroyComponent();
    while (NearMeshes.Num() < Count) {
        auto* Made = NewObject<UPoseableMeshComponent>(Copies->GetOwner());
        Made->SetSkinnedAssetAndUpdate(Model->Mesh, true);
        Made->RegisterComponent();
        NearMeshes.Add(Made);
    }
}
