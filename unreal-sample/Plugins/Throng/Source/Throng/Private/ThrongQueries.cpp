#include "ThrongQueries.h"

#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

FThrongWorldInfo UThrongQueries::GetWorldInfo(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_world_info Own = Driver->Get().info().value;
    FThrongWorldInfo Found;
    Found.Tick = static_cast<int64>(Own.tick);
    Found.Seed = static_cast<int64>(Own.seed);
    Found.TickRate = static_cast<int32>(Own.tick_rate);
    Found.Bytes = static_cast<int64>(Own.bytes);
    return Found;
}

int64 UThrongQueries::GetChecksum(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return 0;
    return static_cast<int64>(Driver->Get().checksum().value);
}

bool UThrongQueries::IsScenarioOver(const UObject* Context, int32& Winner) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    const auto Status = Driver->Get().scenario_status();
    Winner = Status ? static_cast<int32>(Status.value.winner) : -1;
    return Status.value.over;
}

TArray<FThrongUnit> UThrongQueries::GetUnits(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_content Content = UThrongSubsystem::Of(Context)->GetContent();
    throng_content_info About{};
    throng_content_get_info(Content, &About, sizeof About);
    TArray<FThrongUnit> Found;
    for (uint32_t Index = 0; Index < About.units; ++Index) {
        throng_unit_info Own{};
        throng_content_unit(Content, Index, &Own, sizeof Own);
        FThrongUnit Unit;
        Unit.Name = Tu::Text(Own.name);
        Unit.Radius = Tu::ToCentimetres(Own.radius);
        Unit.MaxHealth = Own.max_health;
        Unit.bAnimated = Own.animated;
        throng_vec3 Size{};
        throng_content_unit_size(Content, Index, &Size);
        Unit.Size = Tu::SizeToUnreal<FVector>(Size);
        Found.Add(Unit);
    }
    return Found;
}

TArray<FThrongTeam> UThrongQueries::GetTeams(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const std::vector<size_t> Living = Tu::Listed<size_t>(throng_world_living, Driver->Get());
    TArray<FThrongTeam> Found;
    for (uint32_t Index = 0; Index < Living.size(); ++Index) {
        throng_team_info Own{};
        if (throng_content_team(UThrongSubsystem::Of(Context)->GetContent(), Index, &Own, sizeof Own) != THRONG_OK)
            break;
        FThrongTeam Team;
        Team.Name = Tu::Text(Own.name);
        Team.Color = FColor(Own.rgb[0], Own.rgb[1], Own.rgb[2], 255);
        Team.Living = static_cast<int32>(Living[Index]);
        Found.Add(Team);
    }
    return Found;
}

TArray<int64> UThrongQueries::GetAllAgents(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    return Tu::Agents(Tu::Listed<throng_entity>(throng_world_agents, Driver->Get()));
}

TArray<int64> UThrongQueries::SelectInCircle(const UObject* Context, FVector Centre, float Radius,
                                             FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_filter Own = Filter.Get();
    return Tu::Agents(Tu::Listed<throng_entity>(throng_world_select_circle, Driver->Get(), Tu::ToThrong(Centre),
                                                Tu::Metres(Radius), &Own));
}

TArray<int64> UThrongQueries::SelectInBox(const UObject* Context, FVector Corner, FVector Opposite,
                                          FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_filter Own = Filter.Get();
    const throng_vec3 A = Tu::ToThrong(Corner);
    const throng_vec3 B = Tu::ToThrong(Opposite);
    const throng_vec3 Low{std::min(A.x, B.x), std::min(A.y, B.y), std::min(A.z, B.z)};
    const throng_vec3 High{std::max(A.x, B.x), std::max(A.y, B.y), std::max(A.z, B.z)};
    return Tu::Agents(Tu::Listed<throng_entity>(throng_world_select_box, Driver->Get(), Low, High, &Own));
}

TArray<int64> UThrongQueries::SelectInPlanes(const UObject* Context, const TArray<FPlane>& Planes,
                                             FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    std::vector<throng_plane> Own;
    for (const FPlane& Plane : Planes) Own.push_back(Tu::PlaneToThrong(Plane));
    std::vector<throng_entity> Found;
    (void)Driver->Get().select(Own, Filter.Get(), Found);
    return Tu::Agents(Found);
}

