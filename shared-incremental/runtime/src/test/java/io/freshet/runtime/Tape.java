package io.freshet.runtime;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A source of rows that only grows, as a topic does. It says {@code connector = 'tape'}. */
final class Tape extends Remote implements Inflow {
    /** The least offset that has been read since this was last set. */
    int oldestRead;

    private final Random random;
    private final List<Row> rows = new ArrayList<>();

    private record Piece(int from, int to, int lane) implements Split {}

    Tape(Random random) {
        this.random = random;
    }

    @Override
    public List<String> definitions() {
        return List.of(
                "CREATE SOURCE IF NOT EXISTS events (k BIGINT, v BIGINT) WITH (connector = 'tape', name = '%s') FORMAT PLAIN ENCODE JSON"
                        .formatted(name));
    }

    @Override
    public List<String> relations() {
        return List.of("events");
    }

    @Override
    public void change() {
        rows.add(new Row(random.nextInt(5), rows.size() + 1));
    }

    @Override
    public int version() {
        return rows.size();
    }

    @Override
    public List<Row> rows(String relation, int version) {
        return List.copyOf(rows.subList(0, version));
    }

    private DeltaStream read(Piece piece, List<Integer> columns) {
        oldestRead = Math.min(oldestRead, piece.from());
        List<Row> part = rows(name, piece.to()).subList(piece.from(), piece.to());
        List<LongColumn> values = columns.stream()
                .map(column ->
                        part.stream().mapToLong(column == 0 ? Row::k : Row::v).toArray())
                .map(column -> new LongColumn(part.size(), null, column))
                .toList();
        hook.accept("after read");
        return DeltaStream.of(List.of(Delta.inserts(part.size(), values)));
    }

    public static final class Connector implements SourceConnector {
        @Override
        public String name() {
            return "tape";
        }

        @Override
        public Source open(SourceSpec spec) {
            return named(spec.options().get("name"), Tape.class).new Follower();
        }
    }

    private final class Follower implements Source {
        @Override
        public String start() {
            hook.accept("before start");
            return "0";
        }

        @Override
        public String end() {
            hook.accept("before end");
            String end = Integer.toString(rows.size());
            hook.accept("after end");
            return end;
        }

        /** A piece for each row, so that a read can fail between two. */
        @Override
        public Range next(String from, String to, long rowBudget) {
            hook.accept("before next");
            int first = Integer.parseInt(from);
            int end = first + (int) Math.min(rowBudget, backlog(from, to));
            return new Range(
                    IntStream.range(first, end)
                            .<Split>mapToObj(row -> new Piece(row, row + 1, row % 2))
                            .toList(),
                    Integer.toString(end));
        }

        @Override
        public long backlog(String from, String to) {
            return Math.max(0, Long.parseLong(to) - Long.parseLong(from));
        }

        @Override
        public SplitReader.Factory readers(List<Integer> columns) {
            String tape = name;
            List<Integer> chosen = List.copyOf(columns);
            return () -> (splits, errors) ->
                    DeltaStream.concat(splits, split -> named(tape, Tape.class).read((Piece) split, chosen));
        }

        @Override
        public void close() {}
    }
}
