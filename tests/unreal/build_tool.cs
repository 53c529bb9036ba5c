// The least of Unreal's build tool that the .cs files compile against, marked as engine.h is. rules.cs runs them.
using System.Collections.Generic;

namespace UnrealBuildTool
{
    // Unconfirmed.
    public enum UnrealTargetPlatform { Win64, Linux, LinuxArm64, Mac };
    public enum TargetType { Game, Editor };
    public enum BuildSettingsVersion { Latest };
    public enum EngineIncludeOrderVersion { Latest };
    public class TargetInfo { };
    public class BuildException : System.Exception { public BuildException(string Message) : base(Message) { } };
    public class ReadOnlyTargetRules
    {
        public UnrealTargetPlatform Platform;
        public bool bBuildEditor;
    }
    public class TargetRules
    {
        public TargetRules(TargetInfo Target) { }
        public TargetType Type;
        public BuildSettingsVersion DefaultBuildSettings;
        public EngineIncludeOrderVersion IncludeOrderVersion;
        public List<string> ExtraModuleNames = new List<string>();
    }

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/integrating-third-party-libraries-into-unreal-engine
    public class ModuleRules
    {
        public ModuleRules(ReadOnlyTargetRules Target) { }
        public enum ModuleType { CPlusPlus, External };
        public ModuleType Type;
        public static string ModuleDirectory;
        public List<string> PublicDefinitions = new List<string>();
        public List<string> PublicAdditionalLibraries = new List<string>();

        // Unconfirmed.
        public enum PCHUsageMode { UseExplicitOrSharedPCHs };
        public PCHUsageMode PCHUsage;
        public List<string> PublicDependencyModuleNames = new List<string>();
        public List<string> PrivateDependencyModuleNames = new List<string>();
        public List<string> PublicSystemIncludePaths = new List<string>();
        public List<string> PublicDelayLoadDLLs = new List<string>();
        public List<string> RuntimeDependencies = new List<string>();
    }
}
