#include "ThrongSubsystem.h"

#include "Async/ParallelFor.h"
#include "DrawDebugHelpers.h"
#include "Engine/World.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "ThrongGround.h"
#include "ThrongModel.h"
#include "ThrongModule.h"
#include "ThrongNavigation.h"
#include "ThrongStats.h"

namespace Tu = throng::unreal;

// With its headers, a call then fits in one of the engine's packets of 1,024 bytes.
static constexpr size_t ThrongPacketBytes = 900;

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

UThrongSubsystem* UThrongSubsystem::Of(const UObject* Object) {
    const UWorld* World = Object == nullptr ? nullptr : Object->GetWorld();
    return World == nullptr ? nullptr : World->GetSubsystem<UThrongSubsystem>();
}

Tu::Driver* UThrongSubsystem::RunningDriver(const UObject* Object) {
    UThrongSubsystem* Subsystem = Of(Object);
    if (Subsystem != nullptr && Subsystem->IsRunning()) return &Subsystem->Driver;
    UE_LOG(LogThrong, Error, TEXT("%s: no Throng world is running; call Start first"), *GetNameSafe(Object));
    return nullptr;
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
    Driver.OnRules = [this](const std::vector<throng_event>& Events) {
        if (!OnRules.IsBound()) return;
        TArray<FThrongEvent> Converted;
        for (const throng_event& Event : Events) Converted.Add(FThrongEvent::From(Event));
        OnRules.Broadcast(Converted);
    };
    Driver.OnEvent = [this](const throng_event& Event) {
        if (Event.kind == THRONG_EVENT_DESYNC) {
            UE_LOG(LogThrong, Error, TEXT("The sync test ran a tick twice, and %s"), *Tu::Text(Event.name));
        }
        if (Event.kind == THRONG_EVENT_FINDING) {
            UE_LOG(LogThrong, Warning, TEXT("The referee has a finding in %s"), *Tu::Text(Event.name));
        }
        if (OnEvent.IsBound()) OnEvent.Broadcast(FThrongEvent::From(Event));
    };
    Driver.OnTaskRestored = [this](uint32_t Task, const std::string& Key) {
        OnTaskRestored.Broadcast(static_cast<int32>(Task), Tu::Text(Key.c_str()));
    };
    Driver.OnSessionEvent = [this](const throng_session_event& Event) {
        OnSessionEvent.Broadcast(static_cast<EThrongSessionEvent>(Event.kind), static_cast<int32>(Event.player),
                                 static_cast<int64>(Event.tick), Tu::Text(Event.reason));
    };
}

void UThrongSubsystem::Deinitialize() {
    Stop();
    Super::Deinitialize();
}

throng::Content UThrongSubsystem::LoadContent(const FString& Path, const FThrongStartOptions& Options) {
    throng::Ground Ground;
    if (Options.bUseNavigationMesh) {
        Ground = ThrongGroundOf(GetWorld(), Options);
        if (!Ground) return {};
    }

    std::vector<throng::Character> Owned;
    std::vector<std::string> Names;
    for (const UThrongModel* Model : Options.Models) {
        if (Model == nullptr) {
            UE_LOG(LogThrong, Error, TEXT("%s: one of the start options' models is empty"), *Path);
            return {};
        }
        Owned.push_back(Model->MakeCharacter());
        if (!Owned.back()) return {};
        Names.push_back(Tu::Utf8(Model->CharacterName));
    }
    const std::vector<throng_character> Characters(Owned.begin(), Owned.end());
    std::vector<const char*> NamePointers;
    for (const std::string& Name : Names) NamePointers.push_back(Name.c_str());

    TArray<uint8> File;
    auto Load = throng::defaults(throng_load_options_defaults);
    Load.read = &ThrongReadFile;
    Load.user = &File;
    Load.agents = Options.Agents;
    Load.ground = Options.Ground == nullptr ? throng_ground(Ground) : throng_ground(Options.Ground->Ground);
    Load.character_names = NamePointers.data();
    Load.characters = Characters.data();
    Load.character_count = Characters.size();
    throng::Content New;
    throng::Bytes Warnings;
    if (throng_content_load(Tu::Utf8(Path).c_str(), &Load, New.out()) == THRONG_OK)
        throng_content_warnings(New, Warnings.out());
    if (!Warnings.span().empty()) {
        UE_LOG(LogThrong, Warning, TEXT("%s: %s"), *Path, *Tu::Text(Warnings));
    }
    return New;
}

