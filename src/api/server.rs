//! A server with thin clients. Each is a session, and is driven by the same calls as a lockstep one. The server's world
//! simulates, and a client's shows what that client may know of it.

use super::*;
use crate::Filter;
use crate::server::{Client, ClientOptions, Server, ServerOptions, Viewpoint};

/// How a server runs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_server_options {
    pub size: usize,
    /// Ticks between two frames for a client. Fewer cost more bytes and more time, and show everything sooner.
    pub frame_ticks: u32,
    /// The most that it writes for one client in a second. Beyond that, the client's frames come less often.
    pub bytes_per_second: usize,
    /// The most bytes of a client's orders that may be on their way. It may give a quarter of that each second.
    pub order_bytes: usize,
    /// The largest packet that it sends or takes. Give the clients the same.
    pub packet_bytes: usize,
    /// How long a client may be silent before it counts as gone.
    pub timeout_seconds: Clock,
}

/// How a client runs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_client_options {
    pub size: usize,
    /// The frames that it keeps in hand, so that one which comes late does not stop it.
    pub spare_frames: u32,
    /// The largest packet that it sends or takes. Give the server the same.
    pub packet_bytes: usize,
    /// How long the server may be silent before it counts as gone.
    pub timeout_seconds: Clock,
}

/// What a server shows one client.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_viewpoint {
    pub size: usize,
    /// Its height does not count.
    pub centre: throng_vec3,
    /// On the ground plane.
    pub radius: Metres,
    /// An agent with whom the centre moves, or 0.
    pub follows: throng_entity,
    /// If more agents are in view, it has the nearest.
    pub most_agents: usize,
    /// Whether the centre stays as it is set here, wherever the client asks to look.
    pub fixed: bool,
    /// Whether it sees through the fog of war and into every carrier, as a spectator may.
    pub ignores_fog: bool,
}

impl Options for throng_server_options {
    fn defaults() -> Self {
        let ServerOptions { frame_ticks, bytes_per_second, order_bytes, packet_bytes, timeout_seconds } =
            Default::default();
        Self { size: 0, frame_ticks, bytes_per_second, order_bytes, packet_bytes, timeout_seconds }
    }
}

impl FromC<throng_server_options> for ServerOptions {
    unsafe fn from_c(given: throng_server_options) -> Result<Self> {
        let throng_server_options { frame_ticks, bytes_per_second, order_bytes, packet_bytes, timeout_seconds, .. } =
            given;
        Ok(Self { frame_ticks, bytes_per_second, order_bytes, packet_bytes, timeout_seconds })
    }
}

impl Options for throng_client_options {
    fn defaults() -> Self {
        let ClientOptions { spare_frames, packet_bytes, timeout_seconds } = Default::default();
        Self { size: 0, spare_frames, packet_bytes, timeout_seconds }
    }
}

impl FromC<throng_client_options> for ClientOptions {
    unsafe fn from_c(given: throng_client_options) -> Result<Self> {
        let throng_client_options { spare_frames, packet_bytes, timeout_seconds, .. } = given;
        Ok(Self { spare_frames, packet_bytes, timeout_seconds })
    }
}

impl Options for throng_viewpoint {
    fn defaults() -> Self {
        Self {
            size: 0,
            centre: throng_vec3::default(),
            radius: 60.0,
            follows: 0,
            most_agents: 2000,
            fixed: false,
            ignores_fog: false,
        }
    }
}

impl FromC<throng_viewpoint> for Viewpoint {
    unsafe fn from_c(given: throng_viewpoint) -> Result<Self> {
        let throng_viewpoint { centre, radius, follows, most_agents, fixed, ignores_fog, .. } = given;
        Ok(Self {
            centre: centre.into(),
            radius,
            follows: EntityId::from_bits(follows),
            most_agents,
            fixed,
            ignores_fog,
        })
    }
}

/// Creates a session that serves a world. Your own orders still go straight to that. A client sees through the eyes of the
/// teams that throng_world_tie_player() ties it to, and has a tied player's rights.
/// Exclusive: world.
pub fn session_create_server(world: throng_world, options: ServerOptions) -> Result<Peer> {
    Ok(Peer::new(Server::new(&mut *world.world_mut()?, options)?, world))
}

/// Creates a session that makes a world show what a server tells it. The world must have the server's content. It
/// simulates nothing and refuses orders, and is drawn and queried as any other. Its packets are all for the server.
/// Exclusive: world.
pub fn session_create_client(world: throng_world, options: ClientOptions) -> Result<Peer> {
    Ok(Peer::new(Client::new(&mut *world.world_mut()?, options)?, world))
}

/// Says what a server shows a player, whether or not that is here yet.
pub fn session_set_viewpoint(session: &mut Peer, player: u32, viewpoint: Viewpoint) -> Result<()> {
    session.endpoint_mut().as_server_mut()?.set_viewpoint(player, viewpoint)
}

/// Has a server tell all clients of the world's variable, the game's own state and agents' own state that have this name.
pub fn session_share(session: &mut Peer, name: &str) -> Result<()> {
    session.endpoint_mut().as_server_mut()?.share(name)
}

/// Has a client ask to be shown what is around a point. The server heeds that unless its viewpoint is fixed or follows an agent.
pub fn session_look_at(session: &mut Peer, centre: Point) -> Result<()> {
    session.endpoint_mut().as_client()?.look_at(centre)
}

/// Has a server cast a ray, as throng_world_raycast() does, among the agents as a client showed them when its world was at
/// `tick` and drew at `alpha`. It goes back by a second at most. Walls are as they are now.
#[allow(clippy::too_many_arguments, reason = "those of a raycast, and the moment")]
pub fn session_raycast(
    session: &Peer,
    player: u32,
    tick: u64,
    alpha: Alpha,
    from: Point,
    to: Point,
    filter: Filter,
    walls: bool,
) -> Result<Option<throng_ray_hit>> {
    let world = session.world.world()?;
    Ok(session.endpoint().as_server()?.raycast(&world, player, tick, alpha, from, to, filter, walls)?.map(query::to_c))
}
