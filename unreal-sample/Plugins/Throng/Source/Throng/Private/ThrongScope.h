// Keeps what the arguments of one call point at.
#pragma once

#include <memory>

#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "ThrongModule.h"

namespace throng::unreal {

class Scope {
public:
    // Null for no text.
    const char* Text(const FString& Own) {
        const auto Bytes = std::make_shared<std::string>(Utf8(Own));
        Kept.push_back(Bytes);
        return Bytes->empty() ? nullptr : Bytes->c_str();
    }

    template <class Item, class Converter>
    const auto* List(const TArray<Item>& Items, Converter Convert) {
        const auto Converted = std::make_shared<std::vector<decltype(Convert(Items[0]))>>();
        for (const Item& Each : Items) Converted->push_back(Convert(Each));
        Kept.push_back(Converted);
        return Converted->data();
    }

    // One file under the project's Content folder. If it is missing, the call that wants it says so.
    throng_files File(const FString& Path) {
        TArray<uint8> Bytes;
        throng_files_create(Read.out());
        if (FFileHelper::LoadFileToArray(Bytes, *FPaths::Combine(FPaths::ProjectContentDir(), Path), FILEREAD_Silent))
            throng_files_add(Read, Utf8(Path).c_str(), Bytes.GetData(), Bytes.Num());
        return Read;
    }

private:
    std::vector<std::shared_ptr<void>> Kept;
    Files Read;
};

}  // namespace throng::unreal
