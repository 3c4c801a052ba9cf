package io.freshet.benchmarks;

import io.freshet.engine.type.Type;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Flink SQL in streaming mode, in the fastest settings found for it: state on the heap, object reuse, and the query's
 * own {@link FlinkTuning}. Its tables declare only the columns that the query names, so that it converts no others. Its
 * sources stop at the end of the backlog, so it never waits for a checkpoint to fall due. It compresses at Freshet's
 * level, which is quicker than its default.
 */
record FlinkContender(String name, int heapMegabytes, Map<String, String> overrides) implements Contender {
    private static final String PACKAGE = "io.freshet.benchmarks.flink";
    private static final String CLASS_PATH = "target/classpath.txt";
    private static final List<String> OPENED_PACKAGES =
            List.of("java.lang", "java.nio", "java.time", "java.util", "java.util.concurrent.atomic");

    FlinkContender(int heapMegabytes, Map<String, String> overrides) {
        this("Flink", heapMegabytes, overrides);
    }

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

    /** Builds the Flink side, unless it is newer than its sources. */
    private static void build(Path project, Path module) throws IOException, InterruptedException {
        long built = module.resolve(CLASS_PATH).toFile().lastModified();
        try (Stream<Path> files = Files.walk(module)) {
            if (files.filter(file -> !file.startsWith(module.resolve("target")) && Files.isRegularFile(file))
                    .allMatch(file -> file.toFile().lastModified() < built)) {
                return;
            }
        }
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
        Files.setLastModifiedTime(module.resolve(CLASS_PATH), FileTime.from(Instant.now()));
    }

    @Override
    public List<String> launchArguments() throws IOException, InterruptedException {
        Path project = findProject();
        Path module = project.resolve("benchmarks/flink");
        build(project, module);
        String classPath = module.resolve("target/classes")
                + File.pathSeparator
                + Files.readString(module.resolve(CLASS_PATH)).strip();
        List<String> arguments = new ArrayList<>();
        OPENED_PACKAGES.forEach(name -> arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        arguments.addAll(List.of("-cp", classPath, PACKAGE + ".FlinkWorker"));
        return arguments;
    }

    @Override
    public Map<String, String> settings(Drain drain, Path folder) {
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
        settings.putAll(drain.tuning().settings());
        settings.put("bench.output", drain.output().name());
        settings.put("bench.limit", Integer.toString(drain.limitSeconds()));
        settings.put("table.local-time-zone", "UTC");
        settings.putAll(overrides);
        return settings;
    }

    @Override
    public List<String> statements(Drain drain, Path folder) {
        List<String> statements = new ArrayList<>();
        for (Topic topic : drain.topics()) {
            String columns = topic.schema().fields().stream()
                    .filter(column -> drain.query().mentions(column.name()))
                    .map(column -> column.name() + " " + typeName(column.type()))
                    .collect(Collectors.joining(", "));
            statements.add("""
                    CREATE TABLE %s (%s%s)
                    WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
                      'properties.interceptor.classes' = '%s.FirstRecord',
                      'properties.max.poll.records' = '10000', 'properties.receive.buffer.bytes' = '-1',
                      'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
                      'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601')""".formatted(
                            topic.name(),
                            columns,
                            drain.watermarkOf(topic),
                            drain.backlog().nameOf(topic),
                            drain.backlog().broker(),
                            PACKAGE));
        }
        if (drain.query().reads(Query.SIDE_INPUT)) {
            statements.add("CREATE TABLE side_input (code BIGINT, label STRING) WITH ('connector' = 'side-input')");
        }
        String query = drain.query().flinkSql();
        statements.addAll(
                switch (drain.output()) {
                    case ICEBERG ->
                        List.of(
                                "CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
                                        .formatted(folder.resolve("warehouse")
                                                .toString()
                                                .replace("'", "''")),
                                "CREATE DATABASE lake.bench",
                                "CREATE TABLE lake.bench.outcome WITH ('write.parquet.compression-level' = '1') AS "
                                        + query);
                    case BLACKHOLE -> List.of("CREATE TABLE nowhere WITH ('connector' = 'blackhole') AS " + query);
                    case ROWS, WATCHED -> List.of(query);
                });
        return statements;
    }

    @Override
    public Optional<Path> checkpointOf(Path file) {
        return Optional.ofNullable(file.getParent())
                .filter(folder -> folder.toString().matches(".*chk-\\d+"));
    }

    private static String typeName(Type type) {
        return switch (type.kind()) {
            case VARCHAR -> "STRING";
            case TIMESTAMP -> "TIMESTAMP(3)";
            case TIMESTAMPTZ -> "TIMESTAMP_LTZ(6)";
            default -> type.toString();
        };
    }
}
