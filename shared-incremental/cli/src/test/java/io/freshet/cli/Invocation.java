package io.freshet.cli;

import io.freshet.cli.process.Lifetime;
import io.freshet.cli.process.Streams;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** What one command, run inside this JVM, printed and returned. */
public record Invocation(int status, String out, String err) {
    public static Invocation of(String... arguments) {
        return withInput(new byte[0], arguments);
    }

    public static Invocation withInput(byte[] input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Streams streams =
                new Streams(new ByteArrayInputStream(input), new PrintWriter(out), new PrintWriter(err), false);
        int status = Main.run(streams, new Lifetime(), arguments);
        return new Invocation(status, out.toString(), err.toString());
    }
}
