#include "ThrongStats.h"

#include <map>

#include "Core/ThrongList.h"
#include "Stats/Stats.h"
#include "ThrongModule.h"

DECLARE_STATS_GROUP(TEXT("Throng"), STATGROUP_Throng, STATCAT_Advanced);

void ThrongReportStageTimes([[maybe_unused]] throng_world World) {
#if STATS
    // The library names its stages, and making a stat is slow.
    static std::map<std::string, TStatId> Made;
    for (const auto& Stage : throng::unreal::ListedStructs<throng_stage_time>(throng_world_stage_times, World)) {
        const std::string Name = std::string(Stage.name) + " (ms)";
        if (Made.count(Name) == 0)
            Made[Name] = FDynamicStats::CreateStatIdDouble<FStatGroup_STATGROUP_Throng>(
                throng::unreal::Text(Name.c_str()), false);
        SET_FLOAT_STAT_FName(Made[Name].GetName(), Stage.seconds * 1000);
    }
#endif
}
