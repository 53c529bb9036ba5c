#pragma once

#include <throng.h>

// Shows how long each stage of the last tick took, under `stat Throng`.
void ThrongReportStageTimes(throng_world World);
