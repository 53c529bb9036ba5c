using UnrealBuildTool;

public class ThrongSampleEditorTarget : TargetRules
{
    public ThrongSampleEditorTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Editor;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("ThrongSample");
    }
}
