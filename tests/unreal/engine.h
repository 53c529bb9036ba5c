// The least of Unreal Engine that the plugin compiles against. It finds slips in our own code. Nothing here is defined
// or run, and it cannot show that the real engine accepts that code.
//
// Each paragraph starts with the address of the page of Epic's documentation that shows its declarations, or with
// "Unconfirmed." A page without a version is for the newest engine. ENGINE_MINOR_VERSION picks between the older and
// the newer form of the calls that have changed. The plugin asks the compiler which it has, so the exact version is no
// matter.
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

// Unconfirmed.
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
    void Append(const TArray&);
    T Pop();
    void Reset();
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

// Unconfirmed.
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
    FVector GetTranslation() const;
    FVector GetScale3D() const;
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

// Unconfirmed.
enum { INDEX_NONE = -1, FILEREAD_Silent = 2 };
enum EObjectFlags { RF_NoFlags, RF_Public };
enum EPixelFormat { PF_A32B32G32R32F };
enum ELevelTick {};
enum ENetMode { NM_Standalone };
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
struct FKey {};
struct EKeys {
    static const FKey P, LeftShift, LeftMouseButton, RightMouseButton;
};

// Unconfirmed.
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
struct FFileHelper {
    static bool LoadFileToArray(TArray<uint8>&, const TCHAR*, uint32_t);
};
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
class UBlueprintFunctionLibrary : public UObject {};
FString GetNameSafe(const UObject*);
template <class T>
T* NewObject(UObject* = nullptr, FName = NAME_None, EObjectFlags = RF_NoFlags);
template <class T>
T* NewObject(UObject*, const UClass*);
template <class T>
TArray<T*> TObjectRange();
template <class T>
T* LoadObject(UObject*, const TCHAR*);
template <class T>
T* Cast(UObject*);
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
    void GetPlayerViewPoint(FVector&, FRotator&) const;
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
    void DestroyWorld(bool);
    template <class T>
    T* GetSubsystem() const;
    template <class T>
    T* SpawnActor();
    double GetRealTimeSeconds() const;
    APlayerController* GetFirstPlayerController() const;
};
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

// Unconfirmed.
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
class USkinnedAsset : public UObject {
public:
    const FReferenceSkeleton& GetRefSkeleton() const;
};
class USkeletalMesh : public USkinnedAsset {
#if WITH_EDITOR
public:
    TArray<FSkeletalMaterial>& GetMaterials();
    FSkeletalMeshLODInfo* GetLODInfo(int32);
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
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*);
    void RegisterComponent();
    void DestroyComponent();
    void SetCanEverAffectNavigation(bool);
    void SetIsReplicatedByDefault(bool);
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
    void SetWorldScale3D(FVector);
    void SetWorldTransform(const FTransform&);
};
class UDirectionalLightComponent : public USceneComponent {};
class UStaticMeshComponent : public USceneComponent {
public:
    bool bDisallowNanite;
    TObjectPtr<UStaticMesh> GetStaticMesh() const;
    bool SetStaticMesh(UStaticMesh*);
    void SetCollisionEnabled(ECollisionEnabled::Type);
    int32 GetNumMaterials() const;
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32, UMaterialInterface* = nullptr);
    bool bAffectDistanceFieldLighting;

    // https://dev.epicgames.com/documentation/unreal-engine/API/Runtime/Engine/Components/UPrimitiveComponent/bVisibleInRayTracing?application_version=5.5
    bool bVisibleInRayTracing;
};

// Unconfirmed.
class UInstancedStaticMeshComponent : public UStaticMeshComponent {
public:
    TArray<int32> AddInstances(const TArray<FTransform>&, bool, bool);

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
    void SetSkinnedAssetAndUpdate(USkinnedAsset*);
    void RefreshBoneTransforms();
};

// Unconfirmed.
namespace FNavigationSystem {
enum ECreateIfMissing { DontCreate };
template <class T>
T* GetCurrent(UWorld*);
}  // namespace FNavigationSystem
FVector Recast2UnrealPoint(const dtReal*);
class UNavigationSystemV1 {
public:
    AActor* GetDefaultNavDataInstance(FNavigationSystem::ECreateIfMissing);
};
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
