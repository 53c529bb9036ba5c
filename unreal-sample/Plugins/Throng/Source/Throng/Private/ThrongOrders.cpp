#include "ThrongOrders.h"

#include "ThrongScope.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

TArray<int64> UThrongOrders::Spawn(const UObject* Context, const FString& Prefab, int32 Count,
                                   const FThrongPlacement& Placement) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    Tu::Scope Scope;
    const throng_placement Own = Placement.Get(Scope);
    return Tu::Agents(Driver->Recipient().spawn(Tu::Utf8(Prefab).c_str(), Count, &Own).value);
}

int32 UThrongOrders::Request(const UObject* Context, int32 Ticket, const FThrongRequest& Wanted) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return -1;
    const std::string Prefab = Tu::Utf8(Wanted.Prefab);
    Tu::Scope Scope;
    const throng_placement Placement = Wanted.Placement.Get(Scope);
    const bool bHasIndices = Wanted.Indices.Num() > 0;
    auto Own = throng::defaults(throng_request_defaults);
    Own.kind = static_cast<throng_request_kind>(Wanted.Kind);
    Own.high_priority = Wanted.bUrgent;
    Own.indices = bHasIndices ? Tu::Unsigned(Wanted.Indices) : nullptr;
    Own.index_count = bHasIndices ? Wanted.Indices.Num() : Wanted.Count;
    Own.fresh_map = Wanted.bFreshMap;
    Own.entity = Wanted.Entity;
    Own.prefab_name = Prefab.c_str();
    Own.position = Placement.position;
    Own.yaw = Placement.yaw;
    Own.team = Placement.team;
    Own.spacing = Placement.spacing;
    Own.columns = Placement.columns;
    Own.positions = Placement.positions;
    Own.position_count = Placement.position_count;
    uint32_t Made = 0;
    return throng_world_request(Driver->Recipient(), Ticket, &Own, &Made) == THRONG_OK ? static_cast<int32>(Made) : -1;
}

bool UThrongOrders::FinishHostTask(const UObject* Context, const TArray<int64>& Agents, const TArray<int32>& Tokens,
                                   bool bSuccess) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    if (Tokens.Num() != Agents.Num()) {
        UE_LOG(LogThrong, Error, TEXT("There are %d tokens for %d agents"), Tokens.Num(), Agents.Num());
        return false;
    }
    return throng_world_finish_host_task(Driver->Recipient(), Tu::Ids(Agents), Agents.Num(), Tu::Unsigned(Tokens),
                                         bSuccess) == THRONG_OK;
}
