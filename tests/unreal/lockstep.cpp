// Runs two of the Unreal plugin's drivers in lockstep, and as a server and its thin client, over a line that delays
// packets and loses some.
#include <deque>

#include "support.h"

using namespace throng::unreal;

namespace {

constexpr double Frame = 1.0 / 60;

// One direction of the line.
struct Line {
    static constexpr size_t FramesOfDelay = 2;
    static constexpr int LosesOneIn = 10;

    std::deque<std::vector<std::vector<uint8_t>>> Frames{FramesOfDelay};
    int Sent = 0;

    Lockstep::Route Route() {
        return [this](throng::Span<const uint8_t> Packet) {
            if (++Sent % LosesOneIn != 0) Frames.back().emplace_back(Packet.begin(), Packet.end());
        };
    }

    void Deliver(uint32_t From, Driver& To) {
        for (const std::vector<uint8_t>& Packet : Frames.front()) To.Network.Receive(From, Packet);
        Frames.pop_front();
        Frames.emplace_back();
    }
};

// The server has played alone for a second when the client joins. The client may command only the second team.
struct Match {
    Driver Server;
    Driver Client;
    Line Down;
    Line Up;
    std::vector<throng_session_event_kind> ClientHeard;

    explicit Match(bool bThin = false) {
        Start(Server, "builtin:battle.toml", 200);
        Start(Client, "builtin:battle.toml", 200);
        Client.OnSessionEvent = [this](const throng_session_event& Event) { ClientHeard.push_back(Event.kind); };
        OK(Server.Get().tie_player(1, 2).code);
        auto Options = throng::defaults(throng_session_options_defaults);
        Options.players_to_start = 1;
        const auto ServerOptions = throng::defaults(throng_server_options_defaults);
        OK((bThin ? Server.Network.Serve(Server.Get(), ServerOptions) : Server.Network.Enter(Server.Get(), Options))
               .code);
        for (int At = 0; At < 60; ++At) Server.Advance(Frame);

        Options.player = Server.Network.Admit(Down.Route());
        CHECK(Options.player == 1);
        const auto ClientOptions = throng::defaults(throng_client_options_defaults);
        Lockstep& Own = Client.Network;
        OK((bThin ? Own.EnterAsClient(Client.Get(), ClientOptions) : Own.Enter(Client.Get(), Options)).code);
        Client.Network.Connect(Up.Route());
        Play(2);
    }

    void Play(double Seconds) {
        for (int At = 0; At * Frame < Seconds; ++At) {
            Up.Deliver(1, Server);
            Down.Deliver(0, Client);
            Server.Advance(Frame);
            Client.Advance(Frame);
        }
    }

