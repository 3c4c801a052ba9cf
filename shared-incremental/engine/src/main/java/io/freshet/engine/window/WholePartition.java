package io.freshet.engine.window;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fold over all of a partition. It follows the changes, and the rows are swept only if its result has changed. */
final class WholePartition implements Summary {
    private final Fold fold;
    private final Type type;
    private final RowCodec codec;
    private final boolean excluding;
    private Column result;

    WholePartition(Fold fold, Type type, boolean excluding) {
        this.fold = fold;
        this.type = type;
        this.excluding = excluding;
        codec = new RowCodec(List.of(type));
        result = ColumnBuilder.of(type, 1).build();
    }

    @Override
    public byte[] update(Partition partition, byte @Nullable [] stored) {
        List<byte[]> before = stored == null ? null : Strings.unpack(stored);
        fold.load(partition, before == null ? null : before.get(0), false);
        Run changes = partition.changes();
        for (long change = 0; changes.has(change); change++) {
            fold.add(changes.at(change), change, changes.at(change).sign());
        }
        ColumnBuilder builder = ColumnBuilder.of(type, 1);
        fold.appendResult(changes.at(0), 0, false, builder);
        result = builder.build();
        byte[] saved = fold.save();
        byte[] visible = excluding ? saved : Strings.of(codec.encode(List.of(result), 1), 0);
        partition.allChanged |= before == null
                || !Arrays.equals(before.get(1), visible)
                || (excluding && fold.keeping() == Fold.Keeping.TABLES);
        return Strings.pack(List.of(saved, visible));
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        if (excluding) {
            fold.appendResult(run.at(position), position, true, results);
        } else {
            results.appendFrom(result, 0);
        }
        return Strings.EMPTY;
    }
}
