"""Steps RVO2 over a scene that the benchmark describes, through the pyrvo package.

It reads and writes what detour_crowd.cpp does, and ignores the floor.
"""

import math
import random
import struct
import sys
import time

import pyrvo

RADIUS, SPEED, TICK = 0.4, 3.0, 1 / 30

lines = [sys.stdin.readline().split() for _ in range(5)]
numbers = [float(word) for word in lines[4][1:]]
agents = [numbers[at : at + 4] for at in range(0, len(numbers), 4)]
simulator = pyrvo.RVOSimulator()
simulator.set_time_step(TICK)
# Ten neighbours within ten radii, as in RVO2's own circle example, and a horizon in which one walks as many radii.
simulator.set_agent_defaults(10 * RADIUS, 10, 1.8, 1.8, RADIUS, SPEED)
for x, z, _, _ in agents:
    simulator.add_agent((x, z))

dice = random.Random(1)
for _ in sys.stdin:
    for index, (_, _, goal_x, goal_z) in enumerate(agents):
        x, z = simulator.get_agent_position(index).to_tuple()
        scale = SPEED / max(math.hypot(goal_x - x, goal_z - z), 0.15 * SPEED)
        # Its examples add such noise, as perfect symmetry deadlocks it.
        noise = [dice.uniform(-1e-4, 1e-4) for _ in range(2)]
        simulator.set_agent_pref_velocity(index, ((goal_x - x) * scale + noise[0], (goal_z - z) * scale + noise[1]))
    start = time.perf_counter()
    simulator.do_step()
    out = [1e3 * (time.perf_counter() - start)]
    for index in range(len(agents)):
        out += simulator.get_agent_position(index).to_tuple()
    sys.stdout.buffer.write(struct.pack(f"<{len(out)}f", *out))
    sys.stdout.buffer.flush()
