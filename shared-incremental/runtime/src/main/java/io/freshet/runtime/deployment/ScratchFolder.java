package io.freshet.runtime.deployment;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.control.HomeLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder under the home for what this process spills. Those that dead processes left are removed on the way. */
final class ScratchFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchFolder.class);
    private static final Duration BIRTH = Duration.ofMinutes(1);
    private static final String LOCK = "owner";

    private final Path path;
    private final Optional<HomeLock> lock;

    ScratchFolder(Path home) {
        try {
            Path parent = Files.createDirectories(home.resolve("scratch"));
            try (Stream<Path> others = Files.list(parent)) {
                others.forEach(ScratchFolder::removeIfAbandoned);
            }
            path = Files.createTempDirectory(parent, "process-");
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "Cannot use " + home + " as the home: " + FreshetException.describe(e),
                    e);
        }
        lock = HomeLock.tryLock(path, LOCK);
    }

    Path path() {
        return path;
    }

    private static void removeIfAbandoned(Path folder) {
        try {
            // A folder that was just made may not be locked yet.
            if (Files.getLastModifiedTime(folder).toInstant().plus(BIRTH).isBefore(Instant.now())) {
                HomeLock.tryLock(folder, LOCK).ifPresent(free -> {
                    free.close();
                    remove(folder);
                });
            }
        } catch (IOException | FreshetException e) {
            LOG.debug("Cannot look at {}", folder, e);
        }
    }

    private static void remove(Path folder) {
        try {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            LOG.debug("Cannot remove {}", folder, e);
        }
    }

    @Override
    public void close() {
        lock.ifPresent(HomeLock::close);
        remove(path);
    }
}
