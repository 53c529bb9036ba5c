using UnrealBuildTool;

public class ThrongSample : ModuleRules
{
    public ThrongSample(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "Engine", "InputCore", "Throng" });
        // A module that calls throng.h links the library itself: in the editor, each module is a binary of its own.
        PrivateDependencyModuleNames.Add("ThrongLibrary");
    }
}
