// Times Recast, Detour and DetourCrowd for navgrid-bench, with navgrid's default body and cell.
//
// Reads "level" or "crowd"; the number of triangles and their corners; the number of routes with
// their starts and goals; and for a crowd the frames to skip and to time. Prints one line of numbers, which `mod.rs` names.

#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr float CELL = 0.25F, CELL_HEIGHT = 0.1F;
constexpr float RADIUS = 0.4F, HEIGHT = 1.8F, STEP = 0.4F, SLOPE = 45.0F;
constexpr float SNAP[3] = {1.0F, 1.0F, 1.0F};
constexpr int ROUNDS = 15;

struct Route {
    float start[3], goal[3];
};

struct Built {
    unsigned char* data = nullptr;
    int bytes = 0;
};

void require(bool holds, const char* step) {
    if (!holds) {
        std::cerr << "Recast failed at " << step << '\n';
        std::exit(1);
    }
}

template <class Work>
double seconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
double best_seconds_of(Work work) {
    double best = HUGE_VAL;
    for (int round = 0; round < ROUNDS; ++round) best = std::min(best, seconds_of(work));
    return best;
}

// From triangles to one tile with its detail mesh, with the settings of Recast's own demo.
Built build(const std::vector<float>& corners) {
    const int count = static_cast<int>(corners.size() / 3);
    const int height = static_cast<int>(std::lround(HEIGHT / CELL_HEIGHT));
    const int climb = static_cast<int>(std::lround(STEP / CELL_HEIGHT));
    std::vector<int> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<unsigned char> areas(count / 3);
    rcContext context(false);
    float low[3], high[3];
    int width = 0, depth = 0;
    rcCalcBounds(corners.data(), count, low, high);
    rcCalcGridSize(low, high, CELL, &width, &depth);

    rcHeightfield* solid = rcAllocHeightfield();
    require(rcCreateHeightfield(&context, *solid, width, depth, low, high, CELL, CELL_HEIGHT), "the heightfield");
    rcMarkWalkableTriangles(&context, SLOPE, corners.data(), count, indices.data(), count / 3, areas.data());
    require(rcRasterizeTriangles(&context, corners.data(), areas.data(), count / 3, *solid, climb), "the voxels");
    rcFilterLowHangingWalkableObstacles(&context, climb, *solid);
    rcFilterLedgeSpans(&context, height, climb, *solid);
    rcFilterWalkableLowHeightSpans(&context, height, *solid);

    rcCompactHeightfield* open = rcAllocCompactHeightfield();
    rcContourSet* contours = rcAllocContourSet();
    rcPolyMesh* mesh = rcAllocPolyMesh();
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    require(rcBuildCompactHeightfield(&context, height, climb, *solid, *open)
                && rcErodeWalkableArea(&context, static_cast<int>(std::ceil(RADIUS / CELL)), *open)
                && rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, 0, 8 * 8, 20 * 20),
            "the regions");
    require(rcBuildContours(&context, *open, 1.3F, static_cast<int>(12.0F / CELL), *contours)
                && rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *mesh)
                && rcBuildPolyMeshDetail(&context, *mesh, *open, 6.0F * CELL, CELL_HEIGHT, *detail),
            "the polygons");
    std::fill_n(mesh->flags, mesh->npolys, 1);

    dtNavMeshCreateParams tile{};
    tile.verts = mesh->verts, tile.vertCount = mesh->nverts;
    tile.polys = mesh->polys, tile.polyCount = mesh->npolys, tile.nvp = mesh->nvp;
    tile.polyAreas = mesh->areas, tile.polyFlags = mesh->flags;
    tile.detailMeshes = detail->meshes;
    tile.detailVerts = detail->verts, tile.detailVertsCount = detail->nverts;
    tile.detailTris = detail->tris, tile.detailTriCount = detail->ntris;
    tile.walkableHeight = HEIGHT, tile.walkableRadius = RADIUS, tile.walkableClimb = STEP;
    tile.cs = CELL, tile.ch = CELL_HEIGHT, tile.buildBvTree = true;
    dtVcopy(tile.bmin, mesh->bmin);
    dtVcopy(tile.bmax, mesh->bmax);
    Built built;
    require(dtCreateNavMeshData(&tile, &built.data, &built.bytes), "the tile");

    rcFreePolyMeshDetail(detail);
    rcFreePolyMesh(mesh);
    rcFreeContourSet(contours);
    rcFreeCompactHeightfield(open);
    rcFreeHeightField(solid);
    return built;
}

