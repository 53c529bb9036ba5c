#pragma once

#include "GameFramework/PlayerController.h"
#include "ThrongSampleCommander.generated.h"

// Drag with the left button to select your agents. Click the right one to send them somewhere, or after an enemy.
// Drag with it to form a line, and hold Shift to queue. P pauses. The first player is red, and the second blue.
UCLASS()
class AThrongSampleCommander : public APlayerController {
    GENERATED_BODY()

public:
    AThrongSampleCommander();
    void PlayerTick(float DeltaTime) override;

protected:
    void BeginPlay() override;

private:
    // Where the cursor is on the ground. False if it is off the ground.
    bool PointAtGround(FVector& Point) const;
    void Select(const FVector& Corner, int32 Teams);
    void Order(const FVector& Point, int32 Enemies);

    FVector DragStart = FVector::ZeroVector;
    TArray<int64> Selected;
};
