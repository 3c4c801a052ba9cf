package io.freshet.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.testing.Clients;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** {@code freshet sql} in a process of its own, driven through its JSON protocol. */
public final class Shell implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;
    private final Writer statements;

    public Shell(Path home) throws IOException {
        this(commandOn(home), home.resolve("shell.log"));
    }

    /** Starts what {@link #commandOn} gave, with its standard error at the end of a file. */
    public Shell(ProcessBuilder command, Path log) throws IOException {
        process = command.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        answers = process.inputReader(UTF_8);
        statements = process.outputWriter(UTF_8);
    }

    public static ProcessBuilder commandOn(Path home) {
        return command("sql", "--home", home.toString(), "--format", "json");
    }

    /** A command of {@code freshet}, from the classes under test. */
    public static ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "io.freshet.cli.Main");
        builder.command().addAll(List.of(arguments));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return builder;
    }

    /** Writes a home's settings. */
    public static void configure(Path home, Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        try (Writer file = Files.newBufferedWriter(home.resolve("freshet.properties"))) {
            properties.store(file, null);
        }
    }

    /** Runs a statement that must succeed, and gives its rows. */
    public List<List<String>> run(String statement) throws IOException {
        JsonNode answer = answer(statement);
        assertThat(answer.get("error")).as(statement).isNull();
        return answer.path("rows")
                .valueStream()
                .map(row -> row.valueStream().map(JsonNode::textValue).toList())
                .toList();
    }

    /** Runs a statement that must fail, and gives its error. */
    public String refusal(String statement) throws IOException {
        JsonNode error = answer(statement).get("error");
        assertThat(error).as("the error of %s", statement).isNotNull();
        return error.textValue();
    }

    private JsonNode answer(String statement) throws IOException {
        statements.write(statement + ";\n");
        statements.flush();
        String line = answers.readLine();
        assertThat(line).as("the answer to %s", statement).isNotNull();
        return new ObjectMapper().readTree(line);
    }

    public long pid() {
        return process.pid();
    }

    /** Sends a signal, such as STOP. */
    public void signal(String name) throws IOException {
        Clients.outputOf(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()));
    }

    /** Where the committed table of a view or sink is. */
    public String metadataLocation(String relation) throws IOException {
        return run("SELECT metadata_location FROM system.relations WHERE name = '" + relation + "'")
                .get(0)
                .get(0);
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() throws IOException {
        if (process.isAlive()) {
            statements.close();
            assertThat(process.onExit()
                            .orTimeout(90, TimeUnit.SECONDS)
                            .whenComplete((done, late) -> kill())
                            .join()
                            .exitValue())
                    .isZero();
        }
    }
}
