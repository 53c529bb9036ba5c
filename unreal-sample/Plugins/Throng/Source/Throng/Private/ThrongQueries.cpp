#include "ThrongQueries.h"

#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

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

TArray<uint8> UThrongQueries::GetAgentStates(const UObject* Context, const TArray<int64>& Agents, const FString& Name,
                                             int32 Size) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr || Size < 0 || int64{Size} * Agents.Num() > INT32_MAX) return {};
    TArray<uint8> Bytes;
    Bytes.SetNumZeroed(Size * Agents.Num());
    if (throng_world_read_agent_states(Driver->Get(), Tu::Ids(Agents), Agents.Num(), Tu::Utf8(Name).c_str(), Size,
                                       Bytes.GetData(), Bytes.Num()) != THRONG_OK)
        Bytes.Reset();
    return Bytes;
}

int64 UThrongQueries::Random(const UObject* Context, int64 Key) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return 0;
    return static_cast<int64>(Driver->Get().random(static_cast<uint64_t>(Key)).value >> 1);
}

FThrongTask UThrongQueries::GetTask(const UObject* Context, int32 Task) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const auto Id = static_cast<uint32_t>(Task);
    throng_task_info Own{};
    if (throng_task_get_info(Driver->Get(), Id, &Own, sizeof Own) != THRONG_OK) return {};
    FThrongTask Found;
    Found.Kind = static_cast<EThrongTaskKind>(Own.kind);
    Found.bActive = Own.active;
    Found.Target = static_cast<int64>(Own.target);
    Found.Template = Tu::Text(Tu::Listed<char>(throng_task_template_key, Driver->Get(), Id).data());
    Found.Agents = Tu::Agents(Tu::Listed<throng_entity>(throng_task_agents, Driver->Get(), Id));
    Found.Failed = static_cast<int32>(Own.failed);
    return Found;
}
