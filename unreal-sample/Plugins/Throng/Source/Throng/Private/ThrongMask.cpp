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

void UThrongMask::SetTask(int32 Group, int32 Task, EThrongStatus Status) {
    throng_mask_set_task(Mask, Group, Task, static_cast<throng_mask_status>(Status));
}

EThrongStatus UThrongMask::GetTask(int32 Group, int32 Task) const {
    throng_mask_status Status = 0;
    throng_mask_get_task(Mask, Group, Task, &Status);
    return static_cast<EThrongStatus>(Status);
}

void UThrongMask::SetGroup(int32 Group, EThrongStatus Status) {
    throng_mask_set_group(Mask, Group, static_cast<throng_mask_status>(Status));
}

EThrongStatus UThrongMask::GetGroup(int32 Group) const {
    throng_mask_status Status = 0;
    throng_mask_get_group(Mask, Group, &Status);
    return static_cast<EThrongStatus>(Status);
}
