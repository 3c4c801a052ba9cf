package io.freshet.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.shell.Shell;
import io.freshet.testing.Patience;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real process whose home is on a small disk of its own, which Linux lets a user mount in a namespace. */
@Tag(Services.LONG)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class DiskIT {
    private static final int KEYS = 7;
    private static final int BURST = 2000;

    @TempDir
    Path folder;

    private Process mount;
    private Shell shell;
    private int sent;

    @BeforeEach
    void mountTheDisk() throws IOException {
        Files.createDirectory(home());
        mount = new ProcessBuilder(
                        "sh",
                        "-c",
                        "exec unshare --user --map-root-user --mount sh -c 'mount -t tmpfs -o size=8m tmpfs \"$0\" && echo mounted && read end' \"$0\"",
                        home().toString())
                .redirectErrorStream(true)
                .start();
        String answer = mount.inputReader(UTF_8).readLine();
        Assumptions.assumeTrue("mounted".equals(answer), "This system lets no user mount a disk: " + answer);
    }

    @AfterEach
    void unmount() {
        Optional.ofNullable(shell).ifPresent(Shell::kill);
        mount.destroyForcibly();
    }

    private Path home() {
        return folder.resolve("home");
    }

    /** The home as this process, which is outside the namespace, can reach it. */
    private Path disk() {
        return Path.of("/proc/" + mount.pid() + "/root" + home());
    }

    private void start() throws IOException {
        ProcessBuilder command = Shell.commandOn(home());
        command.command()
                .addAll(
                        0,
                        List.of(
                                "nsenter",
                                "--target=" + mount.pid(),
                                "--user",
                                "--mount",
                                "--preserve-credentials",
                                "--wd=" + Path.of("").toAbsolutePath()));
        shell = new Shell(command, folder.resolve("log"));
    }

    @Test
    void aFullDiskADamagedStateFileAndAnEmptiedCacheAreNamedAndLoseNothing() throws Exception {
        send();
        start();
        shell.run("CREATE SOURCE events (n INT, k INT) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                .formatted(folder.resolve("events.jsonl")));
        shell.run(
                "CREATE MATERIALIZED VIEW totals AS SELECT k, count(*) AS n, max(n) AS newest FROM events GROUP BY k");
        shell.run("CREATE TABLE notes (n INT)");
        assertExact();

        Path ballast = disk().resolve("ballast");
        assertThatThrownBy(() -> Files.write(ballast, new byte[16 << 20])).hasMessageContaining("No space left");
        send();
        assertThat(shell.refusal("FLUSH")).contains("No space left");
        assertThat(shell.refusal("INSERT INTO notes VALUES (1)")).contains("No space left");
        Files.delete(ballast);
        assertExact();
        assertThat(shell.run("SELECT * FROM notes")).isEmpty();

        shell.kill();
        MoreFiles.deleteRecursively(disk().resolve("scratch"), RecursiveDeleteOption.ALLOW_INSECURE);
        Map<Path, byte[]> intact = damageState();
        send();
        start();
        assertThat(shell.refusal("FLUSH"))
                .contains("is damaged", "checksum")
                .containsAnyOf(intact.keySet().stream()
                        .map(file -> file.getFileName().toString())
                        .toArray(String[]::new));
        for (Map.Entry<Path, byte[]> file : intact.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
        assertExact();
    }

    /** Turns one bit in each state file, and gives what they held. */
    private Map<Path, byte[]> damageState() throws IOException {
        Map<Path, byte[]> intact = new HashMap<>();
        try (Stream<Path> files = Files.walk(disk().resolve("warehouse"))) {
            for (Path file : files.filter(any -> any.toString().endsWith(".state"))
                    .filter(any -> any.toFile().isFile() && any.toFile().length() > 0)
                    .toList()) {
                byte[] bytes = Files.readAllBytes(file);
                intact.put(file, bytes.clone());
                bytes[bytes.length / 3] ^= 1;
                Files.write(file, bytes);
            }
        }
        return intact;
    }

    private void send() throws IOException {
        Files.write(
                folder.resolve("events.jsonl"),
                IntStream.range(sent, sent + BURST)
                        .mapToObj(n -> "{\"n\":%d,\"k\":%d}".formatted(n, n % KEYS))
                        .toList(),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        sent += BURST;
    }

    private void assertExact() throws Exception {
        Patience.until(() -> shell.run("FLUSH"));
        assertThat(shell.run("SELECT * FROM totals"))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(sent - KEYS, sent)
                        .mapToObj(newest -> List.of("" + newest % KEYS, "" + (newest / KEYS + 1), "" + newest))
                        .toList());
    }
}
