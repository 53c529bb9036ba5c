#include "ThrongGroundQueries.h"

#include "Core/ThrongLevel.h"
#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

FVector UThrongGroundQueries::FloorAt(const UObject* Context, FVector Point) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return FVector::ZeroVector;
    return Tu::ToUnreal<FVector>(Driver->Get().floor_at(Tu::ToThrong(Point)).value);
}

bool UThrongGroundQueries::TraceGround(const UObject* Context, FVector From, FVector To, FVector& Hit) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    const auto Share = Driver->Get().cast_ground(Tu::ToThrong(From), Tu::ToThrong(To));
    Hit = FMath::Lerp(From, To, Share.value);
    return Share && Share.value < 1;
}

FVector UThrongGroundQueries::Slide(const UObject* Context, int64 Agent, FVector To, FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return FVector::ZeroVector;
    const auto End = Driver->Get().slide(Agent, Tu::ToThrong(To), Filter.Get());
    return End ? Tu::ToUnreal<FVector>(End.value) : To;
}

bool UThrongGroundQueries::FootprintFits(const UObject* Context, int32 Unit, FVector Location, float Yaw) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    return Driver->Get().footprint_fits(Unit, Tu::ToThrong(Location), Tu::YawToThrong(Yaw)).value;
}

bool UThrongGroundQueries::IsLinkOpen(const UObject* Context, const FString& Name) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    return Driver->Get().is_link_open(Tu::Utf8(Name).c_str()).value;
}

TArray<int64> UThrongGroundQueries::SelectInCone(const UObject* Context, FVector Apex, FVector Direction, float Degrees,
                                                 float Range, FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_filter Own = Filter.Get();
    return Tu::Agents(Tu::Listed<throng_entity>(throng_world_select_cone, Driver->Get(), Tu::ToThrong(Apex),
                                                Tu::ToThrong(Direction), Tu::Radians(Degrees), Tu::Metres(Range),
                                                &Own));
}

TArray<int64> UThrongGroundQueries::SelectInCapsule(const UObject* Context, FVector From, FVector To, float Radius,
                                                    FThrongFilter Filter) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    const throng_filter Own = Filter.Get();
    return Tu::Agents(Tu::Listed<throng_entity>(throng_world_select_capsule, Driver->Get(), Tu::ToThrong(From),
                                                Tu::ToThrong(To), Tu::Metres(Radius), &Own));
}

bool UThrongGroundQueries::SweepAgents(const UObject* Context, FVector From, FVector To, float Radius,
                                       FThrongFilter Filter, bool bWalls, FThrongHit& Hit) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return false;
    const throng_ray_hit Found =
        Driver->Get()
            .sweep_sphere(Tu::ToThrong(From), Tu::ToThrong(To), Tu::Metres(Radius), Filter.Get(), bWalls)
            .value;
    Hit.Agent = static_cast<int64>(Found.agent);
    Hit.Distance = Tu::ToCentimetres(Found.distance);
    Hit.Location = Tu::ToUnreal<FVector>(Found.point);
    return Found.agent != 0;
}

// Null on an open plain.
static throng::Ground ThrongRunningGround(const UObject* Context) {
    throng::Ground Ground;
    if (UThrongSubsystem::RunningDriver(Context) != nullptr)
        throng_content_ground(UThrongSubsystem::Of(Context)->GetContent(), Ground.out());
    return Ground;
}

TArray<FThrongBlock> UThrongGroundQueries::GetBlocks(const UObject* Context, float WallHeight) {
    const throng::Ground Ground = ThrongRunningGround(Context);
    if (!Ground) return {};
    TArray<FThrongBlock> Found;
    for (const throng_block& Own : Tu::SolidBlocks(Ground, Tu::Metres(WallHeight))) {
        FThrongBlock Block;
        Block.Centre = FMath::Lerp(Tu::ToUnreal<FVector>(Own.low), Tu::ToUnreal<FVector>(Own.high), 0.5F);
        Block.Size =
            Tu::SizeToUnreal<FVector>({Own.high.x - Own.low.x, Own.high.y - Own.low.y, Own.high.z - Own.low.z});
        Block.Cell = Own.cell;
        Found.Add(Block);
    }
    return Found;
}

TArray<FVector> UThrongGroundQueries::GetLinkEnds(const UObject* Context) {
    const throng::Ground Ground = ThrongRunningGround(Context);
    if (!Ground) return {};
    TArray<FVector> Found;
    for (const throng_vec3& End : Tu::Listed<throng_vec3>(throng_ground_link_ends, Ground))
        Found.Add(Tu::ToUnreal<FVector>(End));
    return Found;
}
