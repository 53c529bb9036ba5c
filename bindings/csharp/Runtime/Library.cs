using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>A call has failed, and has changed nothing. The message names the cause.</summary>
    public sealed class ThrongException : Exception
    {
        internal ThrongException(Status status, string message) : base(message) => Status = status;

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    /// <summary>The native library as a whole.</summary>
    public static partial class Library
    {
        /// <summary>Its version, such as "0.1.0".</summary>
        public static string Version => Native.throng_version();

        /// <summary>Peers and replays play alike only if they have the same one.</summary>
        public static uint RulesRevision => Native.throng_rules_revision();

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw Failure(status);
        }

        private static ThrongException Failure(Status status) => new ThrongException(status, Native.throng_last_error());

        internal static void CheckPlatform()
        {
            if (IntPtr.Size != sizeof(long)) throw new PlatformNotSupportedException("Throng needs a 64-bit process.");
            uint found = Native.throng_abi_version();
            if (found < AbiVersion)
            {
                throw new NotSupportedException($"The native Throng library has version {found} of its API, and this needs {AbiVersion}.");
            }
        }
    }

    internal static unsafe partial class Native
    {
        private const string Name = "throng";

        [DllImport(Name)]
        public static extern uint throng_abi_version();

        [DllImport(Name)]
        public static extern uint throng_rules_revision();

        [DllImport(Name, EntryPoint = "throng_version")]
        private static extern byte* Version();

        [DllImport(Name, EntryPoint = "throng_last_error")]
        private static extern byte* LastError();

        public static Text throng_version() => new Text(Version());

        public static Text throng_last_error() => new Text(LastError());
    }
}
