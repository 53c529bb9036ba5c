// The part of engine.h that holds a navigation mesh's tiles. It is marked in the same way. core.cpp fills some in.
#pragma once

// Unconfirmed.
using dtReal = double;

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Navmesh/Detour/dtPoly?application_version=5.5
struct dtPoly {
    unsigned int firstLink;
    unsigned short verts[6];
    unsigned char vertCount;
    unsigned char areaAndtype;
    unsigned char getArea() const;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Navmesh/dtPolyDetail
struct dtPolyDetail {
    unsigned short vertBase;
    unsigned short triBase;
    unsigned char triCount;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Navmesh/dtOffMeshConnection
struct dtOffMeshConnection {
    dtReal pos[6];
    unsigned short poly;
    unsigned char flags;
    bool getBiDirectional() const;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Navmesh/dtMeshHeader
struct dtMeshHeader {
    unsigned short detailMeshCount;

    // Unconfirmed.
    unsigned short offMeshConCount;
};

// Unconfirmed.
struct dtMeshTile {
    dtMeshHeader* header;
    dtPoly* polys;
    dtReal* verts;
    dtPolyDetail* detailMeshes;
    dtReal* detailVerts;
    unsigned char* detailTris;
    dtOffMeshConnection* offMeshCons;
};
struct dtNavMesh {
    int getMaxTiles() const;
    const dtMeshTile* getTile(int) const;
};
