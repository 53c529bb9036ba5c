using System;
using System.Text;

namespace Throng
{
    /// <summary>Turns the library's arrays into spans, and checks the user's before it trusts them.</summary>
    internal static unsafe class Spans
    {
        private const int FirstItems = 16;

        public static ReadOnlySpan<T> Of<T>(T* items, long count) where T : unmanaged =>
            items == null ? default : new ReadOnlySpan<T>(items, checked((int)count));

        public static void CheckRoom(int length, long needed, string name)
        {
            if (length < needed) throw new ArgumentException($"It has {length} items, and needs {needed}.", name);
        }

        public static void CheckLength(int length, long needed, string name)
        {
            if (length != needed) throw new ArgumentException($"It has {length} items, and needs {needed}.", name);
        }

        /// <summary>An empty array would reach the library as null, which asks only for a count.</summary>
        public static T[] NotEmpty<T>(T[] items) => items == null || items.Length == 0 ? new T[FirstItems] : items;

        /// <summary>Returns whether a list did not fit. The array is then larger, and the call can be made again.</summary>
        public static bool Grow<T>(Status status, long count, ref T[] items)
        {
            if (status == Status.ErrorBuffer && count > items.Length)
            {
                items = new T[Math.Max(count, 2L * items.Length)];
                return true;
            }
            Library.Check(status);
            return false;
        }

        /// <summary>Copies a handle of bytes, and destroys it.</summary>
        public static byte[] TakeBytes(ulong bytes)
        {
            try
            {
                byte* data = null;
                long size = 0;
                Library.Check(Native.throng_bytes_data(bytes, &data, &size));
                return Of(data, size).ToArray();
            }
            finally
            {
                Library.Check(Native.throng_bytes_destroy(bytes));
            }
        }

        public static string TakeText(ulong bytes) => Encoding.UTF8.GetString(TakeBytes(bytes));
    }
}
