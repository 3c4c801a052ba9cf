package io.freshet.runtime.control;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The operating system's lock on a local home, which a process holds until it lets go or dies. */
public final class HomeLock implements AutoCloseable {
    /** Closing any channel on a file drops the whole process's lock on it, so a held file is never opened again. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private HomeLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Takes the lock, if it is free. */
    public static Optional<HomeLock> tryLock(Path home, String deployment) {
        try {
            Path file = home.toRealPath().resolve(deployment + ".lock");
            return HELD.add(file) ? lock(file) : Optional.empty();
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, "Cannot lock " + home + ": " + FreshetException.describe(e), e);
        }
    }

    private static Optional<HomeLock> lock(Path file) throws IOException {
        FileChannel channel = null;
        boolean locked = false;
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            locked = channel.tryLock() != null;
            return locked ? Optional.of(new HomeLock(file, channel)) : Optional.empty();
        } finally {
            if (!locked) {
                release(file, channel);
            }
        }
    }

    private static void release(Path file, @Nullable FileChannel channel) throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            HELD.remove(file);
        }
    }

    @Override
    public void close() {
        try {
            release(file, channel);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