bool UThrongQueries::TraceAgents(const UObject* Context, FVector From, FVector To, FThrongFilter Filter, bool bWalls,
                                 FThrongHit& Hit) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    const throng_filter Own = Filter.Get();
    throng_ray_hit Found{};
    throng_world_raycast(Driver->Get(), Tu::ToThrong(From), Tu::ToThrong(To), &Own, bWalls, &Found, sizeof Found);
    Hit.Agent = static_cast<int64>(Found.agent);
    Hit.Distance = Tu::ToCentimetres(Found.distance);
    Hit.Location = Tu::ToUnreal<FVector>(Found.point);
    return Found.agent != 0;
}

TArray<FVector> UThrongQueries::FindRoute(const UObject* Context, int32 Unit, FVector From, FVector To) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FVector> Found;
    for (const throng_vec3& Corner : Tu::Listed<throng_vec3>(
             throng_world_route, Driver->Get(), static_cast<uint32_t>(Unit), Tu::ToThrong(From), Tu::ToThrong(To)))
        Found.Add(Tu::ToUnreal<FVector>(Corner));
    return Found;
}

bool UThrongQueries::IsWalkable(const UObject* Context, FVector Point) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    bool bWalkable = false;
    throng_world_is_walkable(Driver->Get(), Tu::ToThrong(Point), &bWalkable);
    return bWalkable;
}

FThrongValue UThrongQueries::GetVariable(const UObject* Context, int64 Agent, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    throng_value Found{};
    throng_world_get_variable(Driver->Get(), Agent, Tu::Utf8(Name).c_str(), &Found);
    return FThrongValue::From(Found);
}

FThrongValue UThrongQueries::GetWorldVariable(const UObject* Context, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    throng_value Found{};
    throng_world_get_world_variable(Driver->Get(), Tu::Utf8(Name).c_str(), &Found);
    return FThrongValue::From(Found);
}

TArray<uint8> UThrongQueries::GetGameState(const UObject* Context, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    return Tu::ToArray(Tu::Listed<uint8_t>(throng_world_get_game_state, Driver->Get(), Tu::Utf8(Name).c_str()));
}

TArray<uint8> UThrongQueries::GetAgentState(const UObject* Context, int64 Agent, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    return Tu::ToArray(Tu::Listed<uint8_t>(throng_world_get_agent_state, Driver->Get(),
                                           static_cast<throng_entity>(Agent), Tu::Utf8(Name).c_str()));
}

int64 UThrongQueries::Random(const UObject* Context, int64 Key) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return 0;
    return static_cast<int64>(Driver->Get().random(static_cast<uint64_t>(Key)).value >> 1);
}

TArray<FThrongTreeState> UThrongQueries::GetTreeStates(const UObject* Context, int64 Agent) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FThrongTreeState> Found;
    for (const auto& Own : Tu::ListedStructs<throng_tree_state>(throng_world_tree_states, Driver->Get(),
                                                                static_cast<throng_entity>(Agent))) {
        FThrongTreeState State;
        State.Name = Tu::Text(Own.name);
        State.Status = static_cast<EThrongStatus>(Own.status);
        for (uint32_t Task = 0; Task < Own.task_count; ++Task) {
            State.TaskKinds.Add(Tu::Text(Own.task_kinds[Task]));
            State.TaskStatuses.Add(static_cast<EThrongStatus>(Own.task_statuses[Task]));
        }
        Found.Add(State);
    }
    return Found;
}

FThrongTransition UThrongQueries::GetLastTransition(const UObject* Context, int64 Agent) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    throng_tree_transition Own{};
    if (throng_world_tree_transition(Driver->Get(), Agent, &Own, sizeof Own) != THRONG_OK) return {};
    FThrongTransition Found;
    Found.From = Tu::Text(Own.from);
    Found.To = Tu::Text(Own.to);
    Found.Cause = static_cast<EThrongCause>(Own.cause);
    Found.Tick = Own.tick;
    return Found;
}

