// Runs the engine-free half of the Unreal plugin against the real library. Its argument is that library's path.
#include <dlfcn.h>

#include <numeric>

#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongInstances.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongLevel.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongLibraryCheck.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongRig.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongSkinning.h"
#include "support.h"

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

void APlaneKeepsItsSide() {
    struct Plane {
        double X, Y, Z, W;
    };
    // Beyond 2 m along Unreal's +Y.
    const throng_plane Own = PlaneToThrong(Plane{0, 1, 0, 200});
    const throng_vec3 Point = ToThrong(Vector{50, 300, 70});
    NEAR(Own.normal.x * Point.x + Own.normal.y * Point.y + Own.normal.z * Point.z + Own.offset, 1);
}

void APausedDriverRunsOnlyTheTicksThatItIsToldTo() {
    Driver Own;
    Start(Own, "builtin:clash.toml", 20);
    Own.bPaused = true;
    CHECK(Own.Advance(1) == 0 && Own.Step() && Own.Get().info().value.tick == 1);
    Own.bPaused = false;
    CHECK(Own.Advance(0) == 1);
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
    const auto Note = [&](const throng_event& Event) { Story += LetterOf(Event) + std::to_string(Event.id); };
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

// The champions of a small clash, with their clips baked.
struct Champions {
    Driver Own;
    throng::Content Content;
    throng::Bake Bake;
    uint32_t Units[1] = {};
    Instances<Transform> Packed;

    Champions() {
        Start(Own, "builtin:clash.toml", 50);
        Own.Advance(1);
        throng::Machine Machine;
        OK(throng_world_content(Own.Get(), Content.out()));
        OK(throng_content_find_unit(Content, "champion", Units));
        OK(throng_content_unit_machine(Content, Units[0], Machine.out()));
        OK(throng_bake_create(Machine, 30, Bake.out()));
    }

    // Those of the second team.
    void Pack() { OK(Packed.Pack(Own.Get(), Units, 2, Bake, 1).code); }
    const float* Data(size_t Instance) const { return &Packed.CustomData[CustomSlot::Count * Instance]; }

    throng_agent Agent(throng_entity Id) {
        throng_agent Found{};
        OK(throng_world_read_agents(Own.Get(), &Id, 1, INFO(Found)));
        return Found;
    }
};

void InstancesStandWhereTheirAgentsDo() {
    Champions Scene;
    Scene.Packed.TeamColours = {0x112233, 0xFEDCBA};
    Scene.Pack();
    const auto All = AgentsOf(Scene.Own, 2);
    CHECK(Scene.Packed.Transforms.size() == 25);
    for (size_t At = 0; At < 25; ++At) {
        const throng_agent Agent = Scene.Agent(All[At]);
        const Transform& Placed = Scene.Packed.Transforms[At];
        const float* Data = Scene.Data(At);
        CHECK(Near(Placed.Place, ToUnreal<Vector>(Agent.position)));
        CHECK(Near(Rotate(Placed.Turn, {100, 0, 0}), ToUnreal<Vector>({std::sin(Agent.yaw), 0, std::cos(Agent.yaw)})));
        CHECK(Data[8] == 1 && static_cast<uint32_t>(Data[21]) == 0xFEDCBA);
        NEAR(Data[4] + Data[5] + Data[6] + Data[7], 1);
    }
}

void AnInstanceKnowsItsFrameBeforeEvenWhenItsPlaceInTheListChanges() {
    Champions Scene;
    Scene.Pack();
    const auto Before = AgentsOf(Scene.Own, 2);
    const Vector Stood = Scene.Packed.Transforms[24].Place;
    const float Frame = Scene.Data(24)[0];
    const throng_vec3 Far{40, 0, 40};
    OK(Scene.Own.Get().remove({Before.data(), 1}).code);
    OK(Scene.Own.Get().set_positions({&Before[24], 1}, {&Far, 1}, {}).code);
    Scene.Own.Step();
    Scene.Pack();

    const auto After = AgentsOf(Scene.Own, 2);
    const size_t At = std::find(After.begin(), After.end(), Before[24]) - After.begin();
    const Vector Stands = Scene.Packed.Transforms[At].Place;
    const float* Data = Scene.Data(At);
    CHECK(At < 24 && Data[10] == Frame && !Near(Stands, Stood));
    CHECK(Near({Stands.X + Data[18], Stands.Y + Data[19], Stands.Z + Data[20]}, Stood));
}

void TheNearestAgentsAreSetApartAndPosed() {
    Champions Scene;
    const throng_entity Closest = AgentsOf(Scene.Own, 2)[7];
    Scene.Packed.Viewer = Scene.Agent(Closest).position;
    Scene.Packed.MostNear = 3;
    Scene.Packed.NearDistance = 0.1F;
    Scene.Pack();
    CHECK(Scene.Packed.Near == std::vector{Closest} && Scene.Packed.Transforms.size() == 24);
    Scene.Packed.NearDistance = 100;
    Scene.Pack();
    const auto& Apart = Scene.Packed.Near;
    CHECK(Apart.size() == 3 && std::count(Apart.begin(), Apart.end(), Closest) == 1);
    CHECK(Scene.Packed.Transforms.size() == 22);

    throng::Character Body;
    throng::Plan Locals;
    throng_character_info Info{};
    std::vector<Transform> Bones;
    OK(throng_content_character(Scene.Content, "figure", Body.out()));
    OK(throng_character_get_info(Body, INFO(Info)));
    OK(throng_plan_create(Body, THRONG_POSE_LOCAL, nullptr, 0, Locals.out()));
    OK(Scene.Packed.PoseNear(Scene.Own.Get(), Locals, Info.joints, 1, Bones).code);
    CHECK(Bones.size() == 3 * size_t{Info.joints});
}

void FourSetsHoldTheHeaviestFourInfluences() {
    const auto Sets = PackInfluences({{9, 20}, {1, 5}, {3, 160}, {7, 60}, {5, 80}});
    CHECK(Sets[0][0] == 3 && Sets[0][1] == 5 && Sets[1][0] == 7);
    // The fourth has a quarter of what the first two leave.
    CHECK(Sets[1][1] == 9 + 0.25F / 4 && Sets[2][0] == 0.5F && Sets[2][1] == 0.25F);
    CHECK(PackInfluences({})[2][0] == 1);
}

// A model looks along +Y. Its hand is at its side, 40 cm along +X, and its one clip holds that 150 cm further forward.
void TheShaderTurnsAModelToLookAlongXAndItsBoundsHoldIt() {
    Figure<Transform> Model;
    const Transform Side{{0, 0, 0, 1}, {40, 0, 100}};
    const Transform Forward{{0, 0, 0, 1}, {40, 150, 100}};
    OK(Model.SetBones({{"Root", -1, {}}, {"Hand", 0, Side}}, Facing::AlongY).code);
    OK(Model.AddClip("reach", 1, [&](int Bone, double) { return Bone == 0 ? Transform{} : Forward; }).code);
    const std::string Text = "states = [{ name = 'a', clip = 'reach' }]";
    throng::Machine Machine;
    throng::Bake Bake;
    throng_bake_info Info{};
    OK(throng_machine_create(Model.Body, "model.toml", Text.data(), Text.size(), Machine.out()));
    OK(throng_bake_create(Machine, 30, Bake.out()));
    OK(throng_bake_get_info(Bake, INFO(Info)));

    // ThrongSkin, for a vertex at the hand.
    const float Source[] = {0.4F, 1, 0, 1};
    const auto Row = [&](size_t At) { return std::inner_product(Source, Source + 4, Info.texels + 12 + 4 * At, 0.0F); };
    const auto Skinned = ToUnreal<Vector>({Row(0), Row(1), Row(2)});
    CHECK(Near(Skinned, {150, -40, 100}));
    CHECK(Reach(Info, std::hypot(40, 100)) >= std::hypot(Skinned.X, Skinned.Y, Skinned.Z));
}

void AJointIsFoundWhateverCaseTheEngineGaveItsName() {
    for (const char* Given : {"Hand_R", "hand_r", "HAND_R"}) {
        Figure<Transform> Model;
        OK(Model.SetBones({{"root", -1, {}}, {Given, 0, {}}}).code);
        uint32_t Index = 0;
        throng_joint Joint{};
        OK(throng_character_find_joint(Model.Body, "Hand_R", &Index));
        OK(throng_character_joint(Model.Body, Index, INFO(Joint)));
        CHECK(Index == 1 && std::string(Joint.name) == "hand_r");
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

// A floor with a deck 5 m over it. Both float by 10 cm, as the engine bakes them.
throng::Ground TwoFloors(std::vector<LevelLink> Entrances) {
    Level Own;
    Own.Offset = 0.1F;
    Own.Entrances = std::move(Entrances);
    Own.AddPolygon({{0, 0.1F, 0}, {30, 0.1F, 0}, {30, 0.1F, 30}, {0, 0.1F, 30}});
    Own.AddPolygon({{0, 5.1F, 0}, {10, 5.1F, 0}, {10, 5.1F, 10}, {0, 5.1F, 10}});
    return Own.ToGround();
}

void StartOn(Driver& Own, throng_ground Ground, const char* Text) {
    throng::Files Files;
    throng::Content Content;
    OK(throng_files_create(Files.out()));
    OK(throng_files_add(Files, "a.toml", Text, strlen(Text)));
    auto Load = throng::defaults(throng_load_options_defaults);
    Load.files = Files;
    Load.ground = Ground;
    OK(throng_content_load("a.toml", &Load, Content.out()));
    OK(Own.Start(Content, throng::defaults(throng_world_options_defaults)).code);
}

void ALevelKeepsItsFloorsAndALinkLeadsTheWaysThatItCanBeEntered() {
    const LevelLink Drop{7, {9, 5.1F, 5}, {12, 0.1F, 5}};
    const throng_vec3 Above{3, 5, 3};
    const throng_vec3 Below{3, 0, 3};
    for (const size_t Entrances : {1, 2}) {
        Driver Own;
        StartOn(Own, TwoFloors(std::vector(Entrances, Drop)), "units.man = {}");
        NEAR(Own.Get().floor_at({3, 1, 3}).value.y, 0);
        CHECK(!Listed<throng_vec3>(throng_world_route, Own.Get(), 0U, Above, Below).empty());
        CHECK(Listed<throng_vec3>(throng_world_route, Own.Get(), 0U, Below, Above).empty() == (Entrances == 1));
    }
    const std::vector<throng_block> Blocks = SolidBlocks(TwoFloors({}), 3);
    const auto Deck = std::find_if(Blocks.begin(), Blocks.end(), [](const throng_block& Own) { return Own.is_upper; });
    CHECK(Deck != Blocks.end() && Deck->low.y > 4 && Deck->high.y < 5.01F);
}

void BuildingsAreInstancesWithNoBakeAndFogHidesThem() {
    Driver Own;
    StartOn(Own, TwoFloors({}), "teams = { a = {}, b = {} }\nfog = {}\nunits.wall.footprint.size = [2, 1]");
    auto Placement = throng::defaults(throng_placement_defaults);
    Placement.position = {20, 0, 15};
    CHECK(Own.Get().spawn("wall", 1, &Placement) && Own.Step());
    Instances<Transform> Packed;
    const std::vector<uint32_t> Units{0};
    CHECK(Packed.Pack(Own.Get(), Units, ~0U, {}, 1) && Near(Packed.Transforms.at(0).Place, {1500, -2000, 0}));
    Packed.SeenBy = 1;
    CHECK(Packed.Pack(Own.Get(), Units, ~0U, {}, 1) && Packed.Transforms.empty());
}

}  // namespace

int main(int, char** Arguments) {
    TurningAndThenConvertingIsConvertingAndThenTurning();
    TwoWorldsAtDifferentFrameRatesPlayTheSameBattle();
    EveryBoundTaskEndsOnceAndIsReboundAfterALoad();
    APlaneKeepsItsSide();
    APausedDriverRunsOnlyTheTicksThatItIsToldTo();
    InstancesStandWhereTheirAgentsDo();
    AnInstanceKnowsItsFrameBeforeEvenWhenItsPlaceInTheListChanges();
    TheNearestAgentsAreSetApartAndPosed();
    FourSetsHoldTheHeaviestFourInfluences();
    TheShaderTurnsAModelToLookAlongXAndItsBoundsHoldIt();
    AJointIsFoundWhateverCaseTheEngineGaveItsName();
    ARigPlaysTheEnginesClipsBack();
    ALevelKeepsItsFloorsAndALinkLeadsTheWaysThatItCanBeEntered();
    BuildingsAreInstancesWithNoBakeAndFogHidesThem();
    AMissingOrWrongLibraryIsExplained(Arguments[1]);
}
