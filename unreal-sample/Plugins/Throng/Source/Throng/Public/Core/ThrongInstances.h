// Packs agents for drawing. Most become instances: a transform each, and the custom data that ThrongCrowd.ush reads.
// Those nearest to the viewer are set apart, for real skeletal meshes.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "ThrongSpace.h"

namespace throng::unreal {

// Where each part of an instance's custom data starts.
namespace CustomSlot {
enum : int {
    Frames = 0,
    Shares = 4,
    Team = 8,
    // The share of full health.
    Health = 9,
    // For motion vectors: the pose in the frame before, and the way back to where it then stood.
    FramesBefore = 10,
    SharesBefore = 14,
    WayBack = 18,
    // The team's colour, as 0xRRGGBB.
    Colour = 21,
    Count = 22,
};
}

template <class Transform>
class Instances {
public:
    static constexpr int CustomFloats = CustomSlot::Count;

    // At most so many agents are set apart, of those within so many metres of the viewer.
    size_t MostNear = 0;
    float NearDistance = 0;
    throng_vec3 Viewer{};
    // It takes only what this team sees through the fog of war.
    uint32_t SeenBy = THRONG_NONE;
    // 0xRRGGBB for each team.
    std::vector<uint32_t> TeamColours;

    std::vector<Transform> Transforms;
    std::vector<float> CustomData;
    std::vector<throng_entity> Near;
    std::vector<Transform> NearTransforms;

    // Takes the agents of some unit types, which share the bake's machine. With no bake they have no pose, as
    // buildings do, and go when they die. After an error there are none.
    Status Pack(World& From, Span<const uint32_t> Units, uint32_t Teams, throng_bake Bake, float Alpha) {
        std::swap(Now, Before);
        const Status Done = Read(From, Units, Teams, Bake, Alpha);
        if (!Done) Now = {};
        Transforms.clear();
        CustomData.clear();
        Near.clear();
        NearTransforms.clear();
        const std::vector<size_t> Apart = Nearest();
        const std::vector<const throng_record*> Earlier = EarlierRecords();
        for (size_t At = 0; At < Now.Agents.size(); ++At) {
            if (std::binary_search(Apart.begin(), Apart.end(), At)) {
                Near.push_back(Now.Agents[At]);
                NearTransforms.push_back(Place(Now.Records[At]));
            } else {
                Add(Now.Records[At], *Earlier[At]);
            }
        }
        return Done;
    }

    // The bones of each near agent in turn, in their parents' spaces. The plan is THRONG_POSE_LOCAL, for all joints.
    Status PoseNear(World& From, throng_plan Locals, size_t BoneCount, float Alpha, std::vector<Transform>& Bones) {
        Poses.resize(Near.size() * BoneCount);
        const Span<float> Floats(reinterpret_cast<float*>(Poses.data()), 10 * Poses.size());
        const Status Done = From.poses(Near, Alpha, Locals, THRONG_SPACE_MODEL, Floats);
        Bones.resize(Done ? Poses.size() : 0);
        if (Done) std::transform(Poses.begin(), Poses.end(), Bones.begin(), PoseToUnreal<Transform>);
        return Done;
    }

private:
    struct Frame {
        std::vector<throng_entity> Agents;
        std::vector<throng_record> Records;
    };

    Status Read(World& From, Span<const uint32_t> Units, uint32_t Teams, throng_bake Bake, float Alpha) {
        Now.Agents.clear();
        auto Filter = defaults(throng_filter_defaults);
        Filter.teams = Teams;
        Filter.dying = Bake.id != 0;
        Filter.seen_by_bit = team_bit(SeenBy);
        for (const uint32_t Unit : Units) {
            Filter.unit = Unit;
            const Status Done = From.select({}, Filter, OfUnit);
            if (!Done) return Done;
            Now.Agents.insert(Now.Agents.end(), OfUnit.begin(), OfUnit.end());
        }
        Now.Records.resize(Now.Agents.size());
        if (Now.Agents.empty()) return THRONG_OK;
        return Bake.id != 0 ? From.records(Now.Agents, Alpha, Bake, Now.Records) : ReadPlaces(From);
    }

