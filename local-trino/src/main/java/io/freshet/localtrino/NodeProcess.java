package io.freshet.localtrino;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;

/** The JVM of one coordinator or worker. */
final class NodeProcess {
    private static final String HOST = "127.0.0.1";
    private static final Duration STOP_LIMIT = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final int SHOWN_LINES = 12;

    private final String name;
    private final int port;
    private final Path log;
    private final Process process;

    private NodeProcess(String name, int port, Path log, Process process) {
        this.name = name;
        this.port = port;
        this.log = log;
        this.process = process;
    }

    static URI address(int port) {
        return URI.create("http://" + HOST + ":" + port);
    }

    static NodeProcess start(Installation installation, String name, int port, int coordinatorPort, int workers)
            throws IOException {
        Properties config = new Properties();
        config.putAll(Map.of(
                "node.id",
                name,
                "node.environment",
                "freshet",
                "node.bind-ip",
                HOST,
                "node.internal-address",
                HOST,
                "coordinator",
                Boolean.toString(port == coordinatorPort),
                "http-server.http.port",
                Integer.toString(port),
                "http-server.log.enabled",
                "false",
                "discovery.uri",
                address(coordinatorPort).toString(),
                "plugin.dir",
                installation.plugins().toString(),
                "log.levels-file",
                "etc/log.properties"));
        if (port == coordinatorPort) {
            config.setProperty("openmetrics.jmx-object-names", "freshet:*");
            config.setProperty("node-scheduler.include-coordinator", Boolean.toString(workers == 0));
            config.setProperty("query-manager.required-workers", Integer.toString(Math.max(1, workers)));
        }
        try (Reader own = Files.newBufferedReader(installation.folder().resolve("etc/config.properties"))) {
            config.load(own);
        }
        Path configFile = installation.run().resolve(name + ".properties");
        try (OutputStream output = Files.newOutputStream(configFile)) {
            config.store(output, null);
        }
        Path log = installation.logs().resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(command(configFile, workers + 1))
                .directory(installation.folder().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("FRESHET_HOME", installation.home().toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return new NodeProcess(name, port, log, builder.start());
    }

    private static List<String> command(Path config, int nodes) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseG1GC",
                "-XX:MaxRAMPercentage=" + 60.0 / nodes,
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:ReservedCodeCacheSize=512M",
                "-Xss8m",
                "-Dfile.encoding=UTF-8",
                "-Djdk.attach.allowAttachSelf=true",
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dconfig=" + config));
        Splitter.on(' ')
                .omitEmptyStrings()
                .split(System.getenv().getOrDefault("FRESHET_JAVA_OPTS", ""))
                .forEach(command::add);
        command.add(Node.class.getName());
        return command;
    }

    /** Waits until the node has loaded its catalogs. */
    void awaitStart() throws IOException, InterruptedException {
        HttpRequest request =
                HttpRequest.newBuilder(address(port).resolve("/v1/info")).build();
        try (HttpClient client = HttpClient.newHttpClient()) {
            while (!hasStarted(client, request)) {
                if (process.waitFor(POLL)) {
                    throw failure();
                }
            }
        }
    }

    private static boolean hasStarted(HttpClient client, HttpRequest request) throws InterruptedException {
        try {
            return client.send(request, HttpResponse.BodyHandlers.ofString())
                    .body()
                    .contains("\"starting\":false");
        } catch (IOException e) {
            return false;
        }
    }

    CompletableFuture<NodeProcess> onExit() {
        return process.onExit().thenApply(ended -> this);
    }

    /** The error for a node that has ended by itself, with the end of its log. */
    StartException failure() throws IOException {
        List<String> lines = new String(Files.readAllBytes(log), UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t") && !line.contains("\tINFO\t"))
                .toList();
        return new StartException("the %s ended with status %s. From %s:\n%s"
                .formatted(
                        name,
                        process.exitValue(),
                        log,
                        String.join("\n", lines.subList(Math.max(0, lines.size() - SHOWN_LINES), lines.size()))));
    }

    void stop() {
        process.destroy();
    }

    void awaitEnd() {
        try {
            if (!process.waitFor(STOP_LIMIT)) {
                process.destroyForcibly();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
