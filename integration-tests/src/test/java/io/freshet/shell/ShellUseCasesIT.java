package io.freshet.shell;

import com.google.common.base.Joiner;
import io.freshet.testing.Services;
import io.freshet.usecases.UseCases;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code ServeIT} has the logistics article. */
@Tag(Services.LONG)
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ShellUseCasesIT {
    @ParameterizedTest
    @ValueSource(strings = {"lakehouse", "warehouse", "payments", "sensors"})
    void anArticleRunsAsWritten(String name, @TempDir Path home) throws Exception {
        try (Shell shell = new Shell(home)) {
            new UseCases(statement -> rows(shell, statement), query -> rows(shell, query)).play(name);
        }
    }

    private static List<String> rows(Shell shell, String statement) {
        try {
            return shell.run(statement).stream()
                    .map(Joiner.on(' ').useForNull("NULL")::join)
                    .map(row -> row.replaceAll("\\bt\\b", "true").replaceAll("\\bf\\b", "false"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
