// Runs the engine-free half of the Unreal plugin against the real library. Its argument is that library's path.
#include <dlfcn.h>

#include <numeric>

#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongInstances.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongLevel.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongLibraryCheck.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongRig.h"
#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongSkinning.h"
#include "detour.h"
#include "support.h"

using namespace throng::unreal;

unsigned char dtPoly::getArea() const { return areaAndtype; }
bool dtOffMeshConnection::getBiDirectional() const { return flags != 0; }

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

// The second team's champions in a small clash.
struct Champions {
    Driver Own;
    throng::Content Content;
    Instances<Transform> Packed;

    Champions() {
        Start(Own, "builtin:clash.toml", 50);
        Own.Advance(1);
        uint32_t Unit = 0;
        OK(throng_world_content(Own.Get(), Content.out()));
        OK(throng_content_find_unit(Content, "champion", &Unit));
        OK(Packed.Start(Content).code);
        OK(Packed.AddGroup(Content, {Unit}, 30).code);
        Packed.Teams = 2;
    }

    void Pack() { OK(Packed.Pack(Own.Get(), 1).code); }
    const Instances<Transform>::Group& Drawn() const { return Packed.Groups[0]; }
    const float* Data(size_t Instance) const { return &Drawn().CustomData[CustomSlot::Count * Instance]; }

    void Style(throng_entity Id, throng_style Field, const std::vector<float>& Values) {
        OK(throng_draw_list_set_style(Packed.GetList(), Own.Get(), &Id, 1, Field, Values.data(), Values.size()));
    }

    throng_agent Agent(throng_entity Id) {
        throng_agent Found{};
        OK(throng_world_read_agents(Own.Get(), &Id, 1, INFO(Found)));
        return Found;
    }
};

void InstancesStandWhereTheirAgentsDo() {
    Champions Scene;
    throng_team_info Team{};
    OK(throng_content_team(Scene.Content, 1, INFO(Team)));
    Scene.Pack();
    const auto All = AgentsOf(Scene.Own, 2);
    CHECK(Scene.Drawn().Transforms.size() == 25);
    for (size_t At = 0; At < 25; ++At) {
        const throng_agent Agent = Scene.Agent(All[At]);
        const Transform& Placed = Scene.Drawn().Transforms[At];
        const float* Data = Scene.Data(At);
        CHECK(Near(Placed.Place, ToUnreal<Vector>(Agent.position)));
        CHECK(Near(Rotate(Placed.Turn, {100, 0, 0}), ToUnreal<Vector>({std::sin(Agent.yaw), 0, std::cos(Agent.yaw)})));
        CHECK(Data[8] == 1 && static_cast<int>(Data[21]) == (Team.rgb[0] << 16 | Team.rgb[1] << 8 | Team.rgb[2]));
        NEAR(Data[4] + Data[5] + Data[6] + Data[7], 1);
    }
}

void AnInstanceKnowsItsFrameBeforeEvenWhenItsPlaceInTheListChanges() {
    Champions Scene;
    Scene.Pack();
    const auto Before = AgentsOf(Scene.Own, 2);
    const Vector Stood = Scene.Drawn().Transforms[24].Place;
    const float Frame = Scene.Data(24)[0];
    const throng_vec3 Far{40, 0, 40};
    OK(Scene.Own.Get().remove({Before.data(), 1}).code);
    OK(Scene.Own.Get().set_positions({&Before[24], 1}, {&Far, 1}, {}).code);
    Scene.Own.Step();
    Scene.Pack();

    const auto After = AgentsOf(Scene.Own, 2);
    const size_t At = std::find(After.begin(), After.end(), Before[24]) - After.begin();
    const Vector Stands = Scene.Drawn().Transforms[At].Place;
    const float* Data = Scene.Data(At);
    CHECK(At < 24 && Data[10] == Frame && !Near(Stands, Stood));
    CHECK(Near({Stands.X + Data[18], Stands.Y + Data[19], Stands.Z + Data[20]}, Stood));
}

