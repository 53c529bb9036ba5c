// The part of engine.h that only the editor has: what builds a material and a static mesh. It is marked in the same
// way.
#pragma once

// Unconfirmed.
class UMaterial;
class UMaterialExpression : public UObject {
public:
    TObjectPtr<UMaterial> Material;
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/FExpressionInput/Connect?application_version=5.5
struct FExpressionInput {
    void Connect(int32, UMaterialExpression*);
};

// Unconfirmed.
struct UMaterialEditorOnlyData {
    FExpressionInput BaseColor, EmissiveColor, Normal, WorldPositionOffset;
};
struct FCustomInput {
    FName InputName;
    FExpressionInput Input;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/ECustomMaterialOutputType
enum ECustomMaterialOutputType { CMOT_Float3 };

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/EMaterialVectorCoordTransformSou-
enum EMaterialVectorCoordTransformSource { TRANSFORMSOURCE_Instance };

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/EMaterialVectorCoordTransform
enum EMaterialVectorCoordTransform { TRANSFORM_World };

// Unconfirmed.
struct UMaterialExpressionPerInstanceCustomData : UMaterialExpression {
    uint32 DataIndex;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionScalarParamet-
struct UMaterialExpressionScalarParameter : UMaterialExpression {
    float DefaultValue;

    // Unconfirmed.
    FName ParameterName;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionTextureCoordi-
struct UMaterialExpressionTextureCoordinate : UMaterialExpression {
    int32 CoordinateIndex;
};

// Unconfirmed.
struct UMaterialExpressionTextureSampleParameter : UMaterialExpression {
    FName ParameterName;
    TObjectPtr<UTexture> Texture;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionTextureObject-_1
struct UMaterialExpressionTextureObjectParameter : UMaterialExpressionTextureSampleParameter {};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Materials/UMaterialExpressionTextureSample-_1?application_version=5.5
struct UMaterialExpressionTextureSampleParameter2D : UMaterialExpressionTextureSampleParameter {};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionTransform
struct UMaterialExpressionTransform : UMaterialExpression {
    FExpressionInput Input;
    EMaterialVectorCoordTransformSource TransformSourceType;
    EMaterialVectorCoordTransform TransformType;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterialExpressionVertexInterpo-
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

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UMaterial/GetEditorOnlyData
    UMaterialEditorOnlyData* GetEditorOnlyData();

    // Unconfirmed.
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
struct FSkeletalMeshModel {
    TArray<FSkeletalMeshLODModel> LODModels;
};
struct FSkeletalMaterial {};
struct FPerPlatformFloat {};
struct FSkeletalMeshLODInfo {
    FPerPlatformFloat ScreenSize;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FMeshBuildSettings
struct FMeshBuildSettings {
    uint8 bRecomputeNormals, bGenerateLightmapUVs;

    // Unconfirmed.
    uint8 bUseFullPrecisionUVs;
};
struct FStaticMeshSourceModel {
    FPerPlatformFloat ScreenSize;

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FStaticMeshSourceModel
    FMeshBuildSettings BuildSettings;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FStaticMaterial/__ctor
struct FStaticMaterial {
    FStaticMaterial(UMaterialInterface*, FName, FName);
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FMeshSectionInfo/__ctor
struct FMeshSectionInfo {
    explicit FMeshSectionInfo(int32);
};

// Unconfirmed.
struct FMeshSectionInfoMap {
    void Set(int32, int32, FMeshSectionInfo);
};
struct FVertexID {};
struct FVertexInstanceID {};
struct FPolygonGroupID {};
struct FMeshDescription {
    FVertexID CreateVertex();
    FPolygonGroupID CreatePolygonGroup();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/MeshDescription/FMeshDescription/CreateTriangle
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

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/StaticMeshDescription/FStaticMeshAttributes/GetVertexInstanceNormals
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
