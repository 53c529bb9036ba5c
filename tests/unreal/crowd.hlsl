// Calls the plugin's shader as the Custom nodes of its material do, so that a compiler checks it.
#include "../../unreal-sample/Plugins/Throng/Shaders/ThrongCrowd.ush"

Texture2D Clips;
cbuffer Inputs
{
    float Bindings, FramesPerRow, TeamTint, Part, FlashSeconds, Variety, CorpseBrightness;
    float D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, D10, D11, D12, D13, D14, D15, D16, D17, D18, D19, D20, D21;
    float D22, D23, D24, D25, D26, D27, D28, D29, D30, D31;
};

float4 main(float3 Position : POSITION, float3 Normal : NORMAL, float2 UV1 : TEXCOORD1, float2 UV2 : TEXCOORD2,
            float2 UV3 : TEXCOORD3) : SV_Position
{
    float3 Offsets = THRONG_NODE_OFFSET + THRONG_NODE_OFFSET_BEFORE + THRONG_NODE_WAY_BACK;
    return float4(Offsets + THRONG_NODE_NORMAL + THRONG_NODE_TINT + THRONG_NODE_FLASH, 1);
}
