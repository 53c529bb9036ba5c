// Times Detour's routes on a baked level: detour_routes LEVEL.obj LEVEL.routes ROUNDS
//
// The level's triangles are Recast's detail meshes, so those that share a vertex make one of its polygons. In place of
// the level it takes a Moving AI map, which Recast bakes with its usual settings. For each
// route it runs findNearestPoly on both ends, findPath and findStraightPath. It prints the microseconds of a route in
// the best round, those of the last two calls alone, and how many routes are as long as the file says.
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

using Point = std::array<float, 3>;
using Polygon = std::vector<int>;

constexpr int most_corners = 6;
constexpr float unit = 0.01F;
constexpr unsigned short nothing = 0xffff;
constexpr unsigned short no_neighbour = 0x800f;

struct Route {
    Point from, to;
    float length;
    dtPolyRef first = 0, last = 0;
};

float turn(const Point& a, const Point& b, const Point& c) {
    return (b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0]);
}

// The convex hull on the ground plane, wound as Detour wants it.
std::vector<Point> hull(std::vector<Point> points) {
    std::sort(points.begin(), points.end(),
              [](const Point& a, const Point& b) { return std::make_pair(a[0], a[2]) < std::make_pair(b[0], b[2]); });
    std::vector<Point> corners;
    for (int half = 0; half < 2; ++half) {
        const size_t start = corners.size();
        for (const Point& point : points) {
            while (corners.size() >= start + 2 && turn(corners[corners.size() - 2], corners.back(), point) > -0.02F)
                corners.pop_back();
            corners.push_back(point);
        }
        corners.pop_back();
        std::reverse(points.begin(), points.end());
    }
    return corners;
}

std::vector<std::vector<Point>> read_polygons(const char* path) {
    std::ifstream file(path);
    std::vector<Point> points;
    std::vector<size_t> groups;
    const auto root = [&](size_t at) {
        while (groups[at] != at) at = groups[at];
        return at;
    };
    for (std::string kind; file >> kind;) {
        Point numbers{};
        file >> numbers[0] >> numbers[1] >> numbers[2];
        if (kind == "v") {
            groups.push_back(points.size());
            points.push_back(numbers);
            continue;
        }
        for (const float corner : numbers)
            groups[root(static_cast<size_t>(corner) - 1)] = root(static_cast<size_t>(numbers[0]) - 1);
    }
    std::map<size_t, std::vector<Point>> by_group;
    for (size_t at = 0; at < points.size(); ++at) by_group[root(at)].push_back(points[at]);
    std::vector<std::vector<Point>> polygons;
    for (const auto& group : by_group) {
        const std::vector<Point> corners = hull(group.second);
        if (corners.size() >= 3 && corners.size() <= most_corners) polygons.push_back(corners);
    }
    return polygons;
}

