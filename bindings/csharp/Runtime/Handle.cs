using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>
    /// An object of the native library. Dispose of it when you are done, in any order. Any later use of it throws a
    /// <see cref="ThrongException"/>.
    /// </summary>
    public abstract class Handle : SafeHandle
    {
        /// <summary>For one that the collector must not free, the object that made it. It goes with that at the latest.</summary>
        private readonly Handle owner;
        private readonly HashSet<Handle> owned = new HashSet<Handle>();

        private protected Handle(ulong id, bool finalized) : base(IntPtr.Zero, ownsHandle: true)
        {
            SetHandle(new IntPtr(unchecked((long)id)));
            if (finalized) return;
#pragma warning disable CA1816 // Its owner frees it.
            GC.SuppressFinalize(this);
#pragma warning restore CA1816
            owner = Scratch.Receiver;
            lock (owner.owned) owner.owned.Add(this);
        }

        /// <summary>The id that C has in its handle, for a host that shares the object with native code.</summary>
        public ulong NativeId => unchecked((ulong)handle.ToInt64());

        /// <inheritdoc/>
        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <inheritdoc/>
        protected override void Dispose(bool disposing)
        {
            base.Dispose(disposing);
            if (owner != null)
            {
                lock (owner.owned) owner.owned.Remove(this);
            }
            List<Handle> left;
            lock (owned) left = new List<Handle>(owned);
            foreach (Handle each in left) each.Dispose();
        }
    }
}
