using System;
using Throng;

public static class First
{
    public static void Main()
    {
        using var content = Content.Load("builtin:soldiers.toml");
        using var world = World.Create(content);

        Entity[] army = null;
        Span<Entity> soldiers = world.Spawn("swordsman", 100, ref army);
        world.MoveTo(soldiers, new[] { new Vec3(20, 0, 30) }, new TaskOptions { Pace = 0.8f });

        Event[] events = null;
        var transforms = new float[4 * soldiers.Length];
        for (int arrived = 0; arrived < soldiers.Length;)
        {
            world.Step();
            foreach (Event happened in world.Events(ref events))
            {
                if (happened.Kind == EventKind.TaskSuccess) arrived += happened.Agents.Length;
            }
            world.Transforms(soldiers, alpha: 1, TransformLayout.PositionYaw, stride: 4, transforms);
        }
        Console.WriteLine($"All have arrived after {world.Info().Tick} ticks.");
    }
}
