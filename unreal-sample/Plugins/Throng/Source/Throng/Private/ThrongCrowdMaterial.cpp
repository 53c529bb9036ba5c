#include "ThrongCrowdAssets.h"

#if WITH_EDITOR

#include "Core/ThrongInstances.h"
#include "Engine/Texture2D.h"
#include "Materials/Material.h"
#include "Materials/MaterialExpressionCustom.h"
#include "Materials/MaterialExpressionPerInstanceCustomData.h"
#include "Materials/MaterialExpressionPreviousFrameSwitch.h"
#include "Materials/MaterialExpressionScalarParameter.h"
#include "Materials/MaterialExpressionTextureCoordinate.h"
#include "Materials/MaterialExpressionTextureObjectParameter.h"
#include "Materials/MaterialExpressionTextureSampleParameter2D.h"
#include "Materials/MaterialExpressionTransform.h"
#include "Materials/MaterialExpressionVertexInterpolator.h"

// The engine does not export every class of node, so each is found by its path. Only its fields are used.
#define THRONG_ADD(Name) Add<UMaterialExpression##Name>(TEXT("/Script/Engine.MaterialExpression") TEXT(#Name))

// Makes the nodes of a material. The arithmetic is in ThrongCrowd.ush, whose THRONG_NODE_ macros name these inputs.
class FThrongGraph {
public:
    explicit FThrongGraph(UMaterial* Own) : Material(Own) {
        AddInput(TEXT("Clips"), Texture(THRONG_ADD(TextureObjectParameter), TEXT("ThrongClips")));
        for (const TCHAR* Name : {TEXT("Bindings"), TEXT("FramesPerRow"), TEXT("TeamTint"), TEXT("Part"),
                                  TEXT("FlashSeconds"), TEXT("Variety"), TEXT("CorpseBrightness")})
            AddInput(Name, Scalar(*(FString(TEXT("Throng")) + Name)));
        AddInput(TEXT("Position"), Add(TEXT("/Script/Engine.MaterialExpressionPreSkinnedPosition")));
        AddInput(TEXT("Normal"), Add(TEXT("/Script/Engine.MaterialExpressionPreSkinnedNormal")));
        for (int32 Set = 1; Set <= 3; ++Set) {
            auto* Coordinates = THRONG_ADD(TextureCoordinate);
            Coordinates->CoordinateIndex = Set;
            AddInput(FString(TEXT("UV")) + FString::FromInt(Set), Coordinates);
        }
        for (int32 Slot = 0; Slot < throng::unreal::CustomSlot::Count; ++Slot) {
            auto* Data = THRONG_ADD(PerInstanceCustomData);
            Data->DataIndex = Slot;
            AddInput(FString(TEXT("D")) + FString::FromInt(Slot), Data);
        }
    }

    template <class Node = UMaterialExpression>
    Node* Add(const TCHAR* Path) {
        auto* Made = static_cast<Node*>(NewObject<UMaterialExpression>(Material, LoadObject<UClass>(nullptr, Path)));
        Made->Material = Material;
        Material->GetExpressionCollection().AddExpression(Made);
        return Made;
    }

    template <class Node>
    static Node* Texture(Node* Made, const TCHAR* Name) {
        Made->ParameterName = Name;
        Made->Texture =
            LoadObject<UTexture2D>(nullptr, TEXT("/Engine/EngineResources/WhiteSquareTexture.WhiteSquareTexture"));
        return Made;
    }

    // Three floats from the shader.
    UMaterialExpression* Custom(const TCHAR* Code) {
        auto* Made = Formula(Code, Inputs);
        Made->IncludeFilePaths.Add(TEXT("/Plugin/Throng/ThrongCrowd.ush"));
        return Made;
    }

    UMaterialExpression* InWorld(UMaterialExpression* InInstance) {
        auto* Made = THRONG_ADD(Transform);
        Made->TransformSourceType = TRANSFORMSOURCE_Instance;
        Made->TransformType = TRANSFORM_World;
        Made->Input.Connect(0, InInstance);
        return Made;
    }

    UMaterialExpression* PerVertex(UMaterialExpression* Value) {
        auto* Made = THRONG_ADD(VertexInterpolator);
        Made->Input.Connect(0, Value);
        return Made;
    }

    // Three floats from those of two other nodes.
    UMaterialExpression* Combine(const TCHAR* Code, UMaterialExpression* A, UMaterialExpression* B) {
        return Formula(Code, {Named(TEXT("A"), A), Named(TEXT("B"), B)});
    }

private:
    UMaterialExpressionCustom* Formula(const TCHAR* Code, const TArray<FCustomInput>& From) {
        auto* Made = THRONG_ADD(Custom);
        Made->Code = Code;
        Made->OutputType = CMOT_Float3;
        Made->Inputs = From;
        return Made;
    }

    UMaterialExpression* Scalar(const TCHAR* Name) {
        auto* Made = THRONG_ADD(ScalarParameter);
        Made->ParameterName = Name;
        Made->DefaultValue = 1;
        return Made;
    }

    static FCustomInput Named(const FString& Name, UMaterialExpression* Value) {
        FCustomInput Input;
        Input.InputName = *Name;
        Input.Input.Connect(0, Value);
        return Input;
    }

    void AddInput(const FString& Name, UMaterialExpression* Value) { Inputs.Add(Named(Name, Value)); }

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
    auto* Offset = Graph.THRONG_ADD(PreviousFrameSwitch);
    Offset->CurrentFrame.Connect(0, Graph.InWorld(Graph.Custom(TEXT("return THRONG_NODE_OFFSET;"))));
    Offset->PreviousFrame.Connect(0, Graph.Combine(TEXT("return A + B;"), Before, WayBack));

    UMaterialExpression* Normal = Graph.PerVertex(Graph.InWorld(Graph.Custom(TEXT("return THRONG_NODE_NORMAL;"))));
    UMaterialExpression* Tint = Graph.PerVertex(Graph.Custom(TEXT("return THRONG_NODE_TINT;")));
    auto* Color = FThrongGraph::Texture(Graph.THRONG_ADD(TextureSampleParameter2D), TEXT("ThrongBaseColor"));

    UMaterialEditorOnlyData* Results = Material->GetEditorOnlyData();
    Results->WorldPositionOffset.Connect(0, Offset);
    Results->Normal.Connect(0, Normal);
    Results->BaseColor.Connect(0, Graph.Combine(TEXT("return A * B;"), Color, Tint));
    Results->EmissiveColor.Connect(0, Graph.PerVertex(Graph.Custom(TEXT("return THRONG_NODE_FLASH;"))));
    Material->PostEditChange();
    return Material;
}

#undef THRONG_ADD

#endif
