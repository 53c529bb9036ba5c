// Runs the engine-free half of the Unreal plugin against the real library. Its argument is that library's path.
#include <dlfcn.h>

#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongDriver.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongInstances.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongLibraryCheck.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongRig.h"
#include "../c/check.h"

using namespace throng::unreal;

namespace {

struct Vector {
    double X, Y, Z;
};
struct Quat {
    double X, Y, Z, W;
};
struct Transform {
    Quat Turn{0, 0, 0, 1};
    Vector Place{};
    Vector Scale{1, 1, 1};
    Quat GetRotation() const { return Turn; }
    Vector GetTranslation() const { return Place; }
    Vector GetScale3D() const { return Scale; }
};

// The usual formula, which is the same in both spaces.
Vector Rotate(const Quat& Q, const Vector& V) {
    const auto Cross = [&](const Vector& B) {
        return Vector{Q.Y * B.Z - Q.Z * B.Y, Q.Z * B.X - Q.X * B.Z, Q.X * B.Y - Q.Y * B.X};
    };
    const Vector Once = Cross(V), Twice = Cross(Once);
    return {V.X + 2 * (Q.W * Once.X + Twice.X), V.Y + 2 * (Q.W * Once.Y + Twice.Y), V.Z + 2 * (Q.W * Once.Z + Twice.Z)};
}

bool Near(const Vector& A, const Vector& B) { return std::hypot(A.X - B.X, A.Y - B.Y, A.Z - B.Z) < 0.01; }

void Start(Driver& Own, const char* Path, size_t Agents) {
    auto Load = throng::defaults(throng_load_options_defaults);
    Load.agents = Agents;
    throng::Content Content;
    OK(throng_content_load(Path, &Load, Content.out()));
    OK(Own.Start(Content, throng::defaults(throng_world_options_defaults)).code);
}

std::vector<throng_entity> AgentsOf(Driver& Own) {
    std::vector<throng_entity> All;
    OK(Own.Get().select({}, throng::defaults(throng_filter_defaults), All).code);
    return All;
}

void TurningAndThenConvertingIsConvertingAndThenTurning() {
    CHECK(Near(ToUnreal<Vector>({1, 2, 3}), {300, -100, 200}));
    const throng_transform Pose{{1, 2, 3}, {0.1F, 0.7F, -0.5F, 0.5F}, {2, 3, 4}};
    const auto Converted = PoseToUnreal<Transform>(Pose);
    const Vector Turned = Rotate({0.1, 0.7, -0.5, 0.5}, {1, 2, 3});
    CHECK(Near(Rotate(Converted.Turn, {300, -100, 200}), {100 * Turned.Z, -100 * Turned.X, 100 * Turned.Y}) &&
          Near(Converted.Scale, {4, 2, 3}));
    const throng_transform Back = PoseToThrong(Converted);
    CHECK(std::equal(Back.rotation, Back.rotation + 4, Pose.rotation) && Back.scale.x == 2 && Back.translation.z == 3);
    NEAR(YawToUnreal(YawToThrong(30)), 30);
    CHECK(Near(ToUnreal<Vector>({std::sin(YawToThrong(90)), 0, std::cos(YawToThrong(90))}), {0, 100, 0}));
}

void TwoWorldsAtDifferentFrameRatesPlayTheSameBattle() {
    Driver Fast, Slow;
    Start(Fast, "builtin:battle.toml", 600);
    Start(Slow, "builtin:battle.toml", 600);
    size_t Deaths = 0;
    int Ticks[2] = {};
    Fast.OnEvent = [&](const throng_event& Event) { Deaths += Event.kind == THRONG_EVENT_DEATH ? Event.count : 0; };
    for (int Frame = 0; Frame < 128 * 20; ++Frame) {
        Ticks[0] += Fast.Advance(1.0 / 128);
        if (Frame % 8 == 7) Ticks[1] += Slow.Advance(1.0 / 16);
        CHECK(Fast.Alpha() >= 0 && Fast.Alpha() < 1);
    }
    CHECK(Ticks[0] == 601 && Ticks[1] == 601 && Deaths > 0 &&
          Fast.Get().checksum().value == Slow.Get().checksum().value);
    CHECK(Slow.Advance(60) == Driver::MostTicks && Slow.Advance(0) == 1 && Slow.Advance(0) == 0);
}

void EveryBoundTaskEndsOnceAndIsReboundAfterALoad() {
    Driver Own;
    Start(Own, "builtin:clash.toml", 20);
    Own.Step();
    const auto All = AgentsOf(Own);
    std::string Story;
    const auto Note = [&](const throng_event& Event) {
        Story += "SFITUE"[Event.kind - THRONG_EVENT_TASK_START] + std::to_string(Event.id);
    };
    auto Options = throng::defaults(throng_task_options_defaults);
    Options.template_key = "hunt";
    CHECK(Own.Bind(Own.Get().chase({All.data(), 2}, All[19], &Options).value, Note) && !Own.Bind(3, Note) &&
          !Own.Bind(99, Note));
    Own.Step();
    throng::Bytes Saved;
    OK(throng_world_save(Own.Get(), Saved.out()));
    OK(throng_task_cancel(Own.Get(), 3));
    CHECK(Own.Bind(Own.Get().chase({All.data(), 1}, All[19]).value, Note));
    Own.Step();
    Own.OnTaskRestored = [&](uint32_t Task, const std::string& Key) {
        if (Key == "hunt") Own.Bind(Task, Note);
    };
    OK(Own.Load(Saved.span()).code);
    check(Story == "S3I3E3S4E4", Story.c_str(), __FILE__, __LINE__);

    // A handler stops the world in the middle of its events.
    OK(throng_world_remove(Own.Get(), &All[19], 1));
    Own.OnEvent = [&](const throng_event&) { Own.Stop(); };
    CHECK(Own.Advance(1) == 1 && Story == "S3I3E3S4E4E3");
}

void InstancesStandWhereTheirAgentsDo() {
    Driver Own;
    Start(Own, "builtin:clash.toml", 50);
    Own.Advance(1);
    throng::Content Content;
    throng::Machine Machine;
    throng::Bake Bake;
    uint32_t Units[1];
    OK(throng_world_content(Own.Get(), Content.out()));
    OK(throng_content_find_unit(Content, "champion", Units));
    OK(throng_content_unit_machine(Content, Units[0], Machine.out()));
    OK(throng_bake_create(Machine, 30, Bake.out()));
    Instances<Transform> Packed;
    OK(Packed.Pack(Own.Get(), Units, 2, Bake, 1).code);
    CHECK(Packed.Transforms.size() == 25 && Packed.CustomData.size() == 250);
    const auto All = AgentsOf(Own);
    for (size_t At = 0; At < 25; ++At) {
        throng_agent Agent{};
        OK(throng_world_read_agents(Own.Get(), &All[At], 1, INFO(Agent)));
        const float* Data = &Packed.CustomData[10 * At];
        CHECK(Near(Packed.Transforms[At].Place, ToUnreal<Vector>(Agent.position)) && Data[8] == 1);
        CHECK(Near(Rotate(Packed.Transforms[At].Turn, {100, 0, 0}),
                   ToUnreal<Vector>({std::sin(Agent.yaw), 0, std::cos(Agent.yaw)})));
        NEAR(Data[4] + Data[5] + Data[6] + Data[7], 1);
    }
}

void ARigPlaysTheEnginesClipsBack() {
    Rig<Transform> Hero;
    const auto Swing = [](int Bone, double Seconds) {
        return Transform{{std::sin(Seconds / 2), 0, 0, std::cos(Seconds / 2)}, {50 * Seconds, 0, 90.0 * Bone}};
    };
    OK(Hero.SetBones({{"root", -1, {}}, {"hand", 0, {}}}).code);
    OK(Hero.AddClip("swing", 2, Swing).code);
    OK(Hero.Start("hero",
                  "states = [{ name = 'a', clip = 'swing' }]\nclips.swing.events = [{ name = 'blow', at = 0.25 }]")
           .code);
    Transform Bones[2];
    std::string Heard;
    OK(Hero.Advance(0.75F, Bones, [&](const std::string& Name, float) { Heard += Name; }).code);
    CHECK(Heard == "blow" && Near(Bones[1].Place, {37.5, 0, 90}) &&
          Near(Rotate(Bones[1].Turn, {0, 1, 0}), {0, std::cos(0.75), std::sin(0.75)}));
}

void AMissingOrWrongLibraryIsExplained(const char* Path) {
    const auto Says = [](const std::string& Problem, const char* Words) {
        return Problem.find(Words) != std::string::npos;
    };
    void* Library = dlopen(Path, RTLD_NOW);
    CHECK(LibraryProblem(Path, Library, dlsym).empty());
    CHECK(Says(LibraryProblem("gone.so", dlopen("gone.so", RTLD_NOW), dlsym), "gone.so is missing"));
    CHECK(Says(LibraryProblem("other", Library, [](void*, const char*) -> void* { return nullptr; }),
               "not the Throng library"));
    CHECK(Says(
        LibraryProblem("old", Library, [](void*, const char*) { return reinterpret_cast<void*>(+[] { return 0U; }); }),
        "ABI version 0"));
    dlclose(Library);
}

}  // namespace

int main(int, char** Arguments) {
    TurningAndThenConvertingIsConvertingAndThenTurning();
    TwoWorldsAtDifferentFrameRatesPlayTheSameBattle();
    EveryBoundTaskEndsOnceAndIsReboundAfterALoad();
    InstancesStandWhereTheirAgentsDo();
    ARigPlaysTheEnginesClipsBack();
    AMissingOrWrongLibraryIsExplained(Arguments[1]);
}
