#include "ThrongNavigation.h"

#include "Core/ThrongLevel.h"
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

// A link is a neighbour of each polygon from which it can be entered. This finds placed and generated ones alike.
static std::vector<throng::unreal::LevelLink> ThrongLinksOf(const ARecastNavMesh& Mesh,
                                                            const TArray<FNavPoly>& Polygons) {
    std::vector<throng::unreal::LevelLink> Entrances;
    for (const FNavPoly& Polygon : Polygons) {
        TArray<NavNodeRef> Neighbours;
        Mesh.GetPolyNeighbors(Polygon.Ref, Neighbours);
        for (const NavNodeRef Neighbour : Neighbours) {
            FVector From;
            FVector To;
            if (Mesh.GetLinkEndPoints(Neighbour, From, To))
                Entrances.push_back({Neighbour, throng::unreal::ToThrong(From), throng::unreal::ToThrong(To)});
        }
    }
    return Entrances;
}

throng::Ground ThrongGroundOf(UWorld* World, const FThrongStartOptions& Options) {
    UNavigationSystemV1* System = FNavigationSystem::GetCurrent<UNavigationSystemV1>(World);
    const ARecastNavMesh* Mesh =
        System == nullptr ? nullptr
                          : Cast<ARecastNavMesh>(System->GetDefaultNavDataInstance(FNavigationSystem::DontCreate));
    const TArray<FNavPoly> Polygons = Mesh == nullptr ? TArray<FNavPoly>() : ThrongPolygonsOf(*Mesh);
    if (Polygons.Num() == 0) {
        UE_LOG(LogThrong, Error, TEXT("%s has no navigation mesh, or it has not been built"), *GetNameSafe(World));
        return {};
    }
    throng::unreal::Level Level;
    Level.BakedRadius = throng::unreal::Metres(Mesh->AgentRadius);
    Level.CellSize = throng::unreal::Metres(Options.CellSize);
    Level.Offset = throng::unreal::Metres(Options.NavigationOffset);
    for (const FNavPoly& Polygon : Polygons) {
        TArray<FVector> Corners;
        Mesh->GetPolyVerts(Polygon.Ref, Corners);
        Level.AddPolygon(throng::unreal::Points(Corners));
    }
    Level.Entrances = ThrongLinksOf(*Mesh, Polygons);
    return Level.ToGround();
}
