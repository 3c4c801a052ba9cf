package io.freshet.engine.memory;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Type;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Deltas in a local file, which is gone once it is closed or the process ends. */
final class DeltaFile implements AutoCloseable {
    private final DeltaCodec codec;
    private final Path directory;
    private final FileChannel channel;
    private final List<Integer> lengths = new ArrayList<>();

    DeltaFile(List<Type> types, Path directory) {
        this.codec = new DeltaCodec(types);
        this.directory = directory;
        try {
            channel = FileChannel.open(
                    Files.createDirectories(directory).resolve("rows-" + UUID.randomUUID()),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void append(Delta delta) {
        ByteBuffer buffer = ByteBuffer.wrap(codec.encode(delta));
        try {
            while (buffer.hasRemaining()) {
                channel.write(buffer);
            }
        } catch (IOException e) {
            throw failure(e);
        }
        lengths.add(buffer.capacity());
    }

    DeltaStream read() {
        Iterator<Integer> remaining = List.copyOf(lengths).iterator();
        return new DeltaStream() {
            private long position;

            @Override
            public @Nullable Delta next() {
                if (!remaining.hasNext()) {
                    return null;
                }
                byte[] bytes = new byte[remaining.next()];
                fill(ByteBuffer.wrap(bytes), position);
                position += bytes.length;
                return codec.decode(bytes);
            }
        };
    }

    private void fill(ByteBuffer buffer, long position) {
        try {
            while (buffer.hasRemaining()) {
                if (channel.read(buffer, position + buffer.position()) < 0) {
                    throw new EOFException("the file is cut short");
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private FreshetException failure(IOException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "Cannot spill rows to " + directory + ": " + FreshetException.describe(cause),
                cause);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