bool UThrongSubsystem::Start(const FString& Content, int32 Agents, bool bUseNavigationMesh) {
    FThrongStartOptions Options;
    Options.Agents = Agents;
    Options.bUseNavigationMesh = bUseNavigationMesh;
    return StartWith(Content, Options);
}

bool UThrongSubsystem::StartWith(const FString& Content, const FThrongStartOptions& Options) {
    auto Own = throng::defaults(throng_world_options_defaults);
    Own.parallel_for = &ThrongParallelFor;
    Own.scenario = Options.bPlayScenario;
    Own.has_seed = Options.Seed >= 0;
    Own.seed = static_cast<uint64_t>(Options.Seed);
    Own.spawn_budget = Options.SpawnBudget;
    Own.route_budget = Options.RouteBudget;
    Own.sync_test = Options.bSyncTest;
    if (Options.MemoryLimit > 0) Own.memory_limit = static_cast<size_t>(Options.MemoryLimit) << 20;
    throng::Content New = LoadContent(Content, Options);
    if (!New || !Driver.Start(New, Own)) return false;
    (void)Driver.Get().set_referee(Options.bReferee);
    Loaded = std::move(New);
    ContentPath = Content;
    StartOptions = Options;
    OnStarted.Broadcast();
    return true;
}

bool UThrongSubsystem::Reload() {
    if (RunningDriver(this) == nullptr) return false;
    throng::Content New = LoadContent(ContentPath, StartOptions);
    if (!New || !Driver.Reload(New)) return false;
    Loaded = std::move(New);
    return true;
}

void UThrongSubsystem::SetPaused(bool bPaused) { Driver.bPaused = bPaused; }

bool UThrongSubsystem::IsPaused() const { return Driver.bPaused; }

bool UThrongSubsystem::Step() { return RunningDriver(this) != nullptr && Driver.Step(); }

void UThrongSubsystem::Stop() {
    Loaded.reset();
    Driver.Stop();
}

bool UThrongSubsystem::IsRunning() const { return static_cast<bool>(Loaded); }

void UThrongSubsystem::Tick(float DeltaTime) {
    Super::Tick(DeltaTime);
    Driver.Advance(DeltaTime);
    if (!IsRunning()) return;
    ThrongReportStageTimes(Driver.Get());
    const double Now = GetWorld()->GetRealTimeSeconds();
    for (const auto& Line : Tu::ListedStructs<throng_debug_line>(throng_task_debug_lines, Driver.Get(), Now))
        DrawDebugLine(GetWorld(), Tu::ToUnreal<FVector>(Line.from), Tu::ToUnreal<FVector>(Line.to),
                      FColor(Line.rgba[0], Line.rgba[1], Line.rgba[2], Line.rgba[3]));
}

bool UThrongSubsystem::GetAgent(int64 Agent, FThrongAgent& Found) {
    const auto Id = static_cast<throng_entity>(Agent);
    throng_agent Own{};
    throng_world_read_agents(Driver.Get(), &Id, 1, &Own, sizeof Own);
    Found = FThrongAgent::FromC(Own);
    return Own.id != 0;
}

void UThrongSubsystem::FinishHostTask(const FThrongEvent& Event, bool bSuccess) {
    throng_world_finish_host_task(Driver.Recipient(), Tu::Ids(Event.Agents), Event.Agents.Num(),
                                  reinterpret_cast<const uint32_t*>(Event.Details.GetData()), bSuccess);
}

TArray<uint8> UThrongSubsystem::SaveState() {
    throng::Bytes State;
    throng_world_save(Driver.Get(), State.out());
    return Tu::ToArray(State.span());
}

bool UThrongSubsystem::LoadState(const TArray<uint8>& State) {
    return static_cast<bool>(Driver.Load(Tu::ToSpan(State)));
}

