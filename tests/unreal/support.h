// What the tests of the plugin's engine-free half share.
#pragma once

#include "../../unreal-sample/Plugins/Throng/Source/Throng/Public/Core/ThrongDriver.h"
#include "../c/check.h"

inline void Start(throng::unreal::Driver& Own, const char* Path, size_t Agents) {
    auto Load = throng::defaults(throng_load_options_defaults);
    Load.agents = Agents;
    throng::Content Content;
    OK(throng_content_load(Path, &Load, Content.out()));
    OK(Own.Start(Content, throng::defaults(throng_world_options_defaults)).code);
}

inline std::vector<throng_entity> AgentsOf(throng::unreal::Driver& Own, uint32_t Teams = ~0U) {
    auto Filter = throng::defaults(throng_filter_defaults);
    Filter.teams = Teams;
    std::vector<throng_entity> All;
    OK(Own.Get().select({}, Filter, All).code);
    return All;
}

// A letter for each kind of task event: Start, Fail, Interrupt, Transfer, sUccess and End.
inline char LetterOf(const throng_event& Event) { return "SFITUE"[Event.kind - THRONG_EVENT_TASK_START]; }
