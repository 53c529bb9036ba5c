// One figure, with a machine that poses it.
#pragma once

#include "ThrongFigure.h"

namespace throng::unreal {

template <class Transform>
class Rig : public Figure<Transform> {
public:
    Machine Definition;
    MachineInstance Instance;

    // The definition is TOML. `Who` stands for it in error messages.
    Status Start(const std::string& Who, const std::string& Text) {
        Instance.reset();
        Pose.resize(this->BoneCount());
        Status Done = throng_plan_create(this->Body, THRONG_POSE_LOCAL, nullptr, 0, Locals.out());
        if (Done)
            Done =
                throng_machine_create(this->Body, (Who + ".toml").c_str(), Text.data(), Text.size(), Definition.out());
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
    Plan Locals;
    Evaluator Runner;
    std::vector<throng_transform> Pose;
};

}  // namespace throng::unreal
