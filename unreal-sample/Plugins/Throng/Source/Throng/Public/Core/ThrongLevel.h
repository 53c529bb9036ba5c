// A level's navigation mesh, in Throng's space, on its way to becoming ground; and ground as boxes to draw.
#pragma once

#include <algorithm>
#include <limits>
#include <map>

#include "ThrongList.h"

namespace throng::unreal {

// One way onto a link. A link that has two leads both ways.
struct LevelLink {
    uint64_t Id;
    throng_vec3 From;
    throng_vec3 To;
};

class Level {
public:
    float BakedRadius = 0;
    float CellSize = 0.5F;
    // How far the mesh floats above the level.
    float Offset = 0;
    std::vector<LevelLink> Entrances;

    // It must be convex.
    void AddPolygon(const std::vector<throng_vec3>& Corners) {
        const auto First = static_cast<uint32_t>(Vertices.size());
        Vertices.insert(Vertices.end(), Corners.begin(), Corners.end());
        for (uint32_t Last = First + 2; Last < Vertices.size(); ++Last)
            Indices.insert(Indices.end(), {First, Last - 1, Last});
    }

    // With every floor, and its links in the order of their ids. Empty after an error.
    Ground ToGround() const {
        auto Options = defaults(throng_navmesh_options_defaults);
        Options.baked_radius = BakedRadius;
        Options.cell_size = CellSize;
        Options.offset = Offset;
        Ground Made;
        if (throng_ground_from_navmesh(Vertices.data(), Vertices.size(), Indices.data(), Indices.size(), &Options,
                                       Made.out()) != THRONG_OK)
            return {};
        std::map<uint64_t, throng_link> Links;
        for (const LevelLink& Entrance : Entrances) {
            const auto [Place, bIsFirst] = Links.try_emplace(Entrance.Id, defaults(throng_link_defaults));
            throng_link& Link = Place->second;
            Link.from = {Entrance.From.x, Entrance.From.y - Offset, Entrance.From.z};
            Link.to = {Entrance.To.x, Entrance.To.y - Offset, Entrance.To.z};
            Link.one_way = bIsFirst;
        }
        for (const auto& Own : Links) {
            if (throng_ground_add_link(Made, &Own.second) != THRONG_OK) return {};
        }
        return Made;
    }

private:
    std::vector<throng_vec3> Vertices;
    std::vector<uint32_t> Indices;
};

// The ground's blocks, each reaching down to its underside. An endless wall rises by `WallHeight`.
inline std::vector<throng_block> SolidBlocks(throng_ground Own, float WallHeight) {
    constexpr float Thickness = 0.5F;
    constexpr float Endless = std::numeric_limits<float>::max();
    std::vector<throng_block> Blocks = Listed<throng_block>(throng_ground_blocks, Own);
    float Lowest = Endless;
    for (throng_block& Block : Blocks) {
        if (Block.high.y >= Endless && throng_ground_height(Own, Block.low.x, Block.low.z, &Block.high.y) == THRONG_OK)
            Block.high.y += WallHeight;
        Lowest = std::min(Lowest, Block.high.y);
    }
    for (throng_block& Block : Blocks) Block.low.y = (Block.is_upper ? Block.high.y : Lowest) - Thickness;
    return Blocks;
}

}  // namespace throng::unreal
