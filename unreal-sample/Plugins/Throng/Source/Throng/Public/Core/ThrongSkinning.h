// The processor's side of ThrongCrowd.ush: what a vertex carries, and how far the shader can move it.
#pragma once

#include <algorithm>
#include <array>

#include "ThrongSpace.h"

namespace throng::unreal {

struct Influence {
    uint32_t Binding;
    float Weight;
};

// UV sets 1 to 3 of a vertex, as `throng crowd-mesh` writes them too. Of more than four influences, the heaviest count.
inline std::array<std::array<float, 2>, 3> PackInfluences(std::vector<Influence> Own) {
    const auto IsHeavier = [](const Influence& A, const Influence& B) { return A.Weight > B.Weight; };
    std::stable_sort(Own.begin(), Own.end(), IsHeavier);
    Own.resize(4, Influence{0, 0});
    if (Own[0].Weight <= 0) Own[0].Weight = 1;
    const float Rest = Own[2].Weight + Own[3].Weight;
    const float Total = Own[0].Weight + Own[1].Weight + Rest;
    const float LastShare = Rest > 0 ? Own[3].Weight / Rest : 0;
    const auto Index = [&](size_t At) { return static_cast<float>(Own[At].Binding); };
    return {
        {{Index(0), Index(1)}, {Index(2), Index(3) + LastShare / 4}, {Own[0].Weight / Total, Own[1].Weight / Total}}};
}

// How far from its instance's origin the shader can put a vertex that is within `Radius` of it in the mesh.
// The shader also turns the mesh, so only a ball about the origin holds it. Both lengths are centimetres.
inline double Reach(const throng_bake_info& Bake, double Radius) {
    double Farthest = Radius;
    const size_t Matrices = size_t{Bake.frames} * Bake.bindings;
    for (size_t At = 0; At < Matrices; ++At) {
        const float* Rows = Bake.texels + 12 * At;
        const auto Length = [&](int Column) { return std::hypot(Rows[Column], Rows[4 + Column], Rows[8 + Column]); };
        const double Scale = std::max({Length(0), Length(1), Length(2)});
        Farthest = std::max(Farthest, Length(3) * Centimetres + Scale * Radius);
    }
    return Farthest;
}

}  // namespace throng::unreal
