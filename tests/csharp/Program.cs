// Uses the binding as a game would. Usage: Program GOLDEN_CHECKSUMS PEER, or Program bench.
using System;
using System.IO;
using System.Linq;
using Throng;

public static class Program
{
    public static int Main(string[] arguments)
    {
        if (arguments[0] == "bench") return Bench.Run();
        First.Main();
        TheBattlePlaysToItsGoldenChecksum(arguments[0]);
        Lockstep.AGameAgainstACPeerStaysInStep(arguments[1]);
        AWarmFrameAllocatesNothing();
        BadCallsThrowAndChangeNothing();
        ListsAndTextsCrossWhole();
        ATicketThatIsCollectedKeepsItsAgents();
        ATicketThatIsForgottenGoesWithItsWorld();
        TheBlocksWorkAlone();
        Console.WriteLine("passed");
        return 0;
    }

    public static void Equal<T>(T found, T wanted)
    {
        if (!Equals(found, wanted)) throw new InvalidOperationException($"found {found}, and wanted {wanted}");
    }

    private static T Throws<T>(Action call, string words) where T : Exception
    {
        try
        {
            call();
        }
        catch (T thrown)
        {
            Equal(thrown.Message.Contains(words, StringComparison.Ordinal) ? words : thrown.Message, words);
            return thrown;
        }
        throw new InvalidOperationException($"nothing was thrown that says {words}");
    }

    public static World Battle(int agents)
    {
        using var content = Content.Load("builtin:battle.toml", new LoadOptions { Agents = agents });
        return World.Create(content, new WorldOptions { Threads = 1 });
    }

    private static void TheBattlePlaysToItsGoldenChecksum(string golden)
    {
        using var world = Battle(2500);
        for (int tick = 0; tick < 300; ++tick) world.Step();
        string line = File.ReadLines(golden).Single(own => own.StartsWith("builtin:battle.toml", StringComparison.Ordinal));
        Equal($"builtin:battle.toml {world.Checksum():x16}", line);
    }

    private static void AWarmFrameAllocatesNothing()
    {
        using var world = Battle(400);
        var (events, agents, near) = (new Event[256], new Entity[400], new Entity[400]);
        var (transforms, infos) = (new float[12 * 400], new Agent[400]);
        var (options, filter) = (new TaskOptions { TemplateKey = "advance" }, new Filter { Teams = 1 });
        long Frames(int count)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < count; ++frame)
            {
                world.Step();
                foreach (Event happened in world.Events(ref events)) happened.Name.Is("advance");
                Span<Entity> all = world.Agents(ref agents);
                world.Transforms(all, 0.5f, TransformLayout.Transform3x4, 12, transforms);
                world.ReadAgents(all, infos);
                world.SelectCircle(infos[0].Position, 5, ref near, filter);
                world.Hold(all.Slice(0, 3), options);
                world.SetParameter(all, "speed", 1f);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Frames(30);
        Equal(Frames(100), 0L);
    }

    private static void BadCallsThrowAndChangeNothing()
    {
        var world = Battle(100);
        world.Step();
        Entity[] list = null;
        Entity[] agents = world.Agents(ref list).ToArray();
        ulong before = world.Checksum();
        Equal(Throws<ThrongException>(() => world.Spawn("swordsmen", 1, ref list), "did you mean").Status, Status.ErrorNotFound);
        Throws<ThrongException>(() => world.MoveTo(agents, new[] { new Vec3(float.NaN, 0, 0) }), "NaN");
        Throws<ThrongException>(() => world.SetFlag(agents, (Flag)99, true), "99");
        Throws<ThrongException>(() => world.SendEvent(agents, null), "null");
        Equal(Throws<ThrongException>(() => world.Agents(new Entity[3]), "3").Status, Status.ErrorBuffer);
        Throws<ArgumentException>(() => world.ReadAgents(agents, new Agent[3]), "infos");
        Throws<ArgumentException>(() => world.FinishHostTask(agents, new uint[1], true), "tokens");
        Throws<ArgumentException>(() => world.SendEvent(agents, "cut\0short"), "NUL");
        Throws<ArgumentException>(() => Content.Load("x", new LoadOptions { Characters = new Character[1] }), "Characters");
        Equal(world.Checksum(), before);
        world.Dispose();
        world.Dispose();
        Equal(Throws<ThrongException>(world.Step, "world").Status, Status.ErrorHandle);
    }

