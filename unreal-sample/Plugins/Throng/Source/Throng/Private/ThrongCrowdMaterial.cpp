#include "ThrongCrowdAssets.h"

#if WITH_EDITOR

#include "Core/ThrongInstances.h"
#include "Engine/Texture2D.h"
#include "Materials/Material.h"
#include "Materials/MaterialExpressionCustom.h"
#include "Materials/MaterialExpressionMultiply.h"
#include "Materials/MaterialExpressionPerInstanceCustomData.h"
#include "Materials/MaterialExpressionPreSkinnedNormal.h"
#include "Materials/MaterialExpressionPreSkinnedPosition.h"
#include "Materials/MaterialExpressionAdd.h"
#include "Materials/MaterialExpressionPreviousFrameSwitch.h"
#include "Materials/MaterialExpressionScalarParameter.h"
#include "Materials/MaterialExpressionTextureCoordinate.h"
#include "Materials/MaterialExpressionTextureObjectParameter.h"
#include "Materials/MaterialExpressionTextureSampleParameter2D.h"
#include "Materials/MaterialExpressionTransform.h"
#include "Materials/MaterialExpressionVertexInterpolator.h"

// Makes the nodes of a material. The arithmetic is in ThrongCrowd.ush, whose THRONG_NODE_ macros name these inputs.
class FThrongGraph {
public:
    explicit FThrongGraph(UMaterial* Own) : Material(Own) {
        AddInput(TEXT("Clips"), Texture<UMaterialExpressionTextureObjectParameter>(TEXT("ThrongClips")));
        AddInput(TEXT("Bindings"), Scalar(TEXT("ThrongBindings")));
        AddInput(TEXT("FramesPerRow"), Scalar(TEXT("ThrongFramesPerRow")));
        AddInput(TEXT("TeamTint"), Scalar(TEXT("ThrongTeamTint")));
        AddInput(TEXT("Position"), Add<UMaterialExpressionPreSkinnedPosition>());
        AddInput(TEXT("Normal"), Add<UMaterialExpressionPreSkinnedNormal>());
        for (int32 Set = 1; Set <= 3; ++Set) {
            auto* Coordinates = Add<UMaterialExpressionTextureCoordinate>();
            Coordinates->CoordinateIndex = Set;
            AddInput(FString(TEXT("UV")) + FString::FromInt(Set), Coordinates);
        }
        for (int32 Slot = 0; Slot < throng::unreal::CustomSlot::Count; ++Slot) {
            auto* Data = Add<UMaterialExpressionPerInstanceCustomData>();
            Data->DataIndex = Slot;
            AddInput(FString(TEXT("D")) + FString::FromInt(Slot), Data);
        }
    }

    template <class Node>
    Node* Add() {
        Node* Made = NewObject<Node>(Material);
        Made->Material = Material;
        Material->GetExpressionCollection().AddExpression(Made);
        return Made;
    }

    template <class Node>
    Node* Texture(const TCHAR* Name) {
        Node* Made = Add<Node>();
        Made->ParameterName = Name;
        Made->Texture =
            LoadObject<UTexture2D>(nullptr, TEXT("/Engine/EngineResources/WhiteSquareTexture.WhiteSquareTexture"));
        return Made;
    }

    // Three floats from the shader.
    UMaterialExpression* Custom(const TCHAR* Code) {
        auto* Made = Add<UMaterialExpressionCustom>();
        Made->Code = Code;
        Made->OutputType = CMOT_Float3;
        Made->Inputs = Inputs;
        Made->IncludeFilePaths.Add(TEXT("/Plugin/Throng/ThrongCrowd.ush"));
        return Made;
    }

    UMaterialExpression* InWorld(UMaterialExpression* InInstance) {
        auto* Made = Add<UMaterialExpressionTransform>();
        Made->TransformSourceType = TRANSFORMSOURCE_Instance;
        Made->TransformType = TRANSFORM_World;
        Made->Input.Connect(0, InInstance);
        return Made;
    }

    UMaterialExpression* PerVertex(UMaterialExpression* Value) {
        auto* Made = Add<UMaterialExpressionVertexInterpolator>();
        Made->Input.Connect(0, Value);
        return Made;
    }

    template <class Node>
    UMaterialExpression* Combine(UMaterialExpression* A, UMaterialExpression* B) {
        Node* Made = Add<Node>();
        Made->A.Connect(0, A);
        Made->B.Connect(0, B);
        return Made;
    }

private:
    UMaterialExpression* Scalar(const TCHAR* Name) {
        auto* Made = Add<UMaterialExpressionScalarParameter>();
        Made->ParameterName = Name;
        Made->DefaultValue = 1;
        return Made;
    }

    void AddInput(const FString& Name, UMaterialExpression* Value) {
        FCustomInput Input;
        Input.InputName = *Name;
        Input.Input.Connect(0, Value);
        Inputs.Add(Input);
    }

    UMaterial* Material;
    TArray<FCustomInput> Inputs;
};

UMaterial* ThrongBuildCrowdMaterial(UObject* Owner) {
    UMaterial* Material = NewObject<UMaterial>(Owner, NAME_None, RF_Public);
    Material->bUsedWithInstancedStaticMeshes = true;
    Material->bTangentSpaceNormal = false;
    FThrongGraph Graph(Material);

    UMaterialExpression* Before = Graph.InWorld(Graph.Custom(TEXT("return THRONG_NODE_OFFSET_BEFORE;")));
    UMaterialExpression* WayBack = Graph.Custom(TEXT("return THRONG_NODE_WAY_BACK;"));
    auto* Offset = Graph.Add<UMaterialExpressionPreviousFrameSwitch>();
    Offset->CurrentFrame.Connect(0, Graph.InWorld(Graph.Custom(TEXT("return THRONG_NODE_OFFSET;"))));
    Offset->PreviousFrame.Connect(0, Graph.Combine<UMaterialExpressionAdd>(Before, WayBack));

    UMaterialExpression* Normal = Graph.PerVertex(Graph.InWorld(Graph.Custom(TEXT("return THRONG_NODE_NORMAL;"))));
    UMaterialExpression* Tint = Graph.PerVertex(Graph.Custom(TEXT("return THRONG_NODE_TINT;")));
    auto* Color = Graph.Texture<UMaterialExpressionTextureSampleParameter2D>(TEXT("ThrongBaseColor"));

    UMaterialEditorOnlyData* Results = Material->GetEditorOnlyData();
    Results->WorldPositionOffset.Connect(0, Offset);
    Results->Normal.Connect(0, Normal);
    Results->BaseColor.Connect(0, Graph.Combine<UMaterialExpressionMultiply>(Color, Tint));
    Material->PostEditChange();
    return Material;
}

#endif
