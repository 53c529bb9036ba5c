#include "ThrongSampleStage.h"

#include "Components/DirectionalLightComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "ThrongCrowdComponent.h"
#include "ThrongSubsystem.h"

template <class Component>
static Component* AddShape(AActor* Stage, const TCHAR* Mesh, const FLinearColor& Color) {
    Component* Shape = NewObject<Component>(Stage);
    Shape->SetStaticMesh(LoadObject<UStaticMesh>(nullptr, Mesh));
    UMaterialInterface* Plain =
        LoadObject<UMaterialInterface>(nullptr, TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial"));
    if (UMaterialInstanceDynamic* Material = Shape->CreateDynamicMaterialInstance(0, Plain))
        Material->SetVectorParameterValue(TEXT("Color"), Color);
    Shape->RegisterComponent();
    return Shape;
}

void SetUpSampleStage(UWorld* World) {
    UThrongSubsystem* Throng = UThrongSubsystem::Of(World);
    if (Throng == nullptr || Throng->IsRunning() || !Throng->Start(TEXT("builtin:battle.toml"))) return;

    AActor* Stage = World->SpawnActor<AActor>();
    AddShape<UStaticMeshComponent>(Stage, TEXT("/Engine/BasicShapes/Plane.Plane"), FLinearColor(0.1F, 0.2F, 0.05F))
        ->SetWorldScale3D(FVector(260, 340, 1));
    for (int32 Team = 0; Team < 2; ++Team) {
        auto* Crowd = AddShape<UThrongCrowdComponent>(Stage, TEXT("/Engine/BasicShapes/Cylinder.Cylinder"),
                                                      Team == 0 ? FLinearColor(0, 0.2F, 1) : FLinearColor(1, 0.05F, 0));
        Crowd->Teams = 1 << Team;
        Crowd->MeshOffset = FTransform(FQuat::Identity, FVector(0, 0, 90), FVector(0.6, 0.6, 1.8));
    }
    auto* Sun = NewObject<UDirectionalLightComponent>(Stage);
    Sun->SetWorldRotation(FRotator(-50, 30, 0));
    Sun->RegisterComponent();
}
