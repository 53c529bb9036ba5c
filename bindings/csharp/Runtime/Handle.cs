using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>
    /// An object of the native library. Dispose of it when you are done, in any order. Any later use of it throws a
    /// <see cref="ThrongException"/>.
    /// </summary>
    public abstract class Handle : SafeHandle
    {
        private protected Handle(ulong id, bool finalized) : base(IntPtr.Zero, ownsHandle: true)
        {
            SetHandle(new IntPtr(unchecked((long)id)));
#pragma warning disable CA1816 // One that is not finalized is freed by Dispose alone.
            if (!finalized) GC.SuppressFinalize(this);
#pragma warning restore CA1816
        }

        /// <summary>The id that C has in its handle, for a host that shares the object with native code.</summary>
        public ulong NativeId => unchecked((ulong)handle.ToInt64());

        /// <inheritdoc/>
        public override bool IsInvalid => handle == IntPtr.Zero;
    }
}
