// The least of Unreal Engine that the plugin compiles against. It finds slips in our own code. Nothing here is defined
// or run, and it cannot show that the real engine accepts that code.
//
// Each paragraph starts with the address of the page of Epic's documentation that shows its declarations, or with
// "Unconfirmed." A page without a version is for the newest engine. ENGINE_MINOR_VERSION picks between the older and
// the newer form of the calls that have changed. The plugin asks the compiler which it has, so the exact version is no
// matter. The pages do not show default arguments, so a declaration here may leave out a parameter that we take to have
// one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "detour.h"

// Unconfirmed.
using uint8 = uint8_t;
using uint16 = uint16_t;
using int32 = int32_t;
using uint32 = uint32_t;
using int64 = long long;
using uint64 = unsigned long long;
using TCHAR = char16_t;
#define THRONG_API
#define THRONG_LIBRARY "library"
#define WITH_DEV_AUTOMATION_TESTS 1
#define STATS WITH_EDITOR
#define MAX_TOTAL_INFLUENCES 12
#define TEXT(text) u"" text
#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY()
#define GET_MEMBER_NAME_CHECKED(type, member) ((void)sizeof(type::member), FName(u"" #member))
#define DECLARE_LOG_CATEGORY_EXTERN(name, ...) extern int name
#define DEFINE_LOG_CATEGORY(name) int name
#define UE_LOG(category, level, ...) Logf(category, __VA_ARGS__)
#define IMPLEMENT_MODULE(type, name) \
    IModuleInterface* Make##name() { return new type; }
#define IMPLEMENT_PRIMARY_GAME_MODULE(type, name, text) extern type name##Module
#define RETURN_QUICK_DECLARE_CYCLE_STAT(...) \
    return {}
#define DECLARE_STATS_GROUP(text, name, category) struct FStatGroup_##name
#define SET_FLOAT_STAT_FName(name, value) (void)FName(name), (void)double(value)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE(name) using name = TMulticast<>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(name, a, a_name) using name = TMulticast<a>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(name, a, a_name, b, b_name) using name = TMulticast<a, b>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(name, a, a_name, b, b_name, c, c_name, d, d_name) \
    using name = TMulticast<a, b, c, d>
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
    static FString FromInt(int32);
    const TCHAR* operator*() const;
    FString operator+(const FString&) const;
    bool IsEmpty() const;
};
struct FName {
    FName();
    FName(const TCHAR*);
    bool operator==(const FName&) const;
    FString ToString() const;
};
extern FName NAME_None;
template <class T>
struct TArray {
    TArray();
    TArray(const T*, int32);
    TArray(std::initializer_list<T>);
    T* GetData();
    const T* GetData() const;
    int32 Num() const;
    void Add(const T&);
    T Pop();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Core/TArray/Reset
    void Reset();

    // Unconfirmed.
    void SetNumZeroed(int32);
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
    TObjectPtr(T* = nullptr);
    operator T*() const;
    T* operator->() const;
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
    double Size() const;
    static const FVector ZeroVector;
};
struct FMath {
    static FVector Lerp(const FVector&, const FVector&, float);
};
struct FVector2f {
    FVector2f(float, float);
};
struct FVector3f {
    FVector3f(float, float, float);
};
struct FVector4f {
    float X, Y, Z, W;
};
struct FPlane : FVector {
    double W;
};
struct FQuat {
    double X, Y, Z, W;
    FQuat(double, double, double, double);
    static const FQuat Identity;
};
struct FRotator {
    double Pitch, Yaw, Roll;
    FRotator() = default;
    FRotator(double, double, double);
};
struct FTransform {
    FTransform();
    FTransform(const FQuat&, const FVector&, const FVector&);
    FQuat GetRotation() const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Core/Math/TTransform/GetTranslation?application_version=5.5
    FVector GetTranslation() const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Core/Math/TTransform/GetScale3D?application_version=5.5
    FVector GetScale3D() const;

    // Unconfirmed.
    FVector TransformPosition(const FVector&) const;
    FTransform operator*(const FTransform&) const;
};
struct FBoxSphereBounds {
    FBoxSphereBounds(const FVector&, const FVector&, double);
    FVector Origin;
    double SphereRadius;
};
struct FColor {
    FColor(uint8, uint8, uint8, uint8);
    uint8 R, G, B;
};
struct FLinearColor {
    FLinearColor(float, float, float);
};
enum { INDEX_NONE = -1, FILEREAD_Silent = 2 };
enum EObjectFlags { RF_NoFlags, RF_Public };
enum EPixelFormat { PF_A32B32G32R32F };
enum ELevelTick {};
enum ENetMode { NM_Standalone };

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/ETickingGroup
enum ETickingGroup { TG_PostUpdateWork };

