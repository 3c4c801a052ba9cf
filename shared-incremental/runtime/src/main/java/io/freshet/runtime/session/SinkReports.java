package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.control.Span;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.maintain.Overview;
import io.freshet.sql.statement.ObjectKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How far the consumers have got: the rows of {@code system.epochs}, and SHOW SINK BACKPRESSURE. */
final class SinkReports {
    private static final Schema BACKPRESSURE = Schema.of(
            SystemTable.text("name"),
            SystemTable.text("status"),
            new Field("pending_epochs", Type.BIGINT),
            new Field("pending_rows", Type.BIGINT),
            new Field("pending_bytes", Type.BIGINT),
            new Field("lag_ms", Type.BIGINT),
            SystemTable.text("error"));

    private final Call call;
    private final boolean maintained;
    private final EpochRecord record;

    SinkReports(Call call) {
        this.call = call;
        maintained = call.maintenance().holder().isPresent();
        if (maintained) {
            call.maintenance().await(new Goal(Goal.Aim.NOTE, List.of()), call);
        }
        record = call.deployment().control().withRecord(latest -> latest);
    }

    /** For each epoch at which some table's rows changed, every table that has a snapshot of that epoch. */
    List<List<@Nullable Object>> epochs() {
        Map<Definition.Maintained, List<Span>> tables = new LinkedHashMap<>();
        call.names().visible().forEach(definition -> {
            EpochRecord.JobRecord job = record.jobs().get(definition.id());
            if (job != null && definition instanceof Definition.Maintained table) {
                tables.put(table, Lists.reverse(job.spans()));
            }
        });
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (long epoch : tables.values().stream()
                .flatMap(List::stream)
                .mapToLong(Span::from)
                .distinct()
                .sorted()
                .toArray()) {
            tables.forEach((table, spans) -> spans.stream()
                    .filter(span -> span.covers(epoch))
                    .findFirst()
                    .ifPresent(span -> rows.add(Arrays.asList(
                            epoch,
                            table.header().schema(),
                            table.header().name(),
                            table.place().namespace(),
                            table.place().name(),
                            span.snapshotId()))));
        }
        return rows;
    }

    Result backpressure(Function<Definition, String> names) {
        Overview overview = call.maintenance().overview();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Definition sink : call.names()
                .visible()
                .filter(found -> found.kind() == ObjectKind.SINK)
                .sorted(Comparator.comparing(names))
                .toList()) {
            EpochRecord.JobRecord job = record.jobs().get(sink.id());
            OutboxRecord.Extent pending = job == null ? OutboxRecord.EMPTY.extent() : job.pending();
            long now = call.deployment().nowMillis();
            Status status = maintained ? overview.statuses().get(sink.id()) : null;
            rows.add(Arrays.asList(
                    names.apply(sink),
                    SystemTable.statusOf(sink, overview, maintained),
                    pending.epochs(),
                    pending.rows(),
                    pending.bytes(),
                    Math.max(status == null ? 0 : status.lagMillis(now), now - pending.oldestMillis()),
                    status == null ? null : status.error()));
        }
        return call.rows("SHOW", BACKPRESSURE, List.of(JavaValues.inserts(BACKPRESSURE.types(), rows)));
    }
}
