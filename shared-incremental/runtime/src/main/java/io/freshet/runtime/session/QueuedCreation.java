package io.freshet.runtime.session;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.ConnectorSink;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Queued;
import io.freshet.runtime.outbox.SinkConnectors;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** CREATE of what has no table: a sink outside Iceberg, or a subscription. */
final class QueuedCreation {
    private final Call call;
    private final Registry registry;

    /** A query's plan as its sink takes it, and the sink, which has contacted nothing yet. */
    private record Opened(Plan plan, SinkSpec spec, Sink sink) {}

    QueuedCreation(Call call) {
        this.call = call;
        registry = new Registry(call);
    }

    /** Whether the statement names a sink connector. */
    static boolean handles(Statement.CreateSink statement) {
        return statement.into() == null
                && SinkConnectors.names()
                        .contains(statement
                                .options()
                                .getOrDefault("connector", "")
                                .toLowerCase(Locale.ROOT));
    }

    Result sink(Statement.CreateSink statement) {
        Definition.Header header = registry.header(ObjectKind.SINK, statement.name(), optionsOf(statement), null);
        boolean skipExpired = Creation.skipsExpired(Creation.optionsOf(ObjectKind.SINK, statement));
        Opened opened = open(statement, header.id());
        try (Sink sink = opened.sink()) {
            call.maintenance().requireMaintainer();
            sink.check();
        }
        ConnectorSink sink = new ConnectorSink(
                header.using(call.names().used(Definition.Expanded.class)),
                opened.plan(),
                Creation.starts(call, opened.plan(), skipExpired),
                opened.spec());
        add(sink, () -> registry.await(List.of(sink)));
        return call.done("CREATE SINK");
    }

    Plan plan(Statement.CreateSink statement) {
        Opened opened = open(statement, UUID.randomUUID().toString());
        opened.sink().close();
        return opened.plan();
    }

    private Opened open(Statement.CreateSink statement, String id) {
        Plan query = call.authorized(call.planner(true).view(statement.query()));
        List<Integer> named = SinkCreation.keyOf(Creation.optionsOf(ObjectKind.SINK, statement), query.schema());
        RowFormat format = statement.format();
        Function<Plan, SinkSpec> specOf = plan -> new SinkSpec(
                statement.name().name(),
                id,
                plan.schema(),
                named == null ? plan.key() : named,
                plan.appendOnly(),
                optionsOf(statement),
                format == null ? null : format.format().toUpperCase(Locale.ROOT),
                format == null ? null : format.encoding().toUpperCase(Locale.ROOT));
        Plan plan;
        try (Sink sink = call.deployment().connectors().open(specOf.apply(query))) {
            plan = sink.keyed() ? new SinkCreation(call).upsert(query, named) : query;
        }
        SinkSpec spec = specOf.apply(plan);
        return new Opened(plan, spec, call.deployment().connectors().open(spec));
    }

    /** The WITH clause and the options of the format. */
    private static Map<String, String> optionsOf(Statement.CreateSink statement) {
        Map<String, String> options = new HashMap<>(statement.options());
        RowFormat format = statement.format();
        if (format != null) {
            options.putAll(format.options());
            if (format.keyEncoding() != null) {
                options.put("key.encode", format.keyEncoding());
            }
            format.keyOptions().forEach((name, value) -> options.put("key." + name, value));
        }
        return options;
    }

    /** Adds a definition, and removes it again if the wait for it fails. */
    void add(Queued definition, Runnable wait) {
        registry.add(definition);
        try {
            wait.run();
        } catch (RuntimeException failure) {
            try {
                registry.remove(definition, false, false);
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }
}
