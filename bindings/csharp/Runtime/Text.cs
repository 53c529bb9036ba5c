using System;
using System.Text;

namespace Throng
{
    /// <summary>
    /// Text that the library owns. It lasts as long as the call that gave it says. Comparing it allocates nothing, and
    /// turning it into a string makes a copy that lasts.
    /// </summary>
    public readonly unsafe struct Text
    {
        /// <summary>Longer texts are compared through a string, and not on the stack.</summary>
        private const int StackBytes = 512;

        private readonly byte* bytes;

        internal Text(byte* bytes) => this.bytes = bytes;

        /// <summary>Its bytes, without the closing NUL.</summary>
        public ReadOnlySpan<byte> Utf8
        {
            get
            {
                int length = 0;
                while (bytes != null && bytes[length] != 0) ++length;
                return new ReadOnlySpan<byte>(bytes, length);
            }
        }

        /// <summary>Null if there is no text.</summary>
        public static implicit operator string(Text text) => text.bytes == null ? null : text.ToString();

        /// <summary>Whether it has just these characters.</summary>
        public bool Is(string text)
        {
            ReadOnlySpan<byte> own = Utf8;
            if (own.Length > StackBytes) return ToString() == text;
            Span<char> characters = stackalloc char[StackBytes];
            return text.AsSpan().SequenceEqual(characters.Slice(0, Encoding.UTF8.GetChars(own, characters)));
        }

        /// <inheritdoc/>
        public override string ToString() => bytes == null ? "" : Encoding.UTF8.GetString(Utf8);
    }
}
