// UDP sockets on the loopback interface, made as bad as a long line: a round trip takes 100 ms, and 5% of packets are
// lost. All peers of an example live in its one process, and share its clock. It needs POSIX.
#ifndef THRONG_EXAMPLES_LOOPBACK_H
#define THRONG_EXAMPLES_LOOPBACK_H

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "must.h"

enum { PEERS = 3, FRAMES_A_SECOND = 60, FRAMES_ON_THE_WAY = 3, LOST_IN_A_HUNDRED = 5 };
enum { PACKET_BYTES = 1200, MOST_ON_THE_WAY = 1024 };

typedef struct {
    int due;
    uint32_t from, to;
    size_t size;
    uint8_t data[PACKET_BYTES];
} Delayed;

typedef struct {
    int frame;
    int sockets[PEERS];
    struct sockaddr_in addresses[PEERS];
    // A ring, the oldest first.
    Delayed delayed[MOST_ON_THE_WAY];
    size_t first, count;
    uint32_t dice;
} Loopback;

static inline void loopback_open(Loopback* net) {
    for (int peer = 0; peer < PEERS; ++peer) {
        struct sockaddr_in* address = &net->addresses[peer];
        socklen_t size = sizeof *address;
        address->sin_family = AF_INET;
        address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        const int own = net->sockets[peer] = socket(AF_INET, SOCK_DGRAM, 0);
        if (own < 0 || bind(own, (struct sockaddr*)address, size) != 0 ||
            getsockname(own, (struct sockaddr*)address, &size) != 0 || fcntl(own, F_SETFL, O_NONBLOCK) != 0) {
            perror("error: cannot open a socket");
            exit(1);
        }
    }
}

static inline void loopback_close(const Loopback* net) {
    for (int peer = 0; peer < PEERS; ++peer) close(net->sockets[peer]);
}

static inline double loopback_seconds(const Loopback* net) { return (double)net->frame / FRAMES_A_SECOND; }

// Starts the next frame, in which the packets that have been held back for long enough leave.
static inline void loopback_advance(Loopback* net) {
    net->frame += 1;
    while (net->count > 0 && net->delayed[net->first].due <= net->frame) {
        const Delayed* own = &net->delayed[net->first];
        const struct sockaddr* to = (const struct sockaddr*)&net->addresses[own->to];
        sendto(net->sockets[own->from], own->data, own->size, 0, to, sizeof *net->addresses);
        net->first = (net->first + 1) % MOST_ON_THE_WAY;
        net->count -= 1;
    }
}

// Sends all that a peer's session has to say.
static inline void loopback_send(Loopback* net, uint32_t from, throng_session session) {
    for (;;) {
        throng_packet packet;
        must(throng_session_next_packet(session, &packet, sizeof packet));
        if (packet.size == 0) return;
        net->dice = net->dice * 1664525U + 1013904223U;
        if ((net->dice >> 16) % 100 < LOST_IN_A_HUNDRED || net->count == MOST_ON_THE_WAY) continue;
        Delayed* own = &net->delayed[(net->first + net->count++) % MOST_ON_THE_WAY];
        own->due = net->frame + FRAMES_ON_THE_WAY;
        own->from = from;
        own->to = packet.to;
        own->size = packet.size;
        memcpy(own->data, packet.data, packet.size);
    }
}

// Hands a peer's session all that has come. A sender's port says who it is. A real game would authenticate it.
static inline void loopback_receive(const Loopback* net, uint32_t peer, throng_session session) {
    for (;;) {
        uint8_t data[PACKET_BYTES];
        struct sockaddr_in sender;
        socklen_t size = sizeof sender;
        const ssize_t got = recvfrom(net->sockets[peer], data, sizeof data, 0, (struct sockaddr*)&sender, &size);
        if (got < 0) return;
        for (uint32_t from = 0; from < PEERS; ++from) {
            // A packet that is refused has changed nothing.
            if (sender.sin_port == net->addresses[from].sin_port)
                throng_session_receive(session, from, data, (size_t)got);
        }
    }
}

#endif
