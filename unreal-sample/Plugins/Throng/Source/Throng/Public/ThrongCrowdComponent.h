#pragma once

#include "Components/InstancedStaticMeshComponent.h"
#include "Core/ThrongDriver.h"
#include "Core/ThrongInstances.h"
#include "ThrongCrowdComponent.generated.h"

class UThrongCrowdPart;
class UThrongModel;

// Whose health is shown.
UENUM(BlueprintType)
enum class EThrongHealthBars : uint8 { None, Selected, SelectedOrHurt, All };

// Draws agents as instances, which a material animates with ThrongCrowd.ush. With neither a model nor a mesh of its
// own, it draws with all the models that the world was started with.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongCrowdComponent : public UInstancedStaticMeshComponent {
    GENERATED_BODY()

public:
    // Draws only the unit types of this model, which is one of those that the world was started with.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TObjectPtr<UThrongModel> Model;
    // With a model, so many of the agents nearest to the camera are real skeletal meshes, with exact poses.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 MostNear = 16;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float NearDistance = 1500;
    // The unit types to draw. All that are animated, if this is empty. Those that its own mesh draws must share a
    // machine, or have none.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TArray<FString> Units;
    // For the name of a unit type that has no machine, such as a wall, the mesh to draw it with.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TMap<FString, TObjectPtr<UStaticMesh>> Props;
    // For the name of such a unit type, a second mesh, which turns about its origin with the first turret.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TMap<FString, TObjectPtr<UStaticMesh>> Turrets;
    // A bit for each team to draw.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 Teams = -1;
    // Draws only what this team sees through the fog of war, unless it is -1.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    int32 SeenBy = -1;
    // How finely clips are baked.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    float FramesPerSecond = 30;
    // Where its own mesh is from an agent's feet. Leave it as it is for a mesh that is skinned.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    FTransform MeshOffset;
    // Whether its own mesh takes the scale of each agent's character and unit type, as one that is skinned must.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    bool bScaleWithAgents = true;

    // How long an agent flashes when it is hit.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng|Show", meta = (ClampMin = 0))
    float FlashSeconds = 0;
    // The share by which agents differ in brightness.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng|Show", meta = (ClampMin = 0, ClampMax = 1))
    float Variety = 0;
    // How many of the dead lie where they fell after the world has removed them.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show", meta = (ClampMin = 0))
    int32 Corpses = 0;
    // The dead sink into the ground after so long. With 0 they lie until there are too many.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show", meta = (ClampMin = 0))
    float CorpseSeconds = 0;
    // The dead fade to this share of their brightness.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng|Show", meta = (ClampMin = 0, ClampMax = 1))
    float CorpseBrightness = 0.5F;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show")
    EThrongHealthBars HealthBars = EThrongHealthBars::None;
    // These two are a metre across, with the origin in the middle, as the engine's cube and cylinder are.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show")
    TObjectPtr<UStaticMesh> BarMesh;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show")
    TObjectPtr<UStaticMesh> RingMesh;
    // Draws all that is in flight, whoever shot it. It flies along its +X.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show")
    TObjectPtr<UStaticMesh> MissileMesh;
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng|Show")
    FVector MissileScale = FVector(1, 1, 1);

    // These change how single agents are drawn, until the next load or reload.
    UFUNCTION(BlueprintCallable, Category = "Throng|Show")
    void SetSelected(const TArray<int64>& Agents, bool bSelected);
    UFUNCTION(BlueprintCallable, Category = "Throng|Show")
    void SetTint(const TArray<int64>& Agents, FColor Tint);
    // With 0 they are left out.
    UFUNCTION(BlueprintCallable, Category = "Throng|Show")
    void SetAgentScale(const TArray<int64>& Agents, float Factor);
    // A bit for each of the first 24 material slots.
    UFUNCTION(BlueprintCallable, Category = "Throng|Show")
    void SetHiddenParts(const TArray<int64>& Agents, int32 Slots);
    // Custom data 28 to 31: four floats for all, or four for each.
    UFUNCTION(BlueprintCallable, Category = "Throng|Show")
    void SetAgentData(const TArray<int64>& Agents, const TArray<float>& Values);

    UThrongCrowdComponent();
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

protected:
    void EndPlay(const EEndPlayReason::Type Reason) override;

private:
    // The driver of a running world, with all made ready for its content and its state. Otherwise null.
    throng::unreal::Driver* Follow();
    // Each logs what is missing.
    void Prepare(throng_content Content, const TArray<TObjectPtr<UThrongModel>>& Started);
    void AddMachine(throng_content Content, const std::vector<uint32_t>& Sharing,
                    const TArray<TObjectPtr<UThrongModel>>& Models);
    void AddProps(throng_content Content, const TMap<FString, TObjectPtr<UStaticMesh>>& Meshes, bool bAims);
    void AddPart(throng_content Content, const std::vector<uint32_t>& Sharing, UThrongModel* Own, UStaticMesh* Mesh);
    void RemoveParts();

    void SetStyle(const TArray<int64>& Agents, throng_style Field, const TArray<float>& Values);
    void DrawMarks(throng::unreal::Driver& Driver);
    void DrawCopies(TObjectPtr<UInstancedStaticMeshComponent>& Copies, UStaticMesh* Mesh,
                    const std::vector<FTransform>& Places);

    // One for each of the packed groups.
    UPROPERTY(Transient)
    TArray<TObjectPtr<UThrongCrowdPart>> Parts;
    UPROPERTY(Transient)
    TObjectPtr<UInstancedStaticMeshComponent> RingCopies;
    UPROPERTY(Transient)
    TObjectPtr<UInstancedStaticMeshComponent> BarCopies;
    UPROPERTY(Transient)
    TObjectPtr<UInstancedStaticMeshComponent> MissileCopies;

    throng::unreal::Instances<FTransform> Packed;
    uint64_t PreparedFor = 0;
    uint64_t StatesSeen = 0;
    // Whether its mesh is a model's, and not one that the game gave it.
    bool bHasTakenMesh = false;
};
