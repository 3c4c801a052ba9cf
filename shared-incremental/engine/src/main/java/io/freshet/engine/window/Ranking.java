package io.freshet.engine.window;

import com.google.common.primitives.Longs;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** row_number, rank and dense_rank. The carry is the result, and for rank also the row number. */
final class Ranking implements Track {
    enum Count {
        ROWS,
        RANK,
        DENSE_RANK
    }

    private final Count count;
    private long number;
    private long value;

    Ranking(Count count) {
        this.count = count;
    }

    @Override
    public void start(Partition partition, Run run, long position, byte @Nullable [] carry) {
        value = carry == null ? 0 : Longs.fromByteArray(carry);
        number = carry != null && count == Count.RANK ? ByteBuffer.wrap(carry).getLong(Long.BYTES) : 0;
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        ((LongColumn.Builder) results).append(advance(run, position));
        return carry();
    }

    long advance(Run run, long position) {
        number++;
        if (count == Count.ROWS || value == 0 || run.at(position).compareOrder(run.at(position - 1)) != 0) {
            value = count == Count.RANK ? number : value + 1;
        }
        return value;
    }

    byte[] carry() {
        return count == Count.RANK
                ? ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(value)
                        .putLong(number)
                        .array()
                : Longs.toByteArray(value);
    }
}
