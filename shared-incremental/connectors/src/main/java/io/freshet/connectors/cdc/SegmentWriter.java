package io.freshet.connectors.cdc;

import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.ChangeBlock;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.source.KeyedChanges;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one segment. It gathers each capture's changes into blocks, so it holds at most one block for each, however large
 * a transaction is. No file is made unless there is a change.
 */
final class SegmentWriter implements Closeable {
    private final FileStore files;
    private final String location;
    private final Map<String, LogPosition.Copy> copies;
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<String, Map<String, UpstreamColumn>> newColumns;
    private @Nullable SegmentFile file;
    private long sequence;
    private long bytes;

    /**
     * A writer that updates the two maps, which are by capture id.
     *
     * @param newColumns takes the columns that a capture wants but does not know yet
     */
    SegmentWriter(
            FileStore files,
            String location,
            long sequence,
            Map<String, LogPosition.Copy> copies,
            Map<String, Map<String, UpstreamColumn>> newColumns) {
        this.files = files;
        this.location = location;
        this.sequence = sequence;
        this.copies = copies;
        this.newColumns = newColumns;
    }

    /** Where the log's changes go for these captures. */
    ChangeSink logOf(List<Capture> captures) {
        return new Sink(
                captures.stream().map(capture -> new Lane(capture, true)).toList());
    }

    /** Where copied rows go, which then follow all that has been written. */
    ChangeSink copyOf(Capture capture) throws IOException {
        flush();
        return new Sink(List.of(new Lane(capture, false)));
    }

    void flush() throws IOException {
        for (Lane lane : lanes) {
            lane.flush();
        }
    }

    /** The sequence after all that has been flushed. */
    long sequence() {
        return sequence;
    }

    long bytes() {
        return bytes;
    }

    private void write(String subject, int changes, byte[] data) throws IOException {
        if (file == null) {
            file = new SegmentFile(files, location);
        }
        file.write(subject, sequence, changes, data);
        sequence += Math.max(1, changes);
        bytes += data.length;
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private final class Sink implements ChangeSink {
        private final Map<String, List<Lane>> byIdentity;

        Sink(List<Lane> own) {
            lanes.addAll(own);
            byIdentity = own.stream()
                    .collect(Collectors.groupingBy(lane -> lane.capture.table().identity()));
        }

        private List<Lane> lanesOf(String identity) {
            return byIdentity.getOrDefault(identity, List.of());
        }

        @Override
        public boolean wants(String identity) {
            return byIdentity.containsKey(identity);
        }

        @Override
        public void upsert(UpstreamTable table, TextRow row) throws IOException {
            for (Lane lane : lanesOf(table.identity())) {
                lane.add(KeyedChanges.UPSERT, table, row);
            }
        }

        @Override
        public void delete(UpstreamTable table, TextRow row) throws IOException {
            for (Lane lane : lanesOf(table.identity())) {
                lane.add(KeyedChanges.DELETE, table, row);
            }
        }

        @Override
        public void truncate(String identity) throws IOException {
            for (Lane lane : lanesOf(identity)) {
                lane.flush();
                write(LogSource.truncationsOf(lane.capture.id()), 1, new byte[0]);
            }
        }

        @Override
        public void altered(UpstreamTable table) throws IOException {
            for (Lane lane : lanesOf(table.identity())) {
                lane.flush();
                write(lane.capture.id(), 0, lane.blockOf(table).take());
            }
        }

        @Override
        public void broken(String identity, String reason) throws IOException {
            byte[] text = reason.getBytes(StandardCharsets.UTF_8);
            for (Lane lane : lanesOf(identity)) {
                ChangeBlock.Builder block = lane.blockOf(lane.capture.table());
                block.change(ChangeBlock.BROKEN);
                block.value(text, 0, text.length);
                lane.flush();
                copies.computeIfPresent(lane.capture.id(), (id, copy) -> copy.in(LogPosition.Phase.BROKEN));
            }
        }
    }

    /** One capture's block in the making. */
    private final class Lane {
        private final Capture capture;
        private final boolean logged;
        private @Nullable UpstreamTable shape;
        private ChangeBlock.@Nullable Builder block;
        private int[] wanted = new int[0];

        Lane(Capture capture, boolean logged) {
            this.capture = capture;
            this.logged = logged;
        }

        void add(int operation, UpstreamTable table, TextRow row) throws IOException {
            ChangeBlock.Builder target = blockOf(table);
            target.change(operation);
            for (int column : wanted) {
                row.writeTo(target, column);
            }
            if (target.isFull()) {
                flush();
            }
        }

        ChangeBlock.Builder blockOf(UpstreamTable table) throws IOException {
            if (block != null && table.equals(shape)) {
                return block;
            }
            flush();
            shape = table;
            List<String> names = table.columnNames();
            wanted = IntStream.range(0, names.size())
                    .filter(column -> capture.wants(names.get(column)))
                    .toArray();
            List<UpstreamColumn> columns =
                    Arrays.stream(wanted).mapToObj(table.columns()::get).toList();
            columns.stream()
                    .filter(column -> capture.table().column(column.name()).isEmpty())
                    .forEach(column -> newColumns
                            .computeIfAbsent(capture.id(), id -> new LinkedHashMap<>())
                            .putIfAbsent(column.name(), mayBeRenamed(column, names) ? column.asFilled() : column));
            LogPosition.Copy copy = Objects.requireNonNull(copies.get(capture.id()));
            if (logged) {
                // A copied row may have a column that older changes, which are yet to come, lack.
                copies.put(capture.id(), copy.showing(names));
            }
            block = new ChangeBlock.Builder(new ChangeBlock.Header(
                    new UpstreamTable(table.name(), table.identity(), columns, table.key()),
                    copy.shown().stream().filter(name -> !names.contains(name)).toList()));
            return block;
        }

        /** If so, the rows that the log never mentions have values in it. */
        private boolean mayBeRenamed(UpstreamColumn column, List<String> names) {
            return capture.table().columns().stream()
                    .anyMatch(known -> !known.isOtherThan(column)
                            && (!names.contains(known.name())
                                    || !known.identity().isEmpty()));
        }

        void flush() throws IOException {
            if (block != null && block.changes() > 0) {
                write(capture.id(), block.changes(), block.take());
            }
        }
    }
}
