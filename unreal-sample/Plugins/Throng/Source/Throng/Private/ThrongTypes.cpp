#include "ThrongTypes.h"

#include "ThrongModule.h"

namespace Tu = throng::unreal;

static_assert(static_cast<int>(EThrongFail::NoPath) == THRONG_FAIL_NO_PATH);
static_assert(static_cast<int>(EThrongType::Entity) == THRONG_TYPE_ENTITY);

FThrongValue FThrongValue::FromC(const throng_value& Value) {
    FThrongValue Made;
    Made.Type = static_cast<EThrongType>(Value.type);
    Made.bBool = Value.boolean;
    Made.Integer = Value.integer;
    Made.Float = Value.number;
    Made.Vector = Tu::ToUnreal<FVector>(Value.vector);
    Made.Entity = static_cast<int64>(Value.entity);
    return Made;
}

throng_value FThrongValue::Get() const {
    return {static_cast<throng_type>(Type),    bBool, Integer, Float, Tu::ToThrong(Vector),
            static_cast<throng_entity>(Entity)};
}

FThrongEvent FThrongEvent::From(const throng_event& Event) {
    const auto Count = static_cast<int32>(Event.count);
    FThrongEvent Made;
    Made.Kind = static_cast<EThrongEventKind>(Event.kind);
    Made.Id = static_cast<int32>(Event.id);
    Made.Request = static_cast<int32>(Event.request);
    Made.Name = Tu::Text(Event.name);
    Made.Agents = Tu::Agents(Event.agents, Event.count);
    Made.Others = Tu::Agents(Event.others, Event.count);
    Made.Details = TArray<int32>(reinterpret_cast<const int32*>(Event.details), Count);
    Made.Values = TArray<float>(Event.values, Count);
    Made.RequestKind = static_cast<EThrongRequestKind>(Event.request_kind);
    Made.Outcome = static_cast<EThrongOutcome>(Event.outcome);
    Made.Despawned = static_cast<int32>(Event.despawned);
    Made.Data = Tu::ToArray(throng::data_of(Event));
    Made.bRepeated = Event.repeated;
    if (Event.kind == THRONG_EVENT_TASK_FAIL || Event.kind == THRONG_EVENT_TASK_END) {
        for (const int32 Reason : Made.Details) Made.Reasons.Add(static_cast<EThrongFail>(Reason));
    }
    return Made;
}

throng_shape FThrongShape::Get() const {
    const throng_vec3 Middle = Tu::ToThrong(Centre);
    return {Middle.x, Middle.z, Tu::Metres(Radius), Tu::Metres(Width), Tu::Metres(Length), Tu::YawToThrong(Yaw)};
}

FThrongShape FThrongShape::FromC(const throng_shape& Shape) {
    FThrongShape Made;
    Made.Centre = Tu::ToUnreal<FVector>({Shape.x, 0, Shape.z});
    Made.Radius = Tu::ToCentimetres(Shape.radius);
    Made.Length = Tu::ToCentimetres(Shape.size_z);
    Made.Width = Tu::ToCentimetres(Shape.size_x);
    Made.Yaw = -Tu::Degrees(Shape.yaw);
    return Made;
}

throng_grid FThrongGrid::Get() const {
    const throng_vec3 Low = Tu::ToThrong(Corner);
    return {Low.x, Low.z, Tu::Metres(CellSize), static_cast<uint32_t>(Columns), static_cast<uint32_t>(Rows)};
}

FThrongGrid FThrongGrid::FromC(const throng_grid& Grid) {
    FThrongGrid Made;
    Made.Corner = Tu::ToUnreal<FVector>({Grid.x, 0, Grid.z});
    Made.CellSize = Tu::ToCentimetres(Grid.cell_size);
    Made.Columns = static_cast<int32>(Grid.columns);
    Made.Rows = static_cast<int32>(Grid.rows);
    return Made;
}
