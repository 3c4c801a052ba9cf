package io.freshet.cli.shell;

import io.freshet.cli.process.Streams;
import io.freshet.runtime.Progress;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Shows one statement's progress on standard error: redrawn in place on a terminal, else a line now and then. */
final class ProgressLine implements Consumer<Progress>, AutoCloseable {
    private static final Duration TERMINAL_INTERVAL = Duration.ofMillis(500);
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);
    private static final String ERASE_LINE = "\r\033[K";

    private final Streams streams;
    private final LongSupplier nanos;
    private final long start;
    private long lastShown;

    ProgressLine(Streams streams, LongSupplier nanos) {
        this.streams = streams;
        this.nanos = nanos;
        start = nanos.getAsLong();
        lastShown = start;
    }

    @Override
    public void accept(Progress progress) {
        long now = nanos.getAsLong();
        if (now - lastShown < (streams.terminal() ? TERMINAL_INTERVAL : LOG_INTERVAL).toNanos()) {
            return;
        }
        lastShown = now;
        StringBuilder text = new StringBuilder(progress.activity()).append(": ");
        long total = progress.doneRows() + progress.remainingRows();
        if (progress.remainingRows() > 0) {
            text.append(String.format(
                    Locale.ROOT,
                    "%,d of about %,d rows (%d%%), ",
                    progress.doneRows(),
                    total,
                    100 * progress.doneRows() / total));
        } else if (progress.doneRows() > 0) {
            text.append(String.format(Locale.ROOT, "%,d rows, ", progress.doneRows()));
        }
        text.append(TimeUnit.NANOSECONDS.toSeconds(now - start)).append(" s");
        if (streams.terminal()) {
            redraw(text);
        } else {
            streams.remark(text.toString());
        }
    }

    @Override
    public void close() {
        if (streams.terminal() && lastShown != start) {
            redraw("");
        }
    }

    private void redraw(CharSequence text) {
        streams.err().append(ERASE_LINE).append(text).flush();
    }
}
