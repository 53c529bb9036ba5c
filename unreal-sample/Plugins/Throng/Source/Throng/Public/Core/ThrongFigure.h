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

    // A clip as plain floats, to be stored: for each moment, ten for each bone. `Sample(Bone, Seconds)` gives a bone's
    // transform in its parent's space, and is asked for one moment after another.
    template <class Sampler>
    std::vector<float> SampleKeys(double Seconds, Sampler&& Sample) const {
        const size_t Steps = static_cast<size_t>(std::max(std::ceil(Seconds * SamplesASecond - 1e-3), 1.0));
        std::vector<float> Keys;
        for (size_t Key = 0; Key <= Steps; ++Key) {
            const float Time = TimeOf(Key, Steps, Seconds);
            for (size_t Joint = 0; Joint < Turned.size(); ++Joint) {
                const auto [Place, Turn, Scale] = Convert(Joint, Sample(static_cast<int>(Joint), Time));
                Keys.insert(Keys.end(), {Place.x, Place.y, Place.z, Turn[0], Turn[1], Turn[2], Turn[3]});
                Keys.insert(Keys.end(), {Scale.x, Scale.y, Scale.z});
            }
        }
        return Keys;
    }

    // Whether so many floats are at least two whole moments of its bones.
    bool Fits(size_t Floats) const {
        const size_t Moment = KeyFloats * Turned.size();
        return Moment > 0 && Floats % Moment == 0 && Floats >= 2 * Moment;
    }

    Status AddKeys(const std::string& Name, double Seconds, Span<const float> Keys) {
        if (!Fits(Keys.size())) return THRONG_ERROR_ARGUMENT;
        std::vector<float> Times(Keys.size() / (KeyFloats * Turned.size()));
        std::vector<std::vector<float>> Values(3 * Turned.size());
        const float* Next = Keys.data();
        for (size_t Key = 0; Key < Times.size(); ++Key) {
            Times[Key] = TimeOf(Key, Times.size() - 1, Seconds);
            for (size_t Track = 0; Track < Values.size(); ++Track) {
                const size_t Floats = Track % 3 == 1 ? 4 : 3;
                Values[Track].insert(Values[Track].end(), Next, Next + Floats);
                Next += Floats;
            }
        }
        std::vector<throng_track> Tracks;
        for (uint32_t At = 0; At < Values.size(); ++At)
            Tracks.push_back({At / 3, At % 3, THRONG_INTERPOLATION_LINEAR, Times.data(), Times.size(),
                              Values[At].data(), Values[At].size()});
        return throng_character_add_clip(Body, Name.c_str(), Tracks.data(), Tracks.size(), sizeof(throng_track),
                                         nullptr);
    }

    template <class Sampler>
    Status AddClip(const std::string& Name, double Seconds, Sampler&& Sample) {
        const std::vector<float> Keys = SampleKeys(Seconds, Sample);
        return AddKeys(Name, Seconds, Keys);
    }

    size_t BoneCount() const { return Turned.size(); }

private:
    static constexpr size_t KeyFloats = 10;

    static float TimeOf(size_t Key, size_t Steps, double Seconds) {
        return static_cast<float>(Seconds * static_cast<double>(Key) / static_cast<double>(Steps));
    }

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
