package io.freshet.connectors.file;

import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.Messages;
import io.freshet.connectors.json.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** The lines of a split, without their line ends. Of a line past the size limit, only enough is kept to show that it is. */
final class Lines implements Messages {
    private static final int BUFFER_BYTES = 256 << 10;
    /** Room for the longest message and its CRLF. */
    private static final int LONGEST_LINE = JsonFormat.MAX_MESSAGE_BYTES + 2;

    private final String subject;
    private final FileSplit split;
    private final long limit;
    private final LineFile file;
    private byte[] buffer;
    /** Where in the file the buffer begins. */
    private long base;

    private int filled;
    private int start;
    private int end;
    private long next;

    Lines(String subject, FileSplit split) {
        this.subject = subject;
        this.split = split;
        limit = split.to().offset();
        base = split.from();
        next = base;
        buffer = new byte[(int) Math.min(BUFFER_BYTES, limit - base)];
        try {
            file = LineFile.holding(subject, Path.of(split.path()), split.to());
        } catch (IOException e) {
            throw LineFile.failure(subject, Path.of(split.path()), e);
        }
    }

    @Override
    public boolean advance() {
        if (next >= limit) {
            return false;
        }
        start = (int) Math.min(filled, next - base);
        end = Words.findLineFeed(buffer, start, filled);
        if (end < filled) {
            next = base + end + 1;
        } else {
            readLine();
        }
        if (end > start && buffer[end - 1] == '\r') {
            end--;
        }
        return true;
    }

    /** Refills the buffer from the start of the next line, and grows it until it holds that line. */
    private void readLine() {
        base = next;
        start = 0;
        filled = 0;
        try {
            do {
                if (filled == buffer.length) {
                    buffer = Arrays.copyOf(buffer, Math.min(LONGEST_LINE, 2 * filled));
                }
                int searched = filled;
                filled = (int) Math.min(buffer.length, limit - base);
                file.readFully(base + searched, buffer, searched, filled - searched);
                end = Words.findLineFeed(buffer, searched, filled);
            } while (end == filled && filled < LONGEST_LINE && base + filled < limit);
            next = end < filled ? base + end + 1 : file.endOfLine(base + end, limit);
        } catch (IOException e) {
            throw LineFile.failure(subject, Path.of(split.path()), e);
        }
    }

    @Override
    public byte[] bytes() {
        return buffer;
    }

    @Override
    public int start() {
        return start;
    }

    @Override
    public int end() {
        return end;
    }

    @Override
    public String origin() {
        return "file " + split.path() + ", offset " + (base + start);
    }

    @Override
    public long remaining() {
        return 1 + (long) (1.1 * split.lines() * (limit - next) / (limit - split.from()));
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw LineFile.failure(subject, Path.of(split.path()), e);
        }
    }
}
