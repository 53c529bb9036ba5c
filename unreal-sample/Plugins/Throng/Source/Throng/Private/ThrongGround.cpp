#include "ThrongGround.h"

#include "NavMesh/RecastNavMesh.h"
#include "NavigationSystem.h"
#include "ThrongModule.h"

throng::Ground ThrongGroundOf(UWorld* World) {
    throng::Ground Ground;
    UNavigationSystemV1* System = FNavigationSystem::GetCurrent<UNavigationSystemV1>(World);
    const ARecastNavMesh* Mesh =
        System == nullptr ? nullptr
                          : Cast<ARecastNavMesh>(System->GetDefaultNavDataInstance(FNavigationSystem::DontCreate));
    if (Mesh == nullptr) {
        UE_LOG(LogThrong, Error, TEXT("The level has no navigation mesh"));
        return Ground;
    }
    std::vector<throng_vec3> Vertices;
    std::vector<uint32_t> Indices;
    for (int32 Tile = 0; Tile < Mesh->GetNavMeshTilesCount(); ++Tile) {
        TArray<FNavPoly> Polygons;
        Mesh->GetPolysInTile(Tile, Polygons);
        for (const FNavPoly& Polygon : Polygons) {
            TArray<FVector> Corners;
            Mesh->GetPolyVerts(Polygon.Ref, Corners);
            const auto First = static_cast<uint32_t>(Vertices.size());
            for (const FVector& Corner : Corners) Vertices.push_back(throng::unreal::ToThrong(Corner));
            for (uint32_t Last = First + 2; Last < Vertices.size(); ++Last)
                Indices.insert(Indices.end(), {First, Last - 1, Last});
        }
    }
    auto Options = throng::defaults(throng_mesh_options_defaults);
    Options.grow = static_cast<float>(Mesh->AgentRadius / throng::unreal::Centimetres);
    throng_ground_from_triangles(Vertices.data(), Vertices.size(), Indices.data(), Indices.size(), &Options,
                                 Ground.out());
    return Ground;
}
