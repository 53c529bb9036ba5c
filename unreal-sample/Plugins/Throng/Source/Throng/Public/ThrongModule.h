// Loads the library, and what every class of the plugin shares.
#pragma once

#include "CoreMinimal.h"
#include "Core/ThrongSpace.h"

#include <string>

THRONG_API DECLARE_LOG_CATEGORY_EXTERN(LogThrong, Log, All);

namespace throng::unreal {

// False if the library is missing or too old. The plugin then does nothing, and must not call it.
THRONG_API bool IsAvailable();

inline std::string Utf8(const FString& Text) { return TCHAR_TO_UTF8(*Text); }

inline FString Text(const char* Bytes) { return UTF8_TO_TCHAR(Bytes); }

// Blueprint has no unsigned 64-bit integer.
inline const throng_entity* Ids(const TArray<int64>& Agents) {
    return reinterpret_cast<const throng_entity*>(Agents.GetData());
}

inline TArray<int64> Agents(const throng_entity* First, size_t Count) {
    return TArray<int64>(reinterpret_cast<const int64*>(First), First == nullptr ? 0 : static_cast<int32>(Count));
}

}  // namespace throng::unreal
