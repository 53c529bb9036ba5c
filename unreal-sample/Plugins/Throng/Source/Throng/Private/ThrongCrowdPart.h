// Draws one packed group of a crowd: its instances, and its near agents as skeletal meshes.
#pragma once

#include "Core/ThrongInstances.h"
#include "UObject/Object.h"
#include "ThrongCrowdPart.generated.h"

class UInstancedStaticMeshComponent;
class UPoseableMeshComponent;
class UStaticMesh;
class UThrongCrowdComponent;
class UThrongModel;

// Sets a component up to draw agents, and for nothing else.
void ThrongSetUpInstances(UInstancedStaticMeshComponent& Copies);
// A new such component of the crowd's actor.
UInstancedStaticMeshComponent* ThrongAddInstances(const UThrongCrowdComponent& Crowd, UStaticMesh* Mesh);
// `CustomData` is empty, or has CustomSlot::Count floats for each place.
void ThrongShowInstances(UInstancedStaticMeshComponent& Copies, const std::vector<FTransform>& Places,
                         const std::vector<float>& CustomData);

UCLASS()
class UThrongCrowdPart : public UObject {
    GENERATED_BODY()

public:
    // The crowd itself, for its first part.
    UPROPERTY()
    TObjectPtr<UInstancedStaticMeshComponent> Copies;
    // It may be null.
    UPROPERTY()
    TObjectPtr<UThrongModel> Model;

    // Gives its materials the clips and the crowd's settings.
    void Animate(throng_bake Clips, const UThrongCrowdComponent& Crowd);
    void Draw(const throng::unreal::Instances<FTransform>::Group& Agents);
    void KeepNearMeshes(int32 Count);

private:
    UPROPERTY()
    TArray<TObjectPtr<UPoseableMeshComponent>> NearMeshes;
};