    bool ClientHas(throng_session_event_kind Kind) const {
        return std::count(ClientHeard.begin(), ClientHeard.end(), Kind) > 0;
    }
};

// The agent of these teams that is furthest from the fighting, which is along z = 0.
throng_entity Rearmost(Driver& Own, uint32_t Teams) {
    const std::vector<throng_entity> All = AgentsOf(Own, Teams);
    std::vector<throng_agent> Found(All.size());
    OK(throng_world_read_agents(Own.Get(), All.data(), All.size(), Found.data(), sizeof(throng_agent)));
    const auto IsNearer = [](const throng_agent& A, const throng_agent& B) {
        return std::abs(A.position.z) < std::abs(B.position.z);
    };
    return std::max_element(Found.begin(), Found.end(), IsNearer)->id;
}

// Orders an agent to walk some metres to its side, as an async node does, and tells its events in `Story`.
TaskOrder Walk(Driver& Own, throng_entity Agent, float Metres, std::string& Story) {
    throng_agent Found{};
    OK(throng_world_read_agents(Own.Get(), &Agent, 1, INFO(Found)));
    const throng_vec3 Goal{Found.position.x + Metres, 0, Found.position.z};
    const auto Give = [&](throng::World& To, const throng_task_options& Options) {
        return To.move_to({&Agent, 1}, {&Goal, 1}, &Options);
    };
    const TaskOrder Ordered = Own.Order(throng::defaults(throng_task_options_defaults), Give);
    CHECK(Own.Activate(Ordered, [&Story](const throng_event& Event) { Story += LetterOf(Event); }));
    return Ordered;
}

void EachPeersOrdersRunOnBothAndReachOnlyItsOwnHandlers() {
    Match Game;
    std::map<uint64_t, uint64_t> Checksums;
    size_t Compared = 0;
    for (Driver* Own : {&Game.Server, &Game.Client}) {
        Own->BeforeTick = [&, Own] {
            const uint64_t Sum = Own->Get().checksum().value;
            CHECK(Checksums.emplace(Own->Get().info().value.tick, Sum).first->second == Sum);
            Compared += Own == &Game.Client ? 1 : 0;
        };
    }
    std::string Servers, Clients;
    Walk(Game.Server, Rearmost(Game.Server, 1), 1, Servers);
    const TaskOrder Ordered = Walk(Game.Client, Rearmost(Game.Client, 2), 1, Clients);
    CHECK(Ordered.Id == 0 && Ordered.Tag != 0);
    Game.Play(5);
    check(Servers == "SUE" && Clients == "SUE", (Servers + " " + Clients).c_str(), __FILE__, __LINE__);
    CHECK(Compared > 100 && Game.ClientHas(THRONG_SESSION_JOINED) && !Game.ClientHas(THRONG_SESSION_DIVERGED));
}

void AnOrderThatIsRefusedOrCancelledBeforeItRunsStillEnds() {
    Match Game;
    std::string Refused, Cancelled;
    Walk(Game.Client, Rearmost(Game.Client, 1), 30, Refused);
    Game.Client.Cancel(Walk(Game.Client, Rearmost(Game.Client, 2), 30, Cancelled));
    Game.Play(2);
    CHECK(Refused == "E" && Cancelled == "SE");
}

// The client's custom command names an agent, and the rules on each peer send it for a walk.
void TheRulesOrderTheSameTaskOnEachPeerEvenUnderTheSyncTest() {
    Match Game;
    OK(Game.Client.Get().set_sync_test(true).code);
    std::deque<std::string> Stories;
    size_t Desyncs = 0;
    for (Driver* Own : {&Game.Server, &Game.Client}) {
        Own->OnEvent = [&](const throng_event& Event) { Desyncs += Event.kind == THRONG_EVENT_DESYNC ? 1 : 0; };
        Own->OnRules = [&, Own](const std::vector<throng_event>& Events) {
            for (const throng_event& Event : Events) {
                if (Event.kind == THRONG_EVENT_CUSTOM) Walk(*Own, Event.agents[0], 1, Stories.emplace_back());
            }
        };
    }
    const throng_entity Agent = Rearmost(Game.Client, 2);
    OK(Game.Client.Recipient().send_custom(1, {&Agent, 1}, {}).code);
    Game.Play(5);
    // The task of the sync test's first run only ends.
    std::sort(Stories.begin(), Stories.end());
    CHECK(Stories == std::deque<std::string>({"E", "SUE", "SUE"}));
    CHECK(Desyncs == 0 && !Game.ClientHas(THRONG_SESSION_DIVERGED));
}

void WhenTheServerLeavesEachWorldRunsOnAlone() {
    Match Game;
    Game.Server.Network.Leave();
    Game.Play(2);
    CHECK(Game.ClientHas(THRONG_SESSION_ENDED) && !Game.Client.Network.IsActive() && !Game.Server.Network.IsActive());
    std::string Story;
    CHECK(Walk(Game.Client, Rearmost(Game.Client, 1), 30, Story).Id != 0);
    CHECK(Game.Client.Step() && Story == "S");
}

void AThinClientsOrdersRunOnTheServerAndReachItsHandlers() {
    Match Game(true);
    int Rules = 0;
    Game.Client.OnRules = [&](const std::vector<throng_event>&) { ++Rules; };
    CHECK(Game.Client.Network.Player() == 1 && AgentsOf(Game.Client, 3) == AgentsOf(Game.Server, 3));
    std::string Servers, Clients, Refused;
    CHECK(Walk(Game.Server, Rearmost(Game.Server, 1), 1, Servers).Id != 0);
    Walk(Game.Client, Rearmost(Game.Client, 2), 1, Clients);
    Walk(Game.Client, Rearmost(Game.Client, 1), 30, Refused);
    Game.Play(4);
    std::string Cancelled;
    const TaskOrder Ordered = Walk(Game.Client, Rearmost(Game.Client, 2), 30, Cancelled);
    Game.Play(0.5);
    Game.Client.Cancel(Ordered);
    Game.Play(1);
    const std::string All = Servers + " " + Clients + " " + Refused + " " + Cancelled;
    check(All == "SUE SUE E SE" && Rules == 0, All.c_str(), __FILE__, __LINE__);
    Game.Server.Network.Leave();
    Game.Play(2);
    CHECK(Game.ClientHas(THRONG_SESSION_ENDED) && !Game.Client.Network.IsActive() && !Game.Server.Network.IsActive());
}

}  // namespace

int main() {
    EachPeersOrdersRunOnBothAndReachOnlyItsOwnHandlers();
    AnOrderThatIsRefusedOrCancelledBeforeItRunsStillEnds();
    TheRulesOrderTheSameTaskOnEachPeerEvenUnderTheSyncTest();
    WhenTheServerLeavesEachWorldRunsOnAlone();
    AThinClientsOrdersRunOnTheServerAndReachItsHandlers();
}
