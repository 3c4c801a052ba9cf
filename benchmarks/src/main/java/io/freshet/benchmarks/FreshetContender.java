package io.freshet.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Freshet on an embedded catalog. A result that is kept is a view, which is an Iceberg table. */
record FreshetContender(String name, int heapMegabytes, List<String> jvmOptions, Map<String, String> overrides)
        implements Contender {
    static final String VIEW = "outcome";

    FreshetContender(int heapMegabytes, List<String> jvmOptions, Map<String, String> overrides) {
        this("Freshet", heapMegabytes, jvmOptions, overrides);
    }

    @Override
    public List<String> launchArguments() {
        List<String> arguments = new ArrayList<>(jvmOptions);
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), FreshetWorker.class.getName()));
        return arguments;
    }

    @Override
    public Map<String, String> settings(Drain drain, Path folder) {
        Map<String, String> settings = new HashMap<>();
        settings.put("parallelism", Integer.toString(PARALLELISM));
        settings.put("checkpoint.interval", CHECKPOINT_SECONDS + "s");
        if (drain.output() == Drain.Output.WATCHED) {
            settings.put(Sightings.UNTIL, Long.toString(drain.events()));
        }
        settings.putAll(overrides);
        return settings;
    }

    @Override
    public List<String> statements(Drain drain, Path folder) {
        List<String> statements = new ArrayList<>();
        for (Topic topic : drain.topics()) {
            String columns = topic.schema().fields().stream()
                    .map(column -> column.name() + " " + column.type())
                    .collect(Collectors.joining(", "));
            statements.add("""
                    CREATE SOURCE %s (%s%s)
                    WITH (connector = 'kafka', topic = '%s', properties.bootstrap.server = '%s',
                      scan.startup.mode = 'earliest')
                    FORMAT PLAIN ENCODE JSON""".formatted(
                            topic.name(),
                            columns,
                            drain.watermarkOf(topic),
                            drain.backlog().nameOf(topic),
                            drain.backlog().broker()));
        }
        if (drain.query().reads(Query.SIDE_INPUT)) {
            statements.add("CREATE TABLE side_input (code BIGINT PRIMARY KEY, label VARCHAR)");
            statements.add("INSERT INTO side_input SELECT n, CAST(n AS VARCHAR) FROM generate_series(0, 9999) AS t(n)");
        }
        statements.add(
                drain.output() == Drain.Output.BLACKHOLE
                        ? "CREATE SINK nowhere AS " + drain.query().sql() + " WITH (connector = 'blackhole')"
                        : "CREATE MATERIALIZED VIEW " + VIEW + " AS "
                                + drain.query().sql());
        statements.add("FLUSH");
        return statements;
    }

    /** All state files count as one checkpoint, since each checkpoint adds to the files of those before. */
    @Override
    public Optional<Path> checkpointOf(Path file) {
        return file.toString().endsWith(".state") ? Optional.of(Path.of("")) : Optional.empty();
    }
}
