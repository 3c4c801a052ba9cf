package io.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    @TempDir
    Path folder;

    @Test
    void helpListsEveryCommand() {
        Invocation help = Invocation.of("--help");
        assertThat(help.status()).isZero();
        assertThat(help.out()).contains("demo", "sql", "kafka", "bench");
        assertThat(Invocation.of("sql", "--help").out()).contains("--home", "--format", "--file", "--execute");
    }

    @ParameterizedTest
    @CsvSource({
        "'', Missing required subcommand",
        "sqll, freshet sql",
        "sql --format xml, xml",
        "sql -e, --execute",
        "kafka --port x, --port"
    })
    void wrongCommandLineExitsWithTwo(String line, String message) {
        Invocation run = Invocation.of(
                Splitter.on(' ').omitEmptyStrings().splitToList(line).toArray(String[]::new));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(message);
    }

    @ParameterizedTest
    @CsvSource({"kafka, --port, 70000", "demo, --seconds, 0", "demo, --rate, -1"})
    void valueOutOfRangeIsRefusedByName(String command, String option, String value) {
        Invocation run = Invocation.of(command, "--home", folder.toString(), option, value);
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).startsWith("error: " + option + " must be");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void homeThatIsAFileIsRefused() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        assertThat(Invocation.of("sql", "--home", file.toString()).err()).contains(file + " is not a directory");
    }

    @Test
    void busyPortIsNamed() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Invocation run = Invocation.of("kafka", "--home", folder.toString(), "--port", "" + busy.getLocalPort());
            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err()).contains("cannot listen on 127.0.0.1:" + busy.getLocalPort());
        }
    }
}
