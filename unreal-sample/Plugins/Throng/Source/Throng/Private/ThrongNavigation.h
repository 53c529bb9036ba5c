#pragma once

#include "ThrongStartOptions.h"
#include <throng.hpp>

class UWorld;

// The ground that a level's navigation mesh covers. It is null, with an error in the log, if there is none.
throng::Ground ThrongGroundOf(UWorld* World, const FThrongStartOptions& Options);