// Snaps both ends, finds the polygons between them, and pulls the path straight.
bool find_path(const dtNavMeshQuery& query, const Route& route) {
    constexpr int MOST = 4096;
    static std::array<dtPolyRef, MOST> corridor;
    static std::array<float, 3 * MOST> points;
    const dtQueryFilter filter;
    dtPolyRef first = 0, last = 0;
    Route snapped{};
    int polygons = 0, corners = 0;
    query.findNearestPoly(route.start, SNAP, &filter, &first, snapped.start);
    query.findNearestPoly(route.goal, SNAP, &filter, &last, snapped.goal);
    query.findPath(first, last, snapped.start, snapped.goal, &filter, corridor.data(), &polygons, MOST);
    if (polygons == 0 || corridor[polygons - 1] != last) return false;
    query.findStraightPath(snapped.start, snapped.goal, corridor.data(), polygons, points.data(), nullptr, nullptr,
                           &corners, MOST);
    return corners > 0;
}

void time_level(const std::vector<float>& corners, const dtNavMesh& mesh, int bytes, const std::vector<Route>& routes) {
    dtNavMeshQuery query;
    require(dtStatusSucceed(query.init(&mesh, 65535)), "the query");
    long found = 0;
    const double searching = best_seconds_of([&] {
        found = std::count_if(routes.begin(), routes.end(), [&](const Route& route) { return find_path(query, route); });
    });
    const double building = best_seconds_of([&] { dtFree(build(corners).data); });
    std::cout << building << ' ' << searching / routes.size() << ' ' << bytes << ' ' << found << '\n';
}

// Medium avoidance, a short sight and quick acceleration are what it does best with here.
void time_crowd(dtNavMesh& mesh, const std::vector<Route>& routes, int warm_up, int timed) {
    const int count = static_cast<int>(routes.size());
    dtCrowd crowd;
    require(crowd.init(count, RADIUS, &mesh), "the crowd");
    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F, avoidance.adaptiveDivs = 5, avoidance.adaptiveRings = 2, avoidance.adaptiveDepth = 2;
    crowd.setObstacleAvoidanceParams(0, &avoidance);

    dtCrowdAgentParams body{};
    body.radius = RADIUS, body.height = HEIGHT, body.maxSpeed = 3.0F, body.maxAcceleration = 20.0F;
    body.collisionQueryRange = 1.6F, body.pathOptimizationRange = 30.0F * RADIUS, body.separationWeight = 2.0F;
    body.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    for (const Route& route : routes) {
        dtPolyRef polygon = 0;
        float goal[3] = {};
        crowd.getNavMeshQuery()->findNearestPoly(route.goal, SNAP, crowd.getFilter(0), &polygon, goal);
        crowd.requestMoveTarget(crowd.addAgent(route.start, &body), polygon, goal);
    }
    const auto run = [&](int frames) {
        for (int frame = 0; frame < frames; ++frame) crowd.update(1.0F / 60.0F, nullptr);
    };
    run(warm_up);
    const double seconds = seconds_of([&] { run(timed); });
    double speed = 0.0;
    for (int agent = 0; agent < count; ++agent) speed += dtVlen(crowd.getAgent(agent)->vel);
    std::cout << seconds / timed / count << ' ' << speed / count << '\n';
}

}  // namespace

int main() {
    std::string job;
    std::size_t count = 0;
    std::cin >> job >> count;
    std::vector<float> corners(9 * count);
    for (float& number : corners) std::cin >> number;
    std::cin >> count;
    std::vector<Route> routes(count);
    for (Route& route : routes) {
        for (float& number : route.start) std::cin >> number;
        for (float& number : route.goal) std::cin >> number;
    }
    int warm_up = 0, timed = 0;
    if (job == "crowd") std::cin >> warm_up >> timed;
    require(!std::cin.fail(), "reading its input");

    const Built built = build(corners);
    dtNavMesh mesh;
    require(dtStatusSucceed(mesh.init(built.data, built.bytes, DT_TILE_FREE_DATA)), "the mesh");
    if (job == "crowd") {
        time_crowd(mesh, routes, warm_up, timed);
    } else {
        time_level(corners, mesh, built.bytes, routes);
    }
}