bool finish(dtNavMesh& mesh, dtNavMeshCreateParams& params) {
    params.nvp = most_corners;
    params.walkableHeight = 2;
    params.walkableRadius = 0.5F;
    params.walkableClimb = 0.7F;
    params.buildBvTree = true;
    unsigned char* data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

bool build(dtNavMesh& mesh, const std::vector<std::vector<Point>>& outlines) {
    dtNavMeshCreateParams params{};
    std::vector<Point> points;
    std::vector<Polygon> polygons;
    std::map<std::pair<int, int>, unsigned short> owners;
    for (const auto& outline : outlines) {
        Polygon polygon;
        for (const Point& corner : outline) {
            const auto known = std::find_if(points.begin(), points.end(), [&](const Point& other) {
                return std::hypot(other[0] - corner[0], other[2] - corner[2]) < unit &&
                       std::abs(other[1] - corner[1]) < 1;
            });
            polygon.push_back(static_cast<int>(known - points.begin()));
            if (known == points.end()) points.push_back(corner);
        }
        for (size_t at = 0; at < polygon.size(); ++at)
            owners[{polygon[at], polygon[(at + 1) % polygon.size()]}] = static_cast<unsigned short>(polygons.size());
        polygons.push_back(polygon);
    }
    for (size_t axis = 0; axis < 3; ++axis) {
        const auto ends = std::minmax_element(points.begin(), points.end(),
                                              [&](const Point& a, const Point& b) { return a[axis] < b[axis]; });
        params.bmin[axis] = (*ends.first)[axis];
        params.bmax[axis] = (*ends.second)[axis];
    }
    std::vector<unsigned short> vertices;
    for (const Point& point : points) {
        for (size_t axis = 0; axis < 3; ++axis)
            vertices.push_back(static_cast<unsigned short>(std::lround((point[axis] - params.bmin[axis]) / unit)));
    }
    std::vector<unsigned short> words(polygons.size() * 2 * most_corners, nothing);
    for (size_t index = 0; index < polygons.size(); ++index) {
        const Polygon& polygon = polygons[index];
        for (size_t at = 0; at < polygon.size(); ++at) {
            const auto beyond = owners.find({polygon[(at + 1) % polygon.size()], polygon[at]});
            words[index * 2 * most_corners + at] = static_cast<unsigned short>(polygon[at]);
            words[(index * 2 + 1) * most_corners + at] = beyond == owners.end() ? no_neighbour : beyond->second;
        }
    }
    const std::vector<unsigned short> flags(polygons.size(), 1);
    const std::vector<unsigned char> areas(polygons.size(), 0);
    params.verts = vertices.data();
    params.vertCount = static_cast<int>(points.size());
    params.polys = words.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = static_cast<int>(polygons.size());
    params.cs = params.ch = unit;
    return finish(mesh, params);
}

// A cell of the map is a metre wide, and has two of Recast's each way, so that doors of one cell stay open.
bool bake(dtNavMesh& mesh, const char* path) {
    constexpr int fine = 2;
    std::ifstream file(path);
    std::string word;
    int rows = 0;
    int columns = 0;
    file >> word >> word >> word >> rows >> word >> columns >> word;
    const Point low{0, -1, 0};
    const Point high{static_cast<float>(columns), 3, static_cast<float>(rows)};
    rcContext context(false);
    rcHeightfield& field = *rcAllocHeightfield();
    rcCreateHeightfield(&context, field, fine * columns, fine * rows, low.data(), high.data(), 1.0F / fine, 0.25F);
    for (int z = 0; z < fine * rows; ++z) {
        if (z % fine == 0) file >> word;
        for (int x = 0; x < fine * columns; ++x)
            if (word[x / fine] == '.') rcAddSpan(&context, field, x, z, 0, 4, RC_WALKABLE_AREA, 1);
    }
    rcCompactHeightfield& compact = *rcAllocCompactHeightfield();
    rcContourSet& contours = *rcAllocContourSet();
    rcPolyMesh& polygons = *rcAllocPolyMesh();
    if (!rcBuildCompactHeightfield(&context, 8, 2, field, compact) || !rcBuildDistanceField(&context, compact) ||
        !rcBuildRegions(&context, compact, 0, 8, 400) || !rcBuildContours(&context, compact, 1.3F, 0, contours) ||
        !rcBuildPolyMesh(&context, contours, most_corners, polygons))
        return false;
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams params{};
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyFlags = polygons.flags;
    params.polyAreas = polygons.areas;
    params.polyCount = polygons.npolys;
    std::copy_n(polygons.bmin, 3, params.bmin);
    std::copy_n(polygons.bmax, 3, params.bmax);
    params.cs = polygons.cs;
    params.ch = polygons.ch;
    return finish(mesh, params);
}

// Returns its length on the ground plane.
float find(const dtNavMeshQuery& query, Route& route, bool locate) {
    constexpr int most = 512;
    static std::array<dtPolyRef, most> path;
    static std::array<Point, most> corners;
    const dtQueryFilter filter;
    const Point reach{0.5F, 1.5F, 0.5F};
    if (locate) {
        query.findNearestPoly(route.from.data(), reach.data(), &filter, &route.first, nullptr);
        query.findNearestPoly(route.to.data(), reach.data(), &filter, &route.last, nullptr);
    }
    int count = 0;
    query.findPath(route.first, route.last, route.from.data(), route.to.data(), &filter, path.data(), &count, most);
    query.findStraightPath(route.from.data(), route.to.data(), path.data(), count, corners[0].data(), nullptr, nullptr,
                           &count, most);
    float length = 0;
    for (int at = 1; at < count; ++at) {
        const float x = corners[at][0] - corners[at - 1][0];
        const float z = corners[at][2] - corners[at - 1][2];
        length += std::sqrt(x * x + z * z);
    }
    return length;
}

}  // namespace

int main(int argc, char** argv) {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    if (argc != 4) return 1;
    const bool is_map = std::filesystem::path(argv[1]).extension() == ".map";
    const bool is_built = is_map ? bake(mesh, argv[1]) : build(mesh, read_polygons(argv[1]));
    if (!is_built || dtStatusFailed(query.init(&mesh, 32768))) return 1;
    std::vector<Route> routes;
    std::ifstream file(argv[2]);
    for (Route own{};
         file >> own.from[0] >> own.from[1] >> own.from[2] >> own.to[0] >> own.to[1] >> own.to[2] >> own.length;)
        if (own.length >= 0) routes.push_back(own);
    int alike = 0;
    for (Route& route : routes)
        alike += std::abs(find(query, route, true) - route.length) < 0.03F * route.length + 0.1F;
    for (const bool locate : {true, false}) {
        double best = 1e9;
        for (int round = std::stoi(argv[3]); round > 0; --round) {
            const auto start = std::chrono::steady_clock::now();
            for (Route& route : routes) find(query, route, locate);
            best = std::min(
                best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
        }
        std::printf("%f ", best / static_cast<double>(routes.size()));
    }
    std::printf("%d\n", alike);
}
