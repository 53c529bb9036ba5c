// The least of Unreal Engine 5.5 that the plugin compiles against, written from Epic's public API documentation.
// It finds slips in our own code. Nothing here is defined or run, and it cannot show that the real engine accepts that
// code.
#pragma once

#include <cstdint>
#include <vector>

using uint8 = uint8_t;
using int32 = int32_t;
using int64 = long long;
using TCHAR = char16_t;

#define THRONG_API
#define THRONG_LIBRARY "library"
#define WITH_DEV_AUTOMATION_TESTS 1
#define TEXT(text) u##text
#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY()
#define DECLARE_LOG_CATEGORY_EXTERN(name, ...) extern int name
#define DEFINE_LOG_CATEGORY(name) int name
#define UE_LOG(category, level, ...) Logf(category, __VA_ARGS__)
#define IMPLEMENT_MODULE(type, name) \
    IModuleInterface* Make##name() { return new type; }
#define IMPLEMENT_PRIMARY_GAME_MODULE(type, name, text) extern type name##Module
#define RETURN_QUICK_DECLARE_CYCLE_STAT(...) \
    return {}
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE(name) using name = TMulticast<>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(name, a, a_name) using name = TMulticast<a>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(name, a, a_name, b, b_name) using name = TMulticast<a, b>
#define DECLARE_DYNAMIC_DELEGATE_RetVal_OneParam(result, name, a, a_name) \
    struct name {                                                         \
        bool IsBound() const;                                             \
        result Execute(a) const;                                          \
    }
#define IMPLEMENT_SIMPLE_AUTOMATION_TEST(name, text, flags) \
    struct name {                                           \
        static constexpr int Flags = flags;                 \
        bool TestTrue(const TCHAR*, bool);                  \
        bool RunTest(const FString&);                       \
    };

void Logf(int, const TCHAR*, ...);
const char* TCHAR_TO_UTF8(const TCHAR*);
const TCHAR* UTF8_TO_TCHAR(const char*);

struct FString {
    FString();
    FString(const TCHAR*);
    const TCHAR* operator*() const;
    bool IsEmpty() const;
};
struct FName {
    FName(const TCHAR*);
    FString ToString() const;
};
extern FName NAME_None;

template <class T>
struct TArray {
    TArray();
    TArray(const T*, int32);
    T* GetData();
    const T* GetData() const;
    int32 Num() const;
    void Add(const T&);
    void Reset();
    bool Contains(const T&) const;
    const T& operator[](int32) const;
    const T* begin() const;
    const T* end() const;
};
template <class K, class V>
struct TMap {
    struct Pair {
        K Key;
        V Value;
    };
    const Pair* begin() const;
    const Pair* end() const;
};
template <class T>
struct TArrayView {
    TArrayView(T*, int32);
};
template <class T>
struct TConstArrayView64 {
    TConstArrayView64(const T*, int64);
};
template <class T>
struct TObjectPtr {
    operator T*() const;
};
template <class T>
struct TWeakObjectPtr {
    TWeakObjectPtr(T* = nullptr);
    bool IsValid() const;
    T* operator->() const;
};
template <class... A>
struct TMulticast {
    template <class T>
    void AddDynamic(T*, void (T::*)(A...));
    void RemoveAll(const void*);
    bool IsBound() const;
    void Broadcast(A...) const;
};

struct FVector {
    double X, Y, Z;
    FVector() = default;
    FVector(double, double, double);
    bool Equals(const FVector&, double) const;
    static const FVector ZeroVector;
};
struct FQuat {
    double X, Y, Z, W;
    FQuat(double, double, double, double);
    static const FQuat Identity;
};
struct FRotator {
    double Pitch, Yaw, Roll;
    FRotator(double, double, double);
};
struct FTransform {
    FTransform();
    FTransform(const FQuat&, const FVector&, const FVector&);
    FQuat GetRotation() const;
    FVector GetTranslation() const;
    FVector GetScale3D() const;
    FVector TransformPosition(const FVector&) const;
    FTransform operator*(const FTransform&) const;
};
struct FColor {
    FColor(uint8, uint8, uint8, uint8);
};
struct FLinearColor {
    FLinearColor(float, float, float);
};

enum { INDEX_NONE = -1, FILEREAD_Silent = 2 };
enum EPixelFormat { PF_A32B32G32R32F };
enum ELevelTick {};
enum ETickingGroup { TG_PostUpdateWork };
namespace EWorldType {
enum Type { Game, PIE };
}
namespace EEndPlayReason {
enum Type {};
}
namespace ECollisionEnabled {
enum Type { NoCollision };
}
namespace EAutomationTestFlags {
enum { EditorContext = 1, ProductFilter = 2 };
}

struct IModuleInterface {
    virtual ~IModuleInterface();
    virtual void StartupModule();
    virtual void ShutdownModule();
};
struct FDefaultGameModuleImpl {};
struct IPlugin {
    FString GetBaseDir() const;
};
struct IPluginManager {
    static IPluginManager& Get();
    IPlugin* FindPlugin(const FString&);
};
struct FPaths {
    static FString Combine(const FString&, const FString&);
    static FString ConvertRelativePathToFull(const FString&);
    static FString ProjectContentDir();
    static bool DirectoryExists(const FString&);
};
struct FPlatformProcess {
    static void* GetDllHandle(const TCHAR*);
    static void* GetDllExport(void*, const TCHAR*);
};
struct FFileHelper {
    static bool LoadFileToArray(TArray<uint8>&, const TCHAR*, uint32_t);
};
void AddShaderSourceDirectoryMapping(const FString&, const FString&);
template <class Body>
void ParallelFor(int32, Body Call) {
    Call(0);
}

