#include "ThrongMask.h"

#include "ThrongModule.h"

UThrongMask* UThrongMask::MakeThrongMask(const TArray<FThrongMaskGroup>& Groups) {
    std::vector<throng_mask_group> Own;
    for (const FThrongMaskGroup& Group : Groups) {
        const auto Parent = static_cast<uint32_t>(Group.Parent < 0 ? Own.size() - 1 : Group.Parent);
        Own.push_back({static_cast<uint32_t>(Group.Tasks), Group.bAll ? 1U : 0U, static_cast<uint32_t>(Group.Ignored),
                       Parent, nullptr});
    }
    throng::MaskLayout Layout;
    if (!throng::unreal::IsAvailable() ||
        throng_mask_layout_create_tree(Own.data(), Own.size(), sizeof(throng_mask_group), Layout.out()) != THRONG_OK)
        return nullptr;
    UThrongMask* Made = NewObject<UThrongMask>();
    throng_mask_create(Layout, Made->Mask.out());
    return Made;
}
