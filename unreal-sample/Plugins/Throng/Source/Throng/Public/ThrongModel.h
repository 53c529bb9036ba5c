#pragma once

#include <throng.hpp>

#include "Engine/DataAsset.h"
#include "ThrongModel.generated.h"

class UAnimSequence;
class USkeletalMesh;
class UStaticMesh;
class UTexture;

// A sequence as the editor sampled it.
USTRUCT()
struct THRONG_API FThrongClipKeys {
    GENERATED_BODY()

    UPROPERTY()
    FString Name;
    UPROPERTY()
    float Seconds = 0;
    UPROPERTY()
    TArray<float> Keys;
};

// A skeletal mesh and its sequences, which stand for a character of the content. Give it to Start With, and to a crowd.
UCLASS(BlueprintType)
class THRONG_API UThrongModel : public UDataAsset {
    GENERATED_BODY()

public:
    // The character's name in the content.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng")
    FString CharacterName = TEXT("figure");
    // It looks along +Y, as Unreal's own characters do.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng")
    TObjectPtr<USkeletalMesh> Mesh;
    // The clips, by the names that the content uses.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng")
    TMap<FString, TObjectPtr<UAnimSequence>> Clips;
    // For each of the mesh's material slots. One without is white.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng")
    TArray<TObjectPtr<UTexture>> BaseColors;
    // How much of its team's colour an agent takes.
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Throng", meta = (ClampMin = 0, ClampMax = 1))
    float TeamTint = 0.5F;
    // The mesh as a crowd draws it, with every level of detail and a material that skins it. It is saved in this asset.
    UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Throng")
    TObjectPtr<UStaticMesh> CrowdMesh;

    // It is null, with an error in the log, if something is missing.
    throng::Character MakeCharacter() const;

#if WITH_EDITOR
    // Choosing a mesh does this. Do it again after importing that mesh anew. It also samples the clips.
    UFUNCTION(CallInEditor, Category = "Throng")
    void BuildCrowdMesh();
    // Choosing a sequence does this. Do it again after changing one.
    UFUNCTION(CallInEditor, Category = "Throng")
    void SampleClips();
    void PostEditChangeProperty(FPropertyChangedEvent& Change) override;
#endif

private:
    // Cooking compresses a sequence, and may do so differently for each platform. These are the same bits in the editor
    // and in every game, as a session needs.
    UPROPERTY()
    TArray<FThrongClipKeys> Sampled;
};
