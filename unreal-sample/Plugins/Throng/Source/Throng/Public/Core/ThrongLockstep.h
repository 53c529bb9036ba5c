// One peer's part in a lockstep game, or in one with a server and thin clients: its session, and the outbox that takes
// its orders. The engine carries the packets.
#pragma once

#include <functional>
#include <map>
#include <throng.hpp>

namespace throng::unreal {

class Lockstep {
public:
    // Carries a packet to one player. It may deliver it at once, late, twice or never.
    using Route = std::function<void(Span<const uint8_t> Packet)>;

    static constexpr uint32_t MostPlayers = 64;

    Status Enter(throng_world Shared, throng_session_options Options) {
        // Unreal's clients reach only their server, so none of them could take over from it.
        Options.takeover_seconds = 0;
        Session Made;
        const Status Done = throng_session_create(Shared, &Options, Made.out());
        if (Done) Delay = Options.input_delay;
        return Done ? Take(std::move(Made), Options.player == 0 ? Role::Leader : Role::Guest) : Done;
    }

    Status Serve(throng_world Served, const throng_server_options& Options) {
        Session Made;
        const Status Done = throng_session_create_server(Served, &Options, Made.out());
        return Done ? Take(std::move(Made), Role::Server) : Done;
    }

    Status EnterAsClient(throng_world Shown, const throng_client_options& Options) {
        Session Made;
        const Status Done = throng_session_create_client(Shown, &Options, Made.out());
        return Done ? Take(std::move(Made), Role::Client) : Done;
    }

    // Forgets the session, and tells nobody.
    void Drop() {
        Current.reset();
        Orders.reset();
        Routes.clear();
    }

    // A guest's way to the leader, or a client's to the server.
    void Connect(Route ToLeader) { Routes[0] = std::move(ToLeader); }

    // The leader or the server gives a newcomer its number, or 0 if there is none left. It is the one that has been
    // free for longest.
    uint32_t Admit(Route ToGuest) {
        for (uint32_t Tries = 1; IsHost() && Tries < MostPlayers; ++Tries) {
            LastAdmitted = LastAdmitted % (MostPlayers - 1) + 1;
            if (Routes.emplace(LastAdmitted, ToGuest).second) return LastAdmitted;
        }
        return 0;
    }

    // The connection to a player is gone. The session drops it when it has been silent for its timeout.
    void Disconnect(uint32_t Other) { Routes.erase(Other); }

    bool IsActive() const { return static_cast<bool>(Current); }
    bool IsLeader() const { return IsActive() && Own == Role::Leader; }
    bool IsServer() const { return IsActive() && Own == Role::Server; }
    bool IsClient() const { return IsActive() && Own == Role::Client; }
    bool IsHost() const { return IsLeader() || IsServer(); }
    throng_session Get() const { return Current; }
    World& Outbox() { return Orders; }
    uint32_t Player() const { return Info().player; }
    uint32_t InputDelay() const { return Delay; }

    // All zeros without a session.
    throng_session_info Info() const {
        throng_session_info Found{};
        if (Current) throng_session_get_info(Current, &Found, sizeof Found);
        return Found;
    }

    // Whether it should run ticks before they are due, to catch up with the others.
    bool IsBehind() const { return Info().behind; }

    // Whether it has ended, with nothing left to run or to say.
    bool IsOver() const {
        const throng_session_info Now = Info();
        return Now.ended && (Now.flushed || Routes.empty()) && Now.ready_ticks == 0;
    }

    // Tells the others. If this is the leader, the session ends for all.
    void Leave() {
        if (Current) throng_session_leave(Current);
    }

    void Receive(uint32_t From, Span<const uint8_t> Packet) {
        if (Current) throng_session_receive(Current, From, Packet.data(), Packet.size());
    }

    // False when there are no more.
    bool NextEvent(throng_session_event& Event) {
        return Current && throng_session_next_event(Current, &Event, sizeof Event) == THRONG_OK &&
               Event.kind != THRONG_SESSION_NONE;
    }

    // Orders that are left when the session has ended go nowhere.
    void SubmitOrders() {
        if (!Info().ended && !IsServer()) throng_session_submit(Current, Orders);
    }

    void SendPackets() {
        throng_packet Packet{};
        while (Current && throng_session_next_packet(Current, &Packet, sizeof Packet) == THRONG_OK && Packet.size > 0) {
            const auto Found = Routes.find(Packet.to);
            if (Found != Routes.end()) Found->second({Packet.data, Packet.size});
        }
    }

private:
    enum class Role : uint8_t { Leader, Guest, Server, Client };

    Status Take(Session Made, Role As) {
        const Status Done = throng_outbox_create(Orders.out());
        if (!Done) return Done;
        Current = std::move(Made);
        Own = As;
        return Done;
    }

    Session Current;
    Role Own = Role::Leader;
    World Orders;
    std::map<uint32_t, Route> Routes;
    uint32_t LastAdmitted = 0;
    uint32_t Delay = 0;
};

}  // namespace throng::unreal
