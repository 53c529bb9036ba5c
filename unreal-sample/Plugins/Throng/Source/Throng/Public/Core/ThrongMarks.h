// Places rings, health bars and missiles. Their meshes are a metre across, with the origin in the middle, as the
// engine's own cube and cylinder are.
#pragma once

#include "ThrongSpace.h"

namespace throng::unreal {

// Whose health is shown.
enum class HealthBars { None, Selected, SelectedOrHurt, All };

// From Throng's space, turned only about the vertical.
template <class Transform>
Transform Upright(const throng_vec3& Place, float Yaw, const throng_vec3& Scale) {
    return PoseToUnreal<Transform>({Place, {0, std::sin(Yaw / 2), 0, std::cos(Yaw / 2)}, Scale});
}

// Its +X lies along the velocity.
template <class Transform>
Transform InFlight(const throng_vec3& Place, const throng_vec3& Velocity, const throng_vec3& Scale) {
    const float Yaw = std::atan2(Velocity.x, Velocity.z) / 2;
    const float Dip = std::atan2(-Velocity.y, std::hypot(Velocity.x, Velocity.z)) / 2;
    return PoseToUnreal<Transform>({Place,
                                    {std::cos(Yaw) * std::sin(Dip), std::sin(Yaw) * std::cos(Dip),
                                     -std::sin(Yaw) * std::sin(Dip), std::cos(Yaw) * std::cos(Dip)},
                                    Scale});
}

template <class Transform>
struct Marks {
    HealthBars Shown = HealthBars::None;

    std::vector<Transform> Rings;
    // Each faces the viewer, and is as long as its agent's share of health.
    std::vector<Transform> Bars;

    void Clear() {
        Rings.clear();
        Bars.clear();
    }

    void Add(const throng_record& Record, const throng_look& Look, const throng_vec3& Viewer) {
        if (Look.since_died >= 0) return;
        const throng_vec3& Feet = Record.position;
        const bool bIsSelected = Look.selection > 0;
        const float Across = 2.4F * Look.selection;
        if (bIsSelected)
            Rings.push_back(Upright<Transform>({Feet.x, Feet.y + 0.05F, Feet.z}, 0, {Across, 0.02F, Across}));
        if (!HasBar(bIsSelected, Record.health < 1)) return;
        const float Facing = std::atan2(Viewer.x - Feet.x, Viewer.z - Feet.z);
        const throng_vec3 Size{0.4F * Look.height * Record.health, 0.04F * Look.height, 0.01F};
        Bars.push_back(Upright<Transform>({Feet.x, Feet.y + 1.15F * Look.height, Feet.z}, Facing, Size));
    }

private:
    bool HasBar(bool bIsSelected, bool bIsHurt) const {
        switch (Shown) {
            case HealthBars::None:
                return false;
            case HealthBars::Selected:
                return bIsSelected;
            case HealthBars::SelectedOrHurt:
                return bIsSelected || bIsHurt;
            case HealthBars::All:
                return true;
        }
        return false;
    }
};

}  // namespace throng::unreal
