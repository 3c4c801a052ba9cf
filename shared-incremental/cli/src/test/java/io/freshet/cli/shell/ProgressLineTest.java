package io.freshet.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.cli.process.Streams;
import io.freshet.runtime.Progress;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final StringWriter err = new StringWriter();
    private long seconds;

    @Test
    void logGetsALineEveryFiveSeconds() {
        report(false, 11);
        assertThat(err)
                .hasToString(
                        "Catching up: 5,000 of about 20,000 rows (25%), 5 s\nCatching up: 10,000 of about 20,000 rows (50%), 10 s\n");
    }

    @Test
    void terminalLineIsErasedAtTheEnd() {
        report(true, 1);
        assertThat(err).hasToString("\r\033[KCatching up: 1,000 of about 20,000 rows (5%), 1 s\r\033[K");
    }

    @Test
    void quickStatementShowsNothing() {
        report(true, 0);
        assertThat(err.toString()).isEmpty();
    }

    private void report(boolean terminal, int duration) {
        Streams streams = new Streams(
                InputStream.nullInputStream(), new PrintWriter(Writer.nullWriter()), new PrintWriter(err), terminal);
        try (ProgressLine line = new ProgressLine(streams, () -> TimeUnit.SECONDS.toNanos(seconds))) {
            for (; seconds <= duration; seconds++) {
                line.accept(new Progress("Catching up", 1_000 * seconds, 20_000 - 1_000 * seconds));
            }
        }
    }
}
