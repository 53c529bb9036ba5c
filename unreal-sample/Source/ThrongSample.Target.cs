using UnrealBuildTool;

public class ThrongSampleTarget : TargetRules
{
    public ThrongSampleTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Game;
        DefaultBuildSettings = BuildSettingsVersion.V5;
        IncludeOrderVersion = EngineIncludeOrderVersion.Unreal5_5;
        ExtraModuleNames.Add("ThrongSample");
    }
}
