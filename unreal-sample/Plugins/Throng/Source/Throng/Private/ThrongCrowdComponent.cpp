#include "ThrongCrowdComponent.h"

#include "Components/PoseableMeshComponent.h"
#include "Core/ThrongSkinning.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/StaticMesh.h"
#include "Engine/Texture2D.h"
#include "Engine/World.h"
#include "GameFramework/PlayerController.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "StaticMeshResources.h"
#include "ThrongModel.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

UThrongCrowdComponent::UThrongCrowdComponent() {
    PrimaryComponentTick.bCanEverTick = true;
    // Subsystems tick before this group, so a frame shows the tick that it has just run.
    PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
    NumCustomDataFloats = decltype(Packed)::CustomFloats;
    // Nanite would blend the bindings in the UV sets as it simplifies the mesh.
    bDisallowNanite = true;
    SetCollisionEnabled(ECollisionEnabled::NoCollision);
    SetCanEverAffectNavigation(false);
}

bool UThrongCrowdComponent::TakeModel(throng_content Content) {
    if (Model->Mesh == nullptr || Model->CrowdMesh == nullptr) {
        UE_LOG(LogThrong, Error, TEXT("%s has no crowd mesh; choose its mesh in the editor"), *Model->GetPathName());
        return false;
    }
    SetStaticMesh(Model->CrowdMesh);
    throng::Character Body;
    BoneCount = Model->Mesh->GetRefSkeleton().GetNum();
    return throng_content_character(Content, Tu::Utf8(Model->CharacterName).c_str(), Body.out()) == THRONG_OK &&
           throng_plan_create(Body, THRONG_POSE_LOCAL, nullptr, 0, Locals.out()) == THRONG_OK;
}

bool UThrongCrowdComponent::BakeClips(throng_content Content) {
    throng::Machine Machine;
    throng_bake_info Info{};
    if (throng_content_unit_machine(Content, UnitIndices[0], Machine.out()) != THRONG_OK ||
        throng_bake_create(Machine, FramesPerSecond, Bake.out()) != THRONG_OK ||
        throng_bake_get_info(Bake, &Info, sizeof Info) != THRONG_OK)
        return false;

    const TConstArrayView64<uint8> Texels(reinterpret_cast<const uint8*>(Info.texels),
                                          int64{16} * Info.width * Info.height);
    UTexture2D* Clips = UTexture2D::CreateTransient(static_cast<int32>(Info.width), static_cast<int32>(Info.height),
                                                    PF_A32B32G32R32F, NAME_None, Texels);
    Clips->SRGB = false;
    Clips->UpdateResource();
    for (int32 Slot = 0; Slot < GetNumMaterials(); ++Slot) {
        UMaterialInstanceDynamic* Material = CreateDynamicMaterialInstance(Slot);
        if (Material == nullptr) continue;
        Material->SetTextureParameterValue(TEXT("ThrongClips"), Clips);
        Material->SetScalarParameterValue(TEXT("ThrongBindings"), static_cast<float>(Info.bindings));
        Material->SetScalarParameterValue(TEXT("ThrongFramesPerRow"), static_cast<float>(Info.frames_per_row));
        if (Model == nullptr) continue;
        Material->SetScalarParameterValue(TEXT("ThrongTeamTint"), Model->TeamTint);
        if (Slot < Model->BaseColors.Num())
            Material->SetTextureParameterValue(TEXT("ThrongBaseColor"), Model->BaseColors[Slot]);
    }

    // Each instance is culled by the mesh's bounds, which the shader turns and poses it out of.
    // Only a mesh that carries skinning is moved, and one of the engine's own shapes must be left as it is.
    const FStaticMeshRenderData* Rendered = GetStaticMesh()->GetRenderData();
    if (Rendered != nullptr && GetStaticMesh()->GetNumTexCoords(0) >= 4) {
        const double Radius = Tu::Reach(Info, Rendered->Bounds.Origin.Size() + Rendered->Bounds.SphereRadius);
        GetStaticMesh()->SetExtendedBounds(
            FBoxSphereBounds(FVector::ZeroVector, FVector(Radius, Radius, Radius), Radius));
        MarkRenderStateDirty();
    }
    return true;
}

