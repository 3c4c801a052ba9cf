package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Recomputes some calls in one direction, for the stretches of a partition that its marks affect. */
final class Sweep {
    private final int number;
    private final int direction;
    private final List<Track> tracks;
    private final List<Type> types;
    private final RowCodec resultCodec;
    private final WindowOutput output;

    Sweep(int number, int direction, List<Track> tracks, List<Type> types, WindowOutput output) {
        this.number = number;
        this.direction = direction;
        this.tracks = tracks;
        this.types = types;
        this.output = output;
        resultCodec = new RowCodec(types);
    }

    void run(Partition partition) {
        Run marks = partition.marks(direction);
        boolean all = partition.allChanged && direction > 0;
        for (long mark = 0; mark != Run.FAR && marks.has(mark); ) {
            Row first = marks.at(mark);
            Run run = partition.rows(all ? null : first.sortKey(), direction);
            long start = 0;
            while (run.has(start - 1) && seesAhead(run, start - 1, first)) {
                start--;
            }
            mark = run.has(start) ? stretch(partition, run, start, marks, mark, all) : Run.FAR;
        }
    }

    /** Recomputes rows until they are as before, and gives the first mark that lies beyond; FAR at the partition's end. */
    private long stretch(Partition partition, Run run, long start, Run marks, long firstMark, boolean all) {
        begin(partition, run, start);
        Fresh fresh = new Fresh(run.at(start));
        long next = firstMark;
        long position = start;
        for (boolean settled = false; run.has(position); position++) {
            for (; marks.has(next) && run.compare(position, marks.at(next)) >= 0; next++) {
                settled = false;
            }
            if (settled && !(marks.has(next) && seesAhead(run, position, marks.at(next)))) {
                break;
            }
            if (fresh.isFull()) {
                fresh.store(partition);
                fresh = new Fresh(run.at(position));
            }
            settled = fresh.compute(run, position)
                    && !all
                    && next > firstMark
                    && !seesBehind(run, position, marks.at(next - 1));
        }
        fresh.store(partition);
        tracks.forEach(track -> track.finish(run));
        return run.has(position) ? next : Run.FAR;
    }

    private void begin(Partition partition, Run run, long start) {
        List<byte[]> carries = null;
        if (run.has(start - 1)) {
            Row before = run.at(start - 1);
            carries = Strings.unpack(Strings.of(before.page().cell(2 * number + 1), before.index()));
        }
        for (int track = 0; track < tracks.size(); track++) {
            tracks.get(track).start(partition, run, start, carries == null ? null : carries.get(track));
        }
    }

    private boolean seesAhead(Run run, long position, Row mark) {
        for (Track track : tracks) {
            if (track.seesAhead(run, position, mark)) {
                return true;
            }
        }
        return false;
    }

    private boolean seesBehind(Run run, long position, Row mark) {
        for (Track track : tracks) {
            if (track.seesBehind(run, position, mark)) {
                return true;
            }
        }
        return false;
    }

    /** New results and carries for consecutive rows of one page. */
    private final class Fresh {
        private final Page page;
        private final int from;
        private final List<ColumnBuilder> results;
        private final BytesColumn.Builder carries;
        private final byte[][] parts = new byte[tracks.size()][];
        private final BitSet carriedOtherwise = new BitSet();

        Fresh(Row first) {
            page = first.page();
            from = first.index();
            results = ColumnBuilder.of(types, page.size() - from);
            carries = new BytesColumn.Builder(page.size() - from);
        }

        boolean isFull() {
            return from + carries.size() == page.size();
        }

        /** Computes the next row, and says whether its carry is as before. */
        boolean compute(Run run, long position) {
            for (int track = 0; track < parts.length; track++) {
                parts[track] = tracks.get(track).next(run, position, results.get(track));
            }
            byte[] carry = Strings.pack(Arrays.asList(parts));
            BytesColumn old = page.cell(2 * number + 1);
            int row = from + carries.size();
            boolean same = !old.isNull(row)
                    && Arrays.equals(old.bytes(), old.start(row), old.end(row), carry, 0, carry.length);
            carriedOtherwise.set(row, !same);
            carries.append(carry);
            return same;
        }

        /** Stores the rows that differ, and passes on the changes to their results. */
        void store(Partition partition) {
            int size = carries.size();
            BytesColumn encoded = resultCodec.encode(ColumnBuilder.build(results), size);
            BytesColumn old = page.cell(2 * number);
            int[] own = new int[size];
            int[] rows = new int[size];
            int count = 0;
            for (int index = 0; index < size; index++) {
                int row = from + index;
                boolean differs = old.isNull(row) || !old.sameBytes(row, encoded, index);
                if (differs) {
                    output.remove(page, row);
                    output.add(page, row, number, encoded, index);
                }
                if (differs || carriedOtherwise.get(row)) {
                    own[count] = index;
                    rows[count++] = row;
                }
            }
            if (count > 0) {
                List<Column> cells = new ArrayList<>();
                for (int cell = 0; cell < page.cells().size(); cell += 2) {
                    boolean fresh = cell == 2 * number;
                    cells.add(fresh ? encoded.take(own, count) : page.cell(cell).take(rows, count));
                    cells.add(
                            fresh
                                    ? carries.build().take(own, count)
                                    : page.cell(cell + 1).take(rows, count));
                }
                partition.rows.put(
                        partition.keys(count),
                        page.sortKeys.take(rows, count),
                        partition.format.cells.encode(cells, count));
            }
        }
    }
}
