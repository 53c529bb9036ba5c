#include "ThrongCrowdComponent.h"

#include "Engine/Texture2D.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

UThrongCrowdComponent::UThrongCrowdComponent() {
    PrimaryComponentTick.bCanEverTick = true;
    // Subsystems tick before this group, so a frame shows the tick that it has just run.
    PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
    NumCustomDataFloats = decltype(Packed)::CustomFloats;
    SetCollisionEnabled(ECollisionEnabled::NoCollision);
    SetCanEverAffectNavigation(false);
}

void UThrongCrowdComponent::Prepare(throng_content Content) {
    PreparedFor = Content.id;
    UnitIndices.clear();
    throng_content_info About{};
    throng_content_get_info(Content, &About, sizeof About);
    for (uint32_t Index = 0; Index < About.units; ++Index) {
        throng_unit_info Unit{};
        throng_content_unit(Content, Index, &Unit, sizeof Unit);
        if (Units.Num() == 0 ? Unit.animated : Units.Contains(throng::unreal::Text(Unit.name)))
            UnitIndices.push_back(Index);
    }
    throng::Machine Machine;
    throng_bake_info Info{};
    if (UnitIndices.empty() || throng_content_unit_machine(Content, UnitIndices[0], Machine.out()) != THRONG_OK ||
        throng_bake_create(Machine, FramesPerSecond, Bake.out()) != THRONG_OK ||
        throng_bake_get_info(Bake, &Info, sizeof Info) != THRONG_OK) {
        UE_LOG(LogThrong, Error, TEXT("%s has no animated unit type to draw"), *GetPathName());
        UnitIndices.clear();
        return;
    }
    const TConstArrayView64<uint8> Texels(reinterpret_cast<const uint8*>(Info.texels),
                                          int64{16} * Info.width * Info.height);
    UTexture2D* Clips = UTexture2D::CreateTransient(static_cast<int32>(Info.width), static_cast<int32>(Info.height),
                                                    PF_A32B32G32R32F, NAME_None, Texels);
    Clips->SRGB = false;
    Clips->UpdateResource();
    for (int32 Slot = 0; Slot < GetNumMaterials(); ++Slot) {
        if (UMaterialInstanceDynamic* Material = CreateDynamicMaterialInstance(Slot)) {
            Material->SetTextureParameterValue(TEXT("ThrongClips"), Clips);
            Material->SetScalarParameterValue(TEXT("ThrongBindings"), static_cast<float>(Info.bindings));
            Material->SetScalarParameterValue(TEXT("ThrongFramesPerRow"), static_cast<float>(Info.frames_per_row));
        }
    }
}

void UThrongCrowdComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) {
    Super::TickComponent(DeltaTime, TickType, Function);
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem == nullptr || !Subsystem->IsRunning()) {
        if (GetInstanceCount() > 0) ClearInstances();
        return;
    }
    if (PreparedFor != Subsystem->GetContent().id) Prepare(Subsystem->GetContent());
    // After an error it draws nothing, so that the log has the cause once and not in every frame.
    if (!Packed.Pack(Subsystem->GetDriver().Get(), UnitIndices, Teams, Bake, Subsystem->GetDriver().Alpha()))
        UnitIndices.clear();

    Placed.Reset();
    for (const FTransform& Transform : Packed.Transforms) Placed.Add(MeshOffset * Transform);
    while (GetInstanceCount() > Placed.Num()) RemoveInstance(GetInstanceCount() - 1);
    TArray<FTransform> More;
    for (int32 At = GetInstanceCount(); At < Placed.Num(); ++At) More.Add(Placed[At]);
    if (More.Num() > 0) AddInstances(More, false, true);
    for (int32 At = 0; At < Placed.Num(); ++At)
        SetCustomData(At,
                      TArrayView<const float>(&Packed.CustomData[static_cast<size_t>(At) * NumCustomDataFloats],
                                              NumCustomDataFloats),
                      false);
    if (Placed.Num() > 0) BatchUpdateInstancesTransforms(0, Placed, true, true, true);
}
