// Runs the plugin's and the sample's build rules against an unpacked plugin. Usage: rules PLUGIN_FOLDER PLATFORM
using System;
using System.IO;
using System.Linq;
using UnrealBuildTool;

static class Rules
{
    static void Check(bool bHolds, string What)
    {
        if (!bHolds) throw new Exception("expected " + What);
    }

    static void Main(string[] Arguments)
    {
        string Plugin = Arguments[0];
        var Target = new ReadOnlyTargetRules { bBuildEditor = true };
        Target.Platform = (UnrealTargetPlatform)Enum.Parse(typeof(UnrealTargetPlatform), Arguments[1]);

        ModuleRules.ModuleDirectory = Path.Combine(Plugin, "Source/ThirdParty/ThrongLibrary");
        var Library = new ThrongLibrary(Target);
        foreach (string Named in Library.PublicAdditionalLibraries.Concat(Library.RuntimeDependencies))
        {
            Check(File.Exists(Named), "the package to have " + Named);
        }
        Check(File.Exists(Path.Combine(Library.PublicSystemIncludePaths[0], "throng.hpp")), "the package to have the headers");
        string Loaded = Library.PublicDefinitions.Single().Split('"')[1];
        Check(File.Exists(Path.Combine(Plugin, Loaded)), "the module to load a file that is there, not " + Loaded);

        foreach (ModuleRules Caller in new ModuleRules[] { new Throng(Target), new ThrongSample(Target) })
        {
            var Named = Caller.PublicDependencyModuleNames.Concat(Caller.PrivateDependencyModuleNames);
            Check(Named.Contains("ThrongLibrary"), Caller.GetType().Name + " to link the library, which it calls");
        }

        ModuleRules.ModuleDirectory = Plugin;
        try
        {
            new ThrongLibrary(Target);
            Check(false, "a missing library to stop the build");
        }
        catch (BuildException Refusal)
        {
            Check(Refusal.Message.Contains(Path.GetFileName(Loaded) + " is missing"), "the error to name the library");
        }
        Console.WriteLine("the build rules hold for " + Target.Platform);
    }
}
