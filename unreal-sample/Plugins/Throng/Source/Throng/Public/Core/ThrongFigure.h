// A character that is built from an engine's bones and clips.
#pragma once

#include <algorithm>
#include <string>

#include "ThrongSpace.h"

namespace throng::unreal {

// Which way a mesh looks in its own space. Unreal's characters look along +Y, as does any that came from glTF.
enum class Facing { AlongX, AlongY };

template <class Transform>
class Figure {
public:
    struct Bone {
        std::string Name;
        // -1 for the root.
        int Parent;
        Transform Rest;
    };

    static constexpr double SamplesASecond = 30;

    Character Body;

    // Binding N is bone N in its rest pose. Its poses look along +X, whichever way the mesh does.
    Status SetBones(const std::vector<Bone>& Bones, Facing Forward = Facing::AlongX) {
        Turned.clear();
        std::vector<std::string> Names;
        for (const Bone& Own : Bones) {
            Turned.push_back(Own.Parent < 0 && Forward == Facing::AlongY);
            Names.push_back(Lowered(Own.Name));
        }
        std::vector<throng_joint> Joints;
        for (size_t At = 0; At < Bones.size(); ++At)
            Joints.push_back({Names[At].c_str(), static_cast<uint32_t>(Bones[At].Parent), Convert(At, Bones[At].Rest)});
        return throng_character_create(Joints.data(), Joints.size(), sizeof(throng_joint), nullptr, 0, 0, Body.out());
    }

    // `Sample(Bone, Seconds)` gives a bone's transform in its parent's space.
    template <class Sampler>
    Status AddClip(const std::string& Name, double Seconds, Sampler&& Sample) {
        const size_t Steps = static_cast<size_t>(std::max(std::ceil(Seconds * SamplesASecond - 1e-3), 1.0));
        std::vector<float> Times(Steps + 1);
        std::vector<std::vector<float>> Values(3 * Turned.size());
        for (size_t Key = 0; Key <= Steps; ++Key) {
            Times[Key] = static_cast<float>(Seconds * static_cast<double>(Key) / static_cast<double>(Steps));
            for (size_t Joint = 0; Joint < Turned.size(); ++Joint) {
                const auto [Place, Turn, Scale] = Convert(Joint, Sample(static_cast<int>(Joint), Times[Key]));
                std::vector<float>* Channels = &Values[3 * Joint];
                Channels[0].insert(Channels[0].end(), {Place.x, Place.y, Place.z});
                Channels[1].insert(Channels[1].end(), Turn, Turn + 4);
                Channels[2].insert(Channels[2].end(), {Scale.x, Scale.y, Scale.z});
            }
        }
        std::vector<throng_track> Tracks;
        for (uint32_t At = 0; At < Values.size(); ++At)
            Tracks.push_back({At / 3, At % 3, THRONG_INTERPOLATION_LINEAR, Times.data(), Times.size(),
                              Values[At].data(), Values[At].size()});
        return throng_character_add_clip(Body, Name.c_str(), Tracks.data(), Tracks.size(), sizeof(throng_track),
                                         nullptr);
    }

    size_t BoneCount() const { return Turned.size(); }

private:
    // An FName keeps its case only in the editor. The library finds a joint whatever its case, and in lower case the
    // editor and a packaged game also build the very same character, as lockstep needs.
    static std::string Lowered(std::string Name) {
        for (char& Letter : Name) {
            if (Letter >= 'A' && Letter <= 'Z') Letter = static_cast<char>(Letter - 'A' + 'a');
        }
        return Name;
    }

    throng_transform Convert(size_t Joint, const Transform& Local) const {
        const throng_transform Pose = PoseToThrong(Local);
        if (!Turned[Joint]) return Pose;
        // A quarter turn about Throng's +Y takes Unreal's +Y to forward.
        const float Half = std::sqrt(0.5F);
        const auto [X, Y, Z, W] = Pose.rotation;
        return {{Pose.translation.z, Pose.translation.y, -Pose.translation.x},
                {Half * (X + Z), Half * (Y + W), Half * (Z - X), Half * (W - Y)},
                Pose.scale};
    }

    // For each joint, whether it is a root that is turned to look forward.
    std::vector<bool> Turned;
};

}  // namespace throng::unreal
