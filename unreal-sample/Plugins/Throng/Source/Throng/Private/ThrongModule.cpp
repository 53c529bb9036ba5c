#include "ThrongModule.h"

#include "Core/ThrongLibraryCheck.h"
#include "HAL/PlatformProcess.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "ShaderCore.h"

DEFINE_LOG_CATEGORY(LogThrong);

static bool GThrongAvailable = false;

bool throng::unreal::IsAvailable() { return GThrongAvailable; }

class FThrongModule : public IModuleInterface {
public:
    void StartupModule() override {
        using namespace throng::unreal;
        const FString Folder = IPluginManager::Get().FindPlugin(TEXT("Throng"))->GetBaseDir();
        const FString Shaders = FPaths::Combine(Folder, TEXT("Shaders"));
        if (FPaths::DirectoryExists(Shaders)) AddShaderSourceDirectoryMapping(TEXT("/Plugin/Throng"), Shaders);

        const FString Path = FPaths::ConvertRelativePathToFull(FPaths::Combine(Folder, Text(THRONG_LIBRARY)));
        // It stays loaded, because objects that hold handles may be destroyed after this module has shut down.
        void* Library = FPlatformProcess::GetDllHandle(*Path);
        const std::string Problem = LibraryProblem(Utf8(Path), Library, [](void* From, const char* Name) {
            return FPlatformProcess::GetDllExport(From, *Text(Name));
        });
        GThrongAvailable = Problem.empty();
        if (GThrongAvailable) {
            throng_set_log(&Log, nullptr);
        } else {
            UE_LOG(LogThrong, Error, TEXT("Throng is disabled: %s"), *Text(Problem.c_str()));
        }
    }

    void ShutdownModule() override {
        if (GThrongAvailable) throng_set_log(nullptr, nullptr);
    }

private:
    static void Log(void*, throng_status, const char* Message) {
        UE_LOG(LogThrong, Error, TEXT("%s"), *throng::unreal::Text(Message));
    }
};

IMPLEMENT_MODULE(FThrongModule, Throng)
