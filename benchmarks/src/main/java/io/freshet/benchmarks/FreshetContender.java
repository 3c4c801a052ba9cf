package io.freshet.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Freshet on an embedded catalog. The view is the Iceberg table. */
record FreshetContender(int heapMegabytes, List<String> jvmOptions, Map<String, String> overrides)
        implements Contender {
    static final String VIEW = "outcome";

    @Override
    public String name() {
        return "Freshet";
    }

    @Override
    public List<String> launchArguments() {
        List<String> arguments = new ArrayList<>(jvmOptions);
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), FreshetWorker.class.getName()));
        return arguments;
    }

    @Override
    public Map<String, String> settings(Path folder) {
        Map<String, String> settings = new HashMap<>();
        settings.put("parallelism", Integer.toString(PARALLELISM));
        settings.put("checkpoint.interval", CHECKPOINT_SECONDS + "s");
        settings.putAll(overrides);
        return settings;
    }

    @Override
    public List<String> statements(Workload workload, String broker, Path folder) {
        List<String> statements = new ArrayList<>();
        for (Topic topic : workload.topics()) {
            String columns = topic.schema().fields().stream()
                    .map(column -> column.name() + " " + column.type())
                    .collect(Collectors.joining(", "));
            statements.add("""
                    CREATE SOURCE %1$s (%2$s)
                    WITH (connector = 'kafka', topic = '%1$s', properties.bootstrap.server = '%3$s',
                          scan.startup.mode = 'earliest')
                    FORMAT PLAIN ENCODE JSON""".formatted(topic.name(), columns, broker));
        }
        statements.add("CREATE MATERIALIZED VIEW " + VIEW + " AS " + workload.query());
        statements.add("FLUSH");
        return statements;
    }
}
