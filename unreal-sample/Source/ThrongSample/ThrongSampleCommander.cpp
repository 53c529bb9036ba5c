#include "ThrongSampleCommander.h"

#include "DrawDebugHelpers.h"
#include "InputCoreTypes.h"
#include "ThrongLockstepComponent.h"
#include "ThrongQueries.h"
#include "ThrongSampleStage.h"
#include "ThrongTaskAction.h"

AThrongSampleCommander::AThrongSampleCommander() {
    bShowMouseCursor = true;
    CreateDefaultSubobject<UThrongLockstepComponent>(TEXT("Lockstep"));
}

void AThrongSampleCommander::BeginPlay() {
    Super::BeginPlay();
    if (!IsLocalController()) return;
    // A client has no game mode to do this.
    SetUpSampleStage(GetWorld());
    SetControlRotation(FRotator(-35, 0, 0));
}

bool AThrongSampleCommander::PointAtGround(FVector& Point) const {
    FVector From;
    FVector Along;
    if (!DeprojectMousePositionToWorld(From, Along) || Along.Z >= 0) return false;
    const double Distance = -From.Z / Along.Z;
    Point = FVector(From.X + Along.X * Distance, From.Y + Along.Y * Distance, 0);
    return true;
}

void AThrongSampleCommander::Select(const FVector& Corner, int32 Teams) {
    FThrongFilter Filter;
    Filter.Teams = Teams;
    const double Ceiling = 10000;
    Selected = UThrongQueries::SelectInBox(this, DragStart, FVector(Corner.X, Corner.Y, Ceiling), Filter);
}

void AThrongSampleCommander::Order(const FVector& Point, int32 Enemies) {
    FThrongFilter Filter;
    Filter.Teams = Enemies;
    const TArray<int64> Clicked = UThrongQueries::SelectInCircle(this, Point, 100, Filter);
    FThrongTaskSettings Settings;
    Settings.bSoftLock = true;
    Settings.DrawSeconds = 1;
    if (Clicked.Num() > 0) {
        UThrongTaskAction::ThrongChaseAndAttack(this, Selected, Clicked[0], Settings)->Activate();
    } else {
        UThrongTaskAction::ThrongMoveTo(this, Selected, {Point}, Settings)->Activate();
    }
}

void AThrongSampleCommander::PlayerTick(float DeltaTime) {
    Super::PlayerTick(DeltaTime);
    UThrongSubsystem* Throng = UThrongSubsystem::Of(this);
    if (Throng == nullptr || !Throng->IsRunning()) return;
    if (WasInputKeyJustPressed(EKeys::P)) Throng->SetPaused(!Throng->IsPaused());

    const int32 OwnTeams = Throng->GetSessionPlayer() % 2 == 1 ? 2 : 1;
    FVector Point;
    if (PointAtGround(Point)) {
        if (WasInputKeyJustPressed(EKeys::LeftMouseButton)) DragStart = Point;
        if (WasInputKeyJustReleased(EKeys::LeftMouseButton)) Select(Point, OwnTeams);
        if (WasInputKeyJustPressed(EKeys::RightMouseButton) && Selected.Num() > 0) Order(Point, ~OwnTeams);
    }

    for (const int64 Agent : Selected) {
        FThrongAgent Found;
        if (!Throng->GetAgent(Agent, Found)) continue;
        const FVector& Feet = Found.Location;
        DrawDebugLine(GetWorld(), Feet, FVector(Feet.X, Feet.Y, Feet.Z + 300), FColor(255, 255, 0, 255));
    }
}
