package io.freshet.runtime;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.freshet.connectors.cdc.CdcSource;
import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.Database;
import io.freshet.connectors.cdc.Log;
import io.freshet.connectors.cdc.TextRow;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A database whose every transaction changes both of its tables, and which forgets the log that has been acknowledged.
 * Freshet's own CDC source follows it, as {@code connector = 'bank'}.
 */
final class Bank extends Remote implements Inflow {
    private static final List<String> TABLES = List.of("checking", "savings");
    private static final int ACCOUNTS = 5;

    /** How many chunks of tables have been copied. */
    int chunks;

    /** Whether a read of the log has failed between the halves of a transaction. */
    boolean cutShort;

    private final Random random;
    /** For each version, by table, the balance of each account. */
    private final List<Map<String, NavigableMap<Long, Long>>> versions = new ArrayList<>();

    private int acknowledged;

    Bank(Random random) {
        this.random = random;
        versions.add(Maps.toMap(TABLES, table -> new TreeMap<>(Map.of(0L, 100L, 1L, 100L, 3L, 100L))));
    }

    @Override
    public List<String> definitions() {
        return Stream.concat(
                        Stream.of(
                                "CREATE SOURCE IF NOT EXISTS bank WITH (connector = 'bank', name = '%s', snapshot.batch_size = '2')"
                                        .formatted(name)),
                        TABLES.stream().map("CREATE TABLE IF NOT EXISTS %1$s (*) FROM bank TABLE '%1$s'"::formatted))
                .toList();
    }

    @Override
    public List<String> relations() {
        return TABLES;
    }

    /** Moves some money, or all that an account has, from one table to the other. */
    @Override
    public void change() {
        Map<String, NavigableMap<Long, Long>> next = Maps.toMap(
                TABLES, table -> new TreeMap<>(versions.get(version()).get(table)));
        int payer = random.nextInt(2);
        Map<Long, Long> from = next.get(TABLES.get(payer));
        long account = random.nextInt(ACCOUNTS);
        long amount = versions.size();
        if (from.containsKey(account) && random.nextInt(4) == 0) {
            amount = from.remove(account);
        } else {
            from.merge(account, -amount, Long::sum);
        }
        next.get(TABLES.get(1 - payer)).merge((long) random.nextInt(ACCOUNTS), amount, Long::sum);
        versions.add(next);
    }

    @Override
    public int version() {
        return versions.size() - 1;
    }

    @Override
    public List<Row> rows(String relation, int version) {
        return versions.get(version).get(relation).entrySet().stream()
                .map(account -> new Row(account.getKey(), account.getValue()))
                .toList();
    }

    private static UpstreamTable tableNamed(String table) {
        List<UpstreamColumn> columns = Stream.of("k", "v")
                .map(column -> new UpstreamColumn(column, Type.BIGINT, "bigint", false))
                .toList();
        return new UpstreamTable(table, table, columns, List.of("k"));
    }

    private static TextRow text(Row row) {
        TextRow text = new TextRow(2);
        text.set(0, Long.toString(row.k()));
        text.set(1, Long.toString(row.v()));
        return text;
    }

    public static final class Connector implements SourceConnector {
        @Override
        public String name() {
            return "bank";
        }

        @Override
        public SourceSpec complete(SourceSpec spec, boolean infer) {
            return CdcSource.complete(spec);
        }

        @Override
        public Source open(SourceSpec spec) {
            return new CdcSource(spec, named(spec.options().get("name"), Bank.class).new Server());
        }
    }

    /** A database's calls fail only with Freshet's own exception. */
    private void call(String call) {
        try {
            hook.accept(call);
        } catch (UncheckedIOException e) {
            throw new FreshetException(ErrorCode.UNAVAILABLE, e.getMessage(), e);
        }
    }

    private final class Server implements Database {
        @Override
        public String start() {
            call("before start");
            return Integer.toString(version());
        }

        @Override
        public UpstreamTable describe(String table) {
            call("before describe");
            return tableNamed(table);
        }

        @Override
        public Log open(String position) {
            call("before open");
            int from = position == null ? version() : Integer.parseInt(position);
            if (from < acknowledged) {
                throw new FreshetException(ErrorCode.HISTORY_LOST, "the log before " + acknowledged + " is gone");
            }
            return new Reader(from);
        }
    }

    private final class Reader implements Log {
        private int position;
        private int mark;

        Reader(int position) {
            this.position = position;
        }

        @Override
        public String position() {
            return Integer.toString(position);
        }

        /** Delivers all that there is, so that what a poll takes does not depend on the real clock. */
        @Override
        public boolean read(ChangeSink sink) throws IOException {
            for (; position < version(); position++) {
                for (String table : TABLES) {
                    if (sink.wants(table)) {
                        deliver(table, sink);
                    }
                    try {
                        call("after change");
                    } catch (FreshetException e) {
                        cutShort |= table.equals(TABLES.get(0));
                        throw e;
                    }
                }
                call("after read");
            }
            return false;
        }

        private void deliver(String table, ChangeSink sink) throws IOException {
            List<Row> before = rows(table, position);
            for (Row row : before) {
                if (!versions.get(position + 1).get(table).containsKey(row.k())) {
                    sink.delete(tableNamed(table), text(row));
                }
            }
            for (Row row : rows(table, position + 1)) {
                if (!before.contains(row)) {
                    sink.upsert(tableNamed(table), text(row));
                }
            }
        }

        @Override
        public void mark() {
            call("before mark");
            mark = version();
        }

        @Override
        public boolean reachedMark() {
            return position >= mark;
        }

        @Override
        public Optional<Chunk> copy(UpstreamTable table, List<String> after, int limit, ChangeSink sink)
                throws IOException {
            call("before copy");
            chunks++;
            List<Row> chunk = rows(table.name(), version()).stream()
                    .filter(row -> after.isEmpty() || row.k() > Long.parseLong(after.get(0)))
                    .limit(limit)
                    .toList();
            for (Row row : chunk) {
                sink.upsert(table, text(row));
            }
            call("after copy");
            List<String> lastKey = chunk.isEmpty()
                    ? after
                    : List.of(Long.toString(Iterables.getLast(chunk).k()));
            return Optional.of(new Chunk(chunk.size(), lastKey, ACCOUNTS));
        }

        @Override
        public void acknowledge(String durable) {
            call("before acknowledge");
            acknowledged = Math.max(acknowledged, Integer.parseInt(durable));
            call("after acknowledge");
        }

        @Override
        public void close() {}
    }
}
