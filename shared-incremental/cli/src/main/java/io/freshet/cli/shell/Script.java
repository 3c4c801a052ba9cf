package io.freshet.cli.shell;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** One {@code -f} or one {@code -e}. */
final class Script {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Runs a UTF-8 file, up to its first error.")
    @Nullable
    Path file;

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "SQL",
            description = "Runs these statements, up to the first error.")
    String sql = "";

    /** Refuses a file that cannot be read, so that a mistyped name is found before anything has run. */
    void check() {
        if (file != null && (Files.isDirectory(file) || !Files.isReadable(file))) {
            String reason = Files.isDirectory(file)
                    ? "it is a directory"
                    : Files.exists(file) ? "permission denied" : "no such file";
            throw new FreshetException(ErrorCode.NOT_FOUND, "cannot read " + file + ": " + reason);
        }
    }

    /** Whether every statement succeeded. */
    boolean run(StatementRunner runner) throws IOException {
        if (file == null) {
            return StatementStream.split(sql).stream().allMatch(runner::run);
        }
        try (InputStream in = Files.newInputStream(file)) {
            return StatementStream.read(in, runner::run);
        }
    }
}
