// Between Throng's space (metres, Y up, right-handed, facing +Z) and Unreal's (centimetres, Z up, left-handed, facing
// +X). Nothing in Core includes the engine. The templates take its vectors and quaternions by their fields.
#pragma once

#include <cmath>
#include <throng.hpp>

namespace throng::unreal {

constexpr double Centimetres = 100;

inline float Metres(double Length) { return static_cast<float>(Length / Centimetres); }

inline float ToCentimetres(float Length) { return static_cast<float>(Length * Centimetres); }

template <class Vector>
throng_vec3 ToThrong(const Vector& Point) {
    return {static_cast<float>(-Point.Y / Centimetres), static_cast<float>(Point.Z / Centimetres),
            static_cast<float>(Point.X / Centimetres)};
}

template <class Vector>
Vector ToUnreal(const throng_vec3& Point) {
    return Vector{Point.z * Centimetres, -Point.x * Centimetres, Point.y * Centimetres};
}

// The sides of a box, which have no sign.
template <class Vector>
Vector SizeToUnreal(const throng_vec3& Size) {
    return ToUnreal<Vector>({-Size.x, Size.y, Size.z});
}

template <class Vector>
throng_vec3 SizeToThrong(const Vector& Size) {
    return {Metres(Size.Y), Metres(Size.Z), Metres(Size.X)};
}

// Unreal's plane holds the points whose dot product with its normal is W.
template <class Plane>
throng_plane PlaneToThrong(const Plane& Own) {
    return {{static_cast<float>(-Own.Y), static_cast<float>(Own.Z), static_cast<float>(Own.X)}, Metres(-Own.W)};
}

inline float Radians(double Degrees) { return static_cast<float>(Degrees / 57.29577951308232); }

inline float Degrees(float Angle) { return static_cast<float>(Angle * 57.29577951308232); }

inline float YawToThrong(double Degrees) { return Radians(-Degrees); }

inline double YawToUnreal(float Radians) { return -Radians * 57.29577951308232; }

// A mirror turns every rotation the other way, so an axis is mapped like a point and then negated.
template <class Transform>
throng_transform PoseToThrong(const Transform& Pose) {
    const auto Turn = Pose.GetRotation();
    const auto Scale = Pose.GetScale3D();
    const auto Single = [](double Value) { return static_cast<float>(Value); };
    return {ToThrong(Pose.GetTranslation()),
            {Single(Turn.Y), Single(-Turn.Z), Single(-Turn.X), Single(Turn.W)},
            {Single(Scale.Y), Single(Scale.Z), Single(Scale.X)}};
}

template <class Transform>
Transform PoseToUnreal(const throng_transform& Pose) {
    using Quat = decltype(Transform().GetRotation());
    using Vector = decltype(Transform().GetTranslation());
    const float* Turn = Pose.rotation;
    return Transform{Quat{-Turn[2], Turn[0], -Turn[1], Turn[3]}, ToUnreal<Vector>(Pose.translation),
                     Vector{Pose.scale.z, Pose.scale.x, Pose.scale.y}};
}

}  // namespace throng::unreal
