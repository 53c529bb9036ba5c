#pragma once

#include "Components/PoseableMeshComponent.h"
#include "Core/ThrongRig.h"
#include "ThrongPoseComponent.generated.h"

class UAnimSequence;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FThrongAnimationEvent, const FString&, Name, float, Weight);

// Poses its skeletal mesh from an animation machine, for a hero. It needs no Throng world.
UCLASS(ClassGroup = "Throng", meta = (BlueprintSpawnableComponent))
class THRONG_API UThrongPoseComponent : public UPoseableMeshComponent {
    GENERATED_BODY()

public:
    // The clips, by the names that the definition uses.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng")
    TMap<FString, TObjectPtr<UAnimSequence>> Clips;
    // The machine, in TOML.
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Throng", meta = (MultiLine = true))
    FString Definition;
    UPROPERTY(BlueprintAssignable, Category = "Throng")
    FThrongAnimationEvent OnAnimationEvent;

    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetFloat(const FString& Parameter, float Value);
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetInteger(const FString& Parameter, int32 Value);
    // True fires a trigger.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void SetBool(const FString& Parameter, bool bValue);
    // Goes to a state whatever the graph says.
    UFUNCTION(BlueprintCallable, Category = "Throng")
    void Play(const FString& State, float Crossfade = 0.2F, float Offset = 0, int32 Layer = 0);

    UThrongPoseComponent(const FObjectInitializer& Initializer);
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

protected:
    void BeginPlay() override;

private:
    void Set(const FString& Parameter, throng_value Value);

    throng::unreal::Rig<FTransform> Rig;
};
