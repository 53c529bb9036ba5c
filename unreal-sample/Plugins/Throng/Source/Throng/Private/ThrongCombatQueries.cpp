#include "ThrongCombatQueries.h"

#include "Core/ThrongList.h"
#include "ThrongModule.h"
#include "ThrongSubsystem.h"

namespace Tu = throng::unreal;

FThrongFog UThrongCombatQueries::GetFog(const UObject* Context, int32 Team) {
    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);
    if (Driver == nullptr) return {};
    std::vector<uint8_t> Cells;
    const throng_fog_grid Grid = Driver->Get().fog(Team, Cells).value;
    FThrongFog Fog;
    Fog.Corner = Tu::ToUnreal<FVector>({Grid.origin_x, 0, Grid.origin_z});
    Fog.CellSize = Tu::ToCentimetres(Grid.cell_size);
    Fog.Columns = static_cast<int32>(Grid.columns);
    Fog.Rows = static_cast<int32>(Grid.rows);
    Fog.Cells = Tu::ToArray(Cells);
    return Fog;
}