// Unconfirmed.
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
struct FKey {};
struct EKeys {
    static const FKey P, LeftShift, LeftMouseButton, RightMouseButton;
};
struct IModuleInterface {
    virtual ~IModuleInterface();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/FEngineModule
    virtual void StartupModule();
    virtual void ShutdownModule();
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Core/FDefaultGameModuleImpl
struct FDefaultGameModuleImpl {};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Projects/Interfaces/IPlugin/GetBaseDir?application_version=5.5
struct IPlugin {
    FString GetBaseDir() const;
};

// Unconfirmed.
struct IPluginManager {
    static IPluginManager& Get();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Projects/IPluginManager/FindPlugin
    IPlugin* FindPlugin(const FString&);
};

// Unconfirmed.
struct FPaths {
    static FString Combine(const FString&, const FString&);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Core/FPaths/ConvertRelativePathToFull
    static FString ConvertRelativePathToFull(const FString&);

    // Unconfirmed.
    static FString ProjectContentDir();
    static bool DirectoryExists(const FString&);
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Core/FFileHelper/LoadFileToArray
struct FFileHelper {
    static bool LoadFileToArray(TArray<uint8>&, const TCHAR*, uint32_t);
};

// Unconfirmed.
void AddShaderSourceDirectoryMapping(const FString&, const FString&);
template <class Body>
void ParallelFor(int32, Body Call) {
    Call(0);
}
struct FPlatformProcess {
    static void* GetDllExport(void*, const TCHAR*);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/integrating-third-party-libraries-into-unreal-engine
    static void* GetDllHandle(const TCHAR*);
};

// Unconfirmed.
class UWorld;
struct UClass {
    template <class T>
    T* GetDefaultObject() const;
};
struct FObjectInitializer {};
struct FPropertyChangedEvent {
    FName GetMemberPropertyName() const;
};
class UObject {
public:
    virtual ~UObject();
    static UClass* StaticClass();
    UWorld* GetWorld() const;
    FString GetPathName() const;
    template <class T>
    T* CreateDefaultSubobject(FName);
#if WITH_EDITOR
    bool Modify();
    void PostEditChange();
    virtual void PostEditChangeProperty(FPropertyChangedEvent&);
#endif
};
class UDataAsset : public UObject {};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UKismetMaterialLibrary
class UBlueprintFunctionLibrary : public UObject {};

// Unconfirmed.
FString GetNameSafe(const UObject*);

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/CoreUObject/NewObject
template <class T>
T* NewObject(UObject* = nullptr, FName = NAME_None, EObjectFlags = RF_NoFlags);
template <class T>
T* NewObject(UObject*, const UClass*);

// Unconfirmed.
template <class T>
TArray<T*> TObjectRange();

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/CoreUObject/LoadObject
template <class T>
T* LoadObject(UObject*, const TCHAR*);

// Unconfirmed.
template <class T>
T* Cast(UObject*);

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/DrawDebugLine?application_version=5.4
void DrawDebugLine(const UWorld*, const FVector&, const FVector&, const FColor&);

// Unconfirmed.
class AActor : public UObject {
public:
    ENetMode GetNetMode() const;

protected:
    // Unconfirmed.
    virtual void BeginPlay();
};
class AController : public AActor {
public:
    bool IsLocalController() const;
    void SetControlRotation(const FRotator&);
};
class APlayerController : public AController {
public:
    bool bShowMouseCursor;

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/APlayerController/GetPlayerViewPoint
    void GetPlayerViewPoint(FVector&, FRotator&) const;

    // Unconfirmed.
    bool IsInputKeyDown(FKey) const;
    bool WasInputKeyJustPressed(FKey) const;
    bool WasInputKeyJustReleased(FKey) const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/GameFramework/APlayerController/PlayerTick?application_version=5.5
    virtual void PlayerTick(float);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/GameFramework/APlayerController/DeprojectMousePositionToWorld?application_version=5.5
    bool DeprojectMousePositionToWorld(FVector&, FVector&) const;
};

// Unconfirmed.
class AGameModeBase : public AActor {
public:
    UClass* PlayerControllerClass;
    virtual void StartPlay();
    virtual void RestartPlayer(AController*);
    virtual void RestartPlayerAtTransform(AController*, const FTransform&);
};
class UWorld : public UObject {
public:
    static UWorld* CreateWorld(EWorldType::Type, bool);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UWorld/DestroyWorld
    void DestroyWorld(bool, UWorld*);

