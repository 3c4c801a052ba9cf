package io.freshet.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalOutputTest {
    @Test
    void aFileThatIsSyncedWhileItGrowsIsWhole(@TempDir Path folder) throws IOException {
        byte[] bytes = new byte[1_000_000];
        new Random(1).nextBytes(bytes);
        try (LocalOutput output = new LocalOutput(folder.resolve("file"), 50_000)) {
            for (int at = 0; at < bytes.length; at += 1000) {
                output.write(bytes, at, 1000);
            }
        }
        assertThat(folder.resolve("file")).hasBinaryContent(bytes);
    }

    /** Linux refuses to sync the null device. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void closingReportsAnEarlySyncThatFailed() throws IOException {
        LocalOutput output = new LocalOutput(Path.of("/dev/null"), 10);
        output.write(new byte[20], 0, 20);

        assertThatThrownBy(output::close)
                .hasMessage("cannot write /dev/null to disk")
                .hasRootCauseInstanceOf(SyncFailedException.class);
    }
}
