#include "ThrongGroundQueries.h"

#include "Core/ThrongLevel.h"
#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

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

// As orders have left it. Null on an open plain.
static throng::Ground ThrongRunningGround(const UObject* Context) {
    throng::Ground Ground;
    if (Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context)) throng_world_ground(Driver->Get(), Ground.out());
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
