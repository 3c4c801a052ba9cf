package io.freshet.cli.http;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.freshet.cli.postgres.PostgresService;
import io.freshet.runtime.monitor.Metric;
import io.freshet.runtime.monitor.Report;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** The metrics in Prometheus's text format. Meters come and go with the relations that they measure. */
final class Meters {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<Series, Double> values = new HashMap<>();
    private final Map<Series, Meter> meters = new HashMap<>();

    private record Series(String prefix, Metric<?> metric, Tags tags) {}

    Meters(PostgresService postgres) {
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
        Gauge.builder("freshet.client.connections", postgres, PostgresService::connections)
                .description("Open connections of PostgreSQL clients")
                .register(registry);
        FunctionTimer.builder(
                        "freshet.client.statement",
                        postgres,
                        PostgresService::statements,
                        PostgresService::statementNanos,
                        TimeUnit.NANOSECONDS)
                .description("Clients' statements, until their rows begin")
                .register(registry);
        FunctionCounter.builder("freshet.client.failures", postgres, PostgresService::failures)
                .description("Clients' statements that failed")
                .register(registry);
    }

    synchronized String scrape(Report report) {
        values.clear();
        read("freshet_", Metric.OF_PROCESS, report, Tags.empty());
        for (Report.Relation relation : report.relations()) {
            Tags tags = Tags.of("schema", relation.schema(), "name", relation.name(), "kind", relation.kind());
            read("freshet_relation_", Metric.OF_RELATION, relation, tags);
        }
        List.copyOf(Sets.difference(meters.keySet(), values.keySet()))
                .forEach(gone -> registry.remove(requireNonNull(meters.remove(gone))));
        values.keySet().forEach(series -> meters.computeIfAbsent(series, this::register));
        return registry.scrape();
    }

    private <T> void read(String prefix, List<Metric<T>> metrics, T subject, Tags tags) {
        for (Metric<T> metric : metrics) {
            Double value = metric.read(subject);
            if (value != null) {
                values.put(new Series(prefix, metric, tags), value);
            }
        }
    }

    private Meter register(Series series) {
        String name = series.prefix() + series.metric().name();
        ToDoubleFunction<Map<Series, Double>> value = all -> all.getOrDefault(series, Double.NaN);
        return series.metric().counter()
                ? FunctionCounter.builder(name, values, value)
                        .description(series.metric().help())
                        .tags(series.tags())
                        .register(registry)
                : Gauge.builder(name, values, value)
                        .description(series.metric().help())
                        .tags(series.tags())
                        .register(registry);
    }
}
