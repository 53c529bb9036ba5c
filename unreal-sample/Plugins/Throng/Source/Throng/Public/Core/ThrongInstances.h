// Packs agents for drawing. Most become instances: a transform each, and the custom data that ThrongCrowd.ush reads.
// Those nearest to the viewer are set apart, for real skeletal meshes.
#pragma once

#include <algorithm>
#include <map>

#include "ThrongList.h"
#include "ThrongMarks.h"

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
    // From here on, fields of its throng_look.
    Variety = 22,
    SinceHit = 23,
    SinceDied = 24,
    Tint = 25,
    Effects = 26,
    HiddenParts = 27,
    Custom = 28,
    Count = 32,
};
}

// Those that share a machine go together, and so do those that have none.
inline std::vector<std::vector<uint32_t>> ByMachine(throng_content Content, Span<const uint32_t> Units) {
    std::map<uint32_t, std::vector<uint32_t>> Sharing;
    for (const uint32_t Unit : Units) {
        throng_unit_info Info{};
        uint32_t First = THRONG_NONE;
        throng_content_unit(Content, Unit, &Info, sizeof Info);
        if (Info.animated) throng_content_unit_sharing_machine(Content, Unit, &First);
        Sharing[First].push_back(Unit);
    }
    std::vector<std::vector<uint32_t>> Found(Sharing.size());
    std::transform(Sharing.begin(), Sharing.end(), Found.begin(), [](const auto& Entry) { return Entry.second; });
    return Found;
}

template <class Transform>
class Instances {
public:
    // The agents that one mesh draws.
    struct Group {
        std::vector<uint32_t> Units;
        // Null if they have no machine. They then have no pose, and go when they die.
        Bake Clips;
        // THRONG_POSE_LOCAL, for all joints. Only a group that has it sets agents apart.
        Plan Locals;
        size_t BoneCount = 0;
        // Whether it draws its agents' first turrets, and not their bodies. They must have no machine.
        bool bAims = false;

        std::vector<Transform> Transforms;
        std::vector<float> CustomData;
        std::vector<throng_entity> Near;
        std::vector<Transform> NearTransforms;
        // The bones of each near agent in turn, in their parents' spaces.
        std::vector<Transform> NearBones;
    };

    // At most so many agents are set apart, of those within so many metres of the viewer.
    size_t MostNear = 0;
    float NearDistance = 0;
    throng_vec3 Viewer{};
    // A bit for each team that it takes.
    uint32_t Teams = ~0U;
    // It takes only what this team sees through the fog of war.
    uint32_t SeenBy = THRONG_NONE;
    // So many of the dead outlast their agents. They sink after so many seconds, unless that is 0.
    size_t Corpses = 0;
    float CorpseSeconds = 0;

    std::vector<Group> Groups;
    Marks<Transform> Marked;

    // Starts again with no groups and no styles.
    Status Start(throng_content Content) {
        Groups.clear();
        Bakes.clear();
        GroupOfBake.clear();
        TeamColours.clear();
        Options = defaults(throng_draw_list_options_defaults);
        Options.level_sizes = &EverySize;
        Options.level_count = 1;
        Options.looks = true;
        Options.previous_records = true;
        throng_content_info About{};
        Status Done = throng_content_get_info(Content, &About, sizeof About);
        if (Done) Done = throng_draw_list_create(&Options, List.out());
        for (uint32_t Unit = 0; Done && Unit < About.units; ++Unit)
            Done = throng_draw_list_set_unit(List, Unit, false, 0);
        for (uint32_t Index = 0; Done && Index < About.teams; ++Index) {
            throng_team_info Team{};
            Done = throng_content_team(Content, Index, &Team, sizeof Team);
            TeamColours.push_back(Team.rgb[0] << 16 | Team.rgb[1] << 8 | Team.rgb[2]);
        }
        return Done;
    }

    // The unit types share a machine, or have none.
    Status AddGroup(throng_content Content, const std::vector<uint32_t>& Units, float FramesPerSecond) {
        Group Made;
        Made.Units = Units;
        throng_unit_info First{};
        Status Done = throng_content_unit(Content, Units.front(), &First, sizeof First);
        if (Done && First.animated) {
            Machine Shared;
            Done = throng_content_unit_machine(Content, Units.front(), Shared.out());
            if (Done) Done = throng_bake_create(Shared, FramesPerSecond, Made.Clips.out());
            if (!Done) return Done;
            Bakes.push_back(Made.Clips);
            GroupOfBake.push_back(Groups.size());
            for (const uint32_t Unit : Units) throng_draw_list_set_unit(List, Unit, true, 0);
        }
        if (Done) Groups.push_back(std::move(Made));
        return Done;
    }

