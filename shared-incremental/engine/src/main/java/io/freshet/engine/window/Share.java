package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import org.jspecify.annotations.Nullable;

/** A rank as a share of its partition's size. When the size changes, so does nearly every result. */
final class Share implements Summary {
    enum Form {
        PERCENT_RANK,
        CUME_DIST,
        /** With too many buckets for {@link Tiles}. */
        NTILE
    }

    private final Form form;
    private final long buckets;
    private final Ranking ranking;
    private long size;
    private long lastPeer;

    Share(Form form, long buckets) {
        this.form = form;
        this.buckets = buckets;
        ranking = new Ranking(form == Form.PERCENT_RANK ? Ranking.Count.RANK : Ranking.Count.ROWS);
    }

    @Override
    public byte[] update(Partition partition, byte @Nullable [] stored) {
        size = partition.size;
        partition.allChanged |=
                size != partition.oldSize && (form != Form.NTILE || Math.max(size, partition.oldSize) > buckets);
        return Strings.EMPTY;
    }

    @Override
    public boolean seesAhead(Run run, long position, Row mark) {
        return form == Form.CUME_DIST && run.at(position).compareOrder(mark) == 0;
    }

    @Override
    public boolean seesBehind(Run run, long position, Row mark) {
        return seesAhead(run, position, mark);
    }

    @Override
    public void start(Partition partition, Run run, long position, byte @Nullable [] carry) {
        ranking.start(partition, run, position, carry);
        lastPeer = position - 1;
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        long rank = ranking.advance(run, position);
        switch (form) {
            case PERCENT_RANK -> ((DoubleColumn.Builder) results).append(size == 1 ? 0 : (rank - 1.0) / (size - 1.0));
            case CUME_DIST ->
                ((DoubleColumn.Builder) results).append((double) (rank + peersAhead(run, position)) / size);
            case NTILE -> ((LongColumn.Builder) results).append(1 + bucket(rank - 1));
        }
        return ranking.carry();
    }

    private long peersAhead(Run run, long position) {
        if (lastPeer < position) {
            lastPeer = position;
            while (run.has(lastPeer + 1) && run.at(lastPeer + 1).compareOrder(run.at(position)) == 0) {
                lastPeer++;
            }
        }
        return lastPeer - position;
    }

    private long bucket(long row) {
        long smaller = size / buckets;
        long larger = size % buckets;
        return row < larger * (smaller + 1) ? row / (smaller + 1) : (row - larger) / smaller;
    }
}
