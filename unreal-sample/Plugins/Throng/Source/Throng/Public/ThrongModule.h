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

inline FString Text(const char* Bytes) { return UTF8_TO_TCHAR(Bytes == nullptr ? "" : Bytes); }

inline FString Text(const Bytes& Own) { return Text(std::string(Own.span().begin(), Own.span().end()).c_str()); }

// Blueprint has no unsigned 64-bit integer.
inline const throng_entity* Ids(const TArray<int64>& Agents) {
    return reinterpret_cast<const throng_entity*>(Agents.GetData());
}

inline TArray<int64> Agents(const throng_entity* First, size_t Count) {
    return TArray<int64>(reinterpret_cast<const int64*>(First), First == nullptr ? 0 : static_cast<int32>(Count));
}

inline TArray<int64> Agents(const std::vector<throng_entity>& Found) { return Agents(Found.data(), Found.size()); }

inline const uint32_t* Unsigned(const TArray<int32>& Numbers) {
    return reinterpret_cast<const uint32_t*>(Numbers.GetData());
}

inline std::vector<throng_vec3> Points(const TArray<FVector>& Locations) {
    std::vector<throng_vec3> Converted;
    for (const FVector& Location : Locations) Converted.push_back(ToThrong(Location));
    return Converted;
}

inline Span<const uint8_t> ToSpan(const TArray<uint8>& Data) {
    return {Data.GetData(), static_cast<size_t>(Data.Num())};
}

inline TArray<uint8> ToArray(Span<const uint8_t> Data) {
    return TArray<uint8>(Data.data(), static_cast<int32>(Data.size()));
}

}  // namespace throng::unreal
