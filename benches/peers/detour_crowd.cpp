// Steps DetourCrowd over a scene that the benchmark describes.
//
// It reads, as text: a setting (fastest, default or separated), the borders of a grid of rectangles along x and along
// z, whether each rectangle is walkable, and each agent's start and goal. Then, for each further word it is given, it
// takes one step and writes floats: the milliseconds that the step took, and each agent's x and z.
#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr float radius = 0.4F;
constexpr float cell = 0.1F;
constexpr unsigned short no_neighbour = 0x800f;

std::vector<float> read_list() {
    size_t count = 0;
    std::cin >> count;
    std::vector<float> list(count);
    for (float& value : list) std::cin >> value;
    return list;
}

bool build(dtNavMesh& mesh, const std::vector<float>& xs, const std::vector<float>& zs,
           const std::vector<float>& open) {
    const int across = static_cast<int>(xs.size()) - 1;
    const int along = static_cast<int>(zs.size()) - 1;
    const auto word = [](long value) { return static_cast<unsigned short>(value); };
    std::vector<unsigned short> vertices;
    for (const float z : zs) {
        for (const float x : xs) {
            vertices.insert(vertices.end(),
                            {word(std::lround((x - xs[0]) / cell)), 0, word(std::lround((z - zs[0]) / cell))});
        }
    }
    std::vector<unsigned short> numbers;
    numbers.reserve(open.size());
    unsigned short count = 0;
    for (const float walkable : open) numbers.push_back(walkable > 0 ? count++ : no_neighbour);
    const auto polygon = [&](int x, int z) {
        return x < 0 || z < 0 || x >= across || z >= along ? no_neighbour : numbers[z * across + x];
    };
    const auto vertex = [&](int x, int z) { return word(z * (across + 1) + x); };
    std::vector<unsigned short> polygons;
    for (int z = 0; z < along; ++z) {
        for (int x = 0; x < across; ++x) {
            if (polygon(x, z) == no_neighbour) continue;
            polygons.insert(polygons.end(),
                            {vertex(x, z), vertex(x, z + 1), vertex(x + 1, z + 1), vertex(x + 1, z), polygon(x - 1, z),
                             polygon(x, z + 1), polygon(x + 1, z), polygon(x, z - 1)});
        }
    }
    const std::vector<unsigned short> flags(count, 1);
    const std::vector<unsigned char> areas(count, 0);
    dtNavMeshCreateParams params{};
    params.verts = vertices.data();
    params.vertCount = static_cast<int>(vertices.size() / 3);
    params.polys = polygons.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = count;
    params.nvp = 4;
    params.bmin[0] = xs.front();
    params.bmin[2] = zs.front();
    params.bmax[0] = xs.back();
    params.bmax[1] = 1;
    params.bmax[2] = zs.back();
    params.walkableHeight = 2;
    params.walkableRadius = radius;
    params.walkableClimb = 1;
    params.cs = params.ch = cell;
    unsigned char* data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

bool add_agents(dtCrowd& crowd, const std::vector<float>& agents, const std::string& setting) {
    // The lowest and the highest quality of avoidance in Recast's demo.
    const bool fastest = setting == "fastest";
    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveDivs = fastest ? 5 : 7;
    avoidance.adaptiveRings = fastest ? 2 : 3;
    avoidance.adaptiveDepth = fastest ? 1 : 3;
    crowd.setObstacleAvoidanceParams(0, &avoidance);
    dtCrowdAgentParams params{};
    params.radius = radius;
    params.height = 1.8F;
    params.maxAcceleration = 15;
    params.maxSpeed = 3;
    params.collisionQueryRange = 12 * radius;
    params.pathOptimizationRange = 30 * radius;
    params.separationWeight = 2;
    params.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    if (setting == "separated") params.updateFlags |= DT_CROWD_SEPARATION;
    for (size_t at = 0; at < agents.size(); at += 4) {
        const std::array<float, 3> start{agents[at], 0, agents[at + 1]};
        const std::array<float, 3> goal{agents[at + 2], 0, agents[at + 3]};
        std::array<float, 3> nearest{};
        dtPolyRef polygon = 0;
        crowd.getNavMeshQuery()->findNearestPoly(goal.data(), crowd.getQueryHalfExtents(), crowd.getFilter(0), &polygon,
                                                 nearest.data());
        if (!crowd.requestMoveTarget(crowd.addAgent(start.data(), &params), polygon, nearest.data())) return false;
    }
    return true;
}

}  // namespace

int main() {
    std::string setting;
    std::cin >> setting;
    const std::vector<float> xs = read_list();
    const std::vector<float> zs = read_list();
    const std::vector<float> open = read_list();
    const std::vector<float> agents = read_list();
    const int count = static_cast<int>(agents.size() / 4);
    dtNavMesh mesh;
    dtCrowd crowd;
    if (!build(mesh, xs, zs, open) || !crowd.init(count, radius, &mesh) || !add_agents(crowd, agents, setting)) {
        std::cerr << "DetourCrowd refused the scene\n";
        return 1;
    }
    for (std::string word; std::cin >> word;) {
        const auto start = std::chrono::steady_clock::now();
        crowd.update(1.0F / 30, nullptr);
        std::vector<float> out{
            std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count()};
        for (int agent = 0; agent < count; ++agent)
            out.insert(out.end(), {crowd.getAgent(agent)->npos[0], crowd.getAgent(agent)->npos[2]});
        if (std::fwrite(out.data(), sizeof(float), out.size(), stdout) != out.size() || std::fflush(stdout) != 0)
            return 1;
    }
}
