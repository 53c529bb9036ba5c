#include "ThrongSubsystem.h"

#include "Async/ParallelFor.h"
#include "DrawDebugHelpers.h"
#include "Engine/World.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "ThrongGround.h"
#include "ThrongModule.h"

namespace Tu = throng::unreal;

static bool ThrongReadFile(void* User, const char* Path, const void** Data, size_t* Size) {
    TArray<uint8>& Bytes = *static_cast<TArray<uint8>*>(User);
    const bool bFound = FFileHelper::LoadFileToArray(
        Bytes, *FPaths::Combine(FPaths::ProjectContentDir(), Tu::Text(Path)), FILEREAD_Silent);
    *Data = Bytes.GetData();
    *Size = Bytes.Num();
    return bFound;
}

static void ThrongParallelFor(void*, size_t Count, throng_job_fn Job, void* Context) {
    ParallelFor(static_cast<int32>(Count), [=](int32 Index) { Job(Context, Index); });
}

FThrongEvent FThrongEvent::From(const throng_event& Event) {
    const auto Count = static_cast<int32>(Event.count);
    FThrongEvent Made;
    Made.Kind = static_cast<EThrongEventKind>(Event.kind);
    Made.Id = static_cast<int32>(Event.id);
    Made.Name = Tu::Text(Event.name);
    Made.Agents = Tu::Agents(Event.agents, Event.count);
    Made.Others = Tu::Agents(Event.others, Event.count);
    Made.Details = TArray<int32>(reinterpret_cast<const int32*>(Event.details), Count);
    Made.Values = TArray<float>(Event.values, Count);
    return Made;
}

UThrongSubsystem* UThrongSubsystem::Of(const UObject* Object) {
    const UWorld* World = Object == nullptr ? nullptr : Object->GetWorld();
    return World == nullptr ? nullptr : World->GetSubsystem<UThrongSubsystem>();
}

bool UThrongSubsystem::ShouldCreateSubsystem(UObject* Outer) const {
    return Tu::IsAvailable() && Super::ShouldCreateSubsystem(Outer);
}

