package io.freshet.engine.memory;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A local file that is made on the first write, and is gone once it is closed or the process ends. */
public final class ScratchFile implements AutoCloseable {
    /** The JDK copies through a native buffer as large as the call, and keeps it for the life of the thread. */
    private static final int MAX_TRANSFER_BYTES = 64 << 10;

    private final Path directory;
    private @Nullable FileChannel channel;

    public ScratchFile(Path directory) {
        this.directory = directory;
    }

    /** Writes the first {@code length} of these bytes. */
    public void write(long position, byte[] bytes, int length) {
        try {
            for (int done = 0; done < length; ) {
                done += channel().write(piece(bytes, done, length), position + done);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Fills the array with bytes that were written. */
    public void read(long position, byte[] bytes) {
        try {
            for (int done = 0; done < bytes.length; ) {
                int count = channel().read(piece(bytes, done, bytes.length), position + done);
                if (count < 0) {
                    throw new EOFException("the file is cut short");
                }
                done += count;
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static ByteBuffer piece(byte[] bytes, int start, int end) {
        return ByteBuffer.wrap(bytes, start, Math.min(MAX_TRANSFER_BYTES, end - start));
    }

    private FileChannel channel() throws IOException {
        if (channel == null) {
            channel = FileChannel.open(
                    Files.createDirectories(directory).resolve("spill-" + UUID.randomUUID()),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        return channel;
    }

    /** Deletes the file. A later write starts a new one. */
    @Override
    public void close() {
        FileChannel open = channel;
        channel = null;
        if (open != null) {
            try {
                open.close();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private FreshetException failure(IOException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot spill to local disk in %s: %s. Make room there, or raise the setting \"memory\""
                        .formatted(directory, FreshetException.describe(cause)),
                cause);
    }
}
