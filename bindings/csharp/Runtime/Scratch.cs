using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Throng
{
    /// <summary>A class that stands for a struct which the library reads.</summary>
    internal interface IInput<TRaw> where TRaw : unmanaged
    {
        TRaw ToRaw(Scratch scratch);
    }

    /// <summary>
    /// What one call passes to the library: texts and structs in native memory, and handles that must not be collected
    /// meanwhile. The library calls nothing back, so one for each thread is enough. Once warm, it does not allocate.
    /// </summary>
    internal sealed unsafe class Scratch : IDisposable
    {
        /// <summary>Each piece starts at a multiple of this, and has zeros up to the next.</summary>
        private const int Alignment = 16;
        private const int FirstBytes = 4096;
        /// <summary>A larger block is not kept for the next call.</summary>
        private const int KeptBytes = 1 << 20;

        [ThreadStatic]
        private static Scratch own;

        /// <summary>Only the last is being filled. The others are full, and are freed when the call ends.</summary>
        private readonly List<IntPtr> blocks = new List<IntPtr>();
        private readonly List<Handle> handles = new List<Handle>();
        private long size;
        private long used;

        private Scratch() => Library.CheckPlatform();

        ~Scratch() => FreeAllBut(0);

        public static Scratch Open() => own ??= new Scratch();

        /// <summary>The object whose method this thread is in. It is the first that a call passes.</summary>
        public static Handle Receiver => own.handles[0];

#pragma warning disable CA1816 // It ends a call, and the thread goes on using it.
        public void Dispose()
        {
            FreeAllBut(size <= KeptBytes ? 1 : 0);
            used = 0;
            handles.Clear();
        }
#pragma warning restore CA1816

        public ulong Id(Handle handle)
        {
            handles.Add(handle);
            return handle?.NativeId ?? 0;
        }

        public Text Text(string text)
        {
            if (text == null) return default;
            if (text.Contains('\0')) throw new ArgumentException("A text for Throng cannot hold a NUL character.");
            int length = Encoding.UTF8.GetByteCount(text);
            byte* bytes = Allocate<byte>(length + 1);
            Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, length));
            return new Text(bytes);
        }

        public TRaw* Raw<TRaw>(IInput<TRaw> input) where TRaw : unmanaged
        {
            if (input == null) return null;
            TRaw* raw = Allocate<TRaw>(1);
            *raw = input.ToRaw(this);
            return raw;
        }

        public T* Copy<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            T* copy = Allocate<T>(items.Length);
            items.CopyTo(new Span<T>(copy, items.Length));
            return copy;
        }

        public ulong* Ids<T>(ReadOnlySpan<T> items) where T : Handle
        {
            ulong* ids = Allocate<ulong>(items.Length);
            for (int at = 0; at < items.Length; ++at) ids[at] = Id(items[at]);
            return ids;
        }

        public Text* Texts(ReadOnlySpan<string> items)
        {
            Text* texts = Allocate<Text>(items.Length);
            for (int at = 0; at < items.Length; ++at) texts[at] = Text(items[at]);
            return texts;
        }

        public TRaw* Raws<T, TRaw>(ReadOnlySpan<T> items) where T : class, IInput<TRaw> where TRaw : unmanaged
        {
            TRaw* raws = Allocate<TRaw>(items.Length);
            for (int at = 0; at < items.Length; ++at)
            {
                T item = items[at] ?? throw new ArgumentException($"Item {at} of a list of {typeof(T).Name} is null.");
                raws[at] = item.ToRaw(this);
            }
            return raws;
        }

        /// <summary>Zeros for so many items, or null for none.</summary>
        private T* Allocate<T>(int count) where T : unmanaged
        {
            if (count == 0) return null;
            int bytes = checked(count * sizeof(T) + Alignment - 1) / Alignment * Alignment;
            if (used + bytes > size)
            {
                long larger = Math.Max(Math.Max(2 * size, bytes), FirstBytes);
                blocks.Add(Marshal.AllocHGlobal(new IntPtr(larger)));
                size = larger;
                used = 0;
            }
            byte* piece = (byte*)blocks[blocks.Count - 1] + used;
            used += bytes;
            new Span<byte>(piece, bytes).Clear();
            return (T*)piece;
        }

        private void FreeAllBut(int last)
        {
            while (blocks.Count > last)
            {
                Marshal.FreeHGlobal(blocks[0]);
                blocks.RemoveAt(0);
            }
            if (last == 0) size = 0;
        }
    }
}