    Status ReadPlaces(World& From) {
        std::vector<throng_agent> Found(Now.Agents.size());
        const Status Done =
            throng_world_read_agents(From, Now.Agents.data(), Found.size(), Found.data(), sizeof(throng_agent));
        std::transform(Found.begin(), Found.end(), Now.Records.begin(), [](const throng_agent& Own) {
            return throng_record{
                Own.position, 1, {std::sin(Own.yaw), std::cos(Own.yaw)}, static_cast<float>(Own.team), 1, {}, {}};
        });
        return Done;
    }

    // Their places in the list, in rising order.
    std::vector<size_t> Nearest() const {
        const auto Squared = [&](size_t At) {
            const throng_vec3& Own = Now.Records[At].position;
            const throng_vec3 Gap{Own.x - Viewer.x, Own.y - Viewer.y, Own.z - Viewer.z};
            return Gap.x * Gap.x + Gap.y * Gap.y + Gap.z * Gap.z;
        };
        std::vector<size_t> Found;
        for (size_t At = 0; MostNear > 0 && At < Now.Agents.size(); ++At) {
            if (Squared(At) <= NearDistance * NearDistance) Found.push_back(At);
        }
        std::stable_sort(Found.begin(), Found.end(), [&](size_t A, size_t B) { return Squared(A) < Squared(B); });
        Found.resize(std::min(Found.size(), MostNear));
        std::sort(Found.begin(), Found.end());
        return Found;
    }

    // Each agent's record of the frame before, or for a newcomer that of this one.
    std::vector<const throng_record*> EarlierRecords() const {
        // Few agents change their place in the list from one frame to the next, so only those are looked up.
        const auto Stayed = [&](size_t At) {
            return At < Now.Agents.size() && At < Before.Agents.size() && Now.Agents[At] == Before.Agents[At];
        };
        std::unordered_map<throng_entity, const throng_record*> Moved;
        for (size_t At = 0; At < Before.Agents.size(); ++At) {
            if (!Stayed(At)) Moved.emplace(Before.Agents[At], &Before.Records[At]);
        }
        std::vector<const throng_record*> Found(Now.Agents.size());
        for (size_t At = 0; At < Found.size(); ++At) {
            if (Stayed(At)) {
                Found[At] = &Before.Records[At];
            } else {
                const auto Entry = Moved.find(Now.Agents[At]);
                Found[At] = Entry == Moved.end() ? &Now.Records[At] : Entry->second;
            }
        }
        return Found;
    }

    static Transform Place(const throng_record& Record) {
        const float Half = 0.5F * std::atan2(Record.facing[0], Record.facing[1]);
        return PoseToUnreal<Transform>(
            {Record.position, {0, std::sin(Half), 0, std::cos(Half)}, {Record.scale, Record.scale, Record.scale}});
    }

    void Add(const throng_record& Record, const throng_record& Earlier) {
        Transforms.push_back(Place(Record));
        CustomData.resize(CustomData.size() + CustomFloats);
        float* Data = &CustomData[CustomData.size() - CustomFloats];
        std::copy_n(Record.frames, 4, Data + CustomSlot::Frames);
        std::copy_n(Record.weights, 4, Data + CustomSlot::Shares);
        Data[CustomSlot::Team] = Record.team;
        Data[CustomSlot::Health] = Record.health;
        std::copy_n(Earlier.frames, 4, Data + CustomSlot::FramesBefore);
        std::copy_n(Earlier.weights, 4, Data + CustomSlot::SharesBefore);
        const auto Back = ToUnreal<decltype(Transform().GetTranslation())>({Earlier.position.x - Record.position.x,
                                                                            Earlier.position.y - Record.position.y,
                                                                            Earlier.position.z - Record.position.z});
        Data[CustomSlot::WayBack] = static_cast<float>(Back.X);
        Data[CustomSlot::WayBack + 1] = static_cast<float>(Back.Y);
        Data[CustomSlot::WayBack + 2] = static_cast<float>(Back.Z);
        const auto Team = static_cast<size_t>(Record.team);
        Data[CustomSlot::Colour] = static_cast<float>(Team < TeamColours.size() ? TeamColours[Team] : 0xFFFFFFU);
    }

    Frame Now;
    Frame Before;
    std::vector<throng_entity> OfUnit;
    std::vector<throng_transform> Poses;
};

}  // namespace throng::unreal
