using UnrealBuildTool;

public class ThrongSampleEditorTarget : TargetRules
{
    public ThrongSampleEditorTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Editor;
        DefaultBuildSettings = BuildSettingsVersion.V5;
        IncludeOrderVersion = EngineIncludeOrderVersion.Unreal5_5;
        ExtraModuleNames.Add("ThrongSample");
    }
}