class UWorld;
struct FObjectInitializer {};
class UObject {
public:
    virtual ~UObject();
    UWorld* GetWorld() const;
    FString GetPathName() const;
};
template <class T>
T* NewObject(UObject* = nullptr);
template <class T>
T* LoadObject(UObject*, const TCHAR*);
template <class T>
T* Cast(UObject*);
void DrawDebugLine(const UWorld*, const FVector&, const FVector&, const FColor&);

class AActor : public UObject {
public:
    bool SetActorLocation(const FVector&);
};
class APlayerController : public AActor {
public:
    AActor* GetPawn() const;
    void SetControlRotation(const FRotator&);
};
class AGameModeBase : public AActor {
public:
    virtual void StartPlay();
};
class UWorld : public UObject {
public:
    static UWorld* CreateWorld(EWorldType::Type, bool);
    void DestroyWorld(bool);
    template <class T>
    T* GetSubsystem() const;
    template <class T>
    T* SpawnActor();
    double GetRealTimeSeconds() const;
    APlayerController* GetFirstPlayerController() const;
};

struct TStatId {};
struct FSubsystemCollectionBase;
class UTickableWorldSubsystem : public UObject {
public:
    virtual bool ShouldCreateSubsystem(UObject*) const;
    virtual void Initialize(FSubsystemCollectionBase&);
    virtual void Deinitialize();
    virtual void Tick(float);
    virtual TStatId GetStatId() const = 0;

protected:
    virtual bool DoesSupportWorldType(EWorldType::Type) const;
};
class UBlueprintAsyncActionBase : public UObject {
public:
    virtual void Activate();
    virtual void RegisterWithGameInstance(const UObject*);
    virtual void SetReadyToDestroy();
};

class UTexture2D : public UObject {
public:
    static UTexture2D* CreateTransient(int32, int32, EPixelFormat, FName, TConstArrayView64<uint8>);
    void UpdateResource();
    bool SRGB;
};
class UStaticMesh;
class UMaterialInterface;
class UMaterialInstanceDynamic {
public:
    void SetTextureParameterValue(FName, UTexture2D*);
    void SetScalarParameterValue(FName, float);
    void SetVectorParameterValue(FName, FLinearColor);
};

struct FReferenceSkeleton {
    int32 GetNum() const;
    FName GetBoneName(int32) const;
    int32 GetParentIndex(int32) const;
    int32 FindBoneIndex(const FName&) const;
    const TArray<FTransform>& GetRefBonePose() const;
};
struct FSkeletonPoseBoneIndex {
    explicit FSkeletonPoseBoneIndex(int32);
};
class USkeleton {
public:
    const FReferenceSkeleton& GetReferenceSkeleton() const;
};
class USkinnedAsset {
public:
    const FReferenceSkeleton& GetRefSkeleton() const;
};
class UAnimSequence {
public:
    USkeleton* GetSkeleton() const;
    float GetPlayLength() const;
    void GetBoneTransform(FTransform&, FSkeletonPoseBoneIndex, double, bool) const;
};

struct FActorComponentTickFunction {
    bool bCanEverTick;
    ETickingGroup TickGroup;
};
class USceneComponent : public UObject {
public:
    FActorComponentTickFunction PrimaryComponentTick;
    virtual void BeginPlay();
    virtual void EndPlay(EEndPlayReason::Type);
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*);
    void RegisterComponent();
    void SetCanEverAffectNavigation(bool);
    FVector GetComponentLocation() const;
    FRotator GetComponentRotation() const;
    void SetWorldRotation(FRotator);
    void SetWorldScale3D(FVector);
};
class UDirectionalLightComponent : public USceneComponent {};
class UStaticMeshComponent : public USceneComponent {
public:
    bool SetStaticMesh(UStaticMesh*);
    void SetCollisionEnabled(ECollisionEnabled::Type);
    int32 GetNumMaterials() const;
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32, UMaterialInterface* = nullptr);
};
class UInstancedStaticMeshComponent : public UStaticMeshComponent {
public:
    int32 NumCustomDataFloats;
    int32 GetInstanceCount() const;
    void ClearInstances();
    bool RemoveInstance(int32);
    TArray<int32> AddInstances(const TArray<FTransform>&, bool, bool);
    bool SetCustomData(int32, TArrayView<const float>, bool);
    bool BatchUpdateInstancesTransforms(int32, const TArray<FTransform>&, bool, bool, bool);
};
class UPoseableMeshComponent : public USceneComponent {
public:
    explicit UPoseableMeshComponent(const FObjectInitializer&);
    TArray<FTransform> BoneSpaceTransforms;
    USkinnedAsset* GetSkinnedAsset() const;
    void MarkRefreshTransformDirty();
};

namespace FNavigationSystem {
enum ECreateIfMissing { DontCreate };
template <class T>
T* GetCurrent(UWorld*);
}  // namespace FNavigationSystem
struct FNavPoly {
    uint64_t Ref;
};
class UNavigationSystemV1 {
public:
    AActor* GetDefaultNavDataInstance(FNavigationSystem::ECreateIfMissing);
};
class ARecastNavMesh {
public:
    float AgentRadius;
    int32 GetNavMeshTilesCount() const;
    bool GetPolysInTile(int32, TArray<FNavPoly>&) const;
    bool GetPolyVerts(uint64_t, TArray<FVector>&) const;
};
