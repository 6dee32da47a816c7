// Plays a world in this process, by P/Invoke, and rolls a late input in. The class Host is all that
// Unity or Godot needs beside libtickwell.so.
//
//   mcs Game.cs && mono Game.exe
using System;
using System.Runtime.InteropServices;
using System.Text;

public sealed class TickwellException : Exception
{
    public TickwellException(int code, string message) : base(message) { Code = code; }

    // As in gRPC.
    public int Code { get; }
}

// One thread at a time may use it. Requests and replies are JSON.
public sealed class Host : IDisposable
{
    private IntPtr host = tickwell_open();

    public string CreateWorld(string world, string worldFile)
    {
        byte[] text = Encoding.UTF8.GetBytes(worldFile);
        int code = tickwell_create_world(host, world, text, (UIntPtr)text.Length, out IntPtr reply);
        return Check(code, reply);
    }

    public string Call(string call, string request = "{}")
    {
        int code = tickwell_call_json(host, call, request, out IntPtr reply);
        return Check(code, reply);
    }

    public ulong OpenStream(string call, string request = "{}")
    {
        int code = tickwell_open_stream_json(host, call, request, out ulong stream, out IntPtr reply);
        Check(code, reply);
        return stream;
    }

    // Null if the stream has no message just now.
    public string Next(ulong stream)
    {
        int code = tickwell_next(host, stream, 0, out IntPtr reply, IntPtr.Zero);
        return Check(code, reply);
    }

    public void Dispose()
    {
        tickwell_close(host);
        host = IntPtr.Zero;
    }

    // The host owns a reply, so that must not be marshalled as a string, which would free it.
    private static string Check(int code, IntPtr reply)
    {
        string text = reply == IntPtr.Zero ? null : Marshal.PtrToStringUTF8(reply);
        if (code != 0) throw new TickwellException(code, text);
        return text;
    }

    private const string Library = "tickwell";
    private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    [DllImport(Library)]
    private static extern IntPtr tickwell_open();

    [DllImport(Library)]
    private static extern void tickwell_close(IntPtr host);

    [DllImport(Library)]
    private static extern int tickwell_create_world(
        IntPtr host, [MarshalAs(Utf8)] string world, byte[] text, UIntPtr size, out IntPtr reply);

    [DllImport(Library)]
    private static extern int tickwell_call_json(
        IntPtr host, [MarshalAs(Utf8)] string call, [MarshalAs(Utf8)] string request, out IntPtr reply);

    [DllImport(Library)]
    private static extern int tickwell_open_stream_json(
        IntPtr host, [MarshalAs(Utf8)] string call, [MarshalAs(Utf8)] string request, out ulong stream,
        out IntPtr message);

    [DllImport(Library)]
    private static extern int tickwell_next(
        IntPtr host, ulong stream, uint waitMs, out IntPtr reply, IntPtr replySize);
}

public static class Game
{
    private const string World = @"
rewind_ticks: 8
schemas: {vital: {attributes: [{name: Health, initial: 100}]}}
entity_configs:
  - name: troll
    attributes: {}
    thresholds: [{name: wounded, attribute: Health, below: 20}]
entities: [{entity_config: troll, keys: [grög]}]";

    public static void Main()
    {
        using (var host = new Host())
        {
            host.CreateWorld("default", World);
            ulong watch = host.OpenStream("Watch");
            host.Call("Step", @"{""frames"": 10}");

            // A hit that was meant for tick 7 comes only now.
            host.Call("Rewind", @"{""tick"": 6}");
            host.Call("Schedule", @"{""tick"": 7, ""key"": ""ann"", ""commands"": [{""modify"":
                {""keys"": [""grög""], ""add"": [{""attribute"": ""Health"", ""values"": [-90]}]}}]}");
            host.Call("Step", @"{""frames"": 4}");

            for (string message; (message = host.Next(watch)) != null;) Console.WriteLine(message);
        }
    }
}