    private static void ListsAndTextsCrossWhole()
    {
        using var files = Files.Create();
        files.Add("game.toml", System.Text.Encoding.UTF8.GetBytes("units.'rytíř' = {}"));
        using var content = Content.Load("game.toml", new LoadOptions { Files = files });
        Equal<string>(content.Unit(0).Name, "rytíř");
        Equal((content.Unit(0).Name.Is("rytíř"), content.Unit(0).Name.Is("ryt")), (true, false));

        using var world = World.Create(content);
        Vec3[] places = Enumerable.Range(0, 100_000).Select(at => new Vec3(at % 300, 0, at / 300)).ToArray();
        Entity[] list = null;
        Span<Entity> agents = world.Spawn("rytíř", (uint)places.Length, ref list, new Placement { Positions = places });
        Equal(world.Agents(Span<Entity>.Empty), places.Length);
        var last = new Agent[1];
        world.ReadAgents(agents.Slice(places.Length - 1), last);
        Equal((last[0].Position, last[0].Active, last[0].Dying), (places[places.Length - 1], true, false));

        using var other = World.Create(content);
        other.Load(world.Save());
        Equal(other.Checksum(), world.Checksum());
    }

    private static void ATicketThatIsCollectedKeepsItsAgents()
    {
        using var content = Content.Load("builtin:soldiers.toml");
        using var world = World.Create(content);
        // Only once a thread has ended is it sure that nothing on a stack still points to the ticket.
        var thread = new System.Threading.Thread(() => world.CreateTicket("squad").Request(new Request { Kind = RequestKind.SpawnAll }));
        thread.Start();
        thread.Join();
        using (var disposed = world.CreateTicket("squad")) disposed.Request(new Request { Kind = RequestKind.SpawnAll });
        GC.Collect();
        GC.WaitForPendingFinalizers();
        world.Step();
        world.Step();
        Equal(world.Agents(Span<Entity>.Empty), 25);
    }

    [System.Runtime.InteropServices.DllImport("throng")]
    private static extern Status throng_ticket_id(ulong ticket, out uint id);

    private static void ATicketThatIsForgottenGoesWithItsWorld()
    {
        using var content = Content.Load("builtin:soldiers.toml");
        foreach (bool isDisposed in new[] { true, false })
        {
            ulong ticket = 0;
            var thread = new System.Threading.Thread(() =>
            {
                var world = World.Create(content);
                ticket = world.CreateTicket("squad").NativeId;
                Equal(throng_ticket_id(ticket, out _), Status.Ok);
                if (isDisposed) world.Dispose();
            });
            thread.Start();
            thread.Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Equal(throng_ticket_id(ticket, out _) == Status.Ok, false);
        }
    }

    private static void TheBlocksWorkAlone()
    {
        using var layout = MaskLayout.CreateChain(new[] { new MaskGroup { Tasks = 2, Rule = MaskRule.All, Name = "both" } });
        using var mask = Mask.Create(layout);
        mask.SetTask(0, 0, MaskStatus.Succeeded);
        Equal(mask.Group(0), MaskStatus.Running);
        mask.SetTask(0, 1, MaskStatus.Succeeded);
        Equal(mask.Group(0), MaskStatus.Succeeded);

        using var content = Content.Load("builtin:figure.toml");
        using var machine = content.Machine("figure");
        using var instance = MachineInstance.Create(machine);
        using var evaluator = Evaluator.Create();
        instance.SetParameter(machine.Find(MachineList.Parameters, 0, "speed"), 2f);
        evaluator.Advance(new[] { instance }, 0.1f);
        Equal<string>(instance.Status(0).Name, "move");
    }
}