    // Lets the last group's agents be set apart, as this character.
    Status AllowNear(throng_character Body) {
        throng_character_info Info{};
        const Status Done = throng_character_get_info(Body, &Info, sizeof Info);
        Groups.back().BoneCount = Info.joints;
        return Done ? throng_plan_create(Body, THRONG_POSE_LOCAL, nullptr, 0, Groups.back().Locals.out()) : Done.code;
    }

    // For styles, and for forgetting them after a load.
    throng_draw_list GetList() const { return List; }

    // After an error the groups are empty.
    Status Pack(World& From, float Alpha) {
        Marked.Clear();
        for (Group& Own : Groups) {
            Own.Transforms.clear();
            Own.CustomData.clear();
            Own.Near.clear();
            Own.NearTransforms.clear();
        }
        Found.clear();
        Status Done = FindAnimated(From, Alpha);
        if (Done) Done = FindProps(From, Alpha);
        if (!Done) return Done;
        SetNearestApart();
        for (const Seen& Agent : Found) {
            if (!Agent.Owner->bAims) Marked.Add(*Agent.Record, *Agent.Look, Viewer);
            if (Agent.bIsNear) {
                Agent.Owner->Near.push_back(Agent.Id);
                Agent.Owner->NearTransforms.push_back(Place(Agent));
            } else {
                AddInstance(Agent);
            }
        }
        for (Group& Own : Groups) {
            if (Done) Done = PoseNear(From, Own, Alpha);
        }
        return Done;
    }

private:
    struct Seen {
        Group* Owner;
        throng_entity Id;
        const throng_record* Record;
        // That of the frame before.
        const throng_record* Earlier;
        const throng_look* Look;
        bool bIsNear = false;
    };

    static constexpr float EverySize = 0;
    static constexpr float SinkSeconds = 6;

    // The engine culls instances and picks their levels, so the list gets a camera that sees the whole world.
    Status FindAnimated(World& From, float Alpha) {
        constexpr float Tiny = 1e-7F;
        constexpr float Everything[16] = {Tiny, 0, 0, 0, 0, Tiny, 0, 0, 0, 0, Tiny, 0, 0, 0, 0, 1};
        if (Options.corpses != Corpses || Options.seen_by != SeenBy) {
            Options.corpses = Corpses;
            Options.seen_by = SeenBy;
            const Status Changed = throng_draw_list_set_options(List, &Options);
            if (!Changed) return Changed;
        }
        throng_draw_list_info All{};
        Status Done = throng_draw_list_update(List, From, {}, Everything, Bakes.data(), Bakes.size(), Alpha);
        if (Done) Done = throng_draw_list_get_info(List, &All, sizeof All);
        if (!Done) return Done;
        for (const throng_draw_batch& Batch : ListedStructs<throng_draw_batch>(throng_draw_list_batches, List)) {
            for (size_t At = 0; At < Batch.count; ++At) {
                const size_t Index = Batch.first + At;
                Take({&Groups[GroupOfBake[Batch.bake]], Batch.agents[At], &All.records[Index],
                      &All.previous_records[Index], &All.looks[Index]});
            }
        }
        return Done;
    }

    Status FindProps(World& From, float Alpha) {
        auto Filter = defaults(throng_filter_defaults);
        Filter.seen_by_bit = team_bit(SeenBy);
        std::vector<throng_entity> Agents;
        std::vector<throng_entity> OfUnit;
        std::vector<Group*> Owners;
        for (Group& Own : Groups) {
            if (Own.Clips) continue;
            for (const uint32_t Unit : Own.Units) {
                Filter.unit = Unit;
                const Status Selected = From.select({}, Filter, OfUnit);
                if (!Selected) return Selected;
                Agents.insert(Agents.end(), OfUnit.begin(), OfUnit.end());
            }
            Owners.resize(Agents.size(), &Own);
        }
        Props.resize(Agents.size());
        Status Done =
            throng_draw_list_props(List, From, Agents.data(), Agents.size(), Alpha, Props.data(), Props.size());
        for (size_t At = 0; Done && At < Props.size(); ++At) {
            if (Owners[At]->bAims) Done = Aim(From, Agents[At], Alpha, Props[At].record);
            Take({Owners[At], Agents[At], &Props[At].record, &Props[At].record, &Props[At].look});
        }
        return Done;
    }

