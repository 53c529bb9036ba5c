// Reads 100,000 transforms from C# and from reader.c in turns, on one world and into one array.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using Throng;

public static class Bench
{
    private const int Agents = 100_000;
    private const int Turns = 301;

    [DllImport("reader")]
    private static extern double time_transforms(ulong world, Entity[] agents, long count, [Out] float[] floats);

    public static int Run()
    {
        using var world = Program.Battle(Agents);
        world.Step();
        world.Step();
        var (agents, floats) = (new Entity[Agents], new float[12 * Agents]);
        Program.Equal(world.Agents(agents), Agents);
        var (ours, theirs) = (new double[Turns], new double[Turns]);
        for (int turn = 0; turn < Turns; ++turn)
        {
            long start = Stopwatch.GetTimestamp();
            world.Transforms(agents, 0.5f, TransformLayout.Transform3x4, 12, floats);
            ours[turn] = (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;
            theirs[turn] = time_transforms(world.NativeId, agents, Agents, floats);
        }
        double Median(double[] seconds) => seconds.OrderBy(own => own).ElementAt(Turns / 2);
        Console.WriteLine($"{Agents} transforms take {1e3 * Median(ours):F3} ms from C#: {Median(ours) / Median(theirs):F3} times as long as from C.");
        return 0;
    }
}
