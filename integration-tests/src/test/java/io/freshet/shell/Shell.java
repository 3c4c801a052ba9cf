package io.freshet.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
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
        process = command("sql", "--home", home.toString(), "--format", "json")
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        home.resolve("shell.log").toFile()))
                .start();
        answers = process.inputReader(UTF_8);
        statements = process.outputWriter(UTF_8);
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
        statements.write(statement + ";\n");
        statements.flush();
        String line = answers.readLine();
        assertThat(line).as("the answer to %s", statement).isNotNull();
        JsonNode answer = new ObjectMapper().readTree(line);
        assertThat(answer.get("error")).as(statement).isNull();
        return answer.path("rows")
                .valueStream()
                .map(row -> row.valueStream().map(JsonNode::textValue).toList())
                .toList();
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