bool UThrongSubsystem::DoesSupportWorldType(const EWorldType::Type WorldType) const {
    return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

TStatId UThrongSubsystem::GetStatId() const { RETURN_QUICK_DECLARE_CYCLE_STAT(UThrongSubsystem, STATGROUP_Tickables); }

void UThrongSubsystem::Initialize(FSubsystemCollectionBase& Collection) {
    Super::Initialize(Collection);
    Driver.BeforeTick = [this] { OnBeforeTick.Broadcast(); };
    Driver.OnEvent = [this](const throng_event& Event) {
        if (OnEvent.IsBound()) OnEvent.Broadcast(FThrongEvent::From(Event));
    };
    Driver.OnTaskRestored = [this](uint32_t Task, const std::string& Key) {
        OnTaskRestored.Broadcast(static_cast<int32>(Task), Tu::Text(Key.c_str()));
    };
}

void UThrongSubsystem::Deinitialize() {
    Stop();
    Super::Deinitialize();
}

bool UThrongSubsystem::Start(const FString& Content, int32 Agents, bool bUseNavigationMesh) {
    const throng::Ground Ground = bUseNavigationMesh ? ThrongGroundOf(GetWorld()) : throng::Ground();
    TArray<uint8> File;
    auto Load = throng::defaults(throng_load_options_defaults);
    Load.read = &ThrongReadFile;
    Load.user = &File;
    Load.agents = Agents;
    Load.ground = Ground;
    auto Options = throng::defaults(throng_world_options_defaults);
    Options.parallel_for = &ThrongParallelFor;
    throng::Content New;
    if ((bUseNavigationMesh && !Ground) ||
        throng_content_load(Tu::Utf8(Content).c_str(), &Load, New.out()) != THRONG_OK || !Driver.Start(New, Options))
        return false;
    Loaded = std::move(New);
    OnStarted.Broadcast();
    return true;
}

void UThrongSubsystem::Stop() {
    Loaded.reset();
    Driver.Stop();
}

bool UThrongSubsystem::IsRunning() const { return static_cast<bool>(Loaded); }

void UThrongSubsystem::Tick(float DeltaTime) {
    Super::Tick(DeltaTime);
    Driver.Advance(DeltaTime);
    const double Now = GetWorld()->GetRealTimeSeconds();
    const auto Read = [&](throng_debug_line* Items, size_t Room, size_t* Count) {
        return throng_task_debug_lines(Driver.Get(), Now, Items, Room, sizeof *Items, Count);
    };
    if (!IsRunning() || !throng::list(Lines, Read)) return;
    for (const throng_debug_line& Line : Lines)
        DrawDebugLine(GetWorld(), Tu::ToUnreal<FVector>(Line.from), Tu::ToUnreal<FVector>(Line.to),
                      FColor(Line.rgba[0], Line.rgba[1], Line.rgba[2], Line.rgba[3]));
}

bool UThrongSubsystem::GetAgent(int64 Agent, FThrongAgent& Found) {
    const auto Id = static_cast<throng_entity>(Agent);
    throng_agent Own{};
    throng_world_read_agents(Driver.Get(), &Id, 1, &Own, sizeof Own);
    Found.Target = static_cast<int64>(Own.target);
    Found.Unit = static_cast<int32>(Own.unit);
    Found.Team = static_cast<int32>(Own.team);
    Found.Location = Tu::ToUnreal<FVector>(Own.position);
    Found.Yaw = static_cast<float>(Tu::YawToUnreal(Own.yaw));
    Found.Velocity = Tu::ToUnreal<FVector>(Own.velocity);
    Found.Health = Own.health;
    Found.bDying = Own.dying;
    Found.bInRange = Own.in_range;
    return Own.id != 0;
}

TArray<int64> UThrongSubsystem::SelectCircle(FVector Centre, float Radius, int32 Teams) {
    auto Filter = throng::defaults(throng_filter_defaults);
    Filter.teams = Teams;
    std::vector<throng_entity> Found;
    (void)throng::list(Found, [&](throng_entity* Items, size_t Room, size_t* Count) {
        return throng_world_select_circle(Driver.Get(), Tu::ToThrong(Centre),
                                          static_cast<float>(Radius / Tu::Centimetres), &Filter, Items, Room, Count);
    });
    return Tu::Agents(Found.data(), Found.size());
}

int64 UThrongSubsystem::Raycast(FVector From, FVector To, int32 Teams) {
    auto Filter = throng::defaults(throng_filter_defaults);
    Filter.teams = Teams;
    throng_ray_hit Hit{};
    throng_world_raycast(Driver.Get(), Tu::ToThrong(From), Tu::ToThrong(To), &Filter, true, &Hit, sizeof Hit);
    return static_cast<int64>(Hit.agent);
}

void UThrongSubsystem::Damage(const TArray<int64>& Agents, float Amount, int64 Source) {
    throng_world_damage(Driver.Get(), Tu::Ids(Agents), Agents.Num(), &Amount, 1, Source);
}

void UThrongSubsystem::SendTreeEvent(const TArray<int64>& Agents, const FString& Name) {
    throng_world_send_event(Driver.Get(), Tu::Ids(Agents), Agents.Num(), Tu::Utf8(Name).c_str());
}

void UThrongSubsystem::FinishHostTask(const FThrongEvent& Event, bool bSuccess) {
    throng_world_finish_host_task(Driver.Get(), Tu::Ids(Event.Agents), Event.Agents.Num(),
                                  reinterpret_cast<const uint32_t*>(Event.Details.GetData()), bSuccess);
}

TArray<uint8> UThrongSubsystem::SaveState() {
    throng::Bytes State;
    throng_world_save(Driver.Get(), State.out());
    return TArray<uint8>(State.span().data(), static_cast<int32>(State.span().size()));
}

bool UThrongSubsystem::LoadState(const TArray<uint8>& State) {
    return static_cast<bool>(Driver.Load({State.GetData(), static_cast<size_t>(State.Num())}));
}
