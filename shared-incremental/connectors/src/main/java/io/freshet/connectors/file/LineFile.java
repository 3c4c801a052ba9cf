package io.freshet.connectors.file;

import com.google.common.primitives.Bytes;
import io.freshet.connectors.file.FilePosition.Mark;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.Words;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** An open file, and the places in it where a range of whole lines may end. */
final class LineFile implements Closeable {
    private static final int BLOCK_BYTES = 16 << 10;
    private static final int CHECKED_BYTES = 512;

    private final FileChannel channel;

    LineFile(Path path) throws IOException {
        channel = FileChannel.open(path);
    }

    /** The error for a file that a source could not open or read. */
    static FreshetException failure(String subject, Path path, IOException cause) {
        String reason = cause instanceof AccessDeniedException ? "permission denied" : FreshetException.describe(cause);
        return new FreshetException(ErrorCode.UNAVAILABLE, subject + " cannot read " + path + ": " + reason, cause);
    }

    /** Opens a file that must still hold all that came before a mark; else it throws with {@code HISTORY_LOST}. */
    static LineFile holding(String subject, Path path, Mark mark) throws IOException {
        if (Files.notExists(path)) {
            throw lost(subject, path, "is gone, with lines that were not yet read");
        }
        LineFile file = new LineFile(path);
        try {
            long size = file.channel.size();
            if (size < mark.known()) {
                throw lost(
                        subject, path, "shrank from " + mark.known() + " to " + size + " bytes; a file may only grow");
            }
            if (file.mark(mark.offset(), mark.known()).checksum() != mark.checksum()) {
                throw lost(subject, path, "was rewritten before byte " + mark.offset() + "; a file may only grow");
            }
            return file;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    Mark mark(long offset, long known) throws IOException {
        int length = (int) Math.min(offset, CHECKED_BYTES);
        CRC32C checksum = new CRC32C();
        checksum.update(read(0, length));
        checksum.update(read(offset - length, length));
        return new Mark(offset, checksum.getValue(), known);
    }

    /** The end of the last finished line. One that lacks its line feed is finished if it is a whole message. */
    long finishedLength() throws IOException {
        long size = channel.size();
        long lastLine = startOfLastLine(size);
        if (lastLine == size || size - lastLine > JsonFormat.MAX_MESSAGE_BYTES) {
            return lastLine;
        }
        byte[] rest = read(lastLine, (int) (size - lastLine));
        if (JsonFormat.isWholeMessage(rest, 0, rest.length)) {
            return size;
        }
        int carriageReturn = Bytes.indexOf(rest, (byte) '\r');
        if (carriageReturn > 0
                && carriageReturn < rest.length - 1
                && JsonFormat.isWholeMessage(rest, 0, carriageReturn)) {
            throw new IOException("its lines end in CR alone; convert them to LF or CRLF");
        }
        return lastLine;
    }

    /** The first end of a line after an offset, or the limit if that comes first. */
    long endOfLine(long offset, long limit) throws IOException {
        for (long at = offset; at < limit; at += BLOCK_BYTES) {
            byte[] block = read(at, (int) Math.min(BLOCK_BYTES, limit - at));
            int feed = Words.findLineFeed(block, 0, block.length);
            if (feed < block.length) {
                return at + feed + 1;
            }
        }
        return limit;
    }

    /** The mean length of the last few lines before an offset, and at least 1. */
    int lineBytes(long offset) throws IOException {
        int length = (int) Math.min(offset, BLOCK_BYTES);
        int lines = 0;
        for (byte character : read(offset - length, length)) {
            lines += character == '\n' ? 1 : 0;
        }
        return Math.max(1, length / Math.max(1, lines));
    }

    void readFully(long offset, byte[] target, int start, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(target, start, length);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer, offset + buffer.position() - start) < 0) {
                throw new EOFException("it shrank while it was being read");
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private long startOfLastLine(long size) throws IOException {
        for (long end = size; end > 0; end -= BLOCK_BYTES) {
            long start = Math.max(0, end - BLOCK_BYTES);
            byte[] block = read(start, (int) (end - start));
            for (int at = block.length - 1; at >= 0; at--) {
                if (block[at] == '\n') {
                    return start + at + 1;
                }
            }
        }
        return 0;
    }

    private byte[] read(long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        readFully(offset, bytes, 0, length);
        return bytes;
    }

    private static FreshetException lost(String subject, Path path, String what) {
        return new FreshetException(ErrorCode.HISTORY_LOST, subject + " cannot go on: file " + path + " " + what);
    }
}
