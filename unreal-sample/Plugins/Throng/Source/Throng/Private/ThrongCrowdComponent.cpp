#include "ThrongCrowdComponent.h"

#include "Engine/SkeletalMesh.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/PlayerController.h"
#include "ThrongCrowdPart.h"
#include "ThrongModel.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

static FString ThrongUnitName(throng_content Content, uint32_t Unit) {
    throng_unit_info Info{};
    throng_content_unit(Content, Unit, &Info, sizeof Info);
    return Tu::Text(Info.name);
}

UThrongCrowdComponent::UThrongCrowdComponent() {
    PrimaryComponentTick.bCanEverTick = true;
    // Subsystems tick before this group, so a frame shows the tick that it has just run.
    PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
    ThrongSetUpInstances(*this);
}

Tu::Driver* UThrongCrowdComponent::Follow() {
    UThrongSubsystem* Subsystem = UThrongSubsystem::Of(this);
    if (Subsystem == nullptr || !Subsystem->IsRunning()) {
        RemoveParts();
        return nullptr;
    }
    // What is missing is left out, so that the log has the cause once and not in every frame.
    if (PreparedFor != Subsystem->GetContent().id) {
        PreparedFor = Subsystem->GetContent().id;
        Prepare(Subsystem->GetContent(), Subsystem->GetModels());
    }
    Tu::Driver& Driver = Subsystem->GetDriver();
    // In another state, an id may be another agent's.
    if (StatesSeen != Driver.StatesTaken()) {
        StatesSeen = Driver.StatesTaken();
        throng_draw_list_forget(Packed.GetList());
    }
    return &Driver;
}

void UThrongCrowdComponent::Prepare(throng_content Content, const TArray<TObjectPtr<UThrongModel>>& Started) {
    RemoveParts();
    if (!Packed.Start(Content)) return;
    throng_content_info About{};
    throng_content_get_info(Content, &About, sizeof About);
    std::vector<uint32_t> Wanted;
    for (uint32_t Index = 0; Index < About.units; ++Index) {
        throng_unit_info Unit{};
        throng_content_unit(Content, Index, &Unit, sizeof Unit);
        if (Units.Num() == 0 ? Unit.animated : Units.Contains(Tu::Text(Unit.name))) Wanted.push_back(Index);
    }
    const TArray<TObjectPtr<UThrongModel>> Only = {Model};
    for (const std::vector<uint32_t>& Sharing : Tu::ByMachine(Content, Wanted))
        AddMachine(Content, Sharing, Model == nullptr ? Started : Only);
    AddProps(Content, Props, false);
    AddProps(Content, Turrets, true);
    if (Parts.Num() == 0 && MissileMesh == nullptr) {
        UE_LOG(LogThrong, Error, TEXT("%s has no unit type to draw"), *GetPathName());
    }
}

void UThrongCrowdComponent::AddMachine(throng_content Content, const std::vector<uint32_t>& Sharing,
                                       const TArray<TObjectPtr<UThrongModel>>& Models) {
    if (Model == nullptr && GetStaticMesh() != nullptr && Parts.Num() == 0) {
        AddPart(Content, Sharing, nullptr, nullptr);
        return;
    }
    throng_unit_info First{};
    throng::Bytes Character;
    throng_content_unit(Content, Sharing.front(), &First, sizeof First);
    if (First.animated) throng_content_unit_character(Content, Sharing.front(), Character.out());
    for (UThrongModel* Own : Models) {
        if (!First.animated || Tu::Utf8(Own->CharacterName) != Tu::Utf8(Tu::Text(Character))) continue;
        if (Own->Mesh == nullptr || Own->CrowdMesh == nullptr) {
            UE_LOG(LogThrong, Error, TEXT("%s has no crowd mesh; choose its mesh in the editor"), *Own->GetPathName());
        } else {
            AddPart(Content, Sharing, Own, Own->CrowdMesh);
        }
        return;
    }
    if (Model == nullptr || Units.Num() > 0) {
        UE_LOG(LogThrong, Error, TEXT("%s has neither a model nor a mesh for the unit type %s"), *GetPathName(),
               *ThrongUnitName(Content, Sharing.front()));
    }
}

