using UnrealBuildTool;

public class ThrongSampleTarget : TargetRules
{
    public ThrongSampleTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Game;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("ThrongSample");
    }
}