FThrongLayer UThrongQueries::GetLayer(const UObject* Context, int64 Agent, int32 Layer) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    throng_layer_status Own{};
    if (throng_world_layer_status(Driver->Get(), Agent, Layer, &Own, sizeof Own) != THRONG_OK) return {};
    FThrongLayer Found;
    Found.State = Tu::Text(Own.name);
    Found.Time = Own.time;
    Found.bInTransition = Own.in_transition;
    Found.Progress = Own.progress;
    Found.Weight = Own.weight;
    return Found;
}

TArray<int32> UThrongQueries::GetTasks(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<int32> Found;
    for (const uint32_t Task : Tu::Listed<uint32_t>(throng_task_list, Driver->Get()))
        Found.Add(static_cast<int32>(Task));
    return Found;
}

FThrongTask UThrongQueries::GetTask(const UObject* Context, int32 Task) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const auto Id = static_cast<uint32_t>(Task);
    throng_task_info Own{};
    if (throng_task_get_info(Driver->Get(), Id, &Own, sizeof Own) != THRONG_OK) return {};
    FThrongTask Found;
    Found.bChase = Own.kind == THRONG_TASK_KIND_CHASE;
    Found.Kind = static_cast<EThrongTaskKind>(Own.kind);
    Found.bActive = Own.active;
    Found.Target = static_cast<int64>(Own.target);
    Found.Template = Tu::Text(Tu::Listed<char>(throng_task_template_key, Driver->Get(), Id).data());
    Found.Agents = Tu::Agents(Tu::Listed<throng_entity>(throng_task_agents, Driver->Get(), Id));
    Found.Failed = static_cast<int32>(Own.failed);
    return Found;
}

TArray<int32> UThrongQueries::GetQueue(const UObject* Context, int64 Agent) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<int32> Found;
    for (const uint32_t Task :
         Tu::Listed<uint32_t>(throng_task_queue, Driver->Get(), static_cast<throng_entity>(Agent)))
        Found.Add(static_cast<int32>(Task));
    return Found;
}

TArray<uint8> UThrongQueries::CaptureTask(const UObject* Context, int32 Task) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    throng::Bytes Record;
    throng_task_capture(Driver->Get(), Task, Record.out());
    return Tu::ToArray(Record.span());
}

int32 UThrongQueries::GetTaskCounter(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return 0;
    uint32_t Counter = 0;
    throng_task_get_counter(Driver->Get(), &Counter);
    return static_cast<int32>(Counter);
}

TArray<int64> UThrongQueries::GetTicketAgents(const UObject* Context, int32 Ticket) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    return Tu::Agents(
        Tu::Listed<throng_entity>(throng_world_ticket_agents, Driver->Get(), static_cast<uint32_t>(Ticket)));
}

int32 UThrongQueries::GetArmyTicket(const UObject* Context, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return 0;
    uint32_t Ticket = 0;
    throng_world_army(Driver->Get(), Tu::Utf8(Name).c_str(), &Ticket);
    return static_cast<int32>(Ticket);
}

TArray<FThrongProjectile> UThrongQueries::GetProjectiles(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FThrongProjectile> Found;
    for (const auto& Own :
         Tu::ListedStructs<throng_projectile>(throng_world_projectiles, Driver->Get(), Driver->Alpha())) {
        FThrongProjectile Projectile;
        Projectile.Attacker = static_cast<int64>(Own.attacker);
        Projectile.Target = static_cast<int64>(Own.target);
        Projectile.Unit = static_cast<int32>(Own.unit);
        Projectile.From = Tu::ToUnreal<FVector>(Own.from);
        Projectile.To = Tu::ToUnreal<FVector>(Own.to);
        Projectile.Progress = Own.progress;
        Projectile.Location = Tu::ToUnreal<FVector>(Own.position);
        Projectile.Velocity = Tu::ToUnreal<FVector>(Own.velocity);
        Projectile.Attack = static_cast<int32>(Own.attack);
        Projectile.Team = static_cast<int32>(Own.team);
        Found.Add(Projectile);
    }
    return Found;
}