void UThrongCrowdComponent::AddProps(throng_content Content, const TMap<FString, TObjectPtr<UStaticMesh>>& Meshes,
                                     bool bAims) {
    for (const auto& Pair : Meshes) {
        uint32_t Index = 0;
        throng_unit_info Unit{};
        if (throng_content_find_unit(Content, Tu::Utf8(Pair.Key).c_str(), &Index) != THRONG_OK) continue;
        throng_content_unit(Content, Index, &Unit, sizeof Unit);
        if (Pair.Value == nullptr || Unit.animated) {
            UE_LOG(LogThrong, Error, TEXT("%s: the prop %s needs a mesh, and a unit type with no machine"),
                   *GetPathName(), *Pair.Key);
            continue;
        }
        AddPart(Content, {Index}, nullptr, Pair.Value);
        Packed.Groups.back().bAims = bAims;
    }
}

// With no `Mesh`, the part is drawn with the component's own.
void UThrongCrowdComponent::AddPart(throng_content Content, const std::vector<uint32_t>& Sharing, UThrongModel* Own,
                                    UStaticMesh* Mesh) {
    if (!Packed.AddGroup(Content, Sharing, FramesPerSecond)) return;
    auto* Part = NewObject<UThrongCrowdPart>(this);
    Part->Model = Own;
    // The component's own settings, such as its materials, go to the first model.
    const bool bIsOwn = Parts.Num() == 0 && (Mesh == nullptr || Own != nullptr);
    Part->Copies = bIsOwn ? this : ThrongAddInstances(*this, Mesh);
    if (bIsOwn && Mesh != nullptr) {
        SetStaticMesh(Mesh);
        bHasTakenMesh = true;
    }
    Part->Copies->SetNumCustomDataFloats(Tu::CustomSlot::Count);
    if (Packed.Groups.back().Clips) Part->Animate(Packed.Groups.back().Clips, *this);
    throng::Character Body;
    if (Own != nullptr &&
        throng_content_character(Content, Tu::Utf8(Own->CharacterName).c_str(), Body.out()) == THRONG_OK)
        (void)Packed.AllowNear(Body);
    Parts.Add(Part);
}

void UThrongCrowdComponent::RemoveParts() {
    for (UThrongCrowdPart* Part : Parts) {
        Part->KeepNearMeshes(0);
        if (Part->Copies == this) {
            ClearInstances();
        } else {
            Part->Copies->DestroyComponent();
        }
    }
    Parts.Reset();
    Packed.Groups.clear();
    if (bHasTakenMesh) SetStaticMesh(nullptr);
    bHasTakenMesh = false;
    DrawCopies(RingCopies, nullptr, {});
    DrawCopies(BarCopies, nullptr, {});
    DrawCopies(MissileCopies, nullptr, {});
}

void UThrongCrowdComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) {
    Super::TickComponent(DeltaTime, TickType, Function);
    Tu::Driver* Driver = Follow();
    if (Driver == nullptr) return;

    Packed.Teams = static_cast<uint32_t>(Teams);
    Packed.SeenBy = static_cast<uint32_t>(SeenBy);
    Packed.Corpses = std::max(Corpses, 0);
    Packed.CorpseSeconds = CorpseSeconds;
    Packed.Marked.Shown = static_cast<Tu::HealthBars>(HealthBars);
    Packed.MostNear = 0;
    if (const APlayerController* Player = GetWorld()->GetFirstPlayerController()) {
        FVector Camera;
        FRotator Direction;
        Player->GetPlayerViewPoint(Camera, Direction);
        Packed.Viewer = Tu::ToThrong(Camera);
        Packed.MostNear = std::max(MostNear, 0);
        Packed.NearDistance = Tu::Metres(NearDistance);
    }
    if (Parts.Num() > 0 && !Packed.Pack(Driver->Get(), Driver->Alpha())) RemoveParts();
    for (int32 At = 0; At < Parts.Num(); ++At) {
        if (Parts[At]->Copies == this) {
            for (FTransform& Own : Packed.Groups[At].Transforms) {
                const FVector Scale = bScaleWithAgents ? Own.GetScale3D() : FVector(1, 1, 1);
                Own = MeshOffset * FTransform(Own.GetRotation(), Own.GetTranslation(), Scale);
            }
        }
        Parts[At]->Draw(Packed.Groups[At]);
    }
    DrawMarks(*Driver);
}

