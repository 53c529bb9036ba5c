using UnrealBuildTool;

public class Throng : ModuleRules
{
    public Throng(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "Engine", "ThrongLibrary" });
        PrivateDependencyModuleNames.AddRange(new string[] { "NavigationSystem", "Navmesh", "Projects", "RenderCore" });
        if (Target.bBuildEditor)
        {
            // For building a model's crowd mesh, and sampling its clips.
            PrivateDependencyModuleNames.AddRange(new string[] { "AnimationBlueprintLibrary", "MeshDescription", "StaticMeshDescription" });
        }
    }
}