void TheNearestAgentsAreSetApartAndPosed() {
    Champions Scene;
    throng::Character Body;
    throng_character_info Info{};
    OK(throng_content_character(Scene.Content, "figure", Body.out()));
    OK(throng_character_get_info(Body, INFO(Info)));
    OK(Scene.Packed.AllowNear(Body).code);
    const throng_entity Closest = AgentsOf(Scene.Own, 2)[7];
    Scene.Packed.Viewer = Scene.Agent(Closest).position;
    Scene.Packed.MostNear = 3;
    Scene.Packed.NearDistance = 0.1F;
    Scene.Pack();
    CHECK(Scene.Drawn().Near == std::vector{Closest} && Scene.Drawn().Transforms.size() == 24);
    Scene.Packed.NearDistance = 100;
    Scene.Pack();
    const auto& Apart = Scene.Drawn().Near;
    CHECK(Apart.size() == 3 && std::count(Apart.begin(), Apart.end(), Closest) == 1);
    CHECK(Scene.Drawn().Transforms.size() == 22);
    CHECK(Scene.Drawn().NearBones.size() == 3 * size_t{Info.joints});
}

void AStyleReachesItsInstanceItsRingAndItsBar() {
    Champions Scene;
    const auto All = AgentsOf(Scene.Own, 2);
    Scene.Style(All[0], THRONG_STYLE_TINT, {1, 0, 1});
    Scene.Style(All[0], THRONG_STYLE_SELECTED, {1});
    Scene.Style(All[0], THRONG_STYLE_HIDDEN_PARTS, {5});
    Scene.Style(All[0], THRONG_STYLE_CUSTOM, {6, 7, 8, 9});
    Scene.Style(All[24], THRONG_STYLE_SCALE, {0});
    Scene.Packed.Marked.Shown = HealthBars::Selected;
    const throng_vec3 Feet = Scene.Agent(All[0]).position;
    Scene.Packed.Viewer = {Feet.x + 9, 5, Feet.z};
    Scene.Pack();
    const float* Data = Scene.Data(0);
    CHECK(Data[25] == 0xFF00FF && Data[27] == 5 && Data[28] == 6 && Data[31] == 9 && Scene.Data(1)[25] == 0xFFFFFF);
    const auto& Marked = Scene.Packed.Marked;
    CHECK(Scene.Drawn().Transforms.size() == 24 && Marked.Rings.size() == 1 && Marked.Bars.size() == 1);
    CHECK(Near(Marked.Rings[0].Place, ToUnreal<Vector>({Feet.x, Feet.y + 0.05F, Feet.z})));
    // It is over the head, thin along its +X, and that points at the viewer.
    const Transform& Bar = Marked.Bars[0];
    CHECK(Bar.Place.Z > 180 && Bar.Scale.X < Bar.Scale.Z && Near(Rotate(Bar.Turn, {1, 0, 0}), {0, -1, 0}));
}

void TheDeadOutlastTheirAgentsAndThenSink() {
    Champions Scene;
    Scene.Packed.Corpses = 10;
    Scene.Packed.CorpseSeconds = 5;
    const auto All = AgentsOf(Scene.Own, 2);
    const auto Others = AgentsOf(Scene.Own, 1);
    OK(Scene.Own.Get().remove(Others).code);
    OK(Scene.Own.Get().remove({&All[1], 24}).code);
    const float Deadly = 1e9F;
    OK(throng_world_damage(Scene.Own.Get(), All.data(), 1, &Deadly, 1, 0));
    const auto Wait = [&](int Seconds) {
        for (int Tick = 0; Tick < 30 * Seconds; ++Tick) {
            Scene.Own.Step();
            Scene.Pack();
        }
    };
    Wait(4);
    CHECK(Scene.Agent(All[0]).id == 0 && Scene.Drawn().Transforms.size() == 1);
    const double Height = Scene.Drawn().Transforms.at(0).Place.Z;
    Wait(4);
    CHECK(Scene.Drawn().Transforms.at(0).Place.Z < Height - 10);
    Wait(4);
    CHECK(Scene.Drawn().Transforms.empty());
}