void UThrongCrowdComponent::DrawMarks(Tu::Driver& Driver) {
    if (Parts.Num() == 0) Packed.Marked.Clear();
    DrawCopies(RingCopies, RingMesh, Packed.Marked.Rings);
    DrawCopies(BarCopies, BarMesh, Packed.Marked.Bars);
    std::vector<FTransform> Flying;
    if (MissileMesh != nullptr) {
        const throng_vec3 Scale =
            Tu::PoseToThrong(FTransform(FQuat::Identity, FVector::ZeroVector, MissileScale)).scale;
        for (const auto& Own :
             Tu::ListedStructs<throng_projectile>(throng_world_projectiles, Driver.Get(), Driver.Alpha()))
            Flying.push_back(Tu::InFlight<FTransform>(Own.position, Own.velocity, Scale));
    }
    DrawCopies(MissileCopies, MissileMesh, Flying);
}

void UThrongCrowdComponent::DrawCopies(TObjectPtr<UInstancedStaticMeshComponent>& Copies, UStaticMesh* Mesh,
                                       const std::vector<FTransform>& Places) {
    if (Copies != nullptr && Copies->GetStaticMesh() != Mesh) {
        Copies->DestroyComponent();
        Copies = nullptr;
    }
    if (Mesh == nullptr) return;
    if (Copies == nullptr) Copies = ThrongAddInstances(*this, Mesh);
    ThrongShowInstances(*Copies, Places, {});
}

void UThrongCrowdComponent::SetStyle(const TArray<int64>& Agents, throng_style Field, const TArray<float>& Values) {
    if (UThrongSubsystem::RunningDriver(this) == nullptr || Agents.Num() == 0) return;
    Tu::Driver* Driver = Follow();
    throng_draw_list_set_style(Packed.GetList(), Driver->Get(), Tu::Ids(Agents), Agents.Num(), Field, Values.GetData(),
                               Values.Num());
}

void UThrongCrowdComponent::SetSelected(const TArray<int64>& Agents, bool bSelected) {
    SetStyle(Agents, THRONG_STYLE_SELECTED, {bSelected ? 1.0F : 0.0F});
}

void UThrongCrowdComponent::SetTint(const TArray<int64>& Agents, FColor Tint) {
    SetStyle(Agents, THRONG_STYLE_TINT, {Tint.R / 255.0F, Tint.G / 255.0F, Tint.B / 255.0F});
}

void UThrongCrowdComponent::SetAgentScale(const TArray<int64>& Agents, float Factor) {
    SetStyle(Agents, THRONG_STYLE_SCALE, {Factor});
}

void UThrongCrowdComponent::SetHiddenParts(const TArray<int64>& Agents, int32 Slots) {
    SetStyle(Agents, THRONG_STYLE_HIDDEN_PARTS, {static_cast<float>(Slots)});
}

void UThrongCrowdComponent::SetAgentData(const TArray<int64>& Agents, const TArray<float>& Values) {
    SetStyle(Agents, THRONG_STYLE_CUSTOM, Values);
}

void UThrongCrowdComponent::EndPlay(const EEndPlayReason::Type Reason) {
    RemoveParts();
    Super::EndPlay(Reason);
}