    // Unconfirmed.
    template <class T>
    T* GetSubsystem() const;
    template <class T>
    T* SpawnActor();
    double GetRealTimeSeconds() const;

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UWorld/GetFirstPlayerController
    APlayerController* GetFirstPlayerController() const;
};

// Unconfirmed.
struct TStatId {
    FName GetName() const;
};
struct FSubsystemCollectionBase;

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Core/Stats/FDynamicStats/CreateStatIdDouble?application_version=5.5
struct FDynamicStats {
    template <class Group>
    static TStatId CreateStatIdDouble(const FString&, bool);
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Subsystems/UTickableWorldSubsystem?application_version=5.5
class UTickableWorldSubsystem : public UObject {
public:
    virtual void Initialize(FSubsystemCollectionBase&);
    virtual void Deinitialize();

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Subsystems/UTickableWorldSubsystem/GetStatId?application_version=5.5
    virtual TStatId GetStatId() const = 0;

    // Unconfirmed.
    virtual bool ShouldCreateSubsystem(UObject*) const;
    virtual void Tick(float);

protected:
    // Unconfirmed.
    virtual bool DoesSupportWorldType(EWorldType::Type) const;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UBlueprintAsyncActionBase/RegisterWithGameInstance
class UBlueprintAsyncActionBase : public UObject {
public:
    virtual void RegisterWithGameInstance(const UObject*);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Editor/Blutility/UEditorUtilityBlueprintAsyncActi-/SetReadyToDestroy?application_version=5.0
    virtual void SetReadyToDestroy();

    // Unconfirmed.
    virtual void Activate();
};
class UTexture : public UObject {
public:
    void UpdateResource();
    bool SRGB;
};
class UMaterialInterface : public UObject {};
class UMaterialInstanceDynamic {
public:
    void SetScalarParameterValue(FName, float);
    void SetVectorParameterValue(FName, FLinearColor);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Materials/UMaterialInstanceDynamic/SetTextureParameterValue?application_version=5.5
    void SetTextureParameterValue(FName, UTexture*);
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UTexture2D/CreateTransient
class UTexture2D : public UTexture {
public:
    static UTexture2D* CreateTransient(int32, int32, EPixelFormat, FName, TConstArrayView64<uint8>);
};
#if WITH_EDITOR
#include "editor.h"
#endif

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UStaticMesh/GetRenderData
class UStaticMesh : public UObject {
public:
    const struct FStaticMeshRenderData* GetRenderData() const;

    // Unconfirmed.
    int32 GetNumTexCoords(int32) const;
    void SetExtendedBounds(const FBoxSphereBounds&);
#if WITH_EDITOR
#if ENGINE_MINOR_VERSION < 7
    bool bAutoComputeLODScreenSize;
#else
    void SetAutoComputeLODScreenSize(bool);
#endif
    TArray<FStaticMaterial>& GetStaticMaterials();
    FStaticMeshSourceModel& AddSourceModel();
    void CommitMeshDescription(int32);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UStaticMesh/GetSectionInfoMap
    FMeshSectionInfoMap& GetSectionInfoMap();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UStaticMesh/CreateMeshDescription
    FMeshDescription* CreateMeshDescription(int32);
#endif
};

// Unconfirmed.
struct FStaticMeshRenderData {
    FBoxSphereBounds Bounds;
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

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/USkinnedAsset/GetRefSkeleton
class USkinnedAsset : public UObject {
public:
    const FReferenceSkeleton& GetRefSkeleton() const;
};

// Unconfirmed.
class USkeletalMesh : public USkinnedAsset {
#if WITH_EDITOR
public:
    TArray<FSkeletalMaterial>& GetMaterials();

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/USkeletalMesh/GetLODInfo
    FSkeletalMeshLODInfo* GetLODInfo(int32);

    // Unconfirmed.
    FSkeletalMeshModel* GetImportedModel() const;
#endif
};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Animation/FAnimExtractContext/__ctor?application_version=5.5
struct FAnimExtractContext {
    FAnimExtractContext(double);
};

// Unconfirmed.
class UAnimSequence {
public:
    USkeleton* GetSkeleton() const;
    float GetPlayLength() const;

#if ENGINE_MINOR_VERSION < 6
    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Animation/UAnimSequence/GetBoneTransform/2?application_version=5.4
    void GetBoneTransform(FTransform&, FSkeletonPoseBoneIndex, double, bool) const;
#else
    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UAnimSequence/GetBoneTransform
    void GetBoneTransform(FTransform&, FSkeletonPoseBoneIndex, const FAnimExtractContext&, bool) const;
#endif
};

// Unconfirmed.
struct FActorComponentTickFunction {
    bool bCanEverTick;
    ETickingGroup TickGroup;
};
class UActorComponent : public UObject {
public:
    FActorComponentTickFunction PrimaryComponentTick;
    virtual void BeginPlay();
    virtual void EndPlay(EEndPlayReason::Type);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UTimelineComponent/TickComponent?application_version=5.5
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*);

