// A level's navigation mesh, in Throng's space, on its way to becoming ground; and ground as boxes to draw.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "ThrongList.h"

namespace throng::unreal {

class Level {
public:
    float BakedRadius = 0;
    float CellSize = 0.5F;
    // How far the mesh floats above the level.
    float Offset = 0;

    // Takes a dtMeshTile: its detail triangles, which follow the floor more closely than its polygons, and its links.
    // `Point` takes three of its coordinates to Throng's space, and `Cost` gives the cost of an area's id.
    template <class Tile, class Converter, class Pricer>
    void AddTile(const Tile& Own, Converter&& Point, Pricer&& Cost) {
        // Links are polygons too, but they come after those that have detail.
        for (size_t Index = 0; Index < Own.header->detailMeshCount; ++Index) {
            const auto& Polygon = Own.polys[Index];
            const auto& Detail = Own.detailMeshes[Index];
            const auto Corner = [&](size_t Number) {
                if (Number < Polygon.vertCount) return Point(&Own.verts[size_t{3} * Polygon.verts[Number]]);
                return Point(&Own.detailVerts[3 * (Detail.vertBase + Number - Polygon.vertCount)]);
            };
            for (size_t At = 0; At < Detail.triCount; ++At) {
                const unsigned char* Three = &Own.detailTris[4 * (Detail.triBase + At)];
                AddTriangle({Corner(Three[0]), Corner(Three[1]), Corner(Three[2])}, Cost(Polygon.getArea()));
            }
        }
        for (size_t Index = 0; Index < Own.header->offMeshConCount; ++Index) {
            const auto& Given = Own.offMeshCons[Index];
            auto Link = defaults(throng_link_defaults);
            Link.from = Lowered(Point(&Given.pos[0]));
            Link.to = Lowered(Point(&Given.pos[3]));
            Link.one_way = !Given.getBiDirectional();
            // The engine keeps a link that reaches no floor, and never uses it.
            if (Own.polys[Given.poly].firstLink != ~0U) Links.push_back(Link);
        }
    }

    bool IsEmpty() const { return Triangles.empty(); }

    // With every floor. It is the same in whatever order the tiles came. Empty after an error.
    Ground ToGround() {
        std::sort(Triangles.begin(), Triangles.end(),
                  [](const Triangle& A, const Triangle& B) { return Key(A.Corners) < Key(B.Corners); });
        std::sort(Links.begin(), Links.end(), [](const throng_link& A, const throng_link& B) {
            return Key({A.from, A.to, {}}) < Key({B.from, B.to, {}});
        });
        std::vector<throng_vec3> Vertices;
        for (const Triangle& Own : Triangles) Vertices.insert(Vertices.end(), Own.Corners.begin(), Own.Corners.end());
        std::vector<uint32_t> Indices(Vertices.size());
        std::iota(Indices.begin(), Indices.end(), 0);
        auto Options = defaults(throng_navmesh_options_defaults);
        Options.baked_radius = BakedRadius;
        Options.cell_size = CellSize;
        Options.offset = Offset;
        Ground Made;
        throng_grid Grid{};
        Status Done = throng_ground_from_navmesh(Vertices.data(), Vertices.size(), Indices.data(), Indices.size(),
                                                 &Options, Made.out());
        if (Done) Done = throng_ground_grid(Made, &Grid);
        if (!Done) return {};
        const std::vector<uint8_t> Cells = Listed<uint8_t>(throng_ground_cells, Made);
        for (const Triangle& Own : Triangles) {
            if (Own.Cost > 1) Paint(Made, Grid, Cells, Own);
        }
        for (const throng_link& Link : Links) {
            if (throng_ground_add_link(Made, &Link) != THRONG_OK) return {};
        }
        return Made;
    }

private:
    using Points = std::array<throng_vec3, 3>;

    struct Triangle {
        Points Corners;
        uint8_t Cost;
    };

    static std::array<float, 9> Key(const Points& Own) {
        return {Own[0].x, Own[0].y, Own[0].z, Own[1].x, Own[1].y, Own[1].z, Own[2].x, Own[2].y, Own[2].z};
    }

    throng_vec3 Lowered(const throng_vec3& Point) const { return {Point.x, Point.y - Offset, Point.z}; }

    void AddTriangle(const Points& Corners, float Cost) {
        constexpr float Costliest = THRONG_CELL_WATER - 1;
        Triangles.push_back({Corners, static_cast<uint8_t>(std::lround(std::clamp(Cost, 1.0F, Costliest)))});
    }

    // The products are exact, so no compiler's fused arithmetic changes the answer.
    static bool Covers(const Points& Corners, float X, float Z) {
        bool bLeft = false;
        bool bRight = false;
        for (size_t At = 0; At < 3; ++At) {
            const throng_vec3& From = Corners[At];
            const throng_vec3& To = Corners[(At + 1) % 3];
            const double One = double{To.x - From.x} * double{Z - From.z};
            const double Other = double{To.z - From.z} * double{X - From.x};
            bLeft = bLeft || One > Other;
            bRight = bRight || One < Other;
        }
        return bLeft != bRight;
    }

    // Gives a triangle's cost to the walkable cells whose middles it covers, if it lies on the lowest floor.
    void Paint(throng_ground Made, const throng_grid& Grid, const std::vector<uint8_t>& Cells,
               const Triangle& Own) const {
        const auto& [A, B, C] = Own.Corners;
        const auto Cell = [&](float Along, uint32_t Count) {
            return static_cast<uint32_t>(std::clamp(Along / Grid.cell_size, 0.0F, static_cast<float>(Count - 1)));
        };
        const auto Middle = [&](float Start, uint32_t Index) {
            return static_cast<float>(Start + (Index + 0.5) * Grid.cell_size);
        };
        const auto [LowX, HighX] = std::minmax({A.x - Grid.x, B.x - Grid.x, C.x - Grid.x});
        const auto [LowZ, HighZ] = std::minmax({A.z - Grid.z, B.z - Grid.z, C.z - Grid.z});
        const float Lowest = std::min({A.y, B.y, C.y}) - Offset - 0.75F;
        for (uint32_t Row = Cell(LowZ, Grid.rows); Row <= Cell(HighZ, Grid.rows); ++Row) {
            for (uint32_t Column = Cell(LowX, Grid.columns); Column <= Cell(HighX, Grid.columns); ++Column) {
                const float Side = Grid.cell_size / 2;
                const throng_shape Spot{Middle(Grid.x, Column), Middle(Grid.z, Row), 0, Side, Side, 0};
                float Height = 0;
                if (Cells[size_t{Row} * Grid.columns + Column] != 1 || !Covers(Own.Corners, Spot.x, Spot.z)) continue;
                if (throng_ground_height(Made, Spot.x, Spot.z, &Height) == THRONG_OK && Height >= Lowest)
                    throng_ground_paint(Made, Spot, Own.Cost);
            }
        }
    }

    std::vector<Triangle> Triangles;
    std::vector<throng_link> Links;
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
