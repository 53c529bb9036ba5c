#include "ThrongTypes.h"

#include "ThrongModule.h"

namespace Tu = throng::unreal;

static_assert(static_cast<int>(EThrongRequestKind::Teardown) == THRONG_REQUEST_TEARDOWN);
static_assert(static_cast<int>(EThrongOutcome::Full) == THRONG_OUTCOME_FULL);
static_assert(static_cast<int>(EThrongFail::NoPath) == THRONG_FAIL_NO_PATH);
static_assert(static_cast<int>(EThrongFlag::CanTarget) == THRONG_FLAG_CAN_TARGET);
static_assert(static_cast<int>(EThrongType::Entity) == THRONG_TYPE_ENTITY);
static_assert(static_cast<int>(EThrongSessionEvent::Ended) == THRONG_SESSION_ENDED);

FThrongValue FThrongValue::From(const throng_value& Value) {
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

std::vector<throng_value> FThrongValue::GetAll(const TArray<FThrongValue>& Values) {
    std::vector<throng_value> Converted;
    for (const FThrongValue& Value : Values) Converted.push_back(Value.Get());
    return Converted;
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

FThrongAgent FThrongAgent::From(const throng_agent& Agent) {
    FThrongAgent Made;
    Made.Target = static_cast<int64>(Agent.target);
    Made.Unit = static_cast<int32>(Agent.unit);
    Made.Team = static_cast<int32>(Agent.team);
    Made.Location = Tu::ToUnreal<FVector>(Agent.position);
    Made.Yaw = static_cast<float>(Tu::YawToUnreal(Agent.yaw));
    Made.Velocity = Tu::ToUnreal<FVector>(Agent.velocity);
    Made.Health = Agent.health;
    Made.bDying = Agent.dying;
    Made.bInRange = Agent.in_range;
    Made.Task = static_cast<int32>(Agent.task);
    Made.Ticket = static_cast<int32>(Agent.ticket);
    Made.bActive = Agent.active;
    Made.bHostMoved = Agent.host_moved;
    Made.bAsleep = Agent.asleep;
    return Made;
}

throng_shape FThrongShape::Get() const {
    const throng_vec3 Middle = Tu::ToThrong(Centre);
    return {Middle.x, Middle.z, Tu::Metres(Radius), Tu::Metres(Width), Tu::Metres(Length), Tu::YawToThrong(Yaw)};
}

throng_filter FThrongFilter::Get() const {
    auto Made = throng::defaults(throng_filter_defaults);
    Made.teams = static_cast<uint32_t>(Teams);
    Made.unit = static_cast<uint32_t>(Unit);
    Made.dying = bDying;
    Made.inactive = bInactive;
    Made.seen_by_bit = throng::team_bit(static_cast<uint32_t>(SeenBy));
    return Made;
}
