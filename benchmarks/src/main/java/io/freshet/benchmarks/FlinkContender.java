package io.freshet.benchmarks;

import io.freshet.engine.type.Type;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Flink SQL in streaming mode, in the fastest settings found for it: state on the heap, object reuse and multi-way
 * joins. Its sources stop at the end of the backlog, so it commits at once and never waits for a checkpoint to fall due.
 * It compresses at Freshet's level, which is quicker than its default.
 */
record FlinkContender(int heapMegabytes, Map<String, String> overrides) implements Contender {
    private static final String PACKAGE = "io.freshet.benchmarks.flink";
    private static final List<String> OPENED_PACKAGES =
            List.of("java.lang", "java.nio", "java.time", "java.util", "java.util.concurrent.atomic");

    /** The checkout that this class was built in. */
    static Path findProject() throws IOException {
        String classes = FlinkContender.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        for (Path folder = Path.of(URI.create(classes)); folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("benchmarks/flink/pom.xml"))) {
                return folder;
            }
        }
        throw new IOException("cannot find benchmarks/flink/pom.xml above " + classes);
    }

    @Override
    public String name() {
        return "Flink";
    }

    @Override
    public List<String> launchArguments() throws IOException, InterruptedException {
        Path project = findProject();
        Path module = project.resolve("benchmarks/flink");
        List<String> command =
                List.of(project.resolve("mvnw").toString(), "-q", "-B", "-Dquick", "-f", module.toString(), "compile");
        ProcessBuilder maven =
                new ProcessBuilder(command).directory(project.toFile()).redirectErrorStream(true);
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process build = maven.start();
        build.getInputStream().transferTo(System.err);
        if (build.waitFor() != 0) {
            throw new IOException("cannot build the Flink side: " + String.join(" ", command));
        }
        String classPath = module.resolve("target/classes")
                + File.pathSeparator
                + Files.readString(module.resolve("target/classpath.txt")).strip();
        List<String> arguments = new ArrayList<>();
        OPENED_PACKAGES.forEach(name -> arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        arguments.addAll(List.of("-cp", classPath, PACKAGE + ".FlinkWorker"));
        return arguments;
    }

    @Override
    public Map<String, String> settings(Path folder) {
        Map<String, String> settings = new HashMap<>();
        settings.put("parallelism.default", Integer.toString(PARALLELISM));
        settings.put("execution.checkpointing.interval", CHECKPOINT_SECONDS + "s");
        settings.put(
                "execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri().toString());
        settings.put("restart-strategy.type", "none");
        settings.put("rest.bind-address", "127.0.0.1");
        settings.put("jobmanager.bind-host", "127.0.0.1");
        settings.put("state.backend.type", "hashmap");
        settings.put("pipeline.object-reuse", "true");
        settings.put("table.optimizer.multi-join.enabled", "true");
        settings.put("table.local-time-zone", "UTC");
        settings.putAll(overrides);
        return settings;
    }

    @Override
    public List<String> statements(Workload workload, String broker, Path folder) {
        List<String> statements = new ArrayList<>();
        for (Topic topic : workload.topics()) {
            String columns = topic.schema().fields().stream()
                    .map(column -> column.name() + " " + typeName(column.type()))
                    .collect(Collectors.joining(", "));
            statements.add("""
                    CREATE TABLE %1$s (%2$s)
                    WITH ('connector' = 'kafka', 'topic' = '%1$s', 'properties.bootstrap.servers' = '%3$s',
                          'properties.interceptor.classes' = '%4$s.FirstRecord',
                          'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
                          'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601')""".formatted(topic.name(), columns, broker, PACKAGE));
        }
        statements.add("CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
                .formatted(folder.resolve("warehouse").toString().replace("'", "''")));
        statements.add("CREATE DATABASE lake.bench");
        statements.add("CREATE TABLE lake.bench.outcome WITH ('write.parquet.compression-level' = '1') AS "
                + workload.query());
        return statements;
    }

    private static String typeName(Type type) {
        return switch (type.kind()) {
            case VARCHAR -> "STRING";
            case TIMESTAMPTZ -> "TIMESTAMP_LTZ(6)";
            default -> type.toString();
        };
    }
}
