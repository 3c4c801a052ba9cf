package io.freshet.trino;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Joiner;
import com.google.common.collect.EvictingQueue;
import com.google.inject.Inject;
import io.freshet.engine.data.Delta;
import io.freshet.runtime.Result;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampWithTimeZoneType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/** {@code system.notices}: what the shell would have printed, which a connector cannot send. Each user sees their own. */
final class Notices implements SystemTable {
    private static final int KEPT = 10_000;
    private static final int ROWS_KEPT = 100;
    private static final int LONGEST = 4_000;
    private static final ConnectorTableMetadata TABLE = new ConnectorTableMetadata(
            new SchemaTableName("system", "notices"),
            List.of(
                    new ColumnMetadata("number", BIGINT),
                    new ColumnMetadata("query_id", VARCHAR),
                    new ColumnMetadata("statement", VARCHAR),
                    new ColumnMetadata("notice", VARCHAR),
                    new ColumnMetadata("seen_at", TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS)));

    private final Queue<Notice> notices = EvictingQueue.create(KEPT);
    private long count;

    private record Notice(long number, String user, String queryId, String statement, String text, long millis) {}

    @Inject
    Notices() {}

    void add(ConnectorSession session, Result result) {
        result.notices().forEach(text -> add(session, result.tag(), text));
    }

    /** Also keeps the first rows of a script's query, such as EXPLAIN or SHOW SINKS, as a procedure returns none. */
    void add(ConnectorSession session, Result result, ZoneId zone) {
        add(session, result);
        long total = result.rows().stream().mapToLong(Delta::size).sum();
        List<Delta> first = new ArrayList<>();
        int room = ROWS_KEPT;
        for (Delta rows : result.rows()) {
            int taken = Math.min(room, rows.size());
            first.add(rows.take(IntStream.range(0, taken).toArray(), taken));
            room -= taken;
        }
        new Result(result.tag(), result.schema(), first, List.of())
                .text(zone)
                .forEach(row -> add(
                        session,
                        result.tag(),
                        Joiner.on(" | ").useForNull("NULL").join(row)));
        if (total > ROWS_KEPT) {
            add(session, result.tag(), "and " + (total - ROWS_KEPT) + " more rows");
        }
    }

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return TABLE;
    }

    @Override
    public synchronized RecordCursor cursor(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        InMemoryRecordSet.Builder rows = InMemoryRecordSet.builder(TABLE);
        for (Notice notice : notices) {
            if (notice.user().equals(session.getUser())) {
                rows.addRow(
                        notice.number(),
                        notice.queryId(),
                        notice.statement(),
                        notice.text(),
                        DateTimeEncoding.packDateTimeWithZone(notice.millis(), TimeZoneKey.UTC_KEY));
            }
        }
        return rows.build().cursor();
    }

    synchronized void add(ConnectorSession session, String statement, String text) {
        String kept = text.length() > LONGEST ? text.substring(0, LONGEST) + "…" : text;
        notices.add(new Notice(
                ++count, session.getUser(), session.getQueryId(), statement, kept, System.currentTimeMillis()));
    }
}
