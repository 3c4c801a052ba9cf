package io.freshet.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.shell.Shell;
import io.freshet.testing.Clients;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code freshet serve} in a process of its own, on free ports. */
final class ServerProcess implements AutoCloseable {
    private final Process process;
    private final Path log;
    private final String port;
    private final String catalog;

    ServerProcess(Path home) throws IOException {
        log = home.resolve("serve.log");
        process = Shell.command("serve", "--home", home.toString(), "--port", "0", "--http-port", "0")
                .redirectError(log.toFile())
                .start();
        BufferedReader lines = process.inputReader(UTF_8);
        String first = lines.readLine();
        assertThat(first).as(log()).contains(" -p ");
        port = first.replaceFirst(".* -p (\\d+) .*", "$1");
        catalog = lines.readLine().replaceFirst("Catalog +", "");
    }

    /** A connection string for libpq. */
    String postgres() {
        return "host=127.0.0.1 port=" + port + " dbname=dev user=root";
    }

    String catalog() {
        return catalog + "/";
    }

    URI page(String path) {
        return URI.create(catalog).resolve(path);
    }

    /** Has psql run commands, which must succeed, and gives the rows with bars between their values. */
    List<String> psql(String... commands) throws IOException {
        return Clients.PSQL
                .run(Stream.concat(
                                Stream.of("-XAtq", "--set=ON_ERROR_STOP=1", postgres()),
                                Stream.of(commands).map(command -> "--command=" + command))
                        .toArray(String[]::new))
                .lines()
                .toList();
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    /** Sends SIGTERM, and gives the exit status. */
    int terminate() {
        process.toHandle().destroy();
        return process.onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
