#include "ThrongLatent.h"

#include <cstring>

#include "ThrongModule.h"

// The library stores a type of the host's own as it is, so each value is kept whole, in Unreal's units.
static_assert(std::is_trivially_copyable_v<FThrongValue>);

UThrongLatent* UThrongLatent::MakeThrongLatent(const TArray<FThrongProperty>& Properties) {
    std::vector<throng_latent_property> Own;
    for (const FThrongProperty& Property : Properties)
        Own.push_back({THRONG_TYPE_BYTES, Property.Slot, Property.bCanFreeze, &Property.Constant, sizeof(FThrongValue),
                       alignof(FThrongValue)});
    UThrongLatent* Made = NewObject<UThrongLatent>();
    const bool bMade = throng::unreal::IsAvailable() &&
                       throng_latent_layout_create(Own.data(), Own.size(), sizeof(throng_latent_property),
                                                   Made->Layout.out()) == THRONG_OK &&
                       throng_latent_create(Made->Layout, Made->Instance.out()) == THRONG_OK;
    return bMade ? Made : nullptr;
}

void UThrongLatent::Snapshot(bool bFrozen, FThrongEvaluate Evaluate) {
    const auto Ask = [](void* User, size_t, uint32_t Slot, void* Out, size_t) {
        const FThrongEvaluate& Delegate = *static_cast<const FThrongEvaluate*>(User);
        const FThrongValue Value = Delegate.IsBound() ? Delegate.Execute(static_cast<int32>(Slot)) : FThrongValue();
        std::memcpy(Out, &Value, sizeof Value);
    };
    const throng_latent One = Instance;
    throng_latent_snapshot(&One, 1, bFrozen, Ask, &Evaluate);
}

FThrongValue UThrongLatent::Read(int32 Property) const {
    FThrongValue Value;
    throng_latent_read(Instance, Property, &Value, sizeof Value);
    return Value;
}

void UThrongLatent::GetHandle(int32 Property, int32& Index, int32& Offset, bool& bCanFreeze) const {
    throng_latent_handle Handle{};
    throng_latent_info Info{};
    throng_latent_layout_handle(Layout, Property, &Handle);
    throng_latent_query(Handle, &Info, sizeof Info);
    Index = Info.index;
    Offset = static_cast<int32>(Info.offset);
    bCanFreeze = Info.can_freeze;
}
