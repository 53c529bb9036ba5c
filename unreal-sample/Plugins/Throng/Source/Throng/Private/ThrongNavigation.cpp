#include "ThrongNavigation.h"

#include "Core/ThrongLevel.h"
#include "Detour/DetourNavMesh.h"
#include "NavAreas/NavArea.h"
#include "NavMesh/RecastHelpers.h"
#include "NavMesh/RecastNavMesh.h"
#include "NavigationSystem.h"
#include "ThrongModule.h"

static void ThrongAddTiles(throng::unreal::Level& Level, const ARecastNavMesh& Mesh) {
    const auto Point = [](const dtReal* Own) { return throng::unreal::ToThrong(Recast2UnrealPoint(Own)); };
    const auto Cost = [&](uint8 Area) {
        const UClass* Class = Mesh.GetAreaClass(Area);
        return Class == nullptr ? 1.0F : Class->GetDefaultObject<UNavArea>()->DefaultCost;
    };
    const dtNavMesh* Tiles = Mesh.GetRecastMesh();
    for (int32 Index = 0; Tiles != nullptr && Index < Tiles->getMaxTiles(); ++Index) {
        const dtMeshTile* Tile = Tiles->getTile(Index);
        if (Tile != nullptr && Tile->header != nullptr) Level.AddTile(*Tile, Point, Cost);
    }
}

throng::Ground ThrongGroundOf(UWorld* World, const FThrongStartOptions& Options) {
    UNavigationSystemV1* System = UNavigationSystemV1::GetCurrent(World);
    const ARecastNavMesh* Mesh =
        System == nullptr ? nullptr : Cast<ARecastNavMesh>(System->GetDefaultNavDataInstance());
    throng::unreal::Level Level;
    Level.CellSize = throng::unreal::Metres(Options.CellSize);
    Level.Offset = throng::unreal::Metres(Options.NavigationOffset);
    if (Mesh != nullptr) ThrongAddTiles(Level, *Mesh);
    if (Level.IsEmpty()) {
        UE_LOG(LogThrong, Error, TEXT("%s has no navigation mesh, or it has not been built"), *GetNameSafe(World));
        return {};
    }
    if (Mesh->bIsWorldPartitioned) {
        UE_LOG(LogThrong, Warning,
               TEXT("%s streams its navigation mesh, and only the tiles that are loaded now become ground"),
               *GetNameSafe(World));
    }
    Level.BakedRadius = throng::unreal::Metres(Mesh->AgentRadius);
    return Level.ToGround();
}