bool UThrongSubsystem::LoadStateMigrating(const TArray<uint8>& State, TArray<FString>& Changes) {
    const auto Report = Driver.LoadMigrating(Tu::ToSpan(State));
    Changes.Reset();
    for (const std::string& Line : Report.value) Changes.Add(Tu::Text(Line.c_str()));
    return static_cast<bool>(Report);
}

bool UThrongSubsystem::EnterSession(int32 Player, int32 PlayersToStart, int32 InputDelay) {
    auto Options = throng::defaults(throng_session_options_defaults);
    Options.player = Player;
    Options.players_to_start = PlayersToStart;
    Options.input_delay = InputDelay;
    Options.packet_bytes = ThrongPacketBytes;
    return RunningDriver(this) != nullptr && Driver.Network.Enter(Driver.Get(), Options);
}

bool UThrongSubsystem::HostSession(int32 PlayersToStart, int32 InputDelay) {
    return EnterSession(0, PlayersToStart, InputDelay);
}

void UThrongSubsystem::LeaveSession() { Driver.Network.Leave(); }

int32 UThrongSubsystem::GetSessionPlayer() const {
    return Driver.Network.IsActive() ? static_cast<int32>(Driver.Network.Player()) : -1;
}

int64 UThrongSubsystem::GetLatePlayers() const { return static_cast<int64>(Driver.Network.Info().late_players); }

bool UThrongSubsystem::HostServer(int32 FrameTicks) {
    auto Options = throng::defaults(throng_server_options_defaults);
    Options.frame_ticks = FrameTicks;
    Options.packet_bytes = ThrongPacketBytes;
    return RunningDriver(this) != nullptr && Driver.Network.Serve(Driver.Get(), Options);
}

bool UThrongSubsystem::EnterAsClient() {
    auto Options = throng::defaults(throng_client_options_defaults);
    Options.packet_bytes = ThrongPacketBytes;
    return RunningDriver(this) != nullptr && Driver.Network.EnterAsClient(Driver.Get(), Options);
}

bool UThrongSubsystem::SetViewpoint(int32 Player, FVector Location, float Radius, int64 Follows, int32 MostAgents,
                                    bool bFixed, bool bIgnoresFog) {
    auto Viewpoint = throng::defaults(throng_viewpoint_defaults);
    Viewpoint.centre = Tu::ToThrong(Location);
    Viewpoint.radius = Tu::Metres(Radius);
    Viewpoint.follows = static_cast<throng_entity>(Follows);
    Viewpoint.most_agents = MostAgents;
    Viewpoint.fixed = bFixed;
    Viewpoint.ignores_fog = bIgnoresFog;
    return throng_session_set_viewpoint(Driver.Network.Get(), Player, &Viewpoint) == THRONG_OK;
}

bool UThrongSubsystem::Share(const FString& Name) {
    return throng_session_share(Driver.Network.Get(), Tu::Utf8(Name).c_str()) == THRONG_OK;
}

bool UThrongSubsystem::LookAt(FVector Location) {
    return throng_session_look_at(Driver.Network.Get(), Tu::ToThrong(Location)) == THRONG_OK;
}

void UThrongSubsystem::GetMoment(int64& AtTick, float& Alpha) {
    AtTick = static_cast<int64>(Driver.Get().info().value.tick);
    Alpha = Driver.Alpha();
}

bool UThrongSubsystem::TraceAgentsAsSeen(int32 Player, int64 AtTick, float Alpha, FVector From, FVector To,
                                         FThrongHit& Hit, int32 Teams, bool bWalls) {
    auto Filter = throng::defaults(throng_filter_defaults);
    Filter.teams = static_cast<uint32_t>(Teams);
    throng_ray_hit Found{};
    throng_session_raycast(Driver.Network.Get(), Player, AtTick, Alpha, Tu::ToThrong(From), Tu::ToThrong(To), &Filter,
                           bWalls, &Found, sizeof Found);
    Hit = FThrongHit::FromC(Found);
    return Found.agent != 0;
}
