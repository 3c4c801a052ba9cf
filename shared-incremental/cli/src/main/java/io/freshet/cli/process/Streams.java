package io.freshet.cli.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/**
 * The standard streams. Results go to {@code out} and all else to {@code err}; whoever writes must flush.
 *
 * @param terminal whether input and output are both a terminal
 */
public record Streams(InputStream in, PrintWriter out, PrintWriter err, boolean terminal) {
    /** Whether this process's input and output are both a terminal. */
    @SuppressWarnings("SystemConsoleNull") // It only saves asking JLine, where the JDK can tell.
    public static boolean onTerminal() {
        if (System.console() == null) {
            return false;
        }
        try {
            TerminalProvider provider = TerminalProvider.load("exec");
            return provider.isSystemStream(SystemStream.Input) && provider.isSystemStream(SystemStream.Output);
        } catch (IOException e) {
            return false;
        }
    }

    /** Writes a line to standard output at once. */
    public void print(String line) {
        out.println(line);
        out.flush();
    }

    /** Writes a line to standard error at once. */
    public void remark(String line) {
        err.println(line);
        err.flush();
    }

    public void error(String message) {
        remark("error: " + message);
    }
}
