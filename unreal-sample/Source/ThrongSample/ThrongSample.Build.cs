using UnrealBuildTool;

public class ThrongSample : ModuleRules
{
    public ThrongSample(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "Engine", "Throng" });
    }
}
