// Calls the plugin's shader as a material would, so that a compiler checks it.
#include "../../unreal-sample/Plugins/Throng/Shaders/ThrongCrowd.ush"

Texture2D Clips;

float4 main(float3 Position : POSITION, float4 Frames : TEXCOORD0, float4 Shares : TEXCOORD1, float4 Indices : TEXCOORD2,
            float4 Weights : COLOR) : SV_Position
{
    return float4(ThrongSkin(Clips, 16, 1, Frames, Shares, Indices, Weights, float4(Position, 1)), 1);
}
