using System;
using System.Numerics;

namespace Throng
{
    /// <summary>An agent's id, or that of a spawner's entity. A stale one is an error, and never someone else.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        /// <summary>From its bits, as they may have been stored or sent.</summary>
        public Entity(ulong bits) => Bits = bits;

        /// <summary>Nobody.</summary>
        public static Entity None => default;

        /// <summary>The number that C has for it.</summary>
        public ulong Bits { get; }

        /// <summary>Whether two are the same.</summary>
        public static bool operator ==(Entity left, Entity right) => left.Bits == right.Bits;

        /// <summary>Whether two differ.</summary>
        public static bool operator !=(Entity left, Entity right) => left.Bits != right.Bits;

        /// <inheritdoc/>
        public bool Equals(Entity other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is Entity other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"0x{Bits:x}";
    }

    public partial struct Vec3
    {
        /// <summary>In metres, with Y up and right-handed axes.</summary>
        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>The same three numbers.</summary>
        public static implicit operator Vector3(Vec3 own) => new Vector3(own.X, own.Y, own.Z);

        /// <summary>The same three numbers.</summary>
        public static implicit operator Vec3(Vector3 other) => new Vec3(other.X, other.Y, other.Z);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    public partial struct Value
    {
        /// <summary>A bool.</summary>
        public static implicit operator Value(bool own) => new Value { Type = DataType.Bool, Boolean = own };

        /// <summary>An integer.</summary>
        public static implicit operator Value(int own) => new Value { Type = DataType.Int, Integer = own };

        /// <summary>A float.</summary>
        public static implicit operator Value(float own) => new Value { Type = DataType.Float, Number = own };

        /// <summary>A vector.</summary>
        public static implicit operator Value(Vec3 own) => new Value { Type = DataType.Vector, Vector = own };

        /// <summary>An entity.</summary>
        public static implicit operator Value(Entity own) => new Value { Type = DataType.Entity, Entity = own };
    }
}
