// Leads a game against peer.c. In each frame, each sends its packets through a pipe, and then one of no length.
using System;
using System.Diagnostics;
using System.IO;
using Throng;

public static class Lockstep
{
    private const int Ticks = 300;

    public static void AGameAgainstACPeerStaysInStep(string program)
    {
        var start = new ProcessStartInfo(program) { RedirectStandardInput = true, RedirectStandardOutput = true, UseShellExecute = false };
        using var peer = Process.Start(start);
        using var to = new BinaryWriter(peer.StandardInput.BaseStream);
        using var from = new BinaryReader(peer.StandardOutput.BaseStream);
        using var world = Program.Battle(400);
        using var outbox = World.CreateOutbox();
        using var session = Session.Create(world, new SessionOptions { Player = 0, PlayersToStart = 2 });

        var (agents, events, commands) = (new Entity[400], new Event[64], 0);
        ulong checksum = 0;
        for (int frame = 0; frame < 2 * Ticks; ++frame)
        {
            session.Update(frame / 30.0);
            if (frame == 60) outbox.MoveTo(world.Agents(ref agents).Slice(0, 50), new[] { new Vec3(60, 0, -60) });
            session.Submit(outbox);
            if (session.Step())
            {
                foreach (Event happened in world.Events(ref events)) commands += happened.Kind == EventKind.Custom ? happened.Data[0] : 0;
                if (world.Info().Tick == Ticks) checksum = world.Checksum();
            }
            for (Packet packet; (packet = session.NextPacket()).Size != 0;)
            {
                to.Write(packet.Data.Length);
                to.Write(packet.Data.ToArray());
            }
            to.Write(0);
            to.Flush();
            for (int size; (size = from.ReadInt32()) != 0;) session.Receive(1, from.ReadBytes(size));
            for (SessionEvent news; (news = session.NextEvent()).Kind != SessionEventKind.None;)
            {
                Program.Equal(news.Kind == SessionEventKind.Diverged, false);
            }
        }
        Program.Equal((checksum != 0, commands), (true, 7));
        Program.Equal(from.ReadUInt64(), checksum);
        peer.WaitForExit();
        Program.Equal(peer.ExitCode, 0);
    }
}
