package io.freshet.testing;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;

/** A Python with PyIceberg: a reader of Freshet's tables that shares no code with it. */
public final class Python {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    /** A script that names no endpoint of its own meets a closed port, and never a real cloud. */
    private static final Map<String, String> ENVIRONMENT = S3Service.environment("http://127.0.0.1:0");

    private static final String SCAN = """
            import json, sys
            from pyiceberg.table import StaticTable
            rows = StaticTable.from_metadata(sys.argv[1], json.loads(sys.argv[2])).scan().to_arrow().to_pylist()
            print(json.dumps([[None if value is None else str(value) for value in row.values()] for row in rows]))
            """;

    private final Interpreter interpreter;

    private Python(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    static Python local() throws IOException, MissingServiceException {
        List<String> probe = List.of("-c", """
                import pyarrow, pyiceberg, sqlalchemy
                assert [int(part) for part in pyiceberg.__version__.split('.')[:2]] >= [0, 11]
                """);
        Path python = Programs.findOrInstall("python3", probe, "pyiceberg", "pyiceberg=0.11", "pyarrow", "sqlalchemy");
        return new Python(arguments -> Programs.run(command(python.toString(), arguments), ENVIRONMENT, LIMIT));
    }

    /** The container shares the host's network and temporary folder, so that addresses and paths mean the same in it. */
    static Python container() throws IOException, InterruptedException {
        String temporary = System.getProperty("java.io.tmpdir");
        GenericContainer<?> container = Teardown.atExit(new GenericContainer<>("python:3.13-slim"));
        container
                .withNetworkMode("host")
                .withFileSystemBind(temporary, temporary, BindMode.READ_WRITE)
                .withEnv(ENVIRONMENT)
                .withCommand("sleep", "infinity")
                .start();
        Interpreter interpreter = arguments -> {
            ExecResult result =
                    container.execInContainer(command("python3", arguments).toArray(String[]::new));
            if (result.getExitCode() != 0) {
                throw new IOException("python3 failed: " + result.getStderr());
            }
            return result.getStdout();
        };
        interpreter.run(List.of("-m", "pip", "install", "pyiceberg[pyarrow,sql-sqlite]==0.11.*"));
        return new Python(interpreter);
    }

    /** Runs a script and gives what it printed. If it fails, so does the test, with the traceback. */
    public String run(String script, String... arguments) {
        try {
            return interpreter.run(ImmutableList.<String>builder()
                    .add("-c", script)
                    .add(arguments)
                    .build());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e.getMessage(), e);
        }
    }

    /**
     * A table's current rows as PyIceberg reads them, each value as Python's {@code str} gives it, or null.
     *
     * @param properties {@link S3Service#icebergProperties} for a table in S3, and none for a local one
     */
    public List<List<String>> scan(String metadataLocation, Map<String, String> properties) {
        checkArgument(
                !metadataLocation.startsWith("s3")
                        || properties.keySet().containsAll(Set.of("s3.endpoint", "s3.region")),
                "Without an endpoint and a region, PyIceberg would ask AWS for them");
        ObjectMapper json = new ObjectMapper();
        try {
            return json.readValue(
                    run(SCAN, metadataLocation, json.writeValueAsString(properties)), new TypeReference<>() {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> command(String python, List<String> arguments) {
        return ImmutableList.<String>builder()
                .add(python, "-X", "utf8")
                .addAll(arguments)
                .build();
    }

    private interface Interpreter {
        String run(List<String> arguments) throws IOException, InterruptedException;
    }
}
