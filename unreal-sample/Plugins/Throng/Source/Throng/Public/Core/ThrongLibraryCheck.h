// Decides whether a library that was loaded by hand may be called.
#pragma once

#include <throng.h>

#include <string>

namespace throng::unreal {

// What is wrong with it, or "". `Find` gives the address of an export, or null.
template <class FindExport>
std::string LibraryProblem(const std::string& Path, void* Library, FindExport&& Find) {
    if (Library == nullptr) return Path + " is missing or cannot be loaded";
    const auto Version = reinterpret_cast<uint32_t (*)()>(Find(Library, "throng_abi_version"));
    if (Version == nullptr) return Path + " is not the Throng library";
    if (Version() >= THRONG_ABI_VERSION) return "";
    return Path + " has ABI version " + std::to_string(Version()) + ", but this plugin needs " +
           std::to_string(THRONG_ABI_VERSION) + " or later";
}

}  // namespace throng::unreal