void AMissilePointsAlongItsFlight() {
    const auto Placed = InFlight<Transform>({}, {2, 3, 6}, {1, 1, 1});
    CHECK(Near(Rotate(Placed.Turn, {700, 0, 0}), ToUnreal<Vector>({2, 3, 6})));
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

// A tile of one square, from the origin, as four triangles around a detail vertex in its middle. It floats by 10 cm, as
// the engine bakes it.
struct Square {
    dtMeshHeader Header{1, 0};
    dtPoly Polygons[2] = {{0, {0, 1, 2, 3}, 4, 0}, {}};
    dtPolyDetail Detail{0, 0, 4};
    std::vector<dtReal> Corners;
    std::vector<dtReal> Middle;
    unsigned char Triangles[16] = {0, 1, 4, 0, 1, 2, 4, 0, 2, 3, 4, 0, 3, 0, 4, 0};
    dtOffMeshConnection Link{{9, 5.1, 5, 12, 0.1, 5}, 1, 0};

    Square(double Side, double Height) {
        const double Y = Height + 0.1;
        Corners = {0, Y, 0, Side, Y, 0, Side, Y, Side, 0, Y, Side};
        Middle = {Side / 2, Y, Side / 2};
    }

    // An area's id is its cost.
    void AddTo(Level& Own) {
        const auto Point = [](const dtReal* At) {
            return throng_vec3{static_cast<float>(At[0]), static_cast<float>(At[1]), static_cast<float>(At[2])};
        };
        const dtMeshTile Tile{&Header, Polygons, Corners.data(), &Detail, Middle.data(), Triangles, &Link};
        Own.AddTile(Tile, Point, [](unsigned char Area) { return static_cast<float>(Area); });
    }
};

throng::Ground GroundOf(std::vector<Square> Tiles) {
    Level Own;
    Own.Offset = 0.1F;
    for (Square& Tile : Tiles) Tile.AddTo(Own);
    return Own.ToGround();
}

throng::Ground TwoFloors() { return GroundOf({{30, 0}, {10, 5}}); }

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

void ALevelKeepsItsFloorsAndAOneWayLinkLeadsFromItsStart() {
    Square Deck(10, 5);
    Deck.Header.offMeshConCount = 1;
    const throng_vec3 Above{3, 5, 3};
    const throng_vec3 Below{3, 0, 3};
    for (const bool bBothWays : {false, true}) {
        Deck.Link.flags = bBothWays ? 1 : 0;
        Driver Own;
        StartOn(Own, GroundOf({{30, 0}, Deck}), "units.man = {}");
        NEAR(Own.Get().floor_at({3, 1, 3}).value.y, 0);
        CHECK(!Listed<throng_vec3>(throng_world_route, Own.Get(), 0U, Above, Below).empty());
        CHECK(Listed<throng_vec3>(throng_world_route, Own.Get(), 0U, Below, Above).empty() != bBothWays);
    }
    const std::vector<throng_block> Blocks = SolidBlocks(TwoFloors(), 3);
    const auto Upper = std::find_if(Blocks.begin(), Blocks.end(), [](const throng_block& Own) { return Own.is_upper; });
    CHECK(Upper != Blocks.end() && Upper->low.y > 4 && Upper->high.y < 5.01F);
}

void ALevelHasItsDetailHeightsAndTheCostsOfItsLowestFloor() {
    Square Hill(30, 0);
    Hill.Middle[1] += 3;
    float Height = 0;
    OK(throng_ground_height(GroundOf({Hill}), 15, 15, &Height));
    CHECK(std::abs(Height - 3) < 0.1F);

    const auto CostAt = [](const throng::Ground& Own, float X, float Z) {
        throng_grid Grid{};
        OK(throng_ground_grid(Own, &Grid));
        const auto Row = static_cast<size_t>((Z - Grid.z) / Grid.cell_size);
        const auto Column = static_cast<size_t>((X - Grid.x) / Grid.cell_size);
        return Listed<uint8_t>(throng_ground_cells, Own).at(Row * Grid.columns + Column);
    };
    Square Mud(10, 0);
    Square Deck(20, 5);
    Mud.Polygons[0].areaAndtype = 7;
    Deck.Polygons[0].areaAndtype = 9;
    const throng::Ground Made = GroundOf({Deck, {30, 0}, Mud});
    CHECK(CostAt(Made, 3, 8) == 7 && CostAt(Made, 11, 8) == 1);
}

void EachMachineHasAGroupAndBuildingsHaveOneThatFogHides() {
    Driver Own;
    StartOn(Own, TwoFloors(), R"(include = "builtin:figure.toml"
        teams = { a = {}, b = {} }
        fog = {}
        machines.still = { character = "figure", states = [{ name = "a", clip = "idle" }] }
        units = { a.machine = "figure", b.machine = "still", c.machine = "figure", wall.footprint.size = [2, 1] })");
    auto Placement = throng::defaults(throng_placement_defaults);
    for (const char* Unit : {"a", "b", "c", "wall"}) {
        Placement.position = {20, 0, Placement.position.z + 4};
        CHECK(Own.Get().spawn(Unit, 1, &Placement) && Own.Step());
    }
    throng::Content Content;
    Instances<Transform> Packed;
    OK(throng_world_content(Own.Get(), Content.out()));
    OK(Packed.Start(Content).code);
    const std::vector<uint32_t> Units{0, 1, 2, 3};
    for (const auto& Sharing : ByMachine(Content, Units)) OK(Packed.AddGroup(Content, Sharing, 30).code);
    const auto& Groups = Packed.Groups;
    CHECK(Packed.Pack(Own.Get(), 1) && Groups.size() == 3);
    CHECK(Groups[0].Transforms.size() == 2 && Groups[1].Transforms.size() == 1);
    CHECK(Near(Groups[2].Transforms.at(0).Place, {1600, -2000, 0}));
    Packed.SeenBy = 1;
    CHECK(Packed.Pack(Own.Get(), 1) && Groups[0].Transforms.empty() && Groups[2].Transforms.empty());
}

void ATurretPointsAtItsTarget() {
    Driver Own;
    StartOn(Own, TwoFloors(), R"(teams = { a = {}, b = {} }
        units.post = { speed = 0, health = 1e6 }
        units.tank = { sight = 20, attack = { range = 15, turret = { turn_speed = 3 } } })");
    auto Placement = throng::defaults(throng_placement_defaults);
    Placement.position = {15, 0, 25};
    CHECK(Own.Get().spawn("tank", 1, &Placement).code == THRONG_OK);
    Placement.position = {21, 0, 17};
    Placement.team = 1;
    CHECK(Own.Get().spawn("post", 1, &Placement).code == THRONG_OK);
    for (int Tick = 0; Tick < 60; ++Tick) Own.Step();
    throng::Content Content;
    Instances<Transform> Packed;
    OK(throng_world_content(Own.Get(), Content.out()));
    CHECK(Packed.Start(Content) && Packed.AddGroup(Content, {1}, 30));
    Packed.Groups[0].bAims = true;
    OK(Packed.Pack(Own.Get(), 1).code);
    CHECK(Near(Rotate(Packed.Groups[0].Transforms.at(0).Turn, {1, 0, 0}), {-0.8, -0.6, 0}));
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
    ALevelKeepsItsFloorsAndAOneWayLinkLeadsFromItsStart();
    ALevelHasItsDetailHeightsAndTheCostsOfItsLowestFloor();
    EachMachineHasAGroupAndBuildingsHaveOneThatFogHides();
    AStyleReachesItsInstanceItsRingAndItsBar();
    TheDeadOutlastTheirAgentsAndThenSink();
    AMissilePointsAlongItsFlight();
    ATurretPointsAtItsTarget();
    AMissingOrWrongLibraryIsExplained(Arguments[1]);
}
