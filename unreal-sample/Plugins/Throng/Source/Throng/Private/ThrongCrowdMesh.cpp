#include "ThrongCrowdAssets.h"

#if WITH_EDITOR

#include "Core/ThrongSkinning.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/SkinnedAssetCommon.h"
#include "Engine/StaticMesh.h"
#include "Materials/Material.h"
#include "Rendering/SkeletalMeshModel.h"
#include "StaticMeshAttributes.h"

static FName ThrongSlotName(int32 Slot) { return FName(*FString::FromInt(Slot)); }

// The corner of a triangle for each of a section's vertices.
static TArray<FVertexInstanceID> ThrongAddVertices(FMeshDescription& Description, const FSkelMeshSection& Section) {
    FStaticMeshAttributes Attributes(Description);
    TArray<FVertexInstanceID> Corners;
    for (const FSoftSkinVertex& Own : Section.SoftVertices) {
        std::vector<throng::unreal::Influence> Influences;
        for (int32 At = 0; At < MAX_TOTAL_INFLUENCES; ++At) {
            if (Own.InfluenceWeights[At] == 0) continue;
            Influences.push_back(
                {Section.BoneMap[Own.InfluenceBones[At]], static_cast<float>(Own.InfluenceWeights[At])});
        }
        const FVertexID Vertex = Description.CreateVertex();
        const FVertexInstanceID Corner = Description.CreateVertexInstance(Vertex);
        Attributes.GetVertexPositions().Set(Vertex, 0, Own.Position);
        Attributes.GetVertexInstanceNormals().Set(Corner, 0, FVector3f(Own.TangentZ.X, Own.TangentZ.Y, Own.TangentZ.Z));
        Attributes.GetVertexInstanceUVs().Set(Corner, 0, Own.UVs[0]);
        int32 Set = 1;
        for (const auto& [U, V] : throng::unreal::PackInfluences(Influences))
            Attributes.GetVertexInstanceUVs().Set(Corner, Set++, FVector2f(U, V));
        Corners.Add(Corner);
    }
    return Corners;
}

static void ThrongDescribe(FMeshDescription& Description, const FSkeletalMeshLODModel& Level) {
    FStaticMeshAttributes Attributes(Description);
    Attributes.Register();
    Attributes.GetVertexInstanceUVs().SetNumChannels(4);
    for (const FSkelMeshSection& Section : Level.Sections) {
        const TArray<FVertexInstanceID> Corners = ThrongAddVertices(Description, Section);
        const FPolygonGroupID Group = Description.CreatePolygonGroup();
        Attributes.GetPolygonGroupMaterialSlotNames().Set(Group, 0, ThrongSlotName(Section.MaterialIndex));
        for (uint32 Triangle = 0; Triangle < Section.NumTriangles; ++Triangle) {
            TArray<FVertexInstanceID> Three;
            for (uint32 At = 0; At < 3; ++At)
                Three.Add(Corners[Level.IndexBuffer[Section.BaseIndex + 3 * Triangle + At] - Section.BaseVertexIndex]);
            Description.CreateTriangle(Group, Three);
        }
    }
}

// Newer engines have a setter, and older ones only the field. This takes whichever the engine has.
template <class Mesh>
static void ThrongKeepScreenSizes(Mesh& Own) {
    if constexpr (requires { Own.SetAutoComputeLODScreenSize(false); }) {
        Own.SetAutoComputeLODScreenSize(false);
    } else {
        Own.bAutoComputeLODScreenSize = false;
    }
}

UStaticMesh* ThrongBuildCrowdMesh(UObject* Owner, USkeletalMesh* Source, UMaterial* Material) {
    UStaticMesh* Made = NewObject<UStaticMesh>(Owner, NAME_None, RF_Public);
    for (int32 Slot = 0; Slot < Source->GetMaterials().Num(); ++Slot)
        Made->GetStaticMaterials().Add(FStaticMaterial(Material, ThrongSlotName(Slot), ThrongSlotName(Slot)));
    ThrongKeepScreenSizes(*Made);

    const FSkeletalMeshModel* Imported = Source->GetImportedModel();
    for (int32 Level = 0; Level < Imported->LODModels.Num(); ++Level) {
        FStaticMeshSourceModel& Own = Made->AddSourceModel();
        Own.ScreenSize = Source->GetLODInfo(Level)->ScreenSize;
        Own.BuildSettings.bRecomputeNormals = false;
        Own.BuildSettings.bUseFullPrecisionUVs = true;
        Own.BuildSettings.bGenerateLightmapUVs = false;
        ThrongDescribe(*Made->CreateMeshDescription(Level), Imported->LODModels[Level]);
        Made->CommitMeshDescription(Level);
        const TArray<FSkelMeshSection>& Sections = Imported->LODModels[Level].Sections;
        for (int32 Section = 0; Section < Sections.Num(); ++Section)
            Made->GetSectionInfoMap().Set(Level, Section, FMeshSectionInfo(Sections[Section].MaterialIndex));
    }
    Made->PostEditChange();
    return Made;
}

#endif
