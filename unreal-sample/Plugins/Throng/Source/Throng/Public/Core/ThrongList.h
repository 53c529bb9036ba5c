// Calls a function of throng.h that lists. After an error the list is empty.
#pragma once

#include <throng.hpp>

namespace throng::unreal {

// `Leading` are its arguments before the buffer.
template <class Item, class Function, class... Arguments>
std::vector<Item> Listed(Function Call, const Arguments&... Leading) {
    std::vector<Item> Found;
    (void)list(Found, [&](Item* Items, size_t Room, size_t* Count) { return Call(Leading..., Items, Room, Count); });
    return Found;
}

// For one that also takes a stride.
template <class Item, class Function, class... Arguments>
std::vector<Item> ListedStructs(Function Call, const Arguments&... Leading) {
    return Listed<Item>(
        [&](Item* Items, size_t Room, size_t* Count) { return Call(Leading..., Items, Room, sizeof(Item), Count); });
}

}  // namespace throng::unreal
