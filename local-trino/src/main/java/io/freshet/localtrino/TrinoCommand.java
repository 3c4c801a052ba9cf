package io.freshet.localtrino;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts a coordinator and its workers, each in a JVM of its own, and stops them when it is stopped. */
@Command(name = "freshet trino", description = "Runs a local Trino with the plugin as catalog freshet, until stopped.")
public final class TrinoCommand implements Callable<Integer> {
    private static final int MOST_WORKERS = 16;

    @Option(names = "--home", paramLabel = "DIR", description = "The home. Default: ${DEFAULT-VALUE}.")
    Path home = Path.of(".freshet");

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port, or 0 for a free one. Default: ${DEFAULT-VALUE}.")
    int port = 8080;

    @Option(
            names = "--workers",
            paramLabel = "N",
            description = "The number of workers. With none, the coordinator does their work.")
    int workers;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    private TrinoCommand() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new TrinoCommand())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    System.err.println(
                            "error: " + (failure instanceof StartException ? failure.getMessage() : failure));
                    return 1;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (workers < 0 || workers > MOST_WORKERS) {
            throw new StartException("--workers must be between 0 and " + MOST_WORKERS);
        }
        int coordinatorPort = freePort(port);
        Path plugin = Path.of(System.getProperty("freshet.plugin", ""));
        Installation installation = Installation.prepare(home.toAbsolutePath().normalize(), plugin);
        List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
        AtomicBoolean stopping = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping.set(true);
            nodes.forEach(NodeProcess::stop);
            nodes.forEach(NodeProcess::awaitEnd);
            installation.close();
        }));
        System.err.println("Starting Trino; its logs are in " + installation.logs());
        nodes.add(NodeProcess.start(installation, "coordinator", coordinatorPort, coordinatorPort, workers));
        for (int worker = 1; worker <= workers; worker++) {
            nodes.add(NodeProcess.start(installation, "worker-" + worker, freePort(0), coordinatorPort, workers));
        }
        for (NodeProcess node : nodes) {
            node.awaitStart();
        }
        announce(NodeProcess.address(coordinatorPort));
        NodeProcess ended = (NodeProcess)
                CompletableFuture.anyOf(nodes.stream().map(NodeProcess::onExit).toArray(CompletableFuture[]::new))
                        .join();
        if (stopping.get()) {
            return 0;
        }
        throw ended.failure();
    }

    private static void announce(URI address) {
        System.out.println("Trino is listening on " + address);
        System.out.println("  CLI:  " + System.getProperty("freshet.launcher") + " trino-cli --server " + address);
        System.out.println("  JDBC: jdbc:trino://" + address.getAuthority() + "/freshet/public?user=me");
        System.out.flush();
    }

    private static int freePort(int wanted) {
        try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new StartException(
                    "cannot listen on port " + wanted + " (" + e.getMessage() + "); pick another with --port");
        }
    }
}
