// One character, built from an engine's bones and clips, with a machine that poses it.
#pragma once

#include <algorithm>
#include <string>

#include "ThrongSpace.h"

namespace throng::unreal {

template <class Transform>
class Rig {
public:
    struct Bone {
        std::string Name;
        // -1 for the root.
        int Parent;
        Transform Rest;
    };

    static constexpr double SamplesASecond = 30;

    Machine Definition;
    MachineInstance Instance;

    Status SetBones(const std::vector<Bone>& Bones) {
        std::vector<throng_joint> Joints;
        Joints.reserve(Bones.size());
        for (const Bone& Own : Bones)
            Joints.push_back({Own.Name.c_str(), static_cast<uint32_t>(Own.Parent), PoseToThrong(Own.Rest)});
        Instance.reset();
        Pose.resize(Bones.size());
        const Status Done =
            throng_character_create(Joints.data(), Joints.size(), sizeof(throng_joint), nullptr, 0, 0, Body.out());
        return Done ? throng_plan_create(Body, THRONG_POSE_LOCAL, nullptr, 0, Locals.out()) : Done.code;
    }

    // `Sample(Bone, Seconds)` gives a bone's transform in its parent's space.
    template <class Sampler>
    Status AddClip(const std::string& Name, double Seconds, Sampler&& Sample) {
        const size_t Steps = static_cast<size_t>(std::max(std::ceil(Seconds * SamplesASecond - 1e-3), 1.0));
        std::vector<float> Times(Steps + 1);
        std::vector<std::vector<float>> Values(3 * Pose.size());
        for (size_t Key = 0; Key <= Steps; ++Key) {
            Times[Key] = static_cast<float>(Seconds * static_cast<double>(Key) / static_cast<double>(Steps));
            for (size_t Joint = 0; Joint < Pose.size(); ++Joint) {
                const auto [Place, Turn, Scale] = PoseToThrong(Sample(static_cast<int>(Joint), Times[Key]));
                std::vector<float>* Channels = &Values[3 * Joint];
                Channels[0].insert(Channels[0].end(), {Place.x, Place.y, Place.z});
                Channels[1].insert(Channels[1].end(), Turn, Turn + 4);
                Channels[2].insert(Channels[2].end(), {Scale.x, Scale.y, Scale.z});
            }
        }
        std::vector<throng_track> Tracks;
        for (uint32_t At = 0; At < Values.size(); ++At)
            Tracks.push_back({At / 3, At % 3, THRONG_INTERPOLATION_LINEAR, Times.data(), Times.size(),
                              Values[At].data(), Values[At].size()});
        return throng_character_add_clip(Body, Name.c_str(), Tracks.data(), Tracks.size(), sizeof(throng_track),
                                         nullptr);
    }

    // The definition is TOML. `Who` stands for it in error messages.
    Status Start(const std::string& Who, const std::string& Text) {
        Instance.reset();
        Status Done = throng_machine_create(Body, (Who + ".toml").c_str(), Text.data(), Text.size(), Definition.out());
        if (Done) Done = throng_evaluator_create(Runner.out());
        return Done ? throng_machine_instance_create(Definition, Instance.out()) : Done.code;
    }

    // Writes as many bones as fit, and calls `OnEvent(Name, Weight)` for each event that the step passed.
    template <class Handler>
    Status Advance(float Seconds, Span<Transform> Bones, Handler&& OnEvent) {
        const throng_machine_instance One = Instance;
        std::vector<throng_machine_event> Events;
        std::vector<const char*> Labels;
        Status Done = throng_machine_evaluate(Runner, &One, 1, Seconds, nullptr, Locals,
                                              reinterpret_cast<float*>(Pose.data()), 10 * Pose.size());
        if (!Done) return Done;
        std::transform(Pose.begin(), Pose.begin() + std::min(Pose.size(), Bones.size()), Bones.begin(),
                       PoseToUnreal<Transform>);
        Done = list(Events, [&](throng_machine_event* Items, size_t Room, size_t* Count) {
            return throng_evaluator_events(Runner, Items, Room, sizeof *Items, Count);
        });
        if (!Done || Events.empty()) return Done;
        Done = list(Labels, [&](const char** Items, size_t Room, size_t* Count) {
            return throng_machine_names(Definition, THRONG_MACHINE_LIST_LABELS, 0, Items, Room, Count);
        });
        // A handler may start another machine, so the names are copied.
        const std::vector<std::string> Names(Labels.begin(), Labels.end());
        for (const throng_machine_event& Event : Events) OnEvent(Names[Event.label], Event.weight);
        return Done;
    }

private:
    Character Body;
    Plan Locals;
    Evaluator Runner;
    std::vector<throng_transform> Pose;
};

}  // namespace throng::unreal
