#include "ThrongGround.h"

#include "NavMesh/RecastNavMesh.h"
#include "NavigationSystem.h"
#include "ThrongModule.h"

// Newer engines name a tile by a reference, and older ones by its index. This takes whichever the engine has.
template <class NavMesh>
static TArray<FNavPoly> ThrongPolygonsOf(const NavMesh& Mesh) {
    TArray<FNavPoly> All;
    const auto AddTile = [&](const auto& Tile) {
        TArray<FNavPoly> Polygons;
        Mesh.GetPolysInTile(Tile, Polygons);
        All.Append(Polygons);
    };
    TArray<FNavTileRef> Tiles;
    if constexpr (requires { Mesh.GetAllNavMeshTiles(Tiles); }) {
        Mesh.GetAllNavMeshTiles(Tiles);
        for (const FNavTileRef& Tile : Tiles) AddTile(Tile);
    } else {
        for (int32 Tile = 0; Tile < Mesh.GetNavMeshTilesCount(); ++Tile) AddTile(Tile);
    }
    return All;
}

throng::Ground ThrongGroundOf(UWorld* World, float CellSize) {
    throng::Ground Ground;
    UNavigationSystemV1* System = FNavigationSystem::GetCurrent<UNavigationSystemV1>(World);
    const ARecastNavMesh* Mesh =
        System == nullptr ? nullptr
                          : Cast<ARecastNavMesh>(System->GetDefaultNavDataInstance(FNavigationSystem::DontCreate));
    const TArray<FNavPoly> Polygons = Mesh == nullptr ? TArray<FNavPoly>() : ThrongPolygonsOf(*Mesh);
    if (Polygons.Num() == 0) {
        UE_LOG(LogThrong, Error, TEXT("%s has no navigation mesh, or it has not been built"), *GetNameSafe(World));
        return Ground;
    }
    std::vector<throng_vec3> Vertices;
    std::vector<uint32_t> Indices;
    for (const FNavPoly& Polygon : Polygons) {
        TArray<FVector> Corners;
        Mesh->GetPolyVerts(Polygon.Ref, Corners);
        const auto First = static_cast<uint32_t>(Vertices.size());
        for (const FVector& Corner : Corners) Vertices.push_back(throng::unreal::ToThrong(Corner));
        for (uint32_t Last = First + 2; Last < Vertices.size(); ++Last)
            Indices.insert(Indices.end(), {First, Last - 1, Last});
    }
    auto Options = throng::defaults(throng_mesh_options_defaults);
    Options.grow = throng::unreal::Metres(Mesh->AgentRadius);
    Options.cell_size = throng::unreal::Metres(CellSize);
    throng_ground_from_triangles(Vertices.data(), Vertices.size(), Indices.data(), Indices.size(), &Options,
                                 Ground.out());
    return Ground;
}
