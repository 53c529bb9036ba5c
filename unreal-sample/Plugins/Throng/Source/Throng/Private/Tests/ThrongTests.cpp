// Run these from the editor's Session Frontend, or with -ExecCmds="Automation RunTests Throng".
#include "Engine/World.h"
#include "Misc/AutomationTest.h"
#include "ThrongMask.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

#if WITH_DEV_AUTOMATION_TESTS

IMPLEMENT_SIMPLE_AUTOMATION_TEST(FThrongSpaceTest, "Throng.Space",
                                 EAutomationTestFlags::EditorContext | EAutomationTestFlags::ProductFilter)

bool FThrongSpaceTest::RunTest(const FString&) {
    using namespace throng::unreal;
    // A quarter turn about Throng's +Y takes forward to the left.
    const auto Left = PoseToUnreal<FTransform>({{0, 1, 2}, {0, std::sqrt(0.5F), 0, std::sqrt(0.5F)}, {1, 1, 1}});
    return TestTrue(TEXT("The engine agrees with the conversion"),
                    Left.TransformPosition(FVector(100, 0, 0)).Equals(FVector(200, -100, 100), 0.01));
}

IMPLEMENT_SIMPLE_AUTOMATION_TEST(FThrongMaskTest, "Throng.Mask",
                                 EAutomationTestFlags::EditorContext | EAutomationTestFlags::ProductFilter)

bool FThrongMaskTest::RunTest(const FString&) {
    TArray<FThrongMaskGroup> Groups;
    Groups.Add(FThrongMaskGroup());
    UThrongMask* Mask = UThrongMask::MakeThrongMask(Groups);
    if (!TestTrue(TEXT("The library is loaded"), Mask != nullptr)) return false;
    Mask->SetTask(0, 0, EThrongStatus::Failed);
    return TestTrue(TEXT("The group has failed"), Mask->GetGroup(0) == EThrongStatus::Failed);
}

IMPLEMENT_SIMPLE_AUTOMATION_TEST(FThrongWorldsTest, "Throng.TwoWorlds",
                                 EAutomationTestFlags::EditorContext | EAutomationTestFlags::ProductFilter)

bool FThrongWorldsTest::RunTest(const FString&) {
    UWorld* Worlds[2] = {UWorld::CreateWorld(EWorldType::Game, false), UWorld::CreateWorld(EWorldType::Game, false)};
    uint64_t Checksums[2] = {0, 1};
    for (int32 At = 0; At < 2; ++At) {
        UThrongSubsystem* Subsystem = UThrongSubsystem::Of(Worlds[At]);
        if (Subsystem == nullptr || !Subsystem->Start(TEXT("builtin:battle.toml"), 3000)) continue;
        for (int32 Frame = 0; Frame < 60; ++Frame) Subsystem->Tick(1.0F / 60);
        Checksums[At] = Subsystem->GetDriver().Get().checksum().value;
    }
    for (UWorld* World : Worlds) World->DestroyWorld(false, nullptr);
    return TestTrue(TEXT("Both worlds play the same battle"), Checksums[0] == Checksums[1]);
}

#endif
