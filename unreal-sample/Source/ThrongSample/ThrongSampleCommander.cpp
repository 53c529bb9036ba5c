#include "ThrongSampleCommander.h"

#include "InputCoreTypes.h"
#include "ThrongGroundQueries.h"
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
    // A client has no game mode to do this.
    if (IsLocalController()) SetUpSampleStage(GetWorld());
}

bool AThrongSampleCommander::PointAtGround(FVector& Point) const {
    FVector From;
    FVector Along;
    if (!DeprojectMousePositionToWorld(From, Along) || Along.Z >= 0) return false;
    // To a metre under the ground.
    const double Distance = -(From.Z + 100) / Along.Z;
    const FVector To(From.X + Along.X * Distance, From.Y + Along.Y * Distance, -100);
    // All that is outside the ground is wall, and the camera may be there, so the line starts just over the castle.
    const double Ceiling = 1200;
    const float Share = From.Z > Ceiling ? static_cast<float>((From.Z - Ceiling) / (From.Z - To.Z)) : 0;
    return UThrongGroundQueries::TraceGround(this, FMath::Lerp(From, To, Share), To, Point);
}

void AThrongSampleCommander::Select(const FVector& Corner, int32 Teams) {
    FThrongFilter Filter;
    Filter.Teams = Teams;
    const double Ceiling = 10000;
    ShowSampleSelection(GetWorld(), Selected, false);
    Selected = UThrongQueries::SelectInBox(this, FVector(DragStart.X, DragStart.Y, 0),
                                           FVector(Corner.X, Corner.Y, Ceiling), Filter);
    ShowSampleSelection(GetWorld(), Selected, true);
}

void AThrongSampleCommander::Order(const FVector& Point, int32 Enemies) {
    FThrongFilter Filter;
    Filter.Teams = Enemies;
    const TArray<int64> Clicked = UThrongQueries::SelectInCircle(this, Point, 100, Filter);
    FThrongTaskSettings Settings;
    Settings.bSoftLock = true;
    Settings.DrawSeconds = 1;
    Settings.bInterruptible = true;
    Settings.bQueued = IsInputKeyDown(EKeys::LeftShift);
    Settings.Unreachable = EThrongUnreachable::BreakThrough;
    const FVector Front(Point.X - DragStart.X, Point.Y - DragStart.Y, 0);
    if (Front.Size() > 300) {
        // The drag runs from the left end of the front to its right.
        const auto Yaw =
            static_cast<float>(throng::unreal::YawToUnreal(static_cast<float>(std::atan2(Front.X, Front.Y))));
        const FVector Middle = FMath::Lerp(DragStart, Point, 0.5F);
        UThrongTaskAction::ThrongFormUp(this, Selected, Middle, Yaw, EThrongFormation::Line,
                                        static_cast<float>(Front.Size()), 0, {}, false, Settings)
            ->Activate();
    } else if (Clicked.Num() > 0) {
        UThrongTaskAction::ThrongChaseAndAttack(this, Selected, Clicked[0], Settings)->Activate();
    } else {
        UThrongTaskAction::ThrongMoveTo(this, Selected, {Point}, Settings)->Activate();
    }
}

void AThrongSampleCommander::PlayerTick(float DeltaTime) {
    Super::PlayerTick(DeltaTime);
    // Taking a pawn sets the view, at a time that differs on a client, and a drag of the mouse would turn it.
    SetControlRotation(FRotator(-35, 0, 0));
    UThrongSubsystem* Throng = UThrongSubsystem::Of(this);
    if (Throng == nullptr || !Throng->IsRunning()) return;
    if (WasInputKeyJustPressed(EKeys::P)) Throng->SetPaused(!Throng->IsPaused());

    const int32 OwnTeams = Throng->GetSessionPlayer() % 2 == 1 ? 1 : 2;
    FVector Point;
    if (PointAtGround(Point)) {
        if (WasInputKeyJustPressed(EKeys::LeftMouseButton) || WasInputKeyJustPressed(EKeys::RightMouseButton))
            DragStart = Point;
        if (WasInputKeyJustReleased(EKeys::LeftMouseButton)) Select(Point, OwnTeams);
        if (WasInputKeyJustReleased(EKeys::RightMouseButton) && Selected.Num() > 0) Order(Point, ~OwnTeams);
    }
}
