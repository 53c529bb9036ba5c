#include "ThrongCombatQueries.h"

#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

TArray<float> UThrongCombatQueries::GetStat(const UObject* Context, const TArray<int64>& Agents, const FString& Stat) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<float> Values;
    Values.SetNumZeroed(Agents.Num());
    if (throng_world_read_stat(Driver->Get(), Tu::Ids(Agents), Agents.Num(), Tu::Utf8(Stat).c_str(),
                               Values.GetData()) != THRONG_OK)
        Values.Reset();
    return Values;
}

TArray<FThrongEffect> UThrongCombatQueries::GetEffects(const UObject* Context, int64 Agent) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FThrongEffect> Found;
    for (const auto& Own :
         Tu::ListedStructs<throng_effect>(throng_world_effects, Driver->Get(), static_cast<throng_entity>(Agent))) {
        FThrongEffect Effect;
        Effect.Name = Tu::Text(Own.name);
        Effect.Source = static_cast<int64>(Own.source);
        Effect.Stacks = static_cast<int32>(Own.stacks);
        Effect.SecondsLeft = Own.seconds_left;
        Found.Add(Effect);
    }
    return Found;
}

TArray<FThrongZone> UThrongCombatQueries::GetZones(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FThrongZone> Found;
    for (const auto& Own : Tu::ListedStructs<throng_zone>(throng_world_zones, Driver->Get())) {
        FThrongZone Zone;
        Zone.Name = Tu::Text(Own.name);
        Zone.Centre = Tu::ToUnreal<FVector>(Own.centre);
        Zone.Radius = Tu::ToCentimetres(Own.radius);
        Zone.Team = static_cast<int32>(Own.team);
        Zone.SecondsLeft = Own.seconds_left;
        Found.Add(Zone);
    }
    return Found;
}

FThrongFog UThrongCombatQueries::GetFog(const UObject* Context, int32 Team) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    std::vector<uint8_t> Cells;
    const throng_fog_grid Grid = Driver->Get().fog(Team, Cells).value;
    FThrongFog Fog;
    Fog.Corner = Tu::ToUnreal<FVector>({Grid.origin_x, 0, Grid.origin_z});
    Fog.CellSize = Tu::ToCentimetres(Grid.cell_size);
    Fog.Columns = static_cast<int32>(Grid.columns);
    Fog.Rows = static_cast<int32>(Grid.rows);
    Fog.Cells = Tu::ToArray(Cells);
    return Fog;
}

TArray<FString> UThrongCombatQueries::GetEffectNames(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FString> Names;
    const throng_content Content = UThrongSubsystem::Of(Context)->GetContent();
    for (const char* Name : Tu::Listed<const char*>(throng_content_effects, Content)) Names.Add(Tu::Text(Name));
    return Names;
}

TArray<FString> UThrongCombatQueries::GetStatNames(const UObject* Context) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FString> Names;
    const throng_content Content = UThrongSubsystem::Of(Context)->GetContent();
    for (const char* Name : Tu::Listed<const char*>(throng_content_stats, Content)) Names.Add(Tu::Text(Name));
    return Names;
}

TArray<FString> UThrongCombatQueries::GetAttackNames(const UObject* Context, int32 Unit) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    TArray<FString> Names;
    const throng_content Content = UThrongSubsystem::Of(Context)->GetContent();
    for (const char* Name : Tu::Listed<const char*>(throng_content_attacks, Content, static_cast<uint32_t>(Unit)))
        Names.Add(Tu::Text(Name));
    return Names;
}