    static Status Aim(World& From, throng_entity Agent, float Alpha, throng_record& Record) {
        throng_turret Turret{};
        const Status Done = throng_world_read_turrets(From, &Agent, 1, "", Alpha, &Turret, sizeof Turret);
        const float Yaw = std::atan2(Record.facing[0], Record.facing[1]) + Turret.yaw;
        Record.facing[0] = std::sin(Yaw);
        Record.facing[1] = std::cos(Yaw);
        return Done;
    }

    void Take(const Seen& Agent) {
        const bool bIsWanted = (Teams >> static_cast<uint32_t>(Agent.Record->team) & 1U) != 0;
        if (bIsWanted && Agent.Record->scale > 0 && Sunk(*Agent.Look) < 1) Found.push_back(Agent);
    }

    // From 0 to 1.
    float Sunk(const throng_look& Look) const {
        return CorpseSeconds > 0 ? std::max(Look.since_died - CorpseSeconds, 0.0F) / SinkSeconds : 0;
    }

    // The dead stay instances, as the world forgets them before they are last drawn.
    void SetNearestApart() {
        const auto Squared = [&](const Seen* Agent) {
            const throng_vec3& Own = Agent->Record->position;
            const throng_vec3 Gap{Own.x - Viewer.x, Own.y - Viewer.y, Own.z - Viewer.z};
            return Gap.x * Gap.x + Gap.y * Gap.y + Gap.z * Gap.z;
        };
        std::vector<Seen*> Close;
        for (Seen& Agent : Found) {
            const bool bMayBe = MostNear > 0 && Agent.Owner->Locals && Agent.Look->since_died < 0;
            if (bMayBe && Squared(&Agent) <= NearDistance * NearDistance) Close.push_back(&Agent);
        }
        std::stable_sort(Close.begin(), Close.end(), [&](Seen* A, Seen* B) { return Squared(A) < Squared(B); });
        Close.resize(std::min(Close.size(), MostNear));
        for (Seen* Agent : Close) Agent->bIsNear = true;
    }

    Status PoseNear(World& From, Group& Own, float Alpha) {
        Poses.resize(Own.Near.size() * Own.BoneCount);
        Own.NearBones.resize(Poses.size());
        if (Poses.empty()) return THRONG_OK;
        const Span<float> Floats(reinterpret_cast<float*>(Poses.data()), 10 * Poses.size());
        const Status Done = From.poses(Own.Near, Alpha, Own.Locals, THRONG_SPACE_MODEL, Floats);
        if (Done) std::transform(Poses.begin(), Poses.end(), Own.NearBones.begin(), PoseToUnreal<Transform>);
        return Done;
    }

    // Each of the dead turns its own way as it falls, so that a rank does not lie in a row.
    Transform Place(const Seen& Agent) const {
        const throng_record& Record = *Agent.Record;
        const throng_look& Look = *Agent.Look;
        const float Fallen = std::clamp(Look.since_died / 0.7F, 0.0F, 1.0F);
        const float Turn = 3 * (std::fmod(61 * Look.variety, 1.0F) - 0.5F) * Fallen;
        throng_vec3 Feet = Record.position;
        Feet.y -= 0.3F * Sunk(Look) * Look.height;
        const float Yaw = std::atan2(Record.facing[0], Record.facing[1]) + Turn;
        return Upright<Transform>(Feet, Yaw, {Record.scale, Record.scale, Record.scale});
    }

    void AddInstance(const Seen& Agent) const {
        const throng_record& Record = *Agent.Record;
        const throng_record& Earlier = *Agent.Earlier;
        const throng_look& Look = *Agent.Look;
        Agent.Owner->Transforms.push_back(Place(Agent));
        std::vector<float>& All = Agent.Owner->CustomData;
        All.resize(All.size() + CustomSlot::Count);
        float* Data = &All[All.size() - CustomSlot::Count];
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
        Data[CustomSlot::Variety] = Look.variety;
        Data[CustomSlot::SinceHit] = Look.since_hit;
        Data[CustomSlot::SinceDied] = Look.since_died;
        Data[CustomSlot::Tint] = Look.tint;
        Data[CustomSlot::Effects] = Look.effects;
        Data[CustomSlot::HiddenParts] = Look.hidden_parts;
        std::copy_n(Look.custom, 4, Data + CustomSlot::Custom);
    }

    DrawList List;
    throng_draw_list_options Options{};
    std::vector<throng_bake> Bakes;
    std::vector<size_t> GroupOfBake;
    // 0xRRGGBB for each team.
    std::vector<uint32_t> TeamColours;
    std::vector<Seen> Found;
    std::vector<throng_prop> Props;
    std::vector<throng_transform> Poses;
};

}  // namespace throng::unreal