bool UThrongCrowdComponent::Prepare(throng_content Content) {
    UnitIndices.clear();
    Bake.reset();
    Locals.reset();
    KeepNearMeshes(0);
    throng_content_info About{};
    throng_content_get_info(Content, &About, sizeof About);
    for (uint32_t Index = 0; Index < About.units; ++Index) {
        throng_unit_info Unit{};
        throng_content_unit(Content, Index, &Unit, sizeof Unit);
        if (Units.Num() == 0 ? Unit.animated : Units.Contains(Tu::Text(Unit.name))) UnitIndices.push_back(Index);
    }
    Packed.TeamColours.clear();
    for (uint32_t Index = 0; Index < About.teams; ++Index) {
        throng_team_info Team{};
        throng_content_team(Content, Index, &Team, sizeof Team);
        Packed.TeamColours.push_back(Team.rgb[0] << 16 | Team.rgb[1] << 8 | Team.rgb[2]);
    }

    if (UnitIndices.empty()) {
        UE_LOG(LogThrong, Error, TEXT("%s has no animated unit type to draw"), *GetPathName());
        return false;
    }
    if (Model != nullptr && !TakeModel(Content)) return false;
    if (GetStaticMesh() == nullptr) {
        UE_LOG(LogThrong, Error, TEXT("%s has neither a model nor a mesh"), *GetPathName());
        return false;
    }
    // One that was saved by an earlier release has fewer.
    SetNumCustomDataFloats(decltype(Packed)::CustomFloats);
    throng_unit_info First{};
    throng_content_unit(Content, UnitIndices[0], &First, sizeof First);
    return !First.animated || BakeClips(Content);
}

void UThrongCrowdComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) {
    Super::TickComponent(DeltaTime, TickType, Function);
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem == nullptr || !Subsystem->IsRunning()) {
        if (GetInstanceCount() > 0) ClearInstances();
        KeepNearMeshes(0);
        return;
    }
    // After an error it draws nothing, so that the log has the cause once and not in every frame.
    if (PreparedFor != Subsystem->GetContent().id) {
        PreparedFor = Subsystem->GetContent().id;
        if (!Prepare(Subsystem->GetContent())) UnitIndices.clear();
    }

    Packed.SeenBy = static_cast<uint32_t>(SeenBy);
    Packed.MostNear = 0;
    const APlayerController* Player = GetWorld()->GetFirstPlayerController();
    if (Player != nullptr && Model != nullptr && Locals && MostNear > 0) {
        FVector Camera;
        FRotator Direction;
        Player->GetPlayerViewPoint(Camera, Direction);
        Packed.Viewer = Tu::ToThrong(Camera);
        Packed.MostNear = MostNear;
        Packed.NearDistance = Tu::Metres(NearDistance);
    }
    Tu::Driver& Driver = Subsystem->GetDriver();
    if (!Packed.Pack(Driver.Get(), UnitIndices, Teams, Bake, Driver.Alpha())) UnitIndices.clear();
    DrawInstances();
    DrawNear(Driver.Get(), Driver.Alpha());
}

void UThrongCrowdComponent::DrawInstances() {
    Placed.Reset();
    for (const FTransform& Own : Packed.Transforms) {
        const FVector Scale = bScaleWithAgents ? Own.GetScale3D() : FVector(1, 1, 1);
        Placed.Add(MeshOffset * FTransform(Own.GetRotation(), Own.GetTranslation(), Scale));
    }
    while (GetInstanceCount() > Placed.Num()) RemoveInstance(GetInstanceCount() - 1);
    TArray<FTransform> More;
    for (int32 At = GetInstanceCount(); At < Placed.Num(); ++At) More.Add(Placed[At]);
    if (More.Num() > 0) AddInstances(More, false, true);
    if (Placed.Num() == 0) return;

    // Marking the render state dirty would rebuild the component's scene proxy. Only its instances have changed.
    constexpr bool bRebuild = false;
    constexpr int32 Floats = decltype(Packed)::CustomFloats;
    for (int32 At = 0; At < Placed.Num(); ++At)
        SetCustomData(At, TArrayView<const float>(&Packed.CustomData[static_cast<size_t>(At) * Floats], Floats),
                      bRebuild);
    BatchUpdateInstancesTransforms(0, Placed, true, bRebuild, true);
    MarkRenderInstancesDirty();
}

void UThrongCrowdComponent::DrawNear(throng::World& From, float Alpha) {
    if (!Packed.Near.empty() && !Packed.PoseNear(From, Locals, BoneCount, Alpha, NearBones)) {
        Locals.reset();
        Packed.Near.clear();
    }
    KeepNearMeshes(static_cast<int32>(Packed.Near.size()));
    for (int32 At = 0; At < NearMeshes.Num(); ++At) {
        UPoseableMeshComponent* Own = NearMeshes[At];
        const size_t Count = std::min(BoneCount, static_cast<size_t>(Own->BoneSpaceTransforms.Num()));
        std::copy_n(&NearBones[At * BoneCount], Count, Own->BoneSpaceTransforms.GetData());
        Own->SetWorldTransform(Packed.NearTransforms[At]);
        Own->RefreshBoneTransforms();
    }
}

void UThrongCrowdComponent::KeepNearMeshes(int32 Count) {
    while (NearMeshes.Num() > Count) NearMeshes.Pop()->DestroyComponent();
    while (NearMeshes.Num() < Count) {
        auto* Made = NewObject<UPoseableMeshComponent>(GetOwner());
        Made->SetSkinnedAssetAndUpdate(Model->Mesh);
        Made->RegisterComponent();
        NearMeshes.Add(Made);
    }
}

void UThrongCrowdComponent::EndPlay(const EEndPlayReason::Type Reason) {
    KeepNearMeshes(0);
    Super::EndPlay(Reason);
}
