#include "ThrongSampleStage.h"

#include "Components/DirectionalLightComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "ThrongCrowdComponent.h"
#include "ThrongGroundQueries.h"
#include "ThrongQueries.h"
#include "ThrongSubsystem.h"
#include "UObject/UObjectIterator.h"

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

static const TCHAR* const Cube = TEXT("/Engine/BasicShapes/Cube.Cube");
static const TCHAR* const Cylinder = TEXT("/Engine/BasicShapes/Cylinder.Cylinder");
// The side of the engine's shapes, in centimetres.
constexpr double ShapeSide = 100;

static FTransform Fitted(const FVector& Centre, const FVector& Size) {
    return FTransform(FQuat::Identity, Centre, FVector(Size.X / ShapeSide, Size.Y / ShapeSide, Size.Z / ShapeSide));
}

static void AddGround(AActor* Stage) {
    const float WallHeight = 600;
    TArray<FTransform> Grass;
    TArray<FTransform> Water;
    TArray<FTransform> Stone;
    for (const FThrongBlock& Block : UThrongGroundQueries::GetBlocks(Stage, WallHeight)) {
        const bool bRises = Block.Centre.Z + Block.Size.Z / 2 > 5;
        TArray<FTransform>& Kind = Block.Cell == THRONG_CELL_WATER ? Water : bRises ? Stone : Grass;
        Kind.Add(Fitted(Block.Centre, Block.Size));
    }
    using Boxes = UInstancedStaticMeshComponent;
    AddShape<Boxes>(Stage, Cube, FLinearColor(0.1F, 0.2F, 0.05F))->AddInstances(Grass, false, true, false);
    AddShape<Boxes>(Stage, Cube, FLinearColor(0.03F, 0.15F, 0.3F))->AddInstances(Water, false, true, false);
    AddShape<Boxes>(Stage, Cube, FLinearColor(0.35F, 0.33F, 0.3F))->AddInstances(Stone, false, true, false);
}

// A cylinder of each agent's size, and a box for each building.
static void AddCrowds(AActor* Stage) {
    UThrongCrowdComponent* Last = nullptr;
    for (const FThrongUnit& Unit : UThrongQueries::GetUnits(Stage)) {
        const TCHAR* Mesh = Unit.bAnimated ? Cylinder : Cube;
        for (int32 Team = 0; Team < 2; ++Team) {
            const FLinearColor Color = Team == 0 ? FLinearColor(0, 0.2F, 1) : FLinearColor(1, 0.05F, 0);
            auto* Crowd = AddShape<UThrongCrowdComponent>(Stage, Mesh, Color);
            Crowd->Units.Add(Unit.Name);
            Crowd->Teams = 1 << Team;
            Crowd->MeshOffset = Fitted(FVector(0, 0, Unit.Size.Z / 2), Unit.Size);
            Crowd->bScaleWithAgents = false;
            Crowd->RingMesh = LoadObject<UStaticMesh>(nullptr, Cylinder);
            Crowd->BarMesh = LoadObject<UStaticMesh>(nullptr, Cube);
            Crowd->HealthBars = EThrongHealthBars::Selected;
            Last = Crowd;
        }
    }
    if (Last == nullptr) return;
    Last->MissileMesh = LoadObject<UStaticMesh>(nullptr, Cube);
    Last->MissileScale = FVector(0.8, 0.05, 0.05);
}

void SetUpSampleStage(UWorld* World) {
    UThrongSubsystem* Throng = UThrongSubsystem::Of(World);
    if (Throng == nullptr || Throng->IsRunning() || !Throng->Start(TEXT("builtin:siege.toml"))) return;

    AActor* Stage = World->SpawnActor<AActor>();
    AddGround(Stage);
    AddCrowds(Stage);
    auto* Sun = NewObject<UDirectionalLightComponent>(Stage);
    Sun->SetWorldRotation(FRotator(-50, 30, 0));
    Sun->RegisterComponent();
}

void ShowSampleSelection(UWorld* World, const TArray<int64>& Agents, bool bSelected) {
    for (UThrongCrowdComponent* Crowd : TObjectRange<UThrongCrowdComponent>()) {
        if (Crowd->GetWorld() == World) Crowd->SetSelected(Agents, bSelected);
    }
}
