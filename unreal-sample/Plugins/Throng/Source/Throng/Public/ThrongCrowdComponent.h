#pragma once

#include "Components/InstancedStaticMeshComponent.h"
#include "Core/ThrongInstances.h"
#include "ThrongCrowdComponent.generated.h"

class UPoseableMeshComponent;
class UThrongModel;

// Draws agents as instances of its mesh. A material animates them with ThrongCrowd.ush. Use one for each machine.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongCrowdComponent : public UInstancedStaticMeshComponent {
    GENERATED_BODY()

public:
    // One of the models that the world was started with. It gives the mesh and the material.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TObjectPtr<UThrongModel> Model;
    // With a model, so many of the agents nearest to the camera are real skeletal meshes, with exact poses.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 MostNear = 16;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float NearDistance = 1500;
    // The unit types to draw, which must share a machine or have none. All that are animated, if this is empty.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TArray<FString> Units;
    // A bit for each team to draw.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Teams = -1;
    // Draws only what this team sees through the fog of war, unless it is -1.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 SeenBy = -1;
    // How finely clips are baked.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float FramesPerSecond = 30;
    // Where the mesh is from an agent's feet. Leave it as it is for a mesh that is skinned.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FTransform MeshOffset;
    // Whether the mesh takes the scale of each agent's character and unit type, as one that is skinned must.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bScaleWithAgents = true;

    UThrongCrowdComponent();
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

protected:
    void EndPlay(const EEndPlayReason::Type Reason) override;

private:
    // Each logs what is missing, and returns false.
    bool Prepare(throng_content Content);
    bool TakeModel(throng_content Content);
    bool BakeClips(throng_content Content);

    void DrawInstances();
    void DrawNear(throng::World& From, float Alpha);
    void KeepNearMeshes(int32 Count);

    UPROPERTY(Transient)
    TArray<TObjectPtr<UPoseableMeshComponent>> NearMeshes;

    throng::unreal::Instances<FTransform> Packed;
    TArray<FTransform> Placed;
    std::vector<FTransform> NearBones;
    std::vector<uint32_t> UnitIndices;
    throng::Bake Bake;
    throng::Plan Locals;
    size_t BoneCount = 0;
    uint64_t PreparedFor = 0;
};
