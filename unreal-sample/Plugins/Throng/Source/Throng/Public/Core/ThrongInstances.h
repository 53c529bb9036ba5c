// Packs agents as instances: a transform each, and the custom data that ThrongCrowd.ush reads.
#pragma once

#include "ThrongSpace.h"

namespace throng::unreal {

template <class Transform>
class Instances {
public:
    // Four frames, their four weights, the team, and the share of full health.
    static constexpr int CustomFloats = 10;

    std::vector<Transform> Transforms;
    std::vector<float> CustomData;

    // Takes the agents of some unit types, which share the bake's machine. After an error there are none.
    Status Pack(World& From, Span<const uint32_t> Units, uint32_t Teams, throng_bake Bake, float Alpha) {
        Transforms.clear();
        CustomData.clear();
        auto Filter = defaults(throng_filter_defaults);
        Filter.teams = Teams;
        Filter.dying = true;
        for (const uint32_t Unit : Units) {
            Filter.unit = Unit;
            Status Done = From.select({}, Filter, Agents);
            Records.resize(Agents.size());
            if (Done) Done = From.records(Agents, Alpha, Bake, Records);
            if (!Done) {
                Transforms.clear();
                CustomData.clear();
                return Done;
            }
            for (const throng_record& Record : Records) Add(Record);
        }
        return THRONG_OK;
    }

private:
    void Add(const throng_record& Record) {
        const float Half = 0.5F * std::atan2(Record.facing[0], Record.facing[1]);
        Transforms.push_back(PoseToUnreal<Transform>(
            {Record.position, {0, std::sin(Half), 0, std::cos(Half)}, {Record.scale, Record.scale, Record.scale}}));
        CustomData.insert(CustomData.end(), Record.frames, Record.frames + 4);
        CustomData.insert(CustomData.end(), Record.weights, Record.weights + 4);
        CustomData.insert(CustomData.end(), {Record.team, Record.health});
    }

    std::vector<throng_entity> Agents;
    std::vector<throng_record> Records;
};

}  // namespace throng::unreal
