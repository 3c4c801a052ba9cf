package io.freshet.iceberg.read;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.row.Keys;
import io.freshet.engine.source.Split;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What an append-only table has gained when some of its files were rewritten in a way that its history no longer
 * explains: the rows of the new files, less those of the old. Rows are matched in memory, one share of the hash range
 * at a time.
 */
record RewriteSplit(String table, List<FileSplit> removed, List<FileSplit> added) implements Split {
    private static final long ROWS_PER_PASS = 1 << 20;
    private static final long FILE_BYTES_PER_PASS = 16 << 20;

    @Override
    public int lane() {
        return 0;
    }

    DeltaStream read(List<Type> types, Function<FileSplit, DeltaStream> open) {
        long rows = removed.stream().mapToLong(FileSplit::estimate).sum();
        long bytes = removed.stream()
                .mapToLong(split -> split.file().file().fileSizeInBytes())
                .sum();
        int passes = Math.toIntExact(1 + Math.max(rows / ROWS_PER_PASS, bytes / FILE_BYTES_PER_PASS));
        return DeltaStream.concat(IntStream.range(0, passes).boxed().toList(), pass -> {
            RowBag old = new RowBag(types);
            DeltaStream.concat(removed, open).forEach(delta -> {
                Keys encoded = old.encode(delta);
                for (int row = 0; row < delta.size(); row++) {
                    if (passOf(encoded, row, passes) == pass) {
                        old.add(encoded, row, 1);
                    }
                }
            });
            DeltaStream gained = DeltaStream.concat(added, open).map(delta -> {
                Keys encoded = old.encode(delta);
                int[] fresh = IntStream.range(0, delta.size())
                        .filter(row -> passOf(encoded, row, passes) == pass && !old.take(encoded, row))
                        .toArray();
                return delta.take(fresh, fresh.length);
            });
            return DeltaStream.concat(List.of(gained, failUnlessEmpty(old)), Function.identity());
        });
    }

    private static FreshetException rowsRemoved(String table) {
        return new FreshetException(
                ErrorCode.HISTORY_LOST, "rows were removed from Iceberg table \"" + table + "\", which is append-only");
    }

    private DeltaStream failUnlessEmpty(RowBag unmatched) {
        return () -> {
            if (!unmatched.isEmpty()) {
                throw rowsRemoved(table);
            }
            return null;
        };
    }

    private static int passOf(Keys rows, int row, int passes) {
        return (int) ((rows.hashAt(row) >>> 32) % passes);
    }
}