    // Unconfirmed.
    void RegisterComponent();
    void DestroyComponent();
    void SetCanEverAffectNavigation(bool);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UActorComponent/SetIsReplicatedByDefault
    void SetIsReplicatedByDefault(bool);

    // Unconfirmed.
    void MarkRenderInstancesDirty();

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UActorComponent/GetOwner?application_version=5.1
    AActor* GetOwner() const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UActorComponent/MarkRenderStateDirty?application_version=5.1
    void MarkRenderStateDirty();
};

// Unconfirmed.
class USceneComponent : public UActorComponent {
public:
    FVector GetComponentLocation() const;
    FRotator GetComponentRotation() const;
    void SetWorldRotation(FRotator);
    void SetWorldTransform(const FTransform&);
};
class UDirectionalLightComponent : public USceneComponent {};

// https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UStaticMeshComponent/SetForceDisableNanite?application_version=5.5
class UStaticMeshComponent : public USceneComponent {
public:
    void SetForceDisableNanite(bool);

    // Unconfirmed.
    TObjectPtr<UStaticMesh> GetStaticMesh() const;
    bool SetStaticMesh(UStaticMesh*);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UPrimitiveComponent/SetCollisionEnabled?application_version=5.5
    void SetCollisionEnabled(ECollisionEnabled::Type);

    // Unconfirmed.
    int32 GetNumMaterials() const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UPrimitiveComponent/CreateDynamicMaterialInstance?application_version=5.5
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32, UMaterialInterface* = nullptr);

    // Unconfirmed.
    bool bAffectDistanceFieldLighting;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UPrimitiveComponent/bVisibleInRayTracing?application_version=5.5
    bool bVisibleInRayTracing;
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UInstancedStaticMeshComponent/AddInstances
class UInstancedStaticMeshComponent : public UStaticMeshComponent {
public:
    TArray<int32> AddInstances(const TArray<FTransform>&, bool, bool, bool);

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UInstancedStaticMeshComponent/GetInstanceCount?application_version=5.5
    int32 GetInstanceCount() const;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UInstancedStaticMeshComponent/ClearInstances?application_version=5.5
    void ClearInstances();

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UInstancedStaticMeshComponent/RemoveInstance?application_version=5.5
    bool RemoveInstance(int32);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UInstancedStaticMeshComponent/SetCustomData
    bool SetCustomData(int32, TArrayView<const float>, bool);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UInstancedStaticMeshComponent/SetNumCustomDataFloats
    void SetNumCustomDataFloats(int32);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UInstancedStaticMeshComponent/BatchUpdateInstancesTransforms
    bool BatchUpdateInstancesTransforms(int32, const TArray<FTransform>&, bool, bool, bool);
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/UPoseableMeshComponent
class UPoseableMeshComponent : public USceneComponent {
public:
    explicit UPoseableMeshComponent(const FObjectInitializer&);
    TArray<FTransform> BoneSpaceTransforms;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UPoseableMeshComponent/MarkRefreshTransformDirty?application_version=5.0
    void MarkRefreshTransformDirty();

    // Unconfirmed.
    USkinnedAsset* GetSkinnedAsset() const;

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/Engine/USkinnedMeshComponent/SetSkinnedAssetAndUpdate
    void SetSkinnedAssetAndUpdate(USkinnedAsset*, bool);

    // Unconfirmed.
    void RefreshBoneTransforms();
};

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/NavigationSystem/Recast2UnrealPoint
FVector Recast2UnrealPoint(const dtReal*);

// https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/NavigationSystem/UNavigationSystemV1/GetCurrent
class UNavigationSystemV1 {
public:
    static UNavigationSystemV1* GetCurrent(UWorld*);

    // https://dev.epicgames.com/documentation/en-us/unreal-engine/API/Runtime/NavigationSystem/UNavigationSystemV1/GetDefaultNavDataInstance
    AActor* GetDefaultNavDataInstance() const;
};

// Unconfirmed.
class UNavArea {
public:
    float DefaultCost;
};
class ARecastNavMesh {
public:
    float AgentRadius;
    bool bIsWorldPartitioned;
    const UClass* GetAreaClass(int32) const;
    const dtNavMesh* GetRecastMesh() const;
};
