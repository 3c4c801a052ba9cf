package io.freshet.iceberg.catalog;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.iceberg.io.PositionOutputStream;

/** A new local file, which is durable once closed. A long one goes to disk while it grows, so that closing waits for little. */
final class LocalOutput extends PositionOutputStream {
    private static final long EARLY_SYNC_BYTES = 8 << 20;

    private final Path path;
    private final FileOutputStream file;
    private final OutputStream buffered;
    private final long earlySyncBytes;

    /** A failed one is kept, since the system reports a lost write only once. */
    private CompletableFuture<?> earlySync = CompletableFuture.completedFuture(null);

    private long syncedPosition;
    private long position;
    private boolean closed;

    LocalOutput(Path path) throws IOException {
        this(path, LocalFileIO.FSYNC ? EARLY_SYNC_BYTES : Long.MAX_VALUE);
    }

    LocalOutput(Path path, long earlySyncBytes) throws IOException {
        this.earlySyncBytes = earlySyncBytes;
        LocalFileIO.createFolderOf(path);
        this.path = path;
        file = new FileOutputStream(path.toFile());
        buffered = new BufferedOutputStream(file, 1 << 15);
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void write(int value) throws IOException {
        buffered.write(value);
        position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        buffered.write(bytes, offset, length);
        position += length;
        if (position - syncedPosition >= earlySyncBytes && earlySync.isDone()) {
            syncedPosition = position;
            earlySync = earlySync.thenRunAsync(this::syncEarly, sync -> new Thread(sync, "freshet-sync").start());
        }
    }

    private void syncEarly() {
        try {
            file.getFD().sync();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (file) {
            earlySync.join();
            buffered.flush();
            if (LocalFileIO.FSYNC) {
                file.getFD().sync();
            }
        } catch (CompletionException e) {
            throw new IOException("cannot write " + path + " to disk", e.getCause());
        }
        LocalFileIO.syncFolderOf(path);
    }
}
