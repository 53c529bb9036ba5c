// The part of engine.h that only the editor has: what builds a material and a static mesh. It is marked in the same
// way.
#pragma once

// Unconfirmed.
class UMaterial;
class UMaterialExpression : public UObject {
public:
    TObjectPtr<UMaterial> Material;
};
struct FExpressionInput {
    void Connect(int32, UMaterialExpression*);
};
struct UMaterialEditorOnlyData {
    FExpressionInput BaseColor, EmissiveColor, Normal, WorldPositionOffset;
};
struct FCustomInput {
    FName InputName;
    FExpressionInput Input;
};
enum ECustomMaterialOutputType { CMOT_Float3 };
enum EMaterialVectorCoordTransformSource { TRANSFORMSOURCE_Instance };
enum EMaterialVectorCoordTransform { TRANSFORM_World };
struct UMaterialExpressionPreSkinnedPosition : UMaterialExpression {};
struct UMaterialExpressionPreSkinnedNormal : UMaterialExpression {};
struct UMaterialExpressionAdd : UMaterialExpression {
    FExpressionInput A, B;
};
struct UMaterialExpressionMultiply : UMaterialExpression {
    FExpressionInput A, B;
};
struct UMaterialExpressionPerInstanceCustomData : UMaterialExpression {
    uint32 DataIndex;
};
struct UMaterialExpressionScalarParameter : UMaterialExpression {
    FName ParameterName;
    float DefaultValue;
};
struct UMaterialExpressionTextureCoordinate : UMaterialExpression {
    int32 CoordinateIndex;
};
struct UMaterialExpressionTextureSampleParameter : UMaterialExpression {
    FName ParameterName;
    TObjectPtr<UTexture> Texture;
};
struct UMaterialExpressionTextureObjectParameter : UMaterialExpressionTextureSampleParameter {};
struct UMaterialExpressionTextureSampleParameter2D : UMaterialExpressionTextureSampleParameter {};
struct UMaterialExpressionTransform : UMaterialExpression {
    FExpressionInput Input;
    EMaterialVectorCoordTransformSource TransformSourceType;
    EMaterialVectorCoordTransform TransformType;
};
struct UMaterialExpressionVertexInterpolator : UMaterialExpression {
    FExpressionInput Input;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionCustom
struct UMaterialExpressionCustom : UMaterialExpression {
    FString Code;
    TArray<FString> IncludeFilePaths;
    TArray<FCustomInput> Inputs;
    ECustomMaterialOutputType OutputType;
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Materials/UMaterialExpressionPreviousFrame-?application_version=5.5
struct UMaterialExpressionPreviousFrameSwitch : UMaterialExpression {
    FExpressionInput CurrentFrame;
    FExpressionInput PreviousFrame;
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Materials/FMaterialExpressionCollection?application_version=5.5
struct FMaterialExpressionCollection {
    void AddExpression(UMaterialExpression*);
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterial/GetExpressionCollection
class UMaterial : public UMaterialInterface {
public:
    FMaterialExpressionCollection& GetExpressionCollection();

    // Unconfirmed.
    UMaterialEditorOnlyData* GetEditorOnlyData();
    bool bUsedWithInstancedStaticMeshes;
    bool bTangentSpaceNormal;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FSoftSkinVertex
struct FSoftSkinVertex {
    FVector3f Position;
    FVector4f TangentZ;
    FVector2f UVs[4];
    uint16 InfluenceBones[MAX_TOTAL_INFLUENCES];
    uint16 InfluenceWeights[MAX_TOTAL_INFLUENCES];
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FSkelMeshSection
struct FSkelMeshSection {
    uint32 BaseIndex;
    uint32 BaseVertexIndex;
    TArray<uint16> BoneMap;

    // Unconfirmed.
    uint16 MaterialIndex;
    uint32 NumTriangles;
    TArray<FSoftSkinVertex> SoftVertices;
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Rendering/FSkeletalMeshLODModel?application_version=5.5
struct FSkeletalMeshLODModel {
    TArray<uint32> IndexBuffer;

    // Unconfirmed.
    TArray<FSkelMeshSection> Sections;
};

// Unconfirmed.
struct FSkeletalMeshModel {
    TArray<FSkeletalMeshLODModel> LODModels;
};
struct FSkeletalMaterial {};
struct FPerPlatformFloat {};
struct FSkeletalMeshLODInfo {
    FPerPlatformFloat ScreenSize;
};
struct FMeshBuildSettings {
    bool bRecomputeNormals, bUseFullPrecisionUVs, bGenerateLightmapUVs;
};
struct FStaticMeshSourceModel {
    FPerPlatformFloat ScreenSize;

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FStaticMeshSourceModel
    FMeshBuildSettings BuildSettings;
};

// Unconfirmed.
struct FStaticMaterial {
    FStaticMaterial(UMaterialInterface*, FName, FName);
};
struct FMeshSectionInfo {
    explicit FMeshSectionInfo(int32);
};
struct FMeshSectionInfoMap {
    void Set(int32, int32, FMeshSectionInfo);
};
struct FVertexID {};
struct FVertexInstanceID {};
struct FPolygonGroupID {};
struct FMeshDescription {
    FVertexID CreateVertex();
    FPolygonGroupID CreatePolygonGroup();
    void CreateTriangle(FPolygonGroupID, const TArray<FVertexInstanceID>&);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/MeshDescription/FMeshDescription/CreateVertexInstance?application_version=5.5
    FVertexInstanceID CreateVertexInstance(FVertexID);
};

// Unconfirmed.
template <class Id, class Value>
struct TMeshAttributesRef {
    void Set(Id, int32, const Value&) const;
    void SetNumChannels(int32) const;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/StaticMeshDescription/FStaticMeshAttributes
struct FStaticMeshAttributes {
    explicit FStaticMeshAttributes(FMeshDescription&);
    TMeshAttributesRef<FPolygonGroupID, FName> GetPolygonGroupMaterialSlotNames();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/StaticMeshDescription/FStaticMeshAttributes/GetVertexInstanceUVs
    TMeshAttributesRef<FVertexInstanceID, FVector2f> GetVertexInstanceUVs();

    // Unconfirmed.
    void Register();
    TMeshAttributesRef<FVertexID, FVector3f> GetVertexPositions();
    TMeshAttributesRef<FVertexInstanceID, FVector3f> GetVertexInstanceNormals();
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Editor/AnimationBlueprintLibrary/FAnimPoseEvaluationOptions
struct FAnimPoseEvaluationOptions {
    bool bShouldRetarget;
    bool bIncorporateRootMotionIntoPose;
    TObjectPtr<class USkeletalMesh> OptionalSkeletalMesh;
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Editor/AnimationBlueprintLibrary/UAnimPoseExtensions/GetAnimPoseAtTime?application_version=5.0
struct FAnimPose {};
struct UAnimPoseExtensions {
    static void GetAnimPoseAtTime(const class UAnimSequence*, double, FAnimPoseEvaluationOptions, FAnimPose&);

    // Unconfirmed.
    static void GetBoneNames(const FAnimPose&, TArray<FName>&);
    static const FTransform& GetBonePose(const FAnimPose&, FName);
};
