using UnrealBuildTool;

public class Throng : ModuleRules
{
    public Throng(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "Engine", "ThrongLibrary" });
        PrivateDependencyModuleNames.AddRange(new string[] { "NavigationSystem", "Projects", "RenderCore" });
        if (Target.bBuildEditor)
        {
            // For building a model's crowd mesh.
            PrivateDependencyModuleNames.AddRange(new string[] { "MeshDescription", "StaticMeshDescription" });
        }
    }
}
