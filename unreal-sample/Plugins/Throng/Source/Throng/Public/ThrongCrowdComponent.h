#pragma once

#include "Components/InstancedStaticMeshComponent.h"
#include "Core/ThrongInstances.h"
#include "ThrongCrowdComponent.generated.h"

// Draws agents as instances of its mesh. A material animates them with ThrongCrowd.ush. Use one for each machine.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongCrowdComponent : public UInstancedStaticMeshComponent {
    GENERATED_BODY()

public:
    // The unit types to draw, which must share a machine. All that are animated, if this is empty.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TArray<FString> Units;
    // A bit for each team to draw.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Teams = -1;
    // How finely clips are baked.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float FramesPerSecond = 30;
    // Where the mesh is from an agent's feet. Leave it as it is for a mesh that is skinned.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FTransform MeshOffset;

    UThrongCrowdComponent();
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

private:
    void Prepare(throng_content Content);

    throng::unreal::Instances<FTransform> Packed;
    TArray<FTransform> Placed;
    std::vector<uint32_t> UnitIndices;
    throng::Bake Bake;
    uint64_t PreparedFor = 0;
};
